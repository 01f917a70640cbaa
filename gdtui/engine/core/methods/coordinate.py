"""Coordinate descent: wᵢ ← wᵢ − α·gᵢ / Hᵢᵢ, for each i in turn"""

from collections.abc import Callable

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.objective import NoStep
from gdtui.engine.core.spectrum import Spectrum


def coordinate_descent(
    k: int,
    w: Vector,
    gradient: Vector,
    memory: Memory,
    *,
    curvature: Callable[[Vector, int], float],
) -> tuple[Vector, Memory]:
    i, direction, scale = k % len(w), np.zeros(len(w)), np.zeros(len(w))
    if bend := curvature(w, i):
        direction[i], scale[i] = gradient[i] and gradient[i] / bend, 1 / bend
    elif gradient[i]:
        raise NoStep
    return direction, (scale,)


def coordinate_gain(k: int, memory: Memory) -> Vector:
    return memory[0]


class CoordinateDescent(Method):
    direction, gain = staticmethod(coordinate_descent), staticmethod(coordinate_gain)
    rule = ("w_i ← w_i − g_i / H_{ii}",)
    full_steps = uses_curvature = True

    def work(self, rows: int) -> int:
        return rows

    def limit(self, spectrum: Spectrum) -> float:
        return 2.0
