"""Makes the README's pictures, by pressing keys in the real app on a pseudo-terminal."""

import shlex
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from benchmarks.terminal import GDTUI, Terminal
from scripts.camera import photograph

FOLDER = Path(__file__).resolve().parents[1] / "assets" / "pictures"
SIZE = (112, 32)
RIGHT = "\x1b[C"

# The keys for a frame, and the milliseconds for which it is shown.
Take = tuple[str, int]

# Each scene is a command and its takes. The first frame is what a still viewer shows.
LESSON: list[Take] = [
    ("a0.0155\rr" + "n" * 16, 2200),
    ("r", 400),
    *[("n", 160)] * 10,
    ("a0.014", 900),
    ("\re", 2200),
]
SURFACE: list[Take] = [
    (":surf", 1200),
    ("\r", 300),
    *[("n" * 20, 130)] * 8,
    *[(RIGHT, 160)] * 6,
    ("", 1000),
]
NETWORK: list[Take] = [("", 400), *[("n" * 12, 130)] * 6, *[("n" * 40, 130)] * 8, ("", 1800)]
FILMS: dict[str, list[tuple[str, list[Take]]]] = {
    "lesson": [
        ("learn contours:two-curvatures-one-rate", LESSON),
        ("lab rosenbrock --method momentum --alpha 0.001", SURFACE),
        ("lab moons", NETWORK),
    ],
    "race": [("lab rosenbrock --race gd,momentum,adam,newton", [("n" * 150, 0)])],
    "penguins": [("lab penguins", [("n" * 5, 0)])],
}


def film(command: str, takes: Sequence[Take]) -> Iterator[tuple[Image.Image, int]]:
    with tempfile.TemporaryDirectory() as state:
        environment = {"GDTUI_STATE_DIR": state, "COLORTERM": "truecolor", "COLORFGBG": "15;0"}
        with Terminal([GDTUI, *shlex.split(command)], SIZE, environment) as terminal:
            terminal.settle("q quit", quiet=1)
            for keys, milliseconds in takes:
                terminal.send(keys)
                terminal.on_progress(3 if keys else 0, quiet=0.5)
                yield photograph(terminal.screen), milliseconds


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name, scenes in FILMS.items():
        frames = [frame for scene in scenes for frame in film(*scene)]
        (first, *rest), pauses = zip(*frames, strict=True)
        if rest:
            first.save(FOLDER / f"{name}.gif", append_images=rest, duration=pauses, loop=0)
        else:
            first.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
