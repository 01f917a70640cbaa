"""A grid of cells with two layers: a fill of two pixels a cell, and ink over it."""

from collections.abc import Sequence
from copy import copy
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from gdtui.engine import Vector
from gdtui.plots import ink
from gdtui.plots.ink import Glyphs
from gdtui.plots.pens import SLOPING, Pen, has_glyph, narrow
from gdtui.plots.picture import Space
from gdtui.text import ascii_only
from gdtui.text.lines import Line, fit, width_of
from gdtui.text.palette import BRAILLE

Codes = NDArray[np.int32]

_BLANK, _BRAILLE_BLANK = ord(" "), 0x2800
# Anticlockwise from the right, each with its stand-in.
_ARROWHEADS = ("▶>", "◥>", "▲^", "◤<", "◀<", "◣<", "▼v", "◢>")
_SHORTEST_ARROW = 3  # dots

# Styles and colours are held in arrays as their places in this list. There are a few hundred.
_NAMES = [""]


@cache
def code(style: str) -> int:
    if style not in _NAMES:
        _NAMES.append(style)
    return _NAMES.index(style)


@lru_cache(maxsize=16384)
def _style(pair: int) -> str:
    front, back = _NAMES[pair >> 16], _NAMES[pair & 0xFFFF]
    return f"{front} on {back}".lstrip() if back else front


def _sloping(inked: NDArray[np.bool_]) -> Glyphs:
    """Each cell of a line as the ASCII stroke that points to its neighbours."""
    rows, columns = inked.shape
    padded = np.pad(inked, 1).astype(int)

    def neighbours(down: int, across: int) -> NDArray[np.int64]:
        one, other = (padded[1 + k * down :, 1 + k * across :][:rows, :columns] for k in (1, -1))
        return np.array(one + other, np.int64)

    counts = [neighbours(*way) for way in ((1, 1), (1, -1), (0, 1), (1, 0))]
    strokes = np.array([*map(ord, "\\/-|")], np.uint32)[np.argmax(counts, axis=0)]
    return np.where(inked, strokes, _BLANK).astype(np.uint32)


