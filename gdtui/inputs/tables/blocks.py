"""The rows of a table, a block at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from gdtui.errors import InputError
from gdtui.inputs.tables.layout import Layout
from gdtui.inputs.tables.records import COMMENT, SPACES, filled, is_blank, is_remark, split

Cells = NDArray[Any] | Sequence[str]


@dataclass
class Block:
    lines: Sequence[int]  # the line on which each row begins
    columns: Sequence[Cells]  # numbers where the column asked for them and they were; else text


@dataclass
class BlockReader:
    text: TextIO
    layout: Layout
    line: int  # the number of the next line
    remarks: list[int] = field(default_factory=list)  # lines of comments and footers
    short: list[int] = field(default_factory=list)  # lines of rows that ended early

    def read(self, characters: int, types: Sequence[type]) -> Block | None:
        """About `characters` more of the table, or None at its end."""
        lines = self.text.readlines(characters)
        if not lines:
            return None
        return self._typed(lines, types) or self._as_text(lines)

    def _typed(self, lines: list[str], types: Sequence[type]) -> Block | None:
        """The block, if each line is one row and each cell has its column's type."""
        if all(kind is object for kind in types) or lines[-1].count('"') % 2:
            return None
        if types[0] is object and any(map(COMMENT.match, lines)):
            return None
        if not lines[0].strip():
            return None
        separator = self.layout.separator
        try:
            rows = np.loadtxt(
                lines,
                dtype=[("", kind) for kind in types],
                delimiter=None if separator == SPACES else separator,
                comments=None,
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return None
        if len(rows) != len(lines):
            return None
        columns = [rows[name] for name in rows.dtype.names or ()]
        self.line += len(lines)
        return Block(
            range(self.line - len(lines), self.line),
            [cells.tolist() if cells.dtype == object else cells for cells in columns],
        )

    def _as_text(self, lines: list[str]) -> Block:
        width, end = self.layout.width, self.line + len(lines)
        numbers, rows = [], []
        for line, cells in split(self._counted(lines), self.layout.separator, self.line):
            is_plain = len(cells) == width and cells[-1] and cells[0][:1].isalnum()
            if is_plain or self._is_row(line, cells):
                numbers.append(line)
                rows.append(cells if is_plain else self._fitted(line, cells))
            if self.line >= end:
                break
        return Block(numbers, list(zip(*rows, strict=True)) or [()] * width)

    def _counted(self, lines: list[str]) -> Iterator[str]:
        # A quoted cell that runs past the block's last line draws on the lines after it.
        for line in chain(lines, iter(self.text.readline, "")):
            self.line += 1
            yield line

    def _is_row(self, line: int, cells: list[str]) -> bool:
        if is_blank(cells):
            return False
        if is_remark(cells, self.layout.width) or tuple(cells) == self.layout.header:
            self.remarks.append(line)
            return False
        return True

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width, spaced = self.layout.width, self.layout.separator == SPACES
        # Between runs of spaces, there is no telling which value is the missing one.
        if filled(cells[width:]) or (spaced and len(cells) < width):
            advice = (
                "Write NA for a missing value, and put quotes round text that holds spaces."
                if spaced
                else "Put quotes round any value that holds the separator."
            )
            raise InputError(f"Line {line} has {len(cells)} values, not {width}. {advice}")
        if len(cells) < width:
            self.short.append(line)
        return (cells + [""] * width)[:width]
