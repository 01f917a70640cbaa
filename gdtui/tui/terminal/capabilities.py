"""What a terminal can do, told from its name: a server often lacks the terminfo of a laptop."""

import os
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from gdtui.text.palette import TRUE_COLOUR

_MONOCHROME = r"vt\d|.*-(m|mono)$"
_TRUE_COLOUR = "direct|kitty|alacritty|foot|ghostty|wezterm|contour"
_CONSOLES = r"vt\d|linux|ansi|cons25|sun"

_ALTERNATE_SCREEN, _BRACKETED_PASTE = 1049, 2004
# Clicks, drags, and both reported in digits.
_MOUSE = (1000, 1002, 1006)
_WRAPPING, _CURSOR = 7, 25
CLEAR = "\x1b[m\x1b[H\x1b[J"


@dataclass(frozen=True)
class Capabilities:
    colours: int
    opening: str
    closing: str
    # Whether the background is light, if the environment says so.
    is_light: bool | None
    # Whether it is worth asking. A multiplexer would not answer for itself.
    may_have_true_colour: bool


def tmux_features() -> str:
    """What tmux knows of the terminal that is attached to it; nothing outside tmux."""
    if os.environ.get("TMUX"):
        with suppress(OSError, subprocess.SubprocessError):
            question = ["tmux", "display-message", "-p", "#{client_termfeatures}"]
            return subprocess.run(
                question, capture_output=True, text=True, timeout=1
            ).stdout.strip()
    return ""


def capabilities(environment: Mapping[str, str], tmux_features: str = "") -> Capabilities:
    term = environment.get("TERM", "")
    is_console = re.match(_CONSOLES, term)
    is_multiplexed = term.startswith(("screen", "tmux")) or "STY" in environment
    colorterm = "" if is_console else environment.get("COLORTERM", "")
    # A multiplexer inherits COLORTERM from whichever terminal started it, so tmux's own word
    # comes first. GNU screen has no true colour.
    if is_multiplexed and tmux_features:
        colorterm = "truecolor" if "RGB" in tmux_features.split(",") else ""
    elif is_multiplexed and "TMUX" not in environment:
        colorterm = ""
    colours = 16
    if environment.get("NO_COLOR") or re.match(_MONOCHROME, term):
        colours = 0
    elif re.search(_TRUE_COLOUR, term) or colorterm in ("truecolor", "24bit"):
        colours = TRUE_COLOUR
    elif re.search("256|^vte", term) or colorterm:
        colours = 256
    on = [] if is_console else [_ALTERNATE_SCREEN, *_MOUSE, _BRACKETED_PASTE]
    off = [_WRAPPING] if term.startswith("vt1") else [_WRAPPING, _CURSOR]
    # Clearing last leaves a clean prompt where there is no alternate screen, as in GNU screen.
    closing = CLEAR + _modes(off, "h") + _modes(on[::-1], "l")
    background = environment.get("COLORFGBG", "").rpartition(";")[2]
    is_light = background in ("7", "15") if background.isdecimal() else None
    opening = _modes(on, "h") + _modes(off, "l")
    return Capabilities(colours, opening, closing, is_light, colours == 256 and not is_multiplexed)


def _modes(numbers: list[int], switch: str) -> str:
    return "".join(f"\x1b[?{number}{switch}" for number in numbers)
