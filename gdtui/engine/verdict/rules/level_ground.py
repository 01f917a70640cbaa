"""Runs that rest where the slope is zero, or nearly so, but there is no minimum."""

import math

import numpy as np

from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.numerics.minima.probe import loss_noise, raises
from gdtui.engine.verdict import restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.trace_evidence import above

PATIENCE = 10_000  # steps


def settled(seen: Evidence) -> Finding | None:
    space = seen.space
    if space.convex or seen.minimum.kind == "plateau" or (level := seen.settled_at) is None:
        return None
    height = space.loss(level)
    if not seen.downhill(level).loss < height - 4 * loss_noise(space, level, height):
        return None
    if seen.recovers:
        return None
    if (shape := _shape(seen, level, height)) == "plateau":
        return _on_a_plateau(seen)
    remark = "seeks-zero-slope" if seen.plan.seeks_level_ground and seen.step else "no-minimum"
    facts, starts = {"there": seen.place(level)}, restarts.off_level_ground(seen)
    return Finding("saddle-or-maximum", shape, facts, starts, (remark,))


def _shape(seen: Evidence, level: Vector, height: float) -> str:
    curvatures = seen.space.spectrum_at(level).curvatures
    if (curvatures < 0).any() and (curvatures > 0).any():
        return "saddle"
    probes = level + 1e-2 * (length(level) or 1.0) * np.array([[1.0], [-1.0]])
    changes = seen.space.losses(probes) - height
    faded = raises(seen.space, level, "under") and not (np.abs(curvatures) > 1e-100).any()
    if faded or not changes.any():
        return "plateau"
    if len(level) == 1:
        return "maximum" if changes.max() <= 0 else "inflection"
    return "maximum" if (curvatures < 0).sum() == len(level) else "level-point"


def plateau(seen: Evidence) -> Finding | None:
    if seen.space.convex:
        return None
    stuck = seen.minimum.kind == "plateau" or (_is_stranded(seen) and seen.settled_at is None)
    return _on_a_plateau(seen) if stuck and not seen.recovers else None


def _on_a_plateau(seen: Evidence) -> Finding:
    facts = {"slope": length(seen.gradient)}
    return Finding("saddle-or-maximum", "plateau", facts, restarts.off_level_ground(seen))


def _is_stranded(seen: Evidence) -> bool:
    """On a slope so slight, beside the drop ahead, that the run will not get off it."""
    minimum = seen.minimum
    drop, distance = seen.loss - minimum.loss, length(seen.w - minimum.point)
    if not (above(seen.loss, minimum.loss) and drop < math.inf):
        return False
    if not length(seen.gradient) * distance < 1e-4 * drop:
        return False
    if not length(seen.space.gradient(minimum.point)) * distance < drop:
        return False  # The drop is into a pole, beside which any slope looks slight.
    if not (seen.plan.is_plain or seen.method.inertia) or seen.method.adaptive:
        return not above(seen.previous_loss, seen.loss)
    slide = -seen.space.spectrum_at(seen.w).gentlest
    speed = length(seen.move) * PATIENCE
    return seen.alpha * slide * PATIENCE < 1 and (not seen.method.inertia or speed < distance)
