"""Training and held-out loss against the steps taken, the degree, λ or the training rows."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.engine.numerics.problems.terms import term_count
from gdtui.engine.numerics.runs.descent import Descent, run
from gdtui.engine.numerics.runs.plan import Plan
from gdtui.engine.verdict.experiments.folds import first_rows, folds_of
from gdtui.settings import Settings

_STEPS = sorted({0, *(int(1.03**power) for power in range(470))})
USUAL_DEGREE = 10  # the curve goes at least this far, if the terms stay few
USUAL_TERMS = 150
STEPS_WITH_NO_MINIMUM = 1_000
QUICK_HESSIAN = 20_000_000  # multiply-adds
ROW_COUNTS, WIDEST_ROWS = 10, 100  # on the learning curve: its points, and its last over its first


class HeldOutPoint(NamedTuple):
    x: float  # the step, the degree, λ or the training rows
    train: float  # both losses are less the penalty
    test: float
    change: dict[str, object]  # the settings that give this point


def held_out_axes(fit: Problem) -> tuple[str, ...]:
    """What the held-out loss of this objective can be drawn against."""
    if not isinstance(fit, DataFit) or not (fit.held_out or fit.settings.folds):
        return ()
    has_powers = fit.model.linear and len(degrees(fit)) > 1
    axes = {"steps": True, "degree": has_powers, "penalty": bool(fit.term_names), "rows": True}
    return tuple(axis for axis, applies in axes.items() if applies)


def held_out_curve(
    descent: Descent,
    against: str,
    on_progress: ProgressCallback = ignore_progress,
    folded: bool = False,
) -> Iterator[HeldOutPoint]:
    """One point at a time, with x ascending. If `folded`, each is the mean over the folds."""
    plan, fit = descent.plan, descent.plan.space
    assert isinstance(fit, DataFit)
    if against == "steps" and folded:
        yield from _folds_by_step(plan, fit.original, on_progress)
    elif against == "steps":
        for step in spaced_steps(descent.steps, plan.loss_stride):
            on_progress("Testing on the held-out rows", step / max(descent.steps, 1))
            yield held_out_point(step, fit, descent.point(step), {"steps": step})
    elif against == "rows":
        for rows in row_counts(fit, folded):
            parts = (first_rows(split, rows) for split in _splits(fit.original, folded))
            losses = _mean_at_end(parts, plan.settings, on_progress, by_rows=True)
            yield from [HeldOutPoint(rows, *losses, {})] if losses else []
    else:
        name = "degree" if against == "degree" else penalty_name(fit)
        for value in degrees(fit) if against == "degree" else strengths(fit, name):
            if point := refitted(descent, {name: value}, value, on_progress, folded):
                yield point


def spaced_steps(last: int, stride: int = 1) -> list[int]:
    """Every recorded step at first, and then about 3% apart. A longer run has the same ones."""
    return [*dict.fromkeys(step - step % stride for step in _STEPS if step < last), last]


def _splits(fit: DataFit, folded: bool) -> Iterable[DataFit]:
    return folds_of(fit) if folded else [fit]


def _folds_by_step(plan: Plan, fit: DataFit, on_progress: ProgressCallback) -> list[HeldOutPoint]:
    """A fold whose run has ended stays where it is."""
    steps = spaced_steps(plan.resolved.steps, plan.loss_stride)
    curves: list[list[tuple[float, float]]] = []
    for fold in folds_of(fit):
        descent = run(fold, plan.settings, on_progress)
        reached = {}
        for step in dict.fromkeys(min(step, descent.steps) for step in steps):
            on_progress("Cross-validating", len(curves) / (fit.settings.folds or 1))
            reached[step] = _losses(descent.plan.space, descent.point(step))
        curves.append([reached[min(step, descent.steps)] for step in steps])
    means = np.mean(curves, axis=0).tolist()
    return [HeldOutPoint(k, a, b, {"steps": k}) for k, (a, b) in zip(steps, means, strict=True)]


def row_counts(fit: DataFit, folded: bool) -> list[int]:
    """From a few rows to all that every fold can train on, growing by a steady factor."""
    most = fit.rows - (math.ceil(fit.rows / (fit.settings.folds or 1)) if folded else 0)
    fewest = min(max(2 * fit.model.classes, 2, most // WIDEST_ROWS), most)
    return sorted({round(rows) for rows in np.geomspace(fewest, most, ROW_COUNTS).tolist()})


def degrees(fit: DataFit) -> list[int]:
    """Up to a little past the fit's own, while a higher one adds terms and they stay few."""
    data, found, last = fit.data, [], -1
    for degree in range(1, max(USUAL_DEGREE, fit.degree + 2) + 1):
        settings = fit.settings.changed({"degree": degree})
        count = term_count(len(data.feature_names), settings, data.groups)
        if degree > fit.degree and not last < count <= USUAL_TERMS:
            break
        found.append(degree)
        last = count
    return found


