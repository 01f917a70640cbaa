"""What the model predicts for each row, against what the row really holds."""

import numpy as np

from gdtui.engine import DataFit, Problem, quiet
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots.chart import Chart
from gdtui.plots.pens import BACKDROP, BETTER, MODEL
from gdtui.plots.picture import Picture, Space
from gdtui.views.parts import rows
from gdtui.views.parts.base import RunView


class PredictedView(RunView):
    needs = "a fit to a number or to two classes"

    def applies(self, problem: Problem) -> bool:
        return isinstance(problem, DataFit) and problem.model.classes <= 2

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    few = rows.drawn_rows(scene)
    actual, predicted = few.data.target, few.predict(scene.run.params, few.data.features)
    if few.model.classes:
        # Each class is spread sideways a little, so that its rows do not all share one column.
        actual = actual + 0.15 * np.sin(np.arange(few.rows) * 2.4)
    x = rows.across(actual, space)
    y = rows.upwards(np.append(predicted[np.isfinite(predicted)], few.data.target), space)
    titles = [f"Predicted {few.data.target_name} against actual", "Predicted"]
    chart = Chart(space, titles, y, x, ("actual", ""))
    chart.line([x.low, x.high], [x.low, x.high], BACKDROP)
    if (held_out := rows.held_out_rows(few)) and not few.model.classes:
        chart.scatter(held_out.target, few.predict(scene.run.params, held_out.features), BETTER)
        chart.key(BETTER, "held out", line=True)
    rows.draw_rows(chart, actual, predicted, MODEL)
    chart.key(BACKDROP, "perfect", line=True)
    rows.say_if_sampled(chart, scene)
    return chart.picture()


VIEW = PredictedView()
