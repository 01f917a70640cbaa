"""A question that is answered with a number."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card
from gdtui.course.items.item import Item, Marking, Situation, question_fields, stated
from gdtui.course.items.tolerance import ROUNDED, Tolerance, as_tolerance
from gdtui.course.lessons.fields import read_fields
from gdtui.course.lessons.quoted import PageRun
from gdtui.lab.setup import Setup, as_text, list_of
from gdtui.settings import as_number
from gdtui.text import exact, num

# An answer with more characters than this is shown rounded.
_SHORT = 12


class WrongNumber(NamedTuple):
    """A wrong answer that the author foresaw."""

    value: float
    why: str


def _as_wrong(value: object) -> WrongNumber:
    return WrongNumber(**read_fields(value, {"value": as_number, "why": as_text}))


def tidy(value: float) -> float:
    """Without the rounding error of arithmetic, which makes 1 − 0.9 differ from 0.1."""
    return float(f"{value:.14g}")


def percentage(value: float, answer: float, within: Tolerance) -> float:
    """The question does not say whether 80% is 80 or 0.8, so the answer's size decides."""
    meanings = [value, value / 100] if abs(answer) > 1 else [value / 100, value]
    return next((each for each in meanings if within.accepts(each, answer)), meanings[0])


def check_number(answer: float, within: Tolerance, reading: str | None, run: PageRun) -> None:
    if answer and within.accepts(0, answer):
        raise InputError(
            f"'within' is so wide that 0 would be taken for {num(answer)}. "
            'Give a share of the answer, such as within = "2%".'
        )
    if reading and not within.accepts(actual := engine_answer(reading, run), answer):
        raise InputError(f"The answer is {num(answer)}, but the engine gives {num(actual, 9)}.")


def engine_answer(reading: str, run: PageRun) -> float:
    value = tidy(run.gives(reading))
    # No learner could be within a share of what is only rounding error.
    return 0.0 if abs(value) < 1e-13 else value


def answer_figures(answer: float) -> str:
    text = exact(answer) if len(exact(answer)) <= _SHORT or answer.is_integer() else num(answer)
    return text.replace("-", "−", answer < 0)


@dataclass(frozen=True, kw_only=True)
class NumberQuestion(Item):
    answer: float
    within: Tolerance = ROUNDED
    unit: tuple[str, ...] = ()
    reading: str | None = None
    wrong: tuple[WrongNumber, ...] = ()
    otherwise: str = ""

    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        return "answer" in values

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        read = question_fields(
            values,
            {"answer": as_number},
            within=as_tolerance,
            unit=list_of(as_text),
            reading=as_text,
            wrong=list_of(_as_wrong),
            otherwise=as_text,
        )
        return cls(line=line, **read)

    def judge(self, answer: str) -> Marking:
        from gdtui.course.items.typed import read_quantity, refuse_thousands_point

        value, unit = read_quantity(answer, self.unit)
        if unit == "%" and not self.unit:
            value = percentage(value, self.answer, self.within)
        stored = exact(tidy(value))
        if self.within.accepts(value, self.answer):
            return Marking(stored, True)
        if self.within.accepts(1000 * value, self.answer):
            refuse_thousands_point(answer)
        code, reason = self._mistake(value)
        return Marking(stored, False, f"Not {answer_figures(tidy(value))}. {reason}".strip(), code)

    def _mistake(self, value: float) -> tuple[str, str]:
        for wrong in self.wrong:
            if ROUNDED.accepts(value, wrong.value):
                return "foreseen", wrong.why
        if self.within.accepts(-value, self.answer):
            return "sign", "The size is right, but check the sign."
        side = "high" if value > self.answer else "low"
        return side, f"That is too {side}. {self.otherwise}"

    def check(self, run: PageRun) -> None:
        for wrong in self.wrong:
            if self.within.accepts(wrong.value, self.answer):
                raise InputError(f"The wrong answer {num(wrong.value)} would be taken as right.")
        check_number(self.answer, self.within, self.reading, run)

    def worked_out(self, run: PageRun) -> Self:
        return replace(self, answer=engine_answer(self.reading, run)) if self.reading else self

    @property
    def right_answer(self) -> str:
        return exact(self.answer)

    def solution(self, given: str = "") -> str:
        return stated(" ".join([answer_figures(self.answer), *self.unit[:1]]), self.why)

    def _asking(self, card: Card, situation: Situation) -> Card:
        return replace(
            card, entry=f"Your answer, in {self.unit[0]}" if self.unit else "Your answer"
        )
