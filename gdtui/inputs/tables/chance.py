"""Whether a row holds sums or other statistics, and how easily chance would do that."""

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
_MISMATCH = 30  # how much one cell that does not match counts against its row


class Chances:
    """That ordinary rows would match as well as some rows of a table do. Infinite for no match.

    A place is an index among those rows.
    """

    def __init__(self, columns: Sequence[Vector], rows: Places) -> None:
        def at(chosen: Places) -> Vector:
            return np.column_stack([column[chosen] for column in columns])

        self.values = at(rows)
        self._centre, spread, self._unit = np.array([*map(_usual, columns)]).T
        self._spread = np.maximum(spread, self._unit / 2)
        self._independence = _independence(columns)
        self._own_unit = _last_digit(self.values)
        self._shown = np.minimum(self._own_unit, 1) / 2
        # Small whole numbers are counts, which no rounding has made.
        are_counts = (self._unit >= 1) & (np.abs(self._centre) < _LARGEST_COUNT * self._unit)
        self._rounding = np.where(are_counts, 0, _ROUNDING * self._unit)
        # A row that repeats the last one, or steps or grows on evenly, shows nothing by matching.
        last, before = at(rows - 1), at(rows - 2)
        foreseen = (last, 2 * last - before, last * last / before)
        in_series = np.logical_or.reduce(np.isclose(self.values, foreseen, 1e-9, 0))
        recurs = np.column_stack([_share_alike(column, rows) for column in columns])
        # Nor does the centre of an experiment whose settings are either low or high.
        is_centre = np.column_stack([_is_between_two_levels(column, rows) for column in columns])
        self._least = np.where(in_series | is_centre | (self.values == 0), 1, recurs)

    def of_sums(self, places: Places, total: Vector, count: Vector) -> Vector:
        """Each cell may be the sum or the mean of `count` values."""
        values, shown = self.values[places], self._shown[places]
        slack = self._rounding * np.sqrt(count) + 1e-9 * np.abs(total)
        off_sum, off_mean = np.abs(values - total), np.abs(values - total / count)
        is_sum, is_mean = off_sum <= shown + slack, off_mean <= shown + slack / count
        matches = (is_sum | is_mean) & (count > 0)
        chance = self._of_matches(places, np.fmin(off_sum, off_mean), matches)

        # Among amounts of one sign, a real row is seldom as large as several others together.
        one_sign = np.abs(self._centre) > self._spread
        is_far = np.abs(values - self._centre) > _FAR * self._spread
        towers = is_sum & (self._least[places] < 1) & one_sign & is_far
        seldom = np.take(_SELDOM, np.where(towers, count, 0).max(axis=1).astype(int), mode="clip")
        chance *= seldom
        return chance

    def of_statistics(self, places: Places, statistics: Vector) -> Vector:
        """Each row of `statistics` explains only the row that matches it best."""
        tried, expected = np.repeat(places, len(statistics)), np.tile(statistics, (len(places), 1))
        off = np.abs(self.values[tried] - expected)
        chances = self._of_matches(tried, off, off <= self._shown[tried] + 1e-9 * np.abs(expected))
        chances = chances.reshape(len(places), -1)
        is_best = np.arange(len(places))[:, None] == chances.argmin(axis=0)
        least: Vector = np.where(is_best, chances, np.inf).min(axis=1)
        return least

    def _of_matches(self, places: Places, off: Vector, matches: NDArray[np.bool_]) -> Vector:
        values = self.values[places]
        width = 2 * off + np.minimum(self._own_unit[places], self._unit)
        # Cauchy's density, whose long tails allow for real rows far larger than the others.
        distance = (values - self._centre) / self._spread
        each = np.clip(width / (np.pi * self._spread * (1 + distance**2)), self._least[places], 1)
        each = np.where(matches, each, 1)

        filled, matched = (~np.isnan(values)).sum(axis=1), matches.sum(axis=1)
        best = each.min(axis=1).clip(1e-15)
        chance = best * np.minimum(each.prod(axis=1) / best, 1) ** self._independence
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


def _glance(column: Vector) -> Vector:
    """Some of its values, in order."""
    some = column[:: 1 + len(column) // _GLANCE]
    return np.sort(some[np.isfinite(some)])


def _is_between_two_levels(column: Vector, rows: Places) -> NDArray[np.bool_]:
    levels, counts = np.unique_counts(_glance(column))
    if len(levels) != 3 or counts.sum() <= len(levels) + 1:
        return np.zeros(len(rows), bool)
    return np.asarray(np.isclose(column[rows], (levels.min() + levels.max()) / 2))


def _share_alike(column: Vector, rows: Places) -> Vector:
    """The share of the other rows that have the same value, less one that it may be taken from."""
    values, own = _glance(column), column[rows]
    alike = np.searchsorted(values, own, "right") - np.searchsorted(values, own, "left")
    return np.maximum(alike - 2, 0) / max(len(values), 1)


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
