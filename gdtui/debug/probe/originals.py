"""Keeps what a file held before the real run wrote over it, so that replays read the same."""

from __future__ import annotations

import _io
import os
import sys
import time
from contextlib import suppress
from typing import Any

from .forks import is_first_process

_MOST_BYTES = 64 * 2**20  # of all the copies


def place(scratch: str, name: str) -> str:
    return f"{scratch}/originals{name}"


def keep(scratch: str) -> None:
    """Copies each file that the program has read, just before it first opens it for writing."""
    folder, room = os.path.join(os.getcwd(), ""), _MOST_BYTES
    was_read: dict[str, bool] = {}

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        nonlocal room
        if event != "open" or isinstance(arguments[0], int) or not is_first_process():
            return
        with suppress(OSError):
            name = os.path.abspath(os.fsdecode(arguments[0]))
            if not name.startswith(folder) or name.startswith(scratch):
                return
            is_writing = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if was_read.setdefault(name, not is_writing) and is_writing:
                was_read[name] = False
                if os.path.isfile(name) and (size := os.path.getsize(name)) <= room:
                    room -= size
                    _copy(name, place(scratch, name))

    sys.addaudithook(watch)


def _copy(name: str, copy: str) -> None:
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    with _io.open(name, "rb") as old, _io.open(f"{copy}.part", "wb") as new:
        new.write(old.read())
    os.utime(f"{copy}.part", ns=(0, time.time_ns()))  # The kernel's own stamps lag the clock.
    os.rename(f"{copy}.part", copy)
