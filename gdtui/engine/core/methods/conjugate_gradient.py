"""Conjugate gradient (Polak–Ribière): d ← g + β·d, then w ← w − α·d

Each direction keeps enough of the last one not to undo its work. With an exact line search, a
quadratic bowl takes one step for each parameter.
"""

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory
from gdtui.engine.core.methods.method import Method


def conjugate_gradient(
    k: int, w: Vector, gradient: Vector, memory: Memory
) -> tuple[Vector, Memory]:
    last_direction, last_gradient = memory
    size = last_gradient @ last_gradient
    beta = gradient @ (gradient - last_gradient) / size if size else 0.0
    direction = gradient + beta * last_direction
    if not (beta > 0 and gradient @ direction > 0):  # Begin again, straight downhill.
        direction = gradient
    return direction, (direction, gradient)


class ConjugateGradient(Method):
    direction = staticmethod(conjugate_gradient)
    rule = ("β = max(g·(g − p) / (p·p), 0)", "p ← g", "d ← g + βd,  w ← w − α·d")
    remembers = ("d", "p")
    options = ("line_search",)
    defaults = {"line_search": "exact"}
