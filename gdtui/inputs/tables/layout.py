"""The shape of a table, found from its first lines: separator, header and first row."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from gdtui.errors import InputError
from gdtui.inputs.tables.cells import Kind, is_number, is_word, read_cell, trimmed
from gdtui.inputs.tables.records import (
    COMMENT,
    SPACES,
    Record,
    filled,
    is_blank,
    is_comment,
    split,
)
from gdtui.settings import MAX_PARAMETERS

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
MAX_COLUMNS = 50_000
_SAMPLE_CELLS = 20_000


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
    separator, rows = _find_separator(lines)
    width = _usual_width(rows)
    numeric = _numeric_columns(rows, width)
    first = _first_row(rows, width, numeric)
    above = [row for row in _records(lines[: first.line - 1], separator) if not is_blank(row.cells)]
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


def _records(lines: list[str], separator: str) -> list[Record]:
    """As far as they can be split. Reading the rows will report what is wrong there."""
    records: list[Record] = []
    with suppress(InputError):
        records.extend(split(lines, separator))
    return records


def _rows_with_numbers(lines: list[str], separator: str) -> list[Record]:
    rows: list[Record] = []
    cells = 0
    for row in _records(lines, separator):
        if len(row.cells) > MAX_COLUMNS:
            raise InputError(
                f"Line {row.line} has over {MAX_COLUMNS:,} columns, far past the limit of "
                f"{MAX_PARAMETERS:,} parameters. Give each example a line, and use fewer columns."
            )
        if len(row.cells) > 1 and not is_comment(row.cells) and any(map(is_number, row.cells)):
            rows.append(row)
            if (cells := cells + len(row.cells)) > _SAMPLE_CELLS and len(rows) > 4:
                break
    return rows


def _find_separator(lines: list[str]) -> tuple[str, list[Record]]:
    """The rarest separator that makes rows of the lines. `1,5;2,5` is two numbers, not three."""
    text = "".join(lines)
    present = [mark for mark in SEPARATORS if mark in text or mark == SPACES]
    rows_by = lru_cache(lambda mark: _rows_with_numbers(lines, mark))
    for mark in present:
        rows = rows_by(mark)
        if not rows:
            continue
        # A title, or one cell of text, can hold a separator that the table does not use.
        if any(len(rows_by(other)) > 2 * len(rows) for other in present if other != mark):
            continue
        if mark != SPACES and _hides_spaced_numbers(rows, rows_by(SPACES), mark):
            return SPACES, rows_by(SPACES)
        if mark != SPACES or _is_spaced_table(rows):
            return mark, rows
    raise InputError(_why_no_rows(lines))


def _hides_spaced_numbers(rows: list[Record], spaced: list[Record], mark: str) -> bool:
    """Whether cells like '5 2' show that the columns are really parted by spaces: `1,5 2,5`."""

    def is_run(cell: str) -> bool:
        return len(parts := cell.split()) > 1 and all(map(is_number, parts))

    runs = sum(any(map(is_run, row.cells)) for row in rows)
    all_numbers = all(not is_word(cell) for row in rows for cell in row.cells)
    torn = any(mark in cell and is_word(cell) for row in spaced for cell in row.cells)
    even = len({len(row.cells) for row in spaced[len(spaced) // 2 :]}) == 1
    return 2 * runs > len(rows) and even and not all_numbers and not torn


def _is_spaced_table(rows: list[Record]) -> bool:
    """Prose has spaces and numbers too, but not in columns."""
    return bool(_numeric_columns(rows, _usual_width(rows)))


def _why_no_rows(lines: list[str]) -> str:
    used = [line for line in lines if line.strip(" ,;\t\n")]
    if sum(map(is_number, used)) >= max(len(used) / 2, 1):
        return "There is only one column. A fit needs two: a feature and a target."
    if len(used) == 1:
        return "There is a header but no rows of numbers under it."
    return (
        "There are no rows of numbers. Put one example on each line, "
        "with commas, semicolons, tabs or spaces between its values."
    )


def _usual_width(rows: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in reversed(rows))
    return widths.most_common(1)[0][0]


def _numeric_columns(rows: list[Record], width: int) -> frozenset[int]:
    full = [row.cells for row in rows if len(row.cells) == width]
    return frozenset(
        index
        for index, cells in enumerate(zip(*full, strict=True))
        if sum(map(is_number, cells)) >= max(sum(map(is_word, cells)), 1)
    )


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
        return not any(abs(cell.value - values[0]) < 100 for cell in under[0][:3])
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
    counts_up = labels == [str(number + 1) for number in range(len(rows))]
    if len(names) == width - 1 and (counts_up or all(map(is_word, labels))):
        return ("", *names)  # R gives its row names no heading
    advice = "Put quotes round numbers that hold commas" if separator == "," else "Check them"
    raise InputError(
        f"Line {header.line} names {len(names)} columns, but line {rows[0].line} has {width} "
        f"values. {advice}, or give every column a name."
    )
