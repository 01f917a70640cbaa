"""What theory says of a run near a minimum, where the loss is a quadratic bowl.

There, each step shrinks the error along each of the bowl's axes by a fixed ratio.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.numerics.minima.goal import TIGHT, Goal
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.problems.problem import Problem

if TYPE_CHECKING:
    from gdtui.engine.numerics.runs.plan import Plan

_COUNTS = np.append(0, np.round(np.geomspace(1, 1e18, 40)))
_SHARES = np.linspace(0, 1, 24)


def is_curved(space: Problem, minimum: Minimum, start: Vector) -> bool:
    """Whether a minimum is a bowl, rather than flat-bottomed like x⁴ or pointed like |x|."""
    if not space.has_hessian or space.kinks is not None:
        return False
    there = space.spectrum_at(minimum.point)
    if space.solvable or not there.is_bowl:
        return there.is_bowl
    offset = 1e-5 * (start - minimum.point)
    beside = space.spectrum_at(minimum.point + offset)
    if length(space.gradient(minimum.point + offset)) > 10 * beside.steepest * length(offset):
        return False
    whole = len(there.curvatures) == len(start) and there.gentlest > 0.1 * beside.gentlest
    alike = 0.1 * beside.steepest < there.steepest < 10 * beside.steepest
    return alike and (whole or not minimum.unique)


def shares_left(contraction: Vector, counts: Vector) -> Vector:
    """(1 − contraction) to the power of each count, with no digits lost when it is near 1."""
    logs = np.where(contraction < 1, np.log1p(-contraction), np.log(contraction - 1 + 1e-300))
    flipped = (counts[:, None] % 2 == 1) & (contraction > 1)
    return np.where(flipped, -1, 1) * np.exp(counts[:, None] * logs)


def _future(
    plan: "Plan", minimum: Minimum, w: Vector, alpha: float
) -> Callable[[Vector], Vector] | None:
    """The points after any numbers of steps from w, if the method has a theory."""
    spectrum, best = plan.space.spectrum_at(minimum.point), minimum.nearest(w)
    contraction = plan.method.contraction(spectrum.curvatures, alpha)
    if contraction is None:
        return None
    errors = (w - best) @ spectrum.directions

    def points(counts: Vector) -> Vector:
        left = np.where(errors == 0, 0.0, errors * shares_left(contraction, counts))
        return best + left @ spectrum.directions.T

    return points


def stays_in_bowl(plan: "Plan", goal: Goal, w: Vector, steps: int) -> bool:
    """True if theory shows that these further steps all remain at the goal."""
    space = plan.space
    if not (plan.has_theory and plan.step_size.steady) or plan.method.remembers:
        return False
    # 1% from its minimum, a loss is only roughly a bowl, so there real steps are better,
    # unless they would be slow.
    exact = space.quadratic or goal.tolerance <= TIGHT or (space.work + 5_000) * steps > 1e7
    if exact and space.convex and space.kinks is None and _shrinks_evenly(plan):
        return True
    if not (exact and is_curved(space, goal.minimum, plan.start)):
        return False
    if (future := _future(plan, goal.minimum, w, plan.alpha_at(0))) is None:
        return False
    counts = np.round(float(steps) ** _SHARES)
    return bool(goal.reached(future(np.concatenate([counts, counts + 1]))).all())


def _shrinks_evenly(plan: "Plan") -> bool:
    """A method that divides by the curvature has one ratio for every axis, so none is measured."""
    ratio = plan.method.contraction(np.ones(1), plan.alpha_at(0))
    return plan.method.uses_curvature and ratio is not None and bool(0 < ratio[0] <= 1)


def steps_in_bowl(
    plan: "Plan", minimum: Minimum, w: Vector, alpha: float, precision: float = 0.05
) -> float | None:
    """Steps from w to the goal at a steady rate. None if the method has no theory."""
    if (future := _future(plan, minimum, w, alpha)) is None:
        return None
    goal, counts = plan.goal(minimum), _COUNTS
    while True:
        arrived = goal.reached(future(counts))
        # A parameter may cross its best value on the way, so only the last arrival counts.
        stayed = np.logical_and.accumulate(arrived[::-1])[::-1]
        first = int((stayed if stayed[-1] else arrived).argmax())
        if not arrived[first]:
            return math.inf
        low, high = counts[max(first - 1, 0)], counts[first]
        if high - low <= max(1, precision * high):
            return float(high)
        counts = np.round(np.linspace(low, high, 40))
