"""What goes on beside the keys: slow work such as grading, and watching for saved files."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from gdtui.common.progress import ProgressCallback
from gdtui.lab.worker import Abandoned

_PROGRESS_EVERY = 0.1
_TIME_TO_STOP = 1.0

Finish = Callable[[], None]
SECONDS_BETWEEN_LOOKS = 0.4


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
            self.finish = partial(_raise, error)
        self._wake()

    def _report(self, doing: str, fraction: float) -> None:
        if self._cancelled:
            raise Abandoned
        if time.monotonic() - self._reported > _PROGRESS_EVERY:
            self._reported, self.progress = time.monotonic(), (doing, fraction)
            self._wake()


def _raise(error: Exception) -> None:
    raise error


class SaveWatch:
    """Notices a save. It asks, because NFS tells nobody and editors replace files."""

    def __init__(self, paths: Iterable[Path], on_save: Callable[[], object]) -> None:
        self.paths, self.on_save = list(paths), on_save
        self._seen = [*map(_stamp, self.paths)]

    def has_changed(self) -> bool:
        """A file that is missing may be in the middle of a save, so it counts once it is back."""
        before = self._seen
        self._seen = [_stamp(path) or old for path, old in zip(self.paths, before, strict=True)]
        return self._seen != before


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 - this runs while idle, and Path.stat costs more
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
