"""Line searches: α is chosen at each step, by trying points along the method's direction.

A search that finds no lower point answers 0.
"""

import math
from typing import NamedTuple

from gdtui.engine.core.arrays import EPSILON, Vector
from gdtui.engine.core.loop import Direction, Evaluate, Memory
from gdtui.engine.core.objective import NoStep
from gdtui.engine.core.step_sizes import StepSize

ARMIJO = 1e-4  # the share of the promised fall that a step must deliver
ROUNDING = 16 * EPSILON  # a relative change in the loss that says nothing
MOST_TRIES = 400  # at the edge of a domain, no α may be small enough
FADED = 1e-290  # a slope so slight that a search has nothing to go by


def downhill(
    k: int, w: Vector, gradient: Vector, memory: Memory, *, method: Direction
) -> tuple[Vector, Memory]:
    """Only a direction that leads downhill can be searched. Otherwise the gradient is used."""
    try:
        direction, memory = method(k, w, gradient, memory)
    except NoStep:
        return gradient, memory
    return direction if gradient @ direction > 0 else gradient, memory


def backtracking(
    k: int, w: Vector, loss: float, gradient: Vector, d: Vector, *, evaluate: Evaluate, alpha: float
) -> float:
    """Halve α until the loss falls by enough (Armijo's condition)."""
    slope = gradient @ d
    if not FADED < slope < math.inf:
        return 0.0 if slope <= FADED else alpha
    for _ in range(MOST_TRIES):
        if ((moved := w - alpha * d) == w).all():
            break
        lower, onward = evaluate(moved)
        if abs(lower - loss) <= ROUNDING * abs(loss):
            # Rounding hides the fall. On a parabola, this test of the slope is the same one.
            if onward @ d >= (2 * ARMIJO - 1) * slope:
                return alpha
        elif lower <= loss - ARMIJO * alpha * slope:
            return alpha
        alpha /= 2
    return 0.0


class Tried(NamedTuple):
    alpha: float
    w: Vector
    loss: float
    slope: float  # positive while the loss is still falling


def exact(
    k: int, w: Vector, loss: float, gradient: Vector, d: Vector, *, evaluate: Evaluate
) -> float:
    """Go to a minimum along the line: double α until it is passed, then close in on it."""
    slope = float(gradient @ d)
    near, far = Tried(0.0, w, loss, slope), None
    if not FADED < slope < math.inf:
        return 0.0 if slope <= FADED else 1.0
    alpha, fell_short = 1.0, True
    for _ in range(MOST_TRIES):
        lower, onward = evaluate(moved := w - alpha * d)
        new = Tried(alpha, moved, lower, float(onward @ d))
        no_higher = lower <= near.loss + ROUNDING * abs(loss)
        if lower == -math.inf or (no_higher and abs(new.slope) <= 1e-10 * slope):
            return alpha
        if far and ((moved == near.w).all() or (moved == far.w).all()):
            break
        before, fell_short = fell_short, no_higher and bool(new.slope > 0)
        near, far = (new, far) if fell_short else (near, new)
        if far:
            # Go to where the slope would be 0 if it changed evenly; or half way, if that is slow.
            secant = far.slope < 0 and fell_short != before
            share = near.slope / (near.slope - far.slope) if secant else 0.5
            alpha = float(
                near.alpha + (share if 1e-9 < share < 1 else 0.5) * (far.alpha - near.alpha)
            )
        else:  # While the slope has not changed at all, the minimum is still far away.
            alpha *= 1_024 if abs(new.slope / slope - 1) < 1e-6 else 2
    return near.alpha


class Backtracking(StepSize):
    rate = staticmethod(backtracking)
    options, searches = ("alpha",), True


class Exact(StepSize):
    rate = staticmethod(exact)
    options, searches = (), True
