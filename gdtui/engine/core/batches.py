"""Steps that look at only some of the rows."""

from collections.abc import Callable, Iterator

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Direction, Memory

Batches = Iterator[np.ndarray | None]


def batches(rows: int, size: int, grow: int, seed: int) -> Batches:
    """Each row once in each pass, in a new order for every pass. None stands for all the rows."""
    random, steps = np.random.default_rng(seed), 0
    while size < rows:
        order = random.permutation(rows)
        while len(order) and size < rows:
            yield order[:size]
            order, steps = order[size:], steps + 1
            if grow and steps % grow == 0:
                size *= 2
    while True:
        yield None


def on_batches(
    k: int,
    w: Vector,
    gradient: Vector,
    memory: Memory,
    *,
    method: Direction,
    batch_gradient: Callable[[Vector, np.ndarray], Vector],
    batches: Batches,
) -> tuple[Vector, Memory]:
    """Gives `method` the gradient of the next batch, and keeps that at the end of its memory."""
    rows = next(batches)
    estimate = gradient if rows is None else batch_gradient(w, rows)
    direction, memory = method(k, w, estimate, memory[:-1])
    return direction, (*memory, estimate)
