"""The six methods. Each takes one step: from where the run is now, to the next w."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from gdtui.engine.arrays import Vector
from gdtui.engine.landscape import downhill
from gdtui.engine.models import Regression
from gdtui.engine.newton import NoStep, newton_step
from gdtui.engine.problem import Problem
from gdtui.settings import Settings


class State:
    """Where a run is now, and the little that its method remembers."""

    def __init__(self, problem: Problem, settings: Settings, start: Vector) -> None:
        self.problem, self.settings = problem, settings
        self.step = 0
        self.w = start
        self.loss, self.gradient = problem.evaluate(start)
        self.velocity = np.zeros(len(start))
        self.batches = batches(problem, settings)


def gradient_descent(now: State, alpha: float) -> Vector:
    """w ← w − α·g"""
    return now.w - alpha * now.gradient


def momentum(now: State, alpha: float) -> Vector:
    """v ← β·v + g, then w ← w − α·v"""
    now.velocity = now.settings.beta * now.velocity + now.gradient
    return now.w - alpha * now.velocity


def stochastic_descent(now: State, alpha: float) -> Vector:
    """w ← w − α·(the gradient on a few rows)"""
    assert isinstance(now.problem, Regression)
    return now.w - alpha * now.problem.batch_gradient(now.w, next(now.batches))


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
    return now.w - alpha * newton_step(now.problem, now.w, now.gradient)


def least_squares(now: State, alpha: float) -> Vector:
    """Solve g = 0 outright."""
    return downhill(now.problem, now.w).point


STEPS: dict[str, Callable[[State, float], Vector]] = {
    "gd": gradient_descent,
    "newton": newton,
    "lstsq": least_squares,
    "coordinate": coordinate_descent,
    "sgd": stochastic_descent,
    "momentum": momentum,
}


def batches(problem: Problem, settings: Settings) -> Iterator[NDArray[np.int64]]:
    """The rows for each step of sgd: all of them once a pass, reshuffled every pass."""
    assert isinstance(problem, Regression)
    random = np.random.default_rng(settings.seed)
    while True:
        order = random.permutation(problem.rows)
        for first in range(0, problem.rows, settings.batch):
            yield order[first : first + settings.batch]
