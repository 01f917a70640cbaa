"""One sitting of practice: the open drill, its answers, and the results so far."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from gdtui.common.errors import InputError
from gdtui.course.items import ItemState, Situation
from gdtui.course.items.card import Card, Note
from gdtui.course.practice.drill import Drill, run_of
from gdtui.course.practice.drills import TOPICS
from gdtui.course.practice.schedule import lesson_of, next_kind
from gdtui.course.practice.standing import owed, topic_of
from gdtui.course.progress import ItemRecord, Progress

_MOST_DRAWS = 200


def draw_drill(kind: str, random: Random) -> Drill:
    """Draws again if the numbers make a poor question, such as one that a slip would pass."""
    topic, variant = kind.split("/")
    for _ in range(_MOST_DRAWS):
        with suppress(InputError):
            if drill := TOPICS[topic][variant].draw(random):
                drill.item.check(run_of("bowl"))
                return drill
    raise AssertionError(f"{kind} draws no sound question")


class Practice:
    def __init__(self, kinds: Sequence[str], progress: Progress, random: Random) -> None:
        self.kinds, self.progress, self._random = kinds, progress, random
        self.asked: list[str] = []
        self.results: list[bool] = []
        self.next()

    def next(self) -> None:
        """A drill that is left unanswered has no result."""
        self.kind = next_kind(self.kinds, self.progress, self.asked, self._random)
        self.asked.append(self.kind)
        self.drill = draw_drill(self.kind, self._random)
        self.is_review = self.kind in owed(self.progress.practice)
        self._state, self._record, self._is_scored = ItemState(), ItemRecord(), False

    @property
    def done(self) -> bool:
        return self._record.done

    @property
    def title(self) -> str:
        return TOPICS.title(topic_of(self.kind))

    @property
    def last_answer(self) -> str:
        return self._state.last.stored if self._state.last else ""

    @property
    def card(self) -> Card:
        card = self.drill.item.show(Situation(self._record, self._state))
        notes = card.notes
        if self.done and (left := owed(self.progress.practice).get(self.kind)):
            times = "once" if left == 1 else "twice"
            advice = f"This kind returns until you get it right {times} more."
            notes += (
                Note("help", f"{advice} It is taught in the lesson `{lesson_of(self.kind)}`."),
            )
        return replace(card, title=self.title, notes=notes)

    def pick(self, index: int) -> None:
        if answer := self.drill.item.pick(self._state, index):
            self.give(answer)

    def give(self, answer: str) -> None:
        """An answer that cannot be read raises InputError, and is not counted."""
        marking = self._state.last = self.drill.item.judge(answer)
        if marking.right:
            self._record = replace(self._record, state="solved")
        else:
            self._state.tried.add(marking.stored)
        if marking.right or len(self._state.tried) >= self.drill.tries:
            self._score(marking.right)

    def hint(self) -> None:
        self._state.last = None
        self._record = replace(self._record, hints=self._record.hints + 1)
        if self._record.hints > len(self.drill.item.staged_hints):
            self.reveal()

    def reveal(self) -> None:
        self._state.last, self._record = None, replace(self._record, state="shown")
        self._score(False)

    @property
    def is_missed(self) -> bool:
        return self._is_scored and not self.results[-1]

    def _score(self, right: bool) -> None:
        if not self._is_scored:
            self._is_scored = True
            self.results.append(right)
            self.progress.practise(self.kind, right)

    @property
    def summary(self) -> str:
        return f"{sum(self.results)} of {len(self.results)} right"
