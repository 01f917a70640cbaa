"""The palette as a Textual theme, and styled lines as Textual's own text."""

from functools import lru_cache

from rich.cells import cell_len
from rich.color import Color, ColorType
from rich.style import Style
from textual.content import Content, Span
from textual.style import Style as TextualStyle
from textual.theme import BUILTIN_THEMES, Theme

from gdtui.text import shown
from gdtui.text.lines import Line, fit
from gdtui.text.palette import BLUE, BORDER, FAINT, OLIVE, ORANGE, TEAL, Look
from gdtui.tui.terminal.painter import Spans

# On dark and on light: the page, for a terminal whose own is unknown or the other kind, and bars.
PAGES = ("color(253) on color(233)", "color(234) on color(231)")
_BARS = ("color(235)", "color(254)")
_CURSORS = ("color(237)", "color(253)")


def theme_for(look: Look) -> Theme:
    """The terminal's own foreground and background stay, so nothing need be sent for them."""
    named = {"accent": OLIVE, "good": TEAL, "bad": ORANGE, "faint": FAINT, "edge": BORDER}
    colours = {name: _css(look.style(colour)) for name, colour in (named | {"mark": BLUE}).items()}
    has_tones = look.colours >= 256
    return Theme(
        name=f"gdtui-{'light' if look.light else 'dark'}-{look.colours}",
        ansi=True,
        dark=not look.light,
        primary="ansi_blue",
        foreground="ansi_default",
        background="ansi_default",
        surface="ansi_default",
        panel="ansi_default",
        boost="ansi_default",
        variables=BUILTIN_THEMES["ansi-light" if look.light else "ansi-dark"].variables
        | colours
        | {
            "bar": _css(_BARS[look.light]) if has_tones else "ansi_default",
            "cursor": _css(_CURSORS[look.light]) if has_tones else "ansi_default",
            "cursor-style": "bold" if has_tones else "bold underline",
        },
    )


def _css(name: str) -> str:
    colour = Color.parse("bright_black" if name == "dim" else name)
    if colour.type == ColorType.STANDARD:
        return f"ansi_{colour.name}"
    return colour.get_truecolor().hex


@lru_cache(maxsize=16)
def _styles(look: Look) -> "_Styles":
    return _Styles(look)


class _Styles(dict[str, Style]):
    """A shaded picture has thousands of styles, so they are found without a function call."""

    def __init__(self, look: Look) -> None:
        self._look = look

    def __missing__(self, name: str) -> Style:
        if len(self) > 20_000:
            self.clear()
        self[name] = Style.parse(self._look.style(name) or "none")
        return self[name]


def spans_of(line: Line, width: int, look: Look) -> Spans:
    """Exactly `width` cells."""
    text = "".join([text for text, _ in line])
    if shown(text) != text or "\n" in text or (spare := width - cell_len(text)) < 0:
        line, spare = fit(line, width), 0
    styles = _styles(look)
    spans = [(text, styles[style], None) for text, style in line]
    return [*spans, (" " * spare, styles[""], None)] if spare else spans


def content_of(line: Line, look: Look) -> Content:
    """Textual reads a plain string as markup, so users' text must always come this way."""
    text, spans = "", []
    for part, style in line:
        start, text = len(text), text + shown(part).replace("\n", " ")
        if style:
            spans.append(Span(start, len(text), _textual_style(look.style(style))))
    return Content(text, spans)


@lru_cache(maxsize=256)
def _textual_style(name: str) -> TextualStyle:
    return TextualStyle.from_rich_style(Style.parse(name))
