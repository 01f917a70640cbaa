"""The six methods. Each takes one step: from where the run is now, to the next w.

As in the course, w holds the parameters, g is the gradient of the loss, H is its Hessian (the
curvatures) and α is the learning rate. trace.py has the loop that repeats a step.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from gdtui.engine.analysis.find_minimum import downhill
from gdtui.engine.linalg.arrays import Vector
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.engine.objectives.newton import NoStep, newton_step
from gdtui.engine.objectives.objective import Objective
from gdtui.settings import Settings


class State:
    """Where a run is now, and the little that its method remembers."""

    def __init__(self, problem: Objective, settings: Settings, start: Vector) -> None:
        self.problem, self.settings = problem, settings
        self.step = 0
        self.w = start
        self.loss, self.gradient = problem.evaluate(start)
        self.velocity = np.zeros(len(start))  # for momentum
        self.batches = batches(problem, settings)  # for stochastic descent

    def move_to(self, w: Vector) -> None:
        self.step += 1
        self.w = w
        self.loss, self.gradient = self.problem.evaluate(w)


def gradient_descent(now: State, alpha: float) -> Vector:
    """w ← w − α·g"""
    return now.w - alpha * now.gradient


def momentum(now: State, alpha: float) -> Vector:
    """v ← β·v + g, then w ← w − α·v"""
    now.velocity = now.settings.beta * now.velocity + now.gradient
    return now.w - alpha * now.velocity


def stochastic_descent(now: State, alpha: float) -> Vector:
    """w ← w − α·(the gradient on a few rows)"""
    assert isinstance(now.problem, DataFit)  # only data has rows
    rows = next(now.batches)
    return now.w - alpha * now.problem.batch_gradient(now.w, rows)


def coordinate_descent(now: State, alpha: float) -> Vector:
    """wᵢ ← wᵢ − α·gᵢ / Hᵢᵢ, for each i in turn"""
    i = now.step % len(now.w)
    w = now.w.copy()
    if now.gradient[i] != 0:
        curvature = now.problem.curvature(now.w, i)
        if curvature == 0:
            raise NoStep
        w[i] -= alpha * now.gradient[i] / curvature
    return w


def newton(now: State, alpha: float) -> Vector:
    """Solve H·d = g, then w ← w − α·d"""
    d = newton_step(now.problem, now.w, now.gradient)
    return now.w - alpha * d


def least_squares(now: State, alpha: float) -> Vector:
    """Solve g = 0 outright, with no use for α. On data, that is XᵀX·w = Xᵀy."""
    bottom = downhill(now.problem, now.w)  # least_squares.py has the algebra
    return bottom.point


# Each method by the name that --method takes.
STEPS: dict[str, Callable[[State, float], Vector]] = {
    "gd": gradient_descent,
    "newton": newton,
    "lstsq": least_squares,
    "coordinate": coordinate_descent,
    "sgd": stochastic_descent,
    "momentum": momentum,
}


def batches(problem: Objective, settings: Settings) -> Iterator[NDArray[np.int64]]:
    """The rows for each step of sgd: all of them once a pass, reshuffled every pass."""
    assert isinstance(problem, DataFit)
    random = np.random.default_rng(settings.seed)
    while True:
        order = random.permutation(problem.rows)
        for first in range(0, problem.rows, settings.batch):
            yield order[first : first + settings.batch]
