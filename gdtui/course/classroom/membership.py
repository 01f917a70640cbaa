"""Keeps a learner's record in a class folder.

A thread does all the work, so a slow or missing folder never holds up a key. The learner's own
progress is the original: the folder gets a whole new copy whenever it can be reached.
"""

import json
import threading
import time
from collections.abc import Callable
from pathlib import Path

from gdtui.course.classroom.folder import NotPrivate, deliver
from gdtui.course.lessons.library import Course
from gdtui.course.progress import Progress
from gdtui.course.progress.report import class_record, learner
from gdtui.text.lines import shortened

# Seconds. The pause lets a key's frame be drawn first, and joins a burst of changes into one.
_PAUSE = 0.25
RETRY_AFTER = 3.0
_HANGING_AFTER = 3.0


class Membership:
    def __init__(self, folder: Path, course: Course, progress: Progress) -> None:
        self.folder, self._course, self._progress = folder.absolute(), course, progress
        self.on_change: Callable[[], None] = lambda: None
        self._state, self._has_left = "joining", False
        self._writing_since: float | None = None
        self._changed, self._closing = threading.Event(), threading.Event()
        progress.on_change = self._note_change
        self._note_change()
        self._thread = threading.Thread(target=self._keep_delivering, daemon=True)
        self._thread.start()

    @property
    def state(self) -> str:
        """'joining', 'joined', 'not reached' or 'not private'."""
        since = self._writing_since
        is_hanging = since is not None and time.monotonic() - since > _HANGING_AFTER
        return "not reached" if is_hanging else self._state

    @property
    def label(self) -> str:
        name, state = shortened(self.folder.name, 12), self.state
        return f"class {name}" if state == "joined" else f"class {name}: {state}"

    @property
    def advice(self) -> str:
        return (
            f"Your latest work is not in the class folder {self.folder}. "
            "It will be sent the next time that you start gdtui with --class."
        )

    def close(self, patience: float = 1.0, has_left: bool = True) -> None:
        """Delivers the last change, unless that takes longer than `patience` seconds."""
        self._has_left = has_left
        self._closing.set()
        self._changed.set()
        self._thread.join(patience)
        if self._thread.is_alive():
            self._tell_of_trouble("It does not answer")

    def _note_change(self) -> None:
        self._latest = self._progress.snapshot()
        self._changed.set()

    def _keep_delivering(self) -> None:
        secret = self._progress.secret() + (self._course.alone or "").encode(errors="replace")
        who, delivered, is_last = learner(self._progress), None, False
        while not is_last:
            self._changed.wait(None if self._state == "joined" else RETRY_AFTER)
            is_last = self._closing.wait(_PAUSE)
            self._changed.clear()
            is_last = is_last or self._closing.is_set()
            has_left = is_last and self._has_left
            if (latest := self._latest) is not delivered or has_left:
                record = class_record(self._course, latest, who) | {"has_left": has_left}
                if self._deliver(secret, json.dumps(record, separators=(",", ":")).encode()):
                    delivered = latest

    def _deliver(self, secret: bytes, content: bytes) -> bool:
        before, self._writing_since = self._state, time.monotonic()
        try:
            deliver(self.folder, secret, content)
            self._state = "joined"
        except NotPrivate:
            self._state = "not private"
            self._progress.notify(
                "class is not private",
                f"You have not joined the class, because other people could read your record in "
                f"{self.folder}. Ask the teacher to run 'gdtui class FOLDER --create'.",
            )
        except OSError as error:
            self._state = "not reached"
            self._tell_of_trouble(str(error.strerror))
        was_hanging = time.monotonic() - self._writing_since > _HANGING_AFTER
        self._writing_since = None
        if was_hanging or self._state != before:
            self.on_change()
        return self._state == "joined"

    def _tell_of_trouble(self, reason: str) -> None:
        self._progress.notify(
            "class is not reached",
            f"Cannot reach the class folder {self.folder}: {reason}. You can carry on. "
            "The class gets your whole record when the folder can be reached again.",
        )
