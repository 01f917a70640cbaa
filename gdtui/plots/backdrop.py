"""Keeps the part of a picture that does not move, for as long as its problem lives."""

from collections.abc import Callable

from gdtui.engine import Objective
from gdtui.plots.chart import Chart
from gdtui.text import ascii_only

_KEPT = 8


def backdrop(problem: Objective, key: tuple[object, ...], draw: Callable[[], Chart]) -> Chart:
    """A copy to draw on. `key` must hold all that `draw` depends on besides the problem."""
    kept: dict[tuple[object, ...], Chart] = problem.remember("backdrops", dict)
    key = (*key, ascii_only())
    if key not in kept:
        if len(kept) >= _KEPT:
            del kept[next(iter(kept))]
        kept[key] = draw()
    return kept[key].copied()
