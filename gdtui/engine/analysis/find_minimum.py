"""Where a problem's minimum is, by whichever means suits the problem."""

from dataclasses import replace

import numpy as np

from gdtui.engine.analysis.probe import scatter
from gdtui.engine.analysis.search import search
from gdtui.engine.linalg.arrays import Vector, length, quiet
from gdtui.engine.linalg.symmetric import null_space
from gdtui.engine.objectives.data_fit import DataFit, Logistic
from gdtui.engine.objectives.least_squares import columns_of, fit, vertex
from gdtui.engine.objectives.logistic_minimum import best_boundary
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.objectives.objective import Objective
from gdtui.progress_callback import ProgressCallback, ignore_progress


def one_basin(space: Objective) -> bool:
    """Whether the same thing lies downhill of every point."""
    return space.quadratic or isinstance(space, DataFit)


@quiet
def downhill(
    space: Objective, near: Vector, on_progress: ProgressCallback = ignore_progress
) -> Minimum:
    if one_basin(space):
        return space.remember("bottom", lambda: _global_bottom(space, on_progress))
    return space.remember(
        ("bottom", near.tobytes()), lambda: search(space, near.copy(), on_progress)
    )


@quiet
def minimum(
    space: Objective, near: Vector, on_progress: ProgressCallback = ignore_progress
) -> Vector | None:
    """The local minimum that lies downhill of a point, if there is one."""
    near = np.asarray(near, dtype=float)
    bottom = downhill(space, near, on_progress)
    return bottom.nearest(near).copy() if bottom.exists else None


def _global_bottom(space: Objective, on_progress: ProgressCallback) -> Minimum:
    if not isinstance(space, DataFit):
        return vertex(space)
    home = space.standardised if isinstance(space, Logistic) else space.original
    if space is home:
        return (
            best_boundary(space, on_progress)
            if isinstance(space, Logistic)
            else fit(space, on_progress)
        )
    bottom = downhill(home, np.empty(0), on_progress)
    level = bottom.level
    if level is not None:
        # Rank is judged once, so that scaled and unscaled runs agree on what a minimum is.
        sizes = columns_of(space).sizes
        moved = space.from_units(home.to_units(level.T)).T * sizes[:, None]
        level = null_space(moved / np.abs(moved).max(axis=0), sizes)
    return replace(bottom, point=space.from_units(home.to_units(bottom.point)), level=level)


def elsewhere(problem: Objective, near: Vector, on_progress: ProgressCallback) -> list[Minimum]:
    """What a quick look finds downhill of some places round about, the lowest first."""

    def look() -> list[Minimum]:
        found = []
        for reach in (1, 3, 12):
            points = near + scatter(128, len(near)) * reach * max(length(near), 1.0)
            losses = np.nan_to_num(problem.losses(points), nan=np.inf, posinf=np.inf)
            # High ground too: beside a pole, all the lowest places may fall for ever.
            for index in np.argsort(losses)[[0, 1, 64, 112]]:
                if losses[index] < np.inf:
                    found.append(search(problem, points[index], on_progress, effort=48))
        nearby = 1e3 * max(length(near), 1.0)
        found = [end for end in found if not end.exists or length(end.point) < nearby]
        return sorted(found, key=lambda bottom: bottom.loss)

    return [] if one_basin(problem) else problem.remember(("elsewhere", near.tobytes()), look)


def rival(problem: Objective, bottom: Minimum, on_progress: ProgressCallback) -> Minimum | None:
    """Somewhere lower than this minimum; or else another minimum that is just as low."""
    same = 1e-9 * max(abs(bottom.loss), 1e-3)
    for other in elsewhere(problem, bottom.point, on_progress):
        if other.loss < bottom.loss - same:
            return other
        apart = length(other.point - bottom.point) > 0.01 * max(length(bottom.point), 1.0)
        if other.exists and apart and other.loss <= bottom.loss + same:
            return replace(other, loss=bottom.loss)
    return None
