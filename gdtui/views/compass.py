"""The slope along a direction that the learner turns."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from gdtui.engine import quiet
from gdtui.lab.lab import Lab
from gdtui.lab.readings import steepness
from gdtui.lab.scene import Scene
from gdtui.lab.view import Pane, Pointer, Reading, Remark, ViewKey
from gdtui.plots import axis
from gdtui.plots.chart import Chart
from gdtui.plots.pens import BACKDROP, HERE, TANGENT, Pen
from gdtui.plots.picture import Picture, Space
from gdtui.text import num
from gdtui.text.lines import Line
from gdtui.text.palette import FAINT, SLOPE
from gdtui.views.contours import DOWNHILL, UPHILL, ContoursView, draw_needle, draw_path, ground_map
from gdtui.views.parts.base import loss_and_point
from gdtui.views.parts.ground import path_of, place_start

_NEEDLE = Pen("bold", "•*", "*")
_FINEST, _COARSEST = 1, 180  # degrees a key


def _slope(scene: Scene) -> float:
    return -steepness(scene) * round(math.cos(math.radians(scene.setup.angle)), 12)


class CompassView(ContoursView):
    offered, by_hand, shows_run = False, True, False
    readings: ClassVar[dict[str, Reading]] = {"slope": _slope}

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw_map, place_start)

    def history_pane(self, scene: Scene) -> Pane:
        return Pane(_draw_slopes, _turn_to)

    def status(self, scene: Scene) -> Line:
        angle, turn = num(scene.setup.angle % 360), num(scene.setup.angle_step)
        return [(f"angle {angle}°", "bold"), *loss_and_point(scene), (f"  turn {turn}°", FAINT)]

    def working(self, scene: Scene, width: int, rows: int) -> list[Line]:
        if not scene.shows("arithmetic"):
            return []
        turned = f"−{num(steepness(scene), 4)} × cos {num(scene.setup.angle % 360)}°"
        return [
            [("slope", SLOPE), (" = −‖∇J‖ × cos θ", "")],
            [(f"      = {turned} = ", ""), (num(_slope(scene), 4), SLOPE)],
        ]

    def remark(self, scene: Scene) -> Remark:
        along, most = _slope(scene), steepness(scene)
        way = "level" if abs(along) <= 1e-9 * most else "uphill" if along > 0 else "downhill"
        turned = f"The needle is {num(scene.setup.angle % 360)}° from −∇J."
        return Remark(way.capitalize(), f"{turned} The slope along it is {num(along, 4)}.")

    def keys(self, scene: Scene) -> tuple[ViewKey, ...]:
        def turn(lab: Lab, key: str) -> None:
            self.step(lab, 1 if key == "right" else -1)

        def resize(lab: Lab, key: str) -> None:
            self.nudge(lab, -1 if key == "-" else 1)

        return (
            ViewKey(("left", "right"), "←/→", "turn", turn),
            ViewKey(("+", "=", "-"), "+/-", "size of a turn", resize),
        )

    def nudge(self, lab: Lab, direction: int) -> None:
        if _FINEST <= (size := lab.setup.angle_step * 2.0**direction) <= _COARSEST:
            lab.show(angle_step=size)

    def step(self, lab: Lab, by: int) -> None:
        lab.become(replace(lab.setup, angle=(lab.setup.angle + by * lab.setup.angle_step) % 360))


def _turn_to(lab: Lab, picture: Picture, pointer: Pointer) -> None:
    if place := picture.locate(pointer.column, 0):
        size = lab.setup.angle_step
        lab.show(angle=round(place[0] / size) * size % 360)


@quiet
def _draw_map(scene: Scene, space: Space) -> Picture:
    chart = ground_map(scene, space, [path_of(scene.run, scene)], square=True)
    if scene.shows("gradient"):
        draw_needle(chart, scene, 180, UPHILL, "∇J")
    if scene.shows("downhill") or not scene.shows("gradient"):
        draw_needle(chart, scene, 0, DOWNHILL, "−∇J")
    draw_needle(chart, scene, scene.setup.angle, _NEEDLE, "needle", length=0.27)
    draw_path(chart, scene)
    return chart.picture()


@quiet
def _draw_slopes(scene: Scene, space: Space) -> Picture:
    """The slope along the needle, for every way that it could point."""
    most, angles = steepness(scene), np.linspace(0, 360, 49)
    ticks = tuple((angle, str(angle)) for angle in range(0, 361, 90 if space.width > 36 else 180))
    y, titles = axis.upright(-most, most, space.height), ["Slope along the needle", "Slope"]
    chart = Chart(space, titles, y, axis.Axis(0, 360, ticks), ("θ", ""))
    chart.line([0, 360], [0, 0], BACKDROP)
    if scene.shows("slope"):
        chart.line(angles, -most * np.cos(np.radians(angles)), TANGENT)
    chart.marks(scene.setup.angle % 360, _slope(scene), HERE)
    return chart.picture()


VIEW = CompassView()
