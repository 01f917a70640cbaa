"""Cells typed beside a table, past an empty column: notes, or results worked out from it."""

from itertools import zip_longest

from gdtui.inputs.tables.cells import is_number, is_word
from gdtui.inputs.tables.first_row import YEAR
from gdtui.inputs.tables.records import Record, filled

_MOST_OF_THE_WAY = 2 / 3


def width_before_notes(records: list[Record]) -> int | None:
    """How many columns the table itself has, if there are cells beside it."""
    columns = list(zip_longest(*(record.cells for record in records), fillvalue=""))
    used = [at for at, cells in enumerate(columns) if filled(list(cells))]
    for width in (at + 1 for at in used[1:-1] if at + 1 not in used):
        own = [at for at, row in enumerate(records) if len(filled(row.cells[:width])) > 1]
        numbers = [at for at in own if any(map(is_number, records[at].cells[:width]))]
        if not numbers or numbers[0] == own[0]:
            continue  # with no headings, an empty column may be one whose values are missing
        above = own[: own.index(numbers[0])]
        headings = records[above[-1]].cells
        names = set(filled(headings[:width]))
        is_a_copy = 2 * len(names.intersection(filled(headings[width:]))) > len(names)
        if is_a_copy or not any(_belongs(cells, above, own[-1]) for cells in columns[width:]):
            return width
    return None


def _belongs(cells: tuple[str, ...], headings: list[int], last: int) -> bool:
    """Whether a column has a heading, ends about where the table does, and could be fitted."""
    if not any(is_word(cells[at]) or YEAR.fullmatch(cells[at]) for at in headings):
        return False
    top = headings[-1]
    rows = [at for at in range(top + 1, len(cells)) if cells[at].strip()]
    if not rows or rows[-1] - top < _MOST_OF_THE_WAY * (last - top):
        return False
    values = [cells[at] for at in rows]
    runs_on = sum(at > last for at in rows) > len(rows) / 4
    return not runs_on and (any(map(is_number, values)) or len(set(values)) < max(len(values), 3))
