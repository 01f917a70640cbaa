"""The absolute error. An outlier pulls on the fit no harder than any other row."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.losses.loss import Loss


def absolute_error(scores: Vector, y: Vector) -> tuple[Vector, Vector]:
    residuals = scores - y
    return np.abs(residuals), np.sign(residuals)


class AbsoluteError(Loss):
    loss_and_slopes = staticmethod(absolute_error)
    name, formula = "mae", "|r|"
    convex, smooth = True, False
