"""Numbers as people read and type them."""

import math
import re
from collections.abc import Iterable

from gdtui.common.errors import InputError

_DECIMAL = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_AS_TYPED = str.maketrans("−－＋．／", "--+./")
_TYPED = re.compile(rf"({_DECIMAL})(?:\s*([/*×])\s*({_DECIMAL}))?")


def _tidy_exponent(digits: str) -> str:
    mantissa, _, exponent = digits.partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def num(value: float, digits: int = 6) -> str:
    """`digits` significant figures, without noise: 0.1, 1.26552, 2e-5, 1412, ∞."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 10**digits <= abs(value) + 0.5 < 1e6:
        return f"{value:.0f}"
    return _tidy_exponent(f"{value + 0.0:.{digits}g}")


def scientific(value: float, digits: int) -> str:
    """Always with an exponent: 2e3, 1.5e-4."""
    return _tidy_exponent(re.sub(r"\.?0*e", "e", f"{value:#.{digits - 1}e}"))


def exact(value: float) -> str:
    """The shortest digits that read back as the same float."""
    return _tidy_exponent(repr(float(value) + 0.0)).removesuffix(".0")


def vector(values: Iterable[float], digits: int = 4) -> str:
    parts = [num(value, digits) for value in values]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def as_list(names: Iterable[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b, c and 5 more"."""
    *others, last = list(names) or [""]
    if len(others) >= most:
        others, last = others[: most - 1], f"{len(others) - most + 2:,} more"
    return f"{', '.join(others)} and {last}" if others else last


def read_number(typed: str) -> float:
    """A finite number written as 0.05, .05, 5e-2, 1/20 or 5*0.01."""
    match = _TYPED.fullmatch(typed.strip().translate(_AS_TYPED))
    if not match:
        raise InputError(f"'{typed}' is not a number. Write it like 0.05, 5e-2 or 1/20.")
    top, bottom = float(match[1]), float(match[3] or 1)
    if match[2] in ("*", "×"):
        top, bottom = top * bottom, 1.0
    if bottom == 0 or not math.isfinite(top / bottom):
        raise InputError(f"'{typed}' is not a finite number.")
    return top / bottom
