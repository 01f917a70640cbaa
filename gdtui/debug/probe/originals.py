"""Keeps what the real run read from a file, in case it goes on to change or remove that file."""

from __future__ import annotations

import _io
import os
import stat
import sys
import time
from contextlib import suppress
from typing import Any

from .forks import is_first_process

_MOST_BYTES = 64 * 2**20  # of all the copies
_CODE = (".py", ".pyc")


def place(scratch: str, name: str) -> str:
    """A copy's time of modification is when the real run last read that content."""
    return f"{scratch}/originals{name}"


def keep(scratch: str) -> None:
    folder, room = os.path.join(os.getcwd(), ""), _MOST_BYTES
    first_seen: dict[str, int] = {}

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        nonlocal room
        if event != "open" or isinstance(arguments[0], int) or not is_first_process():
            return
        with suppress(OSError):
            name = os.path.abspath(os.fsdecode(arguments[0]))
            is_theirs = name.startswith(folder) and not name.startswith(scratch)
            is_data = not (name.endswith(_CODE) or "-packages/" in name)
            if arguments[2] & (os.O_WRONLY | os.O_TRUNC) or not (is_theirs and is_data):
                return
            status, copy = os.stat(name), place(scratch, name)
            if name not in first_seen:
                first_seen[name] = status.st_ctime_ns
                if stat.S_ISREG(status.st_mode) and status.st_size <= room:
                    room -= status.st_size
                    _copy(name, copy)
            if first_seen[name] == status.st_ctime_ns:
                os.utime(copy, ns=(0, time.time_ns()))

    sys.addaudithook(watch)


def _copy(name: str, copy: str) -> None:
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    with _io.open(name, "rb") as old, _io.open(f"{copy}.part", "wb") as new:
        new.writelines(iter(lambda: old.read(2**20), b""))
    os.rename(f"{copy}.part", copy)
