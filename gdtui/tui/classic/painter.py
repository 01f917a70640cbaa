"""Turns the difference between two frames into as few bytes as it can."""

from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from rich.cells import cell_len, split_graphemes
from rich.color import ColorSystem
from rich.style import Style

from gdtui.text.lines import Line
from gdtui.text.palette import BLUE, FAINT, OLIVE, ORANGE, PINK, TEAL, VIOLET
from gdtui.tui.classic.capabilities import Depth

# Rewriting this many unchanged cells is cheaper than moving the cursor past them.
_SHORT_HOP = 3
# The nearest of the sixteen colours would merge some of the palette, and hide others on black.
_AMONG_SIXTEEN = {
    BLUE: "bright_blue",
    ORANGE: "bright_red",
    TEAL: "cyan",
    PINK: "bright_magenta",
    OLIVE: "yellow",
    VIOLET: "magenta",
    FAINT: "dim",
    # The Linux console shows italics as green, and GNU screen as reverse video.
    "italic": "underline",
}


class Pen(NamedTuple):
    """The parameters of the escape that selects a style, and whether it shows on a space."""

    codes: str
    marks_spaces: bool


Cell = tuple[str, Pen]

_PLAIN = Pen("", False)
_BLANK = (" ", _PLAIN)


@lru_cache(maxsize=256)
def _pen(name: str, colours: Depth) -> Pen:
    if colours < 256:
        name = " ".join(_AMONG_SIXTEEN.get(word, word) for word in name.split())
    style = Style.parse(name or "none")
    if not colours:
        style = style.without_color
    elif colours == 16 and style.color:
        style += Style(color=style.color.downgrade(ColorSystem.STANDARD))
    opening = style.render("|", color_system=ColorSystem.EIGHT_BIT).partition("|")[0]
    return Pen(opening[2:-1], any((style.reverse, style.underline, style.strike, style.bgcolor)))


@lru_cache(maxsize=1024)
def _cells(text: str, style: str, colours: Depth) -> list[Cell]:
    """One entry a column. A wide character is followed by an empty one."""
    pen = _pen(style, colours)
    cell_of = {character: (character, pen) for character in set(text)}
    if " " in cell_of and not pen.marks_spaces:
        cell_of[" "] = _BLANK
    if text.isascii() or all(map(_is_narrow, cell_of)):
        return [*map(cell_of.__getitem__, text)]
    return [
        cell_of.get(part, (part, pen))
        for start, end, width in split_graphemes(text)[0]
        for part in (text[start:end], "")[:width]
    ]


@lru_cache(maxsize=1024)
def _is_narrow(text: str) -> bool:
    return len(text) == 1 == cell_len(text)


def _row(line: Line, colours: Depth) -> list[Cell]:
    cells: list[Cell] = []
    for text, style in line:
        cells += _cells(text, style, colours)
    return cells


def _switch(old: Pen, new: Pen) -> str:
    covers_old = not old.codes or (old.codes.startswith("38;") and "38;" in new.codes)
    return f"\x1b[{'' if covers_old or not new.codes else '0;'}{new.codes}m"


def changes(before: list[Line], after: list[Line], colours: Depth) -> str:
    """What turns a terminal that shows `before` into one that shows `after`.

    Each line fills the screen's width, or is empty where `before` was just cleared.
    """
    out: list[str] = []
    pen = _PLAIN
    for row, (old_line, new_line) in enumerate(zip(before, after, strict=True), 1):
        if old_line == new_line:
            continue
        old, new = _row(old_line, colours), _row(new_line, colours)
        old += [_BLANK] * (len(new) - len(old))
        cursor = None
        for column in compress(count(), map(ne, old, new)):
            text, wanted = cell = new[column]
            if not text:
                continue
            if cursor is None:
                out.append(f"\x1b[{row};{column + 1}H")
            elif hop := column - cursor:
                is_cheap = hop <= _SHORT_HOP and new[cursor:column].count(_BLANK) == hop
                out.append(" " * hop if is_cheap and not pen.marks_spaces else f"\x1b[{hop}C")
            if wanted != pen and (cell is not _BLANK or pen.marks_spaces):
                out.append(_switch(pen, wanted))
                pen = wanted
            if cell is _BLANK is new[-1] and new[column:].count(_BLANK) == len(new) - column:
                out.append("\x1b[K")
                break
            out.append(text)
            # Terminals disagree about the width of emoji and accents, so it is not relied on.
            cursor = column + 1 if _is_narrow(text) else None
    return "".join(out) + ("\x1b[m" if pen.codes else "")
