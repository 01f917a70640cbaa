"""Finding what parts a table's columns, from its first lines."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import is_number, is_word
from gdtui.inputs.tables.records import SPACES, Record, is_blank, is_comment, split, unclosed
from gdtui.settings import MAX_PARAMETERS

SEPARATORS = ("\t", ";", "|", ",", SPACES)  # those least likely inside a value come first
MAX_COLUMNS = 50_000
_SAMPLE_CELLS, _FEWEST_LABELLED = 5_000, 120  # the second is in rows of a table with no numbers
_WRAPPED = re.compile(r'"(?:[^"]|"")*";*')
_MOSTLY_EVEN = 0.8  # the share of the lines that have the usual number of cells


def find_separator(lines: list[str], known: str | None = None) -> tuple[str, list[Record]]:
    """The separator, and the rows that look like data. `1,5;2,5` is two numbers, not three."""
    if not known and _are_wrapped(lines):
        raise InputError(
            "Each line is wrapped in quotation marks, so it is a single value. "
            "Remove the quotes at both ends of every line."
        )
    text = "".join(lines)
    present = [known] if known else [mark for mark in SEPARATORS if mark in text]
    rows_by = cache(lambda mark: _rows_with_numbers(lines, mark))
    for rank, mark in enumerate(present):
        rows, rivals = rows_by(mark), present[rank + 1 :]
        if not rows or any(_outdone(lines, mark, rows, rival, rows_by(rival)) for rival in rivals):
            continue
        # Prose has spaces and numbers too, but not in columns.
        if mark != SPACES or numeric_columns(rows, usual_width(rows)):
            return mark, rows
    for mark in present:
        if rows := _rows_of_labels(lines, mark):
            return mark, rows
    raise InputError(_why_no_rows(lines))


def _are_wrapped(lines: list[str]) -> bool:
    """As a spreadsheet saves a table that it had opened as one column."""
    used = [line.strip() for line in lines if line.strip()]
    wrapped = [line for line in used if _WRAPPED.fullmatch(line) and re.search("[,;\t|]", line)]
    return len(wrapped) > max(1, _MOSTLY_EVEN * len(used) - 1) and not all(map(is_number, wrapped))


def _rows_of_labels(lines: list[str], separator: str) -> list[Record]:
    """The rows of a table that has no numbers. Unlike prose, it is even and its values recur."""
    records = [row for row in sample_records(lines, separator) if not is_blank(row.cells)]
    width = usual_width(records) if records else 0
    rows = [row for row in records if len(row.cells) == width and not is_comment(row.cells)]
    columns = zip(*(row.cells for row in rows), strict=True)
    recurring = sum(len(set(cells)) < len(cells) for cells in columns)
    is_table = recurring > 1 and len(rows) > _MOSTLY_EVEN * len(records)
    return rows[: max(_SAMPLE_CELLS // width, _FEWEST_LABELLED)] if is_table else []


def sample_records(lines: list[str], separator: str) -> list[Record]:
    """As far as they can be split. Reading the rows will report what is wrong there."""
    records: list[Record] = []
    with suppress(InputError):
        records.extend(split(lines, separator))
    return records


def usual_width(rows: list[Record]) -> int:
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def numeric_columns(rows: list[Record], width: int) -> frozenset[int]:
    full = [row.cells for row in rows if len(row.cells) == width]
    return frozenset(
        index
        for index, cells in enumerate(zip(*full, strict=True))
        if sum(map(is_number, cells)) >= max(sum(map(is_word, cells)), 1)
    )


def _rows_with_numbers(lines: list[str], separator: str) -> list[Record]:
    rows: list[Record] = []
    cells = 0
    for row in sample_records(lines, separator):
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


def _outdone(
    lines: list[str], mark: str, rows: list[Record], rival: str, rival_rows: list[Record]
) -> bool:
    """Whether `mark` merely occurs in the values or the title of a table that `rival` parts."""
    if not rival_rows:
        return False
    was_cut_short = sum(len(row.cells) for row in rows) > _SAMPLE_CELLS
    if len(rival_rows) > 2 * len(rows) and not was_cut_short:
        return True
    if rival == SPACES:
        return _hides_spaced_numbers(rows, rival_rows, mark)
    header = lines[rows[0].line - 2] if rows[0].line > 1 else ""
    return (
        mark not in header
        and header.count(rival) + 1 == usual_width(rival_rows)
        and sum(map(is_number, rival_rows[-1].cells)) > sum(map(is_number, rows[-1].cells))
    )


def _hides_spaced_numbers(rows: list[Record], spaced: list[Record], mark: str) -> bool:
    """Whether cells like '5 2' show that spaces part the columns: `1,5 2,5`."""

    def holds_a_run(cell: str) -> bool:
        parts = cell.split()
        return len(parts) > 1 and is_word(cell) and is_number(parts[0]) and is_number(parts[1])

    beside_digit = re.compile(rf"\d{re.escape(mark)}|{re.escape(mark)}\d").search
    runs = sum(any(map(holds_a_run, row.cells)) for row in rows)
    torn = any(beside_digit(cell) and is_word(cell) for row in spaced for cell in row.cells)
    even = len({len(row.cells) for row in spaced[len(spaced) // 2 :]}) == 1
    return 2 * runs > len(rows) and even and not torn


def _why_no_rows(lines: list[str]) -> str:
    used = [line for line in lines if line.strip(" ,;\t\n")]
    if sum(map(is_number, used)) >= max(len(used) / 2, 1):
        return "There is only one column. A fit needs two: a feature and a target."
    if len(used) == 1:
        return "There is a header but no rows of numbers under it."
    for number, line in enumerate(lines, 1):
        if line.count('"') % 2:
            return unclosed(number)
    return (
        "There are no rows of numbers. Put one example on each line, "
        "with commas, semicolons, tabs or spaces between its values."
    )
