"""Notes the files open at a snapshot, lets go of them, and opens them again in a replay."""

from __future__ import annotations

import _io
import fcntl
import gc
import os
import posix
import stat
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

from . import overlay
from .barriers import Refused, note

# The real run may go on to change or remove an open file, so small ones are remembered.
_MOST_REMEMBERED = 16 * 2**20

_mapped: list[bytes] = []
_databases: list[Any] = []


class _File(NamedTuple):
    path: str
    flags: int
    offset: int
    status: os.stat_result
    content: bytes | None


class OpenFiles(NamedTuple):
    descriptors: dict[int, _File | None]  # None stands for a terminal, a pipe or a socket.
    folder: str
    names: frozenset[str]
    time: int


def open_files() -> OpenFiles:
    """Opens no file, because closing it again would release the program's locks on it."""
    found: dict[int, _File | None] = {}
    room = _MOST_REMEMBERED
    for descriptor in map(int, posix.listdir("/dev/fd")):
        with suppress(OSError):  # The descriptor of the listing itself is closed by now.
            status = os.fstat(descriptor)
            found[descriptor] = None
            if descriptor > 2 and stat.S_ISREG(status.st_mode):
                flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
                content = None
                if not flags & os.O_WRONLY and status.st_size <= room:
                    content = os.pread(descriptor, status.st_size, 0)
                    room -= len(content)
                offset = os.lseek(descriptor, 0, os.SEEK_CUR)
                found[descriptor] = _File(_path(descriptor), flags, offset, status, content)
    try:
        return OpenFiles(found, os.getcwd(), frozenset(os.listdir()), time.time_ns())
    except OSError:  # The program has removed its working folder.
        return OpenFiles(found, os.devnull, frozenset(), time.time_ns())


def _path(descriptor: int) -> str:
    if sys.platform == "darwin":
        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.readlink(f"/proc/self/fd/{descriptor}")


def let_go(files: OpenFiles, keep: set[int]) -> None:
    """The numbers stay taken, since the program's objects will still use and close them."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in list(files.descriptors):
        if descriptor in keep:
            del files.descriptors[descriptor]
        else:
            os.dup2(nowhere, descriptor)
    if nowhere not in files.descriptors:
        os.close(nowhere)


def survey() -> None:
    """Finds, once for all replays, the files mapped for writing and the open databases."""
    with suppress(FileNotFoundError), open("/proc/self/maps", "rb") as maps:
        for fields in map(bytes.split, maps):
            if fields[1] == b"rw-s" and fields[-1] != b"(deleted)" and len(fields) > 5:
                _mapped.append(fields[5])
    if "_sqlite3" in sys.modules:
        kind = sys.modules["_sqlite3"].Connection
        held = gc.get_referents(*gc.get_objects())  # Python 3.9 does not list connections.
        _databases.extend({id(one): one for one in held if issubclass(type(one), kind)}.values())


def restore(files: OpenFiles) -> None:
    if _mapped:
        note("mapped-file")
        raise Refused(f"{os.fsdecode(_mapped[0])} is mapped for writing.")
    for descriptor, file in files.descriptors.items():
        if file:
            with suppress(OSError):  # A large file that is gone stays empty.
                copy = posix.open(_place(file), file.flags)
                os.lseek(copy, file.offset, os.SEEK_SET)
                os.dup2(copy, descriptor)
                os.close(copy)
    for database in _databases:
        _drop_journal(database)


def _place(file: _File) -> str:
    """Where the file can be opened with the content that it had at the snapshot."""
    if not file.flags & os.O_ACCMODE:
        if file.content is None:
            return file.path
        with suppress(OSError):
            if posix.stat(file.path).st_ctime_ns == file.status.st_ctime_ns:
                return file.path
    # A large file that is only written is not worth copying, so its beginning becomes zeros.
    skip = file.flags & os.O_WRONLY and not 0 < file.status.st_size <= _MOST_REMEMBERED
    place: str = overlay.writing(file.path, keep=file.content is None and not skip)
    with _io.open(place, "ab") as copy:
        copy.truncate(file.status.st_size if file.content is None else 0)
        copy.write(file.content or b"")
    return place


def _drop_journal(database: Any) -> None:
    """SQLite would make its journal beside the real file."""
    with suppress(database.Error):  # It is closed, or belongs to another thread.
        begun = database.in_transaction
        with suppress(database.Error):  # It writes, and then fails to remove the real journal.
            database.commit()
        database.execute("pragma journal_mode = memory").close()
        if begun:
            database.execute("begin")
