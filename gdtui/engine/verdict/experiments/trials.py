"""The same run with other settings: to test a cause, or a remedy."""

from dataclasses import replace

import numpy as np

from gdtui.common.curves import CLEAR_GAIN, final_level
from gdtui.common.errors import InputError
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.numerics.runs.plan import plan
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import LONG_TRIAL, affordable
from gdtui.engine.verdict.observations import ENOUGH_STEPS, above
from gdtui.settings import Settings

TRIAL_WORK = 400_000_000  # multiply-adds: about half a second


def started(seen: Evidence, settings: Settings) -> Descent | None:
    """The run that a command with these settings would make; None if they are refused."""
    problem, key = seen.plan.problem, settings.data_key
    try:
        if key != seen.plan.settings.data_key:
            problem = problem.remember(("refit", key), lambda: problem.refit(settings))
        return Descent(plan(problem, settings, seen.on_progress))
    except InputError:
        return None


def tried(
    seen: Evidence, settings: Settings, most_steps: int, most_work: int = TRIAL_WORK
) -> Descent | None:
    """The same, taken as far as time allows."""
    descent = seen.plan.problem.remember(("trial", settings), lambda: started(seen, settings))
    if descent:
        descent.extend(min(most_steps, most_work // descent.plan.step_cost + 1), seen.on_progress)
    return descent


def varied(seen: Evidence, **change: object) -> Descent:
    """This run with one thing changed, and all of gdtui's other choices kept."""
    changed = replace(seen.plan, resolved=seen.settings.replaced(stop="auto", **change))
    return seen.space.remember(("varied", seen.plan, *change.items()), lambda: Descent(changed))


def does_better(seen: Evidence, **change: object) -> bool:
    """Whether, in as many steps, the run ends clearly lower with this change."""
    steps = min(seen.step, affordable(seen.plan, LONG_TRIAL))
    own = seen.losses[: steps + 1]
    level = final_level(own)
    gain = CLEAR_GAIN * min(level - seen.lowest, abs(seen.first_loss - level))
    to_beat, trial, taken = min(level - gain, own[-1]), varied(seen, **change), 0
    while taken < steps:
        taken = min(max(2 * taken, ENOUGH_STEPS), steps)
        trial.extend(taken, seen.on_progress)
        losses = trial.losses[: taken + 1]
        lower = above(to_beat, max(final_level(losses), losses[-1]))
        # A trial that is lower already, and has never risen, need not be taken to its end.
        if lower and (taken == steps or (np.diff(losses) <= 0).all()):
            return trial.refused is None
    return False
