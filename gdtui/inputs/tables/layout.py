"""The shape of a table, found from its first lines: separator, header and first row."""

import re
from dataclasses import dataclass
from itertools import pairwise

from gdtui.errors import InputError
from gdtui.inputs.tables.cells import Kind, is_number, is_word, read_cell, trimmed
from gdtui.inputs.tables.records import (
    COMMENT,
    Record,
    filled,
    is_blank,
    is_comment,
)
from gdtui.inputs.tables.separator import (
    find_separator,
    numeric_columns,
    sample_records,
    usual_width,
)


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    header: tuple[str, ...] | None
    first_line: int  # where the rows begin, from 1
    skipped: tuple[int, ...]  # lines above them that are not blank, and not the header
    numeric: frozenset[int]  # the columns that begin with numbers


def find_layout(lines: list[str]) -> Layout:
    if not any(line.strip() for line in lines):
        raise InputError("There is no data: it is empty.")
    if re.match(r'\s*(\[\s*[\[{]|\{\s*"|<(\?xml|!doctype|html|table))', "".join(lines[:3]), re.I):
        raise InputError("This is JSON, XML or a web page, not a table. Export the data as CSV.")
    separator, rows = find_separator(lines)
    width = usual_width(rows)
    numeric = numeric_columns(rows, width)
    first = _first_row(rows, width, numeric)
    above = [
        row for row in sample_records(lines[: first.line - 1], separator) if not is_blank(row.cells)
    ]
    header = _find_header(above, first, numeric)
    if not header:
        start = _start_of_rows(above, first, numeric)
        skipped = tuple(row.line for row in above if row.line < start)
        width = max(width, *(len(row.cells) for row in rows if row.cells[-1:] == [""]), 0)
        return Layout(separator, width, None, start, skipped, numeric)
    names = _aligned(header, rows, width, separator)
    start = _start_of_rows([row for row in above if row.line > header.line], first, numeric)
    skipped = tuple(row.line for row in above if row.line < start and row.line != header.line)
    return Layout(separator, len(names), names, start, skipped, numeric)


def _tally(row: Record, numeric: frozenset[int]) -> tuple[int, int]:
    """How many numbers, and how many words, a row has in the columns of numbers."""
    cells = [cell for index, cell in enumerate(row.cells) if index in numeric]
    return sum(map(is_number, cells)), sum(map(is_word, cells))


def _first_row(rows: list[Record], width: int, numeric: frozenset[int]) -> Record:
    """The first that is surely data. Some just above it may be too."""
    for row, after in pairwise(rows):
        numbers, words = _tally(row, numeric)
        if len(row.cells) == width and not words and 2 * numbers > len(numeric):
            return after if row is rows[0] and _names_are_numbers(row, rows[1:]) else row
    return rows[-1]


def _names_are_numbers(row: Record, below: list[Record]) -> bool:
    """Whether this is a header like pandas' `,0,1,2`, or like `country,2019,2020`."""
    places = [index for index, cell in enumerate(row.cells) if cell.strip().isdecimal()]
    values = [float(row.cells[index]) for index in places]
    if len(values) < 2 or len(values) != sum(map(is_number, row.cells)):
        return False
    if any(after != before + 1 for before, after in pairwise(values)):
        return False
    under = [
        [read_cell(other.cells[index]) for other in below if index < len(other.cells)]
        for index in places
    ]
    if 1900 <= values[0] <= 2100:
        recurs = any(abs(cell.value - values[0]) < 100 for cell in under[0][:3])
        return places[0] > 0 and not recurs
    if values[0] != 0:
        return False
    if places[0] == 1 and not row.cells[0].strip():
        return True
    fractional = [any(Kind.NUMBER < cell.kind < Kind.MISSING for cell in cells) for cells in under]
    return len(values) == len(row.cells) > 2 and all(fractional[:-1])


def _is_partial_row(row: Record, first: Record, numeric: frozenset[int]) -> bool:
    """Whether this is data with gaps or a stray word, rather than a header or a title."""
    if is_comment(row.cells):
        return False
    numbers, words = _tally(row, numeric)
    if len(row.cells) != len(first.cells):
        return numbers > 0 and not any(map(is_word, row.cells))
    if _names_are_numbers(row, [first] * 2) or _names_hold_years(row, numeric):
        return False
    return numbers >= words and (numbers > 0 or len(filled(row.cells)) > 1)


def _names_hold_years(row: Record, numeric: frozenset[int]) -> bool:
    numbers = filter(is_number, row.cells)
    is_year = re.compile(r"\s*(19|20)\d\d\s*").fullmatch
    return _tally(row, numeric)[1] > 0 and all(map(is_year, numbers))


def _start_of_rows(above: list[Record], first: Record, numeric: frozenset[int]) -> int:
    partial = (row.line for row in above if _is_partial_row(row, first, numeric))
    return next(partial, first.line)


def _find_header(above: list[Record], first: Record, numeric: frozenset[int]) -> Record | None:
    """The fullest row of names: not a title or group names above it, nor units below it."""
    width = len(first.cells)
    candidates = []
    for row in above:
        if _is_partial_row(row, first, numeric):
            continue
        names = _uncommented(row.cells, width)
        distinct = {trimmed(name) for name in names} - {""}
        if is_comment(row.cells) and len(names) != width:
            continue
        if len(distinct) > 1 or (len(names) == width and not names[0].strip()):
            fits = len(names) == width or (len(distinct) <= width < len(names))
            is_units = all(re.fullmatch(r"[(\[].*[)\]]", name) for name in distinct)
            rank = (fits, min(len(distinct), width), not is_units, not is_comment(row.cells))
            candidates.append((rank, row.line, names))
    if not candidates:
        return None
    (fits, *_), line, names = max(candidates)
    return Record(line, names) if fits or line == above[-1].line else None


def _uncommented(cells: list[str], width: int) -> list[str]:
    """The names in a header that numpy wrote as `# x y`. In `#,x,y` the mark is a name."""
    if not is_comment(cells):
        return cells
    if name := COMMENT.sub("", cells[0], count=1).strip():
        return [name, *cells[1:]]
    return cells if len(cells) == width else cells[1:]


def _aligned(header: Record, rows: list[Record], width: int, separator: str) -> tuple[str, ...]:
    names = header.cells
    rows = [row for row in rows if row.line > header.line and len(row.cells) == width]
    if len(names) >= width or not any(filled(row.cells[len(names) :]) for row in rows):
        return (*names, *[""] * (width - len(names)))
    labels = [trimmed(row.cells[0]) for row in rows]
    are_labels = all(map(is_word, labels)) or labels == [str(n + 1) for n in range(len(rows))]
    if len(names) == width - 1 and are_labels and separator != ",":
        return ("", *names)  # R gives its row names no heading
    advice = "Put quotes round numbers that hold commas" if separator == "," else "Check them"
    raise InputError(
        f"Line {header.line} names {len(names)} columns, but line {rows[0].line} has {width} "
        f"values. {advice}, or give every column a name."
    )
