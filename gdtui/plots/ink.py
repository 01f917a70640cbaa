"""The only door to plotext, which aborts the process on a NaN or a line far out of view.

Points arrive as shares of the chart, (0, 0) to (1, 1). They are clipped, snapped to dots and
rid of repeats here, so plotext sees only a few finite points inside its canvas.
"""

from functools import cache, lru_cache

import numpy as np
import plotext
from numpy.typing import NDArray

from gdtui.engine import Vector
from gdtui.engine.arrays import quiet

Glyphs = NDArray[np.uint32]
Dots = NDArray[np.int64]

BRAILLE, BLOCKS = "braille", "hd"
_DOTS_IN_A_CELL = {BRAILLE: (2, 4), BLOCKS: (2, 2)}
_FAR = 1e150


def inside(points: Vector) -> NDArray[np.bool_]:
    within = (points >= -1e-9) & (points <= 1 + 1e-9)
    return within[:, 0] & within[:, 1]


@quiet
def clipped(points: Vector) -> tuple[Vector, Vector]:
    """The starts and ends of what lies in view of each segment (Liang and Barsky's method)."""
    if inside(points).all():
        return points[:-1], points[1:]
    points = np.clip(points, -_FAR, _FAR)
    starts, ends = points[:-1], points[1:]
    # Measured from the nearer end, so that a very distant one costs no precision.
    flip = (np.abs(starts).max(axis=1) > np.abs(ends).max(axis=1))[:, None]
    near, far = np.where(flip, ends, starts), np.where(flip, starts, ends)
    along = far - near
    to_low, to_high = (-1e-9 - near) / along, (1 + 1e-9 - near) / along
    enter = np.maximum(np.minimum(to_low, to_high).max(axis=1), 0)
    leave = np.minimum(np.maximum(to_low, to_high).min(axis=1), 1)
    seen = enter <= leave
    first = near[seen] + enter[seen, None] * along[seen]
    last = near[seen] + leave[seen, None] * along[seen]
    return np.where(flip[seen], last, first), np.where(flip[seen], first, last)


def snapped(points: Vector, size: tuple[int, ...], dots: tuple[int, int] | int = 1) -> Dots:
    """The dot that each point falls in. The limits lie in the middle of the outer cells."""
    cells = 0.5 + np.clip(points, 0, 1) * (np.array(size) - 1)
    # An even count of dots has no middle one; the nudge always picks the one before.
    return np.array(cells * dots - 1e-6, np.int64)


def line(points: Vector, size: tuple[int, int], marker: str) -> Glyphs:
    """A line through the points, with a gap at each NaN."""
    dots = _DOTS_IN_A_CELL.get(marker, (1, 1))
    starts, ends = (snapped(side, size, dots) for side in clipped(points))
    keys = np.c_[starts, ends] @ (1 << np.arange(0, 64, 16))
    fresh = np.sort(np.unique(keys, return_index=True)[1])
    moves = (starts[fresh] != ends[fresh]).any(axis=1)
    starts, ends = (side[fresh[moves] if moves.any() else fresh] for side in (starts, ends))
    joined, straight = np.zeros((2, len(starts) + 1), bool)
    joined[1:-1] = (starts[1:] == ends[:-1]).all(axis=1)
    straight[1:-1] = joined[1:-1] & (np.diff(ends - starts, axis=0) == 0).all(axis=1)
    # Each vertex is x, y, and whether a line leads to it.
    vertices = np.c_[starts, np.zeros_like(ends[:, 0]), ends, np.ones_like(ends[:, 0])]
    wanted = np.c_[~joined[:-1], ~straight[1:]].ravel()
    return _drawn(vertices.reshape(-1, 3)[wanted].tobytes(), size, marker)


def scatter(points: Vector, size: tuple[int, int], marker: str) -> Glyphs:
    dots = snapped(points[inside(points)], size, _DOTS_IN_A_CELL.get(marker, (1, 1)))
    dots = dots[np.unique(dots @ (1, 1 << 16), return_index=True)[1]]
    return _drawn(np.c_[dots, np.zeros_like(dots[:, 0])].tobytes(), size, marker)


@cache
def _bare_figure() -> None:
    plotext.terminal.limit(False, False)
    plotext.figure.theme("colorless").axes(False)
    for axis in "xy":
        plotext.figure.ruler(axis).frequency(0).alignment(lim="edge")


@lru_cache(maxsize=48)
def _drawn(vertices: bytes, size: tuple[int, int], marker: str) -> Glyphs:
    """Cached by the dots, so a layer that has not visibly moved is not drawn again."""
    width, height = size
    xs, ys, led_to = np.frombuffer(vertices, np.int64).reshape(-1, 3).T
    if not len(xs):
        return np.full((height, width), ord(" "), np.uint32)
    _bare_figure()
    across, up = _DOTS_IN_A_CELL.get(marker, (1, 1))
    figure = plotext.figure
    figure.clear.data()
    figure.plot_size(width, height)
    figure.ruler("x").lim(0, width * across)
    figure.ruler("y").lim(0, height * up)
    signal = figure.signal((xs + 0.5).tolist(), (ys + 0.5).tolist(), marker=marker)
    if led_to.any():
        signal.lines(True)
        for index in np.flatnonzero(led_to == 0).tolist():
            signal.line(index, False)
    text = figure.draw(signal).build().string(colorless=True).replace("\n", "")
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(height, width)
