"""How well a fit predicts some rows, in the terms that reports use."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.data import Data
from gdtui.engine.core.losses.loss import Loss

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.data_fit import DataFit


def scores_of(fit: "DataFit", params: Vector) -> dict[str, dict[str, Any]]:
    scores = {"train": _scores_on(fit, fit.data, params, fit.training_losses(params[None])[0])}
    if fit.held_out:
        scores["test"] = _scores_on(fit, fit.held_out, params, fit.held_out_losses(params[None])[0])
    return scores


@quiet
def _scores_on(fit: "DataFit", data: Data, params: Vector, loss: float) -> dict[str, Any]:
    """`loss` is that of these rows, less the penalty. A score that is not finite is None."""
    rows, classes = len(data.target), fit.model.classes
    if classes:
        pairs = data.target.astype(np.intp) * classes + fit.classify(params, data.features)
        confusion = np.bincount(pairs, minlength=classes**2).reshape(classes, classes)
        accuracy = int(confusion.trace()) / rows
        return {"loss": finite_or_none(loss), "accuracy": accuracy, "confusion": confusion.tolist()}
    if fit.model.loss.quadratic:  # The loss already holds the squared errors of the predictions.
        mean_square = np.float64(loss) / (fit.row_weight(rows) * rows)
    else:
        mean_square = np.float64(np.mean((fit.predict(params, data.features) - data.target) ** 2))
    # Either way, it is exactly 0 if the target is constant.
    known = data is fit.data
    variance = fit.summary.deviations[-1] ** 2 if known else np.var(data.target - data.target[0])
    return {"loss": finite_or_none(loss), **error_scores(mean_square, variance)}


def error_scores(mean_square: np.floating, variance: float) -> dict[str, float | None]:
    return {
        "rmse": finite_or_none(np.sqrt(mean_square)),
        "r2": finite_or_none(1 - mean_square / variance),
    }


def finite_or_none(value: float | np.floating) -> float | None:
    return float(value) if math.isfinite(value) else None


def best_scores(loss: Loss, y: Vector, one_score: bool) -> Vector:
    """Each row's best score, or the one that is best for all, by bisection on the slope."""
    reach = np.full((1, len(y)), np.arcsinh(1e3 * (1 + np.abs(y).max())))
    low, high, targets = -reach, reach, loss.targets(y)
    for _ in range(60):
        middle = (low + high) / 2
        slopes = loss.of_rows(np.sinh(middle), targets)[1]
        falling = slopes.sum() < 0 if one_score else slopes < 0
        low, high = np.where(falling, middle, low), np.where(falling, high, middle)
    scores: Vector = np.sinh(high)
    return scores
