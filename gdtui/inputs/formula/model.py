"""A model that is typed as a formula. A name that is a column is data; any other is a parameter."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from gdtui.common.errors import InputError, suggest
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.data import Data
from gdtui.engine.core.fitting import Backward, RowLoss
from gdtui.engine.core.models.model import Hessian, Model
from gdtui.settings import Settings
from gdtui.settings.parts import MODELS, NAMED_MODELS
from gdtui.text import num

Values = Callable[[list[Any]], list[Any]]  # of the parameters, and then the columns
STARTS = 400
_LABEL = re.compile(r"\s*([^=]+?)\s*:?=(?!=)")
_ANY_TARGET = re.compile(r"\w\s*(\(.*\))?")  # such as y or f(x), which need not be a column


def for_each_row(values: Values, w: Vector, x: Vector) -> Vector:
    return np.array([np.broadcast_to(each, len(x)) for each in values([*w, *x.T])], float)


def vanishing(derivatives: Vector) -> Vector:
    """Where the formula has a value, NaN comes from 0 × ∞, as for t^p at t = 0. Its limit is 0."""
    return np.where(np.isnan(derivatives), 0.0, derivatives)


def formula(w: Vector, x: Vector, *, values: Values) -> tuple[Vector, Backward]:
    """`values` gives the prediction, and then its slope against each parameter."""
    rows = for_each_row(values, w, x)
    return rows[:1], lambda slopes: vanishing(rows[1:]).dot(slopes[0])


def formula_hessian(
    w: Vector,
    x: Vector,
    y: Vector,
    *,
    values: Values,
    bends: Values,
    loss: RowLoss,
    hessians: Hessian,
) -> Vector:
    """The loss's own curvature, and then the formula's."""
    rows = for_each_row(values, w, x)
    own = vanishing(for_each_row(bends, w, x)).dot(loss(rows[:1], y)[1][0])
    total: Vector = hessians(rows[:1], y, vanishing(rows[1:]).T) + own.reshape(len(w), len(w))
    return total


class FormulaModel(Model):
    scores_and_backward = staticmethod(formula)
    options = ()
    usual_method = "bfgs"  # Its parameters cannot be scaled, so its valleys are narrow.

    def __init__(self, data: Data, terms: Sequence[str], settings: Settings) -> None:
        # The parser is slow to import, and every command lists the models.
        from gdtui.inputs.formula.calculus import gradient, hessian
        from gdtui.inputs.formula.read import Compiled
        from gdtui.inputs.formula.tree import simplified

        if any(data.groups):
            raise InputError(
                "A formula needs columns of numbers, and one that it names holds text."
            )
        super().__init__(data, terms, settings)
        self.tree, variables, columns = _read(settings.model or "", terms)
        self.variables = [each for each in variables if each not in columns.values()]
        if not self.variables:
            raise InputError("The formula has only columns, so there is no parameter to fit.")
        self.shapes = [(1, len(self.variables))]
        inputs = [*self.variables, *(columns[term] for term in terms)]
        slopes = gradient(simplified(self.tree), self.variables)
        self.values = Compiled("value_and_slopes", inputs, lambda: [self.tree, *slopes])
        self._value = Compiled("value", inputs, lambda: [self.tree])
        self._bends = Compiled(
            "bends",
            inputs,
            lambda: [each for row in hessian(slopes, self.variables) for each in row],
        )
        sizes = np.abs(np.c_[data.features, data.target][:: len(data.target) // 1_000 + 1])
        self._sizes = np.where(sizes.any(axis=0), sizes.mean(axis=0), 1.0)
        self._refuse_rows_with_no_value(data.features)

    @quiet
    def _refuse_rows_with_no_value(self, x: Vector) -> None:
        given = self.settings.start
        starts = self.starts(0)
        if isinstance(given, tuple) and len(given) in (1, self.size):
            starts = np.vstack([np.full(self.size, given), starts])
        for start in starts:
            if not len(x := x[~np.isfinite(self.scores_at(start[None], x)[0])][:1_000]):
                return
        row = ", ".join(
            f"{name} = {num(value)}" for name, value in zip(self.terms, x[0], strict=True)
        )
        raise InputError(
            f"The formula has no value for the row with {row}. Change it, or remove that row."
        )

    @classmethod
    def columns(cls, settings: Settings, headings: Sequence[str]) -> Settings:
        text = settings.model or ""
        named = tuple(_read(text, headings)[2])
        if settings.x and {name.casefold() for name in settings.x} != {n.casefold() for n in named}:
            raise InputError("A formula names its own columns. Leave out --x.")
        target = label[1] if (label := _LABEL.match(text)) else None
        if target and _ANY_TARGET.fullmatch(target) and target not in headings:
            target = None
        return settings.replaced(x=named, y=settings.y or target)

    def scores_at(self, points: Vector, x: Vector) -> Vector:
        (scores,) = self._value([*points.T[:, :, None], *x.T])
        return np.broadcast_to(scores, (len(points), len(x)))

    def hessian(self) -> Hessian:
        loss, hessians = self.loss.of_rows, self.loss.hessians
        return partial(
            formula_hessian, values=self.values, bends=self._bends, loss=loss, hessians=hessians
        )

    def starts(self, seed: int) -> Vector:
        """All ones, and then round numbers of the sizes that the columns' units suggest."""
        *columns, target = self._sizes
        sizes = [1.0, 1.0, target, *(each for x in columns for each in (x, 1 / x, target / x))]
        random, shape = np.random.default_rng(seed), (STARTS, self.size)
        drawn = random.choice(sizes, shape) * random.choice([-1, 0.3, 1, 1, 3], shape)
        rounded = np.array([float(f"{value:.1g}") for value in drawn.flat]).reshape(shape)
        return np.vstack([np.ones(self.size), rounded])

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        return [(variable.name, variable.name) for variable in self.variables]

    def captions(self, params: Vector) -> list[str]:
        from gdtui.inputs.formula.text import written

        pairs = zip(self.variables, params.tolist(), strict=True)
        values = ", ".join(f"{variable.name} = {num(value, 4)}" for variable, value in pairs)
        equation = f"ŷ = {written([self.tree], True, longest=200)[0]}"
        return [f"{equation}, where {values}", equation]


def _read(text: str, headings: Sequence[str]) -> tuple[Any, list[Any], dict[str, Any]]:
    """The tree, all its variables, and those that are columns, by heading."""
    from gdtui.inputs.formula.read import read_tree
    from gdtui.inputs.formula.tokens import plainly, whole_names

    spelled = {plainly(heading): heading for heading in headings}
    if label := _LABEL.match(text):  # It may be any heading, which the parser could not read.
        text = text[label.end() :].strip()
    tree, variables = read_tree(text, whole_names(plainly(text), spelled))
    columns = {spelled[each.name]: each for each in variables if each.name in spelled}
    # A parameter a may stand beside a column A, so one letter must match exactly if any name does.
    folded = {name.casefold(): heading for name, heading in spelled.items()}
    loosely = [each for each in variables if len(each.name) > 1 or not columns]
    for each in loosely:
        if heading := folded.get(each.name.casefold()):
            columns.setdefault(heading, each)
    if not columns:
        raise InputError(
            f"--model: '{text}' is not one of {', '.join(NAMED_MODELS)}, or a formula that "
            f"names a column.{suggest(text, MODELS)} The columns are {', '.join(headings[:12])}."
        )
    return tree, variables, columns
