"""What a learner has done in a course, saved as it happens."""

import os
import time
from collections.abc import Callable

from gdtui.course.progress.events import Event, ItemRecord, current
from gdtui.course.progress.ledger import Ledger
from gdtui.course.progress.store import Store, folder_for

__all__ = ["ItemRecord", "Ledger", "Progress"]

# These happen at ordinary key presses, which must not wait for the disk.
_SAVED_WITHOUT_WAITING = ("visit", "try", "draw")


class Progress(Ledger):
    """With no `course_key` it lives in memory alone. A done item's result never changes.

    With `only`, the place and starting over concern that one lesson of the course.
    What was stored under `former_key` is carried over.
    """

    def __init__(
        self,
        course_key: str | None,
        profile: str | None = None,
        only: str | None = None,
        former_key: str | None = None,
    ) -> None:
        super().__init__(only=only)
        self.profile = profile and profile.strip()
        self.unsaved = False
        self.on_change: Callable[[], None] = lambda: None
        self._events: list[Event] = []
        self._notices: dict[str, str | None] = {}
        self._store = None
        if course_key is not None:
            self._store = Store(folder_for(course_key, profile), self.notify)
            self.refresh()
            if former_key not in (None, course_key):
                self._carry_over(Store(folder_for(str(former_key), profile), self.notify))

    def visit(self, lesson: str, page: str) -> None:
        self._add("visit", lesson, page)

    def follow(self, route: str) -> None:
        self._add("route", subject=route)

    def answer(self, lesson: str, item: str, given: str, right: bool) -> None:
        self._add("right" if right else "wrong", lesson, item, answer=given)

    def attempt(self, lesson: str, item: str, what: str) -> None:
        """A try at a task that did not meet its goal."""
        self._add("try", lesson, item, answer=what)

    def hint(self, lesson: str, item: str, stage: int, reveals: bool) -> None:
        """`stage` counts from 1. After a hint that `reveals`, the item can only end as shown."""
        self._add("reveal" if reveals else "hint", lesson, item, stage=stage)

    def solve(self, lesson: str, item: str) -> None:
        self._add("solve", lesson, item)

    def keep_draw(self, lesson: str, item: str, draw: str) -> None:
        self._add("draw", lesson, item, answer=draw)

    def practise(self, topic: str, right: bool) -> None:
        self._add("drill", subject=topic, answer="right" if right else "wrong")

    def start_over(self) -> None:
        self._add("reset", self._only or "")

    def secret(self) -> bytes:
        """Random bytes that only this learner can read, the same at every login if possible."""
        secret = (self._store and self._store.note("secret")) or os.urandom(16).hex().encode()
        self.keep_note("secret", secret)
        return secret

    def keep_note(self, name: str, content: bytes) -> None:
        if self._store:
            self._store.keep_note(name, content)

    def notify(self, topic: str, notice: str) -> None:
        self._notices.setdefault(topic, notice)

    def take_notice(self) -> str | None:
        """Something to tell the learner. Each kind of trouble is told once."""
        for topic, notice in list(self._notices.items()):
            if notice:
                self._notices[topic] = None
                return notice
        return None

    def refresh(self) -> None:
        """Takes in what other logins, and `gdtui grade`, have saved since."""
        if self._store:
            self._merge(self._store.read_new())

    def flush(self) -> None:
        """Tries again to save what a full disk held back. Every later change does so too."""
        if self._store and self.unsaved:
            self.unsaved = not self._store.save(self._events, sync=True)

    def _carry_over(self, former: Store) -> None:
        """Saves at once, because the former key is a path, and the course may be moved next."""
        self.unsaved = self._merge(former.read_new())
        self.flush()

    def _merge(self, found: list[Event]) -> bool:
        if not found or (events := current(self._events + found)) == self._events:
            return False
        self._events = events
        self._replay(events)
        self.on_change()
        return True

    def _add(
        self, kind: str, lesson: str = "", subject: str = "", answer: str = "", stage: int = 0
    ) -> None:
        self.refresh()
        # Later than all that is known, even if another machine's clock is ahead of this one's.
        now = max(time.time_ns() // 1000, self._events[-1].time + 1 if self._events else 0)
        event = Event(now, kind, lesson, subject, answer, stage)
        if not self._is_news(event):
            self.flush()
            return
        self._events = current([*self._events, event])
        if kind == "reset":
            self._replay(self._events)
        else:
            self._apply(event)
        if self._store:
            sync = kind not in _SAVED_WITHOUT_WAITING or self.unsaved
            self.unsaved = not self._store.save(self._events, sync)
        self.on_change()

    def _is_news(self, event: Event) -> bool:
        if event.kind == "visit":
            return self.place != (event.lesson, event.subject)
        record = self.record(event.lesson, event.subject)
        return event.kind in ("reset", "route", "drill") or record.after(event) != record
