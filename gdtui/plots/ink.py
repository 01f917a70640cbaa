"""The only door to plotext, which turns lines and points into braille, block or plain characters.

Points arrive as shares of the chart, (0, 0) to (1, 1). They are clipped, snapped to dots and
rid of repeats here, so plotext sees only a few finite points inside its canvas.

It uses plotext's signals and matrices, which are private, and not its figure. A figure lays out
axes and labels at every build, and that takes ten times as long as drawing a bare line.
"""

import cmath
import math
import sys
from functools import cache, lru_cache
from importlib.util import find_spec, module_from_spec
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector, quiet
from gdtui.text.palette import BLOCKS, BRAILLE

Dots = NDArray[np.int64]
Dot = tuple[int, int]

_FAR = 1e150
_SLACK = 0.7  # dots
Glyphs = NDArray[np.uint32]
# A dot, counted from the bottom left, and whether a line leads to it.
Vertex = tuple[int, int, bool]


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
    dots = _dots_in_a_cell(marker)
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
    dots = snapped(points[inside(points)], size, _dots_in_a_cell(marker))
    return drawn(tuple({(x, y, False) for x, y in dots.tolist()}), size, marker)


def _dots_in_a_cell(marker: str) -> tuple[int, int]:
    return {BRAILLE: (2, 4), BLOCKS: (2, 2)}.get(marker, (1, 1))


@cache
def _plotext() -> tuple[Any, ...]:
    # The package's own start loads its manual, its self-tests and any image and video libraries,
    # which would be a fifth of gdtui's whole start.
    if "plotext" not in sys.modules and (package := find_spec("plotext")):
        system = ModuleType("plotext._settings.system")
        vars(system)["platform"] = "windows" if sys.platform in ("win32", "cygwin") else "unix"
        sys.modules.update({"plotext": module_from_spec(package), system.__name__: system})
    from plotext._primitives.marker import marker
    from plotext._primitives.matrix import matrix
    from plotext._signal.grid import grid
    from plotext._signal.signal import signal_class

    return marker, signal_class, grid, matrix


@lru_cache(maxsize=48)
def drawn(vertices: tuple[Vertex, ...], size: tuple[int, int], marker: str) -> Glyphs:
    """Cached by the dots, so a layer that has not visibly moved is not drawn again.

    Every dot must lie on the canvas: plotext aborts the process on a NaN or a far-away point.
    """
    if not vertices:
        return np.full(size[::-1], ord(" "), np.uint32)
    new_marker, new_signal, new_grid, new_matrix = _plotext()
    across, up = _dots_in_a_cell(marker)
    mark, signal = new_marker(marker), new_signal(len(vertices))
    for index, (x, y, led_to) in enumerate(vertices):
        signal._append_point((x + 0.5) / across, size[1] - (y + 0.5) / up, mark)
        if led_to:
            signal._set_connected(index)
    points, canvas = signal._plot()._get_points(), new_matrix(*size)
    points.select_in_matrix(*size).squash(new_grid(*size))
    text = canvas._insert_points(points).string(colorless=True).replace("\n", "")
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(size[::-1])
