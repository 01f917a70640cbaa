"""Advice that is judged by the loss that it reaches, where no minimum is known to aim for."""

from gdtui.common.errors import InputError
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.runs.choices import round_down
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.numerics.runs.plan import plan
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding, Fix
from gdtui.engine.verdict.switching import only_changes
from gdtui.settings import Settings

TRIAL_WORK = 400_000_000  # multiply-adds: about half a second
TRIAL_STEPS = 2_000  # enough to see whether a remedy works
CLEARLY_LOWER = 0.6  # of the loss that the run has reached


def tried(seen: Evidence, fix: Fix, most_steps: int) -> Descent | None:
    """The run with this fix, as far as time allows; None if the fix is refused."""
    problem, given = seen.plan.problem, seen.plan.settings
    settings = given.changed(fix)
    key = settings.data_key

    def start() -> Descent:
        same = key == given.data_key
        fit = problem if same else problem.remember(("refit", key), lambda: problem.refit(settings))
        return Descent(plan(fit, settings, seen.on_progress))

    try:
        descent = problem.remember(("trial", settings), start)
    except InputError:
        return None
    descent.extend(min(most_steps, TRIAL_WORK // descent.plan.space.work + 1), seen.on_progress)
    return descent


def lowering_fix(seen: Evidence, finding: Finding) -> tuple[Fix, float | None]:
    """The first remedy that ends clearly lower than this run has been, and its loss."""
    if not seen.final:
        return {}, None
    given, remedies = seen.plan.settings, list(finding.remedies)
    to_beat = CLEARLY_LOWER * min(seen.loss, seen.losses[0], seen.space.guessing_loss)
    # A short run may need more steps too, or only those.
    longer: Fix = {"steps": TRIAL_STEPS, "epochs": None}
    if remedies and seen.plan.resolved.steps < TRIAL_STEPS:
        remedies += [longer | fix for fix in ({}, *remedies)]
        remedies = [longer] * (finding.code == "falling") + remedies
    for fix in remedies:
        if not (fix := only_changes(given, fix)):
            continue
        trial = tried(seen, fix, TRIAL_STEPS)
        if trial and trial.losses[-1] < to_beat:
            # What is quoted must be where the advised command really ends.
            trial = tried(seen, fix, Settings.steps) or trial
            if not trial.done:
                fix = fix | {"steps": int(round_down(trial.steps)), "epochs": None}
                trial = tried(seen, fix, trial.steps) or trial
            if trial.losses[-1] < to_beat and trial.refused is None and not _overfits(seen, trial):
                return fix, float(trial.losses[-1])
    return {}, None


def _overfits(seen: Evidence, trial: Descent) -> bool:
    """Whether the lower training loss comes with a higher held-out loss."""
    fit, other = seen.space, trial.plan.space
    if not (isinstance(fit, DataFit) and isinstance(other, DataFit) and fit.held_out):
        return False
    return bool(other.held_out_losses(trial.points[-1:]) > fit.held_out_losses(seen.w[None]))
