"""Turns the parts of the screen that Textual drew again into as few bytes as it can."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from rich.cells import cell_len, split_graphemes
from rich.color import Color, ColorSystem
from rich.style import Style

from gdtui.text import shown
from gdtui.text.palette import TRUE_COLOUR
from gdtui.tui.terminal.capabilities import CLEAR

# Rich's segments, or plain tuples of the same shape.
Spans = Iterable[tuple[str, Style | None, object]]
# A row, a column, and what now stands there.
Patch = tuple[int, int, Spans]

# Rewriting this many unchanged cells is cheaper than moving the cursor past them.
_SHORT_HOP = 3
_SYSTEMS = {
    16: ColorSystem.STANDARD,
    256: ColorSystem.EIGHT_BIT,
    TRUE_COLOUR: ColorSystem.TRUECOLOR,
}
_EFFECTS = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7", "strike": "9"}
_SEEN_ON_A_SPACE = frozenset("479")
_MOST_KEPT = 8192
# For a frugal painter: lines and marks in one byte and not three, the greys that it leaves out,
# and how many cells are cheaper to erase than to write spaces over.
_ONE_BYTE = str.maketrans("─━│┤├╭╮╰╯●○▲△", "-=|||++++@o^'")
_GREYS = ("30", "90", "97")
_LONG_GAP = 10


class CellPen(NamedTuple):
    """Parameters of the escape that selects a style. A space needs only its background."""

    foreground: str | None
    background: str
    effects: frozenset[str] = frozenset()


Cell = tuple[str, CellPen]
_PLAIN = CellPen("", "")
_CLEARED: Cell = (" ", CellPen(None, ""))


class Painter:
    """Keeps what the terminal shows. `page` is a style to paint in place of its own colours.

    A `frugal` painter gives up looks for bytes.
    """

    def __init__(
        self, size: tuple[int, int], colours: int, page: str = "none", frugal: bool = False
    ) -> None:
        self._colours, self._frugal = colours, frugal
        # A terminal without colour may be a VT100, which cannot erase part of a row.
        self._erases = frugal and colours > 0
        self._page = Style.parse(page)
        self.cells = [[_CLEARED] * size[0] for _ in range(size[1])]
        self._pen = _PLAIN
        self._is_clear = False
        self._pen_for = lru_cache(_MOST_KEPT)(self._make_pen)
        self._cells_for = lru_cache(_MOST_KEPT)(self._make_cells)

    def paint(self, patches: Iterable[Patch]) -> str:
        """What turns the terminal's screen into one with these patches."""
        out = [] if self._is_clear else [CLEAR]
        self._is_clear = True
        pen, cursor_row, cursor = self._pen, -1, 0
        for row, left, segments in patches:
            new: list[Cell] = []
            for text, style, _ in segments:
                new += self._cells_for(text, style)
            cells = self.cells[row]
            old, cells[left : left + len(new)] = cells[left : left + len(new)], new
            changed, erased_to = [*compress(count(left), map(ne, old, new))], 0
            for column in changed:
                text, wanted = cells[column]
                if not text or column < erased_to:
                    continue
                if row != cursor_row or column < cursor:
                    out.append(_move(cursor_row, cursor, row, column))
                elif column > cursor:
                    out.append(_hop(cells[cursor:column], pen))
                if wanted is not pen:
                    switch, pen = _switch(pen, wanted)
                    out.append(switch)
                if self._erases and (gap := _gap(cells, column, changed)) >= _LONG_GAP:
                    out.append(f"\x1b[{gap}X")
                    cursor_row, cursor, erased_to = row, column, column + gap
                    continue
                out.append(text)
                # Terminals disagree about the width of emoji and accents, so it is not relied on.
                cursor = column + 1
                cursor_row = row if cursor < len(cells) and _is_narrow(text) else -1
        self._pen = pen
        return "".join(out)

    def _make_pen(self, style: Style | None) -> CellPen:
        style = style or Style.null()
        effects = {code for name, code in _EFFECTS.items() if getattr(style, name)}
        if self._colours < 256 and style.italic:
            # The Linux console shows italics as green, and GNU screen as reverse video.
            effects = effects - {"3"} | {"4"}
        ink = _code(style.color, self._colours, True)
        if self._frugal:
            ink, effects = "" if ink in _GREYS else ink, effects - {"2"}
        return CellPen(
            ink or _code(self._page.color, self._colours, True),
            _code(style.bgcolor, self._colours, False)
            or _code(self._page.bgcolor, self._colours, False),
            frozenset(effects),
        )

    def _make_cells(self, text: str, style: Style | None) -> list[Cell]:
        """One entry a column. A wide character is followed by an empty one."""
        pen = self._pen_for(style)
        text = text.translate(_ONE_BYTE) if self._frugal else text
        cell_of = {character: (_drawable(character), pen) for character in set(text)}
        if " " in cell_of and not pen.effects & _SEEN_ON_A_SPACE:
            cell_of[" "] = (" ", CellPen(None, pen.background))
        if text.isascii() or all(map(_is_narrow, cell_of)):
            return [*map(cell_of.__getitem__, text)]
        cells: list[Cell] = []
        for start, end, width in split_graphemes(text)[0]:
            part = text[start:end]
            if shown(part) == part:
                cells += [cell_of.get(part, (part, pen)), ("", pen)][:width]
            else:
                cells += [(_drawable(part) if width == 1 else "?", pen)] * width
        return cells


