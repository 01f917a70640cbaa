"""A formula, as people type it, becomes a problem with exact derivatives."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import Formula, Vector
from gdtui.inputs.formula.calculus import gradient, hessian
from gdtui.inputs.formula.degree import is_quadratic
from gdtui.inputs.formula.parser import Parser
from gdtui.inputs.formula.text import written
from gdtui.inputs.formula.tokens import FormulaError, Scanner, is_function, plainly
from gdtui.inputs.formula.tree import Node, simplified
from gdtui.inputs.formula.values import Program, constant_values
from gdtui.text import shown
from gdtui.text.lines import width_of

MAX_CHARACTERS = 1_000
MAX_VARIABLES = 20

_LABEL = re.compile(r" *([^\W\d]\w*) *(\([\w ,;]*\))? *:?=(?!=)")
_LONGEST_SLOPE = 400
_AROUND_FAULT = 30


def read_tree(text: str, names: Collection[str] = ()) -> tuple[Node, list[Node]]:
    """An InputError may have two more lines: the formula, and a caret under the fault."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The formula has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
        )
    try:
        return parse(plainly(text), names)
    except FormulaError as fault:
        raise InputError(f"{fault}\n{_pointing(text, fault)}") from None


def read_formula(text: str) -> Formula:
    typed, variables = read_tree(text)
    # The tree as typed gives the values, and so the domain. Its simpler form gives the slopes.
    simple = simplified(typed)
    slopes = gradient(simple, variables)
    values, slope_values = Program([typed], variables), Program(slopes, variables)

    @cache
    def curvatures() -> Program:
        return Program([entry for row in hessian(slopes, variables) for entry in row], variables)

    def hessian_at(w: Vector) -> Vector:
        return np.array(curvatures().at_point(w)).reshape(len(w), len(w))

    decimals = bool(re.search(r"\.\d|\de-\d", plainly(text), re.IGNORECASE))
    formula = Formula(
        text=written([typed], decimals, longest=4 * MAX_CHARACTERS)[0],
        names=[variable.name for variable in variables],
        derivatives=written(slopes, decimals, longest=_LONGEST_SLOPE),
        value=values.first_at,
        gradient=slope_values.at_point,
        hessian=hessian_at,
        quadratic=is_quadratic(typed, simple),
    )
    formula.work = max(formula.work, len(values) + len(slope_values))
    return formula


class Compiled:
    """Some trees as a function of their variables, made when it is first used."""

    def __init__(
        self, name: str, variables: Sequence[Node], trees: Callable[[], list[Node]]
    ) -> None:
        self.__name__, self._variables, self._trees = name, variables, trees

    @cached_property
    def _program(self) -> Program:
        return Program(self._trees(), self._variables)

    def __call__(self, point: list[Any]) -> list[Any]:
        return self._program.run(point)

    def definitions(self) -> dict[str, str]:
        """Its source, for the script that --code prints."""
        from gdtui.inputs.formula.code import function_code, with_operations

        code = function_code(self.__name__, self._variables, self._trees(), "[{}]")
        return {self.__name__: with_operations(code)}


def parse(text: str, names: Collection[str] = ()) -> tuple[Node, list[Node]]:
    label = _LABEL.match(text)
    start = label.end() if label and not is_function(label[1]) else 0
    scanner, parser = Scanner(names), Parser()
    tokens = list(scanner.tokens(text, start))
    if not tokens:
        raise InputError("The formula is empty. Try one such as x^2 - 2x + 3.")
    tree = parser.parse(tokens)
    variables = [scanner.variables[key] for key in sorted(scanner.variables)]
    if label and not label[2] and any(variable.name == label[1] for variable in variables):
        raise FormulaError(
            f"'{label[1]}' is on both sides. Give one expression to minimise.", start - 1
        )
    if len(variables) > MAX_VARIABLES:
        raise InputError(
            f"The formula has {len(variables)} variables; the limit is {MAX_VARIABLES}."
        )
    constants = parser.constants
    for at, value in zip(constants.values(), constant_values(list(constants)), strict=True):
        if math.isnan(value):
            raise FormulaError(
                "This part has no real value, whatever the variables are. Change it.", at
            )
        if math.isinf(value):
            raise FormulaError("This part is too large to work with. Keep it below 1e308.", at)
    if not variables:
        raise InputError("The formula has no variable to adjust. Use one, as in x^2 - 2x + 3.")
    return tree, variables


def _pointing(text: str, fault: FormulaError) -> str:
    text = re.sub(r"\s", " ", text)
    first = max(fault.at - _AROUND_FAULT, 0)
    end = fault.at + min(fault.length, _AROUND_FAULT)
    last = max(end, first + 2 * _AROUND_FAULT)
    before = ("…" if first else "") + text[first : fault.at]
    line = before + text[fault.at : last] + ("…" if text[last:] else "")
    carets = max(width_of([(text[fault.at : end], "")]), 1)
    # Measured through the fault: in ASCII, a space may come between it and what is before it.
    indent = width_of([(before + text[fault.at : end], "")]) - carets
    return f"  {shown(line)}\n  {' ' * indent}{'^' * carets}"
