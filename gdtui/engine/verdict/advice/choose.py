"""The advice: the first of a finding's remedies that works when it is tried.

Where minima can be found, a remedy works if it converges. Elsewhere it must end clearly lower.
"""

import math
from copy import copy
from itertools import tee
from typing import NamedTuple

from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.runs.choices import round_down
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.numerics.runs.plan import most_steps
from gdtui.engine.verdict.advice.switching import only_changes
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import (
    affordable,
    arrival,
    can_skip_steps,
    has_converged,
    total_steps,
    trial_length,
)
from gdtui.engine.verdict.experiments.trials import started, tried
from gdtui.engine.verdict.finding import Advice, Finding, Fix
from gdtui.settings import Settings

PATIENCE = Settings().steps  # a remedy that takes longer than this is a last resort
LAST_RESORT = 10 * PATIENCE
FEWEST_ADVISED = 100  # steps: a limit cut to fit exactly would read as part of the remedy
QUICKER = 1.5  # times, for a change to be worth more than carrying on
EXACT_MARGIN, ROUGH_MARGIN = 1.1, 2  # times the steps that were forecast
TRIAL_STEPS = 2_000  # enough to see whether a remedy lowers the loss
SETTLING_STEPS = 3_000  # enough for a decay to end a bounce
CLEARLY_LOWER = 0.4  # by this share of the loss that remains
SURELY_LOWER = 0.1  # on a convex loss, where no run ends lower by luck
LONGER: Fix = {"steps": TRIAL_STEPS, "epochs": None}


class Round(NamedTuple):
    """One pass through the remedies."""

    keeps_method: bool
    patient: bool  # whether its trials may be long
    most_steps: int


class Outlook(NamedTuple):
    steps: float = math.inf  # that it needs
    enough: float = math.inf  # with a margin, if some of them were only forecast
    loss: float = math.inf  # the lowest that the trial saw


def advise(seen: Evidence, finding: Finding) -> Advice:
    """It is empty if nothing was found that works."""
    if seen.final or finding.outcome == "converged":
        return _first_that_works(seen, finding)
    if not (finding.remedies and seen.knows_minima):
        return Advice({})
    # A remedy starts the run again, so what was tried at one step holds for the next.
    key = ("advice", seen.plan, finding.code)
    return seen.space.remember(key, lambda: _first_that_works(seen, finding))


def _rounds(seen: Evidence) -> list[Round]:
    """The method is left only once the run has ended, and nothing within it has worked."""
    if not seen.final:
        return [Round(True, False, LAST_RESORT)]
    quick, other_method = Round(True, False, PATIENCE), Round(False, True, PATIENCE)
    if not seen.knows_minima:
        return [quick, other_method]
    within = LAST_RESORT if seen.plan.settings.was_given("method") else PATIENCE
    last_resorts = Round(True, True, LAST_RESORT), Round(False, True, LAST_RESORT)
    return [quick, Round(True, True, within), other_method, *last_resorts]


def _first_that_works(seen: Evidence, finding: Finding) -> Advice:
    given, (remedies,) = seen.plan.settings, tee(finding.remedies, 1)
    test = _converges if seen.knows_minima else _lowers
    for this in _rounds(seen):
        for fix in copy(remedies):
            keeps_method = given.changed(fix).method == given.method
            if keeps_method == this.keeps_method and (advice := test(seen, finding, fix, this)):
                return advice
    return Advice({})


def _converges(seen: Evidence, finding: Finding, fix: Fix, this: Round) -> Advice | None:
    given = seen.plan.settings
    changed = given.changed(fix)
    most = min(max(this.most_steps, changed.steps), most_steps(seen.plan.problem))
    # The other rules ask for less accuracy than auto, so under them more steps alone may be enough.
    for stop in dict.fromkeys(["auto"] if fix else ["auto", given.stop]):
        trial = _trial(seen, changed.replaced(stop=stop).used())
        if trial is None or (outlook := _outlook(seen, trial, this.patient)).enough > most:
            continue
        whole = _with_steps(seen, fix, trial, outlook.enough)
        if not _stops_well(seen, given.changed(whole)):
            if stop != "auto":
                continue
            whole = {"stop": "auto", **whole}
        whole = only_changes(given, whole)
        return Advice(whole) if whole and _is_a_gain(seen, finding, whole, outlook) else None
    return None


def _trial(seen: Evidence, settings: Settings) -> Descent | None:
    is_own = settings.unusual() == seen.plan.settings.used().unusual()
    return seen.descent if is_own else tried(seen, settings, 0)


