"""AdaGrad: s ← s + g², then w ← w − α·g / (√s + ε)"""

from typing import ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import BATCHES, Method
from gdtui.engine.core.methods.working import Sum, Update, Working
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.settings import Settings


class AdaGrad(Method):
    options: ClassVar[tuple[str, ...]] = (*BATCHES, "eps")
    adaptive = True
    code = "s = np.zeros_like(w)", "s = s + g**2\nd = g / (np.sqrt(s) + eps)"
    gain_code = "1 / (np.sqrt(s) + eps)"

    def __init__(self, objective: Problem, settings: Settings) -> None:
        super().__init__(objective, settings)
        self.memory = (np.zeros(self.size),)

    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        self.memory = (self.memory[0] + gradient**2,)
        return gradient * self.gain()

    def gain(self) -> Vector:
        return 1 / (np.sqrt(self.memory[0]) + self.settings.eps)

    def explain(self, update: Update) -> Working:
        return self.working(update, "s + {G}²", "{old} + {g:factor}²")

    def working(self, update: Update, rule: str, sums: str, **constants: float) -> Working:
        old, g, s = update.remembered[0], update.gradient, update.memory[0]
        amount, sums = "{alpha} × {g:factor} / √{s}", f"s{{i:index}} = {sums} = {{s}}"
        return Working(
            [Sum(f"s ← {rule},  {{W}} ← {{W}} − {{A}}·{{G}}/√s")],
            {i: Sum(amount, alpha=update.alpha, g=g[i], s=s[i]) for i in update.axes},
            [Sum(sums, i=i, old=old[i], g=g[i], s=s[i], **constants) for i in update.axes],
        )

    def suggest(self, distance: float) -> dict[str, float]:
        return {"alpha": 0.8 * distance}
