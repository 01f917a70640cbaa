"""The shape of a table, found from its first lines: separator, header and first row."""

import csv
import io
import re
from dataclasses import dataclass, replace

from gdtui.common.errors import InputError
from gdtui.inputs.tables.beside import width_before_notes
from gdtui.inputs.tables.cells import is_number, is_word, trimmed
from gdtui.inputs.tables.first_row import YEAR, is_header
from gdtui.inputs.tables.records import COMMENT, Record, filled, is_blank, is_comment
from gdtui.inputs.tables.separator import (
    find_separator,
    numeric_columns,
    sample_records,
    usual_width,
)

_MARKUP = re.compile(r'\s*(\[\s*[\[{]|\{\s*"|<(\?xml|!doctype|html|table))', re.IGNORECASE)
_LINES_PAST = 50  # the sampled rows, in which to look for cells beside the table
_NOT_A_NAME = re.compile(r".*:|\d.*")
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
    values: tuple[int, ...] = ()  # how many different words each column begins with
    beside: bool = False  # there are cells past the table's width, which are not data


class Body:
    """The first rows that hold numbers: what data looks like in this file."""

    def __init__(self, rows: list[Record]) -> None:
        self.width = usual_width(rows)
        self.numeric = numeric_columns(rows, self.width)
        clear = (at for at, row in enumerate(rows) if self._is_clearly_data(row))
        self.rows = rows[next(clear, len(rows) - 1) :] if self.numeric else rows

    def _tally(self, row: Record) -> tuple[int, int]:
        """How many numbers, and how many words, a row has in the columns of numbers."""
        cells = [cell for index, cell in enumerate(row.cells) if index in self.numeric]
        return sum(map(is_number, cells)), sum(map(is_word, cells))

    def _is_clearly_data(self, row: Record) -> bool:
        numbers, words = self._tally(row)
        return len(row.cells) == self.width and not words and 2 * numbers > len(self.numeric)

    def could_hold(self, row: Record) -> bool:
        """Whether a row above is data with gaps or a stray word, and not a header or a title."""
        if is_comment(row.cells):
            return False
        numbers, words = self._tally(row)
        if len(row.cells) != self.width:
            return numbers > 0 and not any(map(is_word, row.cells))
        if is_header(row.cells, [other.cells for other in self.rows]):
            return False
        if not words:
            return numbers > 0 or len(filled(row.cells)) > 1
        years = all(YEAR.fullmatch(cell) for cell in row.cells if is_number(cell))
        return (words < 3 * numbers and not years) or self._shares_a_label(row)

    def _shares_a_label(self, row: Record) -> bool:
        """Whether it repeats one of two labels below, as `oops,yes` does above `2,yes`."""
        for index, cell in enumerate(row.cells):
            below = {other.cells[index] for other in self.rows if index < len(other.cells)}
            if cell in below and is_word(cell) and len(below) == 2 and index not in self.numeric:
                return self._tally(row)[1] == 1
        return False


def find_layout(lines: list[str], headed: bool | None, separator: str | None = None) -> Layout:
    """`headed` says whether there is a header, and `separator` what it is, if they are known."""
    if not any(line.strip() for line in lines):
        raise InputError("There is no data: it is empty.")
    if not separator and _MARKUP.match("".join(lines[:3])):
        raise InputError("This is JSON, XML or a web page, not a table. Export the data as CSV.")
    separator, rows = find_separator(lines, separator)
    records = sample_records(lines[: rows[-1].line + _LINES_PAST], separator)
    if width := width_before_notes(records):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(row.cells[:width] for row in records)
        narrow = io.StringIO(text.getvalue(), newline=None).readlines()
        return replace(find_layout(narrow, headed, separator), beside=True)
    header_row = rows[0] if headed is not False and _heads(rows, headed, lines) else None
    body = Body(rows[1:] if header_row else rows)
    above = sample_records(lines[: body.rows[0].line - 1], separator)
    above = [row for row in above if not is_blank(row.cells)]
    titles = [row for row in above if row == header_row or not body.could_hold(row)]
    header = _find_header(titles, body.width)
    header_line = header.line if header else 0
    data = (row for row in above if row.line > header_line and row not in titles)
    first = next(data, body.rows[0])
    start = first.line
    if headed and not header:
        header, header_line = first, first.line
        start += 1 + sum(cell.count("\n") for cell in first.cells)
    elif headed is False and header:
        is_prose = any(row.line == header_line and is_comment(row.cells) for row in above)
        header, header_line, start = None, 0, start if is_prose else header_line
    skipped = tuple(row.line for row in above if header_line != row.line < start)
    names = _aligned(header, body, separator, lines) if header else None
    width = len(names) if names else body.width
    columns = zip(*(row.cells for row in body.rows if len(row.cells) == body.width), strict=True)
    values = (0 if at in body.numeric else len(set(cells)) for at, cells in enumerate(columns))
    return Layout(separator, width, names, start, skipped, body.numeric, tuple(values))


