"""Newton's step, and when there is none."""

from gdtui.engine.analysis.find_minimum import downhill
from gdtui.engine.linalg.arrays import Vector, quiet
from gdtui.engine.linalg.symmetric import Balanced
from gdtui.engine.objectives.data_fit import Logistic
from gdtui.engine.objectives.logistic_minimum import logistic_step
from gdtui.engine.objectives.objective import Objective
from gdtui.progress_callback import ignore_progress


class NoStep(Exception):
    """The method's equation has no solution at this point."""


@quiet
def newton_step(problem: Objective, w: Vector, gradient: Vector) -> Vector:
    """The shortest d for which H·d = g."""
    if problem.quadratic and (bottom := downhill(problem, w)).exists:
        return w - bottom.nearest(w)  # the same d, without the rounding in H = XᵀX
    if not gradient.any():
        return gradient
    if isinstance(problem, Logistic):
        step, solved = logistic_step(problem, problem.signed @ w, ignore_progress)
        # When classes separate, curvature that is lost to rounding is no failure of the method.
        if solved or not downhill(problem, w).exists:
            return step
        raise NoStep
    hessian = Balanced.of(problem.hessian(w))
    if hessian is None or not hessian.can_solve(gradient, w):
        raise NoStep
    return hessian.shortest_solution(gradient)
