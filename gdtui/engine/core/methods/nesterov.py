"""Nesterov's momentum: v ← β·v + g, then w ← w − α·(g + β·v)"""

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.momentum import Momentum, slowest_root
from gdtui.engine.core.spectrum import Spectrum


def nesterov(
    k: int, w: Vector, gradient: Vector, memory: Memory, *, beta: float
) -> tuple[Vector, Memory]:
    velocity = beta * memory[0] + gradient
    return gradient + beta * velocity, (velocity,)


class Nesterov(Momentum):
    direction = staticmethod(nesterov)
    rule = ("v ← βv + g", "w ← w − α·(g + βv)")

    def contraction(self, curvatures: Vector, alpha: float) -> Vector:
        beta, pull = self.inertia, alpha * curvatures
        return slowest_root((1 + beta) * (1 - pull), beta * (1 - pull), pull)

    def limit(self, spectrum: Spectrum) -> float | None:
        return spectrum.limit and spectrum.limit * (1 + self.inertia) / (1 + 2 * self.inertia)
