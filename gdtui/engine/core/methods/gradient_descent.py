"""Gradient descent: w ← w − α·g"""

from typing import ClassVar

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import BATCHES, Method
from gdtui.engine.core.spectrum import Spectrum


def gradient_descent(k: int, w: Vector, gradient: Vector, memory: Memory) -> tuple[Vector, Memory]:
    return gradient, memory


def unit_gain(k: int, memory: Memory) -> float:
    return 1.0


class GradientDescent(Method):
    direction, gain = staticmethod(gradient_descent), staticmethod(unit_gain)
    rule = ("w ← w − α·g",)
    options: ClassVar[tuple[str, ...]] = (*BATCHES, "line_search")
    follows_gradient = True

    def contraction(self, curvatures: Vector, alpha: float) -> Vector:
        return alpha * curvatures

    def limit(self, spectrum: Spectrum) -> float | None:
        return spectrum.limit

    def quick_rate(self, spectrum: Spectrum) -> float | None:
        if spectrum.limit is None:
            return None
        # The best rate of a narrow valley is just below the limit, so leave a margin.
        return min(spectrum.best_rate or spectrum.limit / 2, 0.9 * spectrum.limit)
