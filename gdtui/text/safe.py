"""The one place that makes text safe for a terminal and gives it an ASCII form."""

import re
import unicodedata
from functools import lru_cache

from gdtui.text.scripts import FULL_SIZE, SUBSCRIPTS, SUPERSCRIPTS

# C0 and C1 controls but the newline, line separators, bidi controls, and the lone surrogates
# that stand for undecodable bytes in a file name.
_CONTROLS = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
GREEK = dict(
    zip(
        "αβγδεζηθικλμνξοπρστυφχψω",
        """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho
        sigma tau upsilon phi chi psi omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
# Stands at the edge of a spelled-out symbol, and becomes a space where two words would touch.
_EDGE = "\0"
_WORDS = (
    GREEK
    | {letter.upper(): GREEK[letter].title() for letter in "γδθλξφψω"}
    | {"∞": "inf", "√": "sqrt", "∇": "grad", "Σ": "sum", "∑": "sum", "Π": "prod", "∏": "prod"}
    | {"∫": "integral", "∈": "in", "½": "1/2", "¼": "1/4", "°": "deg", "ŷ": "y_hat", "ȳ": "y_bar"}
    | {"ḡ": "g_bar", "ĝ": "g_hat", "ŝ": "s_hat"}
)
_ACCENTS = {"\u0302": "_hat", "\u0304": "_bar", "\u0303": "_tilde", "\u0307": "_dot"}
_SPELLED = str.maketrans(
    {symbol: _EDGE + word + _EDGE for symbol, word in _WORDS.items()}
    | {accent: word + _EDGE for accent, word in _ACCENTS.items()}
    | {"←": "<-", "→": "->", "↔": "<->", "↑": "Up", "↓": "Down", "⇒": "=>", "−": "-", "×": "*"}
    | {"·": "*", "÷": "/", "′": "'", "″": "''", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!="}
    | {"∂": _EDGE + "d", "±": "+/-", "…": "...", "‖": "||", "—": "--", "\ufffd": "?"}
    # Marks and borders keep their width.
    | {"●": "@", "○": "o", "◐": "%", "◆": "#", "◇": "o", "■": "#", "▲": "^", "▼": "v", "•": "*"}
    | {"✓": "+", "✗": "x", "▸": ">", "█": "#", "░": ".", "∙": ".", "│": "|", "┊": ":", "─": "-"}
    | dict.fromkeys("┌┐└┘├┤┬┴┼╭╮╰╯", "+")
    | {"━": "=", "┃": "|", "▶": ">", "☐": "o", "☑": "+"}
)
_RAISED = "".join(SUPERSCRIPTS.values())
_SCRIPT = f"[{_RAISED}]+|[{''.join(SUBSCRIPTS.values())}]+"

_ascii = _no_ambiguous = False


def use_ascii(on: bool) -> None:
    """A process has one terminal, so this is chosen once, when a command starts."""
    global _ascii
    _ascii = on


def avoid_ambiguous(on: bool) -> None:
    """For a terminal that gives two cells to α, ● and box lines, as Chinese ones may."""
    global _no_ambiguous
    _no_ambiguous = on


def character_set() -> tuple[bool, bool]:
    """Changes whenever `shown` does, so it belongs in the key of any cache of shown text."""
    return _ascii, _no_ambiguous


def ascii_only() -> bool:
    return _ascii


def safe(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(lambda control: " " if control[0] == "\t" else "\ufffd", text)


def shown(text: str) -> str:
    """`text` as this terminal gets it. Call it before measuring: α may become 'alpha'."""
    if _ascii:
        return ascii_form(text)
    return _unambiguous_form(text) if _no_ambiguous else safe(text)


@lru_cache(maxsize=2048)
def _unambiguous_form(text: str) -> str:
    """Chinese text and braille stay, since every terminal agrees about their width."""

    def form(run: re.Match[str]) -> str:
        is_ambiguous = any(unicodedata.east_asian_width(letter) == "A" for letter in run[0])
        return ascii_form(run[0]) if is_ambiguous else run[0]

    return re.sub("[^\u2800-\u28ff\u2e80-\U0010ffff]+|\ufffd", form, safe(text))


@lru_cache(maxsize=2048)
def ascii_form(text: str) -> str:
    text = safe(text)
    if text.isascii():
        return text
    # Greek prose is transliterated, and θ1 is one name.
    text = re.sub("[Ά-ώ]{4,}", lambda word: _transliterated(word[0]), text)
    text = re.sub(r"[α-ρσ-ω](?=\d)", lambda letter: _EDGE + GREEK[letter[0]], text)
    text = re.sub(_SCRIPT, _script_form, text).translate(_SPELLED)
    text = re.sub(r"(?<=[^\W_])\0+(?=[^\W_])|(?<=[)'])\0+(?=[a-z])", " ", text)
    return _transliterated(text.replace(_EDGE, ""))


def _script_form(script: re.Match[str]) -> str:
    text = script[0].translate(FULL_SIZE)
    if re.search("[^(][+−=]", text) and not text.startswith("("):
        text = f"({text})"
    return ("^" if script[0][0] in _RAISED else "_") + text + _EDGE


def _transliterated(text: str) -> str:
    if text.isascii():
        return text
    from anyascii import anyascii

    return anyascii(text)
