"""Training and held-out loss against the steps taken, the degree or the penalty's strength."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.engine.numerics.problems.terms import term_count
from gdtui.engine.numerics.runs.descent import Descent, run

_STEPS = sorted({0, *(int(1.03**power) for power in range(470))})
USUAL_DEGREE = 10  # the curve goes at least this far, if the terms stay few
USUAL_TERMS = 150


class HeldOutPoint(NamedTuple):
    x: float  # the step, the degree or λ
    train: float  # both losses are less the penalty
    test: float
    change: dict[str, object]  # the settings that give this point


def held_out_axes(fit: Problem) -> tuple[str, ...]:
    """What the held-out loss of this objective can be drawn against."""
    if not isinstance(fit, DataFit) or not fit.held_out:
        return ()
    has_powers = fit.model.linear and len(degrees(fit)) > 1
    axes = {"steps": True, "degree": has_powers, "penalty": bool(fit.term_names)}
    return tuple(axis for axis, applies in axes.items() if applies)


def held_out_curve(
    descent: Descent, against: str, on_progress: ProgressCallback = ignore_progress
) -> Iterator[HeldOutPoint]:
    """One point at a time, with x ascending."""
    fit = descent.plan.space
    assert isinstance(fit, DataFit)
    if against == "steps":
        for step in spaced_steps(descent.steps):
            on_progress("Testing on the held-out rows", step / max(descent.steps, 1))
            yield held_out_point(step, fit, descent.points[step], {"steps": step})
        return
    name = "degree" if against == "degree" else penalty_name(fit)
    for value in degrees(fit) if against == "degree" else strengths(fit, name):
        if point := refitted(descent, {name: value}, value, on_progress):
            yield point


def spaced_steps(last: int) -> list[int]:
    """Every step at first, and then about 3% apart. A longer run has the same ones, and more."""
    return [*(step for step in _STEPS if step < last), last]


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
    if fit.solvable:
        values = [f"{digit}e{middle + power}" for power in range(-6, 2) for digit in (1, 3)]
    else:  # each value costs a whole run
        values = [f"1e{middle + power}" for power in range(-5, 0)]
    return sorted({*map(float, values), getattr(fit.settings, name)} - {0.0})


@quiet
def refitted(
    descent: Descent, change: dict[str, object], x: float, on_progress: ProgressCallback
) -> HeldOutPoint | None:
    """Where the run would end with this change to its model; None if that is refused."""
    plan = descent.plan
    try:
        settings = plan.settings.changed(change)
        fit = plan.problem.refit(settings, on_progress)
        assert isinstance(fit, DataFit)
        # With no penalty, least squares has no need to scale; but it would with one.
        scaled = settings.alpha is None if settings.scale is None else settings.scale
        space = fit.standardised if scaled else fit
        if best := space.known_minimum(on_progress):
            return held_out_point(x, space, best.point, change) if best.exists else None
        again = run(fit, settings, on_progress)
    except InputError:
        return None
    assert isinstance(again.plan.space, DataFit)
    return held_out_point(x, again.plan.space, again.points[-1], change)


def held_out_point(x: float, fit: DataFit, w: Vector, change: dict[str, object]) -> HeldOutPoint:
    train, test = fit.training_losses(w[None])[0], fit.held_out_losses(w[None])[0]
    return HeldOutPoint(x, float(train), float(test), change)
