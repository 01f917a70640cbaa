"""The functions that a hidden unit applies to its weighted sum."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdtui.engine.linalg.arrays import Vector
from gdtui.engine.models.logistic import sigmoid


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Vector], Vector]
    slope: Callable[[Vector], Vector]  # from the unit's output a, which is already at hand
    steepest: float  # the largest slope that it has
    bounded: bool  # it levels off at both ends; if not, it is exactly level on one side
    code: tuple[str, str]  # `apply` and `slope` as Python


ACTIVATIONS = {
    "tanh": Activation(np.tanh, lambda a: 1 - a * a, 1.0, True, ("np.tanh(z)", "1 - a * a")),
    "relu": Activation(
        lambda z: np.maximum(z, 0.0), np.sign, 1.0, False, ("np.maximum(z, 0)", "(a > 0) * 1.0")
    ),
    "sigmoid": Activation(
        sigmoid, lambda a: a * (1 - a), 0.25, True, ("1 / (1 + np.exp(-z))", "a * (1 - a)")
    ),
}
