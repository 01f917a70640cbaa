"""Least squares: solve g = 0 outright. On data, that is XᵀX·w = Xᵀy."""

from collections.abc import Callable
from functools import partial

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Correction, Memory
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.objective import Objective


def least_squares(
    k: int, w: Vector, gradient: Vector, memory: Memory, *, solution: Callable[[], Vector]
) -> tuple[Vector, Memory]:
    return w - solution(), memory


def exactly(
    k: int, w: Vector, alpha: float, memory: Memory, *, solution: Callable[[], Vector]
) -> Vector:
    """The solution itself, because w − (w − solution) would lose digits."""
    return solution()


class LeastSquares(Method):
    direction = staticmethod(least_squares)
    rule = ("J′(w) = 0",)
    has_rate = False
    uses_curvature = few_steps = True

    def correction(self) -> Correction:
        return partial(exactly, solution=self.objective.solution)

    @classmethod
    def refusal(cls, objective: Objective) -> str | None:
        if not objective.quadratic:
            return (
                "Least squares needs a quadratic loss, and this one is not: no linear equation "
                "gives its minimum. Try Newton or gradient descent."
            )
        if not objective.convex:
            return (
                "Least squares needs a bowl, and this quadratic has no minimum. "
                "Try gradient descent to watch it fall."
            )
        return None

    def work(self, rows: int) -> int:
        return rows * self.size**2 + self.size**3
