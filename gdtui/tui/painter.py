"""Turns the difference between two frames into as few bytes as it can."""

from functools import lru_cache

from rich.cells import cell_len, split_graphemes
from rich.color import ColorSystem
from rich.style import Style

from gdtui.text.lines import Line
from gdtui.text.palette import FAINT

Cell = tuple[str, str]

# Rewriting this many unchanged cells is cheaper than moving the cursor past them.
_SHORT_HOP = 3


@lru_cache(maxsize=256)
def styled(name: str, colours: ColorSystem | None) -> Style:
    style = Style.parse(name or "none")
    if colours is None:
        return style.without_color + Style(dim=True if name == FAINT else None)
    if style.color:
        return style + Style(color=style.color.downgrade(colours))
    return style


@lru_cache(maxsize=256)
def _codes(name: str, colours: ColorSystem | None) -> str:
    """The parameters of the escape that selects this style."""
    opening = styled(name, colours).render("|", color_system=ColorSystem.EIGHT_BIT)
    return opening.partition("|")[0][2:-1]


def _cells(line: Line) -> list[Cell]:
    """One entry a column. A wide character is followed by an empty one."""
    cells: list[Cell] = []
    for text, style in line:
        if cell_len(text) == len(text):
            cells += [(character, style) for character in text]
            continue
        for start, end, width in split_graphemes(text)[0]:
            cells += [(text[start:end], style), ("", style)][:width]
    return cells


def _looks_blank(cell: Cell) -> bool:
    return cell[0] == " " and "reverse" not in cell[1] and "underline" not in cell[1]


def changes(before: list[Line], after: list[Line], colours: ColorSystem | None) -> str:
    """What turns a terminal that shows `before` into one that shows `after`."""
    out: list[str] = []
    pen = ""
    for row, (old_line, new_line) in enumerate(zip(before, after, strict=True)):
        if old_line == new_line:
            continue
        old, new = _cells(old_line), _cells(new_line)
        cursor = -1
        for column, (was, cell) in enumerate(zip(old, new, strict=False)):
            if column < cursor or was == cell or (_looks_blank(was) and _looks_blank(cell)):
                continue
            first = column - (cell[0] == "")
            if cursor < 0:
                out.append(f"\x1b[{row + 1};{first + 1}H")
            elif first - cursor > _SHORT_HOP or not all(map(_looks_blank, new[cursor:first])):
                out.append(f"\x1b[{first - cursor}C" if first > cursor else "")
            else:
                first = cursor
            cursor = column + 1 + (column + 1 < len(new) and new[column + 1][0] == "")
            for text, style in new[first:cursor]:
                if style != pen and not (_looks_blank((text, style)) and _looks_blank((" ", pen))):
                    pen = style
                    out.append(f"\x1b[;{codes}m" if (codes := _codes(pen, colours)) else "\x1b[m")
                out.append(text)
    return "".join(out) + ("\x1b[m" if pen else "")
