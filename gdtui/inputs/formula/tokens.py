"""A typed formula as numbers, names and signs."""

import math
import re
import string
import unicodedata
from collections.abc import Collection, Iterator
from fractions import Fraction
from typing import NamedTuple

from gdtui.common.errors import suggest
from gdtui.inputs.formula.tree import ONE, PI, E, Node, node, number
from gdtui.inputs.formula.values import FUNCTIONS
from gdtui.text.safe import GREEK

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿˣʸʷᵗ"
_LOOKALIKES = str.maketrans("−–—‐‑×·⋅∗∙•÷∕⁄ˆ₀₁₂₃₄₅₆₇₈₉", "-----******///^0123456789")
_SYNONYMS = {
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "maximum": "max",
    "minimum": "min",
}
_FUNCTION_NAMES = [*FUNCTIONS, "sqrt", "cbrt", *_SYNONYMS]
_GREEK_LETTERS = {name: letter for letter, name in GREEK.items()}
_NAMES = sorted(filter(str.isalpha, [*_FUNCTION_NAMES, *_GREEK_LETTERS]), key=len, reverse=True)
_PIECE = re.compile("|".join([*_NAMES, "."]), re.IGNORECASE)
_USUAL = set("wxyz")

_TOKEN = re.compile(
    rf"""(?P<space>\s+|\.(?=[*/^])|(?:np|numpy|math)\.(?=[a-z]))
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<word>[A-Za-z]+?(?=(?:np|numpy|math)\.[a-z])|[A-Za-z]+|[α-ωΑ-Ω])
    |(?P<raised>[{_RAISED}]+)
    |(?P<sign>\*\*|[-+*/^()\[\]{{}}|√∛,])
    |(?P<fraction>[½⅓⅔¼¾])""",
    re.VERBOSE,
)
_INDEX = re.compile(r"_?([0-9]+)|_\{([0-9]+)\}|\[([0-9]+)\]")
_LOG_BASE = re.compile(r"_?(2|10)(?![0-9.])")
_FUNCTION_POWER = re.compile(r"\s*(?:\^|\*\*)\s*([0-9]+(?![0-9.])|\{[0-9]+\})|([⁰¹²³⁴-⁹]+)")
_HINTS = (
    dict.fromkeys(",;", "Write decimals with a point. Only max and min take several arguments.")
    | dict.fromkeys("=<>≤≥", "Give one expression to minimise, such as x^2 - 2x.")
    | dict.fromkeys("\\$", "Type it plainly, as in sin(x)/2, and not in LaTeX.")
    | {"_": "Only a variable takes a subscript, and it is a number, as in w_1."}
)


class FormulaError(Exception):
    """What is wrong with a formula, and where."""

    def __init__(self, message: str, at: int, length: int = 1) -> None:
        super().__init__(message)
        self.at, self.length = at, length


class Token(NamedTuple):
    kind: str  # "operand", "function", or the sign itself; ⁽ and ⁾ enclose raised text
    at: int
    text: str
    tree: Node = ONE  # an operand, or the power on a function as in sin²(x)


def plainly(typed: str) -> str:
    """One character for each of `typed`, with look-alikes and full-width forms made ordinary."""

    def ordinary(character: str) -> str:
        plain = unicodedata.normalize("NFKC", character)
        return plain if len(plain) == 1 and character not in _RAISED else character

    spaced = re.sub(r"[\s\u200b\ufeff]", " ", typed)
    # Other raised letters must not drop to the line: xᵃ is not x·a.
    kept = (c if unicodedata.category(c) == "Lm" else ordinary(c) for c in spaced)
    return "".join(kept).translate(_LOOKALIKES)


def out_of_place(character: str, at: int) -> FormulaError:
    hint = _HINTS.get(character, "Use numbers, variables, + - * / ^ and brackets.")
    return FormulaError(f"'{character}' does not belong here. {hint}", at)


def is_function(word: str) -> bool:
    return word.lower() in _FUNCTION_NAMES


def natural_order(name: str) -> tuple[str, bool, int]:
    """The same for two spellings of one variable, such as theta1 and θ1."""
    stem = name.rstrip(string.digits)
    letter = _GREEK_LETTERS.get(stem.lower(), stem)
    return letter.lower(), letter.islower(), int(name[len(stem) :] or -1)


