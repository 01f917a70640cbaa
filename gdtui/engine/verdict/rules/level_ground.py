"""Runs that rest where the slope is zero, or nearly so, but there is no minimum."""

import math
from collections.abc import Iterable
from itertools import chain

import numpy as np

from gdtui.common.curves import SLIGHT
from gdtui.engine.core.arrays import Vector, length, lengths
from gdtui.engine.numerics.minima.find import rival
from gdtui.engine.numerics.minima.goal import LOOSE
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.probe import loss_noise, raises
from gdtui.engine.numerics.minima.search import level_point
from gdtui.engine.numerics.runs.staying import FEWEST_STEPS
from gdtui.engine.verdict.advice import restarts
from gdtui.engine.verdict.advice.choose import PATIENCE
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding, Fix
from gdtui.engine.verdict.observations import ROUNDING, above

SLIGHT_SLOPE = 1e-4  # of the mean slope from here down to the minimum
NO_CURVATURE = 1e-100


def level_point_beside(seen: Evidence, w: Vector) -> Vector | None:
    """It is tested again from the point itself, where no steep slope hides a gentle one."""
    near = _nearby(seen, w)
    level = level_point(seen.space, w, near)
    return None if level is None or level_point(seen.space, level, near) is None else level


def _nearby(seen: Evidence, w: Vector) -> float:
    return LOOSE * length(w - seen.plan.start) + ROUNDING * length(w)


def settled(seen: Evidence) -> Finding | None:
    """It is beside a point of zero slope, and stays there for as many steps again."""
    space, near = seen.space, _nearby(seen, seen.w)
    stopped = seen.ending == "rule" and seen.settings.stop == "auto"  # It has tested that itself.
    held = not (seen.gradient.any() or seen.method.inertia)  # Momentum would carry it on.
    drawn_in = stopped or seen.plan.seeks_level_ground or held
    if space.convex or seen.plan.is_far_out(seen.w) or not (drawn_in or length(seen.move) <= near):
        return None
    if seen.minimum.kind == "plateau" or (level := level_point_beside(seen, seen.w)) is None:
        return None
    if seen.minimum.exists and length(level - seen.minimum.point) <= SLIGHT * near:
        return None
    height = space.loss(level)
    noise = 4 * loss_noise(space, level, height)
    rises = np.abs(space.losses(np.linspace(level, seen.w, 16)) - height)
    ripples_between = (np.diff(rises) < -noise - LOOSE * rises.max()).any()
    if ripples_between or not seen.downhill(level).loss < height - noise:
        return None
    if not (stopped or _stays(seen, level, near)) or seen.recovers:
        return None
    if (shape := _shape(seen, level, height)) == "plateau":
        return on_a_plateau(seen)
    remark = "seeks-zero-slope" if seen.plan.seeks_level_ground and seen.step else "no-minimum"
    facts, starts = {"there": seen.place(level)}, restarts.off_level_ground(seen, level)
    return Finding("saddle-or-maximum", shape, facts, starts, (remark,))


def _stays(seen: Evidence, level: Vector, near: float) -> bool:
    points = seen.carried_on(seen.step + max(seen.step, FEWEST_STEPS)).trace.points
    assert points is not None
    distances = lengths(points[seen.step :] - level)
    # An adaptive method at rest jumps away now and then, and comes back.
    if np.mean(distances[-len(distances) // 4 :] <= near) < 0.5:
        return False
    # After a long way, `near` may span many level points. The run must keep to this one.
    other = level_point(
        seen.space, points[seen.step + distances.argmax()], 2 * max(distances.max(), near)
    )
    return other is not None and length(other - level) <= LOOSE * distances.max() + SLIGHT * near


def _shape(seen: Evidence, level: Vector, height: float) -> str:
    curvatures = seen.space.spectrum_at(level).curvatures
    if (curvatures < 0).any() and (curvatures > 0).any():
        return "saddle"
    probes = level + LOOSE * (length(level) or 1.0) * np.array([[1.0], [-1.0]])
    changes = seen.space.losses(probes) - height
    out_of_range = raises(seen.space, level, "under") or raises(seen.space, level, "over")
    faded = out_of_range and (np.abs(curvatures) > NO_CURVATURE).sum() < len(level)
    if faded or not changes.any():
        return "plateau"
    if len(level) == 1:
        return "maximum" if changes.max() <= 0 else "inflection"
    return "maximum" if (curvatures < 0).sum() == len(level) else "level-point"


def plateau(seen: Evidence) -> Finding | None:
    """The ground is level here, and the run is still on it after it has been carried on."""
    if seen.space.convex or seen.plan.is_far_out(seen.w):
        return None
    if well := _well_beyond_ripples(seen):
        return on_a_plateau(seen, restarts.beside(seen, well))
    if not (seen.minimum.kind == "plateau" or _is_slight(seen, seen.w)):
        return None
    if seen.recovers or (seen.steps_to_go or math.inf) < PATIENCE:
        return None
    if seen.sequel.loss == seen.loss:
        return on_a_plateau(seen)
    next_point = seen.descent.iterates.points[min(seen.step + 1, seen.sequel.step)]
    creeps = length(next_point - seen.w) <= max(_nearby(seen, seen.w), SLIGHT * length(seen.w))
    stays = creeps and _is_slight(seen, seen.later_point)
    return on_a_plateau(seen) if stays else None


def on_a_plateau(seen: Evidence, starts: Iterable[Fix] = ()) -> Finding:
    fixes = chain(starts, restarts.off_level_ground(seen, seen.w))
    return Finding("saddle-or-maximum", "plateau", {"slope": length(seen.gradient)}, fixes)


def _well_beyond_ripples(seen: Evidence) -> Minimum | None:
    """A run hardly moves, and its own minimum is a mere ripple beside this one."""
    own = seen.minimum
    if not (seen.step and own.exists and length(seen.move) < SLIGHT * length(seen.w - own.point)):
        return None
    if not ((well := rival(seen.space, own, seen.on_progress)) and well.exists):
        return None
    rise = seen.space.spectrum_at(own.point).steepest * length(seen.w - well.point) ** 2
    is_ripple = seen.curved and max(rise, seen.loss - own.loss) < SLIGHT * (own.loss - well.loss)
    return well if is_ripple else None


def _is_slight(seen: Evidence, w: Vector) -> bool:
    """Whether the slope at w is slight beside the drop that is ahead of the run."""
    minimum, gradient = seen.minimum, seen.gradient if w is seen.w else seen.space.gradient(w)
    drop, distance = seen.loss - minimum.loss, length(seen.w - minimum.point)
    if not (above(seen.loss, minimum.loss) and length(gradient) * distance < SLIGHT_SLOPE * drop):
        return False
    # Beside a drop into a pole, any slope looks slight.
    return drop < math.inf and length(seen.space.gradient(minimum.point)) * distance < drop
