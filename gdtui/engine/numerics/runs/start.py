"""Where a run starts."""

import math
from functools import partial
from itertools import islice

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.line_searches import backtracking, downhill
from gdtui.engine.core.loop import descend
from gdtui.engine.core.methods.bfgs import bfgs
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.settings import Settings
from gdtui.text import count, vector

PROMISING = 12  # starts that get a trial
TRIAL_STEPS = 150
_NOWHERE_DEFINED = "No point was found where this loss is defined. Give one with --start."


def find_start(
    problem: Problem, space: Problem, settings: Settings, on_progress: ProgressCallback
) -> tuple[Vector, Vector]:
    """In the data's units, and in the coordinates that are descended."""

    def draw() -> Vector | None:
        starts = space.starts(settings.seed)
        return None if starts is None else _most_promising(space, starts, on_progress)

    given = isinstance(settings.start, tuple)
    if not given and (drawn := space.remember(("start", settings.seed), draw)) is not None:
        return space.to_units(drawn), drawn
    origin = _origin(problem, settings)
    start = space.from_units(origin)
    if not space.remember(("defined", start.tobytes()), lambda: math.isfinite(space.loss(start))):
        raise InputError(
            f"The loss is undefined or too large at the start, {vector(origin[:6])}. "
            "Choose another with --start."
        )
    return origin, start


def _most_promising(space: Problem, starts: Vector, on_progress: ProgressCallback) -> Vector:
    """The first start from which a short run of BFGS ends as low as from any other."""
    best: Vector = starts[0]
    if len(starts) == 1:
        return best
    few, lowest = space.sample(500), math.inf
    if not space.smooth:  # BFGS can stop at any corner, so the least-squares fit is tried too.
        squared = few.refit(Settings())
        starts = np.vstack([starts, _trial(squared, _most_promising(squared, starts, on_progress))])
    heights = np.nan_to_num(few.losses(starts), nan=np.inf, posinf=np.inf)
    for tried, index in enumerate(dict.fromkeys([0, *np.argsort(heights)[:PROMISING]])):
        on_progress("Choosing a start", tried / PROMISING)
        end = few.loss(_trial(few, starts[index]))
        if end + 1e-4 * abs(end) < lowest:
            best, lowest = starts[index], end
    if lowest == math.inf:
        raise InputError(_NOWHERE_DEFINED)
    return best


def _trial(space: Problem, w: Vector) -> Vector:
    """Where a short run of BFGS ends."""
    if not math.isfinite(space.loss(w)):
        return w
    search = partial(backtracking, evaluate=space.evaluate, alpha=1.0)
    steps = descend(w, space.evaluate, partial(downhill, method=bfgs), search)
    for point, _, _, alpha, _ in islice(steps, 1, TRIAL_STEPS):
        if not alpha:
            break
        w = point
    return w


def _origin(problem: Problem, settings: Settings) -> Vector:
    n = len(problem.names)
    if isinstance(settings.start, tuple):
        if len(settings.start) not in (1, n):
            names = ", ".join(problem.names[:6]) + (", …" if n > 6 else "")
            raise InputError(
                f"The start has {len(settings.start)} numbers, but there "
                f"{'is' if n == 1 else 'are'} {count(n, 'parameter')} ({names}). "
                "Give one for each, or one for all."
            )
        return np.full(n, settings.start, dtype=float)
    if settings.start is None and problem.start is not None:
        return np.array(problem.start, dtype=float)
    if settings.start is None and problem.rows:
        return np.zeros(n)
    return problem.remember(("random", settings.seed), lambda: _random(problem, settings.seed))


def _random(problem: Problem, seed: int) -> Vector:
    """Standard normal; but further afield if the loss is not defined there."""
    random = np.random.default_rng(seed)
    for reach in (1, *np.geomspace(1, 1e15, 16), *np.geomspace(0.1, 1e-15, 15)):
        for _ in range(20):
            draw = reach * random.standard_normal(len(problem.names))
            for point in (draw, np.abs(draw), -np.abs(draw)):
                loss, gradient = problem.evaluate(point)
                if math.isfinite(loss) and np.isfinite(gradient).all():
                    return point
    raise InputError(_NOWHERE_DEFINED)
