"""A fit whose model is convex, so that its curvature and its global minimum are known."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Mask, Vector, quiet, r_factor, row_blocks
from gdtui.engine.core.models.model import Targets
from gdtui.engine.core.models.one_layer import OneLayer
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.linalg.interruptible import interruptible
from gdtui.engine.numerics.linalg.lasso import lasso_point, tied_directions
from gdtui.engine.numerics.minima.columns import (
    bounding_spectrum,
    column_sizes,
    columns_of,
    level_directions,
)
from gdtui.engine.numerics.minima.convex import (
    DOING,
    best_classifier,
    classifier_step,
    hessian_blocks,
)
from gdtui.engine.numerics.minima.least_squares import least_squares
from gdtui.engine.numerics.minima.minimum import Kind, Minimum
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.problem import NoStep

SMALL_TABLE = 4_096  # up to this many values, X itself is as quick as its R factor


class ConvexFit(DataFit):
    model: OneLayer
    has_hessian = True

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
        a = np.zeros((len(factor) + 1, self.width))
        a[0] = root * self._with_ones_and_scaling(means[None, :-1])[0]
        a[1:, int(self.intercept) :] = factor[:, :-1]
        if self.scaling:
            a[1:] /= self.scaling.spreads
        return a, np.append(root * means[-1], factor[:, -1])

    @cached_property
    def _blocks(self) -> list[tuple[Vector, Targets]]:
        return [self.compressed] if self.model.quadratic else super()._blocks

    @quiet
    def training_losses(self, points: Vector) -> Vector:
        if not self.model.quadratic:
            return super().training_losses(points)
        x, y = self.compressed
        if len(x) > self.width + 2:
            factor = self.remember("factor", lambda: r_factor(np.c_[x, y]))
            x, y = factor[:, :-1], factor[:, -1]
        return self.weight * self.model.total_losses(np.asarray(points, dtype=float), x, y)

    @quiet
    def hessian(self, w: Vector, on_progress: ProgressCallback = ignore_progress) -> Vector:
        def find() -> Vector:
            if self.model.quadratic:
                x, _ = self.compressed
                total = 2 * (x.T @ x)
            else:
                x, total = self.whole[0], np.zeros((len(w), len(w)))
                for rows in hessian_blocks(self.rows, len(w), on_progress):
                    total += self.model.hessian(self.model.scores(w, x[rows]), x[rows])
            total *= self.weight
            return total if self.ridge is None else total + np.diag(self.ridge)

        return self.remember("hessian", find) if self.model.quadratic else find()

    @quiet
    def curvature(self, w: Vector, axis: int) -> float:
        if self.model.quadratic:
            return super().curvature(w, axis)
        x, (output, column) = self.whole[0], divmod(axis, self.width)
        total = self.model.curvatures(self.model.scores(w, x))[output] @ x[:, column] ** 2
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
            if self.kinks is not None:
                return w - self.proximal_point(w, on_progress), True
            at_w = self.model.scores(w, self.whole[0]) if scores is None else scores
            return classifier_step(self, w, at_w, on_progress)

        return self.remember(("newton", w.tobytes()), find)

    def _solve_newton(self, w: Vector, gradient: Vector) -> Vector:
        if self.kinks is None and not gradient.any():
            return gradient
        best = self._best(ignore_progress)
        if best.exists:
            # The parabola is exact for a squared error, and for any loss this near its minimum.
            way = w - best.nearest(w)
            if self.model.quadratic or (np.abs(way) <= 1e-9 * np.abs(w)).all():
                return way
        step, solved = self.newton_direction(w, ignore_progress)
        # When classes separate, curvature that is lost to rounding is no failure of the method.
        if solved or not best.exists:
            return step
        raise NoStep

    @property
    def home(self) -> Self:
        """The fit on which this one's minimum is found most accurately."""
        if self.scaling_matters:
            return self
        return self.original if self.model.quadratic else self.standardised

    def _best(self, on_progress: ProgressCallback) -> Minimum:
        return self.remember("minimum", lambda: self._solve(on_progress))

    def _solve(self, on_progress: ProgressCallback) -> Minimum:
        if self is not (home := self.home):
            best = home._best(on_progress)
            level = level_directions(self, on_progress) if best.exists else None
            return replace(best, point=self.from_units(home.to_units(best.point)), level=level)
        if self.quadratic:
            return least_squares(self, on_progress)

        kind: Kind = "minimum"
        if self.model.quadratic:
            w = np.zeros(self.width)
            for _ in range(2):  # the second pass corrects the rounding of the first
                w = self.proximal_point(w, on_progress)
        else:
            kind, w, loss = best_classifier(self, on_progress)
            if kind != "minimum":
                return Minimum(kind, w, loss)

        if (kinks := self.kinks) is None:
            level = level_directions(self, on_progress)
            unique = columns_of(self).level is None
            signs = None
        else:
            hessian, gradient = self.hessian(w, on_progress), self.gradient(w)
            level = interruptible(
                lambda: tied_directions(hessian, gradient, w, kinks), len(w), on_progress, DOING
            )
            unique = level is None or level.shape[1] <= self.intercept * self.model.shifts.shape[1]
            signs = -np.sign(gradient * kinks)
        return Minimum(kind, w, self.loss(w), self.negligible, level, unique, signs=signs)

    @property
    def negligible(self) -> Vector:
        """Parameters this small, in the data's units, have no effect on any prediction."""
        score = self.summary.deviations[-1] if self.model.quadratic else 1.0
        sizes = column_sizes(self.original.compressed[0])
        return np.tile(1e-9 * score * np.sqrt(self.rows) / sizes, self.model.outputs)

    @quiet
    def steepest_spectrum(self, on_progress: ProgressCallback = ignore_progress) -> Spectrum:
        return self.remember("spectrum", lambda: bounding_spectrum(self, on_progress))

    def spectrum_at(self, w: Vector) -> Spectrum:
        return self.steepest_spectrum() if self.model.quadratic else super().spectrum_at(w)

    @quiet
    def steepest_row(self, on_progress: ProgressCallback = ignore_progress) -> float:
        def find() -> float:
            longest = 0.0
            for rows in row_blocks(self.rows, self.width, on_progress, "Choosing a rate"):
                x = self.design(self.data.features[rows])
                longest = max(longest, float((x * x).sum(axis=1).max()))
            ridge = 0.0 if self.ridge is None else float(self.ridge.max())
            return longest * self.weight * self.rows * self.model.most_curvature + ridge

        return self.remember("steepest row", find)
