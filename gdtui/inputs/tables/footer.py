"""The statistics that end a table: a total, a maximum, a median and the like, in any order."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from gdtui.engine import Vector
from gdtui.inputs.tables.chance import Chances
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.set_apart import Marks, Rows

_TOTAL = re.compile(r"\W*((grand )?totals?|sum)\W*", re.IGNORECASE)
_LONGEST_FOOTER, _FEWEST_ABOVE, _LONG_TABLE = 12, 2, 2_000  # rows
_CLEAR_FOOTER, _NAMED_FOOTER = 3e-3, 1e-4  # the largest chance of a coincidence that is accepted
# The rows that must match for one that does not: if it is clearly set apart with them, and if not.
_DOUBTS = (2, 3)


def footer_start(
    amounts: list[Vector],
    columns: Sequence[Column],
    breaks: Sequence[int],
    marks: Marks,
    known: Rows,
) -> int:
    """Its first row, or the number of rows if there is none. `known` summaries are not data."""
    (marked, clear), rows = marks, len(known)
    tail = np.arange(max(rows - _LONGEST_FOOTER, _FEWEST_ABOVE), rows)
    totals = np.array([_is_named_total(columns, row) for row in tail.tolist()], np.bool_)
    # The statistics of a long table take time, so a name alone is no reason to work them out.
    may_start = (marked if rows < _LONG_TABLE or known[tail].any() else clear)[tail] | totals
    # A real row may well hold every maximum, so one row alone must be named as a total.
    may_start[-1:] = totals[-1:]
    if not may_start.any():
        return rows
    chances, best = Chances(amounts, tail), (np.inf, rows)
    for first in np.flatnonzero(may_start)[::-1]:
        start = int(tail[first])
        above = np.array([column[:start][~known[:start]] for column in amounts])
        each = chances.of_statistics(np.arange(first, len(tail)), _statistics(above))
        # A few rows may hold something else, such as a mode, if the others vouch for them.
        matches = (each <= 1) | known[start:] | totals[first:]
        adjoins = tail[first:] < min(
            (row for row in breaks[-len(tail) :] if row > start), default=rows
        )
        doubts = np.where(clear[start:] & adjoins, *_DOUBTS)[~matches].sum()
        chance = each.clip(max=1).prod() * (1 + doubts)
        is_sure = totals[first] or chance < (
            _CLEAR_FOOTER if clear[start:].all() else _NAMED_FOOTER
        )
        if is_sure and doubts <= matches.sum() and chance < best[0]:
            best = chance, start
    return best[1]


def _statistics(columns: Vector) -> Vector:
    """A row for each statistic. The values of each column are along the last axis."""
    ordered, count = np.sort(columns), np.count_nonzero(~np.isnan(columns), axis=1)
    ranks = np.array([0 * count, (count - 1) // 2, count // 2, count - 1])
    least, below, above, most = ordered[np.arange(len(columns)), ranks]
    total = np.nansum(columns, axis=1)
    squares = np.nansum((columns - (total / count)[:, None]) ** 2, axis=1)
    deviations = np.sqrt(squares / [count, count - 1])
    return np.array([total, total / count, count, least, (below + above) / 2, most, *deviations])


def _is_named_total(columns: Sequence[Column], row: int) -> bool:
    """A total that does not add up, because rows were changed or filtered, has only its name."""
    before_numbers = takewhile(lambda c: not c.numbers or np.isnan(c.values[row]), columns)
    return any(_says_total(column, row) for column in before_numbers if column.words)


def _says_total(labels: Column, row: int) -> bool:
    code = int(labels.codes[row])
    if code == Column.OTHER_WORDS:
        return row == len(labels.codes) - 1 and bool(_TOTAL.fullmatch(labels.last_text))
    is_total = _TOTAL.fullmatch(labels.examples.get(code, ""))
    return bool(is_total and np.count_nonzero(labels.codes == code) == 1)
