"""Whether a first row that looks like data is a header: years, or pandas' `0,1,2`, or words."""

import re
from itertools import pairwise

from gdtui.inputs.tables.cells import Kind, folded, is_number, is_word, read_cell

YEAR = re.compile(r"\s*(19|20)\d\d\s*")
_NEARBY_YEARS = 100
_EVEN_STEPS = 1.01  # the longest over the shortest
# How far a value lies outside its column, in units of the widest gap within that column.
_FAR, _VERY_FAR = 1.5, 3


def is_header(row: list[str], below: list[list[str]]) -> bool | None:
    """None if it cannot be told."""
    columns = [[other[at].strip() for other in below if at < len(other)] for at in range(len(row))]
    if not any(map(is_number, row)):
        return all(map(_is_new, row, columns))
    if [cell.strip() for cell in row] == [f"({at + 1})" for at in range(len(row))]:
        return True  # the numbers of the columns in a printed table, and not losses
    places = [at for at, cell in enumerate(row) if cell.strip().isdecimal()]
    values = [float(row[at]) for at in places]
    counts_up = all(after == before + 1 for before, after in pairwise(values))
    if len(values) < 2 or not counts_up or len(values) != sum(map(is_number, row)):
        return False
    if YEAR.fullmatch(row[places[0]]):
        first_cells = map(read_cell, columns[places[0]][:3])
        recurs = any(abs(cell.value - values[0]) < _NEARBY_YEARS for cell in first_cells)
        return places[0] > 0 and not recurs
    if values[0] != 0:
        return False
    if places[0] == 1 and not row[0].strip():
        return True
    if words := [at for at, cell in enumerate(row) if is_word(cell)]:
        # `0,1,target`: a word is a name unless its column could hold it, as a label or an id.
        return all(_is_new(row[at], columns[at]) and not _are_ids(columns[at]) for at in words)
    return _is_numbering(values, [columns[at] for at in places])


def _is_new(cell: str, column: list[str]) -> bool:
    return folded(cell) not in map(folded, column)


def _are_ids(column: list[str]) -> bool:
    return all(map(is_word, column)) and len(set(column)) == len(column)


def _is_numbering(values: list[float], columns: list[list[str]]) -> bool | None:
    """Whether 0, 1, 2 … are column numbers, by how well each fits the column below it."""
    distances, rises, continues, fractional, recurs = [], False, False, 0, 0
    for value, cells in zip(values, columns, strict=True):
        read = [cell for cell in map(read_cell, cells) if cell.kind < Kind.MISSING]
        numbers = [cell.value for cell in read]
        if not numbers:
            if any(map(is_word, cells)):
                return True
            continue
        if all(cell.kind != Kind.NUMBER for cell in read):
            if any(number.is_integer() for number in numbers):
                return True  # what wrote 66.0 would have written 0.0
            fractional += len(numbers) > 2
        steps = [after - before for before, after in pairwise([value, *numbers])]
        recurs += value in numbers
        rises |= min(steps) > 0
        continues |= len(steps) > 1 and 0 < max(steps) < _EVEN_STEPS * min(steps)
        gaps = [after - before for before, after in pairwise(sorted(numbers))]
        widest = max([*gaps, 1.0 if len(numbers) < 3 else 1e-300])
        distances.append(max(min(numbers) - value, value - max(numbers), 0) / widest)
    far, furthest = sum(distance > _FAR for distance in distances), max(distances, default=0)
    if continues:
        return None if furthest > _VERY_FAR else False
    if far > 1 or furthest > _VERY_FAR or (len(values) > 2 and (far or fractional > 1)):
        return True
    if fractional == len(values) and not rises:
        return True
    if not far and (rises or recurs == len(values) == 2):
        return False
    return None