class Scanner:
    def __init__(self, names: Collection[str] = ()) -> None:
        """Each of `names` is one variable, however it is spelled."""
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._names = re.compile(rf"({longest_first})(?!\w|\.[a-z])") if names else None
        self._whole = names
        self.variables: dict[tuple[str, bool, int, str], Node] = {}

    def tokens(self, text: str, at: int = 0) -> Iterator[Token]:
        while at < len(text):
            if named := self._names and self._names.match(text, at):
                yield Token("operand", at, named[0], self._variable(named[0]))
                at = named.end()
                continue
            match = _TOKEN.match(text, at)
            if not match:
                raise out_of_place(text[at], at)
            found, end = match[0], match.end()
            match match.lastgroup:
                case "number":
                    yield Token("operand", at, found, _number(found, at))
                case "fraction":
                    value = Fraction(unicodedata.numeric(found)).limit_denominator(4)
                    yield Token("operand", at, found, number(value))
                case "sign":
                    yield Token("^" if found == "**" else found, at, found)
                case "raised":
                    lowered = unicodedata.normalize("NFKC", found).translate(_LOOKALIKES)
                    yield Token("⁽", at, found)
                    yield from self.tokens(" " * at + lowered, at)
                    yield Token("⁾", end - 1, found)
                case "word":
                    *pieces, last = _pieces(found, at, called=text[end:].lstrip()[:1] == "(")
                    for piece in pieces:
                        yield self._name(piece, at, "")[0]
                        at += len(piece)
                    token, used = self._name(last, at, text[end:])
                    yield token
                    end += used
            at = end

    def _name(self, name: str, at: int, after: str) -> tuple[Token, int]:
        """The token, and how many of the characters `after` the name are part of it."""
        if is_function(name):
            return _function(name, at, after)
        index = _INDEX.match(after)
        if name.lower() in ("pi", "π") or (name == "e" and not index):
            return Token("operand", at, name, E if name == "e" else PI), 0
        spelled = name + (str(int(index[1] or index[2] or index[3])) if index else "")
        used = index.end() if index else 0
        return Token("operand", at, name + after[:used], self._variable(spelled)), used

    def _variable(self, name: str) -> Node:
        key = (*natural_order(name), name if name in self._whole else "")
        return self.variables.setdefault(key, node("variable", name=name))


def whole_names(text: str, columns: Collection[str]) -> list[str]:
    """In a model: its columns, and words such as Vmax. But kt is k·t, if t is a column."""
    called = {word for word in re.findall(r"(\w+)\s*\(", text) if is_function(word)}
    names = [name for name in columns if any(map(str.isalpha, name)) and name not in called]
    folded = {name.casefold() for name in columns}
    for word, bracket in re.findall(r"([^\W\d]\w*)(\(?)", text):
        try:
            pieces = list(Scanner().tokens(word + bracket))[: -1 if bracket else None]
        except FormulaError:
            names += [] if bracket else [word]
            continue
        is_product = bracket or any(piece.text.casefold() in folded for piece in pieces)
        if len(pieces) > 1 and (word.casefold() in folded or not is_product):
            names.append(word)
    return names


def _number(digits: str, at: int) -> Node:
    size = float(digits)
    if math.isinf(size) or (size == 0 and re.match(r"[0.]*[1-9]", digits)):
        raise FormulaError(
            "This number is out of range. Keep within 1e-308 to 1e308.", at, len(digits)
        )
    return number(Fraction(digits) if size else 0)


def _function(typed: str, at: int, after: str) -> tuple[Token, int]:
    name, used = _SYNONYMS.get(typed.lower(), typed.lower()), 0
    if name == "log" and (base := _LOG_BASE.match(after)):
        if after[base.end() :][:1].isalpha():
            raise FormulaError(
                f"Use brackets: log{base[1]}(x) or log({base[1]}x).", at + len(typed)
            )
        name, used = name + base[1], base.end()
    elif longer := re.match(r"_?[0-9]+[a-z]*(?=\()", after):
        raise _unknown(typed + longer[0], at, called=True)
    if raised := _FUNCTION_POWER.match(after, used):
        times = int(unicodedata.normalize("NFKC", raised[1] or raised[2]).strip("{}"))
        return Token("function", at, name, number(times)), raised.end()
    if re.match(r"\s*(\^|\*\*|⁻)", after[used:]):
        inverse = f", or a{name}(x) for the inverse" if f"a{name}" in FUNCTIONS else ""
        raise FormulaError(
            f"Put this power after the bracket: {name}(x)^-1{inverse}.", at + len(typed)
        )
    return Token("function", at, name), used


def _pieces(word: str, at: int, called: bool) -> list[str]:
    """Letters typed together, as names: xy, xsinx, 2pix. A word such as 'cost' is refused."""
    pieces = _PIECE.findall(word)
    names = [index for index, piece in enumerate(pieces) if len(piece) > 1]
    if len(pieces) == 1:
        clear = True
    elif names:
        before, rest = pieces[: names[0]], pieces[names[0] :]
        leads = is_function(rest[0]) and len(before) == 1
        loose = [piece for piece in (rest if leads else pieces) if len(piece) == 1]
        clear = set(loose) <= _USUAL
    else:
        letters = word.lower()
        clear = set(letters[1:]) <= _USUAL or (
            not called and (len(word) == 2 or letters in string.ascii_lowercase)
        )
    if not clear:
        raise _unknown(word, at, called)
    return pieces


def _unknown(word: str, at: int, called: bool) -> FormulaError:
    if called:
        known = " ".join([*FUNCTIONS, "sqrt", "cbrt"])
        advice = suggest(word, _FUNCTION_NAMES) or f" There are: {known}."
        return FormulaError(f"There is no function '{word}'.{advice}", at, len(word))
    near = suggest(word, [name for name in _NAMES if abs(len(name) - len(word)) <= 1])
    return FormulaError(
        f"'{word}' is not a variable.{near} A variable is one letter or a Greek name, with an "
        "optional number: x, w1, theta0. For a product, put * between the letters.",
        at,
        len(word),
    )
