"""The one place that makes text safe for a terminal and gives it an ASCII form."""

import re
from functools import lru_cache

# C0 and C1 controls but the newline, line separators, bidi controls, and the lone surrogates
# that stand for undecodable bytes in a file name.
_CONTROLS = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵀ", "0123456789+-niT")
_SUPERSCRIPT_RUN = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵀ]+")
_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψω",
        """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
        tau upsilon phi chi psi omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
_SPELLED = str.maketrans(
    _GREEK
    | {"←": "<-", "→": "->", "↔": "<->", "↑": "Up", "↓": "Down", "⇒": "=>", "−": "-", "×": "*"}
    | {"·": "*", "÷": "/", "′": "'", "″": "''", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!="}
    | {"∞": "inf", "√": "sqrt", "∇": "grad ", "∂": "d", "Σ": "sum", "∑": "sum", "Δ": "delta "}
    | {"±": "+/-", "½": "1/2", "¼": "1/4", "°": " deg", "…": "...", "ŷ": "y_hat", "‖": "|"}
    | {"\u0302": "_hat", "\u0304": "_bar", "ȳ": "y_bar", "\ufffd": "?"}
    # Marks and borders keep their width.
    | {"●": "@", "○": "o", "◐": "%", "◆": "#", "◇": "o", "■": "#", "▲": "^", "▼": "v", "•": "*"}
    | {"✓": "+", "✗": "x", "▸": ">", "█": "#", "░": ".", "∙": ".", "│": "|", "┊": ":", "─": "-"}
    | dict.fromkeys("┌┐└┘├┤┬┴┼╭╮╰╯", "+")
)

_ascii = False


def use_ascii(on: bool) -> None:
    """A process has one terminal, so this is chosen once, when a command starts."""
    global _ascii
    _ascii = on


def ascii_only() -> bool:
    return _ascii


def safe(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(lambda control: " " if control[0] == "\t" else "\ufffd", text)


def shown(text: str) -> str:
    """`text` as this terminal gets it. Call it before measuring: α may become 'alpha'."""
    return _ascii_form(text) if _ascii else safe(text)


@lru_cache(maxsize=2048)
def _ascii_form(text: str) -> str:
    text = _SUPERSCRIPT_RUN.sub(lambda run: "^" + run[0].translate(_SUPERSCRIPTS), safe(text))
    text = text.translate(_SPELLED)
    if text.isascii():
        return text
    from anyascii import anyascii

    return anyascii(text)
