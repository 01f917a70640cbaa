"""A question with choices, of which the learner picks one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card, CardOption
from gdtui.course.items.item import Item, ItemState, Marking, Situation, question_fields, stated
from gdtui.course.lessons.fields import BadKey, read_fields
from gdtui.lab.setup import Setup, as_table, as_text, list_of
from gdtui.settings.readers import as_switch

# The released manual listed these for every question. They have no effect on choices.
_UNUSED = ("within", "reading", "wrong", "otherwise")


class Choice(NamedTuple):
    # Progress keeps this, so that the words can change: "#" and the id or the position.
    identity: str
    text: str
    why: str
    right: bool = False


def _as_id(value: object) -> str:
    if not re.fullmatch(r"[\w-]+", str(value)):
        raise InputError("it may hold only letters, digits and hyphens.")
    return str(value)


def _as_choices(value: object) -> tuple[Choice, ...]:
    choices = []
    for position, table in enumerate(list_of(as_table)(value), 1):
        read = read_fields(table, {"text": as_text, "why": as_text}, right=as_switch, id=_as_id)
        choices.append(Choice(f"#{read.pop('id', position)}", **read))
    if len({choice.identity for choice in choices}) < len(choices):
        raise InputError("two choices have the same id.")
    return tuple(choices)


@dataclass(frozen=True, kw_only=True)
class ChoiceQuestion(Item):
    choices: tuple[Choice, ...]

    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        return "choice" in values

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        if "answer" in values:
            raise BadKey("answer", "A question has either [[choice]] tables or an 'answer'.")
        used = {key: value for key, value in values.items() if key not in _UNUSED}
        read = question_fields(used, {"choice": _as_choices}, select_all=as_switch)
        read.pop("select_all", None)
        if not any(choice.right for choice in read["choice"]):
            raise InputError("No choice has 'right = true'.")
        return cls(line=line, choices=read.pop("choice"), **read)

    def _find(self, stored: str) -> Choice | None:
        by_identity = (choice for choice in self.choices if choice.identity == stored)
        by_words = (choice for choice in self.choices if choice.text == stored)
        return next(by_identity, None) or next(by_words, None)

    def identify(self, stored: str) -> str:
        return choice.identity if (choice := self._find(stored)) else stored

    def answer_text(self, stored: str) -> str:
        return choice.text if (choice := self._find(stored)) else stored

    def judge(self, answer: str) -> Marking:
        if not (choice := self._find(answer)):
            raise InputError(f"Choose one of the answers, from 1 to {len(self.choices)}.")
        return Marking(choice.identity, choice.right, choice.why)

    def pick(self, state: ItemState, index: int) -> str | None:
        return self.choices[index].identity

    @property
    def right_answer(self) -> str:
        return next(choice.identity for choice in self.choices if choice.right)

    def solution(self, given: str = "") -> str:
        right = [choice for choice in self.choices if choice.right]
        choice = next((choice for choice in right if choice.identity == given), right[0])
        return stated(choice.text, choice.why, self.why)

    def in_print(self) -> str:
        listed = (f"{number}. {choice.text}" for number, choice in enumerate(self.choices, 1))
        return "\n".join([self.prompt, "", *listed])

    def _asking(self, card: Card, situation: Situation) -> Card:
        tried = situation.state.tried
        options = (CardOption(each.text, ruled_out=each.identity in tried) for each in self.choices)
        return replace(card, options=tuple(options))
