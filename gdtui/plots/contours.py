"""The loss of two parameters from above, with the path."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.lab.readings import slope, steepness
from gdtui.lab.sample import surface
from gdtui.lab.scene import Run, Scene
from gdtui.lab.window import grown
from gdtui.plots import axis, ink
from gdtui.plots.backdrop import backdrop
from gdtui.plots.chart import BACKDROP, GHOST, GROUND, GUIDE, HERE, RIVALS, RUN, Chart, Pen, Space
from gdtui.plots.curve import landmarks
from gdtui.text.palette import VIOLET

_CELL_ASPECT = 2
# Axes whose ranges differ by less than this share one scale, so that right angles look right.
_ALIKE = 8
_BOTTOM = Pen(GROUND.style, "+", "+")
_MARKED_STEPS = 30


@quiet
def level_lines(
    chart: Chart,
    height_at: Callable[[Vector], Vector],
    levels: Callable[[Vector], Iterable[float]],
    pen: Pen,
) -> None:
    from contourpy import contour_generator

    columns, rows = chart.size
    xs = np.linspace(chart.x.low, chart.x.high, min(max(columns, 24), 56))
    ys = np.linspace(chart.y.low, chart.y.high, min(max(2 * rows, 24), 44))
    heights = height_at(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2))
    heights = np.where(np.abs(heights) < 1e300, heights, np.nan)
    if np.isnan(heights).all():
        return
    # In grid units, since contourpy multiplies coordinates and they may be near overflow.
    lines = contour_generator(z=heights.reshape(len(ys), len(xs)), line_type="Separate")
    gap = np.full((1, 2), np.nan)
    pieces = [
        np.vstack([np.asarray(piece), gap])
        for level in levels(heights[~np.isnan(heights)])
        for piece in lines.lines(level)
    ]
    if pieces:
        across, up = np.vstack(pieces).T
        chart.line(xs[0] + across * (xs[1] - xs[0]), ys[0] + up * (ys[1] - ys[0]), pen)


def _widened(low: float, high: float, span: float) -> tuple[float, float]:
    extra = max(span - (high - low), 0) / 2
    return low - extra, high + extra


def _map(scene: Scene, space: Space, window: tuple[float, ...]) -> Chart:
    plan, (first, second) = scene.run.plan, scene.problem.names
    title = f"{second} by {first}{', scaled' if plan.scaled else ''}"
    space = space.titled(title)
    across, up = window[1] - window[0], window[3] - window[2]
    tall = (space.rows - 1) * _CELL_ASPECT
    is_bowl = scene.problem.quadratic or plan.scaled
    alike = (is_bowl and up / _ALIKE < across < up * _ALIKE) or scene.view == "compass"
    heights = _widened(
        window[2], window[3], across * tall / max(space.width - 6, 1) if alike else 0
    )
    y = axis.upright(*heights, space.rows)

    def x(columns: int) -> axis.Axis:
        span = (y.high - y.low) * (columns - 1) / tall
        return axis.linear(*_widened(window[0], window[1], span if alike else 0), space.x_gaps)

    chart = Chart(space, title, y, x)
    rings = min(max(space.rows // 3, 4), 8)
    # Ring k encloses (k / rings)² of the picture, which spaces a bowl's rings evenly.
    shares = (np.arange(1, rings + 1) / (rings + 0.6)) ** 2

    def levels(losses: Vector) -> set[float]:
        return set(np.sort(losses)[(shares * len(losses)).astype(int)].tolist())

    level_lines(chart, lambda points: surface(plan, points), levels, BACKDROP)
    return chart


@quiet
def contour_chart(scene: Scene, space: Space) -> Chart:
    run, window = scene.run, scene.window
    rivals = [
        (rival, pen)
        for rival, pen in zip(scene.rivals, RIVALS, strict=False)
        if rival.run.plan.space is run.plan.space or rival.run.method == "lstsq"
    ]
    paths = [
        run.plan.from_units(r.run.plan.to_units(r.run.points[landmarks(r.run)])) for r, _ in rivals
    ]
    for path, (rival, _) in zip(paths, rivals, strict=True):
        window = window if rival.outcome == "diverged" else grown(window, path)
    key = ("contours", window, space, scene.view == "compass")
    chart = backdrop(run.plan.space, key, lambda: _map(scene, space, window))
    if scene.ghost and not rivals:
        _haunt(chart, scene, scene.ghost)
    if scene.home.bottom is not None:
        chart.spots(scene.home.bottom, _BOTTOM)
        chart.key(_BOTTOM, "minimum")
    if rivals:
        for path, (_, pen) in zip(paths, rivals, strict=True):
            chart.path(path, pen)
        chart.ends([path[-1] for path in paths], [pen for _, pen in rivals])
        chart.keys = []
        return chart
    if scene.view == "compass":
        _needles(chart, scene)
    chart.path(run.points[landmarks(run)], RUN)
    chart.spots(run.points[: min(run.step, _MARKED_STEPS)], RUN)
    chart.spots(run.point, HERE)
    return chart


def _haunt(chart: Chart, scene: Scene, ghost: Run) -> None:
    """In a colour of its own, since a faint one would be lost among the rings."""
    path = scene.run.plan.from_units(ghost.plan.to_units(ghost.points[landmarks(ghost)]))
    # Once it has left for good, its ever wider swings would only cross the map.
    in_view = np.flatnonzero(ink.inside(chart.shares(*path.T)))
    path = path[: in_view.max(initial=0) + 2]
    if ghost.method == "sgd":  # Its jumps, drawn as lines, would flood the map.
        chart.scatter(path[:, 0], path[:, 1], pen := Pen(VIOLET, GHOST.mark, GHOST.rough))
    else:
        chart.path(path, pen := Pen(VIOLET, "○", GHOST.rough))
        chart.spots(path[: _MARKED_STEPS // 3], pen)
    chart.key(pen, scene.ghost_label)


def _needles(chart: Chart, scene: Scene) -> None:
    downhill = math.atan2(-scene.gradient[1], -scene.gradient[0])
    length = 0.35 * min(chart.x.high - chart.x.low, chart.y.high - chart.y.low)
    chart.keys = []
    for turn, pen, label in ((0.0, RUN, "−∇J"), (scene.setup.angle, GUIDE, "needle")):
        angle = downhill + math.radians(turn)
        tip = scene.run.point + length * np.array([math.cos(angle), math.sin(angle)])
        chart.path(np.array([scene.run.point, tip]), pen)
        chart.key(pen, label, line=True)


@quiet
def turning_chart(scene: Scene, space: Space) -> Chart:
    """The slope along the needle, for every way that it could point."""
    most, angles = steepness(scene), np.linspace(0, 360, 49)
    y = axis.upright(-most, most, space.rows)
    ticks = tuple((angle, str(angle)) for angle in range(0, 361, 90 if space.width > 30 else 180))
    chart = Chart(space, "slope by angle", y, axis.Axis(0, 360, ticks))
    chart.line([0, 360], [0, 0], BACKDROP)
    if scene.shows("slope"):
        chart.line(angles, -most * np.cos(np.radians(angles)), RUN)
    chart.marks(scene.setup.angle % 360, slope(scene), HERE)
    return chart
