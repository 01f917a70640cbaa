"""The advice: the first of a finding's remedies that converges when it is tried."""

import math
from itertools import tee
from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.numerics.runs.plan import Plan, most_steps, plan
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import has_converged, total_steps, trial_length
from gdtui.engine.verdict.finding import Finding, Fix
from gdtui.engine.verdict.switching import only_changes
from gdtui.settings import Settings

PATIENCE = Settings().steps  # a remedy that takes longer than this is a last resort
FEWEST_ADVISED = 100  # steps: a limit cut to fit exactly would read as part of the remedy


class Outlook(NamedTuple):
    steps: float = math.inf  # that it needs
    enough: float = math.inf  # with a margin, if some of them were only forecast
    loss: float = math.inf  # the lowest that the trial saw


def advise(seen: Evidence, finding: Finding) -> Fix:
    """Empty if nothing was found that works."""
    if seen.final or finding.outcome == "converged":
        return _first_that_works(seen, finding)
    # A remedy starts the run again, so what was tried at one step holds for the next.
    key = ("advice", seen.plan, finding.code)
    return (
        seen.space.remember(key, lambda: _first_that_works(seen, finding))
        if finding.remedies
        else {}
    )


def _first_that_works(seen: Evidence, finding: Finding) -> Fix:
    settings, problem = seen.plan.settings, seen.plan.problem
    for patience, fixes in zip((PATIENCE, 10 * PATIENCE), tee(finding.remedies), strict=True):
        for fix in fixes:
            changed = settings.changed(fix)
            outlook = _outlook(seen, changed)
            if outlook.enough > min(max(patience, changed.steps), most_steps(problem)):
                continue
            fix = only_changes(settings, _completed(seen, fix, outlook.enough))
            if fix and _is_a_gain(seen, finding, fix, outlook):
                return fix
    return {}


def _is_a_gain(seen: Evidence, finding: Finding, fix: Fix, outlook: Outlook) -> bool:
    if finding.outcome == "converged":
        return outlook.loss < seen.minimum.loss
    only_longer = fix.keys() <= {"steps", "epochs", "stop"}
    if not seen.final:
        return not only_longer
    if only_longer or not finding.forecasts or seen.steps_to_go is None:
        return True
    return outlook.steps < (seen.step + seen.steps_to_go) / 1.5


def _planned(seen: Evidence, settings: Settings) -> Plan:
    problem, key = seen.plan.problem, settings.data_key
    if key != seen.plan.settings.data_key:
        problem = problem.remember(("refit", key), lambda: problem.refit(settings))
    return plan(problem, settings, seen.on_progress)


def _outlook(seen: Evidence, settings: Settings) -> Outlook:
    settings, patient = settings.replaced(stop="auto").used(), seen.final

    def find() -> Outlook:
        try:
            descent = Descent(_planned(seen, settings))
        except InputError:
            return Outlook()
        tried = trial_length(descent.plan, patient)
        steps = total_steps(descent, tried, seen.on_progress, patient=False)
        if steps is None:
            return Outlook()
        margin = 1 if descent.onward.done else 1.1 if descent.plan.space.quadratic else 2
        return Outlook(steps, margin * steps, float(descent.onward.losses[-1]))

    return seen.plan.problem.remember(("outlook", settings, patient), find)


def _completed(seen: Evidence, fix: Fix, needed: float) -> Fix:
    """With the steps and the stopping rule that it needs in order to converge."""
    problem, given = seen.plan.problem, seen.plan.settings
    fixed = _planned(seen, given.changed(fix))
    if needed > fixed.resolved.steps:
        unit = 10 ** int(math.log10(needed))
        steps = min(max(math.ceil(needed / unit) * unit, FEWEST_ADVISED), most_steps(problem))
        fix = fix | {"steps": steps, "epochs": None}
        if given.changed(fix).batch is None and fixed.settings.epochs:
            fix["batch"] = fixed.resolved.batch  # Without epochs, gdtui would let it grow.
    settings = given.changed(fix)
    if settings.stop == "auto":
        return fix

    def works() -> bool:
        descent = Descent(_planned(seen, settings))
        descent.extend(trial_length(descent.plan), seen.on_progress)
        # With no rule it takes every step, and a steady descent stays once it has arrived.
        stays = settings.stop == "none" and descent.plan.is_plain and descent.plan.step_size.steady
        return has_converged(descent, seen.on_progress) if descent.done else stays

    return fix if problem.remember(("rule", settings), works) else {"stop": "auto", **fix}
