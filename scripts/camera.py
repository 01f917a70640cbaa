"""Draws a terminal's screen as a picture. It needs the DejaVu fonts.

python -m scripts.camera -L SOCKET [-t PANE] [--light] out.png    photographs a tmux pane
"""

import argparse
import re
import subprocess
from functools import cache

import pyte
from PIL import Image, ImageColor, ImageDraw, ImageFont

CELL = (9, 18)
DARK = ("#dcdcdc", "#14161a")
LIGHT = ("#1c1c1c", "#ffffff")

# Where each bit of a braille character puts its dot: the column and the row.
_BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
# The quarters that a block fills: top left, top right, bottom left and bottom right are 1, 2, 4, 8.
_BLOCKS = dict(zip("▘▝▀▖▌▞▛▗▚▐▜▄▙▟█", range(1, 16), strict=True))
# The edges that a box line joins to the middle of its cell: left, right, up and down.
_BOX = {"─": "lr", "│": "ud", "┤": "lud", "├": "rud", "┬": "lrd", "┴": "lru", "┼": "lrud"}
_BOX |= {"┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu"}
# The sixteen colours under pyte's names, in the tones of a common terminal theme.
_NAMES = ("black", "red", "green", "brown", "blue", "magenta", "cyan", "white")
_NORMAL = ("#000000", "#cd3131", "#0dbc79", "#b5a000", "#2472c8", "#bc3fbc", "#11a8cd", "#e5e5e5")
_BRIGHT = ("#666666", "#f14c4c", "#23d18b", "#f5f543", "#3b8eea", "#d670d6", "#29b8db", "#ffffff")
_SIXTEEN = dict(zip(_NAMES, _NORMAL, strict=True))
_SIXTEEN |= {f"bright{name}": tone for name, tone in zip(_NAMES, _BRIGHT, strict=True)}
_SIXTEEN["bfightmagenta"] = _SIXTEEN["brightmagenta"]  # as pyte spells this background


@cache
def _font(bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    weight = "Bold" * bold + "Oblique" * italic
    return ImageFont.truetype(f"DejaVuSansMono{'-' + weight if weight else ''}.ttf", 15)


def _colour(name: str, default: str) -> tuple[int, ...]:
    return ImageColor.getrgb(default if name == "default" else _SIXTEEN.get(name, f"#{name}"))


def photograph(screen: pyte.Screen, theme: tuple[str, str] = DARK) -> Image.Image:
    (width, height), (ink, paper) = CELL, theme
    image = Image.new("RGB", ((screen.columns + 1) * width, (screen.lines + 1) * height), paper)
    draw, cells = ImageDraw.Draw(image), []
    for row in range(screen.lines):
        for column, cell in screen.buffer[row].items():
            x, y = column * width + width // 2, row * height + height // 2
            front, back = _colour(cell.fg, ink), _colour(cell.bg, paper)
            front, back = (back, front) if cell.reverse else (front, back)
            if cell.blink:  # which stands for faint text; see `screen_of`
                front = tuple((a + b) // 2 for a, b in zip(front, back, strict=True))
            draw.rectangle((x, y, x + width - 1, y + height - 1), back)
            cells.append((x, y, cell, front))
    # After all the backgrounds, so that none covers half of a wide character.
    for x, y, cell, front in cells:
        _character(draw, x, y, cell, front)
    return image


def _character(
    draw: ImageDraw.ImageDraw, x: int, y: int, cell: pyte.screens.Char, colour: tuple[int, ...]
) -> None:
    """Dots, blocks and box lines are drawn to fill their cells, as terminals draw them."""
    (width, height), text = CELL, cell.data
    xs, ys = (x, x + width // 2, x + width), (y, y + height // 2, y + height)
    if "⠀" <= text[:1] <= "⣿":
        for bit, (across, down) in enumerate(_BRAILLE):
            if ord(text[0]) >> bit & 1:
                left, top = x + 1 + across * 4.5, y + 1 + down * 4.5
                draw.rectangle((left, top, left + 1, top + 1), colour)
    elif text in _BLOCKS:
        for bit in range(4):
            if _BLOCKS[text] >> bit & 1:
                down, across = divmod(bit, 2)
                draw.rectangle((xs[across], ys[down], xs[across + 1] - 1, ys[down + 1] - 1), colour)
    elif text in _BOX:
        edges = {"l": (xs[0], ys[1]), "r": (xs[2], ys[1]), "u": (xs[1], ys[0]), "d": (xs[1], ys[2])}
        for edge in _BOX[text]:
            draw.line([(xs[1], ys[1]), edges[edge]], colour)
    elif text.strip():
        draw.text((x, y), text, colour, _font(cell.bold, cell.italics))
    if cell.underscore:
        draw.line([(xs[0], ys[2] - 2), (xs[2], ys[2] - 2)], colour)


def screen_of(text: str, columns: int, rows: int) -> pyte.Screen:
    """A screen that shows these lines of text and escapes."""

    def faint_as_blink(escape: re.Match[str]) -> str:
        """pyte drops the faint attribute, and keeps blink, which gdtui never uses."""
        codes = re.findall(r"[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|\d+", escape[1])
        return f"\x1b[{';'.join({'2': '5', '22': '22;25'}.get(code, code) for code in codes)}m"

    screen = pyte.Screen(columns, rows)
    text = re.sub(r"\x1b\[([\d;]*)m", faint_as_blink, text.removesuffix("\n"))
    pyte.Stream(screen).feed(text.replace("\n", "\r\n"))
    return screen


def main() -> None:
    parser = argparse.ArgumentParser(description="Saves a tmux pane as a picture.")
    parser.add_argument("file")
    parser.add_argument("-L", dest="socket", default="default", help="tmux's socket name")
    parser.add_argument("-t", dest="pane", help="the pane, if there are several")
    parser.add_argument("--light", action="store_true", help="as a terminal with a white page")
    given = parser.parse_args()

    def tmux(command: str, *words: str) -> str:
        target = ["-t", given.pane] if given.pane else []
        line = ["tmux", "-u", "-L", given.socket, command, *target, "-p", *words]
        return subprocess.check_output(line, encoding="utf-8")

    columns, rows = map(int, tmux("display-message", "#{pane_width} #{pane_height}").split())
    screen = screen_of(tmux("capture-pane", "-e", "-N"), columns, rows)
    photograph(screen, LIGHT if given.light else DARK).save(given.file)


if __name__ == "__main__":
    main()
