"""What every loss offers: how wrong each row's scores are, and what they predict.

`scores` has one column for each row of data. It has one row, or one for each of several classes.
"""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.fitting import RowLoss, Targets
from gdtui.settings import Settings
from gdtui.settings.parts import Part, bound

FAR = 1e300  # a score beyond any that a fit will reach


def as_numbers(y: Vector) -> Targets:
    return np.asarray(y, dtype=float)


def by_differences(scores: Vector, y: Targets, *, of_rows: RowLoss) -> Vector:
    nudge = 1e-6 * (1 + np.abs(scores))
    rise: Vector = of_rows(scores + nudge, y)[1] - of_rows(scores - nudge, y)[1]
    rise /= 2 * nudge
    return rise


def hessian_of_rows(
    scores: Vector, y: Targets, x: Vector, *, curvatures: Callable[..., Vector]
) -> Vector:
    """Xᵀ·C·X, where C holds each row's curvature."""
    bends = curvatures(scores, y)
    if (bends < 0).any():
        return x.T * bends @ x
    weighted = x.T * np.sqrt(bends)  # A matrix times its own transpose takes half the time.
    return weighted @ weighted.T


class Loss(Part):
    # (scores, y) → each row's loss, and its slope against each score. Keyword-only arguments are
    # filled in by name from the settings, here and below.
    loss_and_slopes: ClassVar["staticmethod[..., tuple[Vector, Vector]]"]
    # (scores, y) → the slopes' own slopes. Without it, they are measured.
    curvature: ClassVar["staticmethod[..., Vector]"] = staticmethod(by_differences)
    hessian: ClassVar["staticmethod[..., Vector]"] = staticmethod(hessian_of_rows)
    # (scores, y) → how far each score is inside a straight end of the loss, if it has such ends.
    depth: ClassVar["staticmethod[..., Vector] | None"] = None
    # Numbers or class codes → y, in the form that the loss is quickest with.
    targets: ClassVar["staticmethod[..., Targets]"] = staticmethod(as_numbers)

    name: ClassVar[str]
    formula: ClassVar[str]  # one row's loss, from its score s and target y, or from r = s − y
    score_name: ClassVar[str] = "ŷ"  # what the score is, in the fitted equation
    convex: ClassVar[bool] = False  # in the scores. If it is, gdtui can find the global minimum.
    smooth: ClassVar[bool] = True  # if not, its slope jumps somewhere, and it has no Hessian
    quadratic: ClassVar[bool] = False
    most_curvature: ClassVar[float | None] = None  # if a safe α can be worked out from it
    shapes_problem = True

    def __init__(self, classes: int, settings: Settings) -> None:
        """A target that is a number has 0 classes."""
        self.outputs = 1  # scores for each row
        self.of_rows: RowLoss = bound(self.loss_and_slopes, settings)
        self.curvatures = bound(self.curvature, settings, of_rows=self.of_rows)
        self.hessians = bound(self.hessian, settings, curvatures=self.curvatures)
        self.depths = bound(self.depth, settings) if self.depth else None

    @staticmethod
    def suits(classes: int) -> bool:
        return classes == 0

    @staticmethod
    def refusal(y: Vector) -> str | None:
        """Why these targets cannot be used. It may name the column as {target}."""
        return None

    @staticmethod
    def weight(rows: int) -> float:
        """What each of so many rows counts for."""
        return 1 / rows

    @property
    def of_residuals(self) -> bool:
        """Whether the score is itself the prediction."""
        return type(self).predict is Loss.predict

    def predict(self, scores: Vector) -> Vector:
        """One row of numbers; or for each class, a row of its chances."""
        return scores

    def margins(self, change: Vector, y: Targets) -> Vector:
        """Positive for each row whose loss never rises, however far its score goes this way."""
        harmed = self.of_rows(np.copysign(FAR, change), y)[1] * np.sign(change) > 0
        return np.where(harmed, -np.abs(change), np.abs(change))

    @property
    def shifts(self) -> Vector:
        """Orthonormal columns that span the changes of a row's scores that never alter its loss."""
        return np.zeros((self.outputs, 0))
