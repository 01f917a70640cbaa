"""Which charts each view shows."""

from collections.abc import Callable

from gdtui.lab.scene import Scene
from gdtui.plots.chart import Chart, Space
from gdtui.plots.contours import contour_chart, turning_chart
from gdtui.plots.costs import sweep_chart, timing_chart
from gdtui.plots.curve import curve_chart, guess_chart
from gdtui.plots.fit import data_chart, predicted_chart
from gdtui.plots.history import loss_chart, paths_chart

Draw = Callable[[Scene, Space], Chart]

_PICTURES: dict[str, Draw] = {
    "curve": curve_chart,
    "contours": contour_chart,
    "data": data_chart,
    "predicted": predicted_chart,
    "paths": paths_chart,
    "sweep": sweep_chart,
    "guess": guess_chart,
    "compass": contour_chart,
}
# A click on one of these moves the start.
GROUNDS = (curve_chart, contour_chart, guess_chart)


def history_for(scene: Scene) -> Draw | None:
    if not (scene.shows("chart") and scene.shows("loss")):
        return None
    return {"compass": turning_chart, "cost": timing_chart}.get(scene.view, loss_chart)


def picture_for(scene: Scene) -> Draw | None:
    """None for a table, and where a comparison has too many parameters to draw."""
    ground = {1: curve_chart, 2: contour_chart}.get(len(scene.problem.names))
    return None if scene.view in ("table", "cost") else _PICTURES.get(scene.view, ground)
