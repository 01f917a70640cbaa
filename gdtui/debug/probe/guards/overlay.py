"""A replay's own view of the files: it reads the real ones, and writes to copies of them.

The real run has been here first, so making what exists and removing what is gone both succeed.
"""

from __future__ import annotations

import _io
import os
import posix  # It keeps the real functions when those of `os` are replaced.
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .. import originals
from .barriers import MOST_BYTES, WRITING, refuse

_MOST_FILES = 20_000


class _View:
    scratch = ""
    prefix = ""  # A replay's folder is this and its process id. Below it, paths are as under "/".
    own = ""
    folder = ""  # The working folder at the snapshot, and the names that were in it.
    names: frozenset[str] = frozenset()
    time = 0  # of the snapshot, in nanoseconds
    hides_later_files = False  # such as a checkpoint that the real run went on to save
    latest = ""
    written = 0


_view = _View()
# Where each changed path is now. A removed one leads to a place where there is nothing.
_places: dict[str, str] = {}
_sizes: dict[str, int] = {}


def use(scratch: str) -> None:
    _view.scratch, _view.prefix = scratch, scratch + "/replay-"


def begin(folder: str, names: frozenset[str], time: int) -> None:
    _view.own, _view.folder, _view.names, _view.time = "", folder, names, time
    _view.hides_later_files = True


def show_later_files() -> None:
    """For when a replay skips something that made files in the real run."""
    _view.hides_later_files = False


def _own_folder() -> str:
    if not _view.own:
        _view.own = f"{_view.prefix}{os.getpid()}"
        # Hundreds of replays would fill the disk, so each clears away those that have ended.
        for entry in list(posix.scandir(_view.scratch)):
            process = entry.name.removeprefix("replay-")
            if entry.path.startswith(_view.prefix) and not _is_another_process(int(process)):
                _erase(entry.path)
    return _view.own


