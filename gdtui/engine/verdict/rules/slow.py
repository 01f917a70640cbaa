"""Why a run that is on its way has not got there."""

import math
from itertools import chain

from gdtui.engine.core.arrays import length
from gdtui.engine.numerics.minima.goal import LOOSE
from gdtui.engine.verdict import remedies
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import arrival, held_back_by_rounding
from gdtui.engine.verdict.finding import Finding, Fix

NARROW = 30  # a bowl this many times steeper across than along is a valley


def stopped_early(seen: Evidence) -> Finding | None:
    if seen.ending != "rule" or seen.settings.stop not in ("loss", "gradient"):
        return None
    remaining = seen.goal.remaining(seen.w) if seen.minimum.exists else None
    if remaining is None:
        remark = "no-minimum"
    elif seen.goal.reached(seen.w):
        remark = "would-move-on"
    else:
        remark = "still-out" if remaining <= LOOSE else "way-left" if remaining <= 1 else "further"
    facts = {"tol": seen.settings.tol, "percent": 100 * (remaining or 0)}
    first: list[Fix] = [] if _is_timid(seen) else [{}]
    fixes = ({"stop": "auto", **fix} for fix in chain(first, remedies.quicker(seen)))
    return Finding("stopped-early", f"small-{seen.settings.stop}", facts, fixes, (remark,))


def _slow(seen: Evidence, code: str, *first: Fix, **facts: object) -> Finding:
    fixes = chain(first, remedies.quicker(seen))
    return Finding("unfinished", code, facts, fixes, forecasts=True)


def no_steps(seen: Evidence) -> Finding | None:
    if seen.step:
        return None
    return Finding("unfinished", "no-steps", remedies=chain([{}], remedies.quicker(seen)))


def passing_through(seen: Evidence) -> Finding | None:
    if not (seen.minimum.exists and seen.goal.reached(seen.w)):
        return None
    return _slow(seen, "passing-through", {}) if seen.final else Finding("unfinished", "passing")


def left_again(seen: Evidence) -> Finding | None:
    """An adaptive method can rest at a minimum for a long time, and then jump out of it."""
    if not (seen.method.adaptive and seen.settings.stop != "auto" and seen.step > 100):
        return None
    if (arrived := arrival(seen.descent, seen.step, seen.on_progress)) is None:
        return None
    return Finding(
        "unfinished",
        "left-again",
        {"arrived": arrived},
        chain([{"stop": "auto"}], remedies.other_methods(seen)),
    )


def over_the_limit(seen: Evidence) -> Finding | None:
    if not (seen.plan.step_size.steady and seen.limit and seen.alpha > seen.limit):
        return None
    if not seen.space.solvable and seen.recovers:  # in another minimum
        return None
    facts = {"limit": seen.limit}
    return Finding("unfinished", "over-limit", facts, remedies.calmer(seen))


def rounding(seen: Evidence) -> Finding | None:
    if not (seen.minimum.exists and held_back_by_rounding(seen.plan, seen.minimum, seen.step)):
        return None
    return Finding("unfinished", "rounding", remedies=remedies.quicker(seen))


def decayed(seen: Evidence) -> Finding | None:
    """The rate is shrinking faster than the distance."""
    if seen.plan.step_size.searches or seen.alpha > seen.plan.alpha_at(seen.settings.warmup) / 2:
        return None
    if seen.noisy or (seen.steps_to_go or math.inf) < 10 * seen.step:
        return None
    return _slow(seen, "decayed")


def ringing(seen: Evidence) -> Finding | None:
    """Even the gentlest direction swings to and fro, so that only β sets the pace."""
    beta = seen.method.inertia
    if not (beta > 0.8 and seen.limit and seen.curved):
        return None
    if seen.alpha * seen.spectrum.gentlest <= (1 - math.sqrt(beta)) ** 2 or _nearly_there(seen):
        return None
    return _slow(seen, "ringing", remedies.rate(seen, beta=0.5), beta=beta)


def _nearly_there(seen: Evidence) -> bool:
    return (seen.steps_to_go or math.inf) <= 200


def _is_timid(seen: Evidence) -> bool:
    if seen.plan.alpha is None or seen.plan.step_size.searches or not seen.minimum.exists:
        return False
    if not seen.space.rows and seen.plan.alpha < 0.001 * (seen.limit or 0):
        return True
    return seen.plan.alpha < (1 if seen.method.full_steps else 0.3) * seen.good_rate


def _is_narrow(seen: Evidence) -> bool:
    follows_the_slope = not (seen.method.full_steps or seen.method.adaptive)
    return follows_the_slope and seen.curved and (seen.spectrum.condition or 0) > NARROW


def rate_is_off(seen: Evidence) -> Finding | None:
    if _is_timid(seen) and not (_is_narrow(seen) and (seen.spectrum.condition or 0) >= 1_000):
        return _slow(seen, "timid")
    near_limit = seen.limit and seen.alpha > 0.9 * seen.limit and seen.alpha > seen.good_rate
    if near_limit and seen.crossed and seen.plan.step_size.steady and not _is_narrow(seen):
        return _slow(seen, "bold")
    return None


def shape_is_hard(seen: Evidence) -> Finding | None:
    if _nearly_there(seen) or not seen.minimum.exists or seen.noisy:
        return None
    if _is_narrow(seen):
        return _slow(seen, "valley", times=seen.spectrum.condition)
    if seen.space.solvable or not seen.plan.has_theory or (not seen.limit and seen.curved):
        return None
    slope = length(seen.gradient)
    if not seen.curved:
        faded = slope < 0.1 * length(seen.space.gradient(seen.plan.start))
        return _slow(seen, "flat-minimum") if faded and not seen.method.adaptive else None
    gentle = slope < 0.01 * seen.spectrum.gentlest * length(seen.w - seen.minimum.point)
    return _slow(seen, "gentle-slope", slope=slope) if gentle else None


def out_of_steps(seen: Evidence) -> Finding:
    fading = seen.noisy and seen.step >= 100 and (seen.recent_changes > 0).mean() > 0.3
    if fading and seen.steps_to_go is None:
        return Finding("unfinished", "still-noisy", remedies=remedies.quieter(seen))
    return _slow(seen, "out-of-steps", {})
