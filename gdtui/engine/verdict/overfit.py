"""Overfitting: a simpler model, a penalty or an earlier stop fits the held-out rows much better."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.runs.choices import round_down
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import has_converged
from gdtui.engine.verdict.experiments.held_out import (
    HeldOutPoint,
    held_out_axes,
    held_out_point,
    penalty_name,
    refitted,
    spaced_steps,
    strengths,
)
from gdtui.engine.verdict.finding import Fix
from gdtui.engine.verdict.switching import FINISHERS, only_changes, steady, switch
from gdtui.engine.verdict.trials import tried
from gdtui.settings import Settings
from gdtui.settings.parts import PENALTIES

MUCH_WORSE = 1.5  # times the held-out loss
NOTICEABLE_CROSS_ENTROPY = 0.1  # it raises a typical row's chance by a tenth
NOTICEABLE_ERROR = 1e-9  # of the loss of guessing; a smaller gain may be rounding
QUICK_HESSIAN = 20_000_000  # multiply-adds


class Overfit(NamedTuple):
    train: float
    test: float
    fix: Fix
    better: float  # the held-out loss with the fix


def can_overfit(seen: Evidence) -> bool:
    """Whether the question applies: the run has ended, and there are held-out rows."""
    return seen.final and bool(held_out_axes(seen.space))


def find_overfit(seen: Evidence) -> Overfit | None:
    """The fix has been run, and its held-out loss measured."""
    fit = seen.space
    assert isinstance(fit, DataFit) and fit.held_out
    now = held_out_point(seen.step, fit, seen.w, {})
    # The sum of squared errors grows with the rows, so compare like with like.
    held_out = len(fit.held_out.target)
    rows_ratio = fit.row_weight(held_out) * held_out / (fit.weight * fit.rows)
    if not _much_worse(fit, now.test, now.train * rows_ratio):
        return None
    # For a network, an earlier stop comes first, because each penalty takes a whole run to try.
    convex = (_simpler, _penalised, _earlier, _penalised_another_way)
    kinds = convex if fit.solvable else (_earlier, _penalised)
    for candidates in kinds:
        # One that also fits the training rows better shows only that this run is unfinished.
        tighter = [point for point in candidates(seen, fit) if point.train >= now.train]
        best = min(tighter, key=lambda point: point.test, default=None)
        if best is None or not _much_worse(fit, now.test, best.test):
            continue
        for fix in _ways_to_run(seen, fit, best.change):
            better = _held_out_loss_with(seen, fix)
            if better is not None and _much_worse(fit, now.test, better):
                return Overfit(now.train, now.test, fix, better)
    return None


def _much_worse(fit: DataFit, loss: float, other: float) -> bool:
    least = NOTICEABLE_CROSS_ENTROPY if fit.model.classes else NOTICEABLE_ERROR * fit.guessing_loss
    return loss > max(MUCH_WORSE * other, other + least)


def _simpler(seen: Evidence, fit: DataFit) -> Iterator[HeldOutPoint]:
    for degree in range(1, min(fit.degree, 16)):
        if point := refitted(seen.descent, {"degree": degree}, degree, seen.on_progress):
            yield point


def _penalised(seen: Evidence, fit: DataFit) -> Iterator[HeldOutPoint]:
    return _stronger(seen, fit, penalty_name(fit))


def _penalised_another_way(seen: Evidence, fit: DataFit) -> Iterator[HeldOutPoint]:
    """When few of many features matter, the lasso helps where the ridge does not."""
    if fit.rows * fit.model.size**2 <= QUICK_HESSIAN:
        for name in PENALTIES:
            if name != penalty_name(fit):
                yield from _stronger(seen, fit, name)


def _stronger(seen: Evidence, fit: DataFit, name: str) -> Iterator[HeldOutPoint]:
    stronger = [value for value in strengths(fit, name) if value > getattr(fit.settings, name)]
    # Weak penalties are the slowest to solve, so begin with the strongest, and stop past the best.
    lowest = math.inf
    for value in reversed(stronger if fit.solvable else stronger[-3:-1]):
        if point := refitted(seen.descent, {name: value}, value, seen.on_progress):
            yield point
            if point.test > 1.1 * lowest:
                return
            lowest = min(lowest, point.test)


def _earlier(seen: Evidence, fit: DataFit) -> Iterator[HeldOutPoint]:
    steps = {int(round_down(step)) for step in spaced_steps(seen.step) if 0 < step < seen.step}
    for step in sorted(steps):
        seen.on_progress("Testing on the held-out rows", step / seen.step)
        yield held_out_point(step, fit, seen.points[step], {"steps": step, "epochs": None})


def _ways_to_run(seen: Evidence, fit: DataFit, change: Fix) -> Iterator[Fix]:
    """The change alone; and then with whatever else it needs in order to converge."""
    given = seen.plan.settings
    yield only_changes(given, change)
    if fit.solvable and "steps" not in change:
        change = change | {"steps": None, "stop": None}
        if given.alpha is not None:  # Without α, gdtui would standardise, and change the answer.
            change["scale"] = seen.plan.scaled
        yield only_changes(given, change | steady() | {"alpha": None})
        yield from (only_changes(given, switch(choice) | change) for choice in FINISHERS)


def _held_out_loss_with(seen: Evidence, fix: Fix) -> float | None:
    """None unless the run ends in time, and converges if it has a minimum to converge to."""
    trial = tried(seen, fix, max(seen.step, Settings.steps))
    if trial is None or not trial.done or not isinstance(fit := trial.plan.space, DataFit):
        return None
    stops_early = fix.keys() <= {"steps", "epochs"}
    if fit.solvable and not stops_early and not has_converged(trial, seen.on_progress):
        return None
    return held_out_point(trial.steps, fit, trial.points[-1], fix).test
