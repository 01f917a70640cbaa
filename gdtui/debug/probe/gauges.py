"""The standard losses of a prediction and its target, for programs that compute none."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

from . import values

_LEAST_CHANCE = 1e-300


def _total(value: Any) -> float:
    return value if type(value) is float else float(value.sum())


def _log(chance: Any) -> Any:
    """NaN for what is no probability."""
    if type(chance) is float:
        return math.log(chance + _LEAST_CHANCE) if 0 <= chance <= 1 else math.nan
    return sys.modules["numpy"].log(chance + _LEAST_CHANCE) if chance.max() <= 1 else math.nan


def _squares(left: Any, right: Any) -> Any:
    difference = left - right
    return difference * difference


def _classes(chance: Any, target: Any) -> Any:
    return -target * _log(chance)


def _two_classes(chance: Any, target: Any) -> Any:
    return -target * _log(chance) - (1 - target) * _log(1 - chance)


# Each takes the two sides of a difference. "left" and "right" show which side is the prediction.
MEASURES: dict[str, Callable[[Any, Any], Any]] = {
    "left": lambda left, right: left * left + left,
    "right": lambda left, right: right * right + right,
    "squares": _squares,
    "absolute": lambda left, right: abs(left - right),
    "left two classes": _two_classes,
    "right two classes": lambda left, right: _two_classes(right, left),
    "left hinge": lambda left, right: (right - left) * (left < right),
    "left classes": _classes,
    "right classes": lambda left, right: _classes(right, left),
}


def _as_array(value: Any) -> Any:
    """numpy lets a list be taken from an array."""
    numpy = sys.modules.get("numpy")
    return numpy.asarray(value) if numpy and type(value) is list else value


def measured(measure: str, left: Any, right: Any) -> float | None:
    try:
        left, right = (values.copied(values.unwrapped(_as_array(each))) for each in (left, right))
        return None if left is None or right is None else _total(MEASURES[measure](left, right))
    except ValueError:  # The program is about to raise this itself.
        return None
