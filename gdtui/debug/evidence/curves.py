"""The curve of a loss along a descent, and how two such curves compare."""

import math
from dataclasses import dataclass

import numpy as np

from gdtui.common.curves import final_level, is_noisy
from gdtui.debug.evidence.descents import Array, WatchedDescent
from gdtui.debug.probe.records import Recording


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
    def end(self) -> float:
        return final_level(self.values)

    def times(self, factor: float) -> "LossCurve":
        return LossCurve(self.steps, factor * self.values)


def curve_of(
    run: Recording, descent: WatchedDescent, site: int, after_loop: bool
) -> LossCurve | None:
    began, ended = descent.window
    series = run.series.get(site, [])
    if after_loop:
        later = [value for tick, value in series if tick > ended][:1]
        return LossCurve(np.array([float(descent.count)]), np.array(later)) if later else None
    kept = np.array([each for each in series if began <= each[0] <= ended])
    if not len(kept):
        return None
    # The number of updates made before each value. Between kept steps it is an estimate.
    steps = np.floor(np.interp(kept[:, 0], descent.ticks, descent.numbers + 1, left=0))
    return LossCurve(steps, kept[:, 1])


def curve_of_steps(descent: WatchedDescent, rate_factor: float = 1.0) -> LossCurve:
    """Stands in for a loss that is never computed. In a bowl it falls as the loss does."""
    return LossCurve(descent.numbers, (descent.sizes / rate_factor) ** 2)


def shortfall(start: float, end: float, best: float) -> float:
    """The share of the possible fall, from `start` to `best`, that ending at `end` leaves out."""
    if not math.isfinite(best) or best >= end or math.isclose(best, end, rel_tol=1e-7):
        return 0.0
    if not math.isfinite(end):
        return 1.0
    return min((end - best) / (max(start, end) - best), 1.0)
