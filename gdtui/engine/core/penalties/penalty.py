"""What every penalty offers. Its name is also the setting that holds its strength, λ."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from gdtui.engine.core.arrays import Mask, Vector


class Penalty(ABC):
    """A sum over the weights of a parabola and a kink at zero, either of which may be absent."""

    name: ClassVar[str]
    formula: ClassVar[str]
    code: ClassVar[tuple[str, ...]]  # lines of Python that add it to `loss` and `gradient`

    def __init__(self, strength: float, penalised: Mask) -> None:
        self.strength = strength
        self.strengths: Vector = strength * penalised.astype(float)  # 0 for an intercept
        self.curvatures = np.zeros(len(penalised))  # the smooth part's gradient is curvatures·w
        self.kinks = np.zeros(len(penalised))  # the slope on either side of zero

    @abstractmethod
    def value(self, points: Vector) -> Any:
        """At one point, or at each row of many."""
