"""A bowl's curvatures, which decide the rates that work and how long they take."""

from dataclasses import dataclass

import numpy as np

from gdtui.engine.core.arrays import Vector


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A Hessian's eigenvalues, ascending and without its zeros, and their directions."""

    curvatures: Vector
    directions: Vector  # one a column

    @property
    def steepest(self) -> float:
        return float(self.curvatures.max(initial=0.0))

    @property
    def gentlest(self) -> float:
        return float(self.curvatures[0]) if len(self.curvatures) else 0.0

    @property
    def is_bowl(self) -> bool:
        return self.gentlest > 0 and self.steepest < np.inf

    @property
    def limit(self) -> float | None:
        limit = 2 / self.steepest if self.steepest > 0 else 0.0
        return limit if 0 < limit < np.inf else None

    @property
    def best_rate(self) -> float | None:
        return 2 / (self.steepest + self.gentlest) if self.is_bowl else None

    @property
    def condition(self) -> float | None:
        return self.steepest / self.gentlest if self.is_bowl else None
