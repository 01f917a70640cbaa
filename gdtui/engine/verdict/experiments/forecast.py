"""How many more steps a run needs. There is a forecast only where there is a sound way to one."""

import math

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import length, quiet
from gdtui.engine.numerics.minima.find import downhill
from gdtui.engine.numerics.minima.goal import LOOSE
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.probe import is_pointed
from gdtui.engine.numerics.runs.bowl import is_curved, steps_in_bowl
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.numerics.runs.plan import Plan
from gdtui.engine.numerics.runs.staying import FEWEST_STEPS
from gdtui.engine.verdict.experiments.long_strides import MOST_STEPS, steps_by_strides
from gdtui.engine.verdict.observations import ROUNDING

SHORT_TRIAL = 500  # steps
LONG_TRIAL = 10_000
LIGHT_STEP = 10_000  # multiply-adds; a trial of heavier steps is shorter in proportion
SEARCHED_STEP = 25  # times as heavy, if the auto rule must search a fit for its minimum
SPENT = 1e-9  # of α; a schedule that has shrunk it so far leaves nothing more to see
STEADY_PACE = 0.1  # the most that the pace may change between two quarters of the run
TELLING_GAIN = 0.1  # in the log of the distance; a quarter that gains less shows little of the way
LIKE_A_BOWL = 1.5  # the most that the loss may differ from its parabola, as a factor


def trial_length(plan: Plan, patient: bool = False) -> int:
    """As many steps as can be tried without a noticeable wait, or with a short one."""
    if plan.method.few_steps:
        return 200 if plan.space.work < 10 * LIGHT_STEP else 40
    most = LONG_TRIAL if patient and not _has_ratios(plan) else SHORT_TRIAL
    if plan.alpha_at(SHORT_TRIAL) < SPENT * plan.alpha_at(plan.resolved.warmup):
        most = SHORT_TRIAL
    return affordable(plan, most)


