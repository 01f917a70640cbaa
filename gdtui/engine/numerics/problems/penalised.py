"""The penalties that a fit's settings ask for, and the weights that they apply to."""

import numpy as np

from gdtui.engine.core.arrays import Mask, Vector
from gdtui.engine.core.models.model import Model
from gdtui.engine.core.penalties.penalty import Penalty
from gdtui.settings import Settings
from gdtui.settings.parts import PENALTIES


def penalised_weights(model: Model, intercept: bool) -> Mask:
    """Every parameter but the biases."""
    penalised = np.ones(model.size, dtype=bool)
    for layer in model.layers(penalised):
        layer[:, 0] = not intercept
    return penalised


def penalties_in(settings: Settings, penalised: Mask) -> tuple[Penalty, ...]:
    strengths = {name: getattr(settings, name) for name in PENALTIES}
    return tuple(PENALTIES[name](value, penalised) for name, value in strengths.items() if value)


def total(parts: list[Vector]) -> Vector | None:
    """Their sum, or None if that is all zeros."""
    summed: Vector = np.sum(parts, axis=0)
    return summed if summed.any() else None
