"""When to stop a run whose minimum cannot be found in advance, such as a network's."""

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.numerics.runs.iterates import Iterates
from gdtui.engine.numerics.runs.staying import FEWEST_STEPS

EVERY = 50  # steps between checks
STILL = 1e-7  # the most that a parameter at rest may move, as a share of the largest
PATIENCE = 1_000  # steps: a network can sit on a plateau for hundreds before it learns more
LITTLE_GAIN = 0.01  # of the loss, over the later half of the run
GOOD_FIT = 0.25  # of the loss of always guessing the same


def first_settled(
    iterates: Iterates, first: int, last: int, on_progress: ProgressCallback
) -> int | None:
    """The first of these steps at which the run is at rest, or has little left to gain."""
    for step in range(max(first + -first % EVERY, EVERY), last + 1, EVERY):
        if is_at_rest(iterates, step, on_progress) or _has_little_to_gain(iterates, step):
            return step
    return None


def is_at_rest(iterates: Iterates, step: int, on_progress: ProgressCallback) -> bool:
    """Whether the slope has vanished, and as many steps again would move no parameter."""
    history, w = iterates.history, iterates.points[step]
    size, further = max(float(np.abs(w).max()), 1.0), max(step, FEWEST_STEPS)
    if history["slopes"][step] * size > 1e-6 * history["losses"][0]:
        return False
    # Looking ahead costs as much as the run itself, so first see how far the last steps went.
    recent = min(step, EVERY)
    if np.abs(w - iterates.points[step - recent]).max() * further > STILL * size * recent:
        return False
    iterates.reach(step + further, on_progress)
    ahead = iterates.points[step : step + further + 1]
    return iterates.refused is None and bool(np.abs(ahead - w).max() <= STILL * size)


def _has_little_to_gain(iterates: Iterates, step: int) -> bool:
    """Only for a run that is left to gdtui: whoever chooses α or the steps gets them all."""
    plan, given, losses = iterates.plan, iterates.plan.settings, iterates.history["losses"]
    # A penalty gives the run a minimum, and coming to rest there takes longer.
    patience = PATIENCE * (5 if plan.space.scaling_matters else 1)
    if step < patience or given.alpha or given.epochs or given.was_given("steps"):
        return False
    earlier, late = (losses[end - EVERY : end + 1].mean() for end in (step // 2, step))
    guessing = plan.space.guessing_loss
    if not late < 0.9 * guessing or losses[step] > late:  # It has hardly begun, or has just jumped.
        return False
    if late < GOOD_FIT * guessing:
        return bool(earlier - late < plan.space.small_gain)
    return bool(earlier - late < LITTLE_GAIN * late)
