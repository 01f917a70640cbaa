"""The minimum of a parabola plus an L1 penalty, with its exact zeros, by an active-set method."""

from functools import partial

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import EPSILON, Mask, Vector
from gdtui.engine.numerics.linalg.interruptible import interruptible
from gdtui.engine.numerics.linalg.symmetric import Balanced

DOING = "Finding the weights that are zero"
DAMPING = 1e-13  # makes dependent columns solvable; repeating the step removes its effect


def lasso_point(
    hessian: Vector, gradient: Vector, w: Vector, kinks: Vector, on_progress: ProgressCallback
) -> Vector:
    """The z that minimises g·(z − w) + ½(z − w)ᵀH(z − w) + kinks·|z|."""
    sizes = np.sqrt(hessian.diagonal())
    sizes[sizes == 0] = 1
    hessian = hessian / sizes / sizes[:, None]
    gradient, w, kinks = gradient / sizes, w * sizes, kinks / sizes

    z = np.where(kinks == 0, w, 0.0)
    for _ in range(100 + len(w)):
        on_progress(DOING, 0.0)
        free = np.flatnonzero((z != 0) | (kinks == 0))
        slopes = gradient[free] + hessian[free] @ (z - w)
        part = hessian[np.ix_(free, free)]
        z[free] = _best_with_these_signs(part, slopes, kinks[free], z[free], on_progress)
        slopes = gradient + hessian @ (z - w)
        rounding = 16 * EPSILON * (np.abs(gradient).max() + np.abs(z - w).sum()) + 1e-12 * kinks
        excess = np.where((z == 0) & (kinks > 0), np.abs(slopes) - kinks - rounding, 0.0)
        if not (excess > 0).any():
            break
        # Free the weights whose slopes most exceed the penalty's, with a coordinate step each.
        for i in np.argsort(-excess)[: min((excess > 0).sum(), 8 + np.count_nonzero(z) // 4)]:
            z[i] = -np.sign(slopes[i]) * max(abs(slopes[i]) - kinks[i], 0.0)
            slopes += z[i] * hessian[i]
    point: Vector = z / sizes
    return point


def _best_with_these_signs(
    hessian: Vector, gradient: Vector, kinks: Vector, start: Vector, on_progress: ProgressCallback
) -> Vector:
    """Newton's steps from `start`. A weight that reaches zero stays there."""
    z, full_steps = start.copy(), 0
    while full_steps < 2 and len(free := np.flatnonzero((z != 0) | (kinks == 0))):
        on_progress(DOING, 0.0)
        slopes = (gradient + hessian @ (z - start) + kinks * np.sign(z))[free]
        damped = hessian[free][:, free] + DAMPING * np.eye(len(free))
        solve = partial(np.linalg.solve, damped, -slopes)
        step = interruptible(solve, len(free) // 4, on_progress, DOING)
        crossing = (kinks[free] > 0) & (step * z[free] < 0)
        room = np.where(crossing, -z[free] / step, np.inf)
        fraction = min(room.min(), 1.0)
        z[free] = np.where(room <= fraction, 0.0, z[free] + fraction * step)
        full_steps = 0 if fraction < 1 else full_steps + 1
    return z


def tied_directions(hessian: Vector, gradient: Vector, z: Vector, kinks: Vector) -> Vector | None:
    """At a minimum z, the directions in which weights can trade places at no cost."""
    movable: Mask = (z != 0) | (np.abs(gradient) >= (1 - 1e-7) * kinks)
    balanced = Balanced.of(hessian[np.ix_(movable, movable)]) if movable.any() else None
    if balanced is None or (level := balanced.level) is None:
        return None
    directions = np.zeros((len(z), level.shape[1]))
    directions[movable] = level
    return directions
