"""Huber's loss: a square for small errors, and a straight line for large ones."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.losses.loss import Loss
from gdtui.settings.parts import Setting
from gdtui.settings.readers import positive

DELTA = Setting("delta", 1.0, positive, "D", "The error at which Huber's loss stops curving.", "δ")


def huber(scores: Vector, y: Vector, *, delta: float) -> tuple[Vector, Vector]:
    residuals = scores - y
    slopes = np.clip(residuals, -delta, delta)
    return slopes * (residuals - slopes / 2), slopes


def huber_curvature(scores: Vector, y: Vector, *, delta: float) -> Vector:
    return (np.abs(scores - y) <= delta).astype(float)


def huber_depth(scores: Vector, y: Vector, *, delta: float) -> Vector:
    return np.abs(scores - y) - delta


class Huber(Loss):
    loss_and_slopes, curvature = staticmethod(huber), staticmethod(huber_curvature)
    depth = staticmethod(huber_depth)
    name, formula = "huber", "r²/2 up to |r| = δ, and δ(|r| − δ/2) beyond"
    declares = (DELTA,)
    convex = True
