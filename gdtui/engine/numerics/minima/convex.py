"""The minimum of any smooth convex loss of weighted sums, or proof that it has none."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.core.fitting import Targets
from gdtui.engine.core.line_searches import exact
from gdtui.engine.numerics.linalg.blocks import row_blocks
from gdtui.engine.numerics.linalg.interruptible import interruptible
from gdtui.engine.numerics.linalg.symmetric import Balanced, without
from gdtui.engine.numerics.minima.columns import columns_of, row_space
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.separation import endless_score

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.convex_fit import ConvexFit

Result = TypeVar("Result")
DOING = "Finding the best fit"
LAST_STEP = 1e-6  # of a score; the error after a Newton step this short is about its square
ROUNDING = 1e-9  # a row's margin, as a share of the largest change of any score
FLAT, NO_CURVATURE = 1e-12, 1e-20  # as shares of the largest curvature


def convex_minimum(fit: "ConvexFit", on_progress: ProgressCallback) -> Minimum:
    """Newton's method, with a search along each step that does not simply lower the loss."""
    loss, (x, y), w = fit.model.loss, fit.whole, np.zeros(fit.model.size)
    # The scores are updated, not recomputed, since x·w loses digits when columns are alike.
    scores = np.zeros((loss.outputs, fit.rows))
    if fit.intercept and endless_score(loss, fit.distinct_targets) is not None:
        return Minimum("endless", w, 0.0)  # No penalty holds back the intercept of an empty class.
    # A loss whose slopes are all small may turn within as short a distance, as Huber's does.
    unit = min(np.abs(_at_zero(fit, loss.of_rows)[1]).max(), 1.0)
    columns_of(fit, on_progress)  # This may be slow, so it is done where it can be cancelled.
    height = _height(fit, w, scores)
    harmless_steps, can_escape = 0, _can_escape(fit)
    for _ in range(100 + 10 * len(w)):
        newton, solved = fit.newton_direction(w, on_progress, scores)
        step, change = -newton, fit.forward(-newton, x)[0]
        largest = (np.ptp(change, axis=0) if len(change) > 1 else np.abs(change)).max()
        if largest <= LAST_STEP * unit:
            return _at_rest(fit, w + step, scores, on_progress)
        moved = scores + change
        if can_escape:  # A direction that harms no row lowers the loss for ever.
            least = loss.margins(change, y).min() / largest
            if least > ROUNDING or loss.margins(moved, y).min() > 0:
                return Minimum("endless", w + step, 0.0, helps_all=True)
            # Rows that one step leaves alone by chance are moved by the next.
            harmless_steps = harmless_steps + 1 if least >= -ROUNDING else 0
            if harmless_steps == 2:
                return Minimum("endless", w + step, 0.0)
        lower = _height(fit, w + step, moved)
        if not (solved and lower <= height + 1e-12 * abs(height)):
            along, zero = partial(_along, fit, w, step, scores, change), np.zeros(1)
            share = exact(0, zero, *along(zero), -np.ones(1), evaluate=along)
            step, moved = share * step, scores + share * change
            lower = _height(fit, w + step, moved)
        if lower >= height and np.abs(moved - scores).max() <= 1e-13 * np.abs(scores).max():
            return _at_rest(fit, w, scores, on_progress)  # Only rounding is left.
        w, scores, height = w + step, moved, lower
    return Minimum("unknown", w, height)


def _at_zero(fit: "ConvexFit", function: Callable[[Vector, Targets], Result]) -> Result:
    """What a function of the loss gives for each different target, where every score is 0."""
    y = fit.distinct_targets
    return function(np.zeros((fit.model.outputs, len(y))), fit.model.loss.targets(y))


def _can_escape(fit: "ConvexFit") -> bool:
    """Whether any row's loss can fall for ever, with no penalty to stop it."""
    ends = fit.distinct_targets[[0, -1], None]
    return not fit.penalties and any(endless_score(fit.model.loss, y) is not None for y in ends)


def _height(fit: "ConvexFit", w: Vector, scores: Vector) -> float:
    if fit.large_hessian:
        return fit.visit(w)[0]
    loss, y, blocks = fit.model.loss.of_rows, fit.whole[1], row_blocks(fit.rows, len(scores))
    total = sum(loss(scores[:, rows], y[rows])[0].sum() for rows in blocks)
    return float(fit.weight * total + fit.penalty(w))


def _along(
    fit: "ConvexFit", w: Vector, step: Vector, scores: Vector, change: Vector, shares: Vector
) -> tuple[float, Vector]:
    """The loss at this share of the step, and its slope against the share."""
    w, scores = w + shares * step, scores + shares * change
    losses, slopes = fit.model.loss.of_rows(scores, fit.whole[1])
    slope = fit.weight * np.vdot(slopes, change)
    if fit.ridge is not None:
        slope += fit.ridge * w @ step
    if fit.kinks is not None:
        slope += fit.kinks * np.sign(np.where(w, w, step)) @ step
    return float(fit.weight * losses.sum() + fit.penalty(w)), np.array([slope])


