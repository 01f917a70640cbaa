"""Newton's method: solve H·d = g, then w ← w − α·d"""

from collections.abc import Callable

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.spectrum import Spectrum


def newton(
    k: int,
    w: Vector,
    gradient: Vector,
    memory: Memory,
    *,
    newton_step: Callable[[Vector, Vector], Vector],
) -> tuple[Vector, Memory]:
    return newton_step(w, gradient), memory


def no_gain(k: int, memory: Memory) -> float:
    return 0.0  # Its step already allows for an L1 penalty.


class Newton(Method):
    direction, gain = staticmethod(newton), staticmethod(no_gain)
    rule = ("w ← w − J′(w) / J″(w)",)
    options = ("line_search",)
    full_steps = uses_curvature = few_steps = True

    def work(self, rows: int) -> int:
        return rows * self.size**2 + self.size**3

    def contraction(self, curvatures: Vector, alpha: float) -> Vector:
        return np.full_like(curvatures, alpha)

    def limit(self, spectrum: Spectrum) -> float:
        return 2.0
