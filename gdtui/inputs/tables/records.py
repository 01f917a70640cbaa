"""Lines to records: splitting at the separator, and telling rows from remarks."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import is_number, is_word

SPACES = " "  # as a separator, any run of spaces and tabs
COMMENT = re.compile(r"\s*(#+|%+|//)")
_RULE = re.compile(r"\s*[:+]?(?:--|==)[-=:+]*\s*")


class Record(NamedTuple):
    line: int
    cells: list[str]


def split(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[Record]:
    """Every record, blank ones too. A quoted cell may run over several lines."""
    if separator == SPACES:
        lines = (" ".join(line.split()) + "\n" for line in lines)
    lines, again = tee(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            record = Record(line, cells)
            line = first_line + reader.line_num
            if line == record.line + 1:
                next(again)
            elif _never_closes(list(islice(again, line - record.line)), cells, separator):
                raise InputError(unclosed(record.line))
            yield record
    except csv.Error:
        raise InputError(
            f"Line {line} starts a cell of over {csv.field_size_limit():,} characters. "
            "Check for a quotation mark that is never closed."
        ) from None


def _never_closes(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether a record of several lines comes of a stray quotation mark."""
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # Two stray marks make a valid cell, but it holds lines that have the shape of this row.
    numbers = [index for index, cell in enumerate(cells) if is_number(cell)]

    def is_a_row(line: str) -> bool:
        parts = line.split(separator)
        return len(parts) == len(cells) and all(is_number(parts[index]) for index in numbers)

    inner = (line for cell in cells for line in cell.split("\n")[1:])
    return bool(numbers) and is_a_row(lines[0]) and any(map(is_a_row, inner))


def unclosed(line: int) -> str:
    return f"Line {line} opens a quotation mark that it never closes. Remove or close it."


def filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def is_commented_number(cell: str) -> bool:
    return cell.startswith("#") and is_number(cell[1:])


def is_blank(cells: list[str]) -> bool:
    return all(_RULE.fullmatch(cell) for cell in filled(cells))


def is_comment(cells: list[str]) -> bool:
    """`# a note` is one. `#1, 2, 3` and `#N/A, 2, 3` are rows."""
    mark = COMMENT.match(cells[0]) if cells else None
    if not mark:
        return False
    return not cells[0][mark.end() :][:1].strip() or not any(map(is_number, cells[1:]))


def is_remark(cells: list[str], width: int) -> bool:
    """Whether this is a comment, a title or a footer, in a table `width` cells wide."""
    if is_comment(cells):
        return True
    if len(cells) == width and len(filled(cells)) >= min(width, 2):
        return False
    return bool(cells) and is_word(cells[0]) and not any(map(is_number, cells))
