"""Losses on data: linear and logistic regression."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gdtui.engine.linalg.arrays import Vector, quiet, r_factor, row_blocks
from gdtui.engine.linalg.compress import Summary, summarise
from gdtui.engine.objectives.data import Data, parameter_names, powers
from gdtui.engine.objectives.objective import Objective
from gdtui.engine.objectives.scaling import Scaling
from gdtui.errors import InputError
from gdtui.progress_callback import ProgressCallback, ignore_progress
from gdtui.settings import MAX_PARAMETERS

MAX_FEATURE_VALUES = 100_000_000
SMALL_TABLE = 4_096  # up to this many values, X itself is as quick as its R factor


class DataFit(Objective):
    """A model whose prediction for a row x depends on x·w."""

    model: ClassVar[str]

    def __init__(
        self,
        data: Data,
        loss_name: str,
        degree: int,
        intercept: bool,
        summary: Summary,
        scaling: Scaling | None = None,
    ) -> None:
        self.data, self.loss_name, self.degree, self.intercept = data, loss_name, degree, intercept
        self.summary = summary
        self.scaling = scaling  # None in the data's own units
        self.original = self  # the same loss in the data's own units
        self.rows = len(data.target)
        self.weight = {"half-mse": 0.5 / self.rows, "sse": 1.0}.get(loss_name, 1 / self.rows)
        names = parameter_names(data, degree, intercept)
        linear = self.model == "linear"
        rows_visited = min(self.rows, len(names) + 2) if linear else self.rows
        super().__init__(names, quadratic=linear, work=2 * rows_visited * len(names))

    @abstractmethod
    def predict(self, params: Vector, features: Vector) -> Vector: ...

    @abstractmethod
    def batch_gradient(self, w: Vector, rows: NDArray[np.int64]) -> Vector:
        """An estimate of the whole loss's gradient from these rows alone."""

    @quiet
    def design(self, features: Vector) -> Vector:
        """X for raw feature rows: the ones, the powers, and this problem's scaling."""
        columns = powers(np.asarray(features, dtype=float), self.degree)
        return self._finish(columns)

    def _finish(self, columns: Vector) -> Vector:
        x = np.ones((len(columns), len(self.names)), order="F")
        x[:, int(self.intercept) :] = columns
        if self.scaling:
            x -= self.scaling.centres
            x /= self.scaling.spreads
        return x

    @cached_property
    def standardised(self) -> Self:
        """The same loss, as a function of the weights of standardised features."""
        if self.scaling:
            return self
        means, deviations = self.summary.means[:-1], self.summary.deviations[:-1]
        scaling = Scaling.standard(means, deviations, self.intercept)
        scaled = type(self)(
            self.data, self.loss_name, self.degree, self.intercept, self.summary, scaling
        )
        scaled.original = self
        return scaled

    def to_units(self, points: Vector) -> Vector:
        return self.scaling.to_units(points) if self.scaling else points

    def from_units(self, params: Vector) -> Vector:
        return self.scaling.from_units(params) if self.scaling else params

    @cached_property
    def compressed(self) -> tuple[Vector, Vector]:
        """A few rows (A, b) for which |Aw − b| = |Xw − y| at every w."""
        n = len(self.names)
        if self.rows <= n or self.rows * n <= SMALL_TABLE:
            return self.design(self.data.features), np.asarray(self.data.target, dtype=float)
        means, factor, root = self.summary.means, self.summary.factor, np.sqrt(self.rows)
        a = np.zeros((len(factor) + 1, n))
        a[0] = root * self._finish(means[None, :-1])[0]
        a[1:, int(self.intercept) :] = factor[:, :-1]
        if self.scaling:
            a[1:] /= self.scaling.spreads
        return a, np.append(root * means[-1], factor[:, -1])


class Linear(DataFit):
    """J(w) = weight · |Xw − y|²"""

    model = "linear"

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        x, y = self.compressed
        errors = x.dot(w) - y
        return self.weight * float(errors.dot(errors)), 2 * self.weight * errors.dot(x)

    def batch_gradient(self, w: Vector, rows: NDArray[np.int64]) -> Vector:
        x = self.design(self.data.features[rows])
        errors = x.dot(w) - self.data.target[rows]
        gradient: Vector = 2 * self.weight * self.rows / len(rows) * errors.dot(x)
        return gradient

    @quiet
    def hessian(self, w: Vector) -> Vector:
        x, _ = self.compressed
        return self.remember("hessian", lambda: 2 * self.weight * (x.T @ x))

    @quiet
    def losses(self, points: Vector) -> Vector:
        x, y = self.compressed
        if len(x) > len(self.names) + 2:
            factor = self.remember("factor", lambda: r_factor(np.c_[x, y]))
            x, y = factor[:, :-1], factor[:, -1]
        errors = x.dot(np.asarray(points, dtype=float).T)
        errors -= y[:, None]
        losses: Vector = self.weight * np.einsum("ij,ij->j", errors, errors)
        return losses

    @quiet
    def predict(self, params: Vector, features: Vector) -> Vector:
        return self.design(features) @ params


