"""What a rule reports."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.program import Place
from gdtui.text import num


@dataclass(frozen=True)
class Cure:
    """A change that was tried in a replay, and the program's loss under it."""

    label: str
    curve: LossCurve


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    is_right: bool | None = None


@dataclass(frozen=True)
class Comparison:
    title: str
    heads: Sequence[str]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Conclusion:
    code: str | None  # None for a sound descent
    headline: str
    message: str
    place: Place | None = None
    cure: Cure | None = None
    table: Comparison | None = None

    @property
    def is_fault(self) -> bool:
        return self.code not in (None, "unknown")


def capitalised(words: str) -> str:
    """Unlike str.capitalize, it leaves the names of files and variables as they are."""
    return words[0].upper() + words[1:]


def short(value: float, digits: int = 3) -> str:
    # Rounding twice keeps a measured 33.2500001 and an exact 33.25 the same.
    return "NaN" if math.isnan(value) else num(float(f"{value:.7g}"), digits)
