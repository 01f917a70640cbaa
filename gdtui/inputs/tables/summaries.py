"""Totals, subtotals and averages, told by their arithmetic and their place, in any language.

A summary is set apart and matches rows above it. The less clearly it is set apart, and the more
rows there are like it, the better the match must be.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector, quiet
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.set_apart import set_apart
from gdtui.inputs.tables.sums import Places, Sums, independent

# The largest chance of a coincidence that is accepted, for a whole table.
_IF_CLEAR, _IF_ONLY_NAMED, _AS_A_CHAIN = 0.03, 1e-3, 1e-3
_AS_A_LINK = 0.3  # for one row of a chain
_FOR_EACH_LINK = 10  # or many poor matches would add up to a good chain
_A_HABIT, _LEEWAY = 5, 1_000  # summaries, and times their chance
_MOST_COLUMNS = 16
_FIRST_LOOK, _LAST_ROWS = 500, 5  # rows
_TOWERING = 50  # times the mean size of a column's values
_GROUPS_IN_A_TOTAL = 40  # the most that a subtotal of subtotals is looked for over
_FIRST_WINDOW, _LARGEST_WINDOW = 32, 8_192  # rows


@quiet
def find_summaries(columns: Sequence[Column], breaks: Sequence[int], rows: int) -> Places:
    """Their rows, in order. `breaks` are the rows that follow an empty one."""
    marked, clear = set_apart(columns, breaks, rows)
    marked[0] = False
    amounts = [column.values for column in columns if column.numeric][-_MOST_COLUMNS:]
    if not (amounts and marked.any()):
        return np.empty(0, np.intp)
    amounts = independent(amounts)
    likely, every = _likely(amounts, marked, clear), np.flatnonzero(marked)
    found = _Search(amounts, likely, marked, clear).summaries()
    if len(likely) < len(every) and (found < rows - _LAST_ROWS).any():
        return _Search(amounts, every, marked, clear).summaries()
    return found


def _likely(amounts: list[Vector], marked: NDArray[np.bool_], clear: NDArray[np.bool_]) -> Places:
    """The few rows of a long table among which its first summary must be, if it has any."""
    likely = np.zeros(len(marked), bool)
    likely[-_LAST_ROWS:] = True
    for rows in (marked, clear):
        likely[np.flatnonzero(rows)[:_FIRST_LOOK]] = True
    for column in amounts:
        usual = np.abs(np.nan_to_num(column[:_FIRST_LOOK])).mean()
        likely[np.flatnonzero(np.abs(column) > _TOWERING * usual)[:_FIRST_LOOK]] = True
    return np.flatnonzero(likely & marked)


class _Search:
    """Goes down some of the marked rows. Each summary that it finds starts a new group."""

    def __init__(
        self,
        amounts: list[Vector],
        rows: Places,
        marked: NDArray[np.bool_],
        clear: NDArray[np.bool_],
    ) -> None:
        self._sums, self._rows, self._clear = Sums(amounts, rows), rows, clear[rows]
        self._last_row = len(marked) - 1
        rivals = np.where(self._clear, np.count_nonzero(clear), np.count_nonzero(marked))
        rivals[rows == self._last_row] = 1
        self._alone = np.where(self._clear, _IF_CLEAR, _IF_ONLY_NAMED) / rivals

    def summaries(self) -> Places:
        """Rows that prove little alone count together, if they chain on to the table's end."""
        sure, _ = self._chain(np.zeros(len(self._rows), bool))
        if self._last_row in sure or self._rows[-1] != self._last_row:
            return sure
        for links in (self._clear, np.ones(len(self._rows), bool)):
            found, chance = self._chain(links)
            if self._last_row in found and chance < _AS_A_CHAIN:
                return found
        return sure

    def _chain(self, links: NDArray[np.bool_]) -> tuple[Places, float]:
        """The summaries, and the chance of them all. `links` are believed on little evidence."""
        self._sums.restart()
        found, chance_of_all, usual = [-1], 1.0, 0.0
        proofs: list[float] = []
        start, size = 0, _FIRST_WINDOW
        while start < len(self._rows):
            places = np.arange(start, min(start + size, len(self._rows)))
            chances = self._chances(places, found)
            tried = chances * np.where(self._clear[places], 1, places - found[-1])
            # The subtotal of a single row only repeats it.
            top = self._rows[found[-1]] + 1 if found[1:] else 0
            repeats = (self._rows[places] == top + 1) & (chances <= 1)
            is_link = (tried < _AS_A_LINK) | repeats | (self._clear[places] & (chances <= 1))
            is_sure = chances < np.maximum(self._alone[places], usual)
            hits = np.flatnonzero(is_sure | (links[places] & is_link))
            if len(hits):
                found.append(int(places[hits[0]]))
                self._sums.leave_out(found[-1])
                chance_of_all *= _FOR_EACH_LINK * min(tried[hits[0]], 1)
                proofs.append(chances[hits[0]])
                if len(proofs) == _A_HABIT:  # then a row need only match about as well as these
                    usual = min(_LEEWAY * sorted(proofs)[_A_HABIT // 2], _IF_ONLY_NAMED)
                start, size = found[-1] + 1, _FIRST_WINDOW
            else:
                start, size = start + size, min(4 * size, _LARGEST_WINDOW)
        return self._rows[found[1:]], chance_of_all

    def _chances(self, places: Places, found: list[int]) -> Vector:
        """For each row, with the group that it matches best."""
        sums, latest = self._sums, found[-1]
        chances = sums.chance(places, sums.after_summary(latest))
        if latest >= 0:  # a total of the whole table
            chances = np.minimum(chances, sums.chance(places, sums.after_summary(-1)))
        if places[0] == latest + 1 > 0 and self._rows[places[0]] == self._rows[latest] + 1:
            # Just below a summary, a row may cover the same group again, or several groups.
            earlier = np.array([*map(sums.after_summary, found[-_GROUPS_IN_A_TOTAL:])])
            again = sums.chance(np.full(len(earlier), places[0]), earlier)
            chances[0] = min(chances[0], again.min() * max(len(earlier) - 2, 1))
        return chances
