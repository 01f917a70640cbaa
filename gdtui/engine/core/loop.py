"""The one loop. Every method, step size and model runs in it.

As in the course, w holds the parameters, α is the learning rate and k counts the steps from 0.
"""

from collections.abc import Callable, Iterator
from itertools import count

from gdtui.engine.core.arrays import Vector

Memory = tuple[Vector, ...]  # what a method carries from one step to the next
Evaluate = Callable[[Vector], tuple[float, Vector]]
Direction = Callable[[int, Vector, Vector, Memory], tuple[Vector, Memory]]
Rate = Callable[[int, Vector, float, Vector, Vector], float]
Correction = Callable[[int, Vector, float, Memory], Vector]
Step = tuple[Vector, float, Vector, float, Memory]


def descend(
    w: Vector,
    evaluate: Evaluate,
    method: Direction,
    step_size: Rate,
    memory: Memory = (),
    correct: Correction | None = None,
    first: int = 0,
) -> Iterator[Step]:
    """Yields the start, and then each new point. The caller decides when to stop."""
    alpha = 0.0
    for k in count(first):
        loss, gradient = evaluate(w)
        yield w, loss, gradient, alpha, memory

        direction, memory = method(k, w, gradient, memory)
        alpha = step_size(k, w, loss, gradient, direction)
        w = w - alpha * direction
        if correct:
            w = correct(k, w, alpha, memory)
