"""A chart: two axes, and layers of ink between them, as styled lines."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from gdtui.engine import Vector
from gdtui.plots import ink
from gdtui.plots.axis import Axis
from gdtui.text import ascii_only, shown
from gdtui.text.lines import Line, block, fit, width_of
from gdtui.text.palette import BLUE, FAINT, OLIVE, ORANGE, PINK, TEAL, VIOLET

# The axis and its labels.
_ROWS_BELOW = 2
_BRAILLE_BLANK = 0x2800


@dataclass(frozen=True)
class Pen:
    """`mark` stands for a point. `rough` draws the line where there are no fine dots."""

    style: str
    mark: str
    rough: str
    fine: bool = True


RUN = Pen(BLUE, "•", "*")
HERE = Pen(f"bold {ORANGE}", "●", "+")
GUIDE = Pen(ORANGE, "+", "+")
GROUND = Pen("", "o", ".")
BACKDROP = Pen(FAINT, "+", ".")
GHOST = Pen(FAINT, "·", ":", fine=False)
# Lines that share a chart differ by mark as well as by colour.
RIVALS = (
    Pen(BLUE, "●", "."),
    Pen(ORANGE, "▲", "."),
    Pen(TEAL, "■", "."),
    Pen(PINK, "✗", "."),
    Pen(OLIVE, "○", "."),
    Pen(VIOLET, "+", "."),
)
_STYLES = list(dict.fromkeys(pen.style for pen in (GROUND, RUN, HERE, GHOST, *RIVALS)))


@dataclass(frozen=True)
class Space:
    """The cells that a chart may fill, and which of plotext's fine markers to fill them with."""

    width: int
    height: int
    dots: str = ink.BRAILLE
    title_rows: int = 1

    def titled(self, title: str) -> "Space":
        """With a second row for a title that needs one, as two column names often do."""
        return replace(
            self, title_rows=1 + (width_of([(title, "")]) > self.width and self.rows > 5)
        )

    @property
    def rows(self) -> int:
        return max(self.height - self.title_rows - _ROWS_BELOW, 2)

    @property
    def x_gaps(self) -> int:
        return min(max((self.width - 4) // 6, 2), 10)


class Chart:
    def __init__(self, space: Space, title: str, y: Axis, x: Axis | Callable[[int], Axis]) -> None:
        """`x` may depend on how many columns the labels of `y` leave."""
        self.space, self.title, self.y = space, title, y
        self.gutter = min(max(3, *(len(label) for _, label in y.ticks)), space.width - 4)
        self.size = (space.width - self.gutter - 1, space.rows)
        self.x = x if isinstance(x, Axis) else x(self.size[0])
        self.glyphs = np.full(self.size[::-1], ord(" "), np.uint32)
        self.styles = np.zeros(self.size[::-1], np.uint8)
        self.keys: list[Line] = []

    def copied(self) -> "Chart":
        twin = copy(self)
        twin.glyphs, twin.styles, twin.keys = self.glyphs.copy(), self.styles.copy(), [*self.keys]
        return twin

    def shares(self, xs: Any, ys: Any) -> Vector:
        xs, ys = np.asarray(xs, float).reshape(-1), np.asarray(ys, float).reshape(-1)
        return np.stack([self.x.share(xs), self.y.share(ys)], axis=1)

    def line(self, xs: Any, ys: Any, pen: Pen, behind: bool = False) -> None:
        layer = ink.line(self.shares(xs, ys), self.size, self._marker(pen))
        self._lay(np.where(self.glyphs == ord(" "), layer, ord(" ")) if behind else layer, pen)

    def scatter(self, xs: Any, ys: Any, pen: Pen) -> None:
        self._lay(ink.scatter(self.shares(xs, ys), self.size, self._marker(pen)), pen)

    def marks(self, xs: Any, ys: Any, pen: Pen) -> None:
        points = self.shares(xs, ys)
        columns, rows = ink.snapped(points[ink.inside(points)], self.size).T
        self._stamp(columns, rows, pen)

    def ends(self, points: Sequence[Any], pens: Sequence[Pen]) -> None:
        """A mark for each rival. Those that share a cell stand side by side, so none is hidden."""
        taken: set[tuple[int, int]] = set()
        for point, pen in zip(points, pens, strict=False):
            if ink.inside(share := self.shares(*point))[0]:
                own, row = ink.snapped(share, self.size)[0].tolist()
                free = (at for at in range(self.size[0]) if (at, row) not in taken)
                column = min(free, key=lambda at: (abs(at - own), -at), default=own)
                taken.add((column, row))
                self._stamp(column, row, pen)

    def _stamp(self, columns: Any, rows: Any, pen: Pen) -> None:
        self.glyphs[-1 - rows, columns] = ord(_mark(pen))
        self.styles[-1 - rows, columns] = _STYLES.index(pen.style)

    def path(self, points: Vector, pen: Pen) -> None:
        self.line(points[..., 0], points[..., 1], pen)

    def spots(self, points: Vector, pen: Pen) -> None:
        self.marks(points[..., 0], points[..., 1], pen)

    def key(self, pen: Pen, label: str, line: bool = False) -> None:
        sample = (pen.rough if ascii_only() else "─") if line else _mark(pen)
        self.keys.append([(f"{sample} {label}", pen.style)])

    def note(self, text: str) -> None:
        self.keys.append([(text, ORANGE)])

    def point_at(self, column: int, row: int) -> tuple[float, float] | None:
        """What lies under a cell, counted from the chart's top left corner."""
        across = (column - self.gutter - 1) / max(self.size[0] - 1, 1)
        up = 1 - (row - self.space.title_rows) / (self.size[1] - 1)
        return (self.x.value(across), self.y.value(up)) if 0 <= across <= 1 >= up >= 0 else None

    def _marker(self, pen: Pen) -> str:
        return pen.rough if ascii_only() else self.space.dots if pen.fine else pen.mark

    def _lay(self, layer: ink.Glyphs, pen: Pen) -> None:
        inked = (layer != ord(" ")) & (layer != _BRAILLE_BLANK)
        # Braille over braille keeps both sets of dots, so that crossing lines stay whole.
        both = (layer >> 8 == _BRAILLE_BLANK >> 8) & (self.glyphs >> 8 == _BRAILLE_BLANK >> 8)
        both &= (self.styles != _STYLES.index(FAINT)) | (pen.style == FAINT)
        self.glyphs = np.where(inked, np.where(both, layer | self.glyphs, layer), self.glyphs)
        self.styles[inked] = _STYLES.index(pen.style)

    def lines(self) -> list[Line]:
        width = self.space.width
        left, below = _frame(self.x, self.y, self.gutter, self.size, ascii_only())
        body = self._body()
        upper, by, lower = self.title.partition(" by ")
        parts = [upper, by[1:] + lower] if self.space.title_rows > 1 else [self.title]
        title: list[Line] = [[(part, "bold")] for part in parts]
        keyed = [*title[0], *(span for key in self.keys for span in [("  ", ""), *key])]
        # A column is kept free, so that the keys do not run into the next chart's title.
        if width_of(keyed) < width:
            title[0] = keyed
        else:
            self._tuck_in(body, self.keys)
        canvas = [[(label, FAINT), *row] for label, row in zip(left, body, strict=True)]
        return [*block(title, width, len(title)), *canvas, *([(row, FAINT)] for row in below)]

    def _body(self) -> list[Line]:
        return [self._spans(row, 0, self.size[0]) for row in range(self.size[1])]

    def _spans(self, row: int, first: int, last: int) -> Line:
        styles = self.styles[row, first:last]
        text = self.glyphs[row, first:last].tobytes().decode("utf-32-le")
        cuts = [0, *((styles[1:] != styles[:-1]).nonzero()[0] + 1).tolist(), len(text)]
        return [(text[a:b], _STYLES[styles[a]]) for a, b in pairwise(cuts)] if text else []

    def _tuck_in(self, body: list[Line], keys: Sequence[Line]) -> None:
        """Writes the keys that the title had no room for in the emptiest place at a side."""
        keys = keys[: len(body) - 1]
        if not keys:
            return
        columns, room = self.size[0], min(max(map(width_of, keys)), self.size[0])
        spare = len(body) - len(keys)
        places = [(top, at) for top in (0, spare, spare // 2) for at in (columns - room, 0)]
        busy = (self.glyphs != ord(" ")) * np.where(self.styles == _STYLES.index(FAINT), 1, 5)
        top, at = min(places, key=lambda c: busy[c[0] : c[0] + len(keys), c[1] : c[1] + room].sum())
        for row, key in enumerate(keys, top):
            body[row] = self._spans(row, 0, at) + fit(key, room)
            body[row] += self._spans(row, at + room, columns)


def _mark(pen: Pen) -> str:
    return pen.rough if pen is GHOST and ascii_only() else shown(pen.mark)


@lru_cache(maxsize=32)
def _frame(
    x: Axis, y: Axis, gutter: int, size: tuple[int, int], in_ascii: bool
) -> tuple[list[str], list[str]]:
    """What stands left of each row, and the two rows below. Labels never touch."""

    def cells(axis: Axis, length: int) -> dict[int, str]:
        shares = np.array([(place - axis.low) / (axis.high - axis.low) for place, _ in axis.ticks])
        places = ink.snapped(shares[:, None], (length,))[:, 0].tolist()
        return dict(zip(places, (label for _, label in axis.ticks), strict=True))

    columns, rows = size
    beside = {row: label for row, label in cells(y, rows).items() if len(label) <= gutter}
    left = [
        shown(beside.get(row, "").rjust(gutter) + ("┤" if row in beside else "│"))
        for row in reversed(range(rows))
    ]
    rule, labels, width = ["─"] * columns, "", gutter + 1 + columns
    for column, label in cells(x, columns).items():
        at = min(max(gutter + 1 + column - len(label) // 2, 0), width - len(label))
        if at > len(labels) or (at == 0 and not labels):
            rule[column], labels = "┬", labels.ljust(at) + label
    return left, [shown(" " * gutter + "└" + "".join(rule)), labels.ljust(width)]
