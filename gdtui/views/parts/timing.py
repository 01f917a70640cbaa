"""Times the textbook forms of the methods on this machine, not the engine's shortcut."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

_LONG_ENOUGH = 0.004


@dataclass(frozen=True)
class Timing:
    """CPU seconds for one gradient step, and for one solve, with this many features."""

    ROWS: ClassVar[int] = 2_000
    SIZES: ClassVar[tuple[int, ...]] = (16, 32, 64, 128, 256, 512, 1024)
    PROJECTED: ClassVar[int] = 20_000

    features: int
    gradient: float
    solve: float

    def projected(self) -> "Timing":
        """This timing stretched to many more features, by the count of multiplications."""
        m, n, big = self.ROWS, self.features, self.PROJECTED
        growth = (m * big**2 + big**3) / (m * n**2 + n**3)
        return Timing(big, self.gradient * big / n, self.solve * growth)


@cache
def measure(features: int) -> Timing:
    random = np.random.default_rng(0)
    x, y = random.random((Timing.ROWS, features)), random.random(Timing.ROWS)
    w = np.zeros(features)
    gradient = _cpu_seconds(lambda: w - 0.01 * 2 / len(y) * (x.T @ (x @ w - y)))
    return Timing(features, gradient, _cpu_seconds(lambda: np.linalg.solve(x.T @ x, x.T @ y)))


def _cpu_seconds(work: Callable[[], object]) -> float:
    # CPU time, so that thirty other people on the machine do not change the answer.
    began, spent, repeats = time.process_time(), 0.0, 0
    while spent < _LONG_ENOUGH:
        work()
        spent, repeats = time.process_time() - began, repeats + 1
    return spent / repeats
