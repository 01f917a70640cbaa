"""Rectangles of styled text, and the ways in which a displayed formula puts them together."""

from collections.abc import Sequence
from itertools import repeat, zip_longest
from typing import NamedTuple

from gdtui.text.lines import Line, width_of
from gdtui.text.safe import ascii_only, shown

# The top, side, middle and bottom of a tall bracket, and the same in ASCII.
_TALL = {
    "(": ("⎛⎜⎜⎝", "/||\\"),
    ")": ("⎞⎟⎟⎠", "\\||/"),
    "[": ("⎡⎢⎢⎣", "[[[["),
    "]": ("⎤⎥⎥⎦", "]]]]"),
    "{": ("⎧⎪⎨⎩", "/|<\\"),
    "|": ("││││", "||||"),
}


class Box(NamedTuple):
    lines: list[Line]  # each is `width` cells wide
    width: int
    axis: int = 0  # the row that is level with the text beside it

    @property
    def height(self) -> int:
        return len(self.lines)


def text_box(text: str, style: str = "") -> Box:
    line = [(shown(text), style)]
    return Box([line], width_of(line))


def gap(width: int) -> Box:
    return Box([[(" " * width, "")]], width)


def beside(boxes: Sequence[Box]) -> Box:
    above = max((box.axis for box in boxes), default=0)
    below = max((box.height - box.axis for box in boxes), default=1)
    lines: list[Line] = [[] for _ in range(above + below)]
    for box in boxes:
        for row, line in enumerate(lines, box.axis - above):
            line.extend(box.lines[row] if 0 <= row < box.height else [(" " * box.width, "")])
    return Box(lines, sum(box.width for box in boxes), above)


def padded(box: Box, width: int, share_before: float) -> Box:
    """`share_before` of the spare room goes on the left: 0 aligns left, and 1 right."""
    before = int((width - box.width) * share_before)
    return beside([gap(before), box, gap(width - box.width - before)])


def stacked(boxes: Sequence[Box], axis: int, share_before: float = 0.5) -> Box:
    width = max(box.width for box in boxes)
    lines = [line for box in boxes for line in padded(box, width, share_before).lines]
    return Box(lines, width, axis)


def fraction(top: Box, bottom: Box, style: str) -> Box:
    # The bar is longer than a bar within it, and in ASCII than a minus sign.
    overhang = 2 * (top.height + bottom.height > 2 or ascii_only())
    length = max(top.width, bottom.width, 1) + overhang
    bar = text_box("─" * max(length, 3 * (length == 1)), style)
    return stacked([top, bar, bottom], top.height)


def spaced_rows(rows: Sequence[Box]) -> Box:
    """Rows one below another, with a blank line beside each tall one."""
    boxes = [rows[0]]
    for row in rows[1:]:
        boxes += [gap(0), row] if row.height + boxes[-1].height > 2 else [row]
    return stacked(boxes, (sum(box.height for box in boxes) - 1) // 2, 0)


def grid(cells: Sequence[Sequence[Box]], share_before: float) -> Box:
    columns = zip_longest(*cells, fillvalue=gap(0))
    widths = [max(cell.width for cell in column) for column in columns]
    rows = []
    for row in cells:
        boxes = map(padded, row, widths, repeat(share_before))
        rows.append(beside([part for box in boxes for part in (gap(2), box)][1:]))
    return spaced_rows(rows)


def bracket(sign: str, like: Box) -> Box:
    """As tall as `like`."""
    if like.height == 1 or not sign:
        return text_box(sign)
    top, side, middle, bottom = list(_TALL[sign][ascii_only()] if sign in _TALL else sign * 4)
    inner = [middle if row == like.axis else side for row in range(1, like.height - 1)]
    return stacked([text_box(part) for part in (top, *inner, bottom)], like.axis)
