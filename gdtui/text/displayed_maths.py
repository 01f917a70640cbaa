"""A displayed formula, with stacked fractions, real matrices and rows that line up.

A row that is too wide is broken before a relation or an operator. If that is not enough, there is
no layout, and the caller shows the one-line form.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gdtui.text.lines import Line, merged, wrap
from gdtui.text.maths import PART, RELATIONS, Fraction, Limits, Part, displayed_cells
from gdtui.text.maths_boxes import (
    Box,
    beside,
    bracket,
    fraction,
    gap,
    grid,
    padded,
    spaced_rows,
    stacked,
    text_box,
)
from gdtui.text.palette import SLOPE
from gdtui.text.scripts import SUPERSCRIPTS
from gdtui.text.symbols import CLOSE, OPEN, in_maths, is_slope

_INDENT = 2
_NOTE_GAP = 3
_RAISED = "".join(SUPERSCRIPTS.values())
_OPENERS = "".join(OPEN.values())
_PIECE = re.compile(rf"({PART}|[(\[]|[)\]][{_RAISED}]*|[{_RAISED}]+)")
# Where a row may break, from the best kind of place to the worst.
_BREAKS = (r"  +", rf" (?=(?:{'|'.join(RELATIONS)}) )", " (?=[+−±×÷] )", "(?=·)")


class _Row(NamedTuple):
    left: str
    right: str  # from the & onwards
    note: str


class _TooWide(Exception):
    pass


def layout(latex: str, width: int) -> list[Line] | None:
    """Centred in `width`; None if it cannot be made to fit."""
    cells, parts = displayed_cells(latex)
    if not cells:
        return None
    try:
        box = _Layout(parts, width).rows([_row(row) for row in cells])
    except _TooWide:
        return None
    margin = gap((width - box.width) // 2)
    return [_trimmed(line) for line in beside([margin, box]).lines]


def _row(cells: list[str]) -> _Row:
    if len(cells) == 1:
        return _Row("", cells[0], "")
    right = re.sub(r"^\+(?! )", "+ ", cells[1])
    if len(cells) == 3 or cells[2:3] == [""]:
        return _Row(cells[0], right, " ".join(filter(None, cells[2:])))
    further = [" ".join(cells[column : column + 2]) for column in range(2, len(cells), 2)]
    return _Row(cells[0], "    ".join([right, *further]), "")


def _trimmed(line: Line) -> Line:
    line = merged(span for span in line if span[0])
    while line and not line[-1][0].strip():
        line.pop()
    return [*line[:-1], (line[-1][0].rstrip(), line[-1][1])] if line else []


class _Layout:
    def __init__(self, parts: dict[str, Part], width: int) -> None:
        self._parts, self._width = parts, width

    def rows(self, rows: list[_Row]) -> Box:
        lefts = [self._box(row.left) for row in rows]
        rights = [self._box(row.right) for row in rows]
        notes = [self._box(row.note, "dim") for row in rows]
        left, right, note = (max(box.width for box in boxes) for boxes in (lefts, rights, notes))
        left, note = left and left + 1, note and note + _NOTE_GAP
        if left + right + note <= self._width:
            before_note = gap(note and _NOTE_GAP)
            lines = [
                beside([self._aligned(a, left), padded(b, right, 0), before_note, c])
                for a, b, c in zip(lefts, rights, notes, strict=True)
            ]
            return spaced_rows(lines)
        if left + right <= self._width or left <= self._width // 3:
            with suppress(_TooWide):
                return self._narrow(rows, left)
        return self._narrow(rows, 0)

    def _aligned(self, box: Box, column: int) -> Box:
        return padded(beside([box, gap(1)]), column, 1) if column else gap(0)

    def _narrow(self, rows: list[_Row], column: int) -> Box:
        """Notes go below their rows. With no `column` for them, left sides join their rows."""
        boxes: list[Box] = []
        for row in rows:
            if column:
                first, *rest = self._broken(row.right, self._width - column)
                lines = [beside([self._aligned(self._box(row.left), column), first])]
                lines += [beside([gap(column), line]) for line in rest]
            else:
                lead = _INDENT if not row.left and any(other.left for other in rows) else 0
                broken = self._broken(f"{row.left} {row.right}".strip(), self._width - lead)
                lines = [beside([gap(lead), line]) for line in broken]
            box = spaced_rows(lines)
            indent = min(column + _INDENT, self._width // 3)
            note = wrap(in_maths(row.note, "dim"), self._width - indent) if row.note else []
            if re.search(PART, row.note):
                note = self._box(row.note, "dim").lines
            notes = [beside([gap(indent), *(text_box(*span) for span in line)]) for line in note]
            boxes.append(stacked([box, *notes], 0, 0))
        if max(box.width for box in boxes) > self._width:
            raise _TooWide
        return spaced_rows(boxes)

    def _broken(self, text: str, width: int) -> list[Box]:
        lines: list[str] = []
        for piece in self._pieces(text, width, _BREAKS):
            room = width - _INDENT * (len(lines) > 1)
            if lines and self._box(lines[-1] + piece).width <= room:
                lines[-1] += piece
            else:
                lines.append(piece.lstrip())
        boxes = [self._box(line) for line in lines] or [gap(0)]
        boxes[1:] = [beside([gap(_INDENT), box]) for box in boxes[1:]]
        if max(box.width for box in boxes) > width:
            raise _TooWide
        return boxes

    def _pieces(self, text: str, width: int, breaks: Sequence[str]) -> Iterator[str]:
        """The largest pieces that fit on a line. Each begins with the space before it."""
        room = width - _INDENT * text.startswith((" ", "·"))
        if not breaks or self._box(text.lstrip()).width <= room:
            yield text
            return
        start = 0
        for place in re.finditer(breaks[0], text):
            if place.start() > start and _is_closed(text[start : place.start()]):
                yield from self._pieces(text[start : place.start()], width, breaks[1:])
                start = place.start()
        yield from self._pieces(text[start:], width, breaks[1:])

    def _box(self, text: str, style: str = "") -> Box:
        """Brackets grow to the height of what they hold."""
        if not re.search(PART, text):
            return beside([text_box(*span) for span in in_maths(text, style)])
        groups: list[list[Box]] = [[]]
        openers: list[tuple[str, str]] = []
        for piece, colour in self._coloured_pieces(text, style):
            group = groups[-1]
            if piece in ("(", "["):
                groups.append([])
                openers.append((piece, colour))
            elif piece[0] in ")]" and openers:
                inside = beside(groups.pop())
                groups[-1] += _bracketed(openers.pop(), inside, (piece, colour))
            elif piece[0] in _RAISED and group:
                group.append(text_box(piece, colour)._replace(axis=group[-1].axis))
            elif piece in self._parts:
                group.append(self._part(self._parts[piece], colour))
            else:
                group.append(text_box(piece, colour))
        while openers:
            inside = beside(groups.pop())
            groups[-1] += [text_box(*openers.pop()), inside]
        return beside(groups[0])

    def _coloured_pieces(self, text: str, style: str) -> Iterator[tuple[str, str]]:
        # A fraction's bar must not touch the text beside it.
        text = re.sub(rf"({PART}[{_RAISED}]*{CLOSE}*)(?=[^\s)\],.{_RAISED}{CLOSE}])", r"\1 ", text)
        text = re.sub(rf"(?<=[^\s(\[{_OPENERS}])(?=[{_OPENERS}]*{PART})", " ", text)
        for span, colour in in_maths(text, style):
            yield from ((piece, colour) for piece in _PIECE.split(span) if piece)

    def _part(self, part: Part, style: str) -> Box:
        if isinstance(part, Fraction):
            if not style and is_slope(f"{part.top}/{part.bottom}"):
                return fraction(text_box(part.top, SLOPE), text_box(part.bottom, SLOPE), SLOPE)
            return fraction(self._box(part.top, style), self._box(part.bottom, style), style)
        if isinstance(part, Limits):
            above, below = self._box(part.above, style), self._box(part.below, style)
            return stacked([above, text_box(part.sign, style), below], above.height)
        cells = [[self._box(cell, style) for cell in row] for row in part.rows]
        opener, closer = part.fences
        inside = grid(cells, 0 if opener == "{" else 1)
        margin = gap(inside.height > 1 and bool(opener))
        return beside([bracket(opener, inside), margin, inside, margin, bracket(closer, inside)])


def _bracketed(opener: tuple[str, str], inside: Box, closer: tuple[str, str]) -> list[Box]:
    if inside.height == 1:
        return [text_box(*opener), inside, text_box(*closer)]
    sign, power = closer[0][0], closer[0][1:]
    raised = text_box(power, closer[1])._replace(axis=inside.axis)
    return [bracket(opener[0], inside), inside, bracket(sign, inside), raised]


def _is_closed(text: str) -> bool:
    """Whether every bracket and colour that it opens also closes in it."""
    opened = sum(map(text.count, ("(", "[", *OPEN.values())))
    return opened <= sum(map(text.count, (")", "]", CLOSE)))
