"""AdaGrad: s ← s + g², then w ← w − α·g / (√s + ε)"""

from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import BATCHES, Method
from gdtui.settings.parts import Setting
from gdtui.settings.readers import positive

EPS = Setting(
    "eps",
    1e-8,
    positive,
    "E",
    "Keeps an adaptive method from dividing by 0.",
    "ε",
    always_shown=False,
)


def adagrad(
    k: int, w: Vector, gradient: Vector, memory: Memory, *, eps: float
) -> tuple[Vector, Memory]:
    squares = memory[0] + gradient**2
    return gradient / (np.sqrt(squares) + eps), (squares,)


def adaptive_gain(k: int, memory: Memory, *, eps: float) -> Vector:
    return 1 / (np.sqrt(memory[0]) + eps)


class AdaGrad(Method):
    direction: ClassVar[Any] = staticmethod(adagrad)
    gain = staticmethod(adaptive_gain)
    rule = ("s ← s + g²", "w ← w − α·g / √s")
    remembers = ("s",)
    options = BATCHES
    declares: ClassVar[tuple[Setting, ...]] = (EPS,)
    adaptive = True

    def suggest(self, distance: float) -> dict[str, float]:
        return {"alpha": 0.8 * distance}
