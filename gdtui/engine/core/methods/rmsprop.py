"""RMSProp: s ← β₂·s + (1 − β₂)·g², then w ← w − α·g / (√s + ε)"""

from typing import Any, ClassVar

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.adagrad import AdaGrad
from gdtui.engine.core.methods.method import BATCHES
from gdtui.engine.core.methods.working import Update, Working
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.settings import Settings


class RMSProp(AdaGrad):
    options = (*BATCHES, "beta2", "eps")
    defaults: ClassVar[dict[str, Any]] = {"beta2": 0.99}
    code = "s = np.zeros_like(w)", "s = beta2 * s + (1 - beta2) * g**2\nd = g / (np.sqrt(s) + eps)"

    def __init__(self, objective: Problem, settings: Settings) -> None:
        super().__init__(objective, settings)
        self.beta2 = self.constants["beta2"]

    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        self.memory = (self.beta2 * self.memory[0] + (1 - self.beta2) * gradient**2,)
        return gradient * self.gain()

    def explain(self, update: Update) -> Working:
        rule, sums = "β₂·s + (1−β₂)·{G}²", "{kept} × {old} + {new} × {g:factor}²"
        return self.working(update, rule, sums, kept=self.beta2, new=1 - self.beta2)

    def suggest(self, distance: float) -> dict[str, float]:
        # s shrinks with the gradient, so the steps stay about α long until α itself shrinks.
        return {"alpha": 0.04 * distance, "decay": 0.003}
