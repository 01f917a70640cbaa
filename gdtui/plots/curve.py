"""The loss of one parameter, with the point, its tangent and the path."""

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector, quiet
from gdtui.lab.readings import guesses
from gdtui.lab.sample import surface
from gdtui.lab.scene import Run, Scene
from gdtui.lab.window import grown
from gdtui.plots import axis
from gdtui.plots.backdrop import backdrop
from gdtui.plots.chart import BACKDROP, GHOST, GROUND, GUIDE, HERE, RIVALS, RUN, Chart, Space

_EARLY, _BETWEEN, _LATE = 120, 100, 30


def landmarks(run: Run) -> NDArray[np.int64]:
    """The steps worth drawing of a long path: the first, the latest, and some between."""
    if run.step <= _EARLY + _BETWEEN + _LATE:
        return np.arange(run.step + 1)
    between = np.geomspace(_EARLY, run.step - _LATE, _BETWEEN).astype(int)
    return np.concatenate([np.arange(_EARLY), between, np.arange(run.step - _LATE, run.step + 1)])


def _sampled(scene: Scene, window: tuple[float, ...], space: Space) -> tuple[Vector, Vector]:
    xs = np.linspace(window[0], window[1], 2 * space.width + 1)
    return xs, surface(scene.run.plan, xs[:, None])


def _heights(losses: Vector, visited: Vector, space: Space) -> axis.Axis:
    """Limits that hold the path and the body of the curve, but not its poles."""
    finite = np.sort(np.append(losses[np.isfinite(losses)], visited[:1]))
    bottom, low, high = finite[0], finite[len(finite) // 20], finite[len(finite) * 4 // 5]
    low = bottom if low - bottom < high - low else low
    low, high = min(low, visited.min()), max(high, visited.max())
    return axis.upright(float(low), float(high), space.rows)


@quiet
def _broken_at_poles(xs: Vector, ys: Vector, y: axis.Axis) -> tuple[Vector, Vector]:
    above, below = ys > y.high, ys < y.low
    jumps = np.flatnonzero((above[1:] & below[:-1]) | (below[1:] & above[:-1])) + 1
    return np.insert(xs, jumps, np.nan), np.insert(ys, jumps, np.nan)


def _title(scene: Scene) -> str:
    return f"loss by {'scaled ' if scene.run.plan.scaled else ''}{scene.problem.names[0]}"


@quiet
def curve_chart(scene: Scene, space: Space) -> Chart:
    run = scene.run
    xs, ys = _sampled(scene, scene.window, space)
    y = _heights(ys, run.losses, space)
    if _fits_a_parabola(scene) and not scene.rivals:
        # Its bottom is where Newton jumps to, so that is shown if it is anywhere near.
        heights = _parabola(scene, xs)
        lowest = heights.min() if 0 < heights.argmin() < len(xs) - 1 else np.inf
        if y.low - 2 * (y.high - y.low) < lowest < y.low:
            y = _heights(ys, np.append(run.losses, lowest), space)

    def draw() -> Chart:
        chart = Chart(space, _title(scene), y, axis.linear(*scene.window, space.x_gaps))
        chart.line(*_broken_at_poles(xs, ys, y), GROUND)
        return chart

    chart = backdrop(run.plan.space, ("curve", scene.window, y, space), draw)
    if scene.rivals:
        chart.ends([(rival.run.point, rival.run.loss) for rival in scene.rivals], RIVALS)
        return chart
    shown = landmarks(run)
    path, losses = run.points[shown, 0], run.losses[shown]
    _hops(chart, path, losses)
    if scene.shows("slope") and not scene.refusal:
        _model(chart, scene, xs)
    if scene.ghost and scene.ghost.plan.space is run.plan.space:
        haunted = landmarks(scene.ghost)
        chart.marks(scene.ghost.points[haunted], scene.ghost.losses[haunted], GHOST)
    chart.marks(path, losses, RUN)
    chart.marks(path[-1], losses[-1], HERE)
    return chart


def _hops(chart: Chart, path: Vector, losses: Vector) -> None:
    """Draws the steps that leave the curve, behind it. Short ones would only blur it."""
    long = np.flatnonzero(np.abs(np.diff(path)) > (chart.x.high - chart.x.low) / 8)[-12:]
    if len(long):
        gaps = np.full(len(long), np.nan)
        xs, ys = (np.c_[values[long], values[long + 1], gaps] for values in (path, losses))
        chart.line(xs, ys, BACKDROP, behind=True)


def _fits_a_parabola(scene: Scene) -> bool:
    return scene.hessian_before is not None and scene.run.method != "lstsq"


def _parabola(scene: Scene, xs: Vector) -> Vector:
    assert scene.hessian_before is not None
    run, before = scene.run, max(scene.run.step - 1, 0)
    moves = xs - run.points[before, 0]
    slope, curvature = scene.gradient_before[0], scene.hessian_before[0, 0]
    heights: Vector = run.losses[before] + slope * moves + curvature / 2 * moves**2
    return heights


def _model(chart: Chart, scene: Scene, xs: Vector) -> None:
    """What the method takes the curve to be: a tangent, or Newton's parabola."""
    run = scene.run
    if _fits_a_parabola(scene):
        chart.line(xs[::2], _parabola(scene, xs[::2]), GUIDE)
        chart.key(GUIDE, "parabola", line=True)
        return
    across, up = chart.x.high - chart.x.low, chart.y.high - chart.y.low
    reach = 0.55 * across / np.hypot(1, scene.gradient[0] * (across / up))
    moves = np.array([-reach, reach])
    chart.line(run.point[0] + moves, run.loss + scene.gradient[0] * moves, GUIDE)
    chart.key(GUIDE, "tangent", line=True)


@quiet
def guess_chart(scene: Scene, space: Space) -> Chart:
    """Only the places that have been tried: the curve stays in the fog."""
    tried = np.array(guesses(scene))
    losses = scene.problem.losses(tried[:, None])
    window = grown(scene.window, tried[:, None])
    x = axis.linear(*window, space.x_gaps)
    if scene.shows("loss"):
        known = losses[np.isfinite(losses)]
        y = axis.upright(min(0.0, float(known.min())), float(known.max()), space.rows)
        chart = Chart(space, _title(scene), y, x)
    else:
        losses = np.arange(len(tried), dtype=float)
        y = axis.upright(0, max(len(tried) - 1, space.rows - 1), space.rows)
        chart = Chart(space, "your guesses, the latest on top", y, x)
    if scene.shows("slope") and scene.shows("loss"):
        _model(chart, scene, tried)
    chart.marks(tried, losses, RUN)
    chart.marks(tried[-1], losses[-1], HERE)
    return chart
