"""The only door to plotext, which turns lines into braille, block or plain characters.

It uses plotext's signals and matrices, which are private, and not its figure. A figure lays out
axes and labels at every build, and that takes ten times as long as drawing a bare line.
"""

import sys
from functools import cache, lru_cache
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.text.palette import BLOCKS, BRAILLE

Glyphs = NDArray[np.uint32]
# A dot, counted from the bottom left, and whether a line leads to it.
Vertex = tuple[int, int, bool]


def dots_in_a_cell(marker: str) -> tuple[int, int]:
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
    (across, up), mark, signal = (
        dots_in_a_cell(marker),
        new_marker(marker),
        new_signal(len(vertices)),
    )
    for index, (x, y, led_to) in enumerate(vertices):
        signal._append_point((x + 0.5) / across, size[1] - (y + 0.5) / up, mark)
        if led_to:
            signal._set_connected(index)
    points, canvas = signal._plot()._get_points(), new_matrix(*size)
    points.select_in_matrix(*size).squash(new_grid(*size))
    text = canvas._insert_points(points).string(colorless=True).replace("\n", "")
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).reshape(size[::-1])
