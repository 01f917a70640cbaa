"""What a terminal can do, told from its name: a server often lacks the terminfo of a laptop."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Depth = Literal[0, 16, 256]

_MONOCHROME = r"vt\d|.*-(m|mono)$"
_RICH = "256|direct|kitty|alacritty|foot|ghostty|wezterm|contour|^vte"
_CONSOLES = r"vt\d|linux|ansi|cons25|sun"

_ALTERNATE_SCREEN, _CLICKS, _CLICKS_IN_DIGITS, _BRACKETED_PASTE = 1049, 1000, 1006, 2004
_WRAPPING, _CURSOR = 7, 25
CLEAR = "\x1b[m\x1b[H\x1b[J"


@dataclass(frozen=True)
class Capabilities:
    colours: Depth
    opening: str
    closing: str


def capabilities(environment: Mapping[str, str]) -> Capabilities:
    term = environment.get("TERM", "")
    is_console = re.match(_CONSOLES, term)
    # A multiplexer inherits COLORTERM from whichever terminal started it.
    believes_colorterm = not is_console and not term.startswith(("screen", "tmux"))
    colours: Depth = 16
    if environment.get("NO_COLOR") or re.match(_MONOCHROME, term):
        colours = 0
    elif re.search(_RICH, term) or (believes_colorterm and environment.get("COLORTERM")):
        colours = 256
    on = [] if is_console else [_ALTERNATE_SCREEN, _CLICKS, _CLICKS_IN_DIGITS, _BRACKETED_PASTE]
    off = [_WRAPPING] if term.startswith("vt1") else [_WRAPPING, _CURSOR]
    # Clearing last leaves a clean prompt where there is no alternate screen, as in GNU screen.
    closing = CLEAR + _modes(off, "h") + _modes(on[::-1], "l")
    return Capabilities(colours, _modes(on, "h") + _modes(off, "l"), closing)


def _modes(numbers: list[int], switch: str) -> str:
    return "".join(f"\x1b[?{number}{switch}" for number in numbers)
