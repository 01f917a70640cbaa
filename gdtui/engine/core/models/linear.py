"""Linear regression: the score is the prediction, and the loss is its squared error."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.models.model import Targets
from gdtui.engine.core.models.one_layer import OneLayer


class Linear(OneLayer):
    name = "linear"
    predicted = "a number"
    quadratic = True
    most_curvature = 2.0
    loss_code = """
def loss_and_slopes(scores, y):
    errors = scores - y
    return np.mean(errors**2), 2 * errors / len(y)
"""
    hessian_code = """
def mean_hessian(w, X):
    return 2 * X.T @ X / len(X)
"""

    @staticmethod
    def reads_as_labels(values: Vector) -> bool:
        return False

    @staticmethod
    def predicts(classes: int) -> bool:
        return classes == 0

    def targets(self, y: Vector) -> Targets:
        return np.asarray(y, dtype=float)

    def loss_and_slopes(self, scores: Vector, targets: Targets) -> tuple[float, Vector]:
        errors = scores - targets
        return float(np.vdot(errors, errors)), 2 * errors

    def row_losses(self, scores: Vector, targets: Targets) -> Vector:
        errors: Vector = scores[..., 0, :] - targets
        return errors * errors

    def curvatures(self, scores: Vector) -> Vector:
        return np.full_like(scores, 2.0)

    # The two methods below give what OneLayer's would, in fewer array operations.

    def loss_and_gradient(
        self, w: Vector, x: Vector, targets: Targets, weight: float
    ) -> tuple[float, Vector]:
        errors = x.dot(w) - targets
        return weight * float(errors.dot(errors)), 2 * weight * errors.dot(x)

    def total_losses(self, points: Vector, x: Vector, targets: Targets) -> Vector:
        errors = x.dot(points.T)
        errors -= targets[:, None]
        totals: Vector = np.einsum("ij,ij->j", errors, errors)
        return totals
