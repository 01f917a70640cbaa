"""One column: its cells as numbers, and a record of those that were something else."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector
from gdtui.inputs.tables.blocks import Cells
from gdtui.inputs.tables.cells import (
    MISSING,
    MISSING_AMONG_NUMBERS,
    Kind,
    folded,
    read_cell,
    trimmed,
)

_LAST_CODE = 255
_AS_NAN = {
    space + spell(mark): "nan"
    for mark in MISSING | MISSING_AMONG_NUMBERS
    for spell in (str.lower, str.upper, str.title)
    for space in ("", " ")
}
_BARE = re.compile(r"[-+0-9.eE ]*|[-+0-9,eE ]*")
_THREE_DECIMALS = re.compile(r"(?: *(?:-?[1-9]\d{0,2}\.\d{3}|nan)\n)*")
_LABEL_HEADER = re.compile(
    r"|#|id|idx|index|row|row[ _.]?(id|no|num|number|names?)|no\.?|nr\.?|s\.? ?no\.?|obs"
    r"|serial[ _]?(no\.?|number)|unnamed: ?\d+(\.\d+)?|.+[ _.-]id|序号|编号|(?-i:.*[a-z]I[dD])",
    re.IGNORECASE,
)


class Column:
    """Each cell has a code: its Kind, or from Kind.WORD up, which word it is."""

    def __init__(self, position: int, name: str, heading: str | None, room: Vector) -> None:
        self.position, self.name = position, name
        self.heading = heading  # as written; None in a file with no header
        self.values = room
        self.codes: NDArray[np.uint8] = np.zeros(len(room), np.uint8)
        self.examples: dict[int, str] = {}  # the first cell with each code
        self.units: set[str] = set()
        self.numbers = self.words = 0
        self.reading = ""  # how its numbers were read, if there was a choice
        self.fault: tuple[int, str] | None = None  # a row that makes it unfit for use, and why
        self._word_codes: dict[str, int] = {}
        self._wary_until = self._rows = 0  # after a gap or an odd spelling, expect more

    def cell_type(self, decimal_mark: Kind) -> type:
        """What the next cells can be parsed as without losing what their spelling tells."""
        if self._rows < self._wary_until or self._word_codes:
            return object
        if self.has(decimal_mark):
            return np.float64
        return np.int64 if self.examples.keys() - {Kind.MISSING} == {Kind.NUMBER} else object

    def has(self, kind: Kind) -> bool:
        return kind in self.examples

    def add(self, row: int, cells: Cells) -> None:
        self._rows = row + len(cells)
        rows = slice(row, self._rows)
        if isinstance(cells, np.ndarray):
            self.values[rows] = cells
            self.units.add("")
        elif len(self._word_codes) >= _LAST_CODE - Kind.WORD and not self.units:
            self.codes[rows] = _LAST_CODE  # hundreds of words and no number: free text
        elif cells and not self._add_plain(rows, cells):
            self._add_each(rows, cells)

    def _add_plain(self, rows: slice, cells: Sequence[str]) -> bool:
        """Convert them all at once, if their spelling holds nothing new."""
        if not self.units or len(cells) < 50:
            return False
        text = "\n".join(map(_AS_NAN.get, cells, cells)) + "\n"
        kind = Kind.NUMBER
        if self.has(Kind.COMMA) and "." not in text:
            text = text.replace(",", ".")
        elif "." in text and (self.has(Kind.COMMA) or not self.has(Kind.POINT)):
            if not (self.has(Kind.MAYBE_POINT) and _THREE_DECIMALS.fullmatch(text)):
                return False
            kind = Kind.MAYBE_POINT
        if "_" in text or text.count("\n") != len(cells):  # Python reads 2020_01 as a number
            return False
        try:
            self.values[rows] = np.fromiter(map(float, text.split("\n")), float, len(cells))
        except ValueError:
            return False
        if kind:
            self.codes[rows] = kind
        gaps = np.isnan(self.values[rows])
        if gaps.any():
            self._expect_more_text(len(cells))
        if not gaps.all():
            self.units.add("")
        return True

    def _add_each(self, rows: slice, cells: Sequence[str]) -> None:
        codes, values = {}, {}
        for text in dict.fromkeys(cells):
            kind, values[text], unit = read_cell(text)
            codes[text] = code = self._word_code(text) if kind == Kind.WORD else kind
            if code not in self.examples:
                self.examples[code] = trimmed(text)
            if kind < Kind.MISSING:
                self.units.add(unit)
        if "" in codes or not _BARE.fullmatch("".join(codes)):
            self._expect_more_text(len(cells))
        self.codes[rows] = np.fromiter(map(codes.__getitem__, cells), np.uint8, len(cells))
        if min(codes.values()) < Kind.MISSING:
            self.values[rows] = np.fromiter(map(values.__getitem__, cells), float, len(cells))

    def _expect_more_text(self, block_rows: int) -> None:
        self._wary_until = self._rows + 8 * block_rows

    def _word_code(self, text: str) -> int:
        word, next_code = folded(text), Kind.WORD + len(self._word_codes)
        if next_code == _LAST_CODE:
            return self._word_codes.get(word, _LAST_CODE)
        return self._word_codes.setdefault(word, next_code)

    def finish(self, rows: int) -> None:
        self.values, self.codes = self.values[:rows], self.codes[:rows]
        if self.units:
            self.values[self.codes >= Kind.MISSING] = np.nan
            self.numbers = rows - int(np.count_nonzero(np.isnan(self.values)))
        self.words = int(np.count_nonzero(self._strays()))

    def _strays(self) -> NDArray[np.bool_]:
        """The words that cannot be taken for a missing number."""
        strays = self.codes >= np.uint8(Kind.WORD)
        for gap in MISSING_AMONG_NUMBERS & self._word_codes.keys():
            strays &= self.codes != self._word_codes[gap]
        return strays

    def first_word(self) -> tuple[int, str]:
        row = int(self._strays().argmax())
        return row, self.examples.get(int(self.codes[row]), "text")

    def first_row(self, kind: Kind) -> int:
        return int((self.codes == kind).argmax())

    @property
    def numeric(self) -> bool:
        """Mostly numbers. A few words among them are faults to report, not a reason to skip it."""
        return self.numbers >= max(self.words, 1)

    @property
    def empty(self) -> bool:
        return not self.numbers and not self.words

    @property
    def usable(self) -> bool:
        return self.numeric or len(self.classes[0]) == 2

    @cached_property
    def constant(self) -> bool:
        return not self.words and bool(np.fmin.reduce(self.values) == np.fmax.reduce(self.values))

    @property
    def is_headed_as_a_label(self) -> bool:
        return self.heading is not None and bool(_LABEL_HEADER.fullmatch(self.heading))

    @cached_property
    def is_row_label(self) -> bool:
        if not self.is_headed_as_a_label or self.words:
            return False
        present = self.values[~np.isnan(self.values)]
        gaps = np.diff(np.flatnonzero(~np.isnan(self.values)))
        with np.errstate(all="ignore"):
            steps = np.diff(present)
        return len(present) > 1 and bool(((steps == 1) | (steps == gaps)).all())

    @property
    def keys(self) -> Vector:
        """A number for each cell, the same for equal cells, and NaN for a missing one."""
        if self.numeric:
            return self.values
        keys = np.where(self.codes >= Kind.WORD, self.codes, np.nan)
        if self.numbers:
            keys[~np.isnan(self.values)] = 0
        gaps = MISSING_AMONG_NUMBERS & self._word_codes.keys()
        if len(self._word_codes) - len(gaps) > 1:
            for gap in gaps:
                keys[keys == self._word_codes[gap]] = np.nan
        return keys

    @cached_property
    def classes(self) -> tuple[Vector, NDArray[np.intp]]:
        """Its distinct keys, commonest first, and how often each occurs."""
        keys = self.keys
        distinct, counts = np.unique(keys[~np.isnan(keys)], return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return distinct[order], counts[order]
