"""Newton's step, and when there is none."""

from gdtui.engine.arrays import Vector, quiet
from gdtui.engine.landscape import downhill
from gdtui.engine.models import Regression
from gdtui.engine.problem import Problem
from gdtui.engine.solve import Balanced


class NoStep(Exception):
    """The method's equation has no solution at this point."""


@quiet
def newton_step(problem: Problem, w: Vector, gradient: Vector) -> Vector:
    """The shortest d for which H·d = g."""
    if problem.quadratic and (bottom := downhill(problem, w)).exists:
        return w - bottom.nearest(w)  # the same d, without the rounding in H = XᵀX
    if not gradient.any():
        return gradient
    hessian = Balanced.of(problem.hessian(w))
    # On data, g is a sum of rows of X and so is always within H's reach.
    if hessian is None or not (isinstance(problem, Regression) or hessian.can_solve(gradient, w)):
        raise NoStep
    return hessian.shortest_solution(gradient)
