"""Each parameter against the step."""

from gdtui.engine import Problem
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots.losses import Curve, against_step, marked_trails
from gdtui.plots.pens import RIVALS
from gdtui.plots.picture import Picture, Space
from gdtui.text.lines import shortened_name
from gdtui.views.parts.base import RunView
from gdtui.views.parts.ground import with_units
from gdtui.views.parts.history import scrub


class PathsView(RunView):
    needs = "two or more parameters"

    def applies(self, problem: Problem) -> bool:
        return len(problem.names) > 1

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw, scrub)


def _draw(scene: Scene, space: Space) -> Picture:
    run = scene.run
    series = list(run.points.T[: len(RIVALS)])
    some = f"Parameters 1 to {len(series)} of {len(run.point):,}", f"Parameters 1–{len(series)}"
    names = some if len(series) < len(run.point) else ("Each parameter",)
    chart = against_step(space, with_units(scene, *names), series, max(run.step, scene.setup.reach))
    labels = [
        shortened_name(name, max(space.width // 3, 6))
        for name in scene.problem.symbols[: len(series)]
    ]
    marked_trails(chart, list(map(Curve, series, labels)))
    return chart.picture()


VIEW = PathsView()
