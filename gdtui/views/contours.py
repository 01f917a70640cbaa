"""The loss of two parameters from above, with the path."""

import math

import numpy as np

from gdtui.engine import Problem, Vector, quiet
from gdtui.lab.sample import surface, surface_work
from gdtui.lab.scene import Run, Scene
from gdtui.lab.view import Pane
from gdtui.lab.window import grown
from gdtui.plots import axis, field, ink
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.pens import HERE, RIVALS, RUN, STEP, TANGENT, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.text.lines import shortened_name
from gdtui.text.palette import VIOLET, WEIGHT
from gdtui.views.parts.backdrop import backdrop
from gdtui.views.parts.base import RunView
from gdtui.views.parts.ground import path_of, place_start, with_units

_CELL_ASPECT = 2
# Axes whose ranges differ by less than this share one scale, so that right angles look right.
_ALIKE = 8
_MARKED_STEPS = 30
_WIDTH_FOR_RIVALS_KEYS = 100
_DOTS_FOR_A_HEAD, _DOTS_FOR_A_MARK = 16, 6

BOTTOM = Pen("bold", "×x")
START = Pen(RUN.style, "○o")
UPHILL, DOWNHILL = TANGENT, STEP
# In a colour of its own, since a faint one would be lost among the rings.
GHOST_PATH = Pen(VIOLET, "○o", ":", weak=True)


class ContoursView(RunView):
    needs = "two parameters"

    def applies(self, problem: Problem) -> bool:
        return len(problem.names) == 2

    def picture(self, scene: Scene) -> Pane:
        return CONTOURS_PANE


def _widened(low: float, high: float, span: float) -> tuple[float, float]:
    extra = max(span - (high - low), 0) / 2
    return low - extra, high + extra


def _landscape(scene: Scene, space: Space, window: tuple[float, ...], square: bool) -> Chart:
    plan, (first, second) = scene.run.plan, scene.problem.symbols
    across, up = window[1] - window[0], window[3] - window[2]
    tall = (space.height - 1) * _CELL_ASPECT
    is_bowl = scene.problem.quadratic or plan.scaled
    alike = square or (is_bowl and up / _ALIKE < across < up * _ALIKE)
    least_height = across * tall / max(space.width - 6, 1) if alike else 0
    y = axis.fitted(*_widened(window[2], window[3], least_height), space.height)

    def x(columns: int) -> axis.Axis:
        span = (y.high - y.low) * (columns - 1) / tall
        return axis.linear(*_widened(window[0], window[1], span if alike else 0), tick_gaps(space))

    names = (
        f"Loss over {first} and {second}",
        f"Loss; vertical: {second}",
        f"Loss; vertical: {shortened_name(second, 10)}",
        "Loss",
    )
    chart = Chart(space, with_units(scene, *names), y, x, (first, WEIGHT))
    losses = field.on_grid(lambda at: surface(plan, at), *field.pixels(chart), surface_work(plan))
    field.landscape(chart, losses, away_from=plan.start)
    return chart


def ground_map(scene: Scene, space: Space, paths: list[Vector], square: bool) -> Chart:
    """A map that holds the paths. With `square`, both axes have one scale, so angles are true."""

    def of(window: tuple[float, ...]) -> Chart:
        key = ("contours", window, space, square)
        return backdrop(scene.run.plan.space, key, lambda: _landscape(scene, space, window, square))

    chart, points = of(scene.first_window), np.vstack([scene.run.plan.start, *paths])
    # The map is often wider than its window, and it changes only when a path really leaves it.
    if not ink.inside(chart.shares(*points.T)).all():
        chart = of(grown((chart.x.low, chart.x.high, chart.y.low, chart.y.high), points))
    if scene.home.bottom is not None:
        chart.spots(scene.home.bottom, BOTTOM)
    return chart


@quiet
def draw_contours(scene: Scene, space: Space) -> Picture:
    if scene.rivals:
        return _draw_rivals(scene, space)
    has_arrows = scene.shows("downhill") or scene.shows("gradient")
    chart = ground_map(scene, space, [path_of(scene.run, scene)], square=has_arrows)
    if scene.ghost:
        _draw_ghost(chart, scene, scene.ghost)
    if scene.shows("gradient"):
        draw_needle(chart, scene, 180, UPHILL, "∇J")
    if scene.shows("downhill"):
        draw_needle(chart, scene, 0, DOWNHILL, "−∇J")
    draw_path(chart, scene)
    return chart.picture()


def draw_path(chart: Chart, scene: Scene) -> None:
    path = path_of(scene.run, scene)
    chart.path(path, RUN)
    early = chart.shares(*path[: _MARKED_STEPS + 1].T)
    lengths = np.hypot(*chart.dots_apart(np.diff(early, axis=0)).T)
    for step in np.flatnonzero(lengths > _DOTS_FOR_A_HEAD)[:1].tolist():
        chart.arrowhead(early[step], (early[step] + early[step + 1]) / 2, RUN)
    # Marks on short steps would hide the line between them.
    chart.stamp(*chart.cells(early[1:][lengths > _DOTS_FOR_A_MARK]), RUN)
    if scene.home.bottom is not None:
        chart.spots(scene.home.bottom, BOTTOM)
        chart.minor_keys.append(BOTTOM.key("minimum"))
    chart.spots(path[0], START)
    chart.spots(path[-1], HERE)


def draw_needle(
    chart: Chart, scene: Scene, turn: float, pen: Pen, label: str, length: float = 0.38
) -> None:
    """An arrow from the point, turned by so many degrees from straight downhill."""
    if not scene.gradient.any():
        return
    angle = math.atan2(-scene.gradient[1], -scene.gradient[0]) + math.radians(turn)
    length *= min(chart.x.high - chart.x.low, chart.y.high - chart.y.low)
    tip = scene.run.point + length * np.array([math.cos(angle), math.sin(angle)])
    chart.arrow(scene.run.point, tip, pen, label)


def _draw_ghost(chart: Chart, scene: Scene, ghost: Run) -> None:
    path = path_of(ghost, scene)
    # Once it has left for good, its ever wider swings would only cross the map.
    in_view = np.flatnonzero(ink.inside(chart.shares(*path.T)))
    path = path[: in_view.max(initial=0) + 2]
    if ghost.plan.uses_batches:  # Its jumps, drawn as lines, would flood the map.
        chart.scatter(path[:, 0], path[:, 1], GHOST_PATH)
    else:
        chart.path(path, GHOST_PATH)
    chart.spots(path[-1], GHOST_PATH)
    chart.key(GHOST_PATH, scene.ghost_label, line=True)


def _draw_rivals(scene: Scene, space: Space) -> Picture:
    paths = [path_of(rival.run, scene) for rival in scene.rivals]
    held = [
        path for path, rival in zip(paths, scene.rivals, strict=True) if rival.outcome != "diverged"
    ]
    chart = ground_map(scene, space, held, square=False)
    for path, rival, pen in zip(paths, scene.rivals, RIVALS, strict=False):
        chart.path(path, pen)
        if space.width > _WIDTH_FOR_RIVALS_KEYS:
            chart.minor_keys.append(pen.key(rival.label))
    chart.spots(scene.run.plan.start, START)
    chart.ends([path[-1] for path in paths], RIVALS)
    return chart.picture()


CONTOURS_PANE = Pane(draw_contours, place_start)
VIEW = ContoursView()
