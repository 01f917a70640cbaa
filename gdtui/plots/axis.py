"""Limits and round ticks. A vertical axis snaps outwards, so it moves in jumps."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.text import num, scientific

_LARGEST = 1e306
_SMALLEST = 1e-300


@dataclass(frozen=True)
class Axis:
    """On a logarithmic axis, `low`, `high` and the ticks' places are powers of ten."""

    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    log: bool = False

    @quiet
    def share(self, values: Vector) -> Vector:
        """How far along the axis each value lies, from 0 to 1. Zero lies on a log axis's floor."""
        if self.log:
            values = np.where(values == 0, self.low, np.log10(values))
        shares: Vector = (values - self.low) / (self.high - self.low)
        return shares

    def value(self, share: float) -> float:
        place = self.low + share * (self.high - self.low)
        return 10.0 ** min(place, 308) if self.log else place


def _round_above(rough: float, sizes: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    decade = 10.0 ** math.floor(math.log10(rough))
    return min(size * decade for size in sizes if size * decade >= rough * (1 - 1e-9))


def _label(value: float, gap: float) -> str:
    digits = math.floor(math.log10(max(abs(value), gap))) - math.floor(math.log10(gap)) + 1
    plain, brief = num(value, max(digits, 5)), scientific(value, digits)
    return brief if len(plain.lstrip("-")) > 5 and len(brief) < len(plain) else plain


def _apart(low: float, high: float) -> tuple[float, float]:
    low, high = (min(max(edge, -_LARGEST), _LARGEST) for edge in (low, high))
    if high - low > max(1e-13 * abs(high), _SMALLEST):
        return low, high
    margin = abs(high) / 10 if abs(high) > _SMALLEST * 100 else 1.0
    return low - margin, high + margin


def _multiples(gap: float, low: float, high: float) -> list[float]:
    first, last = math.ceil(low / gap - 1e-6), math.floor(high / gap + 1e-6)
    return [k * gap for k in range(first, last + 1)]


@lru_cache(maxsize=64)
def linear(low: float, high: float, gaps: int) -> Axis:
    """Exactly these limits, with up to `gaps` intervals between ticks."""
    low, high = _apart(low, high)
    gap = _round_above((high - low) / max(gaps, 2))
    while len(places := _multiples(gap, low, high)) < 2:
        gap = _round_above(gap / 2.6)
    return Axis(low, high, tuple((place, _label(place, gap)) for place in places))


def _on_rows(low: float, high: float, rows: int, least_gap: float) -> tuple[float, float, float]:
    """The tightest limits, and the gap, that put a round tick on every so many rows."""
    fits = []
    for apart in range(min(2 + rows // 14, rows - 1), rows):
        gap = _round_above(max((high - low) * apart / (rows - 1), least_gap))
        # Rounding the bottom down can push the top out; the next gap up then holds both.
        for _ in range(3):
            row = gap / apart
            bottom = math.floor(low / row + 1e-6) * row
            if (top := bottom + row * (rows - 1)) >= high - 1e-6 * row:
                few_ticks = len(_multiples(gap, bottom, top)) < 2 + (rows > 7)
                fits.append((few_ticks, top - bottom, bottom, top, gap))
                break
            gap = _round_above(gap * 1.5)
    return min(fits)[2:] if fits else (low, high, _round_above(high - low))


def fitted(low: float, high: float, rows: int) -> Axis:
    """A vertical axis with exactly these limits. Each tick stands on its nearest row."""
    return linear(low, high, min(max(rows // 3, 4), 10))


@lru_cache(maxsize=64)
def upright(low: float, high: float, rows: int) -> Axis:
    """A vertical axis that holds these limits, with its ticks evenly spaced."""
    low, high, gap = _on_rows(*_apart(low, high), rows, _SMALLEST)
    ticks = tuple((place, _label(place, gap)) for place in _multiples(gap, low, high))
    return Axis(low, high, ticks)


@lru_cache(maxsize=64)
def logarithmic(low: float, high: float, rows: int) -> Axis:
    first = math.floor(math.log10(max(low, 5e-324)) + 1e-9)
    last = max(math.ceil(math.log10(max(high, 5e-324)) - 1e-9), first + 1)
    if last - first <= min((rows - 1) // 2, 10):
        return decades(first, last)
    # Upside down, so that the top holds still while a falling loss pushes the bottom.
    top, bottom, gap = _on_rows(-last, -first, rows, 1)
    return decades(-bottom, -top, gap)


def decades(low: float, high: float, gap: float = 1) -> Axis:
    powers = map(round, _multiples(gap, low, high))
    ticks = tuple((k, num(10.0**k) if -2 <= k <= 3 else f"1e{k}") for k in powers)
    return Axis(low, high, ticks, log=True)


@lru_cache(maxsize=64)
def _steps_to(high: int, gaps: int) -> Axis:
    fits = [high // parts for parts in (10, 6, 5, 4, 3, 2, 1) if parts <= gaps and not high % parts]
    gap = next((gap for gap in fits if _round_above(gap) == gap), high)
    labels = {k: _label(k, gap) for k in range(0, high + 1, gap)}
    return Axis(0, high, tuple(labels.items()))


def steps(last: int, gaps: int) -> Axis:
    """Whole numbers from 0, with room to spare."""
    return _steps_to(round(_round_above(max(last, 10), (1, 2, 3, 5, 10))), max(gaps, 1))
