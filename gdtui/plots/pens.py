"""What things are drawn with. Things that share a chart differ by mark as well as by colour."""

from dataclasses import dataclass

from gdtui.text import ascii_only, shown
from gdtui.text.lines import Line
from gdtui.text.palette import BLUE, FAINT, ORANGE, PATH, PINK, RATE, SLOPE, TEAL, VIOLET, WEIGHT

# As a pen's `rough`: each cell gets whichever of - | / and \ follows the line.
SLOPING = "~"


def has_glyph(glyph: str) -> bool:
    """Whether this terminal shows it as it is, in one cell."""
    return shown(glyph) == glyph


def narrow(glyph: str, stand_in: str) -> str:
    return glyph if has_glyph(glyph) else stand_in


@dataclass(frozen=True)
class Pen:
    style: str
    marks: str  # a point's mark, and then its stand-in in ASCII
    rough: str = "."  # draws the line in ASCII
    fine: bool = True  # if not, the line is a row of marks
    weak: bool = False  # other ink and labels may replace it

    @property
    def mark(self) -> str:
        return narrow(self.marks[0], self.marks[-1])

    def key(self, label: str, line: bool = False) -> Line:
        """An entry of a legend."""
        if ascii_only():
            dotted = self.rough.replace(SLOPING, "-") * 2
        else:
            dotted = narrow("┈┈", "..") if self.fine else self.mark
        return [(f"{dotted if line else self.mark} {label}", self.style)]


RUN = Pen(PATH, "•*", "*")
HERE = Pen(f"bold {PATH}", "●@", "+")
POINT = Pen(f"bold {WEIGHT}", "●@")
TANGENT = Pen(SLOPE, "+", "+")
STEP = Pen(RATE, "•*", "=")
MODEL = Pen(WEIGHT, "•*", "*")
GROUND = Pen("", "o", SLOPING)
BACKDROP = Pen(FAINT, "+", SLOPING, weak=True)
GHOST = Pen(FAINT, "○o", ":", weak=True)
BETTER = Pen(TEAL, "■#", "+")
FAILED = Pen(f"bold {ORANGE}", "✗X")
RIVALS = (
    Pen(PATH, "●@"),
    Pen(ORANGE, "▲^"),
    Pen(TEAL, "■#"),
    Pen(PINK, "◆%"),
    Pen(BLUE, "▼v"),
    Pen(VIOLET, "+"),
)
