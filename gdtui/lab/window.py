"""Which part of a loss to draw. It holds still, and grows in jumps when the path leaves it."""

import math
from typing import NamedTuple

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine import DataFit, Problem, Vector, minimum, quiet

_LANDMARKS = 5
_VALLEY = 3  # a bowl that is this many times more curved one way than the other
_ALONG_A_VALLEY = 0.35  # the share of the way to the minimum by which a run may overshoot
_STILL = 1e-6  # of a parameter's size
# How much wider than its landmarks a window is, and its least side over its greatest.
_ROOM_IN_A_BOWL, _ROOM_ELSEWHERE = (1.2, 0.3), (1.6, 0.6)
_FARTHEST = 1e300


class Home(NamedTuple):
    """The ground round the first start: where to look, a minimum, and how low the loss goes."""

    window: tuple[float, ...]
    bottom: Vector | None
    floor: float | None
    least: float | None  # the loss at the minimum, if one was looked for and found


def find_home(space: Problem, start: Vector, exact: bool, on_progress: ProgressCallback) -> Home:
    """A large fit's minimum is costly, so it is found only if the `exact` least loss is wanted."""
    is_fit, drawable = isinstance(space, DataFit), len(start) <= 2
    wanted = not is_fit or ((space.solvable or space.searchable) and (drawable or exact))
    bottom = minimum(space, start, on_progress) if wanted else None
    least = None if bottom is None else space.loss(bottom)
    window = _window(space, start, bottom) if drawable else ()
    return Home(window, bottom, space.least_loss if is_fit else least, least)


@quiet
def _window(space: Problem, start: Vector, bottom: Vector | None) -> tuple[float, ...]:
    """Low and high for each parameter, round the start and the landmarks near it."""
    landmarks = [start] if bottom is None else [start, bottom]
    if bottom is not None and (space.quadratic or isinstance(space, DataFit)):
        landmarks += _overshoots(space, start, bottom)
    elif len(start) == 1 and not isinstance(space, DataFit):
        landmarks += [np.array([x]) for x in _turning_points(space, float(start[0]))]
    low, high = np.min(landmarks, axis=0), np.max(landmarks, axis=0)
    centre, half = low / 2 + high / 2, high / 2 - low / 2
    # A parameter that need not move still deserves some room.
    still = half <= _STILL * np.abs(centre)
    fallback = np.maximum(1.5 * np.abs(centre), half.max() if not still.all() else 1.0)
    wider, narrowest = _ROOM_IN_A_BOWL if space.quadratic else _ROOM_ELSEWHERE
    half = np.where(still, fallback, half * wider)
    if not isinstance(space, DataFit):
        half = np.maximum(half, narrowest * half.max())
    return _edges(centre - half, centre + half)


def _overshoots(space: Problem, start: Vector, bottom: Vector) -> list[Vector]:
    """How far a stable run may swing: right across the valley, and part of the way along it."""
    hessian, offset = space.hessian(bottom), start - bottom
    if not np.isfinite(hessian).all():
        return [bottom - offset]
    curvatures, ways = np.linalg.eigh(hessian)
    across = ways[:, -1] * (ways[:, -1] @ offset)
    along = _ALONG_A_VALLEY if curvatures[-1] > _VALLEY * curvatures[0] else 1
    return [start - 2 * across, bottom - along * offset]


def _turning_points(space: Problem, start: float) -> list[float]:
    reach = max(2 * abs(start), 4.0)
    xs = np.linspace(start - reach, start + reach, 801)
    rises = np.sign(np.diff(space.losses(xs[:, None])))
    turns = xs[1:-1][rises[1:] * rises[:-1] < 0]
    return sorted(turns.tolist(), key=lambda x: abs(x - start))[:_LANDMARKS]


@quiet
def grown(window: tuple[float, ...], points: Vector) -> tuple[float, ...]:
    """`window`, with each side pushed out by doubling until it holds `points`."""
    low, high = np.array(window[::2]), np.array(window[1::2])
    half = high / 2 - low / 2

    def push(overshoot: Vector) -> Vector:
        doublings = np.ceil(np.log2(1 + np.maximum(overshoot, 0) / half))
        distance: Vector = half * (np.exp2(doublings) - 1)
        return distance

    least = np.array([column.min() for column in points.T])
    most = np.array([column.max() for column in points.T])
    return _edges(low - push(low - least), high + push(most - high))


def _edges(low: Vector, high: Vector) -> tuple[float, ...]:
    edges = np.clip(np.c_[low, high].ravel(), -_FARTHEST, _FARTHEST)
    return tuple(edges.tolist())


def round_stride(low: float, high: float) -> float:
    """A round distance that crosses this range in twenty to fifty moves."""
    rough = max((high - low) / 20, 1e-300)
    decade = 10.0 ** math.floor(math.log10(rough))
    return max(size * decade for size in (0.5, 1, 2, 5) if size * decade <= rough)
