"""The loss of a model on rows of data, with its penalties."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet, row_blocks
from gdtui.engine.core.models.model import Model, Targets
from gdtui.engine.numerics.linalg.compress import Summary, summarise
from gdtui.engine.numerics.problems.data import Data
from gdtui.engine.numerics.problems.fit_code import fit_code
from gdtui.engine.numerics.problems.layers import Layer, layers_of
from gdtui.engine.numerics.problems.names import parameter_names
from gdtui.engine.numerics.problems.penalised import penalised_weights, penalties_in, total
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.engine.numerics.problems.scaling import Scaling, TargetScaling, each_layer
from gdtui.engine.numerics.problems.scores import scores_of
from gdtui.engine.numerics.problems.terms import Terms
from gdtui.settings import Settings

MAX_FEATURE_VALUES = 100_000_000
NOISE_ROWS = 256


class DataFit(Problem):
    """J(w) = weight · Σ (each row's loss) + the penalties. `data_fit` builds one."""

    has_hessian = False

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
        self.summary, self.intercept = summary, settings.intercept is not False
        self.rows, self.width = len(data.target), self.intercept + len(terms.names)
        self.loss_name = "cross-entropy" if model.classes else settings.loss or "mse"
        self.weight = self.row_weight(self.rows)
        self._unscaled: Self | None = None
        self.scaling: Scaling | None = None
        self.target_scaling: TargetScaling | None = None

        self.penalised = penalised_weights(model, self.intercept)
        self.penalties = penalties_in(settings, self.penalised)
        self.ridge = total([penalty.curvatures for penalty in self.penalties])
        self.kinks = total([penalty.kinks for penalty in self.penalties])
        self.scaling_matters = bool(self.penalties)

        names, symbols = parameter_names(model, terms.names, data.target_name, self.intercept)
        rows_visited = min(self.rows, self.width + 2) if model.quadratic else self.rows
        quadratic = model.quadratic and self.kinks is None
        super().__init__(names, quadratic, work=2 * rows_visited * model.size)
        self.symbols = symbols

    @property
    def convex(self) -> bool:
        return self.model.convex

    @property
    def original(self) -> Self:
        """The same fit in the data's own units."""
        return self._unscaled or self

    @property
    def usual_rate(self) -> float:
        # Features that move together add up their curvatures.
        overlap = self.summary.largest_correlation if self.model.classes else 1.0
        scale = self.weight * self.rows * self.loss_units * max(overlap / 4, 1.0)
        return self.model.usual_rate / scale

    @cached_property
    def guessing_loss(self) -> float:
        if not self.model.classes:
            return self.weight * self.rows * float(self.summary.deviations[-1] ** 2)
        shares = np.unique_counts(self.data.target).counts / self.rows
        return float(-shares @ np.log(shares))

    @property
    def small_gain(self) -> float:
        # A classifier goes on lowering its loss by growing sure of rows that it already has right.
        return self.guessing_loss * (0.03 if self.model.classes else 0.001)

    def row_weight(self, rows: int) -> float:
        """What each of so many rows counts for in the loss."""
        return {"half-mse": 0.5 / rows, "sse": 1.0}.get(self.loss_name, 1 / rows)

    def rename(self, names: Sequence[str]) -> None:
        for fit in (self.original, self.standardised):
            fit.names = fit.symbols = tuple(names)

    def _like(self, data: Data, summary: Summary) -> Self:
        fit = type(self)(self.model, data, self.held_out, self.settings, self.terms, summary)
        fit.names, fit.symbols = self.names, self.symbols
        return fit

    def refit(
        self, settings: Settings, on_progress: ProgressCallback = ignore_progress
    ) -> "DataFit":
        from gdtui.engine.numerics.problems.build_fit import refit

        return refit(self, settings, on_progress)

    @cached_property
    def standardised(self) -> Self:
        """A penalty then applies to the standardised weights."""
        if self.scaling:
            return self
        means, deviations = self.summary.means, self.summary.deviations
        scaled = self._like(self.data, self.summary)
        scaled._unscaled = self
        scaled.scaling = Scaling.standard(means[:-1], deviations[:-1], self.intercept)
        if self.model.hidden and not self.model.classes:
            # Otherwise the last layer's weights would be as large as the target, and no one
            # rate would suit both it and the hidden layers.
            scaled.target_scaling = TargetScaling(float(means[-1]), float(deviations[-1]) or 1.0)
        return scaled

    def sample(self, rows: int) -> Self:
        """An estimate of the same loss from at most this many rows."""
        if self.rows <= rows:
            return self

        def draw() -> Any:
            few = self.data.only(np.random.default_rng(0).choice(self.rows, rows, replace=False))
            fit = self._like(few, summarise(few, self.terms, ignore_progress))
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

    def default_start(self, seed: int) -> Vector | None:
        return self.model.start(seed)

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

    def targets(self, y: Vector) -> Targets:
        scaling = self.target_scaling
        return self.model.targets((y - scaling.centre) / scaling.spread if scaling else y)

    @property
    def loss_units(self) -> float:
        """What turns the loss on a scaled target back into the loss on the target itself."""
        return self.target_scaling.spread**2 if self.target_scaling else 1.0

    def slices(self, rows: int) -> Iterator[slice]:
        """Blocks of rows that are small enough to stay in the processor's cache."""
        return row_blocks(rows, max(map(max, self.model.shapes)), at_least=256)

    @cached_property
    def whole(self) -> tuple[Vector, Targets]:
        """X and the targets, for all the training rows."""
        x = np.empty((self.rows, self.width), order="F")
        for rows in self.slices(self.rows):
            x[rows] = self.design(self.data.features[rows])
        return x, self.targets(self.data.target)

    @cached_property
    def _blocks(self) -> list[tuple[Vector, Targets]]:
        x, targets = self.whole
        return [(x[rows], targets[rows]) for rows in self.slices(self.rows)]

    @cached_property
    def _first_and_rest(self) -> tuple[Vector, Targets, float, list[tuple[Vector, Targets]]]:
        return *self._blocks[0], self.weight * self.loss_units, self._blocks[1:]

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        x, targets, weight, rest = self._first_and_rest
        loss, gradient = self.model.loss_and_gradient(w, x, targets, weight)
        for x, targets in rest:
            more_loss, more_gradient = self.model.loss_and_gradient(w, x, targets, weight)
            loss += more_loss
            gradient += more_gradient
        if self.penalties:
            loss += self.penalty(w)
            if self.ridge is not None:
                gradient += self.ridge * w
        return loss, gradient

    def penalty(self, w: Vector) -> float:
        return sum((float(penalty.value(w)) for penalty in self.penalties), 0.0)

    def batch_gradient(self, w: Vector, rows: NDArray[np.int64]) -> Vector:
        if self.model.quadratic and self.rows * self.width > MAX_FEATURE_VALUES // 100:
            # The full loss needs only the R factor, so a copy of a large X is not worth keeping.
            x, targets = self.design(self.data.features[rows]), self.targets(self.data.target[rows])
        else:
            x, targets = self.whole[0][rows], self.whole[1][rows]
        weight = self.weight * self.loss_units * self.rows / len(rows)
        gradient = self.model.loss_and_gradient(w, x, targets, weight)[1]
        return gradient if self.ridge is None else gradient + self.ridge * w

    @quiet
    def gradient_noise(self, w: Vector) -> Vector:
        rows = np.random.default_rng(0).choice(self.rows, min(self.rows, NOISE_ROWS), replace=False)
        variances: Vector = np.var([self.batch_gradient(w, row) for row in rows[:, None]], axis=0)
        return variances

    def hessian(self, w: Vector) -> Vector:
        raise TypeError("this fit has no Hessian; ask has_hessian first")

    @quiet
    def losses(self, points: Vector) -> Vector:
        points = np.asarray(points, dtype=float)
        losses = self.training_losses(points)
        for penalty in self.penalties:
            losses += penalty.value(points)
        return losses

    def training_losses(self, points: Vector) -> Vector:
        """Less the penalty."""
        return self.weight * self._total_losses(points, self._blocks)

    def held_out_losses(self, points: Vector) -> Vector:
        """Less the penalty."""
        data = self.held_out
        assert data is not None
        blocks = (
            (self.design(data.features[rows]), self.targets(data.target[rows]))
            for rows in self.slices(len(data.target))
        )
        return self.row_weight(len(data.target)) * self._total_losses(points, blocks)

    @quiet
    def _total_losses(self, points: Vector, blocks: Iterable[tuple[Vector, Targets]]) -> Vector:
        points = np.asarray(points, dtype=float)
        totals = np.zeros(len(points))
        for x, targets in blocks:
            for some in row_blocks(len(points), len(x) * self.model.outputs, at_least=8):
                totals[some] += self.model.total_losses(points[some], x, targets)
        return self.loss_units * totals

    @quiet
    def outputs(self, params: Vector, features: Vector) -> Vector:
        """The model's scores: one row for each output, in the target's own units."""
        params, features = np.asarray(params, dtype=float), np.asarray(features, dtype=float)
        scores = np.empty((self.model.outputs, len(features)))
        for rows in self.slices(len(features)):
            scores[:, rows] = self.model.scores(params, self.design(features[rows]))
        scaling = self.target_scaling
        return scaling.centre + scaling.spread * scores if scaling else scores

    @quiet
    def chances(self, params: Vector, features: Vector) -> Vector:
        """One row for each example, and one column for each class."""
        return self.model.chances(self.outputs(params, features)).T

    def classify(self, params: Vector, features: Vector) -> NDArray[np.intp]:
        codes: NDArray[np.intp] = self.chances(params, features).argmax(axis=1)
        return codes

    def gets_all_right(self, params: Vector) -> bool:
        return bool((self.classify(params, self.data.features) == self.data.target).all())

    def predict(self, params: Vector, features: Vector) -> Vector:
        """The number; the chance of the second of two classes; or the likeliest of more."""
        if self.model.classes > 2:
            return self.classify(params, features).astype(float)
        if self.model.classes:
            return self.chances(params, features)[:, 1]
        numbers: Vector = self.outputs(params, features)[0]
        return numbers

    def scores(self, params: Vector) -> dict[str, dict[str, Any]]:
        return scores_of(self, np.asarray(params, dtype=float))

    def layers(self, params: Vector, features: Vector | None = None) -> list[Layer]:
        return layers_of(self, np.asarray(params, dtype=float), features)

    def code(self) -> str:
        return fit_code(self)
