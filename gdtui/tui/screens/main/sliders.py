"""The sliders for α and β: a value as a place on a track, and a place as a value."""

import math
from dataclasses import dataclass
from itertools import groupby

from gdtui.text import num
from gdtui.text.lines import Line, fit, width_of
from gdtui.text.palette import FAINT, ORANGE, RATE, TEAL, VIOLET

# How far along the track the limit of α stands. A cube root spreads the rates below it.
_LIMIT_AT = 0.75
_DECADES = 4
_MOST_BETA = 0.99
_LONGEST_TRACK = 60


def is_on_track(alpha: float, middle: float) -> bool:
    return abs(math.log10(alpha) - math.log10(middle)) <= _DECADES / 2 + 0.1


@dataclass(frozen=True)
class Slider:
    """A track with a knob, between a symbol and a note. This one runs from 0 to 0.99."""

    name: str
    value: float
    width: int
    symbol = "β"
    colour = VIOLET

    def share(self, value: float) -> float:
        return value / _MOST_BETA

    def value_of(self, share: float) -> float:
        return round(share * _MOST_BETA, 2)

    def cell_style(self, cell: int) -> tuple[str, str]:
        return ("━", self.colour) if cell < self._cell(self.value) else ("─", FAINT)

    def note(self) -> Line:
        return [(num(self.value, 3), self.colour)]

    @property
    def _left(self) -> int:
        return width_of([(self.symbol + " ", "")])

    @property
    def cells(self) -> int:
        return max(min(self.width - self._left - len(" limit 0.00123"), _LONGEST_TRACK), 4)

    def _cell(self, value: float) -> int:
        return round(min(max(self.share(value), 0), 1) * (self.cells - 1))

    def knob(self) -> int:
        return self._cell(self.value)

    def value_at(self, column: int) -> float:
        return self.value_of(min(max((column - self._left) / (self.cells - 1), 0), 1))

    def line(self) -> Line:
        track = [self.cell_style(cell) for cell in range(self.cells)]
        track[self.knob()] = ("●", f"bold {self.colour}")
        runs = [(mark * len(list(run)), style) for (mark, style), run in groupby(track)]
        return fit([(self.symbol + " ", self.colour), *runs, (" ", ""), *self.note()], self.width)


@dataclass(frozen=True)
class RateSlider(Slider):
    """Without a limit to show, the track is a log scale about `middle`, which hints at nothing."""

    middle: float
    limit: float | None
    symbol = "α"
    colour = RATE

    def share(self, value: float) -> float:
        if self.limit:
            return _LIMIT_AT * math.cbrt(value / self.limit)
        return 0.5 + (math.log10(value) - math.log10(self.middle)) / _DECADES

    def value_of(self, share: float) -> float:
        if self.limit:
            value = self.limit * (max(share, 0.02) / _LIMIT_AT) ** 3
        else:
            value = self.middle * 10 ** ((share - 0.5) * _DECADES)
        return float(f"{value:.2g}")

    def knob(self) -> int:
        """It covers the limit's mark only when α is the limit."""
        cell, limit = self._cell(self.value), self.limit
        if limit and cell == self._cell(limit) and not math.isclose(self.value, limit):
            return min(cell + (1 if self.value > limit else -1), self.cells - 1)
        return cell

    def cell_style(self, cell: int) -> tuple[str, str]:
        if not self.limit:
            return super().cell_style(cell)
        mark = self._cell(self.limit)
        return ("━", TEAL) if cell < mark else ("┃", "bold") if cell == mark else ("─", ORANGE)

    def note(self) -> Line:
        return [(f"limit {num(self.limit, 3)}", FAINT)] if self.limit else super().note()
