"""An objective is a loss to minimise. This is all that a method may know about it."""

from abc import ABC, abstractmethod

import numpy as np

from gdtui.engine.core.arrays import EPSILON, Vector


class NoStep(Exception):
    """The method's equation has no solution at this point."""


class Objective(ABC):
    """Outside its domain, an objective answers NaN. It never raises or warns.

    The loss may include kinks·|w|, an L1 penalty. Gradients and curvatures leave that part out.
    """

    names: tuple[str, ...]  # of the parameters
    rows = 0  # of data
    kinks: Vector | None = None  # each parameter's L1 strength
    quadratic = False
    has_hessian = True  # if not, nothing that needs curvature may be asked
    smooth = True  # if not, it is known to have corners, as an absolute error has

    @property
    @abstractmethod
    def convex(self) -> bool:
        """Whether it is known to be convex."""

    @abstractmethod
    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        """The loss and the gradient. For speed, the caller silences numpy's warnings."""

    @abstractmethod
    def hessian(self, w: Vector) -> Vector: ...

    def curvature(self, w: Vector, axis: int) -> float:
        """One entry of the Hessian's diagonal."""
        return float(self.hessian(w)[axis, axis])

    def newton_step(self, w: Vector, gradient: Vector) -> Vector:
        return solve(self.hessian(w), gradient, w)

    @abstractmethod
    def solution(self) -> Vector:
        """The minimum of a quadratic bowl."""


def solve(hessian: Vector, gradient: Vector, w: Vector) -> Vector:
    """The shortest d for which H·d = g. Scaling H first keeps features of any size accurate."""
    if not gradient.any():
        return gradient
    sizes = np.where(hessian.diagonal(), np.sqrt(np.abs(hessian.diagonal())), 1)
    scaled = hessian / sizes / sizes[:, None]
    if not np.isfinite(scaled).all():
        raise NoStep
    values, vectors = np.linalg.eigh(scaled)
    rounding = 8 * EPSILON * len(w) * np.abs(values).max()
    curved, slopes = np.abs(values) > rounding, gradient / sizes @ vectors
    allowed = 1e-9 * np.abs(slopes).max() + rounding * np.abs(w * sizes).sum()
    if (np.abs(slopes[~curved]) > allowed).any():  # There is a slope where there is no curvature.
        raise NoStep
    d: Vector = vectors[:, curved] @ (slopes[curved] / values[curved]) / sizes
    level = np.linalg.qr(vectors[:, ~curved] / sizes[:, None])[0]
    d -= level @ (d @ level)
    return d
