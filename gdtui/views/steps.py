"""Each step of one parameter as an arrow on a row of its own, so that their sizes compare."""

import numpy as np

from gdtui.engine import quiet
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots import axis
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.pens import BACKDROP, POINT, STEP, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.text import num
from gdtui.text.palette import WEIGHT
from gdtui.views.curve import CURVE_PANE, CurveView
from gdtui.views.parts.ground import with_units

_BAR = Pen(STEP.style, "─-", "-", fine=False)
_HEADS = (Pen(STEP.style, "◀<"), Pen(STEP.style, "▶>"))


class StepsView(CurveView):
    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)

    def history(self, scene: Scene) -> Pane | None:
        return CURVE_PANE if scene.shows("chart") else None


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    """Row k leads from where step k began to where it ended."""
    run, rows = scene.run, space.height
    first = max(run.step - rows + 1, 0)
    steps = np.arange(first, run.step + 1)
    y = axis.Axis(-(first + rows - 1), -first, tuple((-k, str(k)) for k in steps.tolist()))
    ends, starts = run.points[steps, 0], run.points[(steps - 1).clip(0), 0]
    bottom = np.empty(0) if scene.home.bottom is None else scene.home.bottom
    places = np.r_[starts, ends, bottom]
    margin = 0.04 * np.ptp(places)
    x = axis.linear(float(places.min() - margin), float(places.max() + margin), tick_gaps(space))
    titles = with_units(scene, "Each step, and how far it moves", "Each step")
    chart = Chart(space, titles, y, x, (scene.problem.symbols[0], WEIGHT))
    if len(bottom):
        chart.line([bottom[0]] * 2, [y.low, y.high], BACKDROP)
        chart.minor_keys.append(BACKDROP.key("minimum", line=True))
    chart.segments([starts, ends], [-steps, -steps], _BAR)
    for head, chosen in zip(_HEADS, (ends < starts, ends > starts), strict=True):
        chart.marks(ends[chosen], -steps[chosen], head)
    chart.marks(ends[ends == starts], -steps[ends == starts], POINT)
    columns = [chart.cells(chart.shares(side, -steps))[0].tolist() for side in (starts, ends)]
    for row, (move, *sides) in enumerate(zip((ends - starts).tolist(), *columns, strict=False)):
        text = num(abs(move), 3) if steps[row] else "start"
        beside = min(sides) - len(text) - 1, max(sides) + 2
        if not any(chart.write_if_free(column, row, [(text, "")]) for column in beside):
            chart.write((sum(sides) - len(text)) // 2, row, [(f" {text} ", "")])
    return chart.picture()


VIEW = StepsView()
