"""The process in which a learner's file runs. It guards against accidents; it is no sandbox.

It reports on its original standard output: lines of JSON or, if it is cut short, a traceback.
"""

import faulthandler
import json
import math
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from gdtui.course.exercises.grader import MEMORY_MB
from gdtui.course.exercises.grading.examine import Examination

_LARGEST_WRITE = 10 * 2**20
_exit = os._exit


def main(name: str, file: str, cpu_seconds: str, wall_seconds: str) -> NoReturn:
    path = Path(file)
    channel = _take_output()
    _limit_resources(float(cpu_seconds))
    _trace_endings(channel)
    signal.setitimer(signal.ITIMER_PROF, float(cpu_seconds))
    signal.setitimer(signal.ITIMER_REAL, float(wall_seconds))
    # Last, so that they can import their own files but cannot hide a library by accident.
    sys.path.append(str(path.parent))
    sys.argv = [file]

    examination = Examination(name, path)
    _report(channel, examination.assess()._asdict())
    # The verdict is safe, so a descent that is slow or endless costs only its picture.
    signal.setitimer(signal.ITIMER_PROF, float(cpu_seconds) / 5)
    _report(channel, {"curves": examination.curves()})
    _exit(0)  # without waiting for threads that they started


def _report(channel: int, fields: dict[str, object]) -> None:
    os.write(channel, f"\n{json.dumps(fields)}\n".encode())


def _take_output() -> int:
    """Keeps the pipe for reports. All that the learner's code writes is thrown away."""
    channel = os.dup(1)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.register_at_fork(after_in_child=lambda: os.dup2(nowhere, channel))
    return channel


def _limit_resources(cpu_seconds: float) -> None:
    for kind, limit in (
        (resource.RLIMIT_DATA, MEMORY_MB * 2**20),
        (resource.RLIMIT_FSIZE, _LARGEST_WRITE),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, math.ceil(2 * cpu_seconds) + 2),  # inherited, unlike the timers
    ):
        # This fails where the administrator's own limit is lower already.
        with suppress(ValueError):
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _trace_endings(channel: int) -> None:
    """faulthandler gives a line even inside a long C call, and no `except` can swallow it."""
    faulthandler.enable(channel, all_threads=False)
    for timer in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(timer, signal.SIG_DFL)
        faulthandler.register(timer, channel, all_threads=False, chain=True)

    def traced_exit(status: int) -> NoReturn:
        faulthandler.dump_traceback(channel, all_threads=False)
        _exit(status)

    os._exit = traced_exit