def whitened_step(
    fit: "ConvexFit", w: Vector, scores: Vector, on_progress: ProgressCallback
) -> tuple[Vector, bool]:
    """Newton's step, and whether it truly solves H·d = g.

    It is found on uncorrelated features, where the Hessian keeps its digits.
    """
    model, (x, targets), columns = fit.model, fit.whole, columns_of(fit, on_progress)
    whitener = columns.whitener
    if not (size := model.outputs * whitener.shape[1]):
        return np.zeros(len(w)), True
    alike = not (w.any() or np.ptp(_at_zero(fit, model.loss.curvatures), axis=1).any())
    gradient, hessian = np.zeros(size), np.zeros((size, size))
    if large := fit.large_hessian:
        gradient, hessian = large.gradient(w), hessian if alike else large.at(scores, on_progress)
    for rows in () if large else fit.hessian_slices(size, on_progress):
        white, some = (whitener.T @ x[rows].T).T, scores[:, rows]
        gradient += (model.loss.of_rows(some, targets[rows])[1] @ white).ravel()
        if not alike:
            hessian += model.loss.hessians(some, targets[rows], white)
    if alike:  # Every row curves alike, so the compressed rows give the same sum.
        few = fit.compressed[0] @ whitener
        some = np.zeros((model.outputs, len(few)))
        hessian = model.loss.hessians(some, np.resize(targets[:1], len(few)), few)

    def solve() -> tuple[Vector, bool]:
        slopes, curved = gradient, hessian
        if fit.ridge is not None:
            pull = whitener.T * fit.ridge[: fit.width] / fit.weight
            slopes = gradient + (w.reshape(model.outputs, -1) @ pull.T).ravel()
            curved = hessian + np.kron(np.eye(model.outputs), pull @ whitener)
        curved = _without_shifts(fit, curved)
        if fit.ridge is not None and hessian.any():  # Only the rows give the intercept a curvature.
            with suppress(np.linalg.LinAlgError):
                return np.asarray(np.linalg.solve(curved, slopes), dtype=float), True
        if (
            model.loss.depths
        ):  # Balancing would take a curvature that is only rounding for a real one.
            is_real = curved.diagonal() > NO_CURVATURE * curved.diagonal().max()
            curved = curved * np.outer(is_real, is_real)
        balanced = Balanced.of(curved)
        if balanced is None:
            return np.zeros(size), False
        if balanced.can_solve(slopes) or _can_escape(fit):
            return balanced.shortest_solution(slopes), balanced.can_solve(slopes)
        # Where the loss is straight, go down the slope that no curvature accounts for.
        rest = slopes - curved @ np.linalg.lstsq(curved, slopes)[0]
        return rest if length(rest) > ROUNDING * length(slopes) else slopes, False

    white_step, solved = interruptible(solve, size, on_progress, DOING)
    step = whitener @ white_step.reshape(model.outputs, -1).T
    if (basis := row_space(fit)) is not None:  # outside it, the penalty alone says go to 0
        step += without(basis, w.reshape(model.outputs, -1).T)
    return without(columns.level, step).T.ravel(), solved


def _without_shifts(fit: "ConvexFit", hessian: Vector) -> Vector:
    """Add curvature where all classes' scores shift together, so that no step goes that way."""
    shifts = fit.model.loss.shifts
    if not shifts.size:
        return hessian
    free = np.linalg.qr(columns_of(fit).whitener[fit.unpenalised_columns].T).Q
    firm: Vector = hessian + hessian.diagonal().mean() * np.kron(shifts @ shifts.T, free @ free.T)
    return firm


def _at_rest(fit: "ConvexFit", w: Vector, scores: Vector, on_progress: ProgressCallback) -> Minimum:
    """Newton's steps end at a minimum, and also where some rows' losses are lost in rounding."""
    loss, (x, y), whitener = fit.model.loss, fit.whole, columns_of(fit).whitener
    if fit.penalties or not whitener.size:
        return Minimum("minimum", w, 0.0)
    if (bends := loss.curvatures(scores, y)).min() > FLAT * bends.max():
        return Minimum("minimum", w, 0.0)
    size = len(scores) * whitener.shape[1]
    hessian = np.zeros((size, size))
    for rows in fit.hessian_slices(size, on_progress):
        hessian += loss.hessians(scores[:, rows], y[rows], x[rows] @ whitener)
    values = np.linalg.eigvalsh(_without_shifts(fit, hessian))
    firm = bool(values[0] > FLAT * values[-1])
    is_endless = not firm and _can_escape(fit)
    return Minimum("endless" if is_endless else "minimum", w, 0.0, unique=firm)
