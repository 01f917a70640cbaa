"""Reading a whole table, within the limits, into one array that its columns share."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import TextIO

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import MAX_FEATURE_VALUES, Vector, term_count
from gdtui.inputs.tables.blocks import Block, BlockReader, CellType
from gdtui.inputs.tables.cells import Kind, trimmed
from gdtui.inputs.tables.column import FEW_VALUES, Column
from gdtui.inputs.tables.layout import Layout, find_layout, single_column
from gdtui.inputs.tables.marks import settle_marks
from gdtui.inputs.tables.names import column_names, find_column
from gdtui.inputs.tables.separator import MAX_COLUMNS
from gdtui.inputs.tables.summaries import find_summaries
from gdtui.settings import MAX_PARAMETERS, Settings, most_parameters

SAMPLE_LINES = 120
SAMPLE_CHARACTERS, LONGEST_PREAMBLE = 1 << 17, 10_000  # the second is in lines
LONGEST_LINE = 40 * MAX_COLUMNS
FIRST_BLOCK = 1 << 13  # characters; blocks then double up to a few milliseconds' work
LARGEST_BLOCK = 1 << 18
LARGE_TABLE = 5_000_000  # cells; beyond this, limits are checked before reading
HUGE_TABLE = 25_000_000  # beyond this, a table serves one choice of columns only


@dataclass
class Table:
    layout: Layout
    names: tuple[str, ...]  # of all the file's columns
    columns: list[Column]  # those that were kept
    storage: Vector
    slots: dict[Column, range]  # each column's rows of the storage
    rows: int = 0
    remarks: list[int] = field(default_factory=list)  # the lines of titles, comments and footers
    short: list[int] = field(default_factory=list)  # the lines of rows that ended early
    breaks: list[int] = field(default_factory=list)  # the rows that follow an empty line
    summaries: list[int] = field(default_factory=list)  # the lines of totals and averages
    encoding: str = "utf-8"
    sheet: str = ""  # which one was read, if a workbook has several
    _block_rows: list[int] = field(default_factory=list)
    _block_lines: list[Sequence[int]] = field(default_factory=list)
    _skipped_above: list[int] = field(default_factory=list)  # for each summary, the row now there

    def add(self, block: Block) -> None:
        for column in self.columns:
            column.add(self.rows, block.columns[column.position])
        self._block_rows.append(self.rows)
        self._block_lines.append(block.lines)
        self.rows += len(block.lines)

    def skip_summaries(self, row_names: Sequence[Column] = ()) -> None:
        found = find_summaries([*row_names, *self.columns], self.breaks, self.rows)
        if not len(found):
            return
        self.summaries = [self.line_of(row) for row in found.tolist()]
        self.short = sorted(set(self.short) - set(self.summaries))
        self._skipped_above = (found - np.arange(len(found))).tolist()
        kept = np.ones(self.rows, bool)
        kept[found] = False
        for column in self.columns:
            column.keep(kept)
        self.rows -= len(found)

    @property
    def huge(self) -> bool:
        return int(self.storage.shape[1]) * self.layout.width > HUGE_TABLE

    def column(self, typed: str) -> Column:
        try:
            position = find_column(self.names, typed)
        except InputError as error:
            if not self.layout.beside:
                raise
            raise InputError(
                f"{error} The cells past the empty column were skipped. To use them, delete it."
            ) from None
        return self.columns[bisect_left(self.columns, position, key=lambda kept: kept.position)]

    def usable_names(self) -> tuple[str, ...]:
        unread = self.layout.numeric - {column.position for column in self.columns}
        usable = {column.position for column in self.columns if _is_usable(column)}
        return tuple(self.names[position] for position in sorted(usable | unread))

    def line_of(self, row: int) -> int:
        row += bisect_right(self._skipped_above, row)
        block = bisect_right(self._block_rows, row) - 1
        return self._block_lines[block][row - self._block_rows[block]]

    def room_for(self, columns: Sequence[Column], widths: Sequence[int]) -> Vector | None:
        """The part of the storage that holds just these columns, if each has so many rows."""
        slots = [self.slots[column] for column in columns]
        adjacent = all(left.stop == right.start for left, right in pairwise(slots))
        if not adjacent or list(map(len, slots)) != list(widths):
            return None
        return self.storage[slots[0].start : slots[-1].stop, : self.rows]

    def packing_room(self, columns: Sequence[Column], rows: int, last_use: bool) -> Vector:
        """For some rows of numeric columns. A huge table cannot afford a copy, so it is used up."""
        starts = [self.slots[column].start for column in columns]
        if self.huge and last_use and starts == sorted(starts):
            return self.storage[: len(columns), :rows]
        return np.empty((len(columns), rows))


def _is_usable(column: Column) -> bool:
    if not column.text:
        return column.numeric
    return column.has_at_most(FEW_VALUES) and 1 < len(column.categories.labels) < len(column.codes)


def read_table(
    text: TextIO,
    settings: Settings,
    on_progress: ProgressCallback = ignore_progress,
    separator: str | None = None,
    to_predict: bool = False,
    declared: Mapping[int, Sequence[str]] | None = None,
) -> Table:
    """Rows `to_predict` keep their text, and need only one column.

    `declared` has the positions of columns that the file calls text, with any values that it lists.
    """
    lines = _count_lines(text, on_progress)
    text.seek(0)
    sample = _sample(text)
    layout = single_column(sample, settings.header) if to_predict else None
    layout = layout or find_layout(sample, settings.header, separator)
    names = column_names(layout.header, layout.width)
    room = lines - layout.first_line + 1 + _blank_lines_above(text, layout)
    kept = _columns_to_keep(layout, names, room, settings)
    # Text with a few values gets room for its 0/1 features, so that a plain fit copies nothing.
    wider = {at: count - 1 for at, count in enumerate(layout.values) if 2 < count <= FEW_VALUES}
    ends = list(accumulate((wider.get(at, 1) for at in kept), initial=0))
    storage = np.empty((ends[-1], room))
    columns = [
        Column(at, names[at], trimmed(layout.header[at]) if layout.header else None, storage[slot])
        for at, slot in zip(kept, ends, strict=False)
    ]
    for column in columns:
        column.cells = [] if to_predict else None
        if declared and column.position in declared:
            column.declare(declared[column.position])
    table = Table(
        layout, names, columns, storage, dict(zip(columns, map(range, ends, ends[1:]), strict=True))
    )
    _read_rows(table, BlockReader(text, layout, layout.first_line), on_progress)
    for done, column in enumerate(columns):
        on_progress("Checking the columns", done / len(columns))
        column.finish(table.rows, padded=layout.separator == "|")
    settle_marks(columns, layout.separator)
    if not to_predict:
        table.skip_summaries()
    return table


def _count_lines(text: TextIO, on_progress: ProgressCallback) -> int:
    """The lines that are not empty: as many rows as there can be."""
    lines = length = 0
    while chunk := text.read(1 << 19):
        on_progress("Counting the rows", 0.0)
        ends = np.frombuffer(chunk.encode(errors="replace"), np.uint8) == ord("\n")
        lines += int(np.count_nonzero(ends[:-1] > ends[1:])) + (length == 0 and not ends[0])
        length = len(chunk) - 1 - last if (last := chunk.rfind("\n")) >= 0 else length + len(chunk)
        if length > LONGEST_LINE:
            raise InputError(
                f"A line is over {LONGEST_LINE:,} characters long, far past the limit of "
                f"{MAX_PARAMETERS:,} parameters. Put one example on each line."
            )
    return lines


def _sample(text: TextIO) -> list[str]:
    """The first lines: enough that hold digits to show the layout, after any length of preamble."""
    lines: list[str] = []
    likely_rows = characters = 0
    while (
        likely_rows < SAMPLE_LINES and len(lines) < LONGEST_PREAMBLE and (line := text.readline())
    ):
        lines.append(line.removeprefix("\ufeff"))
        likely_rows += not line.startswith("#") and bool(re.search(r"\d", line))
        characters += len(line)
        if characters > (SAMPLE_CHARACTERS if likely_rows > 5 else 4 * LONGEST_LINE):
            break
    return lines


def _blank_lines_above(text: TextIO, layout: Layout) -> int:
    """Move to the first row, counting the empty lines on the way."""
    text.seek(0)
    return sum(text.readline() == "\n" for _ in range(layout.first_line - 1))


def _columns_to_keep(
    layout: Layout, names: tuple[str, ...], rows: int, settings: Settings
) -> Sequence[int]:
    if rows * layout.width > LARGE_TABLE:
        features = len(settings.x) or len(layout.numeric) - 1 - len(settings.drop)
        refuse_past_limits(rows, term_count(features, settings), settings)
    if rows * layout.width > HUGE_TABLE and settings.x and settings.y:
        named = {find_column(names, name) for name in (*settings.x, settings.y)}
        return sorted(named | {0} - layout.numeric)  # names in the first column show the totals
    return range(layout.width)


def refuse_past_limits(rows: int, features: int, settings: Settings) -> None:
    if features > (most := most_parameters(settings)):
        advice = "" if settings.model else " With --model softmax or network, the limit is higher."
        raise InputError(
            f"{features:,} features are past the limit of {most:,} parameters. "
            f"Choose fewer columns with --x and --y, or a lower --degree.{advice}"
        )
    if rows * features > MAX_FEATURE_VALUES:
        raise InputError(
            f"{rows:,} rows of {features:,} features are past the limit of 100 million feature "
            "values. Use fewer rows, fewer columns with --x and --y, or a lower --degree."
        )


def _read_rows(table: Table, reader: BlockReader, on_progress: ProgressCallback) -> None:
    width, room = table.layout.width, table.storage.shape[1]
    types: list[CellType] = [object] * width
    characters, commas = FIRST_BLOCK, False
    while block := reader.read(characters, types, commas):
        if table.rows + len(block.lines) > room:
            raise InputError("It grew while it was being read. Try again when it is complete.")
        table.add(block)
        on_progress("Reading the rows", table.rows / room)
        commas = any(column.has(Kind.COMMA) for column in table.columns)
        for column in table.columns:
            types[column.position] = column.cell_type(Kind.COMMA if commas else Kind.POINT)
        characters = min(2 * characters, max(LARGEST_BLOCK, 1000 * width))
    table.remarks = [*table.layout.skipped, *reader.remarks]
    table.short = reader.short
    table.breaks = sorted(reader.breaks - {0, table.rows})
    if not table.rows:
        raise InputError("There is a header but no rows of numbers under it.")
