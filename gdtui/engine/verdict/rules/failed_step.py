"""Runs that ended because the next step could not be taken."""

import math

import numpy as np

from gdtui.engine.numerics.minima.probe import raises
from gdtui.engine.verdict import remedies, restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.rules.no_minimum import endless_fall
from gdtui.engine.verdict.rules.unstable import divergence
from gdtui.engine.verdict.trace_evidence import above


def not_finite(seen: Evidence) -> Finding | None:
    space, refused = seen.space, seen.refused
    if refused is None:
        return None
    if np.isfinite(refused).all():
        there = space.loss(refused)
        facts = {"there": seen.place(refused)}
        if not space.rows and not raises(space, refused, "over"):
            if seen.downhill(seen.plan.start).kind in ("edge", "endless"):
                return Finding("undefined", "over-the-edge", facts, restarts.afresh(seen))
            return Finding("undefined", "outside-domain", facts, remedies.calmer(seen))
        if there == -math.inf:
            return endless_fall(seen, "then-overflow")
    elif not (space.rows or np.isfinite(seen.gradient).all() or raises(space, seen.w, "over")):
        return Finding("undefined", "no-slope", remedies=restarts.off_level_ground(seen))
    if _falling_freely(seen):
        return endless_fall(seen, "then-overflow")
    if above(seen.losses[0], seen.loss) and not seen.rose and not np.isfinite(refused).all():
        # The run itself was behaving. A part of the formula overflowed, as eˣ does in eˣ/(1 + eˣ).
        return Finding("undefined", "slope-overflows", remedies=remedies.calmer(seen))
    return divergence(seen, "then-overflow")


def impossible(seen: Evidence) -> Finding | None:
    if seen.ending != "no-step":
        return None
    # Far out, rounding wipes out the curvature. What matters is the flight there.
    if seen.growing or (seen.space.rows and seen.loss > seen.losses[0]):
        return divergence(seen)
    if seen.step > 30 and _falling_freely(seen):
        return endless_fall(seen)
    code = "zero-curvature" if np.isfinite(seen.space.hessian(seen.w)).all() else "no-curvature"
    return Finding("undefined", code, remedies=remedies.calmer(seen))


def _falling_freely(seen: Evidence) -> bool:
    fell = seen.loss <= seen.previous_loss and seen.loss < seen.losses[0]
    # A line search goes only downhill, even in a first step that overflows.
    return (fell or seen.plan.step_size.searches) and seen.minimum.kind == "endless"
