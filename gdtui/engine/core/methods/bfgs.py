"""BFGS: w ← w − α·B·g, where B estimates H⁻¹ from how the gradient has changed so far."""

import math
from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.working import Sum, Update, Working, times_alpha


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
    defaults: ClassVar[dict[str, Any]] = {"line_search": "backtracking"}
    full_steps = few_steps = True

    def work(self, rows: int) -> int:
        return rows * self.size + 4 * self.size**2

    def explain(self, update: Update) -> Working:
        g, d = update.gradient, update.direction
        return Working(
            [Sum("d = B·{G}, where B ≈ H⁻¹;  {W} ← {W} − {A}·d")],
            times_alpha(update, d),
            [
                Sum("{G}{i:index} {g} gives d{i:index} {d}", i=i, g=g[i], d=d[i])
                for i in update.axes
            ],
        )
