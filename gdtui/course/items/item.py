"""What every kind of item does: parse, judge, show and check."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card, Note
from gdtui.course.lessons.fields import read_fields
from gdtui.course.lessons.quoted import PageRun
from gdtui.course.progress import ItemRecord
from gdtui.lab.setup import Setup, as_text, list_of
from gdtui.settings.readers import Reader, as_switch

if TYPE_CHECKING:
    from gdtui.lab.scene import Scene


class Marking(NamedTuple):
    stored: str  # the answer in the form that progress keeps
    right: bool
    reply: str = ""
    code: str = ""  # what kind of mistake it is, if that is known


@dataclass
class ItemState:
    """What the open page remembers of an item, beyond its stored record."""

    ticked: set[int] = field(default_factory=set)
    # Each wrong answer or try, in its stored form.
    tried: set[str] = field(default_factory=set)
    last: Marking | None = None


@dataclass(frozen=True)
class Situation:
    """All that an item's card depends on."""

    record: ItemRecord = field(default_factory=ItemRecord)
    state: ItemState = field(default_factory=ItemState)
    setup: Setup = field(default_factory=Setup)
    scene: "Scene | None" = None


@dataclass(frozen=True, kw_only=True)
class Item(ABC):
    # The name of its fenced block, which is also what reports call it.
    kind: ClassVar[str] = "question"
    # While it is open, what follows on the page is hidden and the verdict gives no advice.
    holds_page: ClassVar[bool] = True
    # Its stored answers are enough to mark it again, and a wrong one is a reason to revisit it.
    # That is not so for a run or a program, which usually fails a few times before it works.
    takes_answers: ClassVar[bool] = True

    id: str
    line: int
    prompt: str
    why: str = ""
    hints: tuple[str, ...] = ()
    predict: bool = False
    # The exercise that it sets, if it sets one.
    name: str = ""

    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        """Whether a block with these keys is of this kind."""
        return True

    @classmethod
    @abstractmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self: ...

    def judge(self, answer: str) -> Marking:
        """Marks a typed or a stored answer. InputError means that it could not be read."""
        raise InputError(f"This {self.kind} takes no typed answer.")

    def judge_run(self, page: Setup, scene: "Scene") -> Marking | None:
        """Marks the learner's run; None if this item is not answered by a run."""
        return None

    def pick(self, state: ItemState, index: int) -> str | None:
        """Picks an option. Returns the answer that this gives, if it gives one."""
        raise InputError(f"This {self.kind} has no choices.")

    def submit(self, state: ItemState) -> str:
        """The answer that the ticked options make."""
        raise InputError(f"This {self.kind} has nothing to tick.")

    def check(self, run: PageRun) -> None:  # noqa: B027  Some kinds have nothing to check.
        """Raises InputError for a fault of the author's."""

    def worked_out(self, run: PageRun) -> Self:
        """The item with the answer that the engine gives on this run."""
        return self

    @property
    def right_answer(self) -> str | None:
        """An answer that `judge` marks as right, if the item takes answers."""
        return None

    def solved_setup(self, page: Setup) -> Setup | None:
        """What the panel shows when the solution is revealed."""
        return None

    def identify(self, stored: str) -> str:
        """The one stored form of an answer, which an older record may hold as words."""
        return stored

    def answer_text(self, stored: str) -> str:
        return stored

    @property
    def staged_hints(self) -> tuple[str, ...]:
        """One press of the hint key never gives the answer, even if the author wrote no hint."""
        return self.hints or ("Read the page again, and look at the panel.",)

    def in_print(self) -> str:
        """The item as `gdtui read` asks it."""
        return self.prompt

    @abstractmethod
    def solution(self, given: str = "") -> str:
        """The answer and its reason. `given` is the learner's, where several are right."""

    def show(self, situation: Situation) -> Card:
        record, last = situation.record, situation.state.last
        title = "Predict" if self.predict else self.kind.capitalize()
        card = Card(self.id, title, record.state, self.prompt)
        if record.done:
            return replace(card, notes=(Note("right", self.solution(last.stored if last else "")),))
        notes = [Note("hint", hint) for hint in self.staged_hints[: record.hints]]
        if record.hints >= len(self.staged_hints):
            notes.append(Note("help", "Press `h` again to see the answer."))
        if last and last.reply:
            notes.append(Note("wrong", last.reply))
        return self._asking(replace(card, notes=tuple(notes), has_hint=True), situation)

    def _asking(self, card: Card, situation: Situation) -> Card:
        """The open card, with the means to answer it."""
        return card


def question_fields(
    values: Mapping[str, Any], needed: Mapping[str, Reader], **optional: Reader
) -> dict[str, Any]:
    """The keys that every question has, and those of one kind."""
    shared = {"predict": as_switch, "why": as_text, "hints": list_of(as_text)}
    read = read_fields(values, {"id": as_text, "ask": as_text, **needed}, **shared, **optional)
    read["prompt"] = read.pop("ask")
    return read


def stated(answer: str, *reasons: str) -> str:
    """The answer in bold as a sentence, and then the reasons."""
    if answer[-1] not in ".?!。？！":
        answer += "。" if unicodedata.east_asian_width(answer[-1]) == "W" else "."
    return " ".join(filter(None, [f"**{answer}**", *reasons]))
