"""The boundary that keeps a fault in the analysis from losing a run. The verdict reports it."""

from collections.abc import Callable
from typing import TypeVar

from gdtui.common.progress import ProgressCallback
from gdtui.engine.numerics.problems.problem import Problem

Result = TypeVar("Result")


def faults_of(problem: Problem) -> list[Exception]:
    """Those that no verdict has reported yet. A problem shares them with its scaled form."""
    return problem.standardised.remember("faults", list)


def guarded(
    problem: Problem, work: Callable[[ProgressCallback], Result], on_progress: ProgressCallback
) -> Result | None:
    """None if the work fails. Whatever `on_progress` raises, in order to cancel, passes through."""
    in_callback = False

    def watch(doing: str, fraction: float) -> None:
        nonlocal in_callback
        in_callback = True
        on_progress(doing, fraction)
        in_callback = False

    try:
        return work(watch)
    except Exception as fault:
        if in_callback:
            raise
        faults_of(problem)[:] = [fault]
        return None
