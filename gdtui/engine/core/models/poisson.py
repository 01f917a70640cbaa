"""Poisson regression, for counts: the score is the logarithm of the prediction."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.losses.loss import Loss
from gdtui.engine.core.models.model import Model


def poisson_loss(scores: Vector, y: Vector) -> tuple[Vector, Vector]:
    predicted = np.exp(scores)
    return predicted - y * scores, predicted - y


def poisson_curvature(scores: Vector, y: Vector) -> Vector:
    return np.exp(scores)


class PoissonLoss(Loss):
    loss_and_slopes, curvature = staticmethod(poisson_loss), staticmethod(poisson_curvature)
    name, formula, score_name = "poisson", "exp(s) − y·s", "ln ŷ"
    convex = True

    def predict(self, scores: Vector) -> Vector:
        return np.exp(scores)

    @staticmethod
    def refusal(y: Vector) -> str | None:
        if y.min() >= 0:
            return None
        return "Poisson regression predicts counts, and {target} has values below 0."


class Poisson(Model):
    losses = (PoissonLoss,)
    predicted = "a count"
