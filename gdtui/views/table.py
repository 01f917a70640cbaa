"""The latest steps as a table."""

from gdtui.engine import DataFit
from gdtui.lab import tables
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots.picture import Picture, Space, text_picture
from gdtui.text.lines import shortened_name
from gdtui.text.palette import PATH
from gdtui.views.parts.base import RunView


class TableView(RunView):
    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw, prints=False)


def _draw(scene: Scene, space: Space) -> Picture:
    run, width = scene.run, space.width - 1
    steps = range(max(run.step - space.height + 2, 0), run.step + 1)
    parameters = min(max((width - 17) // 13, 1), len(run.point))
    table = tables.steps_table(run, steps, parameters, 9 if parameters * 16 + 22 <= width else 6)
    table[0][2:] = [
        shortened_name(name, max((width - 17) // parameters - 2, 4)) for name in table[0][2:]
    ]
    *earlier, [(latest, _)] = tables.tabled(table)
    lines = [[(" ", ""), *line] for line in (*earlier, [(latest, f"bold {PATH}")])]
    is_fit = isinstance(scene.problem, DataFit)
    titles = ["The steps, in the data's units", "Steps, unscaled"] if is_fit else ["The steps"]
    if len(run.measured_steps) <= run.step:
        titles = [f"{title}; loss every {run.plan.loss_stride} steps" for title in titles] + titles
    return text_picture(space, titles, lines)


VIEW = TableView()
