"""A chart: a canvas with two axes, a title and a legend."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np

from gdtui.engine import Vector
from gdtui.plots import ink
from gdtui.plots.axis import Axis
from gdtui.plots.canvas import Canvas
from gdtui.plots.pens import Pen
from gdtui.plots.picture import BORDER_MARGIN, Picture, Space, heading, rule
from gdtui.text import shown
from gdtui.text.lines import Line, Span, shortened, width_of
from gdtui.text.palette import BAD, BORDER, FAINT

_CELLS_A_TICK = 8


def tick_gaps(space: Space) -> int:
    """How many intervals the horizontal axis has room for."""
    return min(max((space.width - 4) // _CELLS_A_TICK, 2), 10)


class Chart(Canvas):
    """Points are given in the units of the axes."""

    def __init__(
        self,
        space: Space,
        titles: Sequence[str],
        y: Axis,
        x: Axis | Callable[[int], Axis],
        x_name: Span = ("", ""),
    ) -> None:
        """`titles` run from long to short. `x` may depend on the columns that `y` leaves."""
        self.gutter = min(max([3, *(len(label) for _, label in y.ticks)]), space.width - 6)
        super().__init__(space, space.width - self.gutter - 2)
        self.titles, self.y, self.x_name = titles, y, x_name
        self.x = x if isinstance(x, Axis) else x(self.size[0])
        self.keys: list[Line] = []
        self.minor_keys: list[Line] = []  # shown only if the border has room for them
        # Each is written last, at its column and row, if that place is still free.
        self.labels: list[tuple[int, int, Line]] = []
        self._named: tuple[tuple[Vector, Pen, str], ...] = ()

    def copied(self) -> Self:
        twin = super().copied()
        twin.keys, twin.minor_keys = [*self.keys], [*self.minor_keys]
        return twin

    def shares(self, xs: Any, ys: Any) -> Vector:
        shares = np.empty((np.size(xs), 2))
        shares[:, 0], shares[:, 1] = self.x.share(np.ravel(xs)), self.y.share(np.ravel(ys))
        return shares

    def line(self, xs: Any, ys: Any, pen: Pen, behind: bool = False) -> None:
        self.stroke(self.shares(xs, ys), pen, behind)

    def segments(
        self, xs: Sequence[Any], ys: Sequence[Any], pen: Pen, behind: bool = False
    ) -> None:
        """Many separate lines. `xs` and `ys` hold one array for each corner along them."""
        corners = np.broadcast_arrays(*xs, np.nan, *ys, np.nan)
        across, up = np.split(np.stack(corners, axis=-1), 2, axis=-1)
        if across.size:
            self.line(across, up, pen, behind)

    def scatter(self, xs: Any, ys: Any, pen: Pen) -> None:
        self.spray(self.shares(xs, ys), pen)

    def marks(self, xs: Any, ys: Any, pen: Pen) -> None:
        self.stamp(*self.cells(self.shares(xs, ys)), pen)

    def path(self, points: Vector, pen: Pen) -> None:
        self.line(points[..., 0], points[..., 1], pen)

    def spots(self, points: Vector, pen: Pen) -> None:
        self.marks(points[..., 0], points[..., 1], pen)

    def arrow(self, tail: Any, tip: Any, pen: Pen, label: str) -> None:
        """One that leaves the chart has its head at the edge."""
        starts, ends = ink.clipped(self.shares(*np.array([tail, tip], float).T))
        if len(starts):
            self.stroke(np.vstack([starts, ends]), pen)
            self.arrowhead(starts[0], ends[0].clip(0, 1), pen)
            self.name(ends.clip(0, 1), pen, label)

    def name(self, share: Vector, pen: Pen, label: str) -> None:
        """The label goes beside its place, or in the legend if there is no room there."""
        self._named = (*self._named, (share, pen, label))

    def ends(self, points: Sequence[Any], pens: Sequence[Pen]) -> None:
        """A mark for each rival. Those that share a cell stand side by side, so none is hidden."""
        taken: set[tuple[int, int]] = set()
        for point, pen in zip(points, pens, strict=False):
            for own, row in np.transpose(self.cells(self.shares(*point))).tolist():
                free = (at for at in range(self.size[0]) if (at, row) not in taken)
                column = min(free, key=lambda at: (abs(at - own), -at), default=own)
                taken.add((column, row))
                self.stamp(column, row, pen)

    def write_beside(self, share: Vector, line: Line) -> bool:
        width = width_of(line)
        sides = [(2, 0), (-width - 1, 0), (-width // 2, -1), (-width // 2, 1), (2, -1), (2, 1)]
        return any(
            self.write_if_free(column + right, row + down, line)
            for column, row in np.transpose(self.cells(share)).tolist()
            for right, down in sides
        )

    def key(self, pen: Pen, label: str, line: bool = False) -> None:
        self.keys.append(pen.key(label, line))

    def note(self, text: str) -> None:
        self.keys.insert(0, [(text, BAD)])

    def locate(self, column: int, row: int) -> tuple[float, float] | None:
        across = (column - self.gutter - 1) / max(self.size[0] - 1, 1)
        up = 1 - row / max(self.size[1] - 1, 1)
        return (self.x.value(across), self.y.value(up)) if 0 <= across <= 1 >= up >= 0 else None

    def picture(self) -> Picture:
        """Finishes the chart, which is not to be drawn on again."""
        for share, pen, name in self._named:
            if not self.write_beside(share, [(name, pen.style)]):
                self.key(pen, name, line=True)
        # The legend stays whole. A shorter title may make room for it, though not the barest.
        room = self.space.border_room
        roomy = (
            t
            for t in self.titles[:-1]
            if not heading(t, self.keys, room)[1] and width_of([(t, "")]) <= room
        )
        title = next(roomy, self.space.title(self.titles))
        tucked = self.keys if heading(title, self.keys, room)[1] else []
        top, _ = heading(title, self.keys[len(tucked) :] + self.minor_keys, room)
        self.tuck_in(tucked)
        for label in self.labels:
            self.write_if_free(*label)
        glyphs = shown("┤│─")
        beside = _side(self.y, self.gutter, self.size[1], glyphs)
        lines = [[*left, *row, (" ", "")] for left, row in zip(beside, self.rows(), strict=True)]
        footer = _footer(self.x, self.x_name, self.gutter + 1, self.space, glyphs)
        return Picture(title, lines, top, footer, self.locate, (self.x.value(0), self.x.value(1)))


def _tick_cells(axis: Axis, length: int) -> dict[int, str]:
    shares = np.array([(place - axis.low) / (axis.high - axis.low) for place, _ in axis.ticks])
    places = ink.snapped(shares[:, None], (length,))[:, 0].tolist()
    return dict(zip(places, (label for _, label in axis.ticks), strict=True))


@lru_cache(maxsize=32)
def _side(y: Axis, gutter: int, rows: int, glyphs: str) -> list[Line]:
    labels = {row: label for row, label in _tick_cells(y, rows).items() if len(label) <= gutter}
    return [
        [(labels.get(row, "").rjust(gutter), FAINT), (glyphs[row not in labels], BORDER)]
        for row in reversed(range(rows))
    ]


@lru_cache(maxsize=32)
def _footer(x: Axis, name: Span, left: int, space: Space, glyphs: str) -> Line:
    """The ticks' labels, each under its place, and the axis's name where it hides fewest."""
    room, end = space.border_room, -3
    words: list[tuple[int, int, Span]] = []  # from which cell, to which, and what
    for column, label in _tick_cells(x, space.width - left - 1).items():
        at = min(max(left + column - BORDER_MARGIN - len(label) // 2, 0), room - len(label))
        if at >= max(end + 3, 0):
            words.append((at, end := at + len(label), (label, FAINT)))
    text = shortened(name[0], room * 2 // 3)
    width = width_of([(text, "")])

    def clear_of(at: int) -> list[tuple[int, int, Span]]:
        return [word for word in words if word[1] + 3 <= at or word[0] >= at + width + 3]

    def merit(at: int) -> tuple[int, int]:
        kept = [label for _, _, (label, _) in clear_of(at)]
        return len(kept) + 3 * ("0" in kept), -abs(2 * at + width - room)

    at = max(range(room - width + 1), key=merit)
    if text and len(clear_of(at)) >= min(len(words), 2):
        words = sorted([*clear_of(at), (at, at + width, (text, name[1] or FAINT))])
    line: Line = []
    end = 0
    for first, last, span in [*words, (room, room, ("", ""))]:
        before = " " if first > end > 0 else ""
        after = " " if last > first > end else ""
        # A very short piece of line beside the border's own would look like a minus sign.
        between = first - end - len(before + after)
        filler = (" " * between, "") if between < 3 and not (before and after) else rule(between)
        line += [(before, ""), filler, (after, ""), span]
        end = last
    return [span for span in line if span[0]]
