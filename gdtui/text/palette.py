"""The colours: mid-tones that read on dark and light, with no red against green."""

BLUE = "color(33)"
ORANGE = "color(166)"
TEAL = "color(36)"
PINK = "color(169)"
OLIVE = "color(136)"
VIOLET = "color(99)"
FAINT = "color(244)"

KEY = f"bold {BLUE}"
GOOD = f"bold {TEAL}"
BAD = f"bold {ORANGE}"
