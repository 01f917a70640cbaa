"""The advice: it works when it is followed, and keeps to the learner's method where it can."""

import re
from functools import lru_cache

from benchmarks.audit.claims import converged
from benchmarks.audit.claims.checks import REMARKS, Untrue, checks, require, require_number
from gdtui.common.errors import InputError
from gdtui.settings import DEFINITIONS

# Without these, gdtui chooses the rate, and goes on for its usual number of steps.
_LEFT_TO_GDTUI = ("alpha", "decay", "schedule", "warmup", "scale", "stop", "steps", "epochs")
_OF_THE_PROBLEM = ("start", "l1", "l2", "degree")


@lru_cache(maxsize=1)
def followed(case):
    try:
        return case.following(case.verdict.fix)
    except InputError as error:
        raise Untrue(f"gdtui refuses it: {error}") from None


def _held_out_loss(case):
    return case.problem.loss(case.w, case.problem.test)


def _succeeds(case, then):
    """Raises Untrue unless `then` is the run that the learner was after."""
    if case.verdict.overfit:
        before, after = _held_out_loss(case), _held_out_loss(then)
        require(1.49 * after < before, f"the held-out loss only goes to {after:.3g}")
    elif "reaches" in case.verdict.remarks:
        share = 0.61 if getattr(case.problem, "hidden", ()) else 0.9
        require(then.loss < share * case.loss, f"the loss only goes to {then.loss:.3g}")
    else:
        require(then.verdict.outcome == "converged", f"it gives: {then.verdict.cause}")
        converged.stays_at_a_minimum(then)
        if case.verdict.outcome == "converged":
            require(then.loss < case.loss, "it ends no lower")


def works(case):
    _succeeds(case, followed(case))


def keeps_the_method(case):
    fix = case.verdict.fix
    if followed(case).settings.method == case.settings.method:
        return
    kept = {name: fix[name] for name in _OF_THE_PROBLEM if name in fix}
    if "reaches" in case.verdict.remarks:  # Losses compare fairly only after equal steps.
        kept["steps"] = followed(case).settings.steps
    try:
        then = case.following(dict.fromkeys(_LEFT_TO_GDTUI) | kept)
        _succeeds(case, then)
    except (InputError, Untrue):
        return
    if "reaches" in case.verdict.remarks:
        overfits = hasattr(case.problem, "test") and _held_out_loss(then) > _held_out_loss(case)
        if overfits or then.loss > case.facts["result"]:
            return
    raise Untrue(f"the learner's method works with gdtui's own rate, in {then.step} steps")


def names_real_flags(case):
    for flag in re.findall(r"--(?:no-)?([\w-]+)", case.verdict.advice):
        require("_" not in flag and flag.replace("-", "_") in DEFINITIONS, f"no flag is --{flag}")


CHECKS = {"works": works, "keeps the method": keeps_the_method, "real flags": names_real_flags}


@checks(REMARKS, "no-advice")
def no_advice(case):
    require(not case.verdict.fix, "it has advice")


@checks(REMARKS, "reaches")
def reaches(case):
    require_number(case.facts["result"], followed(case).loss, "its loss", 0.01)


@checks(REMARKS, "tests")
def gives_that_held_out_loss(case):
    require_number(case.facts["result"], _held_out_loss(followed(case)), "its held-out loss", 0.01)
    # Each penalty would take a network a whole run.
    axes = ("steps",) if case.problem.hidden else ("steps", "degree", "penalty")
    best = min(map(case.path.best_held_out_loss, axes))
    require(case.facts["result"] <= 1.1 * best, f"the holdout view marks a better one, {best:.3g}")
