"""Logistic regression: the sigmoid of the score is the chance of the second of two classes."""

import math

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.models.model import Targets
from gdtui.engine.core.models.one_layer import OneLayer


def sigmoid(z: Vector) -> Vector:
    value: Vector = 1 / (1 + np.exp(-z))
    return value


def softplus(z: Vector) -> Vector:
    """log(1 + eᶻ), without overflow."""
    value: Vector = np.copysign(z, -1.0)  # −|z|. Working in place is quicker on large arrays.
    np.log1p(np.exp(value, out=value), out=value)
    value += np.maximum(z, 0)
    return value


class Logistic(OneLayer):
    """A row's cross-entropy is log(1 + exp(s·score)); s is +1 in class 0 and −1 in class 1."""

    name = "logistic"
    predicted = "one of two classes"
    most_curvature = 0.25
    loss_code = """
def loss_and_slopes(scores, y):
    chances = np.exp(-np.logaddexp(0, -scores))  # the sigmoid, without overflow
    loss = np.mean(np.logaddexp(0, (1 - 2 * y) * scores))  # the cross-entropy
    return loss, (chances - y) / len(y)
"""
    hessian_code = """
def mean_hessian(w, X):
    chances = np.exp(-np.logaddexp(0, -X @ w))
    return X.T * (chances * (1 - chances)) @ X / len(X)
"""

    @staticmethod
    def reads_as_labels(values: Vector) -> bool:
        return True

    @staticmethod
    def predicts(classes: int) -> bool:
        return classes == 2

    def targets(self, y: Vector) -> Targets:
        return 1.0 - 2.0 * y

    def chances(self, scores: Vector) -> Vector:
        return sigmoid(np.concatenate([-scores, scores]))

    def loss_and_slopes(self, scores: Vector, targets: Targets) -> tuple[float, Vector]:
        wrongness = scores * targets
        odds = np.exp(wrongness)  # of the wrong class
        loss = float(np.log1p(odds).sum())
        if math.isinf(loss):  # the odds overflowed, so take the slower way round
            return float(softplus(wrongness).sum()), targets * sigmoid(wrongness)
        # This form gives 0 where the odds are too small to keep their digits, which ends the run.
        return loss, targets / (1 + 1 / odds)

    def row_losses(self, scores: Vector, targets: Targets) -> Vector:
        return softplus(scores[..., 0, :] * targets)

    def curvatures(self, scores: Vector) -> Vector:
        return (0.5 / np.cosh(scores / 2)) ** 2  # p(1 − p), without the rounding in 1 − p

    def margins(self, scores: Vector, targets: Targets) -> Vector:
        margins: Vector = -scores * targets
        return margins
