"""The minimum of a logistic or softmax loss, or proof that the classes separate and it has none."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, row_blocks
from gdtui.engine.numerics.linalg.interruptible import interruptible
from gdtui.engine.numerics.linalg.symmetric import Balanced, without
from gdtui.engine.numerics.minima.columns import columns_of, row_space
from gdtui.engine.numerics.minima.minimum import Kind

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.convex_fit import ConvexFit

DOING = "Finding the best fit"
LARGE_HESSIAN = 100_000_000  # multiply-adds
CERTAIN = 25  # at this margin, a row's loss is lost in the rounding of the others


def best_classifier(fit: "ConvexFit", on_progress: ProgressCallback) -> tuple[Kind, Vector, float]:
    """Newton's method, with each step halved until the loss falls. Returns the loss too."""
    model, (x, targets) = fit.model, fit.whole
    w = np.zeros(model.size)
    # The scores are updated, not recomputed, since x·w loses digits when columns are alike.
    scores = model.scores(w, x)
    loss = fit.weight * fit.rows * math.log(model.classes)
    can_separate = not fit.penalties
    if fit.intercept and not np.bincount(fit.data.target.astype(int), None, model.classes).all():
        return "endless", w, 0.0  # the intercept of a class with no rows falls for ever
    for _ in range(100):
        step = -fit.newton_direction(w, on_progress, scores)[0]
        change = model.scores(step, x)
        largest = (np.ptp(change, axis=0) if len(change) > 1 else np.abs(change)).max()
        if largest <= 1e-6:  # the error after this step is about its square
            settled = not can_separate or _is_stiff(fit, scores, on_progress)
            return "minimum" if settled else "endless", w + step, loss
        # A direction that harms no row lowers the loss for ever.
        if can_separate and model.margins(change, targets).min() >= -1e-9 * largest:
            return "endless", w + step, 0.0
        moved = scores + change
        if can_separate and model.margins(moved, targets).min() > 0:
            return "endless", w + step, 0.0
        for _ in range(40):
            if (lower := _loss(fit, w + step, moved)) <= loss * (1 + 1e-12) + 1e-15:
                break
            step, change = step / 2, change / 2
            moved = scores + change
        w, scores, loss = w + step, moved, lower
    return "endless" if can_separate else "unknown", w, loss


def hessian_blocks(rows: int, size: int, on_progress: ProgressCallback) -> Iterator[slice]:
    """Blocks large enough for quick matrix products, and small enough to report often."""
    return row_blocks(rows, size // 6 + 1, on_progress, DOING, at_least=256)


def _loss(fit: "ConvexFit", w: Vector, scores: Vector) -> float:
    targets, blocks = fit.whole[1], row_blocks(fit.rows, len(scores))
    total = sum(fit.model.row_losses(scores[:, rows], targets[rows]).sum() for rows in blocks)
    return fit.weight * float(total) + fit.penalty(w)


def classifier_step(
    fit: "ConvexFit", w: Vector, scores: Vector, on_progress: ProgressCallback
) -> tuple[Vector, bool]:
    """Newton's step, and whether it truly solves H·d = g.

    It is found on uncorrelated features, where the Hessian keeps its digits.
    """
    model, (x, targets), columns = fit.model, fit.whole, columns_of(fit, on_progress)
    whitener = columns.whitener
    if not (size := model.outputs * whitener.shape[1]):
        return np.zeros(len(w)), True
    precision = _hessian_precision(fit, on_progress)
    gradient, hessian = np.zeros(size), np.zeros((size, size))
    for rows in hessian_blocks(fit.rows, size, on_progress):
        white, some = (whitener.T @ x[rows].T).T, scores[:, rows]
        gradient += (model.loss_and_slopes(some, targets[rows])[1] @ white).ravel()
        if w.any():
            hessian += model.hessian(np.asarray(some, precision), np.asarray(white, precision))
    if not w.any():  # Every row curves alike, so the compressed rows give the same sum.
        few = fit.compressed[0] @ whitener
        hessian = model.hessian(np.zeros((model.outputs, len(few))), few)

    def solve() -> tuple[Vector, bool]:
        if fit.ridge is None:
            balanced = Balanced.of(_without_shifts(fit, hessian))
            if balanced is None:
                return np.zeros(size), False
            return balanced.shortest_solution(gradient), balanced.can_solve(gradient)
        pull = whitener.T * fit.ridge[: fit.width] / fit.weight
        slopes = gradient + (w.reshape(model.outputs, -1) @ pull.T).ravel()
        firm = _without_shifts(fit, hessian + np.kron(np.eye(model.outputs), pull @ whitener))
        try:
            return np.asarray(np.linalg.solve(firm, slopes), dtype=float), True
        except np.linalg.LinAlgError:  # every row is so certain that the intercept has no curvature
            return np.zeros(size), False

    white_step, solved = interruptible(solve, size, on_progress, DOING)
    step = whitener @ white_step.reshape(model.outputs, -1).T
    if (basis := row_space(fit)) is not None:  # outside it, the penalty alone says go to 0
        step += without(basis, w.reshape(model.outputs, -1).T)
    return without(columns.level, step).T.ravel(), solved


def _hessian_precision(fit: "ConvexFit", on_progress: ProgressCallback) -> Any:
    """Single precision halves the time of a large Hessian. The gradient alone sets the answer.

    It is safe only if the ridge's curvature is far above its rounding.
    """
    if fit.ridge is None or fit.rows * fit.model.size**2 < LARGE_HESSIAN or fit.rows < fit.width:
        return np.float64
    steepest = fit.steepest_spectrum(on_progress).steepest
    return np.float32 if fit.ridge.max() > 1e-5 * steepest else np.float64


def _without_shifts(fit: "ConvexFit", hessian: Vector) -> Vector:
    """Add curvature where all classes' scores shift together, so that no step goes that way."""
    shifts = fit.model.shifts
    if not shifts.size:
        return hessian
    free = np.linalg.qr(columns_of(fit).whitener[fit.unpenalised_columns].T).Q
    firm: Vector = hessian + hessian.diagonal().mean() * np.kron(shifts @ shifts.T, free @ free.T)
    return firm


def _is_stiff(fit: "ConvexFit", scores: Vector, on_progress: ProgressCallback) -> bool:
    """Whether the rows that are still in doubt pin down every parameter.

    If not, the steps ended only because the other rows' losses were lost in rounding.
    """
    model, (x, targets), whitener = fit.model, fit.whole, columns_of(fit).whitener
    if model.margins(scores, targets).max() < CERTAIN:
        return True
    # With these scores, a row curves fully between the classes in doubt, and not at all otherwise.
    lead = scores.max(axis=0) - scores if len(scores) > 1 else np.abs(scores)
    in_doubt = np.where(lead < CERTAIN, 0.0, -np.inf)
    size = model.outputs * whitener.shape[1]
    gram = np.zeros((size, size))
    for rows in hessian_blocks(fit.rows, size, on_progress):
        gram += model.hessian(in_doubt[:, rows], x[rows] @ whitener)
    values = np.linalg.eigvalsh(_without_shifts(fit, gram))
    return bool(values[0] > 1e-14 * values[-1])
