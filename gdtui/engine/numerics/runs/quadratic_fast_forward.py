"""Many steps of gradient descent on a quadratic at once.

One step is the linear map w → Mw + c, with M = I − αH. Squaring it gives the map for 2, 4, 8 …
steps, which carries a whole stretch of recorded points that far ahead. The points agree with
the literal steps to rounding.
"""

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.numerics.runs.plan import Plan

LITERAL_STEPS = 255  # the first steps always match the learner's own code to the last digit
MOST_PARAMETERS = 64
LONGEST = 32_768  # numbers in one stretch
MOST_GROWTH = 1e3  # a map that magnifies more would magnify its own rounding too


class QuadraticFastForward:
    def __init__(self, plan: Plan) -> None:
        zero = np.zeros(len(plan.start))
        self.hessian, self.slope = plan.space.hessian(zero), plan.space.gradient(zero)
        self.span = 1
        self.matrix = np.eye(len(zero)) - plan.alpha_at(0) * self.hessian
        self.shift = -plan.alpha_at(0) * self.slope

    @staticmethod
    def suits(plan: Plan) -> bool:
        small = len(plan.start) <= MOST_PARAMETERS
        return plan.is_plain and plan.step_size.steady and plan.space.quadratic and small

    def after(self, history: Vector, wanted: int) -> Vector:
        """The next steps after `history`: at least one, and at most `wanted`."""
        while 2 * self.span <= min(len(history), LONGEST // history.shape[1]):
            squared = self.matrix @ self.matrix
            if not np.abs(squared).max() <= MOST_GROWTH:
                break
            self.shift = self.matrix @ self.shift + self.shift
            self.matrix, self.span = squared, 2 * self.span
        count = min(wanted, self.span - len(history) % self.span)
        # One parameter a row, because numpy is slow along a short last axis.
        if (history[-1] == history[-2]).all():  # at rest, and so for ever
            points = np.repeat(history[-1][:, None], count, axis=1)
        else:
            points = self.matrix.dot(history[-self.span :][:count].T) + self.shift[:, None]
        return points.T

    def gradients(self, points: Vector) -> Vector:
        gradients: Vector = self.hessian.dot(points.T) + self.slope[:, None]
        return gradients.T
