"""When to stop a run whose minimum cannot be found in advance, such as a network's."""

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.engine.numerics.runs.iterates import Iterates
from gdtui.engine.numerics.runs.staying import FEWEST_STEPS

EVERY = 50  # steps between checks
STILL = 1e-7  # the most that a parameter at rest may move, as a share of the largest
PATIENCE = 1_000  # steps: a network can sit on a plateau for hundreds before it learns more
PENALISED_PATIENCE = 5_000  # a penalty gives the run a minimum, and coming to rest takes longer
VANISHED = 1e-6  # the slope over the size of the parameters, as a share of the loss
FEW_STEPS_AHEAD = 3  # for a method whose steps are costly
BEGUN = 0.9  # of the loss of always guessing the same
LITTLE_GAIN = 0.01  # of the loss, over the later half of the run
GOOD_FIT = 0.25  # of that loss


def share_left(space: Problem, loss: float) -> float:
    """1 for guessing, 0 for perfect predictions, and NaN if the problem predicts nothing."""
    return float(np.divide(loss - space.least_loss, space.guessing_loss - space.least_loss))


def first_settled(
    iterates: Iterates, first: int, last: int, on_progress: ProgressCallback
) -> int | None:
    """The first of these steps at which the run is at rest, or has little left to gain."""
    every = 1 if iterates.plan.method.few_steps else EVERY
    for step in range(max(first + -first % every, every), last + 1, every):
        if is_at_rest(iterates, step, on_progress) or _has_little_to_gain(iterates, step):
            return step
    return None


def is_at_rest(iterates: Iterates, step: int, on_progress: ProgressCallback) -> bool:
    """Whether the slope has vanished, and as many steps again would move no parameter."""
    plan, history = iterates.plan, iterates.history
    if "slopes" not in history:  # A large fit on batches never works out its whole gradient.
        return False
    first, slope = history["losses"][0], history["slopes"][step]
    vanished = VANISHED * max(abs(first), abs(first - history["losses"][step]))
    if slope > vanished:  # This is tested first, because the point may have to be replayed.
        return False
    w = iterates.point(step)
    size, further = max(float(np.abs(w).max()), 1.0), max(step, FEWEST_STEPS)
    if slope * size > vanished:
        return False
    # Looking ahead costs as much as the run itself, so first see how far the last steps went.
    recent = 0 if plan.method.few_steps or not slope else min(step, EVERY)
    if np.abs(w - iterates.point(step - recent)).max() * further > STILL * size * recent:
        return False
    # Where each step depends only on the point, a few of them show the pace of the rest.
    ahead = FEWEST_STEPS if plan.is_plain and plan.step_size.steady else further
    ahead = FEW_STEPS_AHEAD if plan.method.few_steps else ahead
    iterates.reach(step + ahead, on_progress)
    later = range(step, min(step + ahead, iterates.steps) + 1)
    moved = max(np.abs(iterates.point(k) - w).max() for k in later)
    return iterates.refused is None and bool(moved * further / ahead <= STILL * size)


def _has_little_to_gain(iterates: Iterates, step: int) -> bool:
    """Only for a run that is left to gdtui: whoever chooses α or the steps gets them all."""
    plan, space, losses = iterates.plan, iterates.plan.space, iterates.history["losses"]
    if step % EVERY or step < (PENALISED_PATIENCE if space.scaling_matters else PATIENCE):
        return False
    # A schedule that runs down over the whole run gains most of what is left near its end.
    if not plan.is_untuned or (not plan.step_size.uses("decay") and not plan.step_size.searches):
        return False
    earlier, late = (losses[end - EVERY : end + 1].mean() for end in (step // 2, step))
    # If not, it has hardly begun, or has just jumped.
    has_settled = share_left(space, late) < BEGUN and losses[step] <= late
    return bool(has_settled) and is_little_gain(space, earlier, late)


def is_little_gain(space: Problem, earlier: float, late: float) -> bool:
    left = share_left(space, late)
    little = space.small_gain if left < GOOD_FIT else LITTLE_GAIN * (late - space.least_loss)
    return bool(earlier - late < little)
