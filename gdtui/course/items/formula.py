"""A question that is answered with a formula. Every equivalent form is right."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from gdtui.common.errors import InputError
from gdtui.course.items.card import Card
from gdtui.course.items.expressions import (
    SamplePoints,
    agree,
    as_written,
    read_expression,
    renamed,
    variables_of,
)
from gdtui.course.items.item import Item, Marking, Situation, question_fields, stated
from gdtui.course.items.slips import derivative, name_slip
from gdtui.course.items.tolerance import ROUNDED
from gdtui.course.lessons.fields import BadKey, read_fields
from gdtui.course.lessons.quoted import PageRun
from gdtui.inputs.formula.tree import Node
from gdtui.lab.setup import Setup, as_table, as_text, list_of

# As in 1/2w, which the parser reads as (1/2)w, and which people often write for 1/(2w).
_BARE_DIVISOR = re.compile(r"/ ?(\w[\w.^]* ?(?:[\w.^√]|\([^()]*\))+)")


class WrongFormula(NamedTuple):
    formula: str
    why: str


def _as_formula(value: object) -> str:
    text = str(value) if isinstance(value, int | float) else as_text(value)
    read_expression(text)
    return text


def _as_wrong(value: object) -> WrongFormula:
    return WrongFormula(**read_fields(value, {"formula": _as_formula, "why": as_text}))


def _as_definitions(value: object) -> dict[str, str]:
    return {name: _as_formula(formula) for name, formula in as_table(value).items()}


@dataclass(frozen=True, kw_only=True)
class FormulaQuestion(Item):
    formula: str = ""
    # The function that the answer is the derivative of, and the variable.
    of: str = ""
    by: str = ""
    # Names that stand for parts of the formula, such as r for w x + b − y.
    where: Mapping[str, str] = field(default_factory=dict)
    label: str = "Your formula"
    wrong: tuple[WrongFormula, ...] = ()
    otherwise: str = ""

    @classmethod
    def recognises(cls, values: Mapping[str, Any]) -> bool:
        return "formula" in values or "of" in values

    @classmethod
    def parse(cls, values: Mapping[str, Any], line: int, setup: Setup) -> Self:
        read = question_fields(
            values,
            {},
            formula=_as_formula,
            of=_as_formula,
            by=as_text,
            where=_as_definitions,
            label=as_text,
            wrong=list_of(_as_wrong),
            otherwise=as_text,
        )
        question = cls(line=line, **read)
        for text in [question.right_answer, *(wrong.formula for wrong in question.wrong)]:
            question._tree(text)
        return question

    @cached_property
    def _meanings(self) -> dict[str, Node]:
        """Each name that an answer may use, in terms of the independent variables."""
        texts = [self.of, self.formula, *self.where.values()]
        variables = variables_of(*(read_expression(text) for text in texts if text))
        meanings = {each.name: each for each in variables if each.name not in self.where}
        for name, text in self.where.items():
            meanings[name] = renamed(read_expression(text), meanings)
        return meanings

    def _tree(self, text: str) -> Node:
        if "σ" not in self._meanings:
            text = re.sub(r"σ|sigma(?!\w)", " sigmoid", text)
        return renamed(read_expression(text, self._meanings), self._meanings)

    @cached_property
    def _function_and_variable(self) -> tuple[Node, Node] | None:
        if not self.of:
            return None
        function = self._tree(self.of)
        variables = variables_of(function)
        by = self._tree(self.by) if self.by else None
        if by not in variables and (by or len(variables) != 1):
            names = ", ".join(variable.name for variable in variables)
            raise BadKey("by", f"'by' must name the variable to differentiate by: {names}.")
        return function, by or variables[0]

    @cached_property
    def _sample(self) -> SamplePoints:
        function = self._function_and_variable or ()
        return SamplePoints(self._tree(self.right_answer), *function, *self._meanings.values())

    def _same(self, one: Node, other: Node, tolerance: float = 1e-7) -> bool:
        return agree(self._sample.values(one), self._sample.values(other), tolerance)

    def _may_mean(self, text: str, wanted: Node) -> bool:
        try:
            return self._same(self._tree(text), wanted)
        except InputError:
            return False

    def judge(self, answer: str) -> Marking:
        text = " ".join(re.split("[=＝]", answer)[-1].replace("。", ".").split()).rstrip(".")
        text = re.sub(r"(?<![\w.(,])(\d+)[,，](?=\d{1,2}(?!\d))", r"\1.", text)
        given, wanted = self._tree(text), self._tree(self.right_answer)
        # 0.333 may stand for 1/3, as it may in a number.
        is_rounded = re.search(r"\.\d{3}|[1-9]\.\d\d", text)
        if self._same(given, wanted) or (is_rounded and self._same(given, wanted, ROUNDED.amount)):
            return Marking(text, True)
        with_brackets = _BARE_DIVISOR.sub(r"/(\1)", text)
        if with_brackets != text and self._may_mean(with_brackets, wanted):
            raise InputError("Use brackets to show what you divide by: 1/(2x) or (1/2)x.")
        foreseen = (w.why for w in self.wrong if self._same(given, self._tree(w.formula)))
        if why := next(foreseen, None):
            code, reason = "foreseen", why
        elif slip := name_slip(given, wanted, self._sample, self._function_and_variable):
            code, reason = slip
        else:
            code, reason = "other", self.otherwise
        return Marking(text, False, f"Not `{text}`. {reason}".strip(), code)

    def check(self, run: PageRun) -> None:
        wanted = self._tree(self.right_answer)
        pair = self._function_and_variable
        if not self._same(wanted, actual := derivative(*pair) if pair else wanted):
            raise InputError(f"The derivative is {as_written(actual)}, not {self.formula}.")
        for wrong in self.wrong:
            if self._same(self._tree(wrong.formula), wanted):
                raise InputError(f"The wrong answer {wrong.formula} would be taken as right.")

    @property
    def right_answer(self) -> str:
        pair = self._function_and_variable
        return as_written(derivative(*pair)) if pair and not self.formula else self.formula

    def answer_text(self, stored: str) -> str:
        return f"`{stored}`"

    def solution(self, given: str = "") -> str:
        return stated(f"`{self.right_answer}`", self.why)

    def _asking(self, card: Card, situation: Situation) -> Card:
        initials = "".join(name[0] for name in self._meanings)
        return replace(card, entry=self.label, openers=f"({initials}")
