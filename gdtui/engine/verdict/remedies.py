"""Changes of settings that might mend a fault, the most instructive first.

These are only candidates. advice.py tries each, and passes over any that fails or is refused.
"""

from collections.abc import Iterator
from typing import cast

from gdtui.engine.core.arrays import length
from gdtui.engine.numerics.runs.choices import (
    decay_for_noise,
    good_rate,
    round_down,
    steps_at_each_batch,
)
from gdtui.engine.verdict import restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Fix
from gdtui.engine.verdict.switching import FINISHERS, steady, switch


def rate(seen: Evidence, **also: object) -> Fix:
    """A good α that does not change, to go with any other settings that are to change."""
    settings = seen.settings.changed(also)
    space = seen.plan.problem.standardised if also.get("scale") else seen.space
    start = seen.plan.start if space is seen.space else space.from_units(seen.plan.origin)
    alpha = good_rate(space, settings, start, seen.on_progress)
    return _keeping_scale(seen, {**steady(), "alpha": alpha, **also})


def _keeping_scale(seen: Evidence, fix: Fix) -> Fix:
    """Giving α would otherwise turn scaling off."""
    return fix | {"scale": True} if seen.plan.scaled else fix


def _scaled(seen: Evidence) -> Iterator[Fix]:
    if seen.space.rows and not seen.plan.scaled and not seen.method.full_steps:
        yield rate(seen, scale=True)


def _chosen_by_gdtui() -> Fix:
    return {**steady(), "alpha": None}


def other_methods(seen: Evidence) -> Iterator[Fix]:
    # A logistic loss curves most at 0, so from there Newton seldom overshoots.
    restart: Fix = {"start": (0.0,)} if seen.space.rows and seen.plan.origin.any() else {}
    for choice in FINISHERS:
        yield switch(choice)
        if restart and seen.space.convex:
            yield switch(choice) | restart


def _shrinking_steps(seen: Evidence) -> Iterator[Fix]:
    """Only shrinking steps settle into a corner, such as that of |x|."""
    minimum = seen.downhill(seen.plan.start)
    if seen.space.rows or not minimum.exists:
        return
    way = length(minimum.point - seen.plan.start)
    slope = length(seen.space.gradient(seen.plan.start)) or 1.0
    for decay in (0.05, 0.005):
        alpha = round_down(6 * decay * way / slope)
        plain = switch({"method": "gd"})
        yield plain | {"alpha": alpha, "schedule": "exponential", "decay": decay}
    yield switch({"method": "rmsprop"})  # gdtui gives it a decay, and it scales each parameter.


def _is_pointed(seen: Evidence) -> bool:
    """Whether the slope stays steep all the way into the minimum."""
    if seen.space.rows or not (minimum := seen.downhill(seen.plan.start)).exists:
        return False
    beside = minimum.point + 1e-9 * (seen.plan.start - minimum.point)
    return length(seen.space.gradient(beside)) > 1e-6 * length(seen.space.gradient(seen.plan.start))


def calmer(seen: Evidence) -> Iterator[Fix]:
    """For a run that flew off or cannot settle."""
    if not seen.downhill(seen.plan.start).exists:
        yield from penalised(seen) if seen.space.rows else restarts.afresh(seen)
        return
    if seen.plan.uses_batches:
        yield from quieter(seen)
        return
    if seen.plan.seeks_level_ground and (seen.plan.alpha or 1) <= 1:
        yield switch({"method": "gd"})
    elif _is_pointed(seen):
        yield from _shrinking_steps(seen)
    else:
        yield (first := rate(seen))
        if seen.method.adaptive:
            yield _chosen_by_gdtui()
        elif not seen.space.solvable:  # That α passed its short trial, and may fail later.
            yield first | {"alpha": round_down(cast(float, first["alpha"]) / 3)}
        yield from _scaled(seen)
    yield from other_methods(seen)


def quicker(seen: Evidence) -> Iterator[Fix]:
    """For a run that is on its way."""
    if seen.plan.uses_batches:
        yield from quieter(seen)
    elif not seen.downhill(seen.plan.start).exists:
        yield from calmer(seen)
    else:
        alpha, good = seen.plan.alpha, seen.good_rate
        near_limit = alpha and seen.limit and alpha > max(0.95 * seen.limit, good)
        if alpha and (alpha < good / 2 or near_limit or not seen.plan.step_size.steady):
            yield rate(seen)
        yield from _scaled(seen)
        if seen.final and (seen.steps_to_go or 1e9) < seen.step * 4 and seen.step < 1_000:
            yield {}
        yield from other_methods(seen)
    yield {}
    if seen.final:
        yield from _shrinking_steps(seen)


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
    yield from other_methods(seen)


def penalised(seen: Evidence) -> Iterator[Fix]:
    """For classes that separate: with a penalty on the weights, there is a minimum."""
    if seen.final and seen.space.convex:
        penalty: Fix = {"l2": 0.01}
        yield penalty
        yield penalty | _chosen_by_gdtui()
        yield from (penalty | switch(choice) for choice in FINISHERS)
