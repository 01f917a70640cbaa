"""Overfitting: the training rows are fitted, and a looser fit does far better on the others."""

import math
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.verdict.advice.choose import PATIENCE
from gdtui.engine.verdict.advice.switching import CHOSEN_RATE, FINISHERS, only_changes, switch
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import has_converged
from gdtui.engine.verdict.experiments.held_out import (
    QUICK_HESSIAN,
    HeldOutPoint,
    held_out_axes,
    held_out_curve,
    held_out_point,
    penalty_name,
    refitted,
    strengths,
)
from gdtui.engine.verdict.experiments.trials import tried
from gdtui.engine.verdict.finding import Advice, Fix
from gdtui.settings.parts import PENALTIES

MUCH_WORSE = 1.5  # times the held-out loss
NOTICEABLE_CROSS_ENTROPY = 0.1  # it raises a typical row's chance by a tenth
NOTICEABLE_ERROR = 1e-9  # of the loss of guessing; a smaller gain may be rounding
MOST_WORK = 2_000_000_000  # multiply-adds for one fit; the test takes about ten fits
PAST_THE_BEST = 1.1  # times the lowest held-out loss on a curve


class Overfit(NamedTuple):
    train: float
    test: float
    advice: Advice  # with its held-out loss


def can_overfit(seen: Evidence) -> bool:
    """Whether the run has ended, has held-out rows, and is quick enough to repeat."""
    fit = seen.space
    if not (seen.final and isinstance(fit, DataFit) and fit.held_out):
        return False
    work = fit.hessian_work if fit.solvable else seen.step * seen.plan.step_cost
    return fit.squared or work <= MOST_WORK


def find_overfit(seen: Evidence) -> Overfit | None:
    """The advice is the lowest point on any curve of the holdout view, and it has been run."""
    fit = seen.space
    assert isinstance(fit, DataFit) and fit.held_out
    now = held_out_point(seen.step, fit, seen.w, {})
    # The sum of squared errors grows with the rows, so compare like with like.
    held_out = len(fit.held_out.target)
    rows_ratio = fit.row_weight(held_out) * held_out / (fit.weight * fit.rows)
    as_good = _perfect_held_out_loss(fit) + (now.train - fit.least_loss) * rows_ratio
    if not (now.train < fit.guessing_loss and _much_worse(fit, now.test, as_good)):
        return None
    report, seen = seen.on_progress, copy(seen)
    seen.on_progress = lambda doing, fraction: report("Testing for overfitting", fraction)
    axes = (axis for axis in held_out_axes(fit) if axis != "rows")
    shown = [held_out_curve(seen.descent, axis, seen.on_progress) for axis in axes]
    for curves in (shown, [_other_penalty(seen, fit, name) for name in PENALTIES]):
        if advice := _best_remedy(seen, fit, now, curves):
            return Overfit(now.train, now.test, advice)
    return None


def _best_remedy(
    seen: Evidence, fit: DataFit, now: HeldOutPoint, curves: list[Iterator[HeldOutPoint]]
) -> Advice | None:
    gains = [[each for each in curve if _much_worse(fit, now.test, each.test)] for curve in curves]
    # A point that also fits the training rows better shows only that this run is unfinished.
    if not any(point.train >= now.train for curve in gains for point in curve):
        return None
    best, lowest = None, math.inf
    for point in sorted((min(curve, key=_test) for curve in gains if curve), key=_test):
        for fix in _ways_to_run(seen, fit, point.change) if point.test < lowest else ():
            loss = _held_out_loss_with(seen, fix)
            if loss is not None and loss < lowest and _much_worse(fit, now.test, loss):
                best, lowest = Advice(fix, loss), loss
                break
    return best


def _test(point: HeldOutPoint) -> float:
    return point.test


def _perfect_held_out_loss(fit: DataFit) -> float:
    held_out = fit.held_out
    assert held_out
    return fit.remember("least held-out loss", lambda: fit.least_loss_on(held_out))


def _much_worse(fit: DataFit, loss: float, other: float) -> bool:
    """Of two held-out losses. Each counts from that of perfect predictions, which may not be 0."""
    perfect = _perfect_held_out_loss(fit)
    rounding = NOTICEABLE_ERROR * (fit.guessing_loss - fit.least_loss)
    noticeable = NOTICEABLE_CROSS_ENTROPY if fit.model.classes else rounding
    return loss - other > max((MUCH_WORSE - 1) * (other - perfect), noticeable)


def _other_penalty(seen: Evidence, fit: DataFit, name: str) -> Iterator[HeldOutPoint]:
    """When few of many features matter, the lasso helps where the ridge does not."""
    if name == penalty_name(fit) or not fit.solvable or fit.hessian_work > QUICK_HESSIAN:
        return
    # Weak penalties are the slowest to solve, so begin with the strongest, and stop past the best.
    lowest = math.inf
    for value in reversed(strengths(fit, name)):
        if point := refitted(seen.descent, {name: value}, value, seen.on_progress):
            yield point
            if point.test > PAST_THE_BEST * lowest:
                return
            lowest = min(lowest, point.test)


def _ways_to_run(seen: Evidence, fit: DataFit, change: Fix) -> Iterator[Fix]:
    """The change alone; and then with whatever else it needs in order to converge."""
    given = seen.plan.settings
    yield only_changes(given, change | {"epochs": None} if "steps" in change else change)
    if fit.solvable and "steps" not in change:
        change = change | {"steps": None, "stop": None}
        if given.alpha is not None:  # Without α, gdtui would standardise, and change the answer.
            change["scale"] = seen.plan.scaled
        yield only_changes(given, change | CHOSEN_RATE)
        yield from (only_changes(given, switch(choice) | change) for choice in FINISHERS)


def _held_out_loss_with(seen: Evidence, fix: Fix) -> float | None:
    """None unless the run ends in time, and converges if it has a minimum to converge to."""
    trial = tried(seen, seen.plan.settings.changed(fix), max(seen.step, PATIENCE), MOST_WORK)
    if trial is None or not trial.done or not isinstance(fit := trial.plan.space, DataFit):
        return None
    stops_early = fix.keys() <= {"steps", "epochs"}
    if fit.solvable and not stops_early and not has_converged(trial, seen.on_progress):
        return None
    return held_out_point(trial.steps, fit, trial.last_point, fix).test
