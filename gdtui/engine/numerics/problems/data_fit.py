"""The loss of a model on rows of data, with its penalties."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.data import Data
from gdtui.engine.core.fitting import Forward, Targets, loss_and_gradient
from gdtui.engine.core.models.model import Model
from gdtui.engine.numerics.linalg.blocks import row_blocks
from gdtui.engine.numerics.linalg.compress import Summary, summarise
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.engine.numerics.problems.scaling import (
    Scaling,
    TargetScaling,
    each_layer,
    in_target_units,
)
from gdtui.engine.numerics.problems.scores import best_scores, scores_of
from gdtui.engine.numerics.problems.terms import Terms
from gdtui.settings import MAX_PARAMETERS, Settings
from gdtui.settings.parts import PENALTIES

MAX_FEATURE_VALUES = 100_000_000
SAMPLED_ROWS = 1_000  # enough to choose a rate by
FEW_INPUTS = 32
HESSIAN_BLOCK = 200_000_000  # multiply-adds
WIDE = 64  # columns; a batch of a wider table is gathered far quicker if each row is in one piece
MOST_SEARCHED = 30_000  # multiply-adds for one gradient; a search takes thousands
MOST_AMONG_CORNERS = 10  # parameters; that search takes about 100 gradients for each pair


class DataFit(Problem):
    """J(w) = weight · Σ (each row's loss) + the penalties. `data_fit` builds one."""

    squared = False  # whether it is a squared error of weighted sums, which needs no rows

    def __init__(
        self,
        model: Model,
        data: Data,
        held_out: Data | None,
        settings: Settings,
        terms: Terms,
        summary: Summary,
    ) -> None:
        self.model, self.data, self.held_out, self.settings = model, data, held_out, settings
        self.terms, self.term_names, self.degree = terms, terms.names, terms.degree
        self.summary, self.intercept = summary, model.intercept
        self.rows, self.width = len(data.target), self.intercept + len(terms.names)
        self.loss_name, self.row_weight = model.loss.name, model.loss.weight
        self.weight = self.row_weight(self.rows)
        self._unscaled: Self | None = None
        self.scaling: Scaling | None = None
        self.target_scaling: TargetScaling | None = None

        self.penalised = np.ones(model.size, dtype=bool)  # every parameter but the biases
        for layer in model.layers(self.penalised):
            layer[:, 0] = not self.intercept
        self.penalties = {name: value for name in PENALTIES if (value := getattr(settings, name))}
        self.kinks = settings.l1 * self.penalised if settings.l1 and self.penalised.any() else None
        self.l2 = settings.l2 * self.penalised if settings.l2 and self.penalised.any() else None
        self.ridge = None if self.l2 is None else 2 * self.l2  # the L2 penalty's curvatures
        self.scaling_matters, self.can_scale = bool(self.penalties), model.uses("scale")
        self.smooth, self.row_hessians = model.loss.smooth, model.hessian()
        self.has_hessian = bool(self.smooth and self.row_hessians and model.size <= MAX_PARAMETERS)

        names, symbols = zip(*model.parameters, strict=True)
        rows_visited = min(self.rows, self.width + 2) if self.squared else self.rows
        super().__init__(names, self.squared and self.kinks is None, 2 * rows_visited * model.size)
        self.symbols = symbols

    @property
    def convex(self) -> bool:
        return self.model.linear and self.model.loss.convex

    @property
    def searchable(self) -> bool:
        few_corners = self.convex and not self.smooth and len(self.names) <= MOST_AMONG_CORNERS
        small = self.kinks is None and self.work <= MOST_SEARCHED
        return small and (super().searchable or few_corners)

    @property
    def hessian_work(self) -> int:
        """Rough multiply-adds for one Hessian."""
        return self.rows * len(self.names) ** 2

    @property
    def original(self) -> Self:
        """The same fit in the data's own units."""
        return self._unscaled or self

    @property
    def usual_rate(self) -> float:
        # Features that move together add up their curvatures.
        overlap = self._largest_correlation if self.model.classes else 1.0
        return self.model.usual_rate / (self.loss_size * max(overlap / 4, 1.0))

    @cached_property
    def _largest_correlation(self) -> float:
        """The largest eigenvalue of the terms' correlation matrix, on some of the rows."""
        x = self.standardised.sample(SAMPLED_ROWS).whole[0][:, int(self.intercept) :]
        products = x.T @ x if len(x) > x.shape[1] else x @ x.T
        return float(np.linalg.eigvalsh(products).max(initial=0.0)) / len(x)

    @property
    def usual_distance(self) -> float:
        target = float(np.hypot(self.summary.means[-1], self.summary.deviations[-1]))
        size = self.model.weight_size or (1.0 if self.model.classes else target or 1.0)
        # The more inputs a unit adds up, the smaller each of its weights should be.
        most_inputs = max(inputs for _, inputs in self.model.shapes)
        return size * math.sqrt(min(FEW_INPUTS / most_inputs, 1))

    @property
    def loss_size(self) -> float:
        """How large the loss is, beside a mean loss on a target that has no units."""
        spread = self.target_scaling and self.guessing_loss - self.least_loss
        return spread or self.weight * self.rows

    @cached_property
    def guessing_loss(self) -> float:
        if self.model.classes:
            shares = np.unique_counts(self.data.target).counts / self.rows
            return float(-shares @ np.log(shares))
        if self.model.loss.quadratic:
            return self.weight * self.rows * float(self.summary.deviations[-1] ** 2)
        return self._best_loss(self.data, one_score=True)

    @cached_property
    def least_loss(self) -> float:
        return self.least_loss_on(self.data)

    def least_loss_on(self, data: Data) -> float:
        if self.model.classes or self.model.loss.of_residuals:
            return 0.0
        return self._best_loss(data, one_score=False)

    @quiet
    def _best_loss(self, data: Data, one_score: bool) -> float:
        loss, y = self.model.loss, data.target[:: len(data.target) // 10_000 + 1]
        losses = loss.of_rows(best_scores(loss, y, one_score), loss.targets(y))[0]
        return self.row_weight(len(data.target)) * len(data.target) * float(losses.mean())

    @property
    def small_gain(self) -> float:
        # A classifier goes on lowering its loss by growing sure of rows that it already has right.
        return self.guessing_loss * (0.03 if self.model.classes else 0.001)

    def rename(self, names: Sequence[str]) -> None:
        for fit in (self.original, self.standardised):
            fit.names = fit.symbols = tuple(names)

    def _like(self, data: Data, summary: Summary) -> Self:
        fit = type(self)(self.model, data, self.held_out, self.settings, self.terms, summary)
        fit.names, fit.symbols = self.names, self.symbols
        return fit

    def part(self, rows: NDArray[np.intp], held_out: Data | None) -> Self:
        """The same model on some of the rows, which alone set its scaling."""
        data = self.data.only(rows)
        fit = self._like(data, summarise(data, self.terms, self.solvable, ignore_progress))
        fit.held_out, fit.start, fit.rate = held_out, self.original.start, self.original.rate
        return fit

    def refit(
        self, settings: Settings, on_progress: ProgressCallback = ignore_progress
    ) -> "DataFit":
        from gdtui.engine.numerics.problems.build_fit import refit

        return refit(self, settings, on_progress)

    @cached_property
    def standardised(self) -> Self:
        """A penalty then applies to the standardised weights."""
        if self.scaling or not self.can_scale:
            return self
        means, deviations = self.summary.means, self.summary.deviations
        scaled = self._like(self.data, self.summary)
        scaled._unscaled = self
        scaled.scaling = Scaling.standard(means[:-1], deviations[:-1], self.intercept)
        if self.model.weight_size and self.model.loss.of_residuals:
            # Otherwise the last layer's weights would be as large as the target, and no one
            # rate would suit both it and the hidden layers.
            scaled.target_scaling = TargetScaling(float(means[-1]), float(deviations[-1]) or 1.0)
        return scaled

    def sample(self, rows: int) -> Self:
        if self.rows <= rows:
            return self

        def draw() -> Any:
            chosen = np.random.default_rng(0).choice(self.rows, rows, replace=False)
            fit = self.part(chosen, self.held_out)
            fit.scaling, fit.target_scaling = self.scaling, self.target_scaling
            fit._unscaled = self._unscaled and self._unscaled.sample(rows)
            fit.weight = self.weight * self.rows / rows
            return fit

        sampled: Self = self.remember(f"sample of {rows}", draw)
        return sampled

    def to_units(self, points: Vector) -> Vector:
        if not self.scaling:
            return points
        last = self.target_scaling.to_units if self.target_scaling else None
        return each_layer(points, self.model.shapes, self.scaling.to_units, last)

    def from_units(self, params: Vector) -> Vector:
        if not self.scaling:
            return params
        last = self.target_scaling.from_units if self.target_scaling else None
        return each_layer(params, self.model.shapes, self.scaling.from_units, last)

    def starts(self, seed: int) -> Vector | None:
        return self.model.starts(seed)

    @quiet
    def design(self, features: Vector) -> Vector:
        """X for rows of raw features: the ones, the terms, and this fit's scaling."""
        return self._with_ones_and_scaling(self.terms.of(np.asarray(features, dtype=float)))

    def _with_ones_and_scaling(self, columns: Vector) -> Vector:
        x = np.ones((len(columns), self.width), order="F")
        x[:, int(self.intercept) :] = columns
        if self.scaling:
            x -= self.scaling.centres
            x /= self.scaling.spreads
        return x

    @cached_property
    def forward(self) -> Forward:
        """The model's scores, in the target's own units."""
        model, scaling = self.model.forward(), self.target_scaling
        return partial(in_target_units, model=model, **scaling._asdict()) if scaling else model

    def slices(self, rows: int) -> Iterator[slice]:
        """Blocks of rows that are small enough to stay in the processor's cache."""
        return row_blocks(rows, max(map(max, self.model.shapes)), at_least=256)

    @cached_property
    def whole(self) -> tuple[Vector, Targets]:
        """X and the targets, for all the training rows."""
        by_row = self.width > WIDE and not self.solvable
        x = np.empty((self.rows, self.width), order="C" if by_row else "F")
        for rows in self.slices(self.rows):
            x[rows] = self.design(self.data.features[rows])
        return x, self.model.loss.targets(self.data.target)

    @cached_property
    def _blocks(self) -> list[tuple[Vector, Targets]]:
        x, targets = self.whole
        return [(x[rows], targets[rows]) for rows in self.slices(self.rows)]

    def _on_rows(
        self, blocks: list[tuple[Vector, Targets]], weight: float
    ) -> "partial[tuple[float, Vector]]":
        """The function of w that gives the loss and the gradient for these rows."""
        parts = self.forward, self.model.loss.of_rows, self.kinks, self.l2
        return partial(loss_and_gradient, blocks, weight, *parts)

    @cached_property
    def _on_all_rows(self) -> "partial[tuple[float, Vector]]":
        return self._on_rows(self._blocks, self.weight)

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        return self._on_all_rows(w)

    def penalty(self, points: Vector) -> Any:
        """At one point, or at each row of many."""
        absolute = 0.0 if self.kinks is None else np.abs(points).dot(self.kinks)
        return absolute if self.l2 is None else absolute + (points * points).dot(self.l2)

    def evaluate_rows(self, w: Vector, rows: NDArray[np.int64]) -> tuple[float, Vector]:
        (x, y), weight = self.whole, self.weight * self.rows / len(rows)
        return self._on_rows([(x[rows], y[rows])], weight)(w)

    @quiet
    def hessian(self, w: Vector, on_progress: ProgressCallback = ignore_progress) -> Vector:
        assert self.row_hessians
        (x, y), total = self.whole, np.zeros((len(w), len(w)))
        for rows in self.hessian_slices(len(w), on_progress):
            total += self.row_hessians(w, x[rows], y[rows])
        total *= self.weight
        return total if self.ridge is None else total + np.diag(self.ridge)

    def hessian_slices(self, size: int, on_progress: ProgressCallback) -> Iterator[slice]:
        """Blocks large enough for quick matrix products, and small enough to report often."""
        rows = min(max(HESSIAN_BLOCK // size**2, 256), 8_192)
        return row_blocks(self.rows, size // 6 + 1, on_progress, "Finding the best fit", rows)

    @quiet
    def losses(self, points: Vector) -> Vector:
        points = np.asarray(points, dtype=float)
        losses = self.training_losses(points)
        return losses + self.penalty(points) if self.penalties else losses

    def training_losses(self, points: Vector) -> Vector:
        """Less the penalty."""
        return self.weight * self._total_losses(points, self._blocks)

    def held_out_losses(self, points: Vector) -> Vector:
        """Less the penalty."""
        data = self.held_out
        assert data is not None
        blocks = (
            (self.design(data.features[rows]), self.model.loss.targets(data.target[rows]))
            for rows in self.slices(len(data.target))
        )
        return self.row_weight(len(data.target)) * self._total_losses(points, blocks)

    @quiet
    def _total_losses(self, points: Vector, blocks: Iterable[tuple[Vector, Targets]]) -> Vector:
        points = np.asarray(points, dtype=float)
        totals = np.zeros(len(points))
        for x, targets in blocks:
            # A loss makes several arrays as large as the scores, and all must fit in a block.
            for some in row_blocks(len(points), 4 * len(x) * self.model.outputs, at_least=8):
                totals[some] += self._totals(points[some], x, targets)
        return totals

    def _totals(self, points: Vector, x: Vector, y: Targets) -> Vector:
        """The sum of the rows' losses, at each of the points."""
        loss, scores = self.model.loss.of_rows, self.model.scores_at(points, x)
        if scores is None:
            return np.array([loss(self.forward(w, x)[0], y)[0].sum() for w in points])
        totals: Vector = loss(scores, y)[0].sum(axis=1)
        return totals

    @quiet
    def outputs(self, params: Vector, features: Vector) -> Vector:
        """The model's scores: one row for each output."""
        params, features = np.asarray(params, dtype=float), np.asarray(features, dtype=float)
        scores = np.empty((self.model.outputs, len(features)))
        for rows in self.slices(len(features)):
            scores[:, rows] = self.forward(params, self.design(features[rows]))[0]
        return scores

    @quiet
    def chances(self, params: Vector, features: Vector) -> Vector:
        """One row for each example, and one column for each class."""
        return self.model.loss.predict(self.outputs(params, features)).T

    def classify(self, params: Vector, features: Vector) -> NDArray[np.intp]:
        codes: NDArray[np.intp] = self.chances(params, features).argmax(axis=1)
        return codes

    def gets_all_right(self, params: Vector) -> bool:
        return bool((self.classify(params, self.data.features) == self.data.target).all())

    @quiet
    def predict(self, params: Vector, features: Vector) -> Vector:
        """The number; the chance of the second of two classes; or the likeliest of more."""
        if self.model.classes > 2:
            return self.classify(params, features).astype(float)
        predictions: Vector = self.model.loss.predict(self.outputs(params, features))[-1]
        return predictions

    def scores(self, params: Vector) -> dict[str, dict[str, Any]]:
        return scores_of(self, np.asarray(params, dtype=float))
