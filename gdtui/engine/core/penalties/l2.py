"""Ridge: it pulls each weight towards zero in proportion to its size."""

from typing import Any

from gdtui.engine.core.arrays import Mask, Vector
from gdtui.engine.core.penalties.penalty import Penalty


class Ridge(Penalty):
    name = "l2"
    formula = "λΣw²"
    code = ("loss += L2 @ w**2", "gradient += 2 * L2 * w")

    def __init__(self, strength: float, penalised: Mask) -> None:
        super().__init__(strength, penalised)
        self.curvatures = 2 * self.strengths

    def value(self, points: Vector) -> Any:
        return (points * self.strengths * points).sum(axis=-1)
