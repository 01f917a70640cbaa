"""What every step size has in common."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.method import Method
from gdtui.settings import Settings

Step = tuple[float, Vector, float, Vector]  # the α used; then the new w, its loss and its gradient


class StepSize(ABC):
    options: ClassVar[tuple[str, ...]]  # the settings that it uses
    searches: ClassVar[bool] = False  # it looks at the loss, and never lets it rise

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.alpha = settings.alpha or 1.0

    @abstractmethod
    def take(self, method: Method, step: int, w: Vector, loss: float, gradient: Vector) -> Step:
        """One step of `method`. Raises NoStep if it has none."""

    @property
    @abstractmethod
    def code(self) -> str:
        """Lines of numpy that set `rate` in the same way."""

    @cached_property
    def steady(self) -> bool:
        """Whether every step has the same α."""
        return False

    def planned(self, step: int) -> float:
        """The α for the move from `step`, as far as it is known in advance."""
        return self.alpha