def affordable(plan: Plan, steps: int) -> int:
    space = plan.space
    searches_rows = space.rows and space.searchable and not space.convex
    work = plan.step_cost * (SEARCHED_STEP if searches_rows else 1)
    return min(max(LIGHT_STEP * steps // work, 1), steps)


def _has_ratios(plan: Plan) -> bool:
    """Whether theory gives the ratio by which each step shrinks the error in a bowl."""
    smooth = plan.has_theory and plan.space.kinks is None
    return smooth and plan.method.contraction(np.ones(1), 1.0) is not None


def can_skip_steps(plan: Plan) -> bool:
    return _has_ratios(plan) and plan.step_size.steady


@quiet
def has_converged(descent: Descent, on_progress: ProgressCallback) -> bool:
    """At its latest step."""
    if descent.ending in ("no-step", "not-finite"):
        return False
    plan = descent.plan
    below = downhill(plan.space, descent.last_point, on_progress)
    return below.exists and descent.staying.holds(plan.goal(below), descent.steps, on_progress)


@quiet
def arrival(descent: Descent, by_step: int, on_progress: ProgressCallback) -> int | None:
    """The step at which the run would converge if it were carried on, if that is soon enough."""
    onward = descent.onward
    onward.extend(by_step, on_progress)
    ended = onward.ending == "rule" and onward.steps <= by_step
    return onward.steps if ended and has_converged(onward, on_progress) else None


@quiet
def total_steps(
    descent: Descent, tried: int, on_progress: ProgressCallback, patient: bool = True
) -> float | None:
    """The steps that the run needs in all. They are taken up to `tried`, and then worked out."""
    further = [tried + trial_length(descent.plan, patient)] if patient else []
    for step in (tried, *further):
        if (steps := arrival(descent, step, on_progress)) is not None:
            return steps
        if descent.onward.done and descent.onward.steps <= step:
            return None
    if descent.onward.done:  # Something else has already taken it further.
        return arrival(descent, descent.onward.steps, on_progress)
    rest = _rest(descent.onward, on_progress)
    return descent.onward.steps + rest if rest is not None and rest < MOST_STEPS else None


def _rest(onward: Descent, on_progress: ProgressCallback) -> float | None:
    plan, w = onward.plan, onward.points[-1]
    below = downhill(plan.space, w, on_progress)
    if not below.exists or plan.batch_at(onward.steps) < plan.space.rows:
        return None
    if plan.space.quadratic and can_skip_steps(plan):
        if held_back_by_rounding(plan, below, onward.steps):
            return None
        return steps_in_bowl(plan, below, w, plan.alpha_at(0))
    if plan.space.searchable and not _is_bound_for(onward, below, on_progress):
        return None
    if not (is_falling(onward) or _is_in_bowl(onward, below)):  # A wide swing may never die away.
        return None
    if _has_ratios(plan):
        return steps_by_strides(onward, below, on_progress)
    return _at_steady_pace(onward, below)


def is_falling(descent: Descent) -> bool:
    """Whether no step of its later half raised the loss."""
    late = descent.losses[descent.steps // 2 :]
    return bool((np.diff(late) <= ROUNDING * np.abs(late[1:])).all())


def _is_bound_for(onward: Descent, minimum: Minimum, on_progress: ProgressCallback) -> bool:
    """A run may be only rolling past this minimum; and it would bounce for ever in a corner."""
    space = onward.plan.space
    if is_pointed(space, minimum.point):
        return False
    if not onward.plan.method.inertia:
        return True
    earlier = downhill(space, onward.points[onward.steps // 2], on_progress)
    return earlier.exists and bool(onward.plan.goal(minimum).reached(earlier.point))


def held_back_by_rounding(plan: Plan, minimum: Minimum, steps: int) -> bool:
    """Whether, in exact arithmetic, a run that is still going would have long since arrived."""
    if not (plan.space.quadratic and can_skip_steps(plan)) or steps < FEWEST_STEPS:
        return False
    return 2 * (steps_in_bowl(plan, minimum, plan.start, plan.alpha_at(0)) or math.inf) < steps


def _at_steady_pace(onward: Descent, minimum: Minimum) -> float | None:
    """If the distance has been shrinking by a steady ratio, that ratio is carried forward."""
    plan, steps = onward.plan, onward.steps
    span = steps // 4 // len(plan.start) * len(plan.start)  # whole turns of every parameter
    steady = (plan.step_size.steady or plan.step_size.searches) and not plan.method.adaptive
    steady = steady and not plan.method.few_steps  # BFGS speeds up as it learns the curvature.
    # At a corner a line search is erratic, and a valley of minima may be only rounding.
    regular = not plan.step_size.searches or is_curved(plan.space, minimum, plan.start)
    if not (span and steady and regular and (minimum.unique or plan.space.solvable)):
        return None
    goal, points = plan.goal(minimum), onward.points[[steps - 2 * span, steps - span, steps]]
    logs = np.log([length(point - minimum.nearest(point)) for point in points])
    earlier, later = -np.diff(logs)
    if not (later > 0 and abs(earlier / later - 1) < STEADY_PACE):
        return None
    # So slow a run has shown too little of its way, unless the pace cannot change.
    if later < TELLING_GAIN and not plan.space.quadratic:
        return None
    errors = np.abs(plan.to_units(points[-1]) - plan.to_units(minimum.nearest(points[-1])))
    too_far = max((errors / goal.allowed).max(), goal.remaining(points[-1]) / LOOSE, 1)
    return float(np.log(too_far) / later * span)


def _is_in_bowl(onward: Descent, minimum: Minimum) -> bool:
    """Whether the loss here is about what the curvature at the minimum makes it."""
    plan, w = onward.plan, onward.points[-1]
    if not is_curved(plan.space, minimum, plan.start):
        return False
    offset = w - minimum.nearest(w)
    rise = offset @ plan.space.hessian(minimum.point) @ offset / 2
    return bool(rise / LIKE_A_BOWL <= onward.losses[-1] - minimum.loss <= LIKE_A_BOWL * rise)
