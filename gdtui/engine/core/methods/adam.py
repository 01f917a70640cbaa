"""Adam: ḡ and s average g and g², ĝ and ŝ correct their start at 0; w ← w − α·ĝ / (√ŝ + ε)"""

from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.adagrad import EPS
from gdtui.engine.core.methods.method import BATCHES, Method
from gdtui.engine.core.methods.momentum import BETA
from gdtui.engine.core.methods.rmsprop import BETA2
from gdtui.settings.parts import Setting


def adam(
    k: int, w: Vector, gradient: Vector, memory: Memory, *, beta: float, beta2: float, eps: float
) -> tuple[Vector, Memory]:
    mean = beta * memory[0] + (1 - beta) * gradient
    mean_square = beta2 * memory[1] + (1 - beta2) * gradient**2
    size = np.sqrt(corrected(mean_square, beta2, k)) + eps
    return corrected(mean, beta, k) / size, (mean, mean_square)


def corrected(average: Vector, kept: float, k: int) -> Vector:
    """A running average that began at 0 is too small at first, by this factor."""
    return average / (1 - kept ** (k + 1))


def adam_gain(k: int, memory: Memory, *, beta2: float, eps: float) -> Vector:
    return 1 / (np.sqrt(corrected(memory[1], beta2, k)) + eps)


class Adam(Method):
    direction: ClassVar[Any] = staticmethod(adam)
    gain = staticmethod(adam_gain)
    rule = (
        "m ← βm + (1 − β)g",
        "s ← β₂s + (1 − β₂)g²",
        "M = m / (1 − β^t)",
        "S = s / (1 − β₂^t)",
        "w ← w − α·M / √S",
    )
    remembers = ("m", "s")
    options = BATCHES
    declares: ClassVar[tuple[Setting, ...]] = (BETA, BETA2, EPS)
    defaults = {"beta2": 0.999}
    adaptive = True
