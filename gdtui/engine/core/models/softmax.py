"""Softmax regression: a score for each class, whose chance is proportional to exp(score)."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.fitting import Targets
from gdtui.engine.core.losses.loss import Loss
from gdtui.engine.core.models.model import Model
from gdtui.settings import Settings


def softmax(scores: Vector) -> Vector:
    powers: Vector = np.exp(scores - scores.max(axis=0))
    powers /= powers.sum(axis=0)
    return powers


def class_codes(y: Vector) -> Targets:
    return y.astype(np.intp)


def softmax_cross_entropy(scores: Vector, y: Targets) -> tuple[Vector, Vector]:
    """−log(the chance of each row's own class), and its slope against each score."""
    own = y * len(y) + np.arange(len(y))  # places in the flattened scores
    shifted = scores - scores.max(axis=0)  # This changes no chance, and prevents overflow.
    slopes = np.exp(shifted, order="C")
    totals = slopes.sum(axis=0)
    slopes *= 1 / totals
    # The own class's slope is its chance − 1. The other chances give that without rounding.
    flat = slopes.reshape(-1)
    flat[own] = 0.0
    flat[own] = -slopes.sum(axis=0)
    return np.log(totals) - shifted.take(own), slopes


def softmax_curvature(scores: Vector, y: Targets) -> Vector:
    chances = softmax(scores)
    return chances * (1 - chances)


def softmax_hessian(scores: Vector, y: Targets, x: Vector) -> Vector:
    """The block for classes j and k is −Σ p_j·p_k·x·x, and each row of blocks adds up to 0."""
    classes, columns = len(scores), x.shape[1]
    weighted = (softmax(scores)[:, None] * x.T).reshape(-1, len(x))
    hessian: Vector = -(weighted @ weighted.T)
    blocks, each = hessian.reshape(classes, columns, classes, columns), np.arange(classes)
    blocks[each, :, each] = 0
    blocks[each, :, each] = -blocks.sum(axis=2)
    return hessian


class SoftmaxCrossEntropy(Loss):
    loss_and_slopes, targets = staticmethod(softmax_cross_entropy), staticmethod(class_codes)
    curvature, hessian = staticmethod(softmax_curvature), staticmethod(softmax_hessian)
    name, formula, score_name = "cross-entropy", "−ln q", "score"
    convex, most_curvature = True, 0.5  # Böhning's bound

    def __init__(self, classes: int, settings: Settings) -> None:
        super().__init__(classes, settings)
        self.outputs = classes

    @staticmethod
    def suits(classes: int) -> bool:
        return classes > 2

    def predict(self, scores: Vector) -> Vector:
        return softmax(scores)

    def margins(self, change: Vector, y: Targets) -> Vector:
        """How far each row's own class gains on each other class."""
        rows, others = np.arange(len(y)), (y + np.arange(1, self.outputs)[:, None]) % self.outputs
        margins: Vector = change[y, rows] - change[others, rows]
        return margins

    @property
    def shifts(self) -> Vector:
        """Adding the same amount to every class's score changes nothing."""
        return np.full((self.outputs, 1), self.outputs**-0.5)


class Softmax(Model):
    losses = (SoftmaxCrossEntropy,)
    predicted = "one of three or more classes"
