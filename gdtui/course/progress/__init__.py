"""What a learner has done in a course, saved as it happens."""

import time

from gdtui.course.progress.events import Event, Record, current
from gdtui.course.progress.store import Store, folder_for
from gdtui.course.source import Outline

__all__ = ["Progress", "Record"]

_UNTOUCHED = Record()
_NOT_WORK = ("visit", "route", "reset")


class Progress:
    """With no `course_key` it lives in memory alone. A done item's record never changes.

    With `only`, the place and starting over concern that one lesson of the course.
    """

    def __init__(
        self, course_key: str | None, profile: str | None = None, only: str | None = None
    ) -> None:
        self._only = only
        self.profile = profile and profile.strip()
        self.place: tuple[str, str] | None = None  # lesson id, page id
        self.route = ""  # the name of a way through part of the course
        self.unsaved = False
        self._events: list[Event] = []
        self._records: dict[tuple[str, str], Record] = {}
        self._visited: set[str] = set()
        self._notices: dict[str, str | None] = {}
        self._store = None
        if course_key is not None:
            self._store = Store(folder_for(course_key, profile), self._notify)
        self.refresh()

    @property
    def began(self) -> int | None:
        """When the first answer, hint or solution was recorded, in microseconds since 1970."""
        return next((e.time for e in self._events if e.kind not in _NOT_WORK), None)

    @property
    def is_empty(self) -> bool:
        return self.place is None and self.began is None

    def visit(self, lesson: str, page: str) -> None:
        self._add("visit", lesson, page)

    def follow(self, route: str) -> None:
        self._add("route", subject=route)

    def visited(self, lesson: str) -> bool:
        return lesson in self._visited

    def record(self, lesson: str, item: str) -> Record:
        return self._records.get((lesson, item), _UNTOUCHED)

    def tally(self, lesson: Outline) -> tuple[int, int]:
        """How many of its items are done, and how many there are."""
        done = sum(self.record(lesson.id, item).done for item in lesson.item_ids)
        return done, len(lesson.item_ids)

    def answer(self, lesson: str, item: str, given: str, right: bool) -> None:
        self._add("right" if right else "wrong", lesson, item, answer=given)

    def hint(self, lesson: str, item: str, stage: int, reveals: bool) -> None:
        """`stage` counts from 1. After a hint that `reveals`, the item can only end as shown."""
        self._add("reveal" if reveals else "hint", lesson, item, stage=stage)

    def solve(self, lesson: str, item: str) -> None:
        self._add("solve", lesson, item)

    def start_over(self) -> None:
        self._add("reset", self._only or "")

    def take_notice(self) -> str | None:
        """Something to tell the learner. Each kind of trouble is told once."""
        for topic, notice in self._notices.items():
            if notice:
                self._notices[topic] = None
                return notice
        return None

    def refresh(self) -> None:
        """Takes in what other logins, and `gdtui grade`, have saved since."""
        if self._store and (found := self._store.read_new()):
            self._events = current(self._events + found)
            self._replay()

    def flush(self) -> None:
        """Tries again to save what a full disk held back. Every later change does so too."""
        if self._store and self.unsaved:
            self.unsaved = not self._store.save(self._events, sync=True)

    def _notify(self, topic: str, notice: str) -> None:
        self._notices.setdefault(topic, notice)

    def _add(
        self, kind: str, lesson: str = "", subject: str = "", answer: str = "", stage: int = 0
    ) -> None:
        self.refresh()
        # Later than all that is known, even if another machine's clock is ahead of this one's.
        now = max(time.time_ns() // 1000, self._events[-1].time + 1 if self._events else 0)
        event = Event(now, kind, lesson, subject, answer, stage)
        if self._is_news(event):
            self._events = current([*self._events, event])
            if kind == "reset":
                self._replay()
            else:
                self._apply(event)
            if self._store:
                sync = kind != "visit" or self.unsaved
                self.unsaved = not self._store.save(self._events, sync)
        else:
            self.flush()

    def _is_news(self, event: Event) -> bool:
        if event.kind == "visit":
            return self.place != (event.lesson, event.subject)
        record = self.record(event.lesson, event.subject)
        return event.kind in ("reset", "route") or record.after(event) != record

    def _apply(self, event: Event) -> None:
        key = (event.lesson, event.subject)
        if event.kind == "visit":
            self.place = key if self._only in (None, event.lesson) else self.place
            self._visited.add(event.lesson)
        elif event.kind == "route":
            self.route = event.subject
        elif event.kind != "reset":
            self._records[key] = self.record(*key).after(event)

    def _replay(self) -> None:
        self.place, self.route, self._records, self._visited = None, "", {}, set()
        for event in self._events:
            self._apply(event)
