"""Line searches: α is chosen at each step, by trying points along the method's direction."""

import math
from abc import abstractmethod

import numpy as np

from gdtui.engine.core.arrays import EPSILON, Vector
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.step_sizes.step_size import Step, StepSize
from gdtui.engine.numerics.problems.problem import NoStep, Problem

ARMIJO = 1e-4  # the share of the promised fall that a step must deliver
ROUNDING = 16 * EPSILON  # a relative change in the loss that says nothing
MOST_HALVINGS = 300  # at the edge of a domain, no α may be small enough


class LineSearch(StepSize):
    searches = True
    _dead_end: tuple[Vector, Vector] | None = None  # the last w and d that gave no lower point

    @abstractmethod
    def search(self, objective: Problem, here: Step, d: Vector) -> Step: ...

    def take(self, method: Method, step: int, w: Vector, loss: float, gradient: Vector) -> Step:
        try:
            d = method.direction(step, w, gradient)
        except NoStep:
            d = gradient
        # Only a direction that leads downhill can be searched.
        d = d if gradient @ d > 0 else gradient
        here = 0.0, w, loss, gradient
        if not math.isfinite(gradient @ d):
            return _along(method.objective, w, self.alpha, d)  # The run ends with this step.
        faded = gradient @ d < 1e-290  # so far that the search has nothing to go by
        # A search that fails is a long one, and it would fail again at every later step.
        if faded or (self._dead_end and np.array_equal(self._dead_end, (w, d))):
            return here
        found = self.search(method.objective, here, d)
        if found[1] is w:
            self._dead_end = w, d
        return found


def _along(objective: Problem, w: Vector, alpha: float, d: Vector) -> Step:
    w = w - alpha * d
    return alpha, w, *objective.evaluate(w)


class Backtracking(LineSearch):
    """Halve α until the loss falls by enough (Armijo's condition)."""

    options = ("alpha",)

    def search(self, objective: Problem, here: Step, d: Vector) -> Step:
        _, w, loss, gradient = here
        alpha, slope = self.alpha, gradient @ d
        for _ in range(MOST_HALVINGS):
            step = _, moved, lower, onward = _along(objective, w, alpha, d)
            if (moved == w).all():
                break
            if abs(lower - loss) <= ROUNDING * abs(loss):
                # Rounding hides the fall. On a parabola, this test of the slope is the same one.
                if onward @ d >= (2 * ARMIJO - 1) * slope:
                    return step
            elif lower <= loss - ARMIJO * alpha * slope:
                return step
            alpha /= 2
        return here

    @property
    def code(self) -> str:
        return (
            "d = d if g @ d > 0 else g\n"
            "rate = alpha\n"
            "while not loss(w - rate * d) <= loss(w) - 1e-4 * rate * (g @ d):\n"
            "    rate /= 2"
        )


class Exact(LineSearch):
    """Go to a minimum along the line: double α until it is passed, then close in on it."""

    options = ()

    def search(self, objective: Problem, here: Step, d: Vector) -> Step:
        _, w, loss, gradient = here
        near, far = here, None
        alpha, sides = 1.0, [False, True]
        for _ in range(400):
            step = _, moved, lower, onward = _along(objective, w, alpha, d)
            no_higher = lower <= near[2] + ROUNDING * abs(loss)
            if lower == -math.inf or (no_higher and abs(onward @ d) <= 1e-10 * (gradient @ d)):
                return step
            if far and ((moved == near[1]).all() or (moved == far[1]).all()):
                break
            sides.append(no_higher and bool(onward @ d > 0))
            near, far = (step, far) if sides[-1] else (near, step)
            if far:
                alpha = _between(near, far, d, len(set(sides[-2:])) == 1)
            else:  # While the slope has not changed at all, the minimum is still far away.
                alpha *= 1_024 if abs(onward @ d / (gradient @ d) - 1) < 1e-6 else 2
        return near

    @property
    def code(self) -> str:
        return (
            "d = d if g @ d > 0 else g\n"
            "low, high, rate = 0, np.inf, 1\n"
            "for _ in range(200):  # Double the rate, then bisect.\n"
            "    there = w - rate * d\n"
            "    falling = loss(there) <= loss(w - low * d) + 4e-15 * abs(loss(w))\n"
            "    low, high = (rate, high) if falling and gradient(there) @ d > 0 else (low, rate)\n"
            "    rate = min(2 * rate, (low + high) / 2)"
        )


def _between(near: Step, far: Step, d: Vector, one_sided: bool) -> float:
    """Where the slope would be zero if it changed evenly; or half way, if that gains too little."""
    downhill, uphill = near[3] @ d, far[3] @ d
    share = downhill / (downhill - uphill) if uphill < 0 and not one_sided else 0.5
    return float(near[0] + (share if 1e-9 < share < 1 else 0.5) * (far[0] - near[0]))
