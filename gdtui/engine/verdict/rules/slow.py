"""Why a run has not got there. Theory suggests a cause, and a trial without it must do better."""

import math
from itertools import chain

import numpy as np

from gdtui.engine.core.arrays import first_true, length
from gdtui.engine.numerics.minima.goal import LOOSE
from gdtui.engine.numerics.runs.staying import FEWEST_STEPS
from gdtui.engine.verdict.advice import remedies
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import LONG_TRIAL, held_back_by_rounding
from gdtui.engine.verdict.experiments.trials import does_better
from gdtui.engine.verdict.finding import Finding, Fix, Outcome
from gdtui.engine.verdict.observations import above

NARROW = 30  # a bowl this many times steeper across than along is a valley
VERY_NARROW = 1_000  # and then its shape matters more than the rate does
NEARLY_THERE = 200  # steps
FAR_TO_GO = 10  # times the steps so far
LARGER = 3  # times α
HEAVY, LIGHT = 0.8, 0.5  # values of β
GENTLE = 0.01  # of the slope that the minimum's bowl would have here
FLAT = 0.005  # of the height above a minimum, a tenth as far from it; a bowl has 0.01


def stopped_early(seen: Evidence) -> Finding | None:
    if not seen.met_tolerance:
        return None
    remaining = seen.goal.remaining(seen.w) if seen.minimum.exists else None
    if remaining is None:
        remark = "no-minimum" if above(seen.loss, seen.minimum.loss) else "none-in-sight"
    elif seen.goal.reached(seen.w):
        remark = "would-move-on"
    else:
        remark = "still-out" if remaining <= LOOSE else "way-left" if remaining <= 1 else "further"
    facts = {"tol": seen.settings.tol, "percent": 100 * (remaining or 0)}
    first: list[Fix] = [] if _looks_timid(seen) else [{}]
    fixes = ({"stop": "auto", **fix} for fix in chain(first, remedies.quicker(seen)))
    return Finding("stopped-early", f"small-{seen.settings.stop}", facts, fixes, (remark,))


def _slow(seen: Evidence, code: str, *first: Fix, **facts: object) -> Finding:
    return Finding("unfinished", code, facts, chain(first, remedies.quicker(seen)), forecasts=True)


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
    if not (seen.method.adaptive and seen.step > FEWEST_STEPS and seen.minimum.exists):
        return None
    outside = np.flatnonzero(np.r_[True, ~seen.goal.reached(seen.points[:LONG_TRIAL]), True])
    stays = first_true(np.diff(outside) - 1 > np.maximum(outside[:-1], FEWEST_STEPS))
    if stays is None:
        return None
    arrived = int(outside[stays])
    auto: Fix = {"stop": "auto"}
    fixes = chain([auto], remedies.calmer(seen))
    return passing_through(seen) or Finding("unfinished", "left-again", {"arrived": arrived}, fixes)


def held_away(seen: Evidence) -> Finding | None:
    """A setting such as weight decay pulls the run towards another point than the minimum."""
    outcome: Outcome = "stopped-early" if seen.met_tolerance else "unfinished"
    for name in seen.biases:
        short = seen.minimum.exists and (not seen.recovers if seen.final else seen.gets_no_lower)
        if short and does_better(seen, **{name: 0.0}):
            facts = {"setting": name, "value": getattr(seen.settings, name)}
            fixes = ({**fix, name: 0.0} for fix in chain([{}], remedies.calmer(seen)))
            return Finding(outcome, "held-away", facts, fixes)
    return None


def over_the_limit(seen: Evidence) -> Finding | None:
    """Where there may be several minima, the limit of one says nothing of the others."""
    steady = seen.space.solvable and seen.plan.step_size.steady
    if not (steady and seen.alpha > (seen.limit or math.inf)) or seen.recovers:
        return None
    return Finding("unfinished", "over-limit", {"limit": seen.limit}, remedies.calmer(seen))


def rounding(seen: Evidence) -> Finding | None:
    if not (seen.minimum.exists and held_back_by_rounding(seen.plan, seen.minimum, seen.step)):
        return None
    return Finding("unfinished", "rounding", remedies=remedies.quicker(seen))


def decayed(seen: Evidence) -> Finding | None:
    """The rate is shrinking faster than the distance."""
    if seen.plan.step_size.searches or seen.alpha > seen.plan.alpha_at(seen.settings.warmup) / 2:
        return None
    if seen.batched or (seen.steps_to_go or math.inf) < FAR_TO_GO * seen.step:
        return None
    return _slow(seen, "decayed") if does_better(seen, schedule="inverse", decay=0.0) else None


