"""Gives w, α and the slope their colours, so that the text matches the pictures."""

import re
from collections.abc import Iterator

from gdtui.text.lines import Line, merged
from gdtui.text.palette import RATE, SLOPE, WEIGHT
from gdtui.text.safe import shown

# Private-use characters that stand round what an author has coloured with \weight{…} and its like.
OPEN = {"weight": "\ue000", "rate": "\ue001", "slope": "\ue002"}
CLOSE = "\ue003"
MARKS = "".join(OPEN.values()) + CLOSE
_STYLES = {"weight": WEIGHT, "rate": RATE, "slope": SLOPE}
_MARKED = {mark: _STYLES[name] for name, mark in OPEN.items()}

_INDEX = "(?:[₀-₌ᵢⱼₖₘₙₜ]+|_[a-zA-Z0-9]+)?"
_LOSS = "[JLf]"
_DERIVATIVE = (
    rf"∇(?!²)(?:{_INDEX}\s?{_LOSS}(?:\([^()]*\))?)?|(?<![a-zA-Z]){_LOSS}′(?!′)(?:\([^()]*\))?"
    rf"|(?<![a-zA-Z])[∂d]{_LOSS}/[∂d]\w{_INDEX}"
)
_NAME = r"\b(?i:slope|gradient)s?\b(?!\sdescent)"
_OTHERS = rf"(?P<rate>α{_INDEX})|(?P<slope>{_DERIVATIVE}"
_IN_PROSE = rf"(?P<weight>(?<![a-zA-ZÀ-ɏ_/.-])w{_INDEX}(?![a-zA-ZÀ-ɏ-]))|{_OTHERS}"
# In a formula a w may touch one other letter, as in Xw. Among more letters it is part of a word.
_FACTOR = "(?<![a-zA-Z])w(?!e|[a-zA-Z]{2})|(?<=[a-zA-Z])(?<![a-zA-Z]{2})w(?![a-zA-Z])"
_IN_MATHS = rf"(?P<weight>(?:{_FACTOR}){_INDEX})|{_OTHERS}|{_NAME})"


def in_prose(text: str, style: str) -> Line:
    """The words 'slope' and 'gradient' are coloured only where they are bold, as terms are."""
    names = f"|{_NAME}" if "bold" in style else ""
    return _kept_apart(list(_found(f"{_IN_PROSE}{names})", text, style)))


def in_maths(text: str, style: str = "") -> Line:
    line: Line = []
    chosen: list[str] = []
    for part in re.split(f"([{MARKS}])", text):
        if part in _MARKED:
            chosen.append(f"{style} {_MARKED[part]}".lstrip())
        elif part == CLOSE:
            del chosen[-1:]
        else:
            line += [(part, chosen[-1])] if chosen else _found(_IN_MATHS, part, style)
    return _kept_apart(line)


def is_slope(text: str) -> bool:
    return bool(re.fullmatch(_DERIVATIVE, text))


def _found(pattern: str, text: str, style: str) -> Iterator[tuple[str, str]]:
    end = 0
    for symbol in re.finditer(pattern, text):
        yield text[end : symbol.start()], style
        yield symbol[0], f"{style} {_STYLES[str(symbol.lastgroup)]}".lstrip()
        end = symbol.end()
    yield text[end:], style


def _kept_apart(spans: Line) -> Line:
    """In ASCII, αw is 'alpha w'. Each span is spelled out alone, so the space is put in here."""
    line: Line = []
    for text, style in merged(span for span in spans if span[0]):
        last = line[-1][0][-1] if line else ""
        if shown(last + text[0]) == f"{shown(last)} {shown(text[0])}":
            text = " " + text
        line.append((text, style))
    return line