def sigmoid(z: Vector) -> Vector:
    value: Vector = 1 / (1 + np.exp(-z))
    return value


def softplus(z: Vector) -> Vector:
    """log(1 + eᶻ), without overflow."""
    value: Vector = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
    return value


class Logistic(DataFit):
    """J(w) = mean of log(1 + exp(−s·x·w)), the cross-entropy, where s is +1 or −1 by class."""

    model = "logistic"

    @cached_property
    def signed(self) -> Vector:
        """Each row of X times its s, so that a row is classed rightly when row·w > 0."""
        x = np.empty((self.rows, len(self.names)), order="F")
        for which in row_blocks(*x.shape):
            signs = 2.0 * self.data.target[which, None] - 1
            x[which] = signs * self.design(self.data.features[which])
        return x

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        loss, gradient = 0.0, np.zeros(len(w))
        for which in row_blocks(*self.signed.shape):
            x = self.signed[which]
            wrongness = x @ -w
            loss += float(softplus(wrongness).sum())
            gradient -= sigmoid(wrongness) @ x
        return loss / self.rows, gradient / self.rows

    def batch_gradient(self, w: Vector, rows: NDArray[np.int64]) -> Vector:
        x = self.signed[rows]
        return sigmoid(x @ -w) @ x / -len(rows)

    @quiet
    def hessian(self, w: Vector) -> Vector:
        total = np.zeros((len(w), len(w)))
        for which in row_blocks(self.rows, len(w), at_least=1024):
            x = self.signed[which]
            weighted = x * (0.5 / np.cosh(x @ w / 2))[:, None]  # √(p(1 − p)) for each row
            total += weighted.T @ weighted
        return total / self.rows

    @quiet
    def curvature(self, w: Vector, axis: int) -> float:
        weighted = self.signed[:, axis] * 0.5 / np.cosh(self.signed @ w / 2)
        return float(weighted @ weighted) / self.rows

    @quiet
    def losses(self, points: Vector) -> Vector:
        negated = -np.asarray(points, dtype=float)
        total = np.zeros(len(negated))
        for which in row_blocks(self.rows, max(len(negated), 1), at_least=8):
            total += softplus(negated @ self.signed[which].T).sum(axis=1)
        return total / self.rows

    @quiet
    def predict(self, params: Vector, features: Vector) -> Vector:
        return sigmoid(self.design(features) @ params)


def data_fit(
    data: Data,
    model: str = "linear",
    loss: str = "mse",
    degree: int = 1,
    intercept: bool = True,
    on_progress: ProgressCallback = ignore_progress,
) -> DataFit:
    rows, parameters = len(data.target), data.features.shape[1] * degree + intercept
    if rows == 0:
        raise InputError("There are no rows to fit. Give at least one row of numbers.")
    if parameters == 0:
        raise InputError("There is nothing to fit. Name a feature with --x, or keep the intercept.")
    if parameters > MAX_PARAMETERS:
        raise InputError(
            f"{parameters:,} parameters are past the limit of {MAX_PARAMETERS:,}. "
            "Choose fewer columns with --x, or a lower --degree."
        )
    if rows * (parameters - intercept) > MAX_FEATURE_VALUES:
        raise InputError(
            f"{rows:,} rows of {parameters - intercept:,} features are past the limit of "
            "100 million feature values. Use fewer rows or columns, or a lower --degree."
        )
    summary = summarise(data, degree, on_progress)
    if not np.isfinite([summary.means, summary.deviations]).all():
        remedy = "a lower --degree" if degree > 1 else "larger units"
        raise InputError(f"These values are too large to compute with. Use {remedy}.")
    if model == "logistic":
        return Logistic(data, "cross-entropy", degree, intercept, summary)
    return Linear(data, loss, degree, intercept, summary)
