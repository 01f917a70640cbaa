"""The operations of a formula that numpy lacks. `--code` prints these, so each stands alone."""

from typing import Any

import numpy as np


def nonzero(x: Any) -> Any:
    """Makes 1/0 and log(0) undefined, where numpy would make them infinite."""
    return np.where(x == 0, np.nan, x) if x.ndim else x or np.float64("nan")


def any_power(base: Any, exponent: Any) -> Any:
    # numpy takes NaN^0 and 1^NaN to be 1, which would hide a hole in the domain.
    hole = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
    return np.where(hole, np.nan, base**exponent)[()]


def even_power(base: Any, exponent: Any) -> Any:
    return abs(base) ** exponent


def odd_power(base: Any, exponent: Any) -> Any:
    return np.copysign(abs(base) ** exponent, base)


def sech(x: Any) -> Any:
    return 1 / np.cosh(x)


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def softplus(x: Any) -> Any:
    return np.logaddexp(0, x)


def relu(x: Any) -> Any:
    return np.maximum(x, 0)


def step(x: Any) -> Any:
    return np.heaviside(x, 0)
