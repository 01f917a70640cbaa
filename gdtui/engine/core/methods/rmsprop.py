"""RMSProp: s ← β₂·s + (1 − β₂)·g², then w ← w − α·g / (√s + ε)"""

from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.adagrad import EPS, AdaGrad
from gdtui.engine.core.working import Update, Working
from gdtui.settings.parts import Setting
from gdtui.settings.readers import share

BETA2 = Setting(
    "beta2",
    None,
    share,
    "B",
    "How much of its mean squared gradient it keeps: 0.99 for rmsprop, and otherwise 0.999.",
    "β₂",
    always_shown=False,
)


def rmsprop(
    k: int, w: Vector, gradient: Vector, memory: Memory, *, beta2: float, eps: float
) -> tuple[Vector, Memory]:
    mean_square = beta2 * memory[0] + (1 - beta2) * gradient**2
    return gradient / (np.sqrt(mean_square) + eps), (mean_square,)


class RMSProp(AdaGrad):
    direction = staticmethod(rmsprop)
    rule = ("s ← β₂s + (1 − β₂)g²", "w ← w − α·g / √s")
    declares = (BETA2, EPS)
    defaults: ClassVar[dict[str, Any]] = {"beta2": 0.99}

    def explain(self, update: Update) -> Working:
        rule, sums = "β₂·s + (1−β₂)·{G}²", "{kept} × {old} + {new} × {g:factor}²"
        beta2 = self.settings.beta2
        return self.working(update, rule, sums, kept=beta2, new=1 - beta2)

    def suggest(self, distance: float) -> dict[str, float]:
        # s shrinks with the gradient, so the steps stay about α long until α itself shrinks.
        return {"alpha": 0.04 * distance, "decay": 0.003}
