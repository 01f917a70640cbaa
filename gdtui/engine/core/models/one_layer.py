"""Models whose scores are weighted sums of the features. Their losses are convex."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.models.model import Model, Targets

GRADIENT_CODE = """
def mean_loss(w, X, y):
    loss, slopes = loss_and_slopes(w.reshape(-1, X.shape[1]) @ X.T, y)
    return loss, (slopes @ X).ravel()
"""


class OneLayer(Model):
    convex = True
    most_curvature: ClassVar[float]  # of one row's loss against its scores
    loss_code: ClassVar[str]  # defines loss_and_slopes(scores, y), for the mean loss
    hessian_code: ClassVar[str]

    @abstractmethod
    def loss_and_slopes(self, scores: Vector, targets: Targets) -> tuple[float, Vector]:
        """The sum of the rows' losses, and its slope against each score."""

    @abstractmethod
    def row_losses(self, scores: Vector, targets: Targets) -> Vector:
        """Each row's loss. `scores` may have further axes in front."""

    @abstractmethod
    def curvatures(self, scores: Vector) -> Vector:
        """The second derivative of each row's loss against each of its scores."""

    def hessian(self, scores: Vector, x: Vector) -> Vector:
        """Of the sum of the rows' losses."""
        weighted = x.T * np.sqrt(self.curvatures(scores))
        return weighted @ weighted.T

    def margins(self, scores: Vector, targets: Targets) -> Vector:
        """How far each row's own class leads each other class. Only classifiers have these."""
        raise TypeError("a number has no classes")

    def chances(self, scores: Vector) -> Vector:
        raise TypeError("a number has no classes")

    @cached_property
    def contrasts(self) -> Vector:
        """Orthonormal columns that span the changes of a row's scores that alter its loss."""
        return np.eye(self.outputs)

    @cached_property
    def shifts(self) -> Vector:
        """Orthonormal columns that span the other changes."""
        return np.zeros((self.outputs, 0))

    def scores(self, w: Vector, x: Vector) -> Vector:
        return w.reshape(self.outputs, -1) @ x.T

    def loss_and_gradient(
        self, w: Vector, x: Vector, targets: Targets, weight: float
    ) -> tuple[float, Vector]:
        loss, slopes = self.loss_and_slopes(self.scores(w, x), targets)
        return weight * loss, weight * slopes.dot(x).ravel()

    def total_losses(self, points: Vector, x: Vector, targets: Targets) -> Vector:
        scores = points.reshape(-1, x.shape[1]) @ x.T
        losses = self.row_losses(scores.reshape(len(points), self.outputs, len(x)), targets)
        totals: Vector = losses.sum(axis=-1)
        return totals

    def activations(self, w: Vector, x: Vector) -> list[Vector]:
        return [self.scores(w, x)]

    def slopes(self, w: Vector, x: Vector, targets: Targets) -> list[Vector]:
        return [self.loss_and_slopes(self.scores(w, x), targets)[1]]

    def code(self) -> str:
        return "\n".join([self.loss_code, GRADIENT_CODE, self.hessian_code])
