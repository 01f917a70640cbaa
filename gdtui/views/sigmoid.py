"""The S curve that turns a score into a probability, with each row at its score."""

import numpy as np

from gdtui.engine import DataFit, Problem, quiet
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots import axis
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.pens import BACKDROP, HERE, RUN
from gdtui.plots.picture import Picture, Space
from gdtui.views.parts import rows
from gdtui.views.parts.backdrop import backdrop
from gdtui.views.parts.base import RunView

# Wide enough to show both flat ends. Rows beyond it stand at the edge.
_REACH = 7.0


class SigmoidView(RunView):
    needs = "a classifier with two classes"

    def applies(self, problem: Problem) -> bool:
        return isinstance(problem, DataFit) and problem.model.classes == 2

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw)


def _curve(fit: DataFit, space: Space) -> Chart:
    label = fit.model.labels[1]
    titles = [f"Probability of {label} for each score", f"Probability of {label}", "Probability"]
    x, y = axis.linear(-_REACH, _REACH, tick_gaps(space)), rows.probability_axis(space)
    chart = Chart(space, titles, y, x, ("score z", ""))
    scores = np.linspace(-_REACH, _REACH, chart.size[0])
    shares = fit.model.loss.predict(scores[None]).T
    if space.look.fills:
        chart.fill = np.tile(rows.shading(shares, space), (2 * space.height, 1))
    chart.line([0, 0], [0, 1], BACKDROP)
    chart.line(scores, shares[:, 1], RUN)
    return chart


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    few, params = rows.drawn_rows(scene), scene.run.params
    chart = backdrop(scene.problem, ("sigmoid", space), lambda: _curve(few, space))
    scores = few.outputs(params, few.data.features)[0]
    rows.draw_classes(chart, few, scores.clip(-_REACH, _REACH), rows.class_heights(chart, few))
    if beyond := int(np.sum(np.abs(scores) > _REACH)):
        chart.minor_keys.append([(f"{beyond} off the ends", BACKDROP.style)])
    if scene.asked:
        score = few.outputs(params, np.array([scene.asked]))
        chart.marks(score.clip(-_REACH, _REACH), few.model.loss.predict(score)[1], HERE)
        chart.minor_keys.insert(0, HERE.key("predicted"))
    rows.say_if_sampled(chart, scene)
    return chart.picture()


VIEW = SigmoidView()
