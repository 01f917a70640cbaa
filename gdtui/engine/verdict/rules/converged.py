"""Runs that have reached a minimum, and stay there."""

from collections.abc import Iterator

import numpy as np

from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.numerics.minima.find import rival
from gdtui.engine.numerics.minima.goal import LOOSE, TIGHT
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.verdict.advice import restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding, Fix

# Smaller shares of their sizes at the start are only rounding, and are shown as 0.
ZERO_LOSS, ZERO_PARAMETER = 1e-15, 1e-14
MOST_LOWER_MINIMA = 3


def at_a_minimum(seen: Evidence) -> Finding | None:
    minimum, space = seen.minimum, seen.space
    if not (minimum.exists and seen.descent.staying.holds(seen.goal, seen.step, seen.on_progress)):
        return None
    only_rounding = abs(minimum.loss) < ZERO_LOSS * min(abs(seen.losses[0]), 1)
    facts = {
        "best": seen.place(_without_rounding(seen, minimum.nearest(seen.w))),
        "lowest": 0.0 if only_rounding else minimum.loss,
        "arrived": seen.step if seen.ending == "rule" and seen.step else None,
    }
    roughly = seen.goal.tolerance == LOOSE and not seen.goal.tighter(TIGHT / LOOSE).reached(seen.w)
    near = ("roughly",) if roughly else ()
    other = rival(space, minimum, seen.on_progress)
    if other and other.loss < minimum.loss:
        remark = "a-lower-one" if other.exists else "lower-elsewhere"
        starts = _beside_the_lowest(seen, other)
        return Finding(
            "converged", "not-lowest", facts | {"lower": other.loss}, starts, (*near, remark)
        )
    if other or not minimum.unique:
        why = "few-rows" if space.rows < len(seen.w) else "dependent-columns"
        is_walled = minimum.walls and len(minimum.walls.room)
        level_fit = space.rows and minimum.level is not None and not is_walled
        remarks = (*near, "loss-there", why if level_fit else "others-as-low")
        return Finding("converged", "not-unique", facts, remarks=remarks)
    # Only on a convex loss is it certain that nothing elsewhere is lower.
    code = "global-minimum" if space.convex else "local-minimum"
    return Finding("converged", code, facts, remarks=(*near, "loss-there"))


def _beside_the_lowest(seen: Evidence, minimum: Minimum) -> Iterator[Fix]:
    """Nothing, where each minimum has a lower one beyond it."""
    for _ in range(MOST_LOWER_MINIMA if minimum.exists else 0):
        other = rival(seen.space, minimum, seen.on_progress)
        if not (other and other.loss < minimum.loss and other.exists):
            yield from restarts.beside(seen, minimum)
            return
        minimum = other


def _without_rounding(seen: Evidence, point: Vector) -> Vector:
    tidy = np.where(np.abs(point) < ZERO_PARAMETER * length(seen.plan.start), 0, point)
    if (tidy == point).all():
        return point
    return tidy if seen.space.loss(tidy) <= seen.space.loss(point) else point
