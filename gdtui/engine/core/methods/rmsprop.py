"""RMSProp: s ← β₂·s + (1 − β₂)·g², then w ← w − α·g / (√s + ε)"""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.adagrad import EPS, AdaGrad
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
    defaults = {"beta2": 0.99}

    def suggest(self, distance: float) -> dict[str, float]:
        # s shrinks with the gradient, so the steps stay about α long until α itself shrinks.
        return {"alpha": 0.04 * distance, "decay": 0.003}
