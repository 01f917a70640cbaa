"""Logistic regression: the sigmoid of the score is the chance of the second of two classes."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.losses.loss import Loss
from gdtui.engine.core.models.model import Model


def sigmoid(z: Vector) -> Vector:
    chance: Vector = 1 / (1 + np.exp(-z))
    return chance


def signs(y: Vector) -> Vector:
    """+1 in class 0, and −1 in class 1."""
    return 1.0 - 2.0 * y


def cross_entropy(scores: Vector, signs: Vector) -> tuple[Vector, Vector]:
    """log(1 + the odds of the wrong class), and its slope, which is the chance less y."""
    wrongness = scores * signs
    odds = np.exp(wrongness)
    losses = np.log1p(odds)
    if losses.max() == np.inf:  # The odds overflowed, so take the slower way round.
        losses = np.logaddexp(0, wrongness)
    # This form gives 0 where the odds are too small to keep their digits, which ends the run.
    return losses, signs / (1 + 1 / odds)


def logistic_curvature(scores: Vector, signs: Vector) -> Vector:
    return (0.5 / np.cosh(scores / 2)) ** 2  # p(1 − p), without the rounding in 1 − p


class CrossEntropy(Loss):
    loss_and_slopes, curvature = staticmethod(cross_entropy), staticmethod(logistic_curvature)
    targets = staticmethod(signs)
    name, formula, score_name = "cross-entropy", "ln(1 + exp(s)) − y·s", "score"
    convex, most_curvature = True, 0.25

    @staticmethod
    def suits(classes: int) -> bool:
        return classes == 2

    def predict(self, scores: Vector) -> Vector:
        return sigmoid(np.concatenate([-scores, scores]))

    def margins(self, change: Vector, y: Vector) -> Vector:
        return -change * y


class Logistic(Model):
    losses = (CrossEntropy,)
    predicted = "one of two classes"
