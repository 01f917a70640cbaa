"""Adam: ḡ and s average g and g², ĝ and ŝ correct their start at 0; w ← w − α·ĝ / (√ŝ + ε)"""

from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import BATCHES, Method
from gdtui.engine.core.methods.working import Sum, Update, Working
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.settings import Settings


class Adam(Method):
    options = (*BATCHES, "beta", "beta2", "eps")
    defaults: ClassVar[dict[str, Any]] = {"beta2": 0.999}
    adaptive = True
    code = (
        "g_bar = s = np.zeros_like(w)",
        "g_bar = beta * g_bar + (1 - beta) * g\n"
        "s = beta2 * s + (1 - beta2) * g**2\n"
        "size = np.sqrt(s / (1 - beta2 ** (k + 1))) + eps\n"
        "d = g_bar / (1 - beta ** (k + 1)) / size",
    )
    gain_code = "1 / size"

    def __init__(self, objective: Problem, settings: Settings) -> None:
        super().__init__(objective, settings)
        self.inertia, self.beta2 = settings.beta, self.constants["beta2"]
        self.memory = np.zeros(self.size), np.zeros(self.size)
        self._typical = np.ones(self.size)

    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        mean, mean_square = self.memory
        mean = self.inertia * mean + (1 - self.inertia) * gradient
        mean_square = self.beta2 * mean_square + (1 - self.beta2) * gradient**2
        self.memory = mean, mean_square
        mean, mean_square = self._corrected(step, mean, mean_square)
        self._typical = np.sqrt(mean_square) + self.settings.eps
        return mean / self._typical

    def _corrected(self, step: int, mean: Vector, mean_square: Vector) -> tuple[Vector, Vector]:
        return mean / (1 - self.inertia ** (step + 1)), mean_square / (1 - self.beta2 ** (step + 1))

    def gain(self) -> Vector:
        return 1 / self._typical

    def explain(self, update: Update) -> Working:
        mean, s = update.memory
        g_hat, s_hat = self._corrected(update.step, mean, s)
        amount = "{alpha} × {g:factor} / √{s}"
        means = "ḡ{i:index} {mean} → ĝ{i:index} {g},  s{i:index} {s} → ŝ{i:index} {s_hat}"
        return Working(
            [Sum("{W} ← {W} − {A}·ĝ/√ŝ,  corrected averages")],
            {i: Sum(amount, alpha=update.alpha, g=g_hat[i], s=s_hat[i]) for i in update.axes},
            [
                Sum(means, i=i, mean=mean[i], g=g_hat[i], s=s[i], s_hat=s_hat[i])
                for i in update.axes
            ],
        )

    def suggest(self, distance: float) -> dict[str, float]:
        return {"alpha": 0.1 * distance, "decay": 0.001}
