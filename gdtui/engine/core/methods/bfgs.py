"""BFGS: w ← w − α·B·g, where B estimates H⁻¹ from how the gradient has changed so far."""

import math

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import Method


def bfgs(k: int, w: Vector, gradient: Vector, memory: Memory) -> tuple[Vector, Memory]:
    if not memory:
        return gradient, (w, gradient)
    last_w, last_gradient, *estimate = memory
    s, y = w - last_w, gradient - last_gradient  # The move s changed the gradient by y.
    bend = s @ y
    if not bend > 1e-12 * math.sqrt(s @ s) * math.sqrt(y @ y):
        return gradient, (w, gradient)  # The loss does not curve upwards here, so begin again.
    inverse = estimate[0] if estimate else np.eye(len(w)) * bend / (y @ y)
    # The smallest change to B for which B·y = s. It is made in place, because B can be large.
    u = inverse @ y / bend
    u = u - s * (1 + y @ u) / (2 * bend)
    inverse -= np.array([s, u]).T @ np.array([u, s])
    return inverse @ gradient, (w, gradient, inverse)


class BFGS(Method):
    direction = staticmethod(bfgs)
    rule = ("d = B·g", "w ← w − α·d")
    options = ("line_search",)
    defaults = {"line_search": "backtracking"}
    full_steps = few_steps = True

    def work(self, rows: int) -> int:
        return rows * self.size + 4 * self.size**2
