"""A program for the learner to write. The grader marks it, outside the page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from gdtui.course.exercises.catalogue import EXERCISES
from gdtui.course.items.card import Card, Note
from gdtui.course.items.item import Item, Situation
from gdtui.course.lessons.fields import read_fields
from gdtui.lab.setup import Setup, as_text
from gdtui.settings.readers import one_of


@dataclass(frozen=True, kw_only=True)
class Exercise(Item):
    kind: ClassVar[str] = "exercise"
    takes_answers: ClassVar[bool] = False
    holds_page: ClassVar[bool] = False

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        read = read_fields(values, {"name": one_of(*EXERCISES)}, do=as_text)
        chosen = EXERCISES[read["name"]]
        prompt = read.get("do", chosen.summary)
        return cls(id=chosen.item, line=line, prompt=prompt, name=chosen.name)

    def solution(self, given: str = "") -> str:
        return f"Run `gdtui exercise {self.name}`, and then `gdtui grade`."

    def show(self, situation: Situation) -> Card:
        how = f"Press `g` to edit `{EXERCISES[self.name].filename}`. It is graded when you save it."
        state, notes = situation.record.state, (Note("help", how),)
        return Card(self.id, "Exercise", state, self.prompt, notes=notes, exercise=self.name)
