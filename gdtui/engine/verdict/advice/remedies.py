"""Changes of settings that might mend a fault, the most instructive first.

These are only candidates. choose.py tries each, and passes over any that fails or is refused.
"""

from collections.abc import Iterator
from typing import cast

from gdtui.engine.core.arrays import length
from gdtui.engine.numerics.minima.probe import is_pointed
from gdtui.engine.numerics.runs.choices import (
    decay_for_noise,
    good_rate,
    round_down,
    steps_at_each_batch,
)
from gdtui.engine.verdict.advice import restarts
from gdtui.engine.verdict.advice.switching import CHOSEN_RATE, FINISHERS, STEADY, switch
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Fix

CAUTION = 3  # a rate that passed its short trial may fail later, so one this much lower is next
DECAYS = (0.05, 0.005)
SPARE_WAY = 6  # shrinking steps must add up to this many times the way to the minimum


def rate(seen: Evidence, **also: object) -> Fix:
    """A good α that does not change, to go with any other settings that are to change."""
    settings = seen.settings.changed(also)
    space = seen.plan.problem.standardised if also.get("scale") else seen.space
    start = seen.plan.start if space is seen.space else space.from_units(seen.plan.origin)
    alpha = good_rate(space, settings, start, seen.on_progress)
    return _keeping_scale(seen, {**STEADY, "alpha": alpha, **also})


def _keeping_scale(seen: Evidence, fix: Fix) -> Fix:
    """Giving α would otherwise turn scaling off."""
    return fix | {"scale": True} if seen.plan.scaled else fix


def _scaled(seen: Evidence) -> Iterator[Fix]:
    if seen.space.can_scale and not seen.plan.scaled:
        yield rate(seen, scale=True)


def _last_resorts(seen: Evidence) -> Iterator[Fix]:
    """Whatever else this method offers, and then the other methods."""
    yield from _scaled(seen)
    if seen.method.adaptive:
        yield from _shrinking_steps(seen)
    yield CHOSEN_RATE | {"scale": None}
    yield CHOSEN_RATE | {"scale": None} | dict.fromkeys(seen.method.options)
    if seen.method.uses("line_search") and seen.plan.seeks_level_ground:
        yield CHOSEN_RATE | {"line_search": "backtracking"}
    # A convex fit curves most at 0, so from there Newton seldom overshoots.
    restarting = seen.space.convex and not seen.space.quadratic and seen.plan.origin.any()
    for choice in FINISHERS:
        yield switch(choice)
        if restarting:
            yield switch(choice) | {"start": (0.0,)}


def _shrinking_steps(seen: Evidence) -> Iterator[Fix]:
    """Only these settle into a corner, such as that of |x|, or end an adaptive method's bounce."""
    minimum, start = seen.first_minimum, seen.plan.start
    way = length(minimum.nearest(start) - start)
    if not (minimum.exists and way):
        return
    slope = length(seen.space.gradient(start)) or 1.0
    for decay in DECAYS:
        shrinking: Fix = {"line_search": None, "schedule": "exponential", "decay": decay}
        stride = SPARE_WAY * decay * way
        own = stride if seen.method.adaptive else stride * (1 - seen.method.inertia) / slope
        if "line_search" not in seen.method.defaults:
            yield _keeping_scale(seen, STEADY | shrinking | {"alpha": round_down(own)})
        if seen.space.searchable:
            yield switch({"method": "gd"}) | shrinking | {"alpha": round_down(stride / slope)}
    if seen.space.searchable:
        yield switch({"method": "rmsprop"})  # gdtui gives it a decay, and it scales each parameter.


def _has_a_corner(seen: Evidence) -> bool:
    return seen.space.searchable and is_pointed(seen.space, seen.first_minimum.point)


def calmer(seen: Evidence) -> Iterator[Fix]:
    """For a run that flew off or cannot settle."""
    if not seen.first_minimum.exists:
        yield from penalised(seen) if seen.space.convex else restarts.afresh(seen)
        return
    if seen.plan.uses_batches:
        yield from quieter(seen)
        return
    if _has_a_corner(seen):
        yield from _shrinking_steps(seen)
    elif seen.follows_parabolas:
        yield switch({"method": "gd"})
    else:
        yield (first := rate(seen))
        if seen.space.searchable and not seen.method.adaptive:
            yield first | {"alpha": round_down(cast(float, first["alpha"]) / CAUTION)}
    yield from _last_resorts(seen)


def quicker(seen: Evidence) -> Iterator[Fix]:
    """For a run that is on its way."""
    if seen.plan.uses_batches:
        yield from quieter(seen)
    elif not seen.first_minimum.exists:
        yield from calmer(seen)
    else:
        alpha, steady = seen.plan.alpha, seen.plan.step_size.steady
        if alpha and (2 * alpha < seen.good_rate or seen.near_the_limit or not steady):
            yield rate(seen)
        yield from _scaled(seen)
        yield {}
        if seen.final and _has_a_corner(seen):
            yield from _shrinking_steps(seen)
        yield from _last_resorts(seen)
    yield {}


def quieter(seen: Evidence) -> Iterator[Fix]:
    """For a run on batches, whose noise must fade before it can stay at the minimum."""
    if seen.final:  # These take long trials.
        calm = [rate(seen), *_scaled(seen)][-1]
        alpha = cast(float, calm["alpha"])
        space = seen.plan.problem.standardised
        start = space.from_units(seen.plan.origin)
        if decay := decay_for_noise(space, seen.settings, alpha, start, seen.on_progress):
            yield calm | {"schedule": "exponential", "decay": decay}
        yield calm | {"grow": steps_at_each_batch(space), "epochs": None}
    yield switch({"method": "gd"})
    yield from _last_resorts(seen)


def penalised(seen: Evidence) -> Iterator[Fix]:
    """For a convex fit whose weights grow without end: with a penalty, there is a minimum."""
    if seen.final:
        penalty: Fix = {"l2": 0.01}
        yield penalty
        yield penalty | CHOSEN_RATE
        yield from (penalty | switch(choice) for choice in FINISHERS)


def left_to_gdtui(seen: Evidence, *, new_start: bool = False) -> Iterator[Fix]:
    """Where no minimum is known to aim for. Without α, gdtui also standardises the features."""
    chosen = CHOSEN_RATE | {"scale": None}
    has_own_start = seen.space.starts(seen.settings.seed) is not None
    restart: Fix = {"start": None} if has_own_start else {}
    for name in seen.biases:
        yield {name: 0.0}
    yield restart if new_start else chosen
    yield restart | chosen
    if new_start:
        yield restart | chosen | {"activation": None}
    yield (restart if new_start else {}) | switch({"method": "adam", "scale": None})