def _gap(cells: list[Cell], column: int, changed: list[int]) -> int:
    """How many empty cells lie from `column` to the last of them that has changed."""
    end = next((at for at in range(column, len(cells)) if cells[at] != _CLEARED), len(cells))
    return changed[bisect_left(changed, end) - 1] + 1 - column if end > column else 0


def _drawable(character: str) -> str:
    """Text has been through `shown` already, but Textual's own borders and marks have not."""
    form = shown(character)
    return form if form == character or len(form) == 1 else "?"


@lru_cache(maxsize=_MOST_KEPT)
def _code(colour: Color | None, colours: int, foreground: bool) -> str:
    if not colours or colour is None or colour.is_default:
        return ""
    return ";".join(colour.downgrade(_SYSTEMS[colours]).get_ansi_codes(foreground))


@lru_cache(maxsize=1024)
def _is_narrow(text: str) -> bool:
    return len(text) == 1 == cell_len(text)


@lru_cache(maxsize=_MOST_KEPT)
def _switch(old: CellPen, new: CellPen) -> tuple[str, CellPen]:
    """The escape after which text looks as `new` would draw it, and the pen that is then held."""
    if new.foreground is None:
        new = CellPen(old.foreground, new.background, old.effects - _SEEN_ON_A_SPACE)
    if new == old:
        return "", old
    afresh = ["0", *sorted(new.effects), new.foreground or "", new.background]
    ways = [";".join(filter(None, afresh)).removesuffix("0" if not any(afresh[1:]) else "")]
    lost = old.effects - new.effects
    # Only a terminal with many colours is known to switch one thing off and keep the rest.
    if lost <= {"1", "2"} and (";" in old.background or _only_adds(old, new)):
        added = ["22", *sorted(new.effects)] if lost else sorted(new.effects - old.effects)
        if new.foreground != old.foreground:
            added.append(new.foreground or "39")
        if new.background != old.background:
            added.append(new.background or "49")
        ways.append(";".join(added))
    return f"\x1b[{min(ways, key=len)}m", new


def _only_adds(old: CellPen, new: CellPen) -> bool:
    return old.effects <= new.effects and all(map(bool.__le__, map(bool, old[:2]), map(bool, new)))


def _move(from_row: int, from_column: int, row: int, column: int) -> str:
    """In raw mode a line feed goes straight down, which is how a curve is cheaply followed."""
    outright = f"\x1b[{row + 1};{column + 1}H"
    if from_row < 0 or not 0 < row - from_row <= _SHORT_HOP:
        return outright
    across = column - from_column
    sideways = f"\x1b[{abs(across)}{'C' if across > 0 else 'D'}"
    sideways = "\b" * -across if -_SHORT_HOP <= across <= 0 else sideways
    return min("\n" * (row - from_row) + sideways, outright, key=len)


def _hop(passed: list[Cell], pen: CellPen) -> str:
    """Moves the cursor past cells that have not changed."""
    if len(passed) <= _SHORT_HOP and all(
        _is_narrow(text) and not _switch(pen, own)[0] for text, own in passed
    ):
        again = "".join(text for text, _ in passed)
        if len(again.encode()) <= _SHORT_HOP:
            return again
    return f"\x1b[{len(passed)}C"
