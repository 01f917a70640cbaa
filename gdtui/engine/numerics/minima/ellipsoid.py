"""The minimum of a convex loss with corners, such as the absolute error. It needs only slopes."""

import math

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, length, lengths
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.problems.problem import Problem

WIDEST, NARROWEST, ONE_POINT = 1e6, 1e-13, 1e-8  # ellipsoids, beside the size of the parameters
PULL = 1e-7  # of the slope at 0: enough to choose among equal minima, and too little to leave them


def among_corners(problem: Problem, near: Vector, on_progress: ProgressCallback) -> Minimum:
    """If several points are equally low, it is the nearest of them."""
    w, widths = problem.remember("ellipsoid", lambda: _shrunk(problem, near, 0.0, on_progress))
    unique = length(widths) <= ONE_POINT * (length(w) or 1.0)
    if not unique:
        pull = PULL * (length(problem.gradient(0 * near)) or 1.0)
        w, widths = _shrunk(problem, near, pull, on_progress)
    return Minimum("minimum", w, problem.loss(w), 2 * widths, unique=unique)


def _shrunk(
    problem: Problem, near: Vector, pull: float, on_progress: ProgressCallback
) -> tuple[Vector, Vector]:
    """The centre and widths of a small ellipsoid that holds every minimum.

    No minimum is on the uphill side of the centre, so a smaller one is put around the other half.
    """
    n, w = len(near), 0 * near
    axes = WIDEST * problem.usual_distance * np.eye(n)
    along, across = n / (n + 1), n / math.sqrt(n * n - 1 or 1)
    for cut in range(most := 120 * n * n):
        if cut % 32 == 0:
            on_progress("Looking for the minimum", cut / most)
            if length(lengths(axes)) <= NARROWEST * length(w):
                break
        slopes = problem.evaluate(w)[1]
        if not slopes.any():  # Exactly on a corner, the slope is 0. Beside it, it may not be.
            slopes = problem.evaluate(w + NARROWEST * axes.sum(axis=1))[1]
        way = (slopes + pull * (w - near) / (length(w - near) or 1.0) if pull else slopes) @ axes
        if not (size := length(way)):
            break
        uphill = axes @ (way / size)
        w = w - uphill / (n + 1)
        axes = across * axes + uphill[:, None] * ((along - across) / size * way)
    return w, lengths(axes)
