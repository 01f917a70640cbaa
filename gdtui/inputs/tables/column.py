"""One column: its cells as numbers, and a record of those that were something else."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector
from gdtui.inputs.tables.blocks import Cells, CellType, KnownWords
from gdtui.inputs.tables.cells import (
    MISSING,
    MISSING_AMONG_NUMBERS,
    Kind,
    is_number,
    is_word,
    label_key,
    read_cell,
    trimmed,
)
from gdtui.settings import MAX_PARAMETERS
from gdtui.text import exact

FEW_VALUES = 12  # text with no more values than this is data by default
_MOST_SLIPS = 0.05  # a larger share of words among numbers is not a matter of typing slips
_RARE = 0.01  # of the rows
_ALIKE = 0.85  # of the letters of two labels
_MANY_CELLS = 50  # fewer are as quickly read one at a time
_LAST_CODE = Kind.WORD + MAX_PARAMETERS + 1  # shared by all further words
_MOST_SPELLINGS = 256  # so that a code fits in a byte
_DASHES = MISSING_AMONG_NUMBERS - {"none"}
_AS_NAN = {
    space + spell(mark): "nan"
    for mark in MISSING | MISSING_AMONG_NUMBERS
    for spell in (str.lower, str.upper, str.title)
    for space in ("", " ")
}
_CODE = re.compile(r"[a-z].*\d{4}")  # such as a ticket's, PC 17599
_BARE = re.compile(r"[-+0-9.eE ]*|[-+0-9,eE ]*")
_THREE_DECIMALS = re.compile(r"(?: *(?:-?[1-9]\d{0,2}\.\d{3}|nan)\n)*")
_ACCOUNTING_ZERO = "-   "  # as Excel pads it


class Categories(NamedTuple):
    labels: tuple[str, ...]  # in sorted order
    codes: NDArray[np.int32]  # for each row, its place among the labels; -1 if it is missing
    counts: NDArray[np.intp]

    def misspelt(self) -> list[int]:
        """The codes of rare labels that are spelled almost like a common one."""
        few = max(1, _RARE * self.counts.sum())
        usual = list(compress(self.labels, self.counts > 2 * few))
        rare = np.flatnonzero(self.counts <= few).tolist() if usual else []
        return [code for code in rare if any(_alike(self.labels[code], each) for each in usual)]


def _alike(one: str, other: str) -> bool:
    from difflib import SequenceMatcher

    one, other = label_key(one), label_key(other)
    if any(map(str.isdigit, one + other)):
        return False
    return sorted(one) == sorted(other) or SequenceMatcher(None, one, other).ratio() > _ALIKE


class Column:
    """Each cell has a code: its Kind, or from Kind.WORD up, which word it is."""

    OTHER_WORDS = _LAST_CODE

    def __init__(self, position: int, name: str, heading: str | None, room: Vector) -> None:
        self.position, self.name = position, name
        self.heading = heading  # as written; None in a file with no header
        self.values = room
        self.codes: NDArray[np.uint16] = np.zeros(len(room), np.uint16)
        self.examples: dict[int, str] = {}  # the first cell with each code
        self.last_text = ""  # its last cell, for when there are too many words to tell apart
        self.units: set[str] = set()
        self.numbers = self.words = 0
        self.cells: list[str] | None = None  # as written, if they are to be written out again
        self.declared_text = False  # the file says that its values are labels
        self.declared_words: frozenset[str] = frozenset()  # labels that look missing, such as NA
        self.accounting = False  # a loss is in brackets, and a zero is a dash
        self.reading = ""  # how its numbers were read, if there was a choice
        self.fault: tuple[int, str] | None = None  # a row that makes it unfit for use, and why
        self._word_codes: dict[str, int] = {}
        self._spellings: dict[str, int] = {}
        self._wary_until = self._rows = 0  # after a gap or an odd spelling, expect more

    def cell_type(self, decimal_mark: Kind) -> CellType:
        """What the next cells can be parsed as without losing what their spelling tells."""
        only_words = self._word_codes and not self.units
        if only_words and self.cells is None and KnownWords.suit(self._spellings):
            return tuple(self._spellings)
        if self._rows < self._wary_until or self._word_codes or self.cells is not None:
            return object
        if self.has(decimal_mark):
            return np.float64
        return np.int64 if self.examples.keys() - {Kind.MISSING} == {Kind.NUMBER} else object

    def declare(self, labels: Iterable[str]) -> None:
        """The file says that this column is text, and may list its values."""
        self.declared_text = True
        self.declared_words = frozenset(
            label for label in labels if label and not (is_word(label) or is_number(label))
        )

    def has(self, kind: int) -> bool:
        return kind in self.examples

    def add(self, row: int, cells: Cells) -> None:
        self._rows = row + len(cells)
        rows = slice(row, self._rows)
        if self.cells is not None:
            self.cells += cells
        if isinstance(cells, list | tuple) and cells:
            self.last_text = cells[-1]
        if isinstance(cells, np.ndarray):
            self.values[rows] = cells
            self.units.add("")
        elif isinstance(cells, KnownWords):
            self.codes[rows] = np.take(
                [self._spellings[word] for word in cells.words], cells.places
            )
        elif len(self._word_codes) >= _LAST_CODE - Kind.WORD and not self.units:
            self.codes[rows] = _LAST_CODE  # thousands of words and no number: free text
        elif cells and not (self._add_known(rows, cells) or self._add_plain(rows, cells)):
            self._add_each(rows, cells)

    def _add_known(self, rows: slice, cells: Sequence[str]) -> bool:
        """Look them all up, if each is a word that has been seen in this very spelling."""
        try:
            self.codes[rows] = np.frombuffer(
                bytes(map(self._spellings.__getitem__, cells)), np.uint8
            )
        except KeyError:
            return False
        return True

    def _add_plain(self, rows: slice, cells: Sequence[str]) -> bool:
        """Convert them all at once, if their spelling holds nothing new."""
        if not self.units or self.declared_words or len(cells) < _MANY_CELLS:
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
            kind = Kind.WORD if text in self.declared_words else kind
            codes[text] = code = self._word_code(text) if kind == Kind.WORD else kind
            if code not in self.examples:
                self.examples[code] = trimmed(text)
            if kind >= Kind.MISSING and max(code, len(self._spellings)) < _MOST_SPELLINGS:
                self._spellings[text] = code
            if kind < Kind.MISSING:
                self.units.add(unit)
                self.accounting |= "(" in text
        self.accounting |= any(text.lstrip() == _ACCOUNTING_ZERO for text in codes if "-" in text)
        if "" in codes or not _BARE.fullmatch("".join(codes)):
            self._expect_more_text(len(cells))
        self.codes[rows] = np.fromiter(map(codes.__getitem__, cells), np.uint16, len(cells))
        if min(codes.values()) < Kind.MISSING:
            self.values[rows] = np.fromiter(map(values.__getitem__, cells), float, len(cells))

    def _expect_more_text(self, block_rows: int) -> None:
        self._wary_until = self._rows + 8 * block_rows

    def _word_code(self, text: str) -> int:
        word, next_code = label_key(text), Kind.WORD + len(self._word_codes)
        if next_code == _LAST_CODE:
            return self._word_codes.get(word, _LAST_CODE)
        return self._word_codes.setdefault(word, next_code)

    def finish(self, rows: int, padded: bool) -> None:
        """`padded` is for a table whose cells are lined up with spaces, which then mean nothing."""
        self.values, self.codes = self.values[:rows], self.codes[:rows]
        self.accounting &= bool(self.units) and not padded
        if self.accounting and "-" in self._word_codes:
            zeros = self.codes == self._word_codes["-"]
            self.values[zeros], self.codes[zeros] = 0, Kind.NUMBER
        if self.units:
            self.values[self.codes >= Kind.MISSING] = np.nan
            self.numbers = rows - int(np.count_nonzero(np.isnan(self.values)))
        self.words = int(np.count_nonzero(self.strays()))

    def keep(self, rows: NDArray[np.bool_]) -> None:
        """Forget the other rows, and the words that only they had."""
        self.codes, kept = self.codes[rows], self.values[: np.count_nonzero(rows)]
        if self.numbers:
            kept[:] = self.values[rows]
            self.numbers = int(np.count_nonzero(~np.isnan(kept)))
        self.values, self.words = kept, int(np.count_nonzero(self.strays()))
        counts = np.bincount(self.codes, minlength=_LAST_CODE)
        self._word_codes = {word: code for word, code in self._word_codes.items() if counts[code]}
        if self.fault:
            self.fault = int(np.count_nonzero(rows[: self.fault[0]])), self.fault[1]

    def strays(self) -> NDArray[np.bool_]:
        """The words that cannot be taken for a missing number."""
        strays = self.codes >= np.uint16(Kind.WORD)
        for gap in self._gap_words():
            strays &= self.codes != self._word_codes[gap]
        return strays

    def _gap_words(self) -> set[str]:
        declared = set(map(label_key, self.declared_words))
        return (self._word_codes.keys() & MISSING_AMONG_NUMBERS) - declared

    def first_word(self) -> tuple[int, str]:
        row = int(self.strays().argmax())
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

    @cached_property
    def text(self) -> bool:
        """Whether its cells are names, even if some look like numbers, as tickets and `3+` do."""
        if self.declared_text or not self.numeric:
            return not self.empty
        if self.words and sum(bool(_CODE.fullmatch(word)) for word in self._word_codes) > 1:
            return True
        if self.words < max(3, _MOST_SLIPS * (self.words + self.numbers)):
            return False
        return len(self._word_codes) >= 3 or self.has_at_most(FEW_VALUES)

    @cached_property
    def constant(self) -> bool:
        if self.words or self.fault:
            return False
        return bool(np.fmin.reduce(self.values) == np.fmax.reduce(self.values))

    def has_at_most(self, values: int) -> bool:
        """Whether it has so few distinct values. Most columns show at a glance that they do not."""
        first = self.values[:1000] if self.numbers else np.empty(0)
        if len(set(first[~np.isnan(first)].tolist())) > values or self.has(_LAST_CODE):
            return False
        return len(self.categories.labels) <= values

    @cached_property
    def categories(self) -> Categories:
        """Numbers in order, then words. A dash is a gap, unless it is one of only two labels."""
        words = dict(sorted(self._word_codes.items()))
        gaps = self._gap_words() & _DASHES if self.words else self._gap_words()
        if self.numbers or len(words) - len(gaps) > 1:
            words = {word: code for word, code in words.items() if word not in gaps}
        numbers = places = np.empty(0, np.intp)
        if self.numbers:
            numbers, places = np.unique(self.values[~np.isnan(self.values)], return_inverse=True)
        place_of_code = np.full(_LAST_CODE + 1, -1, np.int32)
        place_of_code[list(words.values())] = len(numbers) + np.arange(len(words))
        codes = place_of_code[self.codes]
        if self.numbers:
            codes[~np.isnan(self.values)] = places
        labels = [*map(exact, numbers.tolist()), *(self.examples[code] for code in words.values())]
        # A part at a time, because counting makes a copy that is four times as large.
        parts = np.array_split(codes, 1 + len(codes) // 50_000)
        counts = np.sum([np.bincount(part + 1, minlength=len(labels) + 1) for part in parts], 0)[1:]
        if not counts.all():  # the dash that stood for a zero
            codes = np.append(np.cumsum(counts > 0) - 1, -1).astype(np.int32)[codes]
        return Categories(tuple(compress(labels, counts)), codes, counts[counts > 0])
