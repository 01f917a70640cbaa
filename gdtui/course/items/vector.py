"""A question that is answered with several numbers, such as a gradient or a point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card
from gdtui.course.items.item import Item, Marking, Situation, question_fields, stated
from gdtui.course.items.number import answer_figures, check_number, engine_answer, percentage, tidy
from gdtui.course.items.tolerance import ROUNDED, Tolerance, as_tolerance
from gdtui.course.lessons.fields import BadKey, read_fields
from gdtui.course.lessons.quoted import PageRun
from gdtui.lab.setup import Setup, as_text, list_of
from gdtui.settings import as_numbers
from gdtui.text import exact


class WrongVector(NamedTuple):
    value: tuple[float, ...]
    why: str


def _as_wrong(value: object) -> WrongVector:
    return WrongVector(**read_fields(value, {"value": as_numbers, "why": as_text}))


def _written(values: Sequence[float]) -> str:
    return f"({', '.join(map(answer_figures, values))})"


def _near(given: Sequence[float], wanted: Sequence[float], within: Tolerance) -> bool:
    return all(map(within.accepts, given, wanted))


@dataclass(frozen=True, kw_only=True)
class VectorQuestion(Item):
    answer: tuple[float, ...]
    within: Tolerance = ROUNDED
    names: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    wrong: tuple[WrongVector, ...] = ()
    otherwise: str = ""

    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        return isinstance(values.get("answer"), list)

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        read = question_fields(
            values,
            {"answer": as_numbers},
            within=as_tolerance,
            names=list_of(as_text),
            reading=list_of(as_text),
            wrong=list_of(_as_wrong),
            otherwise=as_text,
        )
        size = len(read["answer"])
        lists = [(key, read[key]) for key in ("names", "reading") if key in read]
        for key, entries in lists + [("value", wrong.value) for wrong in read.get("wrong", ())]:
            if len(entries) != size:
                raise BadKey(key, f"{key}: it needs {size} entries, as the answer has.")
        return cls(line=line, **read)

    def judge(self, answer: str) -> Marking:
        from gdtui.course.items.typed import read_quantities

        typed = read_quantities(answer, len(self.answer), self.names)
        values = [
            tidy(percentage(value, right, self.within) if unit == "%" else value)
            for (value, unit), right in zip(typed, self.answer, strict=True)
        ]
        stored = ", ".join(map(exact, values))
        if _near(values, self.answer, self.within):
            return Marking(stored, True)
        code, reason = self._mistake(values)
        return Marking(stored, False, f"Not {_written(values)}. {reason}".strip(), code)

    def _mistake(self, values: list[float]) -> tuple[str, str]:
        for wrong in self.wrong:
            if _near(values, wrong.value, ROUNDED):
                return "foreseen", wrong.why
        if _near([-value for value in values], self.answer, self.within):
            return "sign", "The sizes are right, but this points the opposite way."
        if _near(sorted(values), sorted(self.answer), self.within):
            return "order", "The numbers are right, but their order is not."
        names = self.names or [f"entry {number}" for number in range(1, len(values) + 1)]
        entries = zip(names, values, self.answer, strict=True)
        off = [name for name, value, right in entries if not self.within.accepts(value, right)]
        if len(off) == len(values):
            return "all", self.otherwise or "No entry is right yet."
        return "some", f"Check {' and '.join(off)}. The rest is right. {self.otherwise}"

    def check(self, run: PageRun) -> None:
        for wrong in self.wrong:
            if _near(wrong.value, self.answer, self.within):
                raise InputError(
                    f"The wrong answer {_written(wrong.value)} would be taken as right."
                )
        for index, answer in enumerate(self.answer):
            check_number(answer, self.within, self.reading[index] if self.reading else None, run)

    def worked_out(self, run: PageRun) -> Self:
        answer = tuple(engine_answer(reading, run) for reading in self.reading)
        return replace(self, answer=answer or self.answer)

    @property
    def right_answer(self) -> str:
        return ", ".join(map(exact, self.answer))

    def solution(self, given: str = "") -> str:
        return stated(_written(self.answer), self.why)

    def _asking(self, card: Card, situation: Situation) -> Card:
        entry = ", ".join(self.names) or f"Your {len(self.answer)} numbers"
        return replace(card, entry=entry, openers="([")
