"""BFGS: w ← w − α·B·g, where B estimates H⁻¹ from how the gradient has changed so far."""

import math

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Correction, Direction, Memory
from gdtui.engine.core.methods.method import Method
from gdtui.settings import MAX_PARAMETERS

MOVES_KEPT = 10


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


def limited_bfgs(k: int, w: Vector, gradient: Vector, memory: Memory) -> tuple[Vector, Memory]:
    """L-BFGS: B·g is worked out from the last few moves, where B would be too large to store."""
    if not memory:
        return gradient, (w, gradient)
    last_w, last_gradient, *earlier = memory
    s, y = w - last_w, gradient - last_gradient
    if not s @ y > 1e-12 * math.sqrt(s @ s) * math.sqrt(y @ y):
        return gradient, (w, gradient)
    kept = (s, y, *earlier)[: 2 * MOVES_KEPT]
    moves = [(s, y, s @ y) for s, y in zip(kept[::2], kept[1::2], strict=True)]
    direction, shares = gradient, []
    for move, change, bend in moves:
        shares.append(move @ direction / bend)
        direction = direction - shares[-1] * change
    direction = direction * ((s @ y) / (y @ y))
    for (move, change, bend), share in zip(moves[::-1], shares[::-1], strict=True):
        direction = direction + (share - change @ direction / bend) * move
    return direction, (w, gradient, *kept)


class BFGS(Method):
    direction = staticmethod(bfgs)
    rule = ("d = B·g", "w ← w − α·d")
    options = ("line_search",)
    defaults = {"line_search": "backtracking"}
    full_steps = few_steps = True

    def for_loop(self) -> tuple[Direction, Memory, Correction | None]:
        return (limited_bfgs, (), None) if self.size > MAX_PARAMETERS else super().for_loop()

    def work(self, rows: int) -> int:
        remembered = MOVES_KEPT if self.size > MAX_PARAMETERS else self.size
        return (rows + 4 * remembered) * self.size
