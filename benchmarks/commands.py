"""Every command as a whole process, against the start of the app."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from benchmarks.keys import SIZES
from benchmarks.sides import new_learner
from benchmarks.tables import ms, print_table
from benchmarks.terminal import GDTUI

FULL_SCREEN = ["", "learn newton", "lab penguins", "lab 'x^4 - 2x^2'", "demo race"]
# In this order, since later ones use the files that earlier ones write.
PRINTING = [
    "--help",
    "--version",
    "list",
    "demo",
    "run bowl",
    "run penguins --json",
    "run rosenbrock --csv",
    "run 'x^4 - 2x^2'",
    "read newton",
    "report",
    "exercise linear linear.py",
    "grade linear linear.py",
    "new lesson.md",
    "check lesson.md",
    "check",
]


def start(arguments: str, size: tuple[int, int]) -> float:
    with new_learner([GDTUI, *shlex.split(arguments)], size) as terminal:
        return terminal.settle("q quit", quiet=0.005)


def run(arguments: str, folder: str) -> float:
    env = os.environ | {"GDTUI_STATE_DIR": folder}
    began = time.perf_counter()
    done = subprocess.run(
        [GDTUI, *shlex.split(arguments)], capture_output=True, cwd=folder, env=env
    )
    if done.returncode > 1:  # The starter file fails its grading, with status 1.
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - began


def one_round() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        work: dict[str, Callable[[], float]] = {}
        for size in SIZES:
            for arguments in FULL_SCREEN:
                name = f"`{f'gdtui {arguments}'.strip()}` at {size[0]}×{size[1]}"
                work[name] = partial(start, arguments, size)
        work |= {f"`gdtui {arguments}`": partial(run, arguments, folder) for arguments in PRINTING}
        return {name: measure() for name, measure in work.items()}


def main(quick: bool) -> None:
    rounds = [one_round() for _ in range(1 if quick else 9)]
    seconds = {name: median(each[name] for each in rounds) for name in rounds[0]}
    app = next(iter(seconds.values()))
    slowest = sorted(seconds.items(), key=lambda pair: -pair[1])
    rows = [[name, ms(took), f"{took / app:.2f}×"] for name, took in slowest]
    print_table(["command", "time", "÷ the app's start"], rows)
