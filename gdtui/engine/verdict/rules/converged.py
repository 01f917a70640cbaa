"""Runs that have reached a minimum, and stay there."""

from collections.abc import Iterator

import numpy as np

from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.numerics.minima.find import rival
from gdtui.engine.numerics.minima.goal import LOOSE, TIGHT
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.verdict import restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding, Fix


def at_a_minimum(seen: Evidence) -> Finding | None:
    minimum, space = seen.minimum, seen.space
    if not (minimum.exists and seen.descent.staying.holds(seen.goal, seen.step, seen.on_progress)):
        return None
    only_rounding = abs(minimum.loss) < 1e-15 * min(abs(seen.losses[0]), 1)
    facts = {
        "best": seen.place(_without_rounding(seen, minimum.nearest(seen.w))),
        "lowest": 0.0 if only_rounding else minimum.loss,
        "roughly": seen.goal.tolerance == LOOSE
        and not seen.goal.tighter(TIGHT / LOOSE).reached(seen.w),
        "arrived": seen.step if seen.ending == "rule" else None,
    }
    other = rival(space, minimum, seen.on_progress)
    if other and other.loss < minimum.loss:
        remark = "a-lower-one" if other.exists else "lower-elsewhere"
        starts = _beside_the_lowest(seen, other)
        return Finding("converged", "not-lowest", facts | {"lower": other.loss}, starts, (remark,))
    if other or not minimum.unique:
        why = "few-rows" if space.rows < len(seen.w) else "dependent-columns"
        remark = why if space.rows and space.kinks is None else "others-as-low"
        return Finding("converged", "not-unique", facts, remarks=(remark,))
    # Only on a convex loss is it certain that nothing elsewhere is lower.
    return Finding("converged", "global-minimum" if space.convex else "local-minimum", facts)


def _beside_the_lowest(seen: Evidence, minimum: Minimum) -> Iterator[Fix]:
    """Nothing, where each minimum has a lower one beyond it."""
    for _ in range(3 * minimum.exists):
        other = rival(seen.space, minimum, seen.on_progress)
        if not (other and other.loss < minimum.loss and other.exists):
            yield from restarts.beside(seen, minimum)
            return
        minimum = other


def _without_rounding(seen: Evidence, point: Vector) -> Vector:
    tidy = np.where(np.abs(point) < 1e-14 * length(seen.plan.start), 0, point)
    if (tidy == point).all():
        return point
    return tidy if seen.space.loss(tidy) <= seen.space.loss(point) else point
