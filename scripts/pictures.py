"""Makes the README's pictures, by pressing keys in the real app on a pseudo-terminal."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from benchmarks.sides import new_learner
from benchmarks.terminal import GDTUI
from scripts.camera import photograph

FOLDER = Path(__file__).resolve().parents[1] / "assets" / "pictures"
SIZE = (100, 26)

# The command, and the keys for each frame. The first frame is what a still viewer shows.
FILMS = {
    "lesson": ("learn learning-rate:4", ["3nnnnnn", "r", *"nnnnnn"]),
    "race": ("lab two-weights --alpha 0.005 --start -4,4 --view race --log", ["n" * 9]),
    "penguins": ("lab penguins", ["nnn"]),
}


def film(command: str, takes: Sequence[str]) -> list[Image.Image]:
    frames = []
    with new_learner([GDTUI, *shlex.split(command)], SIZE) as terminal:
        terminal.settle("q quit", quiet=1)
        for keys in takes:
            terminal.send(keys)
            terminal.on_progress(2, quiet=0.3)
            frames.append(photograph(terminal.screen))
    return frames


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name, (command, takes) in FILMS.items():
        first, *rest = film(command, takes)
        if rest:
            pauses = [2500, *[600] * len(rest)]
            first.save(FOLDER / f"{name}.gif", append_images=rest, duration=pauses, loop=0)
        else:
            first.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
