"""A smooth convex loss of weighted sums, so that the curvature and the global minimum are known."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Mask, Vector, quiet
from gdtui.engine.core.objective import NoStep
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.linalg.blocks import row_blocks
from gdtui.engine.numerics.linalg.lasso import lasso_point
from gdtui.engine.numerics.minima.columns import (
    bounding_spectrum,
    column_sizes,
    columns_of,
    level_directions,
)
from gdtui.engine.numerics.minima.convex import convex_minimum, whitened_step
from gdtui.engine.numerics.minima.large_hessian import LargeHessian
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.region import may_be_straight, with_region
from gdtui.engine.numerics.problems.data_fit import DataFit

MOST_VISITED = 100
SMALL_TABLE = 4_096  # up to this many values, X itself is as quick as its R factor


class ConvexFit(DataFit):
    @property
    def solvable(self) -> bool:
        return True

    @property
    def unpenalised_columns(self) -> Mask:
        return ~self.penalised[: self.width] | (not self.penalties)

    @cached_property
    def compressed(self) -> tuple[Vector, Vector]:
        """A few rows (A, b) for which |Aw − b| = |Xw − y| at every w."""
        if self.rows <= self.width or self.rows * self.width <= SMALL_TABLE:
            return self.design(self.data.features), np.asarray(self.data.target, dtype=float)
        means, factor, root = self.summary.means, self.summary.factor, np.sqrt(self.rows)
        assert factor is not None
        a = np.zeros((len(factor) + 1, self.width))
        a[0] = root * self._with_ones_and_scaling(means[None, :-1])[0]
        a[1:, int(self.intercept) :] = factor[:, :-1]
        if self.scaling:
            a[1:] /= self.scaling.spreads
        return a, np.append(root * means[-1], factor[:, -1])

    @property
    def most_curvature(self) -> float:
        """Of one row's loss, if it is bounded. Otherwise it only weighs the L2 penalty's rows."""
        return self.model.loss.most_curvature or 1.0

    @cached_property
    def distinct_targets(self) -> Vector:
        return np.sort(np.unique_counts(self.data.target).values)  # np.unique is slow to import

    @cached_property
    def contrasts(self) -> Vector:
        """Orthonormal columns that span the changes of a row's scores that alter its loss."""
        shifts = self.model.loss.shifts
        return np.linalg.qr(shifts, mode="complete").Q[:, shifts.shape[1] :]

    @cached_property
    def large_hessian(self) -> LargeHessian | None:
        return LargeHessian(self) if LargeHessian.suits(self) else None

    @cached_property
    def _visited(self) -> dict[bytes, tuple[float, Vector]]:
        return {}

    def visit(self, w: Vector) -> tuple[float, Vector]:
        """Evaluates, and keeps the result for a run that repeats the steps to the minimum."""
        if len(self._visited) > MOST_VISITED:
            self._visited.clear()
        result = self._visited[w.tobytes()] = self.evaluate(w)
        return result

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        return (self._visited and self._visited.get(w.tobytes())) or self._on_all_rows(w)

    @quiet
    def curvature(self, w: Vector, axis: int) -> float:
        (x, y), (output, column) = self.whole, divmod(axis, self.width)
        total = self.model.loss.curvatures(self.forward(w, x)[0], y)[output] @ x[:, column] ** 2
        return float(self.weight * total + (0 if self.ridge is None else self.ridge[axis]))

    def proximal_point(self, w: Vector, on_progress: ProgressCallback) -> Vector:
        """The minimum of the L1 penalty plus the parabola that matches the smooth part at w."""
        assert self.kinks is not None
        hessian = self.hessian(w, on_progress)
        return lasso_point(hessian, self.gradient(w), w, self.kinks, on_progress)

    def newton_direction(
        self, w: Vector, on_progress: ProgressCallback, scores: Vector | None = None
    ) -> tuple[Vector, bool]:
        """Newton's d, and whether it truly solves its equation.

        It is remembered, because a run from 0 repeats the steps that found the minimum.
        """

        def find() -> tuple[Vector, bool]:
            x, y = self.whole
            at_w = self.forward(w, x)[0] if scores is None else scores
            if self.kinks is None:
                return whitened_step(self, w, at_w, on_progress)
            curves = bool(self.model.loss.curvatures(at_w, y).any())
            return w - self.proximal_point(w, on_progress), curves

        return self.remember(("newton", w.tobytes()), find)

    def _solve_newton(self, w: Vector, gradient: Vector) -> Vector:
        if self.kinks is None and not gradient.any():
            return gradient
        best = self._best(ignore_progress)
        if best.exists:
            # The parabola is exact for a squared error, and for any loss this near its minimum.
            way = w - best.nearest(w)
            if self.squared or (np.abs(way) <= 1e-9 * np.abs(w)).all():
                return way
        step, solved = self.newton_direction(w, ignore_progress)
        # When classes separate, curvature that is lost to rounding is no failure of the method.
        if solved or not best.exists:
            return step
        raise NoStep

    @property
    def home(self) -> Self:
        """The fit on which this one's minimum is found most accurately."""
        return self if self.scaling_matters else self.standardised

    def _best(self, on_progress: ProgressCallback) -> Minimum:
        return self.remember("minimum", lambda: self._solve(on_progress))

    def _solve(self, on_progress: ProgressCallback) -> Minimum:
        if self is not (home := self.home):
            best = home._best(on_progress)
            moved = replace(best, point=self.from_units(home.to_units(best.point)))
            if best.walls:
                return self._described(moved, on_progress)
            return replace(
                moved, level=level_directions(self, on_progress) if best.exists else None
            )
        return self._solve_at_home(on_progress)

    def _solve_at_home(self, on_progress: ProgressCallback) -> Minimum:
        found = convex_minimum(self, on_progress)
        return self._described(found, on_progress) if found.exists else found

    def _described(self, found: Minimum, on_progress: ProgressCallback) -> Minimum:
        """With the directions in which it is level."""
        found = replace(found, loss=self.loss(found.point), negligible=self.negligible)
        if self.kinks is not None or not found.unique or may_be_straight(self, found.point):
            return with_region(self, found, on_progress)
        level = level_directions(self, on_progress)
        return replace(found, level=level, unique=columns_of(self).level is None)

    @property
    def negligible(self) -> Vector:
        """Parameters this small, in the data's units, have no effect on any prediction."""
        spread = self.summary.deviations[-1] or abs(self.summary.means[-1])
        score = spread if self.model.loss.of_residuals else 1.0
        sizes = column_sizes(self.original.compressed[0])
        return np.tile(1e-9 * score * np.sqrt(self.rows) / sizes, self.model.outputs)

    @quiet
    def steepest_spectrum(self, on_progress: ProgressCallback = ignore_progress) -> Spectrum | None:
        if self.model.loss.most_curvature is None:
            return None
        return self.remember("spectrum", lambda: bounding_spectrum(self, on_progress))

    @quiet
    def steepest_row(self, on_progress: ProgressCallback = ignore_progress) -> float | None:
        def find() -> float:
            longest = 0.0
            for rows in row_blocks(self.rows, self.width, on_progress, "Choosing a rate"):
                x = self.design(self.data.features[rows])
                longest = max(longest, float((x * x).sum(axis=1).max()))
            ridge = 0.0 if self.ridge is None else float(self.ridge.max())
            return longest * self.weight * self.rows * self.most_curvature + ridge

        return self.model.loss.most_curvature and self.remember("steepest row", find)
