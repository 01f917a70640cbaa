"""The squared error, in its three usual conventions."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.losses.loss import Loss


def squared_error(scores: Vector, y: Vector) -> tuple[Vector, Vector]:
    residuals = scores - y
    return residuals * residuals, 2 * residuals


def squared_curvature(scores: Vector, y: Vector) -> Vector:
    return np.full_like(scores, 2.0)


class SquaredError(Loss):
    loss_and_slopes, curvature = staticmethod(squared_error), staticmethod(squared_curvature)
    name, formula = "mse", "r²"
    convex = quadratic = True
    most_curvature = 2.0


class HalfSquaredError(SquaredError):
    name = "half-mse"

    @staticmethod
    def weight(rows: int) -> float:
        return 0.5 / rows


class SummedSquaredError(SquaredError):
    name = "sse"

    @staticmethod
    def weight(rows: int) -> float:
        return 1.0
