"""The data, with what the current parameters make of it."""

import numpy as np

from gdtui.engine import DataFit, Vector, quiet
from gdtui.lab.readings import accuracy, prediction
from gdtui.lab.sample import sample
from gdtui.lab.scene import Scene
from gdtui.plots import axis, ink
from gdtui.plots.backdrop import backdrop
from gdtui.plots.chart import BACKDROP, GROUND, GUIDE, HERE, RUN, Chart, Pen, Space
from gdtui.plots.contours import level_lines
from gdtui.text.palette import BLUE, FAINT, TEAL

_FEW_ROWS = 40
_RESIDUALS = 10
_RESIDUAL = Pen(FAINT, "│", "|", fine=False)
_CLASSES = (Pen(BLUE, "o", "o"), Pen(TEAL, "x", "x"))
_DATUM = Pen(GROUND.style, "o", "o")


def _across(values: Vector, space: Space) -> axis.Axis:
    low, high = float(values.min()), float(values.max())
    return axis.linear(low - (high - low) / 20, high + (high - low) / 20, space.x_gaps)


def _up(values: Vector, space: Space) -> axis.Axis:
    return axis.upright(float(values.min()), float(values.max()), space.rows)


def _points(chart: Chart, xs: Vector, ys: Vector, pen: Pen) -> None:
    if len(xs) <= _FEW_ROWS:
        chart.marks(xs, ys, _DATUM)
    else:
        chart.scatter(xs, ys, pen)


def _rows(scene: Scene) -> DataFit:
    assert isinstance(scene.problem, DataFit)
    return sample(scene.problem)


def _say_if_sampled(chart: Chart, scene: Scene) -> None:
    if (few := _rows(scene)) is not scene.problem:
        chart.keys.append([(f"{few.rows:,} of the rows", FAINT)])


@quiet
def data_chart(scene: Scene, space: Space) -> Chart:
    few = _rows(scene)
    chart = (_boundary if few.data.features.shape[1] == 2 else _fit)(scene, few, space)
    if (right := accuracy(few, scene)) is not None:
        chart.keys.insert(0, [(f"{right:.1f}% right", "")])
    _say_if_sampled(chart, scene)
    return chart


def _fit(scene: Scene, few: DataFit, space: Space) -> Chart:
    data, run = few.data, scene.run
    title = f"{data.target_name} by {data.feature_names[0]}"
    space = space.titled(title)
    xs, ys = data.features[:, 0], data.target
    asked = prediction(scene)
    x = _across(np.append(xs, scene.setup.predict), space)
    grid = np.linspace(x.low, x.high, 2 if few.quadratic and few.degree == 1 else space.width)
    # The first fit is in view if it is anywhere near, and then the axis never has to move.
    reach = np.ptp(ys) or np.abs(ys).max()
    first = few.predict(run.descent.params(0), data.features)
    first = np.clip(np.nan_to_num(first), ys.min() - reach, ys.max() + reach)
    y = _up(np.r_[ys, first, [asked] if asked and np.isfinite(asked) else []], space)
    chart = Chart(space, title, y, x)

    def draw() -> Chart:
        dots = chart.copied()
        _points(dots, xs, ys, GROUND)
        return dots

    chart = backdrop(scene.problem, ("data", x, y, space), draw)
    fitted = few.predict(run.params, grid[:, None])
    chart.line(grid, fitted, RUN)
    if few.quadratic:
        _residuals(chart, xs, ys, few.predict(run.params, data.features))
    else:
        crossings = grid[1:][np.diff(fitted > 0.5)]
        gaps = np.full(len(crossings), np.nan)
        chart.line(np.c_[crossings, crossings, gaps], np.tile([0, 1, np.nan], len(gaps)), GUIDE)
    if len(xs) <= _FEW_ROWS:
        chart.marks(xs, ys, _DATUM)
    if asked is not None:
        chart.marks(scene.setup.predict[0], asked, HERE)
    if not len(ink.clipped(chart.shares(grid, fitted))[0]):
        chart.note("fit out of view")
    return chart


def _residuals(chart: Chart, xs: Vector, ys: Vector, fitted: Vector) -> None:
    """A few, spread along x. All of them would be a smudge."""
    wanted = np.linspace(xs.min(), xs.max(), min(max(chart.size[0] // 6, 4), _RESIDUALS))
    rows = np.abs(xs - wanted[:, None]).argmin(axis=1)
    rows = rows if len(xs) > _RESIDUALS else np.arange(len(xs))
    # A stroke fills a cell, so one for a smaller miss would overstate it.
    rows = rows[np.abs(ys[rows] - fitted[rows]) > (chart.y.high - chart.y.low) / chart.size[1]]
    if not len(rows):
        return
    xs, gaps = xs[rows], np.full_like(xs[rows], np.nan)
    chart.line(np.c_[xs, xs, gaps], np.c_[ys[rows], fitted[rows], gaps], _RESIDUAL, behind=True)
    chart.key(_RESIDUAL, "residual")


def _boundary(scene: Scene, few: DataFit, space: Space) -> Chart:
    data = few.data
    xs, ys = data.features.T
    title = f"{data.feature_names[1]} by {data.feature_names[0]}"
    space = space.titled(title)

    def draw() -> Chart:
        chart = Chart(space, title, _up(ys, space), _across(xs, space))
        # Class by class would let the second hide the first, so they take turns.
        for rows in np.array_split(np.arange(few.rows), min(few.rows, 16)):
            for value, pen in enumerate(_CLASSES):
                own = rows[data.target[rows] == value]
                chart.marks(xs[own], ys[own], pen)
        for label, pen in zip(data.labels or ("0", "1"), _CLASSES, strict=True):
            chart.key(pen, label[:12])
        return chart

    chart = backdrop(scene.problem, ("classes", space), draw)
    level_lines(chart, lambda at: few.design(at) @ scene.run.params, lambda _: [0.0], HERE)
    if scene.setup.predict:
        chart.spots(np.array(scene.setup.predict), HERE)
    return chart


@quiet
def predicted_chart(scene: Scene, space: Space) -> Chart:
    few = _rows(scene)
    actual, predicted = few.data.target, few.predict(scene.run.params, few.data.features)
    if not few.quadratic:
        # Each class is spread sideways a little, so that its rows do not all share one column.
        actual = actual + 0.15 * np.sin(np.arange(few.rows) * 2.4)
    x = _across(actual, space)
    known = np.append(predicted[np.isfinite(predicted)], few.data.target)
    y = _up(known, space)
    chart = Chart(space, "predicted by actual", y, x)
    chart.line([x.low, x.high], [x.low, x.high], BACKDROP)
    _points(chart, actual, predicted, RUN)
    chart.key(BACKDROP, "perfect", line=True)
    _say_if_sampled(chart, scene)
    return chart
