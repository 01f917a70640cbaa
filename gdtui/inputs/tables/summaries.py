"""Totals, subtotals and averages, told by their arithmetic and their place, in any language.

A summary is set apart and matches a run of rows next to it. The less clearly it is set apart, and
the more rows there are like it, the better the match must be.
"""

from collections.abc import Sequence

import numpy as np

from gdtui.engine import Vector, quiet
from gdtui.inputs.tables.chance import Chances, Places, independent
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.footer import footer_start
from gdtui.inputs.tables.set_apart import Rows, set_apart

# The largest chance of a coincidence that is accepted, for a whole table.
_IF_CLEAR, _IF_ONLY_NAMED, _AS_A_CHAIN = 0.03, 1e-3, 1e-3
_AS_A_LINK = 0.3  # for one row of a chain
_FOR_EACH_LINK = 10  # or many poor matches would add up to a good chain
_MOST_COLUMNS = 16
_FIRST_LOOK, _LAST_ROWS = 500, 5  # rows
_TOWERING = 50  # times the mean size of a column's values
_GROUPS_IN_A_TOTAL = 40  # the most that a subtotal of subtotals is looked for over
_FIRST_WINDOW, _LARGEST_WINDOW = 32, 8_192  # rows


@quiet
def find_summaries(columns: Sequence[Column], breaks: Sequence[int], rows: int) -> Places:
    """Their rows, in order. `breaks` are the rows that follow an empty one."""
    amounts = [column.values for column in columns if column.numeric]
    if not amounts or rows < 2:
        return np.empty(0, np.intp)
    marked, clear = set_apart(columns, breaks, rows)
    if not marked.any():
        return np.empty(0, np.intp)
    amounts.sort(key=lambda column: not np.isnan(column[-1]))  # a footer may leave most empty
    amounts = independent(amounts[-_MOST_COLUMNS:])
    found = np.zeros(rows, bool)
    found[_below_their_rows(amounts, marked, clear)] = True
    end = footer_start(amounts, columns, breaks, (marked, clear), found)
    found[end:] = True
    if marked[0] and not found[:end].any():
        # Upside down, a table has its totals below their rows again.
        upwards = slice(end - 1, None, -1)
        flipped = [column[upwards] for column in amounts]
        above = end - 1 - _below_their_rows(flipped, marked[upwards], clear[upwards])
        found[above] = 0 in above
    return np.flatnonzero(found)


def _below_their_rows(amounts: list[Vector], marked: Rows, clear: Rows) -> Places:
    likely, every = _likely(amounts, marked, clear), 1 + np.flatnonzero(marked[1:])
    if not len(likely):
        return likely
    found = _Search(amounts, likely, marked, clear).summaries()
    if len(likely) < len(every) and (found < len(marked) - _LAST_ROWS).any():
        return _Search(amounts, every, marked, clear).summaries()
    return found


def _likely(amounts: list[Vector], marked: Rows, clear: Rows) -> Places:
    """The few rows of a long table among which its first summary must be, if it has any."""
    likely = np.zeros(len(marked), bool)
    likely[-_LAST_ROWS:] = True
    for rows in (marked, clear):
        likely[np.flatnonzero(rows)[:_FIRST_LOOK]] = True
    for column in amounts:
        usual = np.abs(np.nan_to_num(column[:_FIRST_LOOK])).mean()
        likely[np.flatnonzero(np.abs(column) > _TOWERING * usual)[:_FIRST_LOOK]] = True
    return 1 + np.flatnonzero((likely & marked)[1:])


class _Search:
    """Goes down some of the marked rows. Each summary that it finds starts a new group."""

    def __init__(self, amounts: list[Vector], rows: Places, marked: Rows, clear: Rows) -> None:
        self._chances, self._rows, self._clear = Chances(amounts, rows), rows, clear[rows]
        self._totals = np.stack([_running(column, rows) for column in amounts], axis=-1)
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

    def _chain(self, links: Rows) -> tuple[Places, float]:
        """The summaries, and the chance of them all. `links` are believed on little evidence."""
        totals = self._totals
        left_out = np.zeros_like(totals[0])  # the sums and counts of the summaries themselves
        openings = [left_out]  # the totals from which each group starts
        found, chance_of_all = [-1], 1.0
        start, size = 0, _FIRST_WINDOW
        while start < len(self._rows):
            places = np.arange(start, min(start + size, len(self._rows)))
            chances = self._best(places, totals[places] - left_out, openings, found[-1])
            tried = chances * np.where(self._clear[places], 1, places - found[-1])
            # The subtotal of a single row only repeats it.
            top = self._rows[found[-1]] + 1 if found[1:] else 0
            repeats = (self._rows[places] == top + 1) & (chances <= 1)
            is_link = (tried < _AS_A_LINK) | repeats | (self._clear[places] & (chances <= 1))
            is_sure = chances < self._alone[places]
            hits = np.flatnonzero(is_sure | (links[places] & is_link))
            if len(hits):
                found.append(int(places[hits[0]]))
                openings.append(totals[found[-1]] - left_out)
                values = self._chances.values[found[-1]]
                known = np.isfinite(values)
                left_out = left_out + np.array([np.where(known, values, 0), known])
                chance_of_all *= _FOR_EACH_LINK * min(tried[hits[0]], 1)
                start, size = found[-1] + 1, _FIRST_WINDOW
            else:
                start, size = start + size, min(4 * size, _LARGEST_WINDOW)
        return self._rows[found[1:]], chance_of_all

    def _best(self, places: Places, totals: Vector, openings: list[Vector], latest: int) -> Vector:
        """The chance for each row, with the group that it matches best."""

        def chance(places: Places, groups: Vector) -> Vector:
            return self._chances.of_sums(places, groups[:, 0], groups[:, 1])

        chances = chance(places, totals - openings[-1])
        if latest >= 0:  # a total of the whole table
            chances = np.minimum(chances, chance(places, totals))
        if places[0] == latest + 1 > 0 and self._rows[places[0]] == self._rows[latest] + 1:
            # Just below a summary, a row may cover the same group again, or several groups.
            groups = totals[0] - np.array(openings[-_GROUPS_IN_A_TOTAL:])
            again = chance(np.full(len(groups), places[0]), groups)
            chances[0] = min(chances[0], again.min() * max(len(groups) - 2, 1))
        return chances


def _running(column: Vector, rows: Places) -> Vector:
    """The sum and the count of the values above each row."""
    known = np.isfinite(column)
    edges = np.concatenate([[0], rows])
    if known.all():
        return np.column_stack([np.add.reduceat(column, edges)[:-1].cumsum(), rows])
    parts = (np.where(known, column, 0), known)
    return np.column_stack([np.add.reduceat(p, edges, dtype=float)[:-1].cumsum() for p in parts])
