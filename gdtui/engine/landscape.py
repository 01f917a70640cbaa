"""Where a problem's minimum is, by whichever means suits the problem."""

from dataclasses import replace

import numpy as np

from gdtui.engine.arrays import Vector, length, quiet
from gdtui.engine.bottom import Bottom
from gdtui.engine.classes import best_boundary
from gdtui.engine.least_squares import columns_of, fit, vertex
from gdtui.engine.models import Logistic, Regression
from gdtui.engine.probe import scatter
from gdtui.engine.problem import Problem
from gdtui.engine.search import search
from gdtui.engine.solve import null_space
from gdtui.watch import Watch, unwatched


def one_basin(space: Problem) -> bool:
    """Whether the same thing lies downhill of every point."""
    return space.quadratic or isinstance(space, Regression)


@quiet
def downhill(space: Problem, near: Vector, watch: Watch = unwatched) -> Bottom:
    if one_basin(space):
        return space.remember("bottom", lambda: _global_bottom(space, watch))
    return space.remember(("bottom", near.tobytes()), lambda: search(space, near.copy(), watch))


@quiet
def minimum(space: Problem, near: Vector, watch: Watch = unwatched) -> Vector | None:
    """The local minimum that lies downhill of a point, if there is one."""
    near = np.asarray(near, dtype=float)
    bottom = downhill(space, near, watch)
    return bottom.nearest(near).copy() if bottom.exists else None


def _global_bottom(space: Problem, watch: Watch) -> Bottom:
    if not isinstance(space, Regression):
        return vertex(space)
    home = space.standardised if isinstance(space, Logistic) else space.original
    if space is home:
        return best_boundary(space, watch) if isinstance(space, Logistic) else fit(space, watch)
    bottom = downhill(home, np.empty(0), watch)
    level = bottom.level
    if level is not None:
        # Rank is judged once, so that scaled and unscaled runs agree on what a minimum is.
        sizes = columns_of(space).sizes
        moved = space.from_units(home.to_units(level.T)).T * sizes[:, None]
        level = null_space(moved / np.abs(moved).max(axis=0), sizes)
    return replace(bottom, point=space.from_units(home.to_units(bottom.point)), level=level)


def elsewhere(problem: Problem, near: Vector, watch: Watch) -> list[Bottom]:
    """What a quick look finds downhill of some places round about, the lowest first."""

    def look() -> list[Bottom]:
        found = []
        for reach in (1, 3, 12):
            points = near + scatter(128, len(near)) * reach * max(length(near), 1.0)
            losses = np.nan_to_num(problem.losses(points), nan=np.inf, posinf=np.inf)
            # High ground too: beside a pole, all the lowest places may fall for ever.
            for index in np.argsort(losses)[[0, 1, 64, 112]]:
                if losses[index] < np.inf:
                    found.append(search(problem, points[index], watch, effort=48))
        nearby = 1e3 * max(length(near), 1.0)
        found = [end for end in found if not end.exists or length(end.point) < nearby]
        return sorted(found, key=lambda bottom: bottom.loss)

    return [] if one_basin(problem) else problem.remember(("elsewhere", near.tobytes()), look)


def rival(problem: Problem, bottom: Bottom, watch: Watch) -> Bottom | None:
    """Somewhere lower than this minimum; or else another minimum that is just as low."""
    same = 1e-9 * max(abs(bottom.loss), 1e-3)
    for other in elsewhere(problem, bottom.point, watch):
        if other.loss < bottom.loss - same:
            return other
        apart = length(other.point - bottom.point) > 0.01 * max(length(bottom.point), 1.0)
        if other.exists and apart and other.loss <= bottom.loss + same:
            return replace(other, loss=bottom.loss)
    return None
