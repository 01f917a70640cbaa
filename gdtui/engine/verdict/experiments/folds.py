"""Cross-validation: each part of the rows is held out in turn, and the others are fitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.scores import error_scores, finite_or_none
from gdtui.engine.numerics.runs.descent import run
from gdtui.settings import Settings


def folds_of(fit: DataFit) -> Iterator[DataFit]:
    """Dealing the rows out class by class gives each fold its share of every class."""
    folds, order = fit.settings.folds or 0, _shuffled(fit)
    if fit.model.classes:
        order = order[np.argsort(fit.data.target[order], kind="stable")]
    fold_of_row = np.argsort(order) % folds
    for fold in range(folds):
        held = fold_of_row == fold
        yield fit.part(np.flatnonzero(~held), fit.data.only(np.flatnonzero(held)))


def first_rows(fit: DataFit, rows: int) -> DataFit:
    """The fit to so many of its rows. More rows include fewer, and classes keep their shares."""
    order = _shuffled(fit)
    if fit.model.classes:
        classes, shares = fit.data.target[order], np.empty(fit.rows)
        for code in range(fit.model.classes):
            own = classes == code
            shares[own] = np.linspace(0, 1, np.count_nonzero(own), endpoint=False)
        order = order[np.argsort(shares, kind="stable")]
    return fit.part(np.sort(order[:rows]), fit.held_out)


def _shuffled(fit: DataFit) -> NDArray[np.intp]:
    return np.random.default_rng(fit.settings.seed).permutation(fit.rows)


def fold_scores(fit: DataFit, settings: Settings, on_progress: ProgressCallback) -> dict[str, Any]:
    """The mean of each score over the held-out folds, at the end of each fold's own run."""

    def find() -> dict[str, Any]:
        found: list[dict[str, Any]] = []

        def of_all_folds(doing: str, fraction: float) -> None:
            on_progress("Cross-validating", len(found) / (fit.settings.folds or 1))

        for fold in folds_of(fit):
            descent = run(fold, settings, of_all_folds)
            space = descent.plan.space
            assert isinstance(space, DataFit)
            found.append(space.scores(descent.last_point)["test"])
        return _combined(fit, found)

    return fit.remember(frozenset({"folds", settings}), find)  # A tuple would soon be forgotten.


@quiet
def _combined(fit: DataFit, found: list[dict[str, Any]]) -> dict[str, Any]:
    """RMSE and R² come from the mean of the squared errors, since a fold may have only one row."""

    def values(name: str) -> Vector:
        return np.array([scores[name] for scores in found], float)

    loss = finite_or_none(values("loss").mean())
    if fit.model.classes:
        confusion = values("confusion").sum(axis=0).astype(int).tolist()
        return {"loss": loss, "accuracy": float(values("accuracy").mean()), "confusion": confusion}
    mean_square = np.mean(values("rmse") ** 2)
    return {"loss": loss, **error_scores(mean_square, fit.summary.deviations[-1] ** 2)}
