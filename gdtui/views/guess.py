"""Guessing by hand. Only the places that have been tried are drawn, never the curve."""

from dataclasses import replace

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import Problem, Vector, quiet
from gdtui.lab.builder import Job
from gdtui.lab.lab import Lab
from gdtui.lab.readings import guesses
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.lab.view import Pane, Remark, ViewKey
from gdtui.lab.window import grown
from gdtui.plots import axis
from gdtui.plots.chart import Chart, tick_gaps
from gdtui.plots.losses import Curve, loss_picture
from gdtui.plots.pens import POINT, RUN
from gdtui.plots.picture import Picture, Space
from gdtui.settings import Settings
from gdtui.text import count, num
from gdtui.text.lines import Line
from gdtui.text.palette import FAINT, WEIGHT
from gdtui.views.curve import CurveView, curve_titles, draw_local_model
from gdtui.views.parts.base import loss_and_point, point_keys
from gdtui.views.parts.ground import place_start

_LEVEL = 1e-9


class GuessView(CurveView):
    offered, secret, by_hand, shows_run = False, True, True, False
    start_prompt = "Your guess"

    def own_run(self, setup: Setup, problem: Problem) -> tuple[Settings, int]:
        return setup.settings, 0

    def build(self, scene: Scene, job: Job) -> Scene:
        return scene

    def picture(self, scene: Scene) -> Pane:
        return Pane(_draw, place_start)

    def history_pane(self, scene: Scene) -> Pane:
        return Pane(_draw_losses)

    def caption(self, scene: Scene) -> str:
        return "A hidden curve" if scene.shows("loss") else "A hidden number"

    def status(self, scene: Scene) -> Line:
        moves, stride = count(len(guesses(scene)) - 1, "move"), num(scene.stride(0))
        return [(moves, "bold"), *loss_and_point(scene), (f"  step length {stride}", FAINT)]

    def working(self, scene: Scene, width: int, rows: int) -> list[Line]:
        return []

    def remark(self, scene: Scene) -> Remark:
        slope = scene.gradient[0] if scene.shows("slope") else None
        if slope is not None and abs(slope) < _LEVEL:
            found = "minimum" if scene.shows("loss") else "number"
            return Remark("Correct", f"This is the {found}.", "good")
        if slope is not None and not scene.shows("loss"):
            words = ("Too low", "Go higher: →") if slope < 0 else ("Too high", "Go lower: ←")
            return Remark(*words)
        headline, parts = "Your move", []
        if scene.shows("loss") and len(guesses(scene)) > 1:
            before, now = _losses(scene)[-2:]
            old, new = num(before, 4), num(now, 4)
            if old == new:
                headline, parts = "The same loss", [f"The loss is still {new}."]
            elif now < before:
                headline, parts = "The loss fell", [f"The loss fell from {old} to {new}."]
            else:
                headline, parts = "The loss rose", [f"The loss rose from {old} to {new}."]
        if slope is not None:
            parts.append(f"The tangent falls to the {'right' if slope < 0 else 'left'}.")
        return Remark(headline, " ".join(parts) or "Move with ← and →, or press w to type a guess.")

    def keys(self, scene: Scene) -> tuple[ViewKey, ...]:
        stride, typing = ViewKey(("+", "-"), "+/-", "step length"), ViewKey(("w",), "w", "type")
        return *point_keys(scene), stride, typing

    def step(self, lab: Lab, by: int) -> None:
        lab.move_start(0, by)

    def nudge(self, lab: Lab, direction: int) -> None:
        lab.become(replace(lab.setup, stride=lab.shown.stride(0) * 2.0**direction))

    def set_start(self, lab: Lab, start: object) -> None:
        settings = lab.setup.settings.changed({"start": start})
        if not isinstance(settings.start, tuple) or len(settings.start) != 1:
            raise InputError("A guess is one number.")
        tried = (*guesses(lab.shown), settings.start[0])
        lab.become(replace(lab.setup, settings=settings, guesses=tried))


def _losses(scene: Scene) -> Vector:
    return scene.problem.losses(np.array(guesses(scene))[:, None])


def _draw_losses(scene: Scene, space: Space) -> Picture:
    losses = _losses(scene)
    curve = Curve(losses[np.isfinite(losses)])
    return loss_picture([curve], space, "Loss of each guess", bool(scene.setup.log), "guesses")


@quiet
def _draw(scene: Scene, space: Space) -> Picture:
    tried, heights = np.array(guesses(scene)), _losses(scene)
    low, high = grown(scene.window, tried[:, None])
    if scene.shows("loss"):
        known, titles = heights[np.isfinite(heights)], curve_titles(scene)
        y = axis.upright(min(0.0, float(known.min())), float(known.max()), space.height)
    else:
        heights = np.arange(len(tried), dtype=float)
        titles = ["Your guesses, the latest on top", "Your guesses"]
        y = axis.upright(0, max(len(tried) - 1, space.height - 1), space.height)
    x = axis.linear(low, high, tick_gaps(space))
    chart = Chart(space, titles, y, x, (scene.problem.symbols[0], WEIGHT))
    if scene.shows("slope") and scene.shows("loss"):
        draw_local_model(chart, scene, tried)
    chart.marks(tried, heights, RUN)
    chart.marks(tried[-1], heights[-1], POINT)
    if scene.shows("slope") and not scene.shows("loss"):
        for place, height in zip(tried.tolist(), heights.tolist(), strict=True):
            slope = scene.problem.gradient(np.array([place]))[0]
            word = "correct" if abs(slope) < _LEVEL else "too low" if slope < 0 else "too high"
            chart.write_beside(chart.shares(place, height), [(f"{num(place)} {word}", FAINT)])
    return chart.picture()


VIEW = GuessView()
