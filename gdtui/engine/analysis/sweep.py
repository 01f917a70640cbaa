"""How many steps each of many rates needs, found with as few real steps as will do."""

import math
from dataclasses import replace

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill, one_basin
from gdtui.engine.analysis.forecast import approach, forecast, is_curved
from gdtui.engine.analysis.rates import stable_below
from gdtui.engine.linalg.arrays import Vector, quiet
from gdtui.engine.linalg.spectrum import spectrum_at
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.runs.descent import Descent
from gdtui.engine.runs.history import cycle_length
from gdtui.engine.runs.plan import Plan
from gdtui.progress_callback import ProgressCallback, ignore_progress

FEWEST_STEPS = 2_000  # that a rate is allowed, however few the run itself is
FIRST_LOOK = 128  # steps
AGREEMENT = 0.02  # two forecasts in a row that are this close are believed


@quiet
def steps_needed(
    plan: Plan, alphas: Vector, on_progress: ProgressCallback = ignore_progress
) -> Vector:
    """Steps to converge at each rate, whatever the plan's stopping rule; inf where it does not."""
    settings = replace(plan.settings, stop="auto", steps=max(plan.settings.steps, FEWEST_STEPS))
    plain_descent = settings.method == "gd" and settings.decay == 0
    count = _worked_out if plain_descent and plan.space.quadratic else _tried
    needed = np.empty(len(alphas))
    for index, alpha in enumerate(map(float, alphas)):

        def report(doing: str, fraction: float, done: int = index) -> None:
            on_progress("Trying rates", (done + fraction) / len(needed))

        report("", 0.0)
        needed[index] = count(replace(plan, settings=settings, alpha=alpha), report)
    return needed


def _worked_out(plan: Plan, on_progress: ProgressCallback) -> float:
    bottom, alpha = downhill(plan.space, plan.start, on_progress), plan.alpha_at(0)
    if not bottom.exists:
        return math.inf
    count = forecast(plan, bottom, plan.start, alpha, precision=1e-6)
    # At the limit itself, only rounding would ever end the bounce.
    return count if count < 1e6 or alpha < (1 - 1e-12) * (plan.alpha_limit or 0) else math.inf


def _tried(plan: Plan, on_progress: ProgressCallback) -> float:
    """Run it, looking up now and then to see whether its end is already plain."""
    trace, expected = Descent(plan), math.nan
    steady = plan.settings.decay == 0 and plan.settings.method != "sgd"
    while True:
        trace.extend(max(trace.steps * 3 // 2, FIRST_LOOK), on_progress)
        if trace.ending in ("no-step", "not-finite"):
            return math.inf
        w = trace.points[-1]
        bottom = downhill(plan.space, w, on_progress)
        if bottom.exists and plan.goal(bottom).reached(w):
            return trace.steps
        if trace.ending == "rule" or (steady and _hopeless(trace, bottom)):
            return math.inf
        if steady and plan.settings.method == "gd" and _bound_for_a_bowl(trace, bottom):
            rest = forecast(plan, bottom, w, plan.alpha_at(0), precision=1e-3)
            earlier, expected = expected, trace.steps + rest
            if _inside_the_bowl(trace, bottom) and abs(expected / earlier - 1) <= AGREEMENT:
                return expected
            if trace.done:
                return float(np.ceil(trace.steps + max(rest, approach(plan, bottom, trace.losses))))
        if trace.done:
            return math.inf


def _hopeless(trace: Descent, bottom: Minimum) -> bool:
    """Whether it falls for ever, repeats itself, or is too bold to settle in the only minimum."""
    plan = trace.plan
    if not one_basin(plan.space):
        return (bottom.kind == "endless" and _falling(trace)) or cycle_length(trace.points) > 0
    limit = stable_below(spectrum_at(plan.space, bottom.point), plan.settings)
    return not bottom.exists or plan.alpha_at(0) > (limit or math.inf)


def _falling(trace: Descent) -> bool:
    return bool((np.diff(trace.losses[trace.steps // 2 :]) <= 0).all())


def _bound_for_a_bowl(trace: Descent, bottom: Minimum) -> bool:
    plan = trace.plan
    return bottom.exists and _falling(trace) and is_curved(plan.space, bottom, plan.start)


def _inside_the_bowl(trace: Descent, bottom: Minimum) -> bool:
    """Whether the loss here is about what the curvature at the minimum makes it."""
    offset = trace.points[-1] - bottom.nearest(trace.points[-1])
    rise = offset @ trace.plan.space.hessian(bottom.point) @ offset / 2
    return bool(rise / 2 <= trace.losses[-1] - bottom.loss <= 2 * rise)
