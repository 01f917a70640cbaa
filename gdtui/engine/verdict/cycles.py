"""Whether a run repeats itself."""

import numpy as np

from gdtui.engine.core.arrays import Vector, length, lengths

LONGEST_CYCLE = 32


def cycle_length(points: Vector) -> int:
    """The length of the cycle that the latest points repeat, or 0."""
    gaps = lengths(points[-LONGEST_CYCLE - 1 : -1][::-1] - points[-1])
    returns = np.flatnonzero(gaps < 1e-6 * np.maximum.accumulate(gaps))
    if not len(returns) or gaps.max() <= 1e-13 * length(points[-1]):
        return 0
    return int(returns[0]) + 1
