"""Newton's equations for a large fit with an L2 penalty, which allows a rougher Hessian.

The gradient alone sets the answer, and it keeps full precision.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector
from gdtui.engine.numerics.minima.columns import columns_of

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.convex_fit import ConvexFit

LARGE_HESSIAN = 100_000_000  # multiply-adds
ABOVE_ROUNDING = 1e-5  # the penalty's curvature, as a share of the steepest
UNMOVED = 1e-3  # a change of the scores that changes the Hessian by no more than this share


class LargeHessian:
    """It is summed in single precision, and used again while the scores hardly change."""

    def __init__(self, fit: "ConvexFit") -> None:
        self._fit, self._whitener = fit, columns_of(fit).whitener
        self._white: Any = (self._whitener.T @ fit.whole[0].T).astype(np.float32).T
        self._last: tuple[Vector, Vector] | None = None  # the scores, and their Hessian

    @staticmethod
    def suits(fit: "ConvexFit") -> bool:
        is_large = fit.hessian_work >= LARGE_HESSIAN and fit.rows >= fit.width
        if fit.ridge is None or fit.kinks is not None or not is_large:
            return False
        bound = fit.steepest_spectrum()
        return bool(bound and fit.ridge.max() > ABOVE_ROUNDING * bound.steepest)

    def gradient(self, w: Vector) -> Vector:
        """Of the sum of the rows' losses, on the whitened features."""
        fit = self._fit
        assert fit.ridge is not None
        of_rows = (fit.visit(w)[1] - fit.ridge * w) / fit.weight
        gradient: Vector = (of_rows.reshape(-1, fit.width) @ self._whitener).ravel()
        return gradient

    def at(self, scores: Vector, on_progress: ProgressCallback) -> Vector:
        fit, size = self._fit, len(scores) * self._white.shape[1]
        rough: Any = scores.astype(np.float32)
        if self._last is None or np.abs(rough - self._last[0]).max() > UNMOVED:
            hessian = np.zeros((size, size))
            for rows in fit.hessian_slices(size, on_progress):
                hessian += fit.model.loss.hessians(
                    rough[:, rows], fit.whole[1][rows], self._white[rows]
                )
            self._last = rough, hessian
        return self._last[1]
