"""Notices when files are saved. It asks, because NFS tells nobody and editors replace files."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

SECONDS_BETWEEN_LOOKS = 0.4


class SaveWatch:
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
