"""The minimum of a squared error, with or without an L2 penalty, to nearly every digit."""

from typing import TYPE_CHECKING

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import EPSILON, Vector, length, lengths
from gdtui.engine.numerics.linalg.double_double import normal_residual
from gdtui.engine.numerics.linalg.symmetric import without
from gdtui.engine.numerics.minima.columns import Columns, columns_of, with_ridge
from gdtui.engine.numerics.minima.minimum import Minimum

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.convex_fit import ConvexFit

CHEAP_TO_REFINE = 200_000  # feature values


def least_squares(fit: "ConvexFit", on_progress: ProgressCallback) -> Minimum:
    """The least-squares parameters; where there are many, the shortest."""
    x, y = with_ridge(fit)
    columns = columns_of(fit, on_progress)
    whitener, level = columns.whitener, columns.level

    any_best = whitener @ (y[: len(columns.left)] @ columns.left)
    w = without(level, any_best)
    if not length(x @ (w - any_best)) <= 1e-3 * length(y):
        w = any_best  # in units far enough apart, rounding makes the shortest no minimum at all
    reach = lengths(whitener)  # how far each parameter moves for a unit change in y
    blur = 4 * EPSILON * reach * length(w * columns.sizes)
    error = blur + EPSILON * reach * columns.condition * length(x @ w - y)
    doubt = (1e-12 if columns.condition > 100 else 1e-8) * np.abs(w) < error
    if fit.rows * len(w) <= CHEAP_TO_REFINE or doubt.any():
        w = _refine(fit, columns, w, on_progress)
    parts = np.abs(w) * columns.sizes
    w = np.where(parts < EPSILON / 4 * parts.max(), 0, w)  # a 0, but for rounding

    negligible = np.maximum(np.abs(fit.to_units(blur)), fit.negligible)
    return Minimum("minimum", w, fit.loss(w), negligible, level, unique=level is None)


def _refine(fit: "ConvexFit", columns: Columns, w: Vector, on_progress: ProgressCallback) -> Vector:
    """Newton's steps, on a gradient that is free of rounding."""
    last = np.inf
    for _ in range(8):
        change = _downhill(fit, w, on_progress) @ columns.whitener
        if not length(change) < last / 2:  # no longer gaining, or beyond the range of floats
            break
        correction, last = without(columns.level, columns.whitener @ change), length(change)
        w = w + correction
        if (np.abs(correction) * columns.condition <= 0.01 * np.abs(w)).all():
            break  # the next would be smaller by about ε × the condition number
    return w


def _downhill(fit: "ConvexFit", w: Vector, on_progress: ProgressCallback) -> Vector:
    """The gradient times −1 / (2·weight), which is Xᵀ(y − Xw) less the penalty's pull."""
    if fit.scaling:  # standardising has rounded the columns, so more digits would not help
        return -fit.gradient(w) / (2 * fit.weight)
    residual = normal_residual(fit.data, fit.terms, fit.intercept, w, on_progress)
    return residual if fit.ridge is None else residual - fit.ridge * w / (2 * fit.weight)
