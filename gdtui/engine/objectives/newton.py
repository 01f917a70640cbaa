"""TEMPORARY"""

from gdtui.engine.linalg.arrays import Vector
from gdtui.engine.objectives.objective import NoStep, Objective

__all__ = ["NoStep", "newton_step"]


def newton_step(problem: Objective, w: Vector, gradient: Vector) -> Vector:
    return problem.newton_step(w, gradient)
