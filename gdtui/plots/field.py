"""A quantity over two axes, drawn as bands of colour or as level lines, with its heights."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.plots import ramps
from gdtui.plots.chart import Chart
from gdtui.plots.pens import BACKDROP, Pen
from gdtui.text import num, scientific
from gdtui.text.lines import Line

Function = Callable[[Vector], Vector]

# Rough multiply-adds that one field may cost. A costlier one is sampled coarsely and stretched.
_BUDGET = 4_000_000
_FEWEST_POINTS = 200
_MOST_HEIGHTS = 7
_FEWEST_LINES = 3
_LINE_GRID = (44, 56)


@quiet
def on_grid(function: Function, xs: Vector, ys: Vector, work: int) -> Vector:
    """`function` of points, at evenly spaced `xs` along each row and `ys` down each column."""
    shrink = math.sqrt(min(max(_BUDGET / max(work, 1), _FEWEST_POINTS) / (len(xs) * len(ys)), 1))
    across, down = (np.linspace(v[0], v[-1], max(round(len(v) * shrink), 2)) for v in (xs, ys))
    values = function(np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2))
    values = np.where(np.abs(values) < 1e300, values, np.nan)
    values = values.reshape(len(down), len(across), *values.shape[1:])
    return _stretched(_stretched(values, len(ys)).swapaxes(0, 1), len(xs)).swapaxes(0, 1)


def _stretched(values: Vector, count: int) -> Vector:
    if count == len(values):
        return values
    places = np.linspace(0, len(values) - 1, count)
    before = np.minimum(places.astype(int), len(values) - 2)
    share = (places - before).reshape(-1, *[1] * (values.ndim - 1))
    blend: Vector = values[before] * (1 - share) + values[before + 1] * share
    return blend


def pixels(chart: Chart) -> tuple[Vector, Vector]:
    """Where the middles of the fill's columns lie, and of its rows from the top."""
    (columns, rows), y = chart.size, chart.y
    margin = (y.high - y.low) / max(rows - 1, 1) / 4
    xs = np.linspace(chart.x.low, chart.x.high, columns)
    return xs, np.linspace(y.high + margin, y.low - margin, 2 * rows)


@quiet
def level_lines(
    chart: Chart, heights: Vector, levels: Iterable[float], pen: Pen, behind: bool = False
) -> None:
    """`heights` are those of the chart's `pixels`."""
    from contourpy import contour_generator

    rows, columns = (
        np.linspace(0, size - 1, min(size, most)).round().astype(int)
        for size, most in zip(heights.shape, _LINE_GRID, strict=True)
    )
    # In pixels, since contourpy multiplies coordinates and they may be near overflow.
    lines = contour_generator(columns, rows, heights[np.ix_(rows, columns)], line_type="Separate")
    gap = np.full((1, 2), np.nan)
    pieces = [np.vstack([np.asarray(part), gap]) for level in levels for part in lines.lines(level)]
    if pieces:
        (across, down), (xs, ys) = np.vstack(pieces).T, pixels(chart)
        chart.line(xs[0] + across * (xs[1] - xs[0]), ys[0] + down * (ys[1] - ys[0]), pen, behind)


@quiet
def round_levels(heights: Vector, count: int) -> list[float]:
    """Round heights that space a bowl's rings evenly: ring k encloses (k / count)² of the area."""
    known = np.sort(heights[np.isfinite(heights)])
    if not len(known):
        return []
    rough = known[((np.arange(count + 1) / (count + 0.6)) ** 2 * len(known)).astype(int)]
    levels = set()
    for level, gap in zip(rough[1:].tolist(), np.diff(rough).tolist(), strict=True):
        if gap > max(1e-12 * abs(level), 1e-300):
            decade = 10.0 ** math.floor(math.log10(gap * 0.6))
            unit = max(size * decade for size in (1, 2, 5) if size * decade <= gap * 0.6001)
            levels.add(float(f"{round(level / unit) * unit:.13g}"))
    return sorted(level for level in levels if known[0] < level < known[-1])


def landscape(chart: Chart, heights: Vector, away_from: Vector) -> None:
    """Bands or lines, with their heights written on the side away from a point."""
    look, rows = chart.space.look, chart.size[1]
    bands, lines = min(max(rows, 6), ramps.most_bands(look) - 1), min(max(rows // 3, 4), 8)
    count = bands if look.fills else lines
    if not (levels := round_levels(heights, _FEWEST_LINES if look.very_slow else count)):
        return
    if look.fills:
        colours = ramps.landscape(len(levels) + 1, look)[np.searchsorted(levels, heights)]
        chart.fill = np.where(np.isnan(heights), 0, colours)
    else:
        level_lines(chart, heights, levels, BACKDROP)
    _label_levels(chart, heights, levels, chart.shares(*away_from)[0])


def _briefly(level: float) -> str:
    plain, short = num(level, 13), scientific(level, 13)
    return short if len(plain) > max(len(short), 5) else plain


@quiet
def _label_levels(chart: Chart, heights: Vector, levels: list[float], avoided: Vector) -> None:
    """Heights stand in order along one line from the lowest place: the line that fits the most."""
    columns, rows = chart.size
    down, across = np.unravel_index(np.nan_to_num(heights, nan=np.inf).argmin(), heights.shape)
    lowest = complex(across, down)
    towards_path = complex(avoided[0] * columns, (1 - avoided[1]) * 2 * rows) - lowest
    # On a small picture, only every second or third height.
    every = math.ceil(len(levels) / min(max(columns * rows // 70, 4), _MOST_HEIGHTS))
    gap = " " if chart.fill is None else ""  # or a piece of line could be read as a minus sign
    texts = [gap + _briefly(level) + gap for level in levels]
    bounds = [-np.inf, *levels, np.inf]

    def along(way: complex) -> list[tuple[int, int, Line]]:
        ray = lowest + way * np.arange(columns + 2 * rows)
        xs, ys = ray.real.round().astype(int), ray.imag.round().astype(int)
        within = (xs >= 0) & (xs < columns) & (ys >= 0) & (ys < 2 * rows)
        climbed = np.fmax.accumulate(heights[ys[within], xs[within]])
        taken = [(int(across) - 1, int(across) + 1, int(down) // 2)]
        labels: list[tuple[int, int, Line]] = []
        latest = -every
        for index, at in enumerate(np.searchsorted(climbed, levels).tolist()):
            if at == len(climbed) or index < latest + every:
                continue
            text, column, row = texts[index], int(xs[at]), int(ys[at]) // 2
            first, last = column - len(text) // 2, column + (len(text) + 1) // 2
            clear = all(row != r or first > b + 1 or last + 1 < a for a, b, r in taken)
            # Where bands are thinner than a cell, a height could land on the wrong one.
            true = bounds[index] < heights[2 * row : 2 * row + 2, column].mean() < bounds[index + 2]
            if clear and true and first >= 0 and last <= columns:
                latest = index
                taken.append((first, last, row))
                labels.append((first, row, [(text, "")]))
        return labels

    def merit(way: complex) -> float:
        apart = abs(np.angle(way / towards_path)) if 0 < abs(towards_path) < np.inf else 0
        return len(along(way)) + min(float(apart), 2.0) + abs(way.real)

    chart.labels = along(max(np.exp(2j * np.pi * np.arange(16) / 16).tolist(), key=merit))
