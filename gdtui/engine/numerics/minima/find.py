"""Where a problem's minimum is, by whichever means suits the problem."""

from dataclasses import replace

import numpy as np

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, length, quiet
from gdtui.engine.numerics.faults import guarded
from gdtui.engine.numerics.minima.ellipsoid import among_corners
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.probe import scatter
from gdtui.engine.numerics.minima.search import search
from gdtui.engine.numerics.problems.problem import Problem


@quiet
def downhill(
    space: Problem, near: Vector, on_progress: ProgressCallback = ignore_progress
) -> Minimum:
    if known := space.known_minimum(on_progress):
        return known

    def searched(watch: ProgressCallback) -> Minimum:
        key = ("minimum", near.tobytes())
        find = among_corners if space.convex and not space.smooth else search
        return space.remember(key, lambda: find(space, near.copy(), watch))

    found = guarded(space, searched, on_progress) if space.searchable else None
    return found or Minimum("unknown", near, -np.inf)


@quiet
def minimum(
    space: Problem, near: Vector, on_progress: ProgressCallback = ignore_progress
) -> Vector | None:
    """The local minimum that lies downhill of a point, if there is one."""
    near = np.asarray(near, dtype=float)
    found = downhill(space, near, on_progress)
    return found.nearest(near).copy() if found.exists else None


def elsewhere(problem: Problem, near: Vector, on_progress: ProgressCallback) -> list[Minimum]:
    """What a quick look finds downhill of some places round about, the lowest first."""

    def look() -> list[Minimum]:
        found = []
        for reach in (1,) if problem.rows else (1, 3, 12):
            points = near + scatter(128, len(near)) * reach * max(length(near), 1.0)
            losses = np.nan_to_num(problem.losses(points), nan=np.inf, posinf=np.inf)
            # High ground too: beside a pole, all the lowest places may fall for ever.
            for index in np.argsort(losses)[[0, 1, 64, 112]]:
                if losses[index] < np.inf:
                    found.append(search(problem, points[index], on_progress, effort=48))
        nearby = 1e3 * max(length(near), 1.0)
        found = [end for end in found if not end.exists or length(end.point) < nearby]
        return sorted(found, key=lambda found: found.loss)

    has_others = problem.searchable and not problem.convex
    return problem.remember(("elsewhere", near.tobytes()), look) if has_others else []


def rival(problem: Problem, minimum: Minimum, on_progress: ProgressCallback) -> Minimum | None:
    """Somewhere lower than this minimum; or else another minimum that is just as low."""
    same = 1e-9 * max(abs(minimum.loss), 1e-3)
    for other in elsewhere(problem, minimum.point, on_progress):
        if other.loss < minimum.loss - same:
            return other
        apart = length(other.point - minimum.point) > 0.01 * max(length(minimum.point), 1.0)
        if other.exists and apart and other.loss <= minimum.loss + same:
            return replace(other, loss=minimum.loss)
    return None
