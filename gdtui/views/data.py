"""The data, with what the current parameters make of it."""

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import DataFit, Problem, Vector, quiet
from gdtui.lab.fit_readings import prediction, probabilities
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots import field, ink, ramps
from gdtui.plots.chart import Chart
from gdtui.plots.pens import GROUND, HERE, MODEL, RUN, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.text.palette import ORANGE, TEAL
from gdtui.views.boundary import draw_boundary
from gdtui.views.parts import rows
from gdtui.views.parts.backdrop import backdrop
from gdtui.views.parts.base import RunView

_RESIDUALS = 10
_RESIDUAL = Pen(ORANGE, "│|", "|", fine=False, weak=True)
_SQUARE = Pen(ORANGE, "□#", ":", weak=True)
_HELD_OUT = Pen(TEAL, "×x", "x", weak=True)
_ROW = Pen(GROUND.style, "●o", weak=True)


class DataView(RunView):
    needs = "a fit with one feature, or a classifier with two"

    def applies(self, problem: Problem) -> bool:
        if not isinstance(problem, DataFit):
            return False
        features = len(problem.data.feature_names)
        return features == 1 or (features == 2 and problem.model.classes > 0)

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    few = rows.drawn_rows(scene)
    if len(few.data.feature_names) == 2:
        return draw_boundary(scene, space, shaded=False)
    chart = (_probabilities if few.model.classes else _fit)(scene, few, space)
    asked = (
        max(probabilities(scene)) if few.model.classes > 2 and scene.asked else prediction(scene)
    )
    if asked is not None:
        chart.marks(scene.asked[0], asked, HERE)
        chart.key(HERE, "predicted")
    rows.say_if_sampled(chart, scene)
    return chart.picture()


def _fit(scene: Scene, few: DataFit, space: Space) -> Chart:
    data, run = few.data, scene.run
    xs, ys, feature = data.features[:, 0], data.target, data.feature_names[0]
    asked, squares = prediction(scene), scene.shows("squares")
    # The first fit is in view if it is anywhere near. The axis grows for it in large jumps, so
    # that it seldom moves when the start does.
    first = np.nan_to_num(few.predict(run.descent.params(0), data.features))
    jump = (np.ptp(ys) or np.abs(ys).max() or 1) / 2
    below, above = np.ceil(np.array([ys.min() - first.min(), first.max() - ys.max()]) / jump).clip(
        0, 2
    )
    limits = [ys.min() - below * jump, ys.max() + above * jump]
    held_out = rows.held_out_rows(few)
    more_xs, more_ys = (held_out.features[:, 0], held_out.target) if held_out else ([], [])
    y = rows.upwards(np.r_[limits, more_ys, [asked] if asked and np.isfinite(asked) else []], space)
    # A square stands to the right of its row, and the last one needs room there.
    x = rows.across(np.r_[xs, more_xs, scene.asked, xs.max() + 0.4 * squares * np.ptp(xs)], space)

    def draw() -> Chart:
        names = f"{data.target_name} against {feature}", data.target_name
        chart = Chart(space, [f"{names[0]}, and the fit", *names], y, x, (feature, ""))
        if held_out:
            plot = chart.marks if len(xs) <= rows.FEW_ROWS else chart.scatter
            plot(more_xs, more_ys, _HELD_OUT)
            chart.key(_ROW, "training")
            chart.key(_HELD_OUT, "held out")
        rows.draw_rows(chart, xs, ys, _ROW)
        return chart

    chart = backdrop(scene.problem, ("data", x, y, space), draw)
    grid = np.linspace(x.low, x.high, 2 if few.squared and few.degree == 1 else 2 * space.width)
    fitted = few.predict(run.params, grid[:, None])
    some = _spread_out(chart, xs)
    at_rows = few.predict(run.params, data.features[some])
    if squares:
        _squares(chart, xs[some], ys[some], at_rows)
    chart.line(grid, fitted, MODEL)
    if not squares:
        _residuals(chart, xs[some], ys[some], at_rows)
    if len(xs) <= rows.FEW_ROWS:
        chart.marks(xs, ys, _ROW)
    if not len(ink.clipped(chart.shares(grid, fitted))[0]):
        chart.note("fit out of view")
    return chart


def _spread_out(chart: Chart, xs: Vector) -> NDArray[np.intp]:
    """A few rows along x, since residuals for all would be a smudge."""
    if len(xs) <= _RESIDUALS:
        return np.arange(len(xs))
    wanted = np.linspace(xs.min(), xs.max(), min(max(chart.size[0] // 6, 4), _RESIDUALS))
    return np.unique(np.abs(xs - wanted[:, None]).argmin(axis=1))


def _residuals(chart: Chart, xs: Vector, ys: Vector, fitted: Vector) -> None:
    # A stroke fills a cell, so one for a smaller miss would overstate it.
    large = np.abs(ys - fitted) > (chart.y.high - chart.y.low) / chart.size[1]
    chart.segments([xs[large]] * 2, [ys[large], fitted[large]], _RESIDUAL, behind=True)
    if large.any():
        chart.minor_keys.append(_RESIDUAL.key("residual"))


def _squares(chart: Chart, xs: Vector, ys: Vector, fitted: Vector) -> None:
    """Each is as wide on the screen as its residual is tall."""
    wide, tall = chart.dots_apart(
        1 / np.array([chart.x.high - chart.x.low, chart.y.high - chart.y.low])
    )
    rights = xs + np.abs(ys - fitted) * tall / wide
    if chart.space.look.fills:
        across, up = field.pixels(chart)
        up = np.repeat((up[::2] + up[1::2]) / 2, 2)[:, None, None]
        within = (across[:, None] >= xs) & (across[:, None] <= rights)
        layers = (within & ((up - ys) * (up - fitted) <= 0)).sum(axis=2)
        shades = ramps.chances(chart.space.look)[-1]
        chart.fill = np.where(layers, ramps.pick(shades, 0.25 + 0.25 * layers), 0)
    chart.segments([xs, xs, rights, rights, xs], [fitted, ys, ys, fitted, fitted], _SQUARE)
    chart.key(_SQUARE, "residual²")


def _probabilities(scene: Scene, few: DataFit, space: Space) -> Chart:
    data, labels = few.data, few.model.labels
    label = labels[1] if len(labels) == 2 else "each class"
    xs, feature = data.features[:, 0], data.feature_names[0]
    x = rows.across(np.append(xs, scene.asked), space)
    titles = [f"Probability of {label} against {feature}", f"Probability of {label}", "Probability"]
    chart = Chart(space, titles, rows.probability_axis(space), x, (feature, ""))
    grid = np.linspace(x.low, x.high, chart.size[0])
    shares = few.chances(scene.run.params, grid[:, None])
    if space.look.fills:
        chart.fill = np.tile(rows.shading(shares, space), (2 * space.height, 1))
    else:
        chart.segments([grid[1:][np.diff(shares.argmax(axis=1)) != 0]] * 2, [0, 1], _RESIDUAL)
    if len(labels) == 2:
        chart.line(grid, shares[:, 1], RUN)
    else:
        for index in np.unique(shares.argmax(axis=1)).tolist():
            chart.line(grid, shares[:, index], ramps.class_pen(index))
    rows.draw_classes(chart, few, xs, rows.class_heights(chart, few))
    return chart


VIEW = DataView()
