"""The colours, and what a terminal can show of them.

Text is styled with the mid-tones below, which read on any background. `Look.style` swaps them for
the brighter or darker tones that suit a known background, or for one of the sixteen colours.
"""

from dataclasses import dataclass
from functools import lru_cache

from gdtui.text.safe import ascii_only

BLUE = "color(33)"
ORANGE = "color(166)"
TEAL = "color(36)"
PINK = "color(169)"
OLIVE = "color(136)"
VIOLET = "color(99)"
CREAM = "color(137)"
FAINT = "color(244)"
BORDER = "color(242)"

# One colour each for w, α and the slope: in the text, the arithmetic and the pictures.
WEIGHT = BLUE
RATE = OLIVE
SLOPE = PINK
PATH = CREAM
ACCENT = OLIVE

KEY = f"bold {ACCENT}"
GOOD = f"bold {TEAL}"
BAD = f"bold {ORANGE}"

TRUE_COLOUR = 1 << 24
BRAILLE, BLOCKS = "braille", "hd"

# On dark, on light, and among sixteen on dark and on light. The first two are in the 256-colour
# table, whose escapes are half as long as those of true colour.
_TONES = {
    BLUE: ("color(75)", "color(26)", "bright_blue", "blue"),
    ORANGE: ("color(209)", "color(160)", "bright_red", "red"),
    TEAL: ("color(78)", "color(29)", "bright_cyan", "cyan"),
    PINK: ("color(211)", "color(162)", "bright_magenta", "magenta"),
    OLIVE: ("color(221)", "color(130)", "bright_yellow", "yellow"),
    VIOLET: ("color(147)", "color(92)", "magenta", "bright_magenta"),
    CREAM: ("color(229)", "color(88)", "bright_white", "black"),
    FAINT: ("color(245)", "color(242)", "dim", "dim"),
    BORDER: ("color(240)", "color(249)", "dim", "dim"),
}


@dataclass(frozen=True)
class Look:
    """What the terminal can show. Which characters it has is known to `text.shown`."""

    colours: int = TRUE_COLOUR  # or 256, 16 or 0
    light: bool = False
    dots: str = BRAILLE
    slow: bool = False  # a link on which filled pictures would take too long
    very_slow: bool = False  # even braille would, at three bytes a cell, so lines are in ASCII

    @property
    def fills(self) -> bool:
        """Whether areas are filled with colour. If not, lines and labels say the same."""
        return self.colours >= 256 and not self.slow and not ascii_only()

    def style(self, style: str) -> str:
        """A Rich style string, with the palette's colours as they suit this terminal."""
        return _toned(style, self.light + 2 * (self.colours < 256))


@lru_cache(maxsize=8192)
def _toned(style: str, column: int) -> str:
    # Only the foreground is swapped: a background is a picture's own choice.
    front, on, back = f" {style}".partition(" on ")
    words = [_TONES[word][column] if word in _TONES else word for word in front.split()]
    return (" ".join(words) + on + back).strip()


PLAIN_LOOK = Look(colours=0)
