"""How long a step is: a constant α, or α on a schedule. line_searches.py has the other kind.

A schedule needs only the step number k. `*_` takes the rest of what the loop passes to it.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, ClassVar

from gdtui.engine.core.loop import Evaluate, Rate
from gdtui.settings import Settings
from gdtui.settings.parts import Part, bound


def constant(k: int, *_: Any, alpha: float) -> float:
    return alpha


def inverse(k: int, *_: Any, alpha: float, decay: float) -> float:
    return alpha / (1 + decay * k)


def exponential(k: int, *_: Any, alpha: float, decay: float) -> float:
    return alpha * math.exp(-decay * k)


def cosine(k: int, *_: Any, alpha: float, steps: int) -> float:
    return alpha * (1 + math.cos(math.pi * k / steps)) / 2 if k < steps else 0.0


def warming_up(k: int, *_: Any, schedule: Callable[[int], float], warmup: int) -> float:
    return schedule(k) if k >= warmup else schedule(k) * (k + 1) / warmup


class StepSize(Part):
    """A schedule, unless it `searches`."""

    rate: ClassVar["staticmethod[..., float]"]
    options: ClassVar[tuple[str, ...]] = ("alpha", "warmup", "decay")
    searches: ClassVar[bool] = False  # it looks at the loss, and never lets it rise

    def __init__(self, settings: Settings) -> None:
        self.settings, self.alpha = settings, settings.alpha or 1.0
        # Whether every step has the same α.
        self.steady = self.uses("decay") and not (settings.decay or settings.warmup)

    @cached_property
    def planned(self) -> Callable[..., float]:
        """The α for the move from each step, as far as it is known in advance."""
        if self.steady or self.searches:
            return partial(constant, alpha=self.alpha)
        schedule, warmup = bound(self.rate, self.settings, alpha=self.alpha), self.settings.warmup
        return partial(warming_up, schedule=schedule, warmup=warmup) if warmup else schedule

    def for_loop(self, evaluate: Evaluate) -> Rate:
        if self.searches:
            return bound(self.rate, self.settings, alpha=self.alpha, evaluate=evaluate)
        return self.planned


class Inverse(StepSize):
    rate = staticmethod(inverse)


class Exponential(StepSize):
    rate = staticmethod(exponential)


class Cosine(StepSize):
    rate = staticmethod(cosine)
    options = ("alpha", "warmup")
