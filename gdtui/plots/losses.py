"""Charts of losses, or of anything else, against the step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.plots import axis
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.pens import FAILED, HERE, RIVALS, RUN, Pen
from gdtui.plots.picture import Picture, Space

# Values that span more than this factor get a log axis, unless a linear one is asked for.
WIDE_SPAN = 100
_MARKS_ON_A_LINE = 3
_FAR_FROM_ZERO = 0.8  # an axis starts at 0 unless its lowest value is this share of its highest


@dataclass(frozen=True)
class Curve:
    losses: Any
    label: str = ""
    steps: Any = None  # where each loss belongs, if some steps were left out
    pen: Pen | None = None


def thinned(values: Vector, last: float, columns: int) -> tuple[Vector, Vector]:
    """Steps and values, with only the extremes of the steps that share a dot."""
    width = int(last // (2 * columns))
    if width < 3:
        return np.arange(len(values), dtype=float), values
    firsts = np.arange(0, len(values), width)
    low, high = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
    falling = values[firsts] > values[np.minimum(firsts + width, len(values)) - 1]
    pairs = np.c_[np.where(falling, high, low), np.where(falling, low, high)]
    steps = np.r_[np.repeat(firsts, 2), len(values) - 1].astype(float)
    return steps, np.r_[pairs.ravel(), values[-1]]


def spans_decades(framed: Sequence[Vector]) -> bool:
    low, high = _extremes(framed)
    return low >= 0 and high > WIDE_SPAN * _least_positive(framed, low, high)


def _extremes(framed: Sequence[Vector]) -> tuple[float, float]:
    return min(float(s.min()) for s in framed), max(float(s.max()) for s in framed)


def _least_positive(framed: Sequence[Vector], low: float, high: float) -> float:
    return low or min(float(s[s > 0].min(initial=high)) for s in framed)


def scale_for(
    framed: Sequence[Vector], rows: int, log: bool | None, floor: float | None
) -> axis.Axis:
    """An axis that holds the `framed` series, and `floor` if they lie above it."""
    low, high = _extremes(framed)
    if (spans_decades(framed) if log is None else log) and low >= 0 and high > 0:
        return axis.logarithmic(low or _least_positive(framed, low, high) / 10, high, rows)
    low = low if floor is None else min(low, floor)
    return axis.upright(0.0 if 0 < low < _FAR_FROM_ZERO * high else low, high, rows)


def titles_for(names: Sequence[str], y: axis.Axis) -> list[str]:
    """However short the title, it says when the scale is logarithmic."""
    if not y.log:
        return list(names)
    return [*(f"{name}, log scale" for name in names), f"{names[-1]}, log"]


def against_step(
    space: Space,
    names: Sequence[str],
    framed: Sequence[Vector],
    last: int,
    log: bool | None = False,
    floor: float | None = None,
    x_name: str = "steps",
) -> Chart:
    """An empty chart with room for the `framed` series."""
    y = scale_for(framed, space.height, log, floor)
    chart = Chart(space, titles_for(names, y), y, axis.steps(last, tick_gaps(space)), (x_name, ""))
    if log and not y.log:
        chart.note("no log of ≤ 0")
    return chart


def trail(chart: Chart, values: Vector, pen: Pen, steps: Vector | None = None) -> None:
    places, kept = thinned(values, chart.x.high if steps is None else len(values), chart.size[0])
    chart.line(places if steps is None else steps[places.astype(int)], kept, pen)


def marked_trails(chart: Chart, curves: Sequence[Curve]) -> None:
    """Lines that differ by mark, with the marks staggered so that none hides another."""
    pens = [curve.pen or RIVALS[index % len(RIVALS)] for index, curve in enumerate(curves)]
    for curve, pen in zip(curves, pens, strict=True):
        trail(chart, curve.losses, pen, curve.steps)
    gap, ends = chart.x.high / _MARKS_ON_A_LINE, []
    for index, (curve, pen) in enumerate(zip(curves, pens, strict=True)):
        steps = np.arange(len(curve.losses)) if curve.steps is None else curve.steps
        wanted = np.arange(gap * (index + 1) / (len(curves) + 1), steps[-1], gap)
        marked = np.searchsorted(steps, wanted if len(curves) > 1 else [])
        chart.marks(steps[marked], curve.losses[marked], pen)
        last = _last_in_view(chart, curve.losses)
        ends.append((steps[last], max(curve.losses[last], chart.y.value(0))))
        if curve.label:
            chart.key(HERE if pen is RUN else pen, curve.label)
    chart.ends(ends, [HERE if pen is RUN else pen for pen in pens])


def _last_in_view(chart: Chart, values: Vector) -> int:
    if chart.y.share(values[-1:])[0] > 1 + 1e-9:
        return max(int((chart.y.share(values) > 1 + 1e-9).argmax()) - 1, 0)
    return len(values) - 1


@quiet
def loss_picture(
    curves: Sequence[Curve],
    space: Space,
    name: str = "Loss",
    log: bool | None = None,
    x_name: str = "steps",
) -> Picture:
    """Each curve is drawn as far as it is finite, and a cross marks where it stops being so."""
    finite, broken = [], []
    for index, curve in enumerate(curves):
        losses = np.asarray(curve.losses, float)
        steps = np.arange(len(losses)) if curve.steps is None else np.asarray(curve.steps, float)
        good = int(np.append(np.isfinite(losses), False).argmin())
        pen = curve.pen or (RIVALS[index % len(RIVALS)] if len(curves) > 1 else RUN)
        if good:
            finite.append(replace(curve, losses=losses[:good], steps=steps[:good], pen=pen))
        if good < len(losses):
            broken.append((steps[good - 1], losses[good - 1]) if good else (0, np.nan))
    framed = [curve.losses for curve in finite] or [np.array([0.0, 1.0])]
    last = max((int(curve.steps[-1]) for curve in finite), default=0)
    chart = against_step(space, [name], framed, last, log, x_name=x_name)
    marked_trails(chart, finite)
    if broken:
        chart.spots(np.array(broken), FAILED)
        chart.key(FAILED, "then inf or NaN")
    return chart.picture()
