"""How many steps a run will take, and how much work each is."""

import math
from dataclasses import replace

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill, one_basin
from gdtui.engine.linalg.arrays import Vector, length
from gdtui.engine.linalg.spectrum import spectrum_at
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.objectives.objective import Objective
from gdtui.engine.runs.descent import Descent
from gdtui.engine.runs.plan import Plan
from gdtui.progress_callback import ProgressCallback

_COUNTS = np.append(0, np.round(np.geomspace(1, 1e18, 40)))


def forecast(
    plan: Plan, bottom: Minimum, w: Vector, alpha: float, precision: float = 0.05
) -> float:
    """Steps from w at a steady rate, were the loss the bowl that it is at its minimum.

    Each step shrinks the error along each of the bowl's axes by a fixed ratio.
    """
    spectrum, method = spectrum_at(plan.space, bottom.point), plan.settings.method
    best, goal = bottom.nearest(w), plan.goal(bottom)
    errors = (w - best) @ spectrum.directions
    ratios = 1 - alpha * spectrum.curvatures
    if method == "newton":
        ratios = np.full_like(ratios, 1 - alpha)
    elif method == "momentum":
        beta = plan.settings.beta
        root = np.sqrt((ratios + beta) ** 2 - 4 * beta + 0j)
        ratios = np.maximum(np.abs(ratios + beta + root), np.abs(ratios + beta - root)) / 2
    # A ratio within rounding of 1 has lost its distance from 1, which is what sets the pace.
    pace = alpha * (1.0 if method == "newton" else spectrum.curvatures)
    pace = pace / (1 - plan.settings.beta if method == "momentum" else 1)
    logs = np.where(pace < 1e-8, -pace, np.log(np.abs(ratios) + 1e-300))

    counts = _COUNTS
    while True:
        signs = np.where((counts[:, None] % 2 == 1) & (ratios < 0), -errors, errors)
        left = np.where(errors == 0, 0.0, signs * np.exp(counts[:, None] * logs))
        arrived = goal.reached(best + left @ spectrum.directions.T)
        first = int(arrived.argmax())
        if not arrived[first]:
            return math.inf
        low, high = counts[max(first - 1, 0)], counts[first]
        if high - low <= max(1, precision * high):
            return float(high)
        counts = np.round(np.linspace(low, high, 40))


def _try(plan: Plan, steps: int, on_progress: ProgressCallback) -> tuple[Descent, Minimum | None]:
    """A run of some steps, and the minimum downhill of its end if it ended normally."""
    trace = Descent(replace(plan, settings=replace(plan.settings, steps=steps)))
    trace.extend(steps, on_progress)
    if trace.ending not in ("rule", "steps"):
        return trace, None
    bottom = downhill(plan.space, trace.points[-1], on_progress)
    return trace, bottom if bottom.exists else None


def trial(plan: Plan, steps: int, on_progress: ProgressCallback) -> float:
    """Steps to converge, found by taking at most `steps` of them."""
    trace, bottom = _try(plan, steps, on_progress)
    return trace.steps if bottom and plan.goal(bottom).reached(trace.points[-1]) else math.inf


def trial_length(plan: Plan) -> int:
    """As many steps as can be tried without a noticeable wait; but enough for Newton."""
    if plan.settings.method == "newton":
        return 200 if plan.space.work < 10_000 else 25
    return min(max(5_000_000 // plan.space.work, 1), 500)


def outlook(plan: Plan, on_progress: ProgressCallback) -> float:
    """Steps that are enough to converge: a short trial, then a cautious forecast of the rest."""
    trace, bottom = _try(plan, trial_length(plan), on_progress)
    w, method = trace.points[-1], plan.settings.method
    if bottom is None:
        return math.inf
    if plan.goal(bottom).reached(w):
        return trace.steps
    predictable = method in ("gd", "momentum") and not plan.settings.decay
    if trace.ending == "rule" or not (predictable and is_curved(plan.space, bottom, plan.start)):
        return math.inf
    if held_back_by_rounding(plan, bottom, trace.steps):
        return math.inf
    caution = 1.1 if plan.space.quadratic and method == "gd" else 2
    rest = forecast(plan, bottom, w, plan.alpha_at(0)) + approach(plan, bottom, trace.losses)
    return trace.steps + caution * rest


def approach(plan: Plan, bottom: Minimum, losses: Vector) -> float:
    """Steps to get down to the bowl at the present pace, which a forecast leaves out."""
    span, gap = (len(losses) + 2) // 4, losses[-1] - bottom.loss
    if plan.space.quadratic or not span or gap <= 1e-6 * abs(bottom.loss):
        return 0.0
    fall = losses[-1 - span] - losses[-1]
    return float(span * gap / fall) if fall > 0 else math.inf


def held_back_by_rounding(plan: Plan, bottom: Minimum, steps: int) -> bool:
    """Whether, in exact arithmetic, a run that is still going would have long since arrived."""
    if not plan.space.quadratic or plan.settings.decay or steps < 100:
        return False
    return 2 * forecast(plan, bottom, plan.start, plan.alpha_at(0)) < steps


def is_curved(space: Objective, bottom: Minimum, start: Vector) -> bool:
    """Whether a minimum is a bowl, rather than flat-bottomed like x⁴ or pointed like |x|."""
    there = spectrum_at(space, bottom.point)
    if one_basin(space) or not there.is_bowl:
        return there.is_bowl
    offset = 1e-5 * (start - bottom.point)
    beside = spectrum_at(space, bottom.point + offset)
    if length(space.gradient(bottom.point + offset)) > 10 * beside.steepest * length(offset):
        return False
    if not bottom.unique:
        return there.steepest > 0.1 * beside.steepest
    return len(there.curvatures) == len(start) and there.gentlest > 0.1 * beside.gentlest


def work_per_step(plan: Plan) -> int:
    """Multiply-adds for one step as a textbook would take it, not as gdtui does."""
    problem, n = plan.problem, len(plan.start)
    m = problem.rows if isinstance(problem, DataFit) else 1
    return {
        "gd": m * n,
        "momentum": m * n + n,
        "sgd": min(plan.settings.batch, m) * n,
        "coordinate": m,
        "newton": m * n**2 + n**3,
        "lstsq": m * n**2 + n**3,
    }[plan.settings.method]
