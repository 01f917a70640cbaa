"""Where the shipped files are, and how to read and write users' files safely."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gdtui.errors import InputError

LESSONS = Path(__file__).parent / "lessons"
ASSETS = Path(__file__).parent / "assets"


def read_start(path: Path, size: int) -> bytes:
    """No more than `size` bytes, so that a huge file is refused without being read."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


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
