"""A question that is answered with a number. It is marked as a vector with one entry."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card
from gdtui.course.items.item import Item, Marking, Situation, question_fields, stated
from gdtui.course.items.tolerance import ROUNDED, Tolerance, as_tolerance
from gdtui.course.lessons.fields import read_fields
from gdtui.course.lessons.quoted import PageRun
from gdtui.lab.setup import Setup, as_text, list_of
from gdtui.settings.readers import Reader, as_number
from gdtui.text import exact, num

# An answer with more characters than this is shown rounded.
_SHORT = 12
# A reading below this is 0, since no learner could be within a share of rounding error.
_ROUNDING = 1e-13


Numbers = tuple[float, ...]


class WrongNumbers(NamedTuple):
    """A wrong answer that the author foresaw."""

    value: Numbers
    why: str


def tidy(value: float) -> float:
    """Without the rounding error of arithmetic, which makes 1 − 0.9 differ from 0.1."""
    return float(f"{value:.14g}")


def near(given: Sequence[float], wanted: Sequence[float], within: Tolerance) -> bool:
    return all(map(within.accepts, given, wanted))


def _entries(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _percentage(value: float, answer: float, within: Tolerance) -> float:
    """The question does not say whether 80% is 80 or 0.8, so the answer's size decides."""
    meanings = [value, value / 100] if abs(answer) > 1 else [value / 100, value]
    return next((each for each in meanings if within.accepts(each, answer)), meanings[0])


def _engine_answer(reading: str, run: PageRun) -> float:
    value = tidy(run.gives(reading))
    return 0.0 if abs(value) < _ROUNDING else value


def _figures(value: float) -> str:
    text = exact(value) if len(exact(value)) <= _SHORT or value.is_integer() else num(value)
    return re.sub("^-", "−", text)


@dataclass(frozen=True, kw_only=True)
class NumberQuestion(Item):
    answer: float | Numbers
    within: Tolerance = ROUNDED
    unit: tuple[str, ...] = ()
    reading: str | tuple[str, ...] = ()
    wrong: tuple[WrongNumbers, ...] = ()
    otherwise: str = ""

    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        return "answer" in values

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        return cls(
            line=line, **cls._fields(values, as_number, unit=list_of(as_text), reading=as_text)
        )

    @staticmethod
    def _fields(values: Mapping[str, Any], as_answer: Reader, **optional: Reader) -> dict[str, Any]:
        def as_wrong(table: object) -> WrongNumbers:
            read = read_fields(table, {"value": as_answer, "why": as_text})
            return WrongNumbers(_entries(read["value"]), read["why"])

        optional |= {"within": as_tolerance, "wrong": list_of(as_wrong), "otherwise": as_text}
        return question_fields(values, {"answer": as_answer}, **optional)

    @property
    def wanted(self) -> Numbers:
        return _entries(self.answer)

    def judge(self, answer: str) -> Marking:
        values = [
            tidy(_percentage(value, right, self.within) if unit == "%" and not self.unit else value)
            for (value, unit), right in zip(self._read(answer), self.wanted, strict=True)
        ]
        stored = ", ".join(map(exact, values))
        if near(values, self.wanted, self.within):
            return Marking(stored, True)
        foreseen = (("foreseen", why) for wrong, why in self.wrong if near(values, wrong, ROUNDED))
        code, reason = next(foreseen, None) or self._mistake(values)
        return Marking(stored, False, f"Not {self._written(values)}. {reason}".strip(), code)

    def _read(self, answer: str) -> Sequence[tuple[float, str]]:
        """Each entry, with its unit."""
        from gdtui.course.items.typed import read_quantity, refuse_thousands_point

        value, unit = read_quantity(answer, self.unit)
        is_right = near([value], self.wanted, self.within)
        if not is_right and near([1000 * value], self.wanted, self.within):
            refuse_thousands_point(answer)
        return [(value, unit)]

    def _mistake(self, values: list[float]) -> tuple[str, str]:
        if near([-values[0]], self.wanted, self.within):
            return "sign", "The size is right, but check the sign."
        if values[0] > self.wanted[0]:
            return "high", f"That is too high. {self.otherwise}"
        return "low", f"That is too low. {self.otherwise}"

    def _written(self, values: Sequence[float]) -> str:
        text = ", ".join(map(_figures, values))
        return f"({text})" if isinstance(self.answer, tuple) else text

    def check(self, run: PageRun) -> None:
        for wrong, _ in self.wrong:
            if near(wrong, self.wanted, self.within):
                raise InputError(
                    f"The wrong answer {self._written(wrong)} would be taken as right."
                )
        for answer in self.wanted:
            if answer and self.within.accepts(0, answer):
                raise InputError(
                    f"'within' is so wide that 0 would be taken for {num(answer)}. "
                    'Give a share of the answer, such as within = "2%".'
                )
        for answer, actual in zip(self.wanted, self.worked_out(run).wanted, strict=True):
            if not self.within.accepts(actual, answer):
                raise InputError(
                    f"The answer is {num(answer)}, but the engine gives {num(actual, 9)}."
                )

    def worked_out(self, run: PageRun) -> Self:
        if not self.reading:
            return self
        found = tuple(_engine_answer(reading, run) for reading in _entries(self.reading))
        return replace(self, answer=found if isinstance(self.answer, tuple) else found[0])

    @property
    def right_answer(self) -> str:
        return ", ".join(map(exact, self.wanted))

    def solution(self, given: str = "") -> str:
        return stated(" ".join([self._written(self.wanted), *self.unit[:1]]), self.why)

    def _asking(self, card: Card, situation: Situation) -> Card:
        entry = f"Your answer, in {self.unit[0]}" if self.unit else "Your answer"
        return replace(card, entry=entry)
