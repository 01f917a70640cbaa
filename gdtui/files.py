"""Where the shipped files are, and how to write one without destroying another."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gdtui.errors import InputError

LESSONS = Path(__file__).parent / "lessons"
ASSETS = Path(__file__).parent / "assets"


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
