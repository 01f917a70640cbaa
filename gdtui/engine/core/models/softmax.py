"""Softmax regression: a score for each class, whose chance is proportional to exp(score)."""

from functools import cached_property

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.models.model import Targets
from gdtui.engine.core.models.one_layer import OneLayer


class Softmax(OneLayer):
    """A row's cross-entropy is −log(the chance of its own class)."""

    name = "softmax"
    predicted = "one of three or more classes"
    most_curvature = 0.5  # Böhning's bound
    loss_code = """
def softmax(scores):
    powers = np.exp(scores - scores.max(axis=0))
    return powers / powers.sum(axis=0)


def loss_and_slopes(scores, y):
    truth = np.arange(len(scores))[:, None] == y
    loss = np.mean(np.logaddexp.reduce(scores) - (scores * truth).sum(axis=0))  # the cross-entropy
    return loss, (softmax(scores) - truth) / len(y)
"""
    hessian_code = """
def mean_hessian(w, X):
    p = softmax(w.reshape(-1, X.shape[1]) @ X.T)
    classes = range(len(p))
    blocks = [[X.T * (p[i] * ((i == j) - p[j])) @ X for j in classes] for i in classes]
    return np.block(blocks) / len(X)
"""

    @staticmethod
    def reads_as_labels(values: Vector) -> bool:
        return True

    @staticmethod
    def predicts(classes: int) -> bool:
        return classes > 2

    def targets(self, y: Vector) -> Targets:
        return y.astype(np.intp)

    def chances(self, scores: Vector) -> Vector:
        powers: Vector = np.exp(scores - scores.max(axis=0))
        powers /= powers.sum(axis=0)
        return powers

    def loss_and_slopes(self, scores: Vector, targets: Targets) -> tuple[float, Vector]:
        own = targets * len(targets) + np.arange(len(targets))  # places in the flattened scores
        shifted = scores - scores.max(axis=0)  # this changes no chance, and prevents overflow
        slopes = np.exp(shifted, order="C")
        totals = slopes.sum(axis=0)
        loss = float((np.log(totals) - shifted.take(own)).sum())
        slopes *= 1 / totals
        # The own class's slope is its chance − 1. The other chances give that without rounding.
        flat = slopes.reshape(-1)
        flat[own] = 0.0
        flat[own] = -slopes.sum(axis=0)
        return loss, slopes

    def row_losses(self, scores: Vector, targets: Targets) -> Vector:
        shifted = scores - scores.max(axis=-2, keepdims=True)
        own = shifted[..., targets, np.arange(len(targets))]
        losses: Vector = np.log(np.exp(shifted).sum(axis=-2)) - own
        return losses

    def curvatures(self, scores: Vector) -> Vector:
        chances = self.chances(scores)
        return chances * (1 - chances)

    def hessian(self, scores: Vector, x: Vector) -> Vector:
        """The block for classes j and k is −Σ pⱼ·pₖ·xxᵀ, and each row of blocks adds up to 0."""
        each, columns = np.arange(self.classes), x.shape[1]
        weighted = (self.chances(scores)[:, None] * x.T).reshape(-1, len(x))
        hessian: Vector = -(weighted @ weighted.T)
        blocks = hessian.reshape(self.classes, columns, self.classes, columns)
        blocks[each, :, each] = 0
        blocks[each, :, each] = -blocks.sum(axis=2)
        return hessian

    def margins(self, scores: Vector, targets: Targets) -> Vector:
        rows = np.arange(len(targets))
        others = (targets + np.arange(1, self.classes)[:, None]) % self.classes
        margins: Vector = scores[targets, rows] - scores[others, rows]
        return margins

    @cached_property
    def shifts(self) -> Vector:
        """Adding the same amount to every class's score changes nothing."""
        return np.full((self.classes, 1), self.classes**-0.5)

    @cached_property
    def contrasts(self) -> Vector:
        return np.linalg.qr(self.shifts, mode="complete").Q[:, 1:]
