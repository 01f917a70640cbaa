"""One learner's folder of progress files.

A file never changes. A save writes all that is known to a new one, and only then deletes files
that it has read. So whatever is killed, and whoever else is saving, every event is in some file.
This needs only an atomic rename, which NFS has.
"""

import errno
import os
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from gdtui.common.errors import InputError
from gdtui.common.files import replace_file, sync_folder
from gdtui.course.progress.events import Event, decode, encode

_MOST_FILES = 8
_MOST_LISTINGS = 50
_ABANDONED_AFTER = 3600  # seconds


def folder_for(course_key: str, profile: str | None) -> Path:
    if profile is not None and not profile.strip():
        raise InputError("A profile needs a name, as in --profile ada.")
    state = os.environ.get("GDTUI_STATE_DIR")
    if not state:
        from platformdirs import user_state_dir

        state = user_state_dir("gdtui", appauthor=False)
    learner = "default" if profile is None else _file_name(profile.strip())
    return Path(state).absolute() / _file_name(course_key) / learner


def notes_of(profile: str | None, name: str) -> Iterator[bytes]:
    """The note with this name from each course that the learner has taken."""
    folder = folder_for("", profile)
    for path in sorted(folder.parents[1].glob(f"*/{folder.name}/{name}")):
        with suppress(OSError):
            yield path.read_bytes()


def _file_name(text: str) -> str:
    """Recognisable, and different for different texts even where file names ignore case."""
    digest = sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
    return "-".join([*re.findall("[a-z0-9]+", text.lower()[:40]), digest])


class Store:
    def __init__(self, folder: Path, notify: Callable[[str, str], None]) -> None:
        self._folder = folder
        self._notify = notify  # takes a topic and a sentence
        self._absorbed: set[str] = set()
        self._damaged: set[str] = set()
        self._newer: set[str] = set()
        self._unsynced: str | None = None

    def read_new(self) -> list[Event]:
        """The events in files that have appeared since the last look."""
        events: list[Event] = []
        # A file that vanishes has been replaced by another login's save, so look again.
        for _ in range(_MOST_LISTINGS):
            vanished = False
            for name in self._unread():
                try:
                    events += self._read(name)
                except OSError as error:
                    if error.errno in (errno.ENOENT, errno.ESTALE):
                        vanished = True
                    else:
                        self._cannot("read", error)
            if not vanished:
                break
        return events

    def _unread(self) -> set[str]:
        try:
            names = {path.name for path in self._folder.iterdir() if path.suffix == ".jsonl"}
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR):
                self._cannot("read", error)
            return set()
        self._absorbed &= names
        return names - self._absorbed - self._damaged - self._newer

    def _read(self, name: str) -> list[Event]:
        events, condition = decode((self._folder / name).read_bytes())
        if condition == "newer":
            self._newer.add(name)
            self._notify(
                "newer",
                "Some progress is from a newer version of gdtui and is left alone. "
                "Upgrade to see it.",
            )
        elif condition == "damaged":
            self._damaged.add(name)
            self._notify(
                "damaged",
                "A damaged progress file is set aside, and what could be read of it is kept. "
                f"It is in {self._folder}.",
            )
        else:
            self._absorbed.add(name)
        return events

    def save(self, events: Collection[Event], sync: bool) -> bool:
        """`events` must cover all that was read.

        Waiting for the disk is too slow for a page turn. A save that does not wait replaces only
        another like it, so a power cut cannot take an answer with it.
        """
        sync = sync or bool(self._damaged) or len(self._absorbed) >= _MOST_FILES
        try:
            name = self._write(encode(events), sync)
        except OSError as error:
            self._cannot("save", error)
            return False
        for old in self._absorbed if sync else self._absorbed & {self._unsynced}:
            with suppress(OSError):
                (self._folder / old).unlink()
        self._absorbed.add(name)
        self._unsynced = None if sync else name
        if sync:
            self._tidy()
        return True

    def _make_folder(self) -> None:
        if not self._folder.is_dir():
            for folder in (self._folder.parents[1], self._folder.parent, self._folder):
                folder.mkdir(0o700, parents=True, exist_ok=True)
                sync_folder(folder.parent)

    def _write(self, content: bytes, sync: bool) -> str:
        self._make_folder()
        path = self._folder / f"{os.urandom(8).hex()}.jsonl"
        replace_file(path, content, 0o600, sync)
        return path.name

    def _tidy(self) -> None:
        while self._damaged:
            path = self._folder / self._damaged.pop()
            with suppress(OSError):
                path.rename(path.with_suffix(f".{os.urandom(4).hex()}.damaged"))
        with suppress(OSError):
            for part in self._folder.glob("*.part"):
                if time.time() - part.stat().st_mtime > _ABANDONED_AFTER:
                    part.unlink()

    def note(self, name: str) -> bytes:
        """A small private file beside the progress; empty if there is none."""
        with suppress(OSError):
            return (self._folder / name).read_bytes()
        return b""

    def keep_note(self, name: str, content: bytes) -> None:
        if self.note(name) != content:
            with suppress(OSError):
                self._make_folder()
                replace_file(self._folder / name, content, 0o600, sync=False)

    def _cannot(self, verb: str, error: OSError) -> None:
        state = self._folder.parents[1]
        self._notify(
            verb,
            f"Cannot {verb} progress: {error.strerror}. "
            f"Check {state}, or set GDTUI_STATE_DIR to another folder.",
        )
