"""Opening files and pipes, and keeping what was read so that other columns come at once."""

import io
import os
import select
import stat
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import BinaryIO

from gdtui.errors import InputError
from gdtui.inputs.tables.decode import HEAD_BYTES, as_text, detect_encoding
from gdtui.inputs.tables.table import Table, read_table
from gdtui.settings import Settings
from gdtui.watch import Watch

MAX_BYTES = 500_000_000

_last_table: dict[object, Table] = {}  # one at most, by the version of its file
_piped: dict[object, bytes] = {}  # a pipe can be read only once
_half_read: set[object] = set()


@cache
def shipped_table(path: Path) -> Table:
    with path.open(encoding="utf-8") as text:
        return read_table(text, Settings())


def users_table(path: Path | None, settings: Settings, watch: Watch) -> Table:
    """The table in a file or a pipe; with no path, on standard input."""
    version, file = _open(path, watch) if path else _standard_input(watch)
    with file:
        key = (version, settings.encoding)
        if table := _last_table.get(key):
            return table
        _last_table.clear()
        encoding = settings.encoding or detect_encoding(file.read(HEAD_BYTES))
        file.seek(0)
        try:
            with as_text(file, encoding) as text:
                table = read_table(text, settings, watch)
        except UnicodeError:
            raise InputError(f"It is not {encoding} text. Try another --encoding.") from None
    table.encoding = encoding
    if len(table.columns) == len(table.names):
        _last_table[key] = table
    return table


def _version(status: os.stat_result) -> object:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _open(path: Path, watch: Watch) -> tuple[object, BinaryIO]:
    status = path.stat()
    if stat.S_ISREG(status.st_mode):
        _refuse_past_limit(status.st_size)
        return _version(status), path.open("rb")
    if not stat.S_ISFIFO(status.st_mode):
        raise InputError("This is a device, not a data file. Name a file, or pipe data to -.")
    if _version(status) not in _piped:
        # Without O_NONBLOCK, opening waits for a writer and cannot be cancelled.
        with io.FileIO(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as pipe:
            content = _drain(status.st_ino, lambda: _when_ready(pipe), watch)
            status = os.fstat(pipe.fileno())
        _piped[_version(status)] = content
    return _version(status), io.BytesIO(_piped[_version(status)])


def _when_ready(pipe: io.FileIO) -> bytes | None:
    return pipe.read(1 << 20) if select.select([pipe], [], [], 0.02)[0] else None


def _standard_input(watch: Watch) -> tuple[object, BinaryIO]:
    if sys.stdin not in _piped:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped in. Try `gdtui run - < data.csv`, or name the file.")
        _piped[sys.stdin] = _drain(sys.stdin, lambda: sys.stdin.buffer.read(1 << 18), watch)
    return sys.stdin, io.BytesIO(_piped[sys.stdin])


def _drain(pipe: object, read: Callable[[], bytes | None], watch: Watch) -> bytes:
    """All that `read` gives until it gives b"". None means that nothing has come yet."""
    if pipe in _half_read:
        raise InputError("The start of this pipe is gone. Save its data to a file, and open that.")
    content = io.BytesIO()
    while (chunk := read()) != b"":
        if content.write(chunk or b""):
            _half_read.add(pipe)
        _refuse_past_limit(content.tell())
        watch("Waiting for the data", 0.0)
    _half_read.discard(pipe)
    return content.getvalue()


def _refuse_past_limit(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError("It is past the limit of 500 MB. Use a sample of its rows.")
