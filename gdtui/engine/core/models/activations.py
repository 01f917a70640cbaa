"""The functions that a hidden unit applies to its weighted sum."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.models.logistic import sigmoid


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Vector], Vector]
    slope: Callable[[Vector], Vector]  # from the unit's output a, which is already at hand
    code: tuple[str, str]  # `apply` and `slope` as Python
    steepest: float = 1.0  # the largest slope that it has
    gain: float = 1.0  # the size of the starting weights that keeps a signal's size through it
    rate: float = 1.0  # a learning rate that suits a small classifier
    bounded: bool = True  # it levels off at both ends; if not, it is exactly level on one side


ACTIVATIONS = {
    "tanh": Activation(
        np.tanh,
        lambda a: 1 - a * a,
        code=("np.tanh(z)", "1 - a * a"),
    ),
    "relu": Activation(
        lambda z: np.maximum(z, 0.0),
        np.sign,
        code=("np.maximum(z, 0)", "a > 0"),
        gain=2**0.5,
        rate=0.5,
        bounded=False,
    ),
    "sigmoid": Activation(
        sigmoid,
        lambda a: a * (1 - a),
        code=("1 / (1 + np.exp(-z))", "a * (1 - a)"),
        steepest=0.25,
        gain=4.0,
        rate=4.0,
    ),
}
