"""Which rows each step looks at."""

from collections.abc import Iterator

import numpy as np


def batches(rows: int, size: int, grow: int, seed: int) -> "Iterator[np.ndarray | None]":
    """Each row once in each pass, in a new order for every pass. None stands for all the rows."""
    # numpy.random is slow to import, and most runs need none of it.
    random, steps = np.random.default_rng(seed) if size < rows else None, 0
    while random and size < rows:
        order = random.permutation(rows)
        while len(order) and size < rows:
            yield order[:size]
            order, steps = order[size:], steps + 1
            if grow and steps % grow == 0:
                size *= 2
    while True:
        yield None