def _is_a_gain(seen: Evidence, finding: Finding, fix: Fix, outlook: Outlook) -> bool:
    if finding.outcome == "converged":
        return outlook.loss < seen.minimum.loss
    only_longer = fix.keys() <= {"steps", "epochs", "stop"}
    if not seen.final:
        return not only_longer
    if only_longer or not finding.forecasts or seen.steps_to_go is None:
        return True
    carried_on = _trial(seen, seen.plan.settings.replaced(stop="auto").used())
    return not carried_on or QUICKER * outlook.steps < _outlook(seen, carried_on, True).steps


def _outlook(seen: Evidence, descent: Descent, patient: bool) -> Outlook:
    plan, taken = descent.plan, trial_length(descent.plan, patient)
    if descent is seen.descent:
        taken = max(taken, seen.step)
    elif not plan.uses_batches:  # Only noise takes longer than this to fade.
        taken = min(taken, SETTLING_STEPS)

    def find() -> Outlook:
        steps = total_steps(descent, taken, seen.on_progress, patient=False)
        margin = EXACT_MARGIN if plan.space.quadratic and can_skip_steps(plan) else ROUGH_MARGIN
        in_doubt = steps is None or 1 / margin < steps / PATIENCE < margin
        if in_doubt and patient and plan.settings.alpha is None and not plan.method.few_steps:
            # gdtui's own rate is the likeliest to work, so it is given all the steps of a run.
            steps = arrival(descent, affordable(plan, PATIENCE), seen.on_progress) or steps
        if steps is None:
            return Outlook()
        enough = steps if descent.onward.done else margin * steps
        return Outlook(steps, enough, float(descent.onward.losses[-1]))

    return plan.problem.remember(("outlook", plan, taken, patient), find)


def _with_steps(seen: Evidence, fix: Fix, trial: Descent, needed: float) -> Fix:
    problem, given = seen.plan.problem, seen.plan.settings
    if needed > trial.plan.resolved.steps:
        unit = 10 ** int(math.log10(needed))
        steps = min(max(math.ceil(needed / unit) * unit, FEWEST_ADVISED), most_steps(problem))
        fix = fix | {"steps": steps, "epochs": None}
        if given.changed(fix).batch is None and trial.plan.settings.epochs:
            fix["batch"] = trial.plan.resolved.batch  # Without epochs, gdtui would let it grow.
    return fix


def _stops_well(seen: Evidence, settings: Settings) -> bool:
    """Whether a run that can converge does so under its own stopping rule."""

    def works() -> bool:
        if (descent := started(seen, settings)) is None:
            return False
        descent.extend(trial_length(descent.plan), seen.on_progress)
        # With no rule it takes every step, and a steady descent stays once it has arrived.
        stays = settings.stop == "none" and descent.plan.is_plain and descent.plan.step_size.steady
        return has_converged(descent, seen.on_progress) if descent.done else stays

    return settings.stop == "auto" or seen.plan.problem.remember(("rule", settings), works)


def _lowers(seen: Evidence, finding: Finding, fix: Fix, this: Round) -> Advice | None:
    given = seen.plan.settings
    reached = min(seen.loss, seen.first_loss, seen.space.guessing_loss)
    share = SURELY_LOWER if seen.space.convex else CLEARLY_LOWER
    to_beat = reached - share * abs(reached - seen.space.least_loss)
    # A short run may need more steps too, or only those.
    for change in (fix, LONGER | fix) if seen.settings.steps < TRIAL_STEPS else (fix,):
        change = only_changes(given, change)
        trial = tried(seen, given.changed(change), TRIAL_STEPS) if change else None
        if trial is None or not trial.losses[-1] < to_beat:
            continue
        # What is quoted must be where the advised command really ends.
        trial = tried(seen, given.changed(change), PATIENCE) or trial
        if not trial.done:
            change |= {"steps": int(round_down(trial.steps)), "epochs": None}
            trial = tried(seen, given.changed(change), trial.steps) or trial
        if trial.losses[-1] < to_beat and trial.refused is None and not _overfits(seen, trial):
            return Advice(change, float(trial.losses[-1]))
    return None


def _overfits(seen: Evidence, trial: Descent) -> bool:
    """Whether the lower training loss comes with a higher held-out loss."""
    fit, other = seen.space, trial.plan.space
    if not (isinstance(fit, DataFit) and isinstance(other, DataFit) and fit.held_out):
        return False
    return bool(other.held_out_losses(trial.last_point[None]) > fit.held_out_losses(seen.w[None]))
