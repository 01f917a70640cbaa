"""The shape of a table, found from its first lines: separator, header and first row."""

import re
from dataclasses import dataclass
from itertools import pairwise

from gdtui.errors import InputError
from gdtui.inputs.tables.cells import Kind, is_number, is_word, read_cell, trimmed
from gdtui.inputs.tables.records import COMMENT, Record, filled, is_blank, is_comment
from gdtui.inputs.tables.separator import (
    find_separator,
    numeric_columns,
    sample_records,
    usual_width,
)

_MARKUP = re.compile(r'\s*(\[\s*[\[{]|\{\s*"|<(\?xml|!doctype|html|table))', re.IGNORECASE)
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|\W+|°[CF]|([kcmµ]?[mgsl]|h|min|k?W|k?Pa|Hz|USD|EUR|GBP)([²³23]|/.+)?"
)


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    header: tuple[str, ...] | None
    first_line: int  # where the rows begin, from 1
    skipped: tuple[int, ...]  # lines above them that are not blank, and not the header
    numeric: frozenset[int]  # the columns that begin with numbers


class Body:
    """The first rows that hold numbers: what data looks like in this file."""

    def __init__(self, rows: list[Record]) -> None:
        self.width = usual_width(rows)
        self.numeric = numeric_columns(rows, self.width)
        self.rows = rows
        clear = (at for at, row in enumerate(rows) if self._is_clearly_data(row, rows[at + 1 :]))
        self.rows = rows[next(clear, len(rows) - 1) :]

    def _tally(self, row: Record) -> tuple[int, int]:
        """How many numbers, and how many words, a row has in the columns of numbers."""
        cells = [cell for index, cell in enumerate(row.cells) if index in self.numeric]
        return sum(map(is_number, cells)), sum(map(is_word, cells))

    def _is_clearly_data(self, row: Record, below: list[Record]) -> bool:
        numbers, words = self._tally(row)
        fits = len(row.cells) == self.width and not words and 2 * numbers > len(self.numeric)
        return fits and not (row is self.rows[0] and _names_count_up(row, below))

    def could_hold(self, row: Record) -> bool:
        """Whether a row above is data with gaps or a stray word, and not a header or a title."""
        if is_comment(row.cells):
            return False
        numbers, words = self._tally(row)
        if len(row.cells) != self.width:
            return numbers > 0 and not any(map(is_word, row.cells))
        if _names_count_up(row, self.rows):
            return False
        if not words:
            return numbers > 0 or len(filled(row.cells)) > 1
        years = all(_YEAR.fullmatch(cell) for cell in row.cells if is_number(cell))
        return (words < 3 * numbers and not years) or self._shares_a_label(row)

    def _shares_a_label(self, row: Record) -> bool:
        """Whether it repeats one of two labels below, as `oops,yes` does above `2,yes`."""
        for index, cell in enumerate(row.cells):
            below = {other.cells[index] for other in self.rows if index < len(other.cells)}
            if cell in below and is_word(cell) and len(below) == 2 and index not in self.numeric:
                return self._tally(row)[1] == 1
        return False


def find_layout(lines: list[str]) -> Layout:
    if not any(line.strip() for line in lines):
        raise InputError("There is no data: it is empty.")
    if _MARKUP.match("".join(lines[:3])):
        raise InputError("This is JSON, XML or a web page, not a table. Export the data as CSV.")
    separator, rows = find_separator(lines)
    body = Body(rows)
    above = sample_records(lines[: body.rows[0].line - 1], separator)
    above = [row for row in above if not is_blank(row.cells)]
    header = _find_header([row for row in above if not body.could_hold(row)], body.width)
    header_line = header.line if header else 0
    data = (row for row in above if row.line > header_line and body.could_hold(row))
    start = next(data, body.rows[0]).line
    skipped = tuple(row.line for row in above if header_line != row.line < start)
    names = _aligned(header, body, separator) if header else None
    width = len(names) if names else body.width
    return Layout(separator, width, names, start, skipped, body.numeric)


def _names_count_up(row: Record, below: list[Record]) -> bool:
    """Whether this is a header like pandas' `,0,1,2`, or like `country,2019,2020`."""
    places = [index for index, cell in enumerate(row.cells) if cell.strip().isdecimal()]
    values = [float(row.cells[index]) for index in places]
    if len(values) < 2 or any(after != before + 1 for before, after in pairwise(values)):
        return False
    if not below or len(values) != sum(map(is_number, row.cells)):
        return False
    under = [
        [read_cell(other.cells[index]) for other in below if index < len(other.cells)]
        for index in places
    ]
    if _YEAR.fullmatch(row.cells[places[0]]):
        recurs = any(abs(cell.value - values[0]) < 100 for cell in under[0][:3])
        return places[0] > 0 and not recurs
    if values[0] != 0:
        return False
    if places[0] == 1 and not row.cells[0].strip():
        return True
    fractional = [any(Kind.NUMBER < cell.kind < Kind.MISSING for cell in cells) for cells in under]
    return len(values) == len(row.cells) > 2 and all(fractional[:-1])


def _find_header(above: list[Record], width: int) -> Record | None:
    """The fullest row of names: not a title or group names above it, nor units below it."""
    candidates = []
    for row in above:
        names = _uncommented(row.cells, width)
        distinct = {trimmed(name) for name in names} - {""}
        if is_comment(row.cells) and len(names) != width:
            continue
        if len(distinct) > 1 or (len(names) == width and not names[0].strip()):
            fits = len(distinct) <= width <= len(names)
            is_units = 2 * sum(bool(_UNIT.fullmatch(name)) for name in distinct) >= len(distinct)
            rank = (fits, not is_units, min(len(distinct), width), not is_comment(row.cells))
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


def _aligned(header: Record, body: Body, separator: str) -> tuple[str, ...]:
    names, width = header.cells, body.width
    rows = [row for row in body.rows if len(row.cells) == width]
    if len(names) >= width or not any(filled(row.cells[len(names) :]) for row in rows):
        return (*names, *[""] * (width - len(names)))
    labels = [trimmed(row.cells[0]) for row in rows]
    are_labels = all(map(is_word, labels)) or labels == [str(n + 1) for n in range(len(rows))]
    if len(names) == width - 1 and are_labels and separator != ",":
        return ("", *names)  # R gives its row names no heading
    commas = ", and put quotes round numbers that hold commas" if separator == "," else ""
    raise InputError(
        f"Line {header.line} names {len(names)} columns, but line {rows[0].line} has {width} "
        f"values. Give every column one name{commas}."
    )
