"""Grades a learner's file, which runs in a process of its own."""

import json
import os
import re
import shlex
import signal
import stat
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gdtui.common.errors import InputError
from gdtui.common.files import read_start
from gdtui.common.learner_code import ENVIRONMENT, end_with_children, traced_calls
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.course.exercises.catalogue import find_exercise

# Processor time is the real limit, so that a busy machine does not fail good code.
CPU_SECONDS = 5.0
WALL_SECONDS = 15.0
MEMORY_MB = 512
_LARGEST_FILE = 1_000_000
_CALLS_SHOWN = 4
# What tracebacks call the learner's file.
THEIR_FILE = "<your file>"
OUTSIDE_FUNCTIONS = (
    "That happened as the file was loaded, because of code outside your functions. "
    'The grader skips whatever you put under if __name__ == "__main__":'
)

_START = (
    "import sys; sys.path.append(sys.argv.pop(1));"
    "from gdtui.course.exercises.grading.child import main; main(*sys.argv[1:])"
)

Curves = tuple[list[float], list[float]]


@dataclass(frozen=True)
class Grade:
    passed: bool
    message: str
    diagnosis: str | None
    curves: Curves | None = None  # their losses, which end if they overflow, and the correct ones


def grade(name: str, path: Path, on_progress: ProgressCallback = ignore_progress) -> Grade:
    functions = find_exercise(name).functions
    if not os.path.exists(path):  # noqa: PTH110  Unlike Path.exists, it never raises.
        raise InputError(f"There is no file {path}. 'gdtui exercise {name}' writes a starter.")
    source = read_source(path)
    result = _reported(*_run(name, path, on_progress))
    if result.diagnosis in ("error", "timeout") and not _defines_any(source, functions):
        advice = (
            f"This file has none of the exercise's functions ({', '.join(functions)}). "
            f"To check a program of your own, run: gdtui debug {shlex.quote(str(path))}"
        )
        return replace(result, message=f"{result.message}\n\n{advice}")
    return result


def _defines_any(source: bytes, functions: tuple[str, ...]) -> bool:
    """Goes by the text, because a whole program may fail or never end as it is loaded."""
    names = "|".join(functions)
    pattern = rf"\bdef +({names})\b|\b({names}) *= *lambda|\bimport .{{0,200}}\b({names})\b"
    return bool(re.search(pattern.encode(), source.replace(b"\0", b"")))


def _reported(output: str, status: int) -> Grade:
    reported = {}
    for line in output.splitlines():
        if line.startswith("{"):
            with suppress(ValueError):
                reported.update(json.loads(line))
    if "message" not in reported:
        return _cut_short(output, status)
    diagnosis, curves = reported["diagnosis"], reported.get("curves")
    return Grade(diagnosis is None, reported["message"], diagnosis, curves and tuple(curves))


def read_source(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode) or path.suffix == ".ipynb":
            raise InputError(
                f"{path} is not a Python file. Put your functions in a .py file, "
                "or check a whole notebook with 'gdtui debug'."
            )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    source = read_start(path, _LARGEST_FILE + 1)
    if len(source) > _LARGEST_FILE:
        raise InputError(f"{path} is over the limit of 1 MB. Keep only your code in it.")
    return source


def _run(name: str, path: Path, on_progress: ProgressCallback) -> tuple[str, int]:
    arguments = [Path(__file__).parents[3], name, path.absolute(), CPU_SECONDS, WALL_SECONDS]
    started = time.monotonic()
    # -P keeps the current folder, with its own newton.py or numpy.py, off the import path.
    with subprocess.Popen(
        [sys.executable, "-P", "-B", "-c", _START, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | ENVIRONMENT,
        start_new_session=True,
    ) as child:
        try:
            # The child times itself. This is for code that has disarmed its timers.
            while (waited := time.monotonic() - started) < WALL_SECONDS + CPU_SECONDS:
                on_progress("Running your code", min(waited / CPU_SECONDS, 1))
                with suppress(subprocess.TimeoutExpired):
                    output, _ = child.communicate(timeout=0.02)
                    return output.decode(errors="replace"), child.returncode
            return "", -signal.SIGALRM
        finally:
            end_with_children(child)


def _cut_short(output: str, status: int) -> Grade:
    """The child gave no verdict. It may have left a traceback, innermost call first."""
    frames = [(line, name) for file, line, name in traced_calls(output) if file == THEIR_FILE]
    lines = list(dict.fromkeys(str(line) for line, _ in frames))[:_CALLS_SHOWN]
    where = " at line " + ", called from line ".join(lines) if lines else ""
    if -status in (signal.SIGPROF, signal.SIGXCPU):
        message = (
            f"Your code was still running after {CPU_SECONDS:g} seconds, and was stopped{where}. "
            "Look for a loop that never ends."
        )
    elif -status == signal.SIGALRM:
        message = (
            f"Your code had not finished after {WALL_SECONDS:g} seconds, and was stopped{where}. "
            "Look for something that waits, or a loop that never ends."
        )
    else:
        ending = f"crashed ({signal.strsignal(-status)})" if status < 0 else "ended the program"
        return Grade(False, f"Your code {ending}{where}, before it gave an answer.", "error")
    if any(function == "<module>" for _, function in frames):
        message += "\n" + OUTSIDE_FUNCTIONS
    return Grade(False, message, "timeout")
