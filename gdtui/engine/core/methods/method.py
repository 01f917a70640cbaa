"""What every method has in common: it finds a direction d, and the step is w ← w − α·d.

As in the course, w holds the parameters, g is the gradient of the loss, H is its Hessian and
α is the learning rate. A method knows nothing of batches, schedules or stopping rules.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.methods.working import Update, Working
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.settings import Settings
from gdtui.settings.parts import METHODS

BATCHES = ("batch", "grow")


class Method(ABC):
    """One instance serves one run, and holds what the method remembers between steps."""

    options: ClassVar[tuple[str, ...]] = ()  # the settings that only some methods use
    defaults: ClassVar[dict[str, Any]] = {}  # its own values for options that are not given
    has_rate: ClassVar[bool] = True  # if not, it solves for the minimum in one step
    full_steps: ClassVar[bool] = False  # α is a fraction of a step that the method works out
    uses_curvature: ClassVar[bool] = False  # so it seeks any point of zero slope, high or low
    adaptive: ClassVar[bool] = False  # it divides by the gradient's size, so α is a distance
    few_steps: ClassVar[bool] = False  # its steps are costly, and few of them are needed

    # The same steps as lines of numpy: those before the loop, and those inside it.
    code: ClassVar[tuple[str, str]]
    gain_code: ClassVar[str] = "1"
    l1_code: ClassVar[str] = ""  # replaces those inside it, if its direction allows for L1 itself

    def __init__(self, objective: Problem, settings: Settings) -> None:
        self.objective, self.settings = objective, settings
        self.size = len(objective.names)
        self.memory: tuple[Vector, ...] = ()  # kept for each step, for `explain`
        self.inertia = 0.0  # the share of its velocity that it keeps

    @abstractmethod
    def direction(self, step: int, w: Vector, gradient: Vector) -> Vector:
        """Raises NoStep if there is none."""

    @abstractmethod
    def explain(self, update: Update) -> Working:
        """The arithmetic of one step."""

    def move(self, w: Vector, alpha: float, direction: Vector) -> Vector:
        moved = w - alpha * direction
        if (kinks := self.objective.kinks) is None:
            return moved
        # An L1 penalty pulls each weight towards 0, and never past it.
        pull = alpha * self.gain() * kinks
        return moved - np.clip(moved, -pull, pull)

    def gain(self) -> Vector | float:
        """How much of a steady gradient the latest direction holds."""
        return 1.0

    @classmethod
    def refusal(cls, objective: Problem) -> str | None:
        """Why the method cannot be used on this objective."""
        return None

    @property
    def constants(self) -> dict[str, float]:
        """The values of the names that `code` uses."""
        values = {name: getattr(self.settings, name) for name in self.options}
        return {name: value for name, value in values.items() if isinstance(value, float)}

    def work(self, rows: int) -> int:
        """Multiply-adds for one step as a textbook would take it, not as gdtui does."""
        return rows * self.size + len(self.memory) * self.size

    # Theory, for a bowl with these curvatures. None means that there is none, and then the
    # verdict says only what it saw.

    def contraction(self, curvatures: Vector, alpha: float) -> Vector | None:
        """The share of the error along each axis that one step removes. Above 1, it overshoots."""
        return None

    def limit(self, spectrum: Spectrum) -> float | None:
        """The rate above which it cannot settle."""
        return None

    def quick_rate(self, spectrum: Spectrum) -> float | None:
        return None

    def suggest(self, distance: float) -> dict[str, float]:
        """With no theory: an α, and perhaps a decay, for a minimum about this far away."""
        return {"alpha": 1.0 if self.full_steps else 0.1 * distance}


def build_method(objective: Problem, settings: Settings) -> Method:
    return METHODS[settings.method](objective, settings.completed())