def penalty_name(fit: DataFit) -> str:
    """The fit's own penalty, or else the ridge."""
    return next(iter(fit.penalties), "l2")


def strengths(fit: DataFit, name: str) -> list[float]:
    """Values of λ from negligible to overwhelming, with the fit's own among them."""
    # λ is weighed against the loss, whose size depends on its convention and the target's units.
    size = fit.loss_size
    if fit.squared and name == "l1":
        size *= float(fit.summary.deviations[-1]) or 1.0
    middle = round(float(np.log10(size)))
    if fit.squared or (fit.solvable and fit.hessian_work <= QUICK_HESSIAN):
        values = [f"{digit}e{middle + power}" for power in range(-6, 2) for digit in (1, 3)]
    else:  # each value costs a whole run, or many Hessians
        values = [f"1e{middle + power}" for power in range(-5, 0)]
    return sorted({*map(float, values), getattr(fit.settings, name)} - {0.0})


def refitted(
    descent: Descent,
    change: dict[str, object],
    x: float,
    on_progress: ProgressCallback,
    folded: bool = False,
) -> HeldOutPoint | None:
    """Where the run would end with this change to its model; None if that is refused."""
    try:
        settings = descent.plan.settings.changed(change)
        fit = descent.plan.problem.refit(settings, on_progress)
    except InputError:
        return None
    assert isinstance(fit, DataFit)
    losses = _mean_at_end(_splits(fit, folded), settings, on_progress, by_rows=False)
    return HeldOutPoint(x, *losses, change) if losses else None


@quiet
def _mean_at_end(
    fits: Iterable[DataFit], settings: Settings, on_progress: ProgressCallback, by_rows: bool
) -> tuple[float, float] | None:
    """The training and held-out loss at each fit's minimum, or else at the end of its run.

    The learning curve (`by_rows`) follows any steps that were asked for, and leaves no fit out.
    """
    takes_steps = by_rows and any(map(settings.was_given, ("alpha", "steps", "epochs")))
    # With no penalty, least squares has no need to scale; but it would with one.
    scaled, found = settings.alpha is None if settings.scale is None else settings.scale, []
    for fit in fits:
        space = fit.standardised if scaled else fit
        if (best := space.known_minimum(on_progress)) and best.exists and not takes_steps:
            found.append(_losses(space, best.point, by_rows))
        elif best and not by_rows:
            return None
        else:
            # A few rows often separate, and then further steps would only enlarge the weights.
            is_open = best and not takes_steps
            limited = settings.replaced(steps=STEPS_WITH_NO_MINIMUM) if is_open else settings
            try:
                again = run(fit, limited, on_progress)
            except InputError:
                return None
            found.append(_losses(again.plan.space, again.last_point, by_rows))
    train, test = np.mean(found, axis=0).tolist()
    return train, test


def _losses(fit: Problem, w: Vector, for_each_row: bool = False) -> tuple[float, float]:
    """`for_each_row` turns a sum into a mean, so that fits to more and fewer rows compare."""
    assert isinstance(fit, DataFit) and fit.held_out
    losses = np.r_[fit.training_losses(w[None]), fit.held_out_losses(w[None])]
    if for_each_row:
        counts = fit.rows, len(fit.held_out.target)
        losses *= [fit.row_weight(1) / (fit.row_weight(rows) * rows) for rows in counts]
    return float(losses[0]), float(losses[1])


def held_out_point(x: float, fit: DataFit, w: Vector, change: dict[str, object]) -> HeldOutPoint:
    return HeldOutPoint(x, *_losses(fit, w), change)
