"""Bytes to text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO

from gdtui.common.errors import InputError

HEAD_BYTES = 1 << 17

# A table holds too few words to tell every code page apart, so offer only the common ones.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030"),
)


def detect_encoding(head: bytes) -> str:
    """The encoding of the file that begins with `head`."""
    import chardet

    if head.startswith(b"\x1f\x8b"):
        raise InputError("This is a compressed archive, not a table. Unpack it first.")
    # Lines of plain ASCII only drown the evidence, and escapes in a name would pass for binary.
    if b"\0" not in head:
        head = b"".join(line for line in head.splitlines(True) if not line.isascii())
    found = chardet.detect(re.sub(b"[\a\x1b]", b" ", head), include_encodings=_CANDIDATES)
    if not found["encoding"]:
        raise InputError("This is a binary file, not a text table. Export the data as CSV.")
    return found["encoding"]


@contextmanager
def as_text(file: IO[bytes], encoding: str) -> Iterator[TextIO]:
    """Every line end becomes \\n. A byte that does not decode becomes �, which no number holds."""
    text = io.TextIOWrapper(file, encoding, errors="replace")
    try:
        yield text
    finally:
        text.detach()  # or it would close the file