def single_column(lines: list[str], headed: bool | None) -> Layout | None:
    """The layout of a file with one value on each line, if it is one."""
    used = [(line, text) for line, text in enumerate(lines, 1) if text.strip()]
    if not used or any(re.search(r"[,;\t|]|\d +[-\d]", text.strip()) for _, text in used):
        return None
    line, first = used[0]
    headed = is_word(first) if headed is None else headed
    return Layout("\t", 1, (trimmed(first),) if headed else None, line + headed, (), frozenset())


def _heads(rows: list[Record], headed: bool | None, lines: list[str]) -> bool:
    """Whether the first row that looks like data is the header."""
    if len(rows) < 2:
        return False
    verdict = is_header(rows[0].cells, [row.cells for row in rows[1:]])
    if verdict is None and headed is None:
        if any(line.strip() and not COMMENT.match(line) for line in lines[: rows[0].line - 1]):
            return False  # the names are above it
        raise InputError(
            f"Line {rows[0].line} counts up from 0. It could be the column numbers that pandas "
            "writes, or a row of data. Say which with --header or --no-header."
        )
    return bool(verdict)


def _find_header(above: list[Record], width: int) -> Record | None:
    """The fullest row of names: not a title or group names above it, nor units below it."""
    candidates = []
    for row in above:
        names = _uncommented(row.cells, width)
        distinct = {trimmed(name) for name in names} - {""}
        is_prose = names != row.cells and any(map(_NOT_A_NAME.fullmatch, names))
        if is_comment(row.cells) and (is_prose or len(names) != width):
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
    """The names in a header that numpy wrote as `# x y`. In `#,x` or `# of rooms` it is no mark."""
    if not is_comment(cells) or (cells[0].startswith("# of ") and len(cells) == width):
        return cells
    if name := COMMENT.sub("", cells[0], count=1).strip():
        return [name, *cells[1:]]
    return cells if len(cells) == width else cells[1:]


def _aligned(header: Record, body: Body, separator: str, lines: list[str]) -> tuple[str, ...]:
    names, width = header.cells, body.width
    rows = [row for row in body.rows if len(row.cells) == width]
    if len(names) >= width or not any(filled(row.cells[len(names) :]) for row in rows):
        return (*names, *[""] * (width - len(names)))
    if len(names) == width - 1 and _have_row_names(header, rows, separator, lines):
        return ("", *names)
    commas = ", and put quotes round numbers that hold commas" if separator == "," else ""
    raise InputError(
        f"Line {header.line} names {len(names)} columns, but line {rows[0].line} has {width} "
        f"values. Give every column one name{commas}."
    )


def _have_row_names(header: Record, rows: list[Record], separator: str, lines: list[str]) -> bool:
    """Whether each row starts with its name, which has no heading when R or pandas prints it."""
    labels = [trimmed(row.cells[0]) for row in rows]
    if len(set(labels)) == len(labels):
        quoted = all(lines[row.line - 1].lstrip().startswith('"') for row in rows)
        indented = lines[header.line - 1].startswith(" ") and all(map(str.isdecimal, labels))
        if quoted or indented:
            return True
    counted = labels == [str(n + 1) for n in range(len(rows))]
    return separator != "," and (counted or all(map(is_word, labels)))
