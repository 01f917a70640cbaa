"""How many steps each of many rates needs, found with as few real steps as will do."""

import math
from dataclasses import replace

import numpy as np

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.numerics.minima.find import downhill
from gdtui.engine.numerics.runs.bowl import steps_in_bowl
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.numerics.runs.plan import Plan
from gdtui.engine.verdict.experiments.forecast import arrival, is_falling, total_steps
from gdtui.engine.verdict.observations import Observations

FEWEST_STEPS = 2_000  # that a rate is allowed, however few the run itself is
FIRST_LOOK = 128  # steps


@quiet
def steps_needed(
    plan: Plan, alphas: Vector, on_progress: ProgressCallback = ignore_progress
) -> Vector:
    """Steps to converge at each rate, whatever the plan's stopping rule; inf where it does not."""
    exact = plan.is_plain and plan.step_size.steady and plan.space.quadratic
    needed = np.empty(len(alphas))
    for index, alpha in enumerate(map(float, alphas)):

        def report(doing: str, fraction: float, done: int = index) -> None:
            on_progress("Trying rates", (done + fraction) / len(needed))

        report("", 0.0)
        changed = replace(plan, resolved=plan.resolved.replaced(stop="auto", alpha=alpha))
        needed[index] = (_worked_out if exact else _tried)(changed, report)
    return needed


def _worked_out(plan: Plan, on_progress: ProgressCallback) -> float:
    minimum, alpha = downhill(plan.space, plan.start, on_progress), plan.alpha_at(0)
    count = steps_in_bowl(plan, minimum, plan.start, alpha, 1e-6) if minimum.exists else None
    if count is None:
        return math.inf
    # At the limit itself, only rounding would ever end the bounce.
    return count if count < 1e6 or alpha < (1 - 1e-12) * (plan.alpha_limit or 0) else math.inf


def _tried(plan: Plan, on_progress: ProgressCallback) -> float:
    """Run it, and look now and then to see whether its end is already plain."""
    descent, steps, most = Descent(plan), FIRST_LOOK, max(plan.resolved.steps, FEWEST_STEPS)
    while (found := arrival(descent, steps, on_progress)) is None:
        onward = descent.onward
        if onward.done or _is_hopeless(onward, on_progress):
            return math.inf
        total = total_steps(descent, steps, on_progress, False) if is_falling(onward) else None
        if total and total > 2 * steps:  # If the end is nearer than that, real steps are quick.
            return total
        if steps >= most:
            return math.inf
        steps = min(2 * steps, most)
    return found


def _is_hopeless(onward: Descent, on_progress: ProgressCallback) -> bool:
    """Whether it falls for ever, repeats itself, or is too bold to settle in the only minimum."""
    plan, space = onward.plan, onward.plan.space
    below = downhill(space, onward.last_point, on_progress)
    if not (below.exists or space.searchable):
        return True
    if not (plan.step_size.steady and plan.has_theory):
        return False
    if space.solvable and below.exists:
        return plan.alpha_at(0) > (plan.method.limit(space.spectrum_at(below.point)) or math.inf)
    return (below.kind == "endless" and is_falling(onward)) or Observations(onward.trace).period > 0
