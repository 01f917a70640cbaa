"""Runs that ended because the next step could not be taken."""

import math
from dataclasses import replace

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.numerics.minima.probe import raises
from gdtui.engine.verdict.advice import remedies, restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.observations import ENOUGH_STEPS, above
from gdtui.engine.verdict.rules.no_minimum import endless_fall
from gdtui.engine.verdict.rules.unstable import divergence

HALVINGS = 40  # of a step, to find where it leaves the domain


def not_finite(seen: Evidence) -> Finding | None:
    space, refused = seen.space, seen.refused
    if refused is None:
        return None
    landed = np.isfinite(refused).all()
    # A loss that can be solved is defined everywhere, so it can only have overflowed.
    if space.searchable and not raises(space, refused if landed else seen.w, "over"):
        if landed:
            facts = {"there": seen.place(refused)}
            outside = Finding("undefined", "outside-domain", facts, remedies.calmer(seen))
            if _falls_to_the_edge(seen, refused):
                return replace(outside, code="over-the-edge", remarks=("falls-to-the-edge",))
            return outside
        if not np.isfinite(seen.gradient).all():
            starts = restarts.off_level_ground(seen, seen.w)
            return Finding("undefined", "no-slope", remedies=starts)
    if (landed and space.loss(refused) == -math.inf) or _falling_freely(seen):
        if seen.minimum.exists or above(seen.loss, seen.first_loss):  # It only jumped there.
            return Finding("undefined", "not-finite", remedies=remedies.calmer(seen))
        return endless_fall(seen, "then-overflow")
    if not (landed or seen.rose) and above(seen.first_loss, seen.loss):
        # The run itself was behaving. A part of the formula overflowed, as eˣ does in eˣ/(1 + eˣ).
        code = "not-finite" if np.isfinite(seen.gradient).all() else "slope-overflows"
        return Finding("undefined", code, remedies=remedies.calmer(seen))
    return divergence(seen, "then-overflow")


def _falls_to_the_edge(seen: Evidence, outside: Vector) -> bool:
    inside, loss = seen.w, seen.loss
    for _ in range(HALVINGS):
        middle = (inside + outside) / 2
        if not math.isfinite(there := seen.space.loss(middle)):
            outside = middle
        elif above(there, loss):
            return False
        else:
            inside, loss = middle, there
    return seen.minimum.kind in ("edge", "endless")


def impossible(seen: Evidence) -> Finding | None:
    if seen.ending != "no-step":
        return None
    # Far out, rounding wipes out the curvature. What matters is the flight there.
    if seen.rising or (seen.space.convex and seen.loss > seen.first_loss):
        return divergence(seen)
    if seen.step > 2 * ENOUGH_STEPS and _falling_freely(seen):
        return endless_fall(seen)
    code = "zero-curvature" if np.isfinite(seen.space.hessian(seen.w)).all() else "no-curvature"
    return Finding("undefined", code, remedies=remedies.calmer(seen))


def _falling_freely(seen: Evidence) -> bool:
    fell = seen.loss <= seen.previous_loss and seen.loss < seen.first_loss
    # A line search goes only downhill, even in a first step that overflows.
    return (fell or seen.plan.step_size.searches) and seen.minimum.kind == "endless"
