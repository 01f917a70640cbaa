"""The advice: the first remedy that is seen to converge, as settings and in words."""

import math
from dataclasses import replace

from gdtui.engine.analysis.forecast import outlook, trial, trial_length
from gdtui.engine.diagnose.evidence import Evidence
from gdtui.engine.diagnose.remedies import Fix, other_methods, remedies
from gdtui.engine.runs.plan import MAX_HISTORY, plan
from gdtui.settings import MAX_STEPS, METHODS, Settings
from gdtui.text import count, num, vector

PATIENCE = Settings().steps  # a remedy that takes longer than this is a last resort
FEWEST_ADVISED = 100  # steps: a limit cut to fit exactly would read as part of the remedy


def advise(case: Evidence, outcome: str, reason: str, cause: str) -> tuple[str, Fix]:
    if case.step == 0 and not case.final:
        return "", {}
    fix = _choose(case, outcome, list(remedies(case, outcome, reason)))
    if not fix and case.final and reason in ("no-steps", "short") and case.step < PATIENCE:
        fix = {"steps": PATIENCE}
    if fix:
        words = f"Try {_in_words(case, fix, names_alpha='α' in cause)}."
        if reason == "noise" and case.settings.alpha is None:
            # gdtui chose this α, and the decay is untried, so it owes them a way that finishes.
            sure = _choose(case, "unfinished", list(other_methods(case)))
            words += f" Or try {_in_words(case, sure, names_alpha=False)}." if sure else ""
        return words, fix
    if case.bottom.exists or not (case.final or outcome != "unfinished"):
        return "", {}
    if case.on_data:
        return "Fit fewer features, or add rows on which the classes overlap.", {}
    if case.bottom.kind == "edge":
        return "Check the formula: it is lowest on the edge.", {}
    return "Check the formula: no minimum was found anywhere.", {}


def _choose(case: Evidence, outcome: str, options: list[Fix]) -> Fix:
    if outcome == "stopped-early":
        options = [{"stop": "auto", **fix} for fix in options]
    for patience in (PATIENCE, 10 * PATIENCE):
        for fix in options:
            settings = case.settings.changed(fix)
            if case.noisy and settings.method == "sgd":
                return fix  # noise has the last word, so no trial could promise anything
            needed = _steps_to_converge(case, settings)
            if needed <= max(patience, settings.steps):
                fix = _completed(case, fix, needed)
                if case.settings.changed(fix) != case.settings:
                    return fix
    if outcome == "unfinished":
        return {}
    # It may not finish, but it mends this fault, and the next verdict takes over from there.
    changes = [fix for fix in options if case.settings.changed(fix) != case.settings]
    return max(changes, key=lambda fix: "scale" in fix, default={})


def _steps_to_converge(case: Evidence, settings: Settings) -> float:
    problem, settings = case.plan.problem, replace(settings, stop="auto", steps=1)
    return problem.remember(
        ("outlook", settings),
        lambda: outlook(plan(problem, settings, case.on_progress), case.on_progress),
    )


def _completed(case: Evidence, fix: Fix, needed: float) -> Fix:
    """With the steps and the stopping rule that it needs in order to converge."""
    if needed > case.settings.changed(fix).steps:
        unit = 10 ** int(math.log10(needed))
        most = min(MAX_STEPS, MAX_HISTORY // (len(case.w) + 1))
        fix = fix | {"steps": min(max(math.ceil(needed / unit) * unit, FEWEST_ADVISED), most)}
    settings = case.settings.changed(fix)
    if settings.stop not in ("loss", "gradient") or settings.method == "lstsq":
        return fix
    fixed = plan(case.plan.problem, settings, case.on_progress)
    steps = min(settings.steps, trial_length(fixed))
    works = case.space.remember(
        ("rule", settings), lambda: trial(fixed, steps, case.on_progress) < steps
    )
    return fix if works else {"stop": "auto", **fix}


def _in_words(case: Evidence, fix: Fix, names_alpha: bool) -> str:
    new = case.settings.changed(fix)
    parts = []
    if "stop" in fix:
        parts.append("the auto rule")
    if "method" in fix:
        parts.append(METHODS[new.method])
    if "scale" in fix and not case.plan.scaled:
        parts.append("scaled features")
    if "start" in fix and isinstance(new.start, tuple):
        parts.append(f"a start at {vector(new.start, 12)}" if len(new.start) < 4 else "a new start")
    if "alpha" in fix and new.alpha:
        parts.append(f"α {num(new.alpha)}")
    elif "alpha" in fix and "method" not in fix:
        parts.append("α 1" if new.method == "newton" else "leaving α to gdtui")
    if "beta" in fix:
        parts.append(f"β {num(new.beta)}")
    if "decay" in fix and new.method != "lstsq":
        parts.append(f"decay {num(new.decay)}" if new.decay else "no decay")
    if not parts:
        return count(new.steps, "step")
    limit = f", for up to {count(new.steps, 'step')}" if "steps" in fix else ""
    if len(parts) > 1:
        return f"{', '.join(parts[:-1])} and {parts[-1]}{limit}"
    return parts[0].removeprefix("α ") if names_alpha and not limit else parts[0] + limit
