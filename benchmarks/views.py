"""Turning the surface, playing the boundary, slow views' first results, and keys on large problems.

All but the slow views are timed on a pseudo-terminal of 120×36, from the key to the frame's bytes.
"""

import shlex
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.tables import ms, print_table
from benchmarks.terminal import GDTUI, Terminal
from gdtui.lab.lab import Lab
from gdtui.lab.setup import Setup
from gdtui.plots.picture import Space

COLOURS = {"true colour": "truecolor", "256 colours": None}
RIGHT = "\x1b[C"
SLOW_VIEWS = [
    ("rosenbrock", {}, {"view": "sweep"}),
    ("penguin-sex", {"method": "momentum"}, {"view": "sweep"}),
    ("moons", {}, {"view": "sweep"}),
    ("wave", {"degree": 12}, {"view": "holdout", "against": "degree"}),
    ("moons", {"step": 2000}, {"view": "holdout"}),
    ("moons", {}, {"view": "holdout", "against": "penalty"}),
]
# Rows, features, flags and keys.
LARGE = [
    (300, 1999, "--model logistic", "vvvvmev"),
    (300, 1999, "", "vvvvmevvmvv"),
    (200_000, 2, "--model network --hidden 32,32 --holdout 0.2", "nvvvvvvvvvn"),
    (200_000, 1, "--model logistic", "nvvvvvvvvvn"),
]


@contextmanager
def lab_with(arguments: str, colours: str | None = "truecolor") -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as state:
        environment = {"GDTUI_STATE_DIR": state, "COLORTERM": colours}
        with Terminal([GDTUI, "lab", *shlex.split(arguments)], env=environment) as terminal:
            terminal.settle(r"\bstep \d", timeout=300, quiet=0.5)
            yield terminal


def turning(problem: str, colours: str | None, presses: int) -> list[str]:
    with lab_with(f"{problem} --view surface --step 50", colours) as terminal:
        seconds, sizes = [], []
        for _ in range(presses):
            terminal.send(RIGHT)
            chunks = terminal.listen(5, quiet=0.1)
            seconds.append(chunks[-1][0] - terminal.sent_at)
            sizes.append(sum(len(chunk) for _, chunk in chunks))
    return [ms(median(seconds)), ms(max(seconds)), f"{median(sizes) / 1e3:.0f} kB"]


def playing(arguments: str, colours: str | None, seconds: float) -> list[str]:
    with lab_with(f"{arguments} --view boundary --stop none", colours) as terminal:
        terminal.send(">> ")  # 50 steps a second, which is more than the frames
        earlier = terminal.listen(0.5)
        cpu = terminal.cpu_seconds()
        chunks = terminal.listen(seconds)
        cpu, steps = terminal.cpu_seconds() - cpu, set()
        terminal.show(earlier)
        for _, chunk in chunks:
            terminal.stream.feed(chunk)
            steps.add(terminal.step)
    frames, output = len(steps), b"".join(chunk for _, chunk in chunks)
    return [f"{frames / seconds:.1f}", ms(cpu / frames), f"{len(output) / frames / 1e3:.1f} kB"]


def first_and_last(problem: str, values: dict[str, object], view: dict[str, object]) -> list[str]:
    """Until a picture with a result in it has been drawn, and until the whole picture has."""
    woken = threading.Event()
    lab = Lab()
    lab.open(Setup(problem).changed(values))
    lab.worker.wake = woken.set

    def draw() -> bool:
        scene = lab.shown
        pane = scene.viewer.picture(scene)
        assert pane
        pane.draw(scene, Space(66, 28))
        return scene.view == view["view"] and any(scene.viewer.results(scene).values())

    draw()
    began, first = time.perf_counter(), None
    lab.show(**view)
    while True:
        busy = lab.worker.busy
        lab.collect()
        if draw() and first is None:
            first = time.perf_counter() - began
        if not busy:
            return [ms(first or 0), ms(time.perf_counter() - began)]
        woken.wait()
        woken.clear()


def slowest_key(path: Path, rows: int, features: int, flags: str, keys: str) -> list[str]:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    y = x[:, 0] + random.normal(size=rows) > 0
    header = ",".join([*(f"x{index}" for index in range(features)), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.4g", ",", header=header, comments="")
    with lab_with(f"{shlex.quote(str(path))} {flags}") as terminal:
        waits = []
        for place, key in enumerate(keys, 1):
            terminal.send(key)
            chunks = terminal.listen(0.5) or terminal.listen(60, quiet=0.01)
            waits.append((chunks[0][0] - terminal.sent_at, f"`{key}`, key {place}"))
    return [ms(median(wait for wait, _ in waits)), ms(max(waits)[0]), max(waits)[1]]


def main(quick: bool) -> None:
    print_table(
        ["turning the surface", "median frame", "slowest", "bytes"],
        (
            [f"`{problem}`, {name}", *turning(problem, colours, 6 if quick else 48)]
            for problem in ("two-weights", "rosenbrock")
            for name, colours in COLOURS.items()
        ),
    )
    print_table(
        ["playing the boundary", "frames a second", "CPU a frame", "bytes a frame"],
        (
            [f"`{arguments}`, {name}", *playing(arguments, colours, 1 if quick else 5)]
            for arguments in ("moons", "spiral --hidden 16,16 --method adam")
            for name, colours in COLOURS.items()
        ),
    )
    print_table(
        ["problem", "view", "first result", "all results"],
        (
            [
                " ".join([f"`{problem}`", *(f"{name} {value}" for name, value in values.items())]),
                ", ".join(map(str, view.values())),
                *first_and_last(problem, values, view),
            ]
            for problem, values, view in SLOW_VIEWS
        ),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        print_table(
            ["table", "keys", "median wait for a sign", "longest", "at"],
            (
                [
                    f"{rows:,} × {features:,} {flags}",
                    f"`{keys}`",
                    *slowest_key(path, rows, features, flags, keys),
                ]
                for rows, features, flags, keys in LARGE[: 1 if quick else None]
            ),
        )
