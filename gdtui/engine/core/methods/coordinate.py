"""Coordinate descent: wᵢ ← wᵢ − α·gᵢ / Hᵢᵢ, for each i in turn"""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.methods.working import Sum, Update, Working, damped
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.problems.problem import NoStep, Problem


class CoordinateDescent(Method):
    full_steps = uses_curvature = True
    code = (
        "",
        "i, scale = k % len(w), np.zeros_like(w)\n"
        "scale[i] = 1 / (hessian(w)[i, i] or np.inf)\n"
        "d = scale * g",
    )
    gain_code = "scale"

    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        i = step % self.size
        self._scale, direction = np.zeros(self.size), np.zeros(self.size)
        if curvature := self.objective.curvature(w, i):
            self._scale[i], direction[i] = 1 / curvature, gradient[i] and gradient[i] / curvature
        elif gradient[i]:
            raise NoStep
        return direction

    def gain(self) -> Vector:
        return self._scale

    @classmethod
    def refusal(cls, objective: Problem) -> str | None:
        if objective.has_hessian:
            return None
        return "Coordinate descent needs curvatures, which gdtui does not find for this model."

    def work(self, rows: int) -> int:
        return rows

    def explain(self, update: Update) -> Working:
        i, rate = update.step % self.size, "" if update.alpha == 1 else "{A}·"
        rule = "only {w} moves, by " + rate + "slope / curvature"
        g, curvature = update.gradient[i], self.objective.curvature(update.w, i)
        return Working(
            [Sum(rule, w=self.objective.symbols[i])],
            {i: damped(update, "{g:factor} / {h:factor}", g=g, h=curvature)},
        )

    def limit(self, spectrum: Spectrum) -> float:
        return 2.0
