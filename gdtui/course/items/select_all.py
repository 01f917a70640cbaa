"""A question with choices, of which the learner ticks every right one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card, CardOption
from gdtui.course.items.choice import Choice, ChoiceQuestion
from gdtui.course.items.item import ItemState, Marking, Situation, stated


def _stored(choices: list[Choice]) -> str:
    return " ".join(sorted(choice.identity for choice in choices))


@dataclass(frozen=True, kw_only=True)
class SelectAll(ChoiceQuestion):
    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        return values.get("select_all") is True

    def _ticked(self, stored: str) -> list[Choice]:
        """Empty unless every part of `stored` is a choice."""
        ticked = [choice for choice in self.choices if choice.identity in stored.split()]
        return ticked if len(ticked) == len(stored.split()) else []

    def identify(self, stored: str) -> str:
        return _stored(self._ticked(stored)) or super().identify(stored)

    def answer_text(self, stored: str) -> str:
        return "; ".join(choice.text for choice in self._ticked(stored)) or stored

    def judge(self, answer: str) -> Marking:
        if not (ticked := self._ticked(answer)):
            raise InputError("Tick at least one answer first: press its number.")
        for choice in ticked:
            if not choice.right:
                reply = f"Choice {self.choices.index(choice) + 1} is not right. {choice.why}"
                return Marking(_stored(ticked), False, reply, "extra")
        if _stored(ticked) != self.right_answer:
            reply = "All that you ticked is right, but there is more to tick."
            return Marking(_stored(ticked), False, reply, "incomplete")
        return Marking(_stored(ticked), True)

    def pick(self, state: ItemState, index: int) -> None:
        state.ticked ^= {index}

    def submit(self, state: ItemState) -> str:
        return _stored([self.choices[index] for index in state.ticked])

    @property
    def right_answer(self) -> str:
        return _stored([choice for choice in self.choices if choice.right])

    def solution(self, given: str = "") -> str:
        right = (stated(choice.text, choice.why) for choice in self.choices if choice.right)
        return "\n\n".join([*right, self.why]).strip()

    def in_print(self) -> str:
        return f"{super().in_print()}\n\nSelect all that are right."

    def _asking(self, card: Card, situation: Situation) -> Card:
        ticked = situation.state.ticked
        options = (
            CardOption(each.text, index in ticked) for index, each in enumerate(self.choices)
        )
        return replace(card, options=tuple(options), many=True)
