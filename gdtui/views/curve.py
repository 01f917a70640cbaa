"""The loss of one parameter, with the point, its tangent and the path."""

import numpy as np

from gdtui.engine import Problem, Vector, quiet
from gdtui.lab.sample import surface
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots import axis, ramps
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.field import pixels
from gdtui.plots.pens import GHOST, GROUND, POINT, RIVALS, RUN, STEP, TANGENT
from gdtui.plots.picture import Picture, Space
from gdtui.text.palette import WEIGHT
from gdtui.views.parts.backdrop import backdrop, kept
from gdtui.views.parts.base import RunView
from gdtui.views.parts.ground import landmarks, place_start, with_units

_HOPS = 8


class CurveView(RunView):
    needs = "one parameter"

    def applies(self, problem: Problem) -> bool:
        return len(problem.names) == 1

    def picture(self, scene: Scene) -> Pane:
        return CURVE_PANE


def curve_titles(scene: Scene) -> list[str]:
    return with_units(
        scene, f"Loss for each {scene.problem.symbols[0]}", f"J({scene.problem.symbols[0]})", "J"
    )


def _sampled(scene: Scene, width: int) -> tuple[Vector, Vector, Vector]:
    """Places, their losses, and the limits that hold the body of the curve but not its poles."""
    xs = np.linspace(scene.window[0], scene.window[1], 2 * width + 1)
    ys = surface(scene.run.plan, xs[:, None])
    if not len(finite := np.sort(ys[np.isfinite(ys)])):
        return xs, ys, finite
    bottom, low, high = finite[0], finite[len(finite) // 20], finite[len(finite) * 4 // 5]
    return xs, ys, np.array([bottom if low - bottom < high - low else low, high])


def _heights(body: Vector, visited: Vector, space: Space) -> axis.Axis:
    low, high = body.min(initial=visited.min()), body.max(initial=visited.max())
    return axis.upright(float(low), float(high), space.height)


def _broken_at_poles(xs: Vector, ys: Vector, y: axis.Axis) -> tuple[Vector, Vector]:
    above, below = ys > y.high, ys < y.low
    jumps = np.flatnonzero((above[1:] & below[:-1]) | (below[1:] & above[:-1])) + 1
    return np.insert(xs, jumps, np.nan), np.insert(ys, jumps, np.nan)


def _ground(scene: Scene, space: Space, xs: Vector, ys: Vector, y: axis.Axis) -> Chart:
    x = axis.linear(*scene.window, tick_gaps(space))
    chart = Chart(space, curve_titles(scene), y, x, (scene.problem.symbols[0], WEIGHT))
    if space.look.fills:
        across, up = pixels(chart)
        under = up[:, None] < surface(scene.run.plan, across[:, None])
        colours = ramps.pick(ramps.soil(space.look), y.share(np.repeat(up[::2], 2)))
        chart.fill = np.where(under, colours[:, None], 0)
    chart.line(*_broken_at_poles(xs, ys, y), GROUND)
    return chart


@quiet
def draw_curve(scene: Scene, space: Space) -> Picture:
    run = scene.run
    samples = ("samples", scene.window, space.width)
    xs, ys, body = kept(run.plan.space, samples, lambda: _sampled(scene, space.width))
    y = _heights(body, run.losses, space)
    if scene.parabola and not scene.rivals:
        # Its bottom is where Newton jumps to, so that is shown if it is anywhere near.
        heights = _parabola(scene, xs)
        lowest = heights.min() if 0 < heights.argmin() < len(xs) - 1 else np.inf
        if y.low - 2 * (y.high - y.low) < lowest < y.low:
            y = _heights(body, np.append(run.losses, lowest), space)
    key = ("curve", scene.window, y, space)
    chart = backdrop(run.plan.space, key, lambda: _ground(scene, space, xs, ys, y))
    if scene.rivals:
        chart.ends([(rival.run.point, rival.run.loss) for rival in scene.rivals], RIVALS)
        return chart.picture()
    shown = landmarks(run)
    path, losses = run.points[shown, 0], run.losses[shown]
    _hops(chart, path, losses, np.interp((path[1:] + path[:-1]) / 2, xs, ys))
    if scene.shows("slope") and not scene.refusal:
        draw_local_model(chart, scene, xs)
    if scene.ghost and scene.ghost.plan.space is run.plan.space:
        steps = landmarks(scene.ghost)
        chart.marks(scene.ghost.points[steps], scene.ghost.losses[steps], GHOST)
        chart.key(GHOST, scene.ghost_label)
    chart.marks(path, losses, RUN)
    chart.marks(path[-1], losses[-1], POINT)
    return chart.picture()


def _hops(chart: Chart, path: Vector, losses: Vector, halfway: Vector) -> None:
    """Draws the steps that leave the curve. Those that follow it would only blur it."""
    apart = np.abs((losses[1:] + losses[:-1]) / 2 - halfway)
    long = np.flatnonzero(apart > 1.2 * (chart.y.high - chart.y.low) / chart.size[1])[-_HOPS:]
    if len(long):
        xs, ys = ([values[long], values[long + 1]] for values in (path, losses))
        chart.segments(xs, ys, STEP, behind=True)
        tail, tip = chart.shares(path[long[-1] :][:2], losses[long[-1] :][:2])
        chart.arrowhead(tail, tail + 0.6 * (tip - tail), STEP)


def _parabola(scene: Scene, xs: Vector) -> Vector:
    assert scene.parabola
    run, before = scene.run, max(scene.run.step - 1, 0)
    moves = xs - run.points[before, 0]
    slope, curvature = scene.parabola
    heights: Vector = run.losses[before] + slope * moves + curvature / 2 * moves**2
    return heights


def draw_local_model(chart: Chart, scene: Scene, xs: Vector) -> None:
    """What the method takes the curve to be: a tangent, or Newton's parabola."""
    run, slope = scene.run, float(scene.gradient[0])
    if scene.parabola:
        chart.line(xs[::2], _parabola(scene, xs[::2]), TANGENT)
        chart.key(TANGENT, "parabola", line=True)
        return
    across, up = chart.x.high - chart.x.low, chart.y.high - chart.y.low
    reach = 0.3 * across / np.hypot(1, slope * (across / up))
    moves = np.array([-reach, reach])
    chart.line(run.point[0] + moves, run.loss + slope * moves, TANGENT)
    chart.key(TANGENT, "tangent", line=True)


CURVE_PANE = Pane(draw_curve, place_start)
VIEW = CurveView()