class Canvas:
    """Points are given as shares of the canvas, from (0, 0) at bottom left to (1, 1)."""

    def __init__(self, space: Space, columns: int) -> None:
        self.space, self.size = space, (columns, space.height)
        self.glyphs = np.full(self.size[::-1], _BLANK, np.uint32)
        self.styles: Codes = np.zeros(self.size[::-1], np.int32)
        self.firm = np.zeros(self.size[::-1], bool)  # cells whose ink is not weak
        self.fill: Codes | None = None  # colour codes, two rows a cell from the top; 0 is no fill

    def copied(self) -> Self:
        twin = copy(self)
        twin.glyphs, twin.styles, twin.firm = copy(self.glyphs), copy(self.styles), copy(self.firm)
        return twin

    def stroke(self, shares: Vector, pen: Pen, behind: bool = False) -> None:
        """A line through the points, with a gap at each NaN."""
        layer = ink.line(shares, self.size, self._marker(pen))
        if self._marker(pen) == SLOPING:
            layer = _sloping(layer != _BLANK)
        self._lay(np.where(self.glyphs == _BLANK, layer, _BLANK) if behind else layer, pen)

    def spray(self, shares: Vector, pen: Pen) -> None:
        self._lay(ink.scatter(shares, self.size, self._marker(pen)), pen)

    def cells(self, shares: Vector) -> tuple[Any, Any]:
        """The columns, and the rows from the top, of the points that are in view."""
        columns, rows = ink.snapped(shares[ink.inside(shares)], self.size).T
        return columns, self.size[1] - 1 - rows

    def stamp(self, columns: Any, rows: Any, pen: Pen) -> None:
        self.glyphs[rows, columns] = ord(pen.mark)
        self.styles[rows, columns] = code(pen.style)
        self.firm[rows, columns] = not pen.weak

    def dots_apart(self, shares: Vector) -> Vector:
        """Differences of shares in braille dots, which are as wide as they are tall."""
        scaled: Vector = shares * np.maximum(np.array(self.size) - 1, 1) * (2, 4)
        return scaled

    def arrowhead(self, tail: Vector, tip: Vector, pen: Pen) -> None:
        way = complex(*self.dots_apart(tip - tail))
        if _SHORTEST_ARROW <= abs(way) < np.inf:
            head = _ARROWHEADS[round(np.angle(way) / (np.pi / 4)) % 8]
            self.stamp(*self.cells(tip[None]), Pen(pen.style, head))

    def write(self, column: int, row: int, line: Line) -> None:
        """Text over whatever is there, moved or cut so as to stay on the canvas."""
        width = min(width_of(line), self.size[0])
        column = min(max(column, 0), self.size[0] - width)
        for text, style in fit(line, width):
            for character in text:
                # The second cell of a wide character holds 0, and an accent has no cell.
                for glyph in (ord(character), 0)[: cell_len(character)]:
                    self.glyphs[row, column], self.styles[row, column] = glyph, code(style)
                    self.firm[row, column] = True
                    column += 1

    def write_if_free(self, column: int, row: int, line: Line) -> bool:
        """Text that would cover something, or could be misread beside it, is left out."""
        end = column + width_of(line)
        free = 0 <= row < self.size[1] and column >= 0 and end <= self.size[0]
        if free := free and not self.firm[row, max(column - 1, 0) : end + 1].any():
            self.write(column, row, line)
        return free

    def tuck_in(self, keys: Sequence[Line]) -> None:
        """Writes a legend in the emptiest place at a side."""
        columns, rows = self.size
        if not (keys := keys[: rows - 2]):
            return
        room, spare = min(max(map(width_of, keys)), columns), rows - len(keys)
        busy = (self.glyphs != _BLANK) + 4 * self.firm
        places = [(top, at) for top in (0, spare, spare // 2) for at in (columns - room, 0)]
        top, at = min(places, key=lambda p: busy[p[0] : p[0] + len(keys), p[1] : p[1] + room].sum())
        for row, key in enumerate(keys, top):
            self.write(at, row, fit(key, room))

    def _marker(self, pen: Pen) -> str:
        if ascii_only() or self.space.look.very_slow:
            return pen.rough
        dots = self.space.look.dots if has_glyph("▀") else BRAILLE
        return dots if pen.fine else pen.mark

    def _lay(self, layer: Glyphs, pen: Pen) -> None:
        inked = (layer != _BLANK) & (layer != _BRAILLE_BLANK)
        # Braille over braille keeps both sets of dots, so that crossing lines stay whole.
        both = (layer >> 8 == _BRAILLE_BLANK >> 8) & (self.glyphs >> 8 == _BRAILLE_BLANK >> 8)
        both &= self.firm != pen.weak
        self.glyphs = np.where(inked, np.where(both, layer | self.glyphs, layer), self.glyphs)
        self.styles[inked], self.firm[inked] = code(pen.style), not pen.weak

    def rows(self) -> list[Line]:
        glyphs, pairs = self._composed()
        columns = self.size[0]
        text, pairs = glyphs.tobytes().decode("utf-32-le"), pairs.ravel()
        changes = np.append(True, pairs[1:] != pairs[:-1])
        changes[::columns] = True
        cuts = changes.nonzero()[0]
        pieces = [text[a:b] for a, b in pairwise([*cuts.tolist(), len(text)])]
        if "\0" in text:
            pieces = [piece.replace("\0", "") for piece in pieces]
        spans = list(zip(pieces, map(_style, pairs[cuts].tolist()), strict=True))
        starts = np.searchsorted(cuts, np.arange(0, len(text) + 1, columns)).tolist()
        return [spans[a:b] for a, b in pairwise(starts)]

    def _composed(self) -> tuple[Glyphs, Codes]:
        """Each cell's character, and its foreground and background codes as one number."""
        if self.fill is None:
            # Where bytes are dearest, the marks alone tell the lines apart.
            return self.glyphs, self.styles * (not self.space.look.very_slow) << 16
        upper, lower = self.fill[::2], self.fill[1::2]
        either = np.where(upper > 0, upper, lower)
        halved = (self.glyphs == _BLANK) & ~self.firm & (upper != lower) & has_glyph("▀")
        halves = np.where(upper > 0, ord(narrow("▀", " ")), ord(narrow("▄", " ")))
        front = np.where(halved, either, self.styles)
        back = np.where(halved, np.where(upper > 0, lower, 0), either)
        return np.where(halved, halves, self.glyphs).astype(np.uint32), front << 16 | back
