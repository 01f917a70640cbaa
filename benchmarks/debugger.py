"""Scores `gdtui debug` on a folder of programs, and times it beside a plain run of each.

    python -m benchmarks.debugger FOLDER [--python PATH] [--verbose] [NAME...]

The folder holds expected.json, and a subfolder for each program, with fixed.py and perhaps
broken.py, or notebooks of those names. Each program runs in a temporary copy of its folder.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from gdtui.common.learner_code import ENVIRONMENT
from gdtui.debug.program import open_program

PROGRAMS = Path(__file__).parents[2] / "shared" / "programs"
PYTHON = os.environ.get("GDTUI_TEST_TORCH_PYTHON", sys.executable)


@dataclass
class Result:
    name: str
    codes: list[str]  # none for a sound program
    lines: list[int | str]
    answer: dict
    seconds: float
    plain_seconds: float | None

    @property
    def is_named(self) -> bool:
        return self.answer["diagnosis"] in (self.codes or [None])

    @property
    def has_line(self) -> bool:
        return self.is_named and (not self.codes or self.answer["line"] in self.lines)


def timed(command: list[str], folder: Path) -> tuple[subprocess.CompletedProcess, float]:
    began = time.perf_counter()
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return done, time.perf_counter() - began


def examine(file: Path, expected: dict, python: str, with_plain_run: bool) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(file.parent, Path(scratch) / "program"))
        command = [sys.executable, "-m", "gdtui", "debug", file.name, "--json", "--python", python]
        done, seconds = timed(command, folder)
        cells = open_program(file).cells
        plain = [python, "-c", cells] if cells else [python, file.name]
        plain_seconds = timed(plain, folder)[1] if with_plain_run else None
    failure = {"diagnosis": "FAILED", "line": None, "message": done.stderr[-500:]}
    answer = json.loads(done.stdout) if done.stdout else failure
    is_broken = file.stem == "broken"
    codes, lines = (expected["diagnosis"], expected["lines"]) if is_broken else ([], [])
    return Result(f"{file.parent.name}/{file.name}", codes, lines, answer, seconds, plain_seconds)


def programs(folder: Path, names: list[str]) -> list[tuple[Path, dict]]:
    labels = json.loads((folder / "expected.json").read_text())
    return [
        (file, expected)
        for name, expected in labels.items()
        for file in sorted((folder / name).iterdir())
        if file.stem in ("broken", "fixed")
        and (not names or any(part in f"{name}/{file.name}" for part in names))
    ]


def summarise(results: list[Result]) -> None:
    broken = [each for each in results if each.codes]
    sound = [each.answer["diagnosis"] for each in results if not each.codes]
    print("| broken | named | right line | sound | accused | unknown |\n|---|---|---|---|---|---|")
    named, lines = sum(r.is_named for r in broken), sum(r.has_line for r in broken)
    accused = sum(code not in (None, "unknown") for code in sound)
    print(
        f"| {len(broken)} | {named} | {lines} | {len(sound)} | {accused} | "
        f"{sound.count('unknown')} |\n"
    )
    pairs = [(r.seconds, r.plain_seconds) for r in results if r.plain_seconds]
    if pairs:
        shares = [seconds / (3 * plain + 1) for seconds, plain in pairs]
        seconds, plain = (statistics.median(each) for each in zip(*pairs, strict=True))
        print("| plain run | diagnosis | share of 3 × run + 1 s | worst share |\n|---|---|---|---|")
        print(
            f"| {plain:.2f} s | {seconds:.2f} s | {statistics.median(shares):.0%} | "
            f"{max(shares):.0%} |\n"
        )


def main(quick: bool) -> None:
    if not PROGRAMS.is_dir():
        print(f"Skipped: there is no {PROGRAMS}.\n")
        return
    chosen = programs(PROGRAMS, [])[:: 8 if quick else 1]
    summarise([examine(file, expected, PYTHON, True) for file, expected in chosen])


def score() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.debugger", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only the programs whose paths hold one of these")
    parser.add_argument("--python", default=PYTHON, help="an interpreter with their packages")
    parser.add_argument("--no-times", action="store_true", help="skip the plain runs")
    parser.add_argument("--verbose", action="store_true", help="show every answer, not only misses")
    options = parser.parse_intermixed_args()
    results = []
    for file, expected in programs(options.folder, options.names):
        result = examine(file, expected, options.python, not options.no_times)
        results.append(result)
        if options.verbose or not result.has_line:
            answer, mark = (
                result.answer,
                "ok" if result.has_line else "LINE" if result.is_named else "MISS",
            )
            print(
                f"{mark} {result.name} ({result.seconds:.1f} s): {answer['diagnosis']} at "
                f"{answer['line']}",
                end="",
            )
            print(
                f", expected {result.codes} at {result.lines}\n    {answer['message']}", flush=True
            )
    summarise(results)


if __name__ == "__main__":
    score()
