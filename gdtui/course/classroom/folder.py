"""The shared folder of a class.

Everyone may add a file to it, only a file's owner may replace that file, and only the teacher may
list it. Each record has a name that cannot be guessed, so no learner can read another's. This needs
only ordinary permissions and an atomic rename: no groups, locks or notifications.
"""

import os
import pwd
import re
import stat
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.common.files import read_start, replace_file
from gdtui.course.classroom.handed_in import LARGEST_FILE, REASONS, BadRecord, HandIn, parse
from gdtui.text import safe

_MODE = 0o1733
_SECRET_NAME = re.compile(r"([0-9a-f]{8})[0-9a-f]{24}\.(json|part)")
# Bytes. A small file counts as a typical one, so this limits the number of files too.
ALLOWANCE_OF_A_LOGIN, _TYPICAL_FILE = 100_000_000, 50_000


class SetAside(NamedTuple):
    file: str
    reason: str  # a key of REASONS

    def __str__(self) -> str:
        return f"{self.file} {REASONS[self.reason]}."


class NotPrivate(Exception):
    """Other learners could list the folder, and so read a record in it."""


def create(folder: Path) -> list[Path]:
    """Makes it, or corrects its permissions. Returns the folders above it that keep others out."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not all(_SECRET_NAME.fullmatch(path.name) for path in folder.iterdir()):
            raise InputError(
                f"{folder} holds other files, which a class folder would open to everyone. "
                "Choose a new name."
            )
        folder.chmod(_MODE)
        if stat.S_IMODE(folder.stat().st_mode) & ~stat.S_ISGID != _MODE:
            raise InputError(f"The drive of {folder} does not keep permissions. Choose another.")
        parents = folder.resolve().parents
        return [parent for parent in parents if not parent.stat().st_mode & stat.S_IXOTH]
    except OSError as error:
        raise InputError(f"Cannot make the class folder {folder}: {error.strerror}.") from None


def deliver(folder: Path, secret: bytes, content: bytes) -> None:
    status = folder.stat()
    teacher, is_own = status.st_uid, status.st_uid == os.geteuid()
    can_list = os.geteuid() and os.access(folder, os.R_OK)
    if not is_own and (can_list or status.st_mode & stat.S_IROTH):
        raise NotPrivate
    # A different name for each teacher, who could otherwise read it in another's folder.
    name = sha256(b"%b %d" % (secret, teacher)).hexdigest()[:32]
    replace_file(folder / f"{name}.json", content, 0o600 if is_own else 0o644, sync=False)


class FolderReader:
    """Reads a file again only when it has changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[str, tuple[object, HandIn | SetAside]] = {}

    @property
    def records(self) -> list[HandIn]:
        return [found for _, found in self._files.values() if isinstance(found, HandIn)]

    @property
    def set_aside(self) -> list[SetAside]:
        return sorted(found for _, found in self._files.values() if isinstance(found, SetAside))

    def refresh(self) -> bool:
        """Whether anything changed. After an OSError, what was read before is still there."""
        teacher, has_changed = self.folder.stat().st_uid, False
        files: dict[str, tuple[object, HandIn | SetAside]] = {}
        used: Counter[int] = Counter()
        with os.scandir(self.folder) as listing:
            entries = [e for e in listing if e.name[0] != "." and not e.name.endswith(".part")]
        for entry in entries:
            known = self._files.get(entry.name)
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError:  # On NFS, a file that is being replaced is missing for a moment.
                files |= {entry.name: known} if known else {}
                continue
            used[status.st_uid] += min(max(status.st_size, _TYPICAL_FILE), LARGEST_FILE)
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if not known or known[0] != stamp:
                found = _read(Path(entry.path), teacher, status, used[status.st_uid])
                is_unread = isinstance(found, SetAside) and found.reason == "unreadable"
                # The last good reading stands, and the file is tried again next time.
                known = (known or (None, found)) if is_unread else (stamp, found)
                has_changed |= known is not self._files.get(entry.name)
            files[entry.name] = known
        has_changed |= len(files) != len(self._files)
        self._files = files
        return has_changed


def _read(path: Path, teacher: int, listed: os.stat_result, used: int) -> HandIn | SetAside:
    login = _other_login(listed.st_uid, teacher)
    # A whole name on a projector would let the class read that record.
    file = _SECRET_NAME.sub(r"\1….\2", safe(path.name).replace("\n", "\ufffd"))
    file += f" (from {login})" if login else ""
    try:
        if used > ALLOWANCE_OF_A_LOGIN:
            raise BadRecord("too-many")
        _check_file(listed)
        # It may have been swapped since it was listed, so what is opened is checked again.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
            _check_file(status := os.fstat(opened.fileno()))
            content = opened.read(status.st_size + 1)
        record = parse(content, file, _other_login(status.st_uid, teacher), status.st_mtime)
        if "\n" in (names := path.name + record.who) or safe(names) != names:
            raise BadRecord("escapes")
        return record
    except BadRecord as bad:
        return SetAside(file, bad.code)
    except OSError:
        return SetAside(file, "unreadable")


def _check_file(status: os.stat_result) -> None:
    is_file = stat.S_ISREG(status.st_mode)
    if stat.S_ISLNK(status.st_mode) or (is_file and status.st_nlink > 1):
        raise BadRecord("linked")
    if not is_file:
        raise BadRecord("not-a-file")
    if status.st_size > LARGEST_FILE:
        raise BadRecord("huge")


@cache
def _other_login(owner: int, teacher: int) -> str | None:
    """None for a file that the teacher put there, or that a shared login wrote."""
    if owner in (teacher, os.geteuid()):
        return None
    with suppress(KeyError):
        return pwd.getpwuid(owner).pw_name
    return f"uid{owner}"


def open_folder(folder: Path) -> FolderReader:
    reader = FolderReader(folder)
    try:
        reader.refresh()
    except FileNotFoundError:
        raise InputError(
            f"There is no folder {folder}. To make a class folder, add --create."
        ) from None
    except OSError as error:
        message = f"Cannot read {folder}: {error.strerror}."
        if _is_class_folder(folder):
            message += " Only its teacher can. To join the class, run 'gdtui --class FOLDER'."
        raise InputError(message) from None
    return reader


def _is_class_folder(folder: Path) -> bool:
    with suppress(OSError):
        return folder.stat().st_mode & stat.S_IRWXO == _MODE & stat.S_IRWXO
    return False


def read_all(paths: Iterable[Path]) -> tuple[list[HandIn], list[str]]:
    """The records in these files and folders, and why each of the other files cannot be read."""
    records: list[HandIn] = []
    troubles: list[str] = []
    for path in paths:
        try:
            for found in _read_path(path):
                if isinstance(found, HandIn):
                    records.append(found)
                else:
                    troubles.append(str(found))
        except BadRecord as bad:
            troubles.append(str(SetAside(str(path), bad.code)))
        except InputError as error:
            troubles.append(str(error))
    return records, troubles


def _read_path(path: Path) -> list[HandIn | SetAside]:
    with suppress(OSError):
        # A class folder's files get the same care when a shell pattern names them one by one.
        if _is_class_folder(parent := path.absolute().parent):
            return [_read(path, parent.stat().st_uid, path.lstat(), 0)]
        if path.is_dir():
            reader = open_folder(path)
            return [*reader.records, *reader.set_aside]
    return [parse(read_start(path, LARGEST_FILE + 1), str(path))]
