"""Momentum: v ← β·v + g, then w ← w − α·v"""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import BATCHES, Method
from gdtui.engine.core.spectrum import Spectrum
from gdtui.settings.parts import Setting
from gdtui.settings.readers import share

BETA = Setting("beta", 0.9, share, "B", "How much of its velocity or mean gradient it keeps.", "β")


def momentum(
    k: int, w: Vector, gradient: Vector, memory: Memory, *, beta: float
) -> tuple[Vector, Memory]:
    velocity = beta * memory[0] + gradient
    return velocity, (velocity,)


def momentum_gain(k: int, memory: Memory, *, beta: float) -> float:
    return 1 / (1 - beta)


class Momentum(Method):
    direction, gain = staticmethod(momentum), staticmethod(momentum_gain)
    rule = ("v ← βv + g", "w ← w − α·v")
    remembers = ("v",)
    options, declares = BATCHES, (BETA,)

    def contraction(self, curvatures: Vector, alpha: float) -> Vector:
        beta, pull = self.inertia, alpha * curvatures
        return slowest_root(1 + beta - pull, np.full_like(pull, beta), pull)

    def limit(self, spectrum: Spectrum) -> float | None:
        return spectrum.limit and spectrum.limit * (1 + self.inertia)

    def quick_rate(self, spectrum: Spectrum) -> float | None:
        return spectrum.limit and spectrum.limit / 2


def slowest_root(a: Vector, b: Vector, pull: Vector) -> Vector:
    """1 − |r|, for the larger root r of r² − a·r + b, where `pull` is 1 − a + b."""
    root = np.sqrt(a**2 - 4 * b + 0j)
    largest = np.maximum(np.abs(a + root), np.abs(a - root)) / 2
    # A root within rounding of 1 has lost its distance from 1, which is what sets the pace.
    return np.where(np.abs(1 - largest) < 1e-8, pull / (2 - a), 1 - largest)
