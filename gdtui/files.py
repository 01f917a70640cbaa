"""Where the shipped files are, how to read text, and how to write without destroying."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gdtui.errors import InputError

LESSONS = Path(__file__).parent / "lessons"
ASSETS = Path(__file__).parent / "assets"
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "gb18030", "cp932"]


def decode(raw: bytes) -> str | None:
    """The text that an editor saved as these bytes, or None if they are not text."""
    from charset_normalizer import from_bytes

    # Mathematics looks like noise to the detector, so nothing is ruled out for being noisy.
    best = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    return None if best is None else str(best)


@contextmanager
def created(path: Path) -> Iterator[TextIO]:
    """A new file, never an existing one. If the writing fails, no half of it is left."""
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            try:
                yield file
                file.flush()
            except BaseException:
                path.unlink()
                raise
    except FileExistsError:
        raise InputError(f"{path} already exists. Move it, or choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write_new(path: Path, content: str) -> None:
    with created(path) as file:
        file.write(content)
