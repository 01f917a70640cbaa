"""A squared error of weighted sums. A few rows stand for the whole table, however long it is."""

from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.linalg.compress import r_factor
from gdtui.engine.numerics.minima.least_squares import least_squares
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.problems.convex_fit import ConvexFit

MOST_VALUES_COPIED = 1_000_000


class SquaredFit(ConvexFit):
    squared = True

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        return self._evaluate(w, *self.compressed, self.weight)

    def _evaluate(self, w: Vector, x: Vector, y: Vector, weight: float) -> tuple[float, Vector]:
        errors = x.dot(w) - y
        loss, gradient = weight * float(errors.dot(errors)), 2 * weight * errors.dot(x)
        if self.penalties:
            loss += float(self.penalty(w))
        return loss, gradient if self.ridge is None else gradient + self.ridge * w

    @cached_property
    def _blocks(self) -> list[tuple[Vector, Vector]]:
        x, y = self.compressed
        if len(x) <= self.width + 2:
            return [(x, y)]
        factor = r_factor(np.c_[x, y])
        return [(factor[:, :-1], factor[:, -1])]

    @quiet
    def training_losses(self, points: Vector) -> Vector:
        return self.weight * self._totals(np.asarray(points, dtype=float), *self._blocks[0])

    def _totals(self, points: Vector, x: Vector, y: Vector) -> Vector:
        errors = x.dot(points.T)
        errors -= y[:, None]
        totals: Vector = np.einsum("ij,ij->j", errors, errors)
        return totals

    def evaluate_rows(self, w: Vector, rows: NDArray[np.int64]) -> tuple[float, Vector]:
        if self.rows * self.width <= MOST_VALUES_COPIED:
            x, y = self.whole[0][rows], self.whole[1][rows]
        else:  # The full loss needs only the R factor, so a copy of a large X is not worth keeping.
            x, y = self.design(self.data.features[rows]), self.data.target[rows]
        return self._evaluate(w, x, y, self.weight * self.rows / len(rows))

    @quiet
    def hessian(self, w: Vector, on_progress: ProgressCallback = ignore_progress) -> Vector:
        def find() -> Vector:
            x, _ = self.compressed
            total: Vector = 2 * (x.T @ x) * self.weight
            return total if self.ridge is None else total + np.diag(self.ridge)

        return self.remember("hessian", find)

    def curvature(self, w: Vector, axis: int) -> float:
        return float(self.hessian(w)[axis, axis])

    def spectrum_at(self, w: Vector) -> Spectrum:
        return self.steepest_spectrum() or super().spectrum_at(w)

    def normal_equations(self) -> tuple[Vector, Vector] | None:
        x, y = self.compressed
        return None if self.penalties else self.remember("normal", lambda: (x.T @ x, y @ x))

    @property
    def home(self) -> Self:
        return self if self.scaling_matters else self.original

    def _solve_at_home(self, on_progress: ProgressCallback) -> Minimum:
        if self.quadratic:
            return least_squares(self, on_progress)
        w = np.zeros(self.width)
        for _ in range(2):  # The second pass corrects the rounding of the first.
            w = self.proximal_point(w, on_progress)
        return self._described(Minimum("minimum", w, 0.0), on_progress)
