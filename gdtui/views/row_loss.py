"""The loss of each row, on the curve that gives it."""

from dataclasses import replace

import numpy as np

from gdtui.engine import DataFit, Problem, Vector, quiet
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots import axis
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.pens import GROUND, RUN, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.text import num
from gdtui.text.palette import ORANGE, TEAL
from gdtui.views.parts import rows
from gdtui.views.parts.base import RunView

_TALLEST = 5.0  # −ln q at a probability of 0.7%
_MARKS = 10
_CURVE = replace(GROUND, weak=True)
_MEAN = Pen(TEAL, "+", "-", weak=True)
_RIGHT, _WRONG = Pen(RUN.style, "●o", "o"), Pen(ORANGE, "×x", "x")


class RowLossView(RunView):
    needs = "a fit to data"

    def applies(self, problem: Problem) -> bool:
        return isinstance(problem, DataFit)

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    few = rows.drawn_rows(scene)
    chart, losses = (_cross_entropy if few.model.classes else _by_residual)(scene, few, space)
    mean = float(losses.mean())
    chart.line([chart.x.low, chart.x.high], [mean, mean], _MEAN, behind=True)
    chart.keys.insert(0, _MEAN.key(f"mean {num(mean, 3)}", line=True))
    rows.say_if_sampled(chart, scene)
    return chart.picture()


def _draw_rows(chart: Chart, xs: Vector, losses: Vector, pen: Pen) -> None:
    """A dot for every row, and a mark for a few, since marks for all would hide the curve."""
    chart.scatter(xs, losses, pen)
    marked = np.argsort(xs)[:: -(-len(xs) // _MARKS) or 1]
    chart.marks(xs[marked], losses[marked], pen)


def _cross_entropy(scene: Scene, few: DataFit, space: Space) -> tuple[Chart, Vector]:
    shares, labels = few.chances(scene.run.params, few.data.features), few.data.target.astype(int)
    true_shares, wrong = shares[np.arange(few.rows), labels], shares.argmax(axis=1) != labels
    titles = ["−ln q, where q is the true class's probability", "Each row's loss, −ln q", "−ln q"]
    y = rows.upwards(np.array([0, _TALLEST]), space)
    chart = Chart(space, titles, y, axis.linear(0, 1, tick_gaps(space)), ("q", ""))
    heights = np.linspace(0, _TALLEST, 80)
    chart.line(np.exp(-heights), heights, _CURVE)
    losses = -np.log(true_shares)
    for pen, label, own in ((_RIGHT, "right", ~wrong), (_WRONG, "wrong", wrong)):
        _draw_rows(chart, true_shares[own], losses[own].clip(max=_TALLEST), pen)
        chart.key(pen, f"{own.sum()} {label}")
    return chart, losses


def _by_residual(scene: Scene, few: DataFit, space: Space) -> tuple[Chart, Vector]:
    scores = few.outputs(scene.run.params, few.data.features)
    residuals = few.model.loss.predict(scores)[-1] - few.data.target
    # A power of two, so that the axes move only when the worst residual has halved or doubled.
    worst = np.clip(np.abs(residuals[np.isfinite(residuals)]).max(initial=0), 1e-100, 1e100)
    reach = float(2 ** np.ceil(np.log2(worst)))
    loss, along = few.model.loss, np.linspace(-reach, reach, 80)
    losses = loss.of_rows(scores, loss.targets(few.data.target))[0][0]
    # Only a loss of the residual alone has one curve for all the rows.
    curve = loss.of_rows(along[None], np.zeros(80))[0][0] if loss.of_residuals else losses
    words = "the residual squared" if loss.quadratic else loss.formula
    titles = [f"Each row's loss, {words}", "Each row's loss"]
    y = rows.upwards(np.append(curve[np.isfinite(curve)], 0), space)
    chart = Chart(space, titles, y, axis.linear(-reach, reach, tick_gaps(space)), ("residual", ""))
    if loss.of_residuals:
        chart.line(along, curve, _CURVE)
    _draw_rows(chart, residuals, losses, _RIGHT)
    chart.minor_keys.append(_RIGHT.key("a row"))
    return chart, losses


VIEW = RowLossView()
