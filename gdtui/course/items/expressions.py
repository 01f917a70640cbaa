"""Arithmetic and formulas in answers and lessons, read by the parser of the panel's formulas."""

import math
import re
from collections.abc import Collection, Mapping
from fractions import Fraction

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import Vector, quiet
from gdtui.inputs.formula.parser import Parser
from gdtui.inputs.formula.text import written
from gdtui.inputs.formula.tokens import FormulaError, Scanner, is_function, natural_order, plainly
from gdtui.inputs.formula.tree import Node, bottom_up, node, number
from gdtui.inputs.formula.values import Program

MAX_CHARACTERS = 300

# Probabilities, small numbers of both signs, positive numbers, and then large ones.
_RANGES = ((0.05, 0.95), (-2, 2), (0.5, 4), (-5, 5), (0, 100), (-100, 100))
_POINTS_IN_A_RANGE = 60
_POINTS = 200
_FEWEST_POINTS = 12
_AGREEING = 0.98  # the least share of the points at which two forms must agree


def read_expression(text: str, names: Collection[str] = ()) -> Node:
    """Letters among `names` may be written together as a product, as in 2pxy."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"This is longer than the limit of {MAX_CHARACTERS} characters.")

    def spaced(word: re.Match[str]) -> str:
        is_product = set(word[0]) <= set(names) and not is_function(word[0]) and word[0] != "pi"
        return " ".join(word[0]) if is_product else word[0]

    try:
        tokens = list(Scanner().tokens(re.sub(r"[A-Za-z]+", spaced, plainly(text))))
        if not tokens:
            raise InputError("There is nothing to read here.")
        return Parser().parse(tokens)
    except FormulaError as fault:
        raise InputError(str(fault)) from None


def variables_of(*trees: Node) -> list[Node]:
    found = [part for part in bottom_up(*trees) if part.kind == "variable"]
    return sorted(found, key=lambda variable: natural_order(variable.name))


def substituted(tree: Node, replacements: Mapping[Node, Node]) -> Node:
    done: dict[Node, Node] = {}
    for part in bottom_up(tree):
        rebuilt = node(part.kind, *(done[arg] for arg in part.args)) if part.args else part
        done[part] = replacements.get(part, rebuilt)
    return done[tree]


def renamed(tree: Node, meanings: Mapping[str, Node]) -> Node:
    """`tree` with each variable replaced by its meaning. theta1 and θ1 are one name."""
    by_spelling = {natural_order(name): meaning for name, meaning in meanings.items()}
    replacements = {}
    for variable in variables_of(tree):
        if (meaning := by_spelling.get(natural_order(variable.name))) is None:
            known = f"Use only {', '.join(meanings)}." if meanings else "Use only numbers."
            raise InputError(f"'{variable.name}' has no meaning here. {known}")
        replacements[variable] = meaning
    return substituted(tree, replacements)


@quiet
def calculate(text: str, values: Mapping[str, float] | None = None) -> float:
    values = values or {}
    meanings = {name: number(Fraction(str(value))) for name, value in values.items()}
    # A long name, such as rate, would not be a variable of a formula.
    text = re.sub(r"[^\W\d]\w+", lambda w: f"({values[w[0]]})" if w[0] in values else w[0], text)
    tree = renamed(read_expression(text, meanings), meanings)
    result = float(Program([tree]).at_point(())[0])
    if not math.isfinite(result):
        raise InputError(f"'{text}' is not a finite number.")
    return result


def as_written(tree: Node) -> str:
    return written([tree], decimals=False, longest=MAX_CHARACTERS)[0]


class SamplePoints:
    """Fixed random points at which some formulas are defined.

    Two formulas that agree at all of them are the same function, however they are written.
    """

    def __init__(self, *trees: Node) -> None:
        self._variables = variables_of(*trees) or [node("variable", name="x")]
        random = np.random.default_rng(0)
        shape = (len(self._variables), _POINTS_IN_A_RANGE)
        points = np.hstack([random.uniform(low, high, shape) for low, high in _RANGES])
        # The extra precision keeps a form such as 1 − tanh² accurate.
        self._points = points.astype(np.longdouble)
        defined = np.all([np.isfinite(self.values(tree)) for tree in trees], axis=0)
        self._points = self._points[:, defined][:, :_POINTS]
        if self._points.shape[1] < _FEWEST_POINTS:
            raise InputError("The formula has too few values between −100 and 100 to be marked.")

    @quiet
    def values(self, tree: Node) -> Vector:
        values: Vector = Program([tree], self._variables).first_at(self._points)
        return values


@quiet
def agree(given: Vector, wanted: Vector, tolerance: float = 1e-7) -> bool:
    """A form may be undefined at some points, as x/x is, or lose its digits at a very few."""
    defined = np.isfinite(given) & np.isfinite(wanted)
    if defined.sum() < max(len(wanted) / 8, _FEWEST_POINTS):
        return False
    given, wanted = given[defined], wanted[defined]
    rounding = 1e-12 * (np.quantile(np.abs(wanted), 0.25) or 1)
    return bool(
        np.mean(np.abs(given - wanted) <= tolerance * np.abs(wanted) + rounding) >= _AGREEING
    )
