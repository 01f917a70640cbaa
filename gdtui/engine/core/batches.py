"""Steps that look at only some of the rows."""

from collections.abc import Callable, Iterator

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.loop import Evaluate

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
    w: Vector,
    *,
    evaluate: Evaluate,
    evaluate_rows: Callable[[Vector, np.ndarray], tuple[float, Vector]],
    batches: Batches,
) -> tuple[float, Vector]:
    """The loss and the gradient, estimated from the next batch alone."""
    rows = next(batches)
    return evaluate(w) if rows is None else evaluate_rows(w, rows)
