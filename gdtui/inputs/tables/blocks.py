"""The rows of a table, a block at a time."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import is_number
from gdtui.inputs.tables.layout import Layout
from gdtui.inputs.tables.records import (
    COMMENT,
    SPACES,
    filled,
    is_blank,
    is_commented_number,
    is_remark,
    split,
)

_WORD_WIDTH = 16  # bytes. numpy cuts a longer cell to this, and then it matches no shorter word.
_WORD_TYPE = np.dtype(f"S{_WORD_WIDTH}")
_MOST_WORDS = 16
Cells = NDArray[Any] | Sequence[str]
CellType = type | tuple[str, ...]  # a kind of number, `object` for any text, or the only words

_NUMBER_START = re.compile(r" ?-?\d")
_SWAP = bytes.maketrans(b",.", b".,")


class KnownWords(Sequence[str]):
    """Cells of a few short words, each kept as its place among `words` and not as a string."""

    def __init__(self, words: tuple[str, ...], places: NDArray[np.uint8]) -> None:
        self.words, self.places = words, places

    @staticmethod
    def suit(words: Collection[str]) -> bool:
        few = 0 < len(words) <= _MOST_WORDS
        return few and all(word.isascii() and len(word) < _WORD_WIDTH for word in words)

    @classmethod
    def among(cls, cells: NDArray[Any], words: tuple[str, ...]) -> "KnownWords":
        """Raises ValueError if a cell is none of the words."""
        # Comparing two whole numbers for each cell is far quicker than comparing text.
        front, back = np.ascontiguousarray(cells).view(np.uint64).reshape(-1, 2).T
        halves = np.array(words, _WORD_TYPE).view(np.uint64).reshape(-1, 2)
        counted = np.zeros(len(cells), np.uint8)
        for place, (first, second) in enumerate(halves, 1):
            counted += ((front == first) & (back == second)) * np.uint8(place)
        if not counted.all():
            raise ValueError
        return cls(words, counted - 1)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, row: Any) -> Any:
        return self.words[self.places[row]]


def _swapped(texts: list[str]) -> list[str]:
    joined = "\r".join(texts).encode(errors="replace")  # decoding left no \r in the text
    return joined.translate(_SWAP).decode().split("\r")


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
    breaks: set[int] = field(default_factory=set)  # the rows that follow an empty line or a remark
    rows: int = 0

    def read(
        self, characters: int, types: Sequence[CellType], decimal_commas: bool
    ) -> Block | None:
        """About `characters` more of the table, or None at its end."""
        lines = self.text.readlines(characters)
        if not lines:
            return None
        any_words = [object if isinstance(kind, tuple) else kind for kind in types]
        block = None if decimal_commas or any_words == types else self._typed(lines, types, False)
        return block or self._typed(lines, any_words, decimal_commas) or self._as_text(lines)

    def _typed(
        self, lines: list[str], types: Sequence[CellType], decimal_commas: bool
    ) -> Block | None:
        """The block, if each line is one row and each cell has its column's type."""
        if not lines[0].strip() or lines[-1].count('"') % 2:
            return None
        # numpy knows only decimal points, so commas and points trade places while it reads.
        swapped: Callable[[list[str]], list[str]] = _swapped if decimal_commas else list
        (separator,) = swapped([self.layout.separator])
        try:
            rows = np.loadtxt(
                swapped(lines),
                dtype=[("", _WORD_TYPE if isinstance(kind, tuple) else kind) for kind in types],
                delimiter=None if separator == SPACES else separator,
                comments=None,
                quotechar='"',
                usecols=range(len(types)) if self.layout.beside else None,
                ndmin=1,
            )
            columns: list[Cells] = []
            for name, kind in zip(rows.dtype.names or (), types, strict=True):
                if isinstance(kind, tuple):
                    columns.append(KnownWords.among(rows[name], kind))
                else:
                    columns.append(swapped(rows[name].tolist()) if kind is object else rows[name])
        except ValueError:
            return None
        if len(rows) != len(lines):
            return None
        for row in self._doubtful(columns):
            if not self._is_row([str(cells[row]) for cells in columns]):
                return None
        self.line += len(lines)
        self.rows += len(lines)
        return Block(range(self.line - len(lines), self.line), columns)

    def _doubtful(self, columns: Sequence[Cells]) -> set[int]:
        """The few rows that might be blank or remarks. The others have a number, and no mark."""
        first, later = columns[0], columns[max(self.layout.numeric, default=-1)]
        rows = set()
        spellings = first.words if isinstance(first, KnownWords) else first
        if not isinstance(spellings, np.ndarray) and re.search("[#%/]", "".join(spellings)):
            rows |= {row for row, cell in enumerate(first) if COMMENT.match(cell)}
        if not any(isinstance(cells, np.ndarray) for cells in columns):
            rows |= {row for row, cell in enumerate(later) if not _NUMBER_START.match(cell)}
        return rows

    def _as_text(self, lines: list[str]) -> Block:
        end = self.line + len(lines)
        rows = []
        for line, every in split(self._counted(lines), self.layout.separator, self.line):
            cells = every[: self.layout.width] if self.layout.beside else every
            if self._is_row(cells):
                rows.append((line, *self._fitted(line, cells)))
                self.rows += 1
            else:
                self.breaks.add(self.rows)
                self.remarks += [] if is_blank(cells) else [line]
            if self.line >= end:
                break
        numbers, *columns = zip(*rows, strict=True) if rows else [()] * (self.layout.width + 1)
        return Block(numbers, columns)

    def _counted(self, lines: list[str]) -> Iterator[str]:
        # A quoted cell that runs past the block's last line draws on the lines after it.
        for line in chain(lines, iter(self.text.readline, "")):
            self.line += 1
            yield line

    def _is_row(self, cells: list[str]) -> bool:
        layout = self.layout
        if len(cells) > 1 and _NUMBER_START.match(cells[-1]) and not COMMENT.match(cells[0]):
            return True  # most rows, at a glance
        return not (
            is_blank(cells)
            or is_remark(cells, layout.width)
            or (0 in layout.numeric and is_commented_number(cells[0]))
            or (tuple(cells) == layout.header and not any(map(is_number, cells)))
        )

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width, spaced = self.layout.width, self.layout.separator == SPACES
        if len(cells) == width:
            return cells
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