def _is_another_process(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return process != os.getpid()


def _status(place: str) -> os.stat_result | None:
    try:
        return posix.stat(place)
    except OSError:
        return None


def _is_folder(place: str) -> bool:
    status = _status(place)
    return status is not None and stat.S_ISDIR(status.st_mode)


def _erase(place: str) -> None:
    with suppress(OSError):  # Another replay may be erasing it too.
        if not _is_folder(place):
            return posix.unlink(place)
        for name in posix.listdir(place):
            _erase(f"{place}/{name}")
        posix.rmdir(place)
    return None


def _make_folders(place: str) -> None:
    if not _is_folder(place):
        _make_folders(os.path.dirname(place))
        posix.mkdir(place)


def _name(path: Any) -> str:
    """The absolute path as the program means it, even if it has been handed that of a copy."""
    name = os.path.abspath(os.fsdecode(path))
    if name.startswith(_view.prefix):
        return "/" + name[len(_view.prefix) :].partition("/")[2]
    return name


def _is_new(name: str) -> bool:
    """Whether it was made in the working folder after the snapshot."""
    inside = name.removeprefix(_view.folder + "/")
    return inside != name and inside.partition("/")[0] not in _view.names


def _count(place: str) -> None:
    """The kernel bounds each file. This bounds their sum, by measuring each when the next opens."""
    status = _status(_view.latest)
    size = status.st_size if status else 0
    _view.written += size - _sizes.get(_view.latest, 0)
    _sizes[_view.latest], _view.latest = size, place
    if _view.written > MOST_BYTES or len(_sizes) > _MOST_FILES:
        refuse("write")


def reading(path: Any) -> Any:
    if isinstance(path, int) or not path:
        return path
    name = _name(path)
    if name not in _places and _is_hidden(name):
        return f"{_view.scratch}/nothing/{os.path.basename(name)}"
    return _place(name) or (path if name == os.path.abspath(os.fsdecode(path)) else name)


def _place(name: str) -> str | None:
    """Where its content is, if the replay or the real run has changed it since the snapshot."""
    if name in _places:
        return _places[name]
    original = originals.place(_view.scratch, name)
    kept = _status(original)
    if not kept or not stat.S_ISREG(kept.st_mode) or kept.st_mtime_ns < _view.time:
        return None
    now = _status(name)
    return None if now and now.st_ctime_ns < kept.st_ctime_ns else original


def _is_hidden(name: str) -> bool:
    return _view.hides_later_files and _is_new(name)


def _refuse_if_changed(place: Any) -> None:
    """What the real run read from a file that it went on to change is lost."""
    name = "" if isinstance(place, int) else os.path.abspath(os.fsdecode(place))
    is_theirs = name.startswith(_view.folder + "/") and not name.startswith(_view.scratch + "/")
    status = _status(name) if is_theirs and _view.hides_later_files else None
    if status and status.st_ctime_ns > _view.time and not name.endswith((".py", ".ipynb")):
        refuse("changed-file")


def writing(path: Any, keep: bool = True) -> Any:
    """The place of the replay's own copy, which has the content so far if `keep`."""
    if isinstance(path, int):
        return path
    name = _name(path)
    if name.startswith(_view.scratch + "/"):
        return name
    if name.startswith("/dev/") and not name.startswith("/dev/shm/"):
        return os.devnull
    source, place = _place(name) or name, _own_folder() + name
    _count(place)
    if source != place:
        _make_folders(os.path.dirname(place))
        if _is_folder(source):
            _make_folders(place)
        elif keep and _status(source) and not (name not in _places and _is_new(name)):
            with _io.open(source, "rb") as old, _io.open(place, "wb") as new:
                new.writelines(iter(lambda: old.read(2**20), b""))
        _places[name] = place
    return place


def open_file(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
    if set(mode) & set("wax+"):
        file, mode = writing(file, keep=not set(mode) & set("wx")), mode.replace("x", "w")
    _refuse_if_changed(reading(file))
    return _io.open(reading(file), mode, *arguments, **options)


def open_descriptor(path: Any, flags: int, mode: int = 0o777, *, dir_fd: Any = None) -> int:
    if dir_fd is None:
        fresh = flags & (os.O_TRUNC | os.O_EXCL)
        path = writing(path, keep=not fresh) if flags & WRITING else reading(path)
    return posix.open(path, flags, mode, dir_fd=dir_fd)


def mkdir(path: Any, mode: int = 0o777, *, dir_fd: Any = None) -> None:
    if not _is_folder(reading(path)):
        _make_folders(writing(path, keep=False))


def remove(path: Any, *arguments: Any, **options: Any) -> None:
    """Removes a file, or a folder with all that is in it."""
    name = _name(path)
    if os.path.isdir(name) and not os.path.islink(name):
        for child in listdir(name):
            remove(f"{name}/{child}")
    _erase(name if name.startswith(_view.scratch + "/") else _own_folder() + name)
    _places[name] = f"{_view.own}-removed"


def rename(src: Any, dst: Any, **options: Any) -> None:
    old, new = _name(src), _name(dst)
    if not os.path.exists(old):
        return show_later_files()  # The real run has moved it already.
    if old == new:
        return None
    if os.path.isdir(old):
        mkdir(new)
        for child in listdir(old):
            rename(f"{old}/{child}", f"{new}/{child}")
    else:
        source = writing(old)
        if _status(source):
            posix.rename(source, writing(new, keep=False))
    return remove(old)


class _Entries:
    def __init__(self, entries: list[Any]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def __enter__(self) -> _Entries:
        return self

    def close(self, *error: object) -> None:
        pass

    __exit__ = close


def scandir(path: Any = ".") -> Any:
    if not isinstance(path, (str, os.PathLike)):
        return posix.scandir(path)
    name = _name(path)
    changed = {place for key, place in _places.items() if os.path.dirname(key) == name}
    unchanged = posix.scandir(name if _status(name) and name in _places else reading(path))
    named = ((os.path.join(name, entry.name), entry) for entry in unchanged)
    entries = [entry for each, entry in named if each not in _places and not _is_hidden(each)]
    for folder in filter(_is_folder, {os.path.dirname(place) for place in changed}):
        entries += [entry for entry in posix.scandir(folder) if entry.path in changed]
    return _Entries(list({entry.name: entry for entry in entries}.values()))


def listdir(path: Any = ".") -> list[Any]:
    return [entry.name for entry in scandir(path)]