def ringing(seen: Evidence) -> Finding | None:
    """Even the gentlest direction swings to and fro, so that only β sets the pace."""
    beta = seen.method.inertia
    if not (beta > HEAVY and seen.limit and seen.curved and seen.to_and_fro):
        return None
    if seen.alpha * seen.spectrum.gentlest <= (1 - math.sqrt(beta)) ** 2 or _nearly_there(seen):
        return None
    if not does_better(seen, beta=LIGHT):
        return None
    return _slow(seen, "ringing", remedies.rate(seen, beta=LIGHT), beta=beta)


def _nearly_there(seen: Evidence) -> bool:
    return (seen.steps_to_go or math.inf) <= NEARLY_THERE


def _looks_timid(seen: Evidence) -> bool:
    if seen.plan.alpha is None or seen.plan.step_size.searches or not seen.minimum.exists:
        return False
    way = np.abs(seen.w - seen.minimum.nearest(seen.w)).max()
    if seen.method.adaptive and way < LARGER * seen.alpha:
        return False  # Its α is a distance, and a larger one would jump over the minimum.
    usual = max(seen.good_rate, (seen.limit or 0) / NARROW)
    return seen.plan.alpha * (1 if seen.method.full_steps else LARGER) < usual


def _narrowness(seen: Evidence) -> float:
    """It slows only a method that follows the slope."""
    follows_the_slope = not (seen.method.full_steps or seen.method.adaptive)
    return (seen.spectrum.condition or 1) if follows_the_slope and seen.curved else 1


def rate_is_off(seen: Evidence) -> Finding | None:
    alpha = seen.plan.alpha or 1
    # A run that climbs, or has arrived and bounces, might end lower at another rate only by luck.
    lowest = seen.first_loss if seen.batched else min(seen.first_loss, seen.recent_losses.min())
    astray = above(seen.loss, lowest) or (seen.to_and_fro and seen.stalled(seen.lowest))
    if _looks_timid(seen) and not astray and _narrowness(seen) < VERY_NARROW:
        larger = (rate for rate in (LARGER * alpha, seen.good_rate) if rate > alpha)
        if better := next((rate for rate in larger if does_better(seen, alpha=rate)), None):
            return _slow(seen, "timid", better=better)
    bold = seen.near_the_limit and alpha < (seen.limit or 0) and seen.crossed
    if bold and _narrowness(seen) <= NARROW and does_better(seen, alpha=seen.good_rate):
        return _slow(seen, "bold", better=seen.good_rate)
    return None


def shape_is_hard(seen: Evidence) -> Finding | None:
    """The shape of a minimum explains only the pace of a run that is bound for it."""
    best, lowest, slope = seen.minimum.point, seen.minimum.loss, length(seen.gradient)
    if seen.batched or not seen.minimum.exists or _nearly_there(seen):
        return None
    if not (seen.steps_to_go or length(seen.later_point - best) < length(seen.w - best)):
        return None
    if _narrowness(seen) > NARROW:
        return _slow(seen, "valley", times=seen.spectrum.condition)
    if seen.space.solvable or not seen.plan.has_theory or seen.method.adaptive:
        return None
    if not seen.curved:
        nearer, nearest = (seen.space.loss(best + (seen.w - best) / by) for by in (10, 100))
        flat = nearer - lowest < FLAT * (seen.loss - lowest)
        flat = flat and nearest - lowest <= FLAT * (nearer - lowest)
        return _slow(seen, "flat-minimum") if flat else None
    gentle = max(slope / seen.spectrum.gentlest, length(seen.move)) < GENTLE * length(seen.w - best)
    return _slow(seen, "gentle-slope", slope=slope) if gentle else None


def out_of_steps(seen: Evidence) -> Finding:
    stays_noisy = seen.batched and seen.step >= FEWEST_STEPS and seen.noisy and not seen.steps_to_go
    if stays_noisy and does_better(seen, batch=seen.space.rows):
        return Finding("unfinished", "still-noisy", remedies=remedies.quieter(seen))
    if seen.move.any() or seen.batched:
        return _slow(seen, "out-of-steps", {})
    wording = "dead-end" if seen.plan.step_size.searches else None
    return Finding("unfinished", "standing-still", {}, remedies.quicker(seen), wording=wording)
