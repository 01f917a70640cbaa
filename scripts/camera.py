"""Draws a terminal's screen, as pyte holds it, as a picture. It needs the DejaVu fonts."""

from functools import cache

import pyte
from PIL import Image, ImageDraw, ImageFont

CELL = (9, 18)
DARK = ("#dcdcdc", "#14161a")
LIGHT = ("#1c1c1c", "#ffffff")
# Where each bit of a braille character puts its dot: the column and the row.
_BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@cache
def _font(bold: bool, italic: bool) -> ImageFont.FreeTypeFont:
    weight = "Bold" * bold + "Oblique" * italic
    return ImageFont.truetype(f"DejaVuSansMono{'-' + weight if weight else ''}.ttf", 15)


def _colour(name: str, default: str) -> str:
    if name == "default":
        return default
    is_hex = len(name) == 6 and set(name) <= set("0123456789abcdef")
    return f"#{name}" if is_hex else name.removeprefix("bright")


def photograph(screen: pyte.Screen, theme: tuple[str, str] = DARK) -> Image.Image:
    (width, height), (ink, paper) = CELL, theme
    image = Image.new("RGB", ((screen.columns + 1) * width, (screen.lines + 1) * height), paper)
    draw = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column, cell in screen.buffer[row].items():
            x, y = (column + 0.5) * width, (row + 0.5) * height
            colour = _colour(cell.fg, ink)
            if cell.reverse:
                draw.rectangle((x, y, x + width, y + height), colour)
                colour = paper
            if "⠀" <= cell.data[:1] <= "⣿":
                for bit, (across, down) in enumerate(_BRAILLE):
                    if ord(cell.data[0]) >> bit & 1:
                        left, top = x + 1 + across * 4.5, y + 1 + down * 4.5
                        draw.rectangle((left, top, left + 1, top + 1), colour)
            elif cell.data.strip():
                draw.text((x, y), cell.data, colour, _font(cell.bold, cell.italics))
    return image
