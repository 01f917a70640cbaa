"""What a list of events adds up to."""

from collections.abc import Iterable
from copy import copy

from gdtui.course.lessons.source import Outline
from gdtui.course.progress.events import WORK, Event, ItemRecord

_UNTOUCHED = ItemRecord()
# After this long without doing anything, a learner counts as having been away.
SECONDS_OF_A_BREAK = 1800


class Ledger:
    """With `only`, the place concerns that one lesson of the course."""

    def __init__(self, only: str | None = None) -> None:
        self._only = only
        self._replay(())

    @property
    def is_empty(self) -> bool:
        return self.place is None and self.began is None

    def visited(self, lesson: str) -> bool:
        return lesson in self._visited

    def record(self, lesson: str, item: str) -> ItemRecord:
        return self.records.get((lesson, item), _UNTOUCHED)

    def tally(self, lesson: Outline) -> tuple[int, int]:
        """How many of its items are done, and how many there are."""
        done = sum(self.record(lesson.id, item).done for item in lesson.item_ids)
        return done, len(lesson.item_ids)

    def snapshot(self) -> "Ledger":
        """A copy that later changes leave alone, for another thread to read."""
        copied = copy(self)
        copied.records, copied.practice = dict(self.records), list(self.practice)
        copied._visited = set(self._visited)
        return copied

    def _replay(self, events: Iterable[Event]) -> None:
        self.place: tuple[str, str] | None = None  # lesson id, page id
        self.route = ""  # the name of a way through part of the course
        # Times are in microseconds since 1970.
        self.began: int | None = None  # the first answer, try, hint or drill
        self.latest = 0
        self.is_practising = False  # the latest event is a drill
        self.arrived = 0  # at the page, or back at it after a break
        self.records: dict[tuple[str, str], ItemRecord] = {}  # also of items that have been removed
        self.practice: list[tuple[str, bool]] = []  # each drill's topic and whether it was right
        self._visited: set[str] = set()
        for event in events:
            self._apply(event)

    def _apply(self, event: Event) -> None:
        key = (event.lesson, event.subject)
        is_back = self.is_practising or event.time - self.latest > SECONDS_OF_A_BREAK * 10**6
        if event.kind == "visit" or is_back:
            self.arrived = event.time
        self.latest, self.is_practising = event.time, event.kind == "drill"
        if self.began is None and event.kind in (*WORK, "drill"):
            self.began = event.time
        if event.kind == "visit":
            self.place = key if self._only in (None, event.lesson) else self.place
            self._visited.add(event.lesson)
        elif event.kind == "route":
            self.route = event.subject
        elif event.kind == "drill":
            self.practice.append((event.subject, event.answer == "right"))
        elif event.kind != "reset":
            self.records[key] = self.record(*key).after(event)
