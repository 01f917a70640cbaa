"""Whether a row holds the sums or means of rows above it, and how easily chance would do that."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector

Places = NDArray[np.intp]

_GLANCE = 1_000  # rows that show what a column's values are like
_MOST_DECIMALS, _MOST_ZEROS = 12, 3
_ROUNDING = 0.75  # of a last digit, for the root of each rounded value that went into a sum
_LARGEST_COUNT = 30
_FAR = 1.5  # spreads from the median
_SELDOM = (1, 1, 1, 0.05, 0.01)  # by the number of rows in a sum
_MISMATCH = 30  # how much one cell that is neither a sum nor a mean counts against its row


class Sums:
    """Running totals at some rows of a table. A place is an index among those rows."""

    def __init__(self, columns: Sequence[Vector], rows: Places) -> None:
        def at(chosen: Places) -> Vector:
            return np.column_stack([column[chosen] for column in columns])

        self._values = at(rows)
        self._totals = np.stack([_running(column, rows) for column in columns], axis=-1)
        self._left_out = np.zeros_like(self._totals[0])
        self._openings: dict[int, Vector] = {-1: self._left_out}

        self._centre, spread, self._unit = np.array([*map(_usual, columns)]).T
        self._spread = np.maximum(spread, self._unit / 2)
        self._independence = _independence(columns)
        self._recurs = np.column_stack([_share_alike(column, rows) for column in columns])
        self._own_unit = _last_digit(self._values)
        # Small whole numbers are counts, which no rounding has made.
        are_counts = (self._unit >= 1) & (np.abs(self._centre) < _LARGEST_COUNT * self._unit)
        self._rounding = np.where(are_counts, 0, _ROUNDING * self._unit)
        last, before = at(rows - 1), at(rows - 2)
        # A row that repeats the last one, or steps or grows on evenly, shows nothing by matching.
        foreseen = (last, 2 * last - before, last * last / before)
        self._in_series = np.logical_or.reduce(np.isclose(self._values, foreseen, 1e-9, 0))

    def restart(self) -> None:
        self._left_out = self._openings[-1]
        self._openings = {-1: self._left_out}

    def leave_out(self, place: int) -> None:
        """This row is a summary, so later sums do not include it."""
        self._openings[place] = self._totals[place] - self._left_out
        values = self._values[place]
        known = np.isfinite(values)
        self._left_out = self._left_out + np.array([np.where(known, values, 0), known])

    def after_summary(self, place: int) -> Vector:
        """The totals from which a group starts. Place -1 is the top of the table."""
        return self._openings[place]

    def chance(self, places: Places, openings: Vector) -> Vector:
        """That an ordinary row would match its group as well. Infinite if it does not match."""
        group = self._totals[places] - self._left_out - openings
        total, count = group[:, 0], group[:, 1]
        values, own_unit = self._values[places], self._own_unit[places]
        slack = self._rounding * np.sqrt(count) + 1e-12 * np.abs(self._totals[places, 0])
        off_sum, off_mean = np.abs(values - total), np.abs(values - total / count)
        shown = np.minimum(own_unit, 1) / 2
        is_sum, is_mean = off_sum <= shown + slack, off_mean <= shown + slack / count
        matches = (is_sum | is_mean) & (count > 0)

        width = 2 * np.fmin(off_sum, off_mean) + np.minimum(own_unit, self._unit)
        # Cauchy's density, whose long tails allow for real rows far larger than the others.
        distance = (values - self._centre) / self._spread
        each = np.clip(width / (np.pi * self._spread * (1 + distance**2)), self._recurs[places], 1)
        each = np.where(matches & ~self._in_series[places] & (values != 0), each, 1)

        filled, matched = (~np.isnan(values)).sum(axis=1), matches.sum(axis=1)
        best = each.min(axis=1).clip(1e-15)
        chance = best * np.minimum(each.prod(axis=1) / best, 1) ** self._independence
        # Among amounts of one sign, a real row is seldom as large as several others together.
        one_sign = np.abs(self._centre) > self._spread
        towers = is_sum & (each < 1) & one_sign & (np.abs(distance) > _FAR)
        seldom = np.take(_SELDOM, np.where(towers, count, 0).max(axis=1).astype(int), mode="clip")
        chance *= np.where(matched == filled, seldom, np.sqrt(seldom))
        chance *= (_MISMATCH * filled.astype(float)) ** (filled - matched)
        return np.where((2 * matched >= filled) & (matched > 0), chance, np.inf)


def independent(columns: Sequence[Vector]) -> list[Vector]:
    """Of columns that are one another in other units, the coarsest: they match or fail together."""
    _, spreads, units = np.array([*map(_usual, columns)]).T
    columns = [columns[at] for at in np.argsort(spreads / units)]
    step = 1 + len(columns[0]) // _GLANCE
    glance = np.nan_to_num([column[::-step] for column in columns])
    alike = np.abs(np.atleast_2d(np.corrcoef(glance))) > 1 - 1e-12
    return [column for at, column in enumerate(columns) if not alike[at, :at].any()]


def _independence(columns: Sequence[Vector]) -> float:
    """From 1 down to 0 for columns that rise together, so that one match makes the next likely."""
    step = 1 + len(columns[0]) // _GLANCE
    ranks = [np.searchsorted(_glance(column), column[::step]) for column in columns]
    pairs = np.atleast_2d(np.corrcoef(ranks))[np.triu_indices(len(columns), 1)]
    return float(1 - np.sum(np.nan_to_num(pairs) ** 2) / max(len(pairs), 1))


def _running(column: Vector, rows: Places) -> Vector:
    """The sum and the count of the values above each row."""
    known = np.isfinite(column)
    edges = np.concatenate([[0], rows])
    if known.all():
        return np.column_stack([np.add.reduceat(column, edges)[:-1].cumsum(), rows])
    parts = (np.where(known, column, 0), known)
    return np.column_stack([np.add.reduceat(p, edges, dtype=float)[:-1].cumsum() for p in parts])


def _glance(column: Vector) -> Vector:
    """Some of its values, in order."""
    some = column[:: 1 + len(column) // _GLANCE]
    return np.sort(some[np.isfinite(some)])


def _share_alike(column: Vector, rows: Places) -> Vector:
    """The share of the other rows that have the same value as each of these."""
    values, own = _glance(column), column[rows]
    alike = np.searchsorted(values, own, "right") - np.searchsorted(values, own, "left")
    return np.maximum(alike - 1, 0) / max(len(values), 1)


def _usual(column: Vector) -> tuple[float, float, float]:
    """Its median, half of the distance between its quartiles, and the size of its last digit."""
    values = _glance(column)
    if not len(values):
        return 0.0, 1.0, 1.0
    ranks = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
    low, middle, high = np.interp(ranks, np.arange(len(values)), values)
    units = np.sort(_last_digit(values[values != 0]))
    return middle, (high - low) / 2, units[len(units) // 3] if len(units) else 1.0


def _last_digit(values: Vector) -> Vector:
    """0.01 for 3.25, and 100 for 700."""
    units = np.full(values.shape, 10.0**-_MOST_DECIMALS)
    for decimals in reversed(range(-_MOST_ZEROS, _MOST_DECIMALS)):
        units[np.round(values, decimals) == values] = 10.0**-decimals
    return units
