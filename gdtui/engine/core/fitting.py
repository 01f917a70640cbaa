"""A model, a loss and rows of data make an objective."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Memory

Targets = NDArray[Any]
Backward = Callable[[Vector], Vector]  # from the slope against each score to the gradient
Forward = Callable[[Vector, Vector], tuple[Vector, Backward]]
RowLoss = Callable[[Vector, Targets], tuple[Vector, Vector]]


def loss_and_gradient(
    blocks: Iterable[tuple[Vector, Targets]],
    weight: float,
    model: Forward,
    loss: RowLoss,
    l1: Vector | None,
    l2: Vector | None,
    w: Vector,
) -> tuple[float, Vector]:
    """`weight` times the sum of the rows' losses, plus the penalties; and its gradient."""
    total, gradient = 0.0, None
    for x, y in blocks:  # A long table comes in blocks of rows, which is quicker.
        scores, backward = model(w, x)
        losses, slopes = loss(scores, y)
        total += float(np.add.reduce(losses, axis=None))
        gradient = backward(slopes) if gradient is None else gradient + backward(slopes)
    assert gradient is not None
    total, gradient = weight * total, weight * gradient
    if l2 is not None:
        total, gradient = total + float(l2.dot(w * w)), gradient + 2 * l2 * w
    if l1 is not None:  # |w| has no slope at 0, so `shrink` applies this penalty's pull.
        total += float(l1.dot(np.abs(w)))
    return total, gradient


def shrink(
    k: int, w: Vector, alpha: float, memory: Memory, *, kinks: Vector, gain: Callable[..., Any]
) -> Vector:
    """After a step, an L1 penalty pulls each weight towards 0, and never past it."""
    pull = alpha * gain(k, memory) * kinks
    return w - np.clip(w, -pull, pull)
