"""What every method has in common: it finds a direction d, and the step is w ← w − α·d.

g is the gradient of the loss and H is its Hessian. A method knows nothing of models, batches,
schedules or stopping rules.
"""

from functools import partial
from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.fitting import shrink
from gdtui.engine.core.loop import Correction, Direction, Memory
from gdtui.engine.core.objective import Objective
from gdtui.engine.core.spectrum import Spectrum
from gdtui.settings import MAX_PARAMETERS, Settings
from gdtui.settings.parts import METHODS, Part, bound

BATCHES = ("batch", "grow")
ASKED_OF_THE_OBJECTIVE = ("hessian", "curvature", "newton_step", "solution")


class Method(Part):
    """It holds no state of a run: the loop carries the memory."""

    # (k, w, gradient, memory) → (direction, memory). Its keyword-only arguments are filled in by
    # name, from the settings or from ASKED_OF_THE_OBJECTIVE.
    direction: ClassVar["staticmethod[..., tuple[Vector, Memory]]"]
    # (k, memory) → how much of a steady gradient the direction holds. An L1 penalty pulls as hard.
    # Without it, the method refuses an L1 penalty.
    gain: ClassVar["staticmethod[..., Any] | None"] = None
    rule: ClassVar[tuple[str, ...]]  # the update, line by line, as a learner would write it
    remembers: ClassVar[tuple[str, ...]] = ()  # the vectors in its memory, which start at zero

    defaults: ClassVar[dict[str, Any]] = {}  # its own values for settings that are not given
    biased_by: ClassVar[tuple[str, ...]] = ()  # unless these are 0, it may rest beside the minimum
    has_rate: ClassVar[bool] = True  # if not, it solves for the minimum in one step
    full_steps: ClassVar[bool] = False  # α is a fraction of a step that the method works out
    uses_curvature: ClassVar[bool] = False  # so it seeks any point of zero slope, high or low
    adaptive: ClassVar[bool] = False  # it divides by the gradient's size, so α is a distance
    few_steps: ClassVar[bool] = False  # its steps are costly, and few of them are needed
    follows_gradient: ClassVar[bool] = False  # its direction is the gradient itself

    def __init__(self, objective: Objective, settings: Settings) -> None:
        self.objective, self.settings = objective, settings.completed()
        self.size = len(objective.names)

    def for_loop(self) -> tuple[Direction, Memory, Correction | None]:
        """Its direction, its first memory, and anything that must be done after each step."""
        zeros = tuple(np.zeros(self.size) for _ in self.remembers)
        offered = {name: getattr(self.objective, name) for name in ASKED_OF_THE_OBJECTIVE}
        return bound(self.direction, self.settings, **offered), zeros, self.correction()

    def correction(self) -> Correction | None:
        if self.objective.kinks is None or self.gain is None:
            return None
        return partial(shrink, kinks=self.objective.kinks, gain=bound(self.gain, self.settings))

    @property
    def inertia(self) -> float:
        """The share of its velocity that it keeps."""
        return float(self.settings.beta) if self.uses("beta") else 0.0

    @classmethod
    def refusal(cls, objective: Objective) -> str | None:
        """Why the method cannot be used on this objective."""
        if cls.uses_curvature and not objective.has_hessian:
            why = (
                "The method ({method}) needs the Hessian, which gdtui does not find for this loss."
            )
            if objective.convex and objective.smooth:
                why = "The method ({method}) has a limit of {most:,} parameters."
        elif objective.kinks is not None and cls.gain is None:
            why = "The method ({method}) needs a smooth loss, and --l1 gives it corners."
        elif objective.kinks is not None and cls.uses_curvature and not objective.convex:
            why = "With --l1, the method ({method}) needs a loss that is known to be convex."
        else:
            return None
        title = next(METHODS.title(name) for name in METHODS if METHODS[name] is cls)
        return f"{why.format(method=title, most=MAX_PARAMETERS)} Gradient descent does not."

    def work(self, rows: int) -> int:
        """Multiply-adds for one step as a textbook would take it, not as gdtui does."""
        return (rows + len(self.remembers)) * self.size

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
        """For an adaptive method: an α, and perhaps a decay, for a minimum about this far away."""
        if self.adaptive:
            return {"alpha": 0.1 * distance, "decay": 0.001}
        return {"alpha": 1.0}
