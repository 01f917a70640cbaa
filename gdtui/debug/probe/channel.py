"""Sends records over a socket. Both ends use this file."""

from __future__ import annotations

import io
import os
import pickle
import struct
from typing import Any

from . import records

_LENGTH = struct.Struct("!Q")
POSITION = struct.Struct("!I")  # It travels with the socket of a snapshot.


class _Records(pickle.Unpickler):
    """The two ends import `records` under different names. No other class may be named."""

    def find_class(self, module: str, name: str) -> Any:
        found = getattr(records, name, None)
        if not module.endswith(".records") or getattr(found, "__module__", "") != records.__name__:
            raise pickle.UnpicklingError(f"{module}.{name} is not a record")
        return found


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def fileno(self) -> int:
        return self.descriptor

    def send(self, message: object) -> None:
        body = pickle.dumps(message, protocol=4)
        data = memoryview(_LENGTH.pack(len(body)) + body)
        while data:
            data = data[os.write(self.descriptor, data) :]

    def receive(self) -> Any:
        """The next message. None is a message too, and is what a closed channel gives."""
        try:
            (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
            return _Records(io.BytesIO(self._read(length))).load()
        except (EOFError, OSError):
            return None

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            part = os.read(self.descriptor, min(size - len(data), 2**20))
            if not part:
                raise EOFError
            data += part
        return bytes(data)
