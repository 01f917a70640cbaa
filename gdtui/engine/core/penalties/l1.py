"""Lasso: it pulls every weight towards zero equally hard, so some reach exactly zero."""

from typing import Any

import numpy as np

from gdtui.engine.core.arrays import Mask, Vector
from gdtui.engine.core.penalties.penalty import Penalty


class Lasso(Penalty):
    name = "l1"
    formula = "λΣ|w|"
    code = ("loss += L1 @ np.abs(w)  # it has no slope at 0, so the step shrinks w instead",)

    def __init__(self, strength: float, penalised: Mask) -> None:
        super().__init__(strength, penalised)
        self.kinks = self.strengths

    def value(self, points: Vector) -> Any:
        return np.abs(points).dot(self.strengths)
