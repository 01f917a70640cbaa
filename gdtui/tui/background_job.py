"""Slow work other than a run, such as grading or exporting, done beside the keys."""

import threading
import time
from collections.abc import Callable

from gdtui.common.progress import ProgressCallback
from gdtui.lab.worker import Abandoned

_PROGRESS_EVERY = 0.1
_TIME_TO_STOP = 1.0

Finish = Callable[[], None]


class BackgroundJob:
    """`work` runs in a thread, and returns what to do on the main one when it is over."""

    def __init__(
        self, doing: str, work: Callable[[ProgressCallback], Finish], wake: Callable[[], None]
    ) -> None:
        self.progress = (doing, 0.0)
        self.finish: Finish | None = None
        self._wake, self._cancelled, self._reported = wake, False, time.monotonic()
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Waits briefly, so that a child process or a half-written file is cleared away."""
        self._cancelled = True
        self._thread.join(_TIME_TO_STOP)

    def _run(self, work: Callable[[ProgressCallback], Finish]) -> None:
        try:
            self.finish = work(self._report)
        except Abandoned:
            return
        except Exception as error:
            self.finish = _raising(error)
        self._wake()

    def _report(self, doing: str, fraction: float) -> None:
        if self._cancelled:
            raise Abandoned
        if time.monotonic() - self._reported > _PROGRESS_EVERY:
            self._reported, self.progress = time.monotonic(), (doing, fraction)
            self._wake()


def _raising(error: Exception) -> Finish:
    def finish() -> None:
        raise error

    return finish
