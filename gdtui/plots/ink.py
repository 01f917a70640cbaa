"""Lines and scattered points as characters.

Points arrive as shares of the chart, (0, 0) to (1, 1). They are clipped, snapped to dots and
rid of repeats here, so plotext sees only a few finite points inside its canvas.
"""

import cmath
import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector, quiet
from gdtui.plots.raster import Glyphs, dots_in_a_cell, drawn

Dots = NDArray[np.int64]
Dot = tuple[int, int]

_FAR = 1e150
_SLACK = 0.7  # dots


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


def snapped(points: Vector, size: tuple[int, ...], dots: tuple[int, ...] | int = 1) -> Dots:
    """The dot that each point falls in. The limits lie in the middle of the outer cells."""
    cells = 0.5 + np.clip(points, 0, 1) * (np.array(size) - 1)
    # An even count of dots has no middle one; the nudge always picks the one before.
    return np.array(cells * dots - 1e-6, np.int64)


def line(points: Vector, size: tuple[int, int], marker: str) -> Glyphs:
    """A line through the points, with a gap at each NaN."""
    dots = dots_in_a_cell(marker)
    segments = snapped(np.concatenate(clipped(points), axis=1), size * 2, dots * 2).tolist()
    strokes: list[list[Dot]] = []
    for x, y, to_x, to_y in dict.fromkeys(map(tuple, segments)):
        if not strokes or strokes[-1][-1] != (x, y):
            strokes.append([(x, y)])
        if (to_x, to_y) != (x, y):
            strokes[-1].append((to_x, to_y))
    corners = (enumerate(_corners(stroke)) for stroke in strokes)
    return drawn(tuple((*dot, k > 0) for stroke in corners for k, dot in stroke), size, marker)


def _corners(stroke: list[Dot]) -> list[Dot]:
    """The few dots whose straight lines pass close to all the others: plotext is slow by the point.

    From each corner, a line runs on while some direction still suits every dot that it has passed.
    """
    corners = [stroke[0]]
    aim = reach = 0.0
    low, high = -math.pi, math.pi
    for last, (x, y) in pairwise(stroke):
        for _ in range(2):
            offset = complex(x - corners[-1][0], y - corners[-1][1])
            aim = aim if reach else cmath.phase(offset)
            turn = math.remainder(cmath.phase(offset) - aim, math.tau)
            if abs(offset) > reach and low <= turn <= high:
                break
            corners.append(last)
            reach, low, high = 0.0, -math.pi, math.pi
        reach = abs(offset)
        low, high = max(low, turn - _SLACK / reach), min(high, turn + _SLACK / reach)
    return corners + stroke[1:][-1:]


def scatter(points: Vector, size: tuple[int, int], marker: str) -> Glyphs:
    dots = snapped(points[inside(points)], size, dots_in_a_cell(marker))
    return drawn(tuple({(x, y, False) for x, y in dots.tolist()}), size, marker)
