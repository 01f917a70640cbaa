"""The curve of a loss along a descent, and how two such curves compare."""

import math
from dataclasses import dataclass

import numpy as np

from gdtui.common.curves import is_noisy
from gdtui.debug.evidence.held import Array

_LATE_SHARE = 0.15  # of the steps, over which a noisy loss is averaged
_EARLY_VALUES = 10


@dataclass(frozen=True)
class LossCurve:
    steps: Array
    values: Array

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.values).all())

    @property
    def is_noisy(self) -> bool:
        return is_noisy(self.values)

    @property
    def start(self) -> float:
        """The loss of one batch says little, so the first few are looked at."""
        early = self.values[:_EARLY_VALUES]
        is_batches = self.is_finite and self.is_noisy and is_noisy(early)
        return float(max(early[0], np.mean(early)) if is_batches else early[0])

    @property
    def end(self) -> float:
        """NaN is infinitely bad."""
        is_late = self.steps >= (1 - _LATE_SHARE) * self.steps[-1]
        tail = self.values[-max(is_late.sum(), 3) if self.is_noisy else -1 :]
        return float(tail.mean()) if np.isfinite(tail).all() else math.inf

    def times(self, factor: float) -> "LossCurve":
        return LossCurve(self.steps, factor * self.values)


def shortfall(start: float, end: float, best: float) -> float:
    """The share of the possible fall, from `start` to `best`, that ending at `end` leaves out."""
    if not math.isfinite(best) or best >= end or math.isclose(best, end, rel_tol=1e-7):
        return 0.0
    if not math.isfinite(end):
        return 1.0
    return min((end - best) / (max(end, start if math.isfinite(start) else end) - best), 1.0)
