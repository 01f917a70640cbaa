"""A region of minima. It ends where a weight changes sign, or a row's loss begins to curve."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, lengths
from gdtui.engine.numerics.linalg.interruptible import interruptible
from gdtui.engine.numerics.linalg.lasso import tied_directions
from gdtui.engine.numerics.minima.convex import DOING
from gdtui.engine.numerics.minima.minimum import Minimum, Walls

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.convex_fit import ConvexFit

ROUNDING = 1e-9  # as a share


def may_be_straight(fit: "ConvexFit", w: Vector) -> bool:
    """Whether no row curves, or one curves on one side only and can hide a level direction."""
    loss, (x, y) = fit.model.loss, fit.whole
    if loss.depths is None:
        return False
    scores = fit.forward(w, x)[0]
    depths, rounding = loss.depths(scores, y), ROUNDING * np.abs(loss.of_rows(scores, y)[1])
    return bool(depths.min() > 0 or (np.abs(depths) < rounding).any())


def with_region(fit: "ConvexFit", found: Minimum, on_progress: ProgressCallback) -> Minimum:
    w, gradient = found.point, fit.gradient(found.point)
    pulls = np.zeros(len(w)) if fit.kinks is None else fit.kinks
    hessian, inwards, room = _rows(fit, w, on_progress)
    level = interruptible(
        lambda: tied_directions(hessian, gradient, w, pulls), len(w), on_progress, DOING
    )
    if level is None:
        return replace(found, level=None, unique=True, walls=Walls(np.zeros((0, 0)), np.zeros(0)))
    signs = -np.sign(gradient * pulls)
    normals = np.vstack([inwards @ level, signs[:, None] * level])
    room, sizes = np.maximum(np.append(room, signs * w), 0), lengths(normals)
    is_met = sizes > ROUNDING * np.append(np.abs(inwards) @ lengths(level), np.ones(len(w)))
    walls = Walls(normals[is_met] / sizes[is_met, None], room[is_met] / sizes[is_met])
    harmless = fit.intercept * fit.model.loss.shifts.shape[1]
    unique = level.shape[1] <= harmless or walls.leave_no_room(ROUNDING * np.abs(w).max())
    return replace(found, level=level, unique=unique, walls=walls)


def _rows(
    fit: "ConvexFit", w: Vector, on_progress: ProgressCallback
) -> tuple[Vector, Vector, Vector]:
    """The Hessian of the rows that curve; and for each other row, its way inwards and its room."""
    loss, (x, y) = fit.model.loss, fit.whole
    if loss.depths is None:
        return fit.hessian(w, on_progress), np.zeros((0, len(w))), np.zeros(0)
    scores = fit.forward(w, x)[0]
    depths, slopes = loss.depths(scores, y)[0], loss.of_rows(scores, y)[1][0]
    is_straight = depths > -ROUNDING * np.abs(slopes)
    hessian = fit.weight * loss.hessians(scores[:, ~is_straight], y[~is_straight], x[~is_straight])
    hessian += 0 if fit.ridge is None else np.diag(fit.ridge)
    return hessian, np.sign(slopes[is_straight, None]) * x[is_straight], depths[is_straight]
