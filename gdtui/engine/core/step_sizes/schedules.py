"""Schedules: α times a factor that depends only on the number of the step."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import ClassVar

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.step_sizes.step_size import Step, StepSize


class Schedule(StepSize):
    options: ClassVar[tuple[str, ...]] = ("alpha", "warmup", "decay")
    formula: ClassVar[str]

    @abstractmethod
    def scheduled(self, k: int) -> float: ...

    def planned(self, step: int) -> float:
        alpha, warmup = self.scheduled(step), self.settings.warmup
        return alpha if step >= warmup else alpha * (step + 1) / warmup

    def take(self, method: Method, step: int, w: Vector, loss: float, gradient: Vector) -> Step:
        alpha = self.alpha if self.steady else self.planned(step)
        w = method.move(w, alpha, method.direction(step, w, gradient))
        loss, gradient = method.objective.evaluate(w)
        return alpha, w, loss, gradient

    @cached_property
    def steady(self) -> bool:
        return "decay" in self.options and not (self.settings.decay or self.settings.warmup)

    @property
    def code(self) -> str:
        warming = " * min(1, (k + 1) / warmup)" if self.settings.warmup else ""
        return f"rate = {'alpha' if self.steady else self.formula}{warming}"


class Inverse(Schedule):
    formula = "alpha / (1 + decay * k)"

    def scheduled(self, k: int) -> float:
        return self.alpha / (1 + self.settings.decay * k)


class Exponential(Schedule):
    formula = "alpha * np.exp(-decay * k)"

    def scheduled(self, k: int) -> float:
        return self.alpha * math.exp(-self.settings.decay * k)


class Cosine(Schedule):
    options = ("alpha", "warmup")
    formula = "alpha * (1 + np.cos(np.pi * k / steps)) / 2"

    def scheduled(self, k: int) -> float:
        steps = self.settings.steps
        return self.alpha * (1 + math.cos(math.pi * k / steps)) / 2 if k < steps else 0.0
