"""Where the shipped files are, and how to read and write users' files safely."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from gdtui.common.errors import InputError

LESSONS = Path(__file__).parents[1] / "lessons"
ASSETS = Path(__file__).parents[1] / "assets"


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


def replace_file(path: Path, content: bytes, mode: int, sync: bool = True) -> None:
    """Writes all of `content` or leaves `path` as it was. With `sync` it survives a power cut."""
    part = path.with_name(f"{os.urandom(16).hex()}.part")
    try:
        with open(part, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            with suppress(OSError):  # some network and USB drives have no permissions
                os.fchmod(file.fileno(), mode)
            if sync:
                os.fsync(file.fileno())
        part.rename(path)
    except OSError:
        with suppress(OSError):
            part.unlink()
        raise
    if sync:
        sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Puts the folder's list of names on the disk, where the system allows that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
