"""A classifier on two features: which class it chooses at each place, and how surely."""

from functools import partial

import numpy as np

from gdtui.engine import DataFit, Problem, Vector, quiet
from gdtui.lab.captions import percent
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane
from gdtui.plots import field, ramps
from gdtui.plots.chart import Chart
from gdtui.plots.pens import BACKDROP, RUN, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.views.parts import rows
from gdtui.views.parts.backdrop import backdrop
from gdtui.views.parts.base import RunView

_ASKED = Pen("bold reverse", "?")
_HELD_OUT = Pen("", "○.")
_SURE = 0.9
_ROWS_FOR_SURENESS = 14  # in fewer, its lines could not be told from the boundary


class BoundaryView(RunView):
    needs = "a classifier with two features"

    def applies(self, problem: Problem) -> bool:
        if not isinstance(problem, DataFit):
            return False
        return problem.model.classes > 0 and len(problem.data.feature_names) == 2

    def picture(self, scene: Scene) -> Pane:
        return Pane(draw_boundary)


def _rows(few: DataFit, space: Space, asked: tuple[float, ...]) -> Chart:
    (xs, ys), names = few.data.features.T, few.data.feature_names
    x, y = (
        rows.across(np.append(xs, asked[:1]), space),
        rows.upwards(np.append(ys, asked[1:]), space),
    )
    chart = Chart(space, [], y, x, (names[0], ""))
    if held_out := rows.held_out_rows(few):
        # Hollow and underneath, so that they do not crowd out the training rows.
        for value in sorted(set(held_out.target.tolist())):
            pen = ramps.class_pen(int(value), hollow=True)
            chart.spots(held_out.features[held_out.target == value], pen)
        chart.minor_keys.append(_HELD_OUT.key("held out"))
    rows.draw_classes(chart, few, xs, ys)
    return chart


@quiet
def draw_boundary(scene: Scene, space: Space, shaded: bool = True) -> Picture:
    few, asked = rows.drawn_rows(scene), scene.asked
    chart = backdrop(scene.problem, ("classes", space, asked), lambda: _rows(few, space, asked))
    probabilities = partial(few.chances, scene.run.params)
    grid = field.on_grid(probabilities, *field.pixels(chart), len(few.names))
    if shaded and space.look.fills:
        chart.fill = rows.shading(grid, space)
    else:
        _outline(chart, grid, with_sureness=shaded and space.height >= _ROWS_FOR_SURENESS)
    if asked:
        chart.spots(np.array(asked), _ASKED)
        chart.minor_keys.append([(_ASKED.mark, _ASKED.style), (" predicted", "")])
    right = f"{percent(scene.scores['train']['accuracy'])} right"
    across, up = few.data.feature_names
    chart.titles = [
        f"Predicted {few.data.target_name} over {across} and {up}: {right}",
        f"Predicted {few.data.target_name}: {right}; vertical: {up}",
        f"{right}; vertical: {up}",
        right,
    ]
    rows.say_if_sampled(chart, scene)
    return chart.picture()


def _outline(chart: Chart, grid: Vector, with_sureness: bool) -> None:
    """The line round each class, and lines where the likeliest class reaches 90%."""
    ranked = np.sort(grid, axis=-1)
    if with_sureness:
        field.level_lines(chart, ranked[..., -1], [_SURE], BACKDROP, behind=True)
        chart.key(BACKDROP, f"{_SURE:.0%} sure", line=True)
    # The last class's outline is already part of the others'.
    for index in np.bincount(grid.argmax(axis=-1).ravel()).nonzero()[0][:-1].tolist():
        own = grid[..., index]
        rival = np.where(own == ranked[..., -1], ranked[..., -2], ranked[..., -1])
        field.level_lines(chart, own - rival, [0.0], RUN, behind=True)


VIEW = BoundaryView()
