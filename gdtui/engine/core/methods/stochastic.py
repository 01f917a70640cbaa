"""Stochastic descent: gradient descent on one row at a time, unless a batch is given."""

from gdtui.engine.core.methods.gradient_descent import GradientDescent
from gdtui.engine.core.methods.method import BATCHES
from gdtui.engine.core.objective import Objective


class StochasticDescent(GradientDescent):
    options = BATCHES
    defaults = {"batch": 1}

    @classmethod
    def refusal(cls, objective: Objective) -> str | None:
        if objective.rows:
            return None
        return "sgd samples rows of data, and a formula has none. Use --method gd."
