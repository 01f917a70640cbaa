"""Least squares: solve g = 0 outright. On data, that is XᵀX·w = Xᵀy."""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.methods.working import Sum, Update, Working, equations
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.problem import Problem


class LeastSquares(Method):
    has_rate = False
    uses_curvature = few_steps = True
    code = (
        "",
        "d = w - solve(hessian(w), hessian(w) @ w - g)\n"
        "d = d + solve(hessian(w), gradient(w - d))  # This corrects the rounding of the first.",
    )

    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        return w - self.move(w, 1.0, gradient)

    def move(self, w: Vector, alpha: float, direction: Vector) -> Vector:
        # The solution itself, because w − (w − solution) would lose digits.
        solution = self.objective.known_minimum()
        assert solution
        return solution.point

    @classmethod
    def refusal(cls, objective: Problem) -> str | None:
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

    def explain(self, update: Update) -> Working:
        objective, details = self.objective, []
        normal = isinstance(objective, DataFit) and not objective.penalties
        if self.size <= 2:
            unit = 2 * objective.weight if isinstance(objective, DataFit) and normal else 1
            zero = np.zeros(self.size)
            matrix, right = objective.hessian(zero) / unit, -objective.gradient(zero) / unit
            details = equations(matrix, objective.symbols, right)
        rule = Sum("solve XᵀX·w = Xᵀy" if normal else "solve {G} = 0")
        return Working([rule], dict.fromkeys(range(min(2 * len(update.axes), self.size))), details)
