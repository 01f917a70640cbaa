"""A hand-made gradient against finite differences."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from gdtui.engine import Problem, quiet
from gdtui.lab.builder import Job
from gdtui.lab.gradient_check import GradientCheck, check_gradient
from gdtui.lab.scene import Scene
from gdtui.lab.tables import tabled
from gdtui.lab.view import Pane, Reading, Remark, Table, ViewKey
from gdtui.settings import MAX_PARAMETERS
from gdtui.text import num
from gdtui.text.lines import Line
from gdtui.views.contours import CONTOURS_PANE
from gdtui.views.curve import CURVE_PANE
from gdtui.views.parts.base import RunView

# A hand-made gradient this close to the measured one is right.
_AGREES = 1e-4
_MOST_ROWS = 8


class CheckView(RunView):
    offered = False
    readings: ClassVar[dict[str, Reading]] = {"mismatch": lambda scene: scene.detail.mismatch}

    needs = f"at most {MAX_PARAMETERS:,} parameters"

    def applies(self, problem: Problem) -> bool:
        return len(problem.names) <= MAX_PARAMETERS  # Each one costs two losses.

    def build(self, scene: Scene, job: Job) -> Scene:
        check = check_gradient(scene.problem, scene.run.params, scene.setup.gradient)
        return super().build(replace(scene, detail=check), job)

    def picture(self, scene: Scene) -> Pane | None:
        return {1: CURVE_PANE, 2: CONTOURS_PANE}.get(len(scene.problem.names))

    def tables(self, scene: Scene, parameters: int) -> list[Table]:
        check: GradientCheck = scene.detail
        table = [["", "typed", "measured", "ratio"]]
        for name, claimed, measured in zip(
            scene.problem.symbols, check.claimed, check.measured, strict=True
        ):
            ratio = num(float(claimed) / float(measured), 4) if measured else ""
            table.append([name, num(claimed), num(measured), ratio])
        return [table]

    def working(self, scene: Scene, width: int, rows: int) -> list[Line]:
        return tabled(self.tables(scene, 0)[0][:_MOST_ROWS])

    @quiet
    def remark(self, scene: Scene) -> Remark:
        check: GradientCheck = scene.detail
        if check.mismatch < _AGREES:
            whose = "this" if scene.setup.gradient else "the exact"
            return Remark("They agree", f"The two agree: {whose} gradient is right.", "good")
        if check.mismatch_here < _AGREES:
            if check.only_numbers:
                advice = "Numbers hold at one point only. Type a formula to check it beside it too."
                return Remark("They agree here", f"The two agree at this point. {advice}")
            return Remark("They differ", "The two agree at this point, but not beside it.", "bad")
        ratios = check.claimed / check.measured
        is_factor = (
            ratios[0] and np.isfinite(ratios).all() and np.allclose(ratios, ratios[0], _AGREES, 0)
        )
        factor = f", by a factor of {num(ratios[0], 4)}" if is_factor else ""
        return Remark("They differ", f"The two disagree{factor}.", "bad")

    def keys(self, scene: Scene) -> tuple[ViewKey, ...]:
        return ViewKey(("G",), "G", "type a gradient"), *super().keys(scene)


VIEW = CheckView()
