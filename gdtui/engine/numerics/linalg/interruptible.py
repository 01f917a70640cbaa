"""A long factorisation that can still be cancelled."""

from collections.abc import Callable
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

from gdtui.common.progress import ProgressCallback, ignore_progress

Result = TypeVar("Result")
QUICK_SIZE = 250  # a matrix of up to this many columns is factorised within about 30 ms
SECONDS_BETWEEN_REPORTS = 0.02


def interruptible(
    work: Callable[[], Result], size: int, on_progress: ProgressCallback, doing: str
) -> Result:
    """LAPACK cannot report progress, so a large job runs in a thread while this one reports.

    If `on_progress` cancels it, the thread finishes by itself and its result is dropped.
    """
    if size <= QUICK_SIZE or on_progress is ignore_progress:
        return work()
    from concurrent.futures import Future, wait

    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    on_progress(doing, 0.0)
    # A daemon does not delay the exit. The copied context carries numpy's error settings.
    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    while wait([result], SECONDS_BETWEEN_REPORTS).not_done:
        on_progress(doing, 0.0)
    return result.result()
