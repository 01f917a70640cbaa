"""Opening files and pipes, and keeping what was read so that other columns come at once."""

import atexit
import io
import os
import select
import stat
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import IO

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback
from gdtui.inputs.tables.formats import read_any_format
from gdtui.inputs.tables.table import Table, read_table
from gdtui.settings import Settings

MAX_BYTES = 500_000_000
PIPED_IN_MEMORY = 20_000_000  # more goes to a private, nameless file

_last_tables: dict[str, tuple[object, Table]] = {}  # one for each role, with its file's version
_piped: dict[object, IO[bytes]] = {}  # a pipe can be read only once
_half_read: set[object] = set()


@cache
def shipped_table(path: Path) -> Table:
    with path.open(encoding="utf-8") as text:
        return read_table(text, Settings())


def users_table(
    path: Path | None, settings: Settings, on_progress: ProgressCallback, role: str = "train"
) -> Table:
    """The table in a file or a pipe; with no path, on standard input."""
    if path is None:
        return _table_in(*_standard_input(on_progress), settings, role, on_progress)
    status = path.stat()
    if stat.S_ISFIFO(status.st_mode):
        return _table_in(*_pipe(path, status, on_progress), settings, role, on_progress)
    if stat.S_ISDIR(status.st_mode):
        raise InputError("This is a folder. Name a data file in it.")
    if not stat.S_ISREG(status.st_mode):
        raise InputError("This is a device, not a data file. Name a file, or pipe data to -.")
    _refuse_past_limit(status.st_size)
    with path.open("rb") as file:
        return _table_in(_version(status), file, settings, role, on_progress)


def _table_in(
    version: object, file: IO[bytes], settings: Settings, role: str, on_progress: ProgressCallback
) -> Table:
    key = (version, settings.encoding, settings.header, settings.sheet)
    if role in _last_tables and _last_tables[role][0] == key:
        return _last_tables[role][1]
    _last_tables.pop(role, None)
    table = read_any_format(file, settings, on_progress, to_predict=role == "predict")
    if not table.huge and role != "predict":
        _last_tables[role] = key, table
    return table


def _version(status: os.stat_result) -> object:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _pipe(
    path: Path, status: os.stat_result, on_progress: ProgressCallback
) -> tuple[object, IO[bytes]]:
    if _version(status) not in _piped:
        # Without O_NONBLOCK, opening waits for a writer and cannot be cancelled.
        with io.FileIO(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as pipe:
            content = _drain(status.st_ino, lambda: _when_ready(pipe), on_progress)
            status = os.fstat(pipe.fileno())
        _piped[_version(status)] = content
    return _version(status), _piped[_version(status)]


def _when_ready(pipe: io.FileIO) -> bytes | None:
    return pipe.read(1 << 20) if select.select([pipe], [], [], 0.02)[0] else None


def _standard_input(on_progress: ProgressCallback) -> tuple[object, IO[bytes]]:
    if sys.stdin not in _piped:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped in. Try `gdtui run - < data.csv`, or name the file.")
        _piped[sys.stdin] = _drain(sys.stdin, lambda: sys.stdin.buffer.read(1 << 18), on_progress)
    return sys.stdin, _piped[sys.stdin]


def _drain(
    pipe: object, read: Callable[[], bytes | None], on_progress: ProgressCallback
) -> IO[bytes]:
    """All that `read` gives until it gives b"". None means that nothing has come yet."""
    from tempfile import SpooledTemporaryFile

    if pipe in _half_read:
        raise InputError("The start of this pipe is gone. Save its data to a file, and open that.")
    with ExitStack() as unless_complete:
        content = unless_complete.enter_context(SpooledTemporaryFile(PIPED_IN_MEMORY))
        while (chunk := read()) != b"":
            if content.write(chunk or b""):
                _half_read.add(pipe)
            _refuse_past_limit(content.tell())
            on_progress("Waiting for the data", 0.0)
        atexit.register(unless_complete.pop_all().close)
    _half_read.discard(pipe)
    return content


def _refuse_past_limit(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError("It is past the limit of 500 MB. Use a sample of its rows.")
