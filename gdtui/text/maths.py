"""LaTeX maths as Unicode text: on one line, or with its tall parts kept for a display."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from pylatexenc.latex2text import get_default_latex_context_db

from gdtui.text.scripts import subscript, superscript
from gdtui.text.symbols import CLOSE, MARKS, OPEN

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\\\\[[\d.]+[a-z]{2}\]|\\.|\s+|\d\{?,\}?(?=\d{3}\b)|.", re.DOTALL)
_DEEPEST = 30
_LONGEST = 5000
_SYMBOLS = get_default_latex_context_db()
# Where the library has no entry, or one that terminal fonts tend to lack.
_PLAIN = (
    {"-": "−", "'": "′", "~": " ", r"\|": "‖", r"\top": "T", r"\intercal": "T", r"\prime": "′"}
    | {r"\gets": "←", r"\to": "→", r"\implies": "⇒", r"\iff": "⇔", r"\ne": "≠", r"\neq": "≠"}
    | {r"\le": "≤", r"\ge": "≥", r"\lt": "<", r"\gt": ">", r"\sum": "Σ", r"\prod": "Π"}
    | {r"\lVert": "‖", r"\rVert": "‖", r"\Vert": "‖", r"\lvert": "|", r"\rvert": "|"}
    | {r"\vert": "|", r"\mid": " | ", r"\dots": "…", r"\cdots": "…", r"\epsilon": "ε"}
    | {r"\phi": "φ", r"\ast": "*", r"\star": "*", r"\quad": "  ", r"\qquad": "    "}
    | {r"\cdot": "·", r"\coloneqq": ":=", r"\!": ""}
    | dict.fromkeys((r"\,", r"\;", r"\:", "\\ "), " ")
)
RELATIONS = {*"=<>≤≥≠≈≡∼∝←→↔⇒⇔∈≪≫", ":="}
_OPERATORS = set("+−±×÷")
_FUNCTIONS = r"(arc)?(sin|cos|tan)h?|exp|log|ln|lim|(arg)?(min|max)|arg|det|sup|inf|sum|prod|int"
_TEXT = r"text(rm|bf|it|tt|sf)?|mbox|operatorname"
_FONTS = r"math(rm|bf|it|sf|tt|cal|scr|frak)|boldsymbol|bm|boxed|underbrace|overbrace|underline"
_SILENT = r"left|right|middle|[bB]igg?[lrm]?|(display|text)style|(no)?limits|nonumber|rm|bf|hline"
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0304"} | {
    "tilde": "\u0303",
    "dot": "\u0307",
    "vec": "\u20d7",
}
_NUMBER_SETS = {"R": "ℝ", "N": "ℕ", "Z": "ℤ", "Q": "ℚ", "C": "ℂ"}
_FENCES = {"pmatrix": "()", "vmatrix": "||", "Vmatrix": "‖‖", "cases": "{}"}
# Stands round a word such as log, and becomes a space only where it touches another operand.
_APART = "\0"
# In a display, a private-use character stands in the text for each tall part.
_FIRST_PART = 0xE100
PART = "[\ue100-\uf8ff]"

Rows = list[list[str]]


class Fraction(NamedTuple):
    top: str
    bottom: str


class Limits(NamedTuple):
    sign: str
    below: str
    above: str


class Matrix(NamedTuple):
    rows: Rows
    fences: tuple[str, str]


Part = Fraction | Limits | Matrix


class _TooLarge(Exception):
    pass


def maths_rows(latex: str) -> list[str]:
    """The rows of a formula, for `in_maths`. What cannot be converted stays as it was typed."""
    try:
        rows = _Reader(latex).rows()
    except _TooLarge:
        return [" ".join(latex.split())]
    text = "\n".join("".join(row) for row in rows).replace("\t", "")
    return [row for row in map(_spaced, text.split("\n")) if row]


def displayed_cells(latex: str) -> tuple[Rows, dict[str, Part]]:
    """Rows of cells, and the tall parts that stand in them. No rows, if it is too large."""
    parts: dict[str, Part] = {}
    try:
        text = "\n".join("\t".join(row) for row in _Reader(latex, parts).rows())
    except _TooLarge:
        return [], {}
    rows = [[_spaced(cell) for cell in row.split("\t")] for row in text.split("\n")]
    return [row for row in rows if any(row)], parts


class _Reader:
    def __init__(self, latex: str, parts: dict[str, Part] | None = None) -> None:
        """Given `parts`, it puts tall parts there. Otherwise it writes them on the line."""
        if len(latex) > _LONGEST:
            raise _TooLarge
        self._tokens = _TOKEN.findall(re.sub("[\0\ue000-\uf8ff]", "", latex))[::-1]
        self._parts = parts
        self._depth = 0
        self._before = self._current = ""

    def rows(self, closer: str = "") -> Rows:
        """Rows of cells, up to `closer`."""
        rows: list[list[list[str]]] = [[[]]]
        while (token := self._next()) not in (closer, ""):
            cell = rows[-1][-1]
            if token.startswith("\\\\"):
                rows.append([[]])
            elif token == "&":
                rows[-1].append([])
            elif token in ("^", "_"):
                cell.append(self._script(token, cell.pop() if cell else ""))
            elif atom := self._atom(token):
                follows_operand = cell and cell[-1].strip(_APART)[-1:] not in " ([{"
                binary = atom in _OPERATORS and follows_operand
                cell.append(f" {atom} " if binary or atom in RELATIONS else atom)
        return [["".join(cell) for cell in row] for row in rows]

    def _next(self) -> str:
        self._before, self._current = self._current, self._peek()
        del self._tokens[-1:]
        return self._current

    def _peek(self) -> str:
        while self._tokens and self._tokens[-1].isspace():
            self._tokens.pop()
        return self._tokens[-1] if self._tokens else ""

    def _argument(self) -> str:
        return _spaced(self._atom(self._next()))

    def _flat_argument(self) -> str:
        """An argument that must stay on one line, such as a power."""
        parts, self._parts = self._parts, None
        argument = self._argument()
        self._parts = parts
        return argument.replace("\t", "").replace("\n", "; ")

    def _tall(self, part: Part) -> str:
        assert self._parts is not None
        sign = chr(_FIRST_PART + len(self._parts))
        self._parts[sign] = part
        return sign

    def _limits(self, sign: str, below: str) -> str:
        self._next()
        return self._tall(Limits(sign, below, self._flat_argument().replace(" ", ""))) + " "

    def _group(self, closer: str) -> str:
        return "; ".join("".join(row) for row in self.rows(closer))

    def _verbatim(self) -> str:
        if (token := self._next()) != "{":
            return token
        text, depth = [], 1
        while self._tokens:
            token = self._tokens.pop()
            depth += (token == "{") - (token == "}")
            if not depth:
                break
            text.append(" " if token.isspace() else token[1] if _escaped(token) else token)
        return "".join(text)

    def _script(self, mark: str, base: str) -> str:
        script = self._flat_argument().replace(" ", "")
        is_sum = base.rstrip(_APART) in ("Σ", "Π")
        if is_sum and self._parts is not None and (mark, self._peek()) == ("_", "^"):
            return self._limits(base[0], script)
        if mark == "^" and script in ("′", "″", "*", "∘"):
            written = script.replace("∘", "°")
        else:
            small = superscript(script) if mark == "^" else subscript(script)
            is_word = mark == "_" and script.isalnum()
            written = small or mark + (script if is_word else _whole(script)) + _APART
        apart = _APART if base.endswith(_APART) else ""
        if base.startswith(("Σ", "Π")) and self._peek() not in ("^", "_"):
            apart = " "
        return base.rstrip(_APART) + written + apart

    def _atom(self, token: str) -> str:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise _TooLarge
        if token in _PLAIN:
            atom = _PLAIN[token]
            atom = atom + _APART if token in (r"\sum", r"\prod") else atom
        elif token == "{":
            atom = self._group("}")
        elif token.startswith("\\") and token[1:].isalpha():
            atom = self._command(token[1:])
        elif token == ":" and self._peek() == "=":
            atom = token + self._next()
        elif token[:1].isdigit():
            atom = re.sub("[{}]", "", token)  # the comma of 20{,}000
        else:
            atom = ", " if token == "," else token[1] if _escaped(token) else token
        self._depth -= 1
        return atom

    def _command(self, name: str) -> str:
        if name in ("frac", "dfrac") and self._parts is not None:
            sign = self._tall(Fraction(self._argument(), self._argument()))
            return f"({sign})" if self._peek() == "^" else sign
        if name in ("frac", "dfrac", "tfrac"):
            return self._fraction()
        if name in OPEN:
            return OPEN[name] + self._argument() + CLOSE
        if name == "binom":
            return f"{_APART}C({self._argument()}, {self._argument()})"
        if name == "sqrt":
            index = self._next() and self._group("]") if self._peek() == "[" else ""
            inside = self._argument()
            return (
                f"{_whole(inside)}^(1/{_whole(index)})" if index else "√" + _whole(inside) + _APART
            )
        if name == "begin":
            return self._environment()
        if name == "mathbb":
            letter = self._argument()
            return _NUMBER_SETS.get(letter, letter)
        if name in _ACCENTS:
            base = self._flat_argument()
            if len(base) != 1:
                return f"{name}({base})"
            return unicodedata.normalize("NFC", base + _ACCENTS[name])
        if re.fullmatch(_TEXT, name):
            return _APART + self._verbatim() + _APART
        if re.fullmatch(_FONTS, name):
            return self._argument()
        if re.fullmatch(_SILENT, name):
            if self._peek() == ".":
                self._next()
            return ""
        if symbol := _symbol(name):
            return symbol
        if re.fullmatch(_FUNCTIONS, name):
            return _APART + name + _APART
        unknown = "\\" + name
        while self._peek() == "{":
            unknown += f"{{{self._argument()}}}"
        return unknown + _APART

    def _fraction(self) -> str:
        crowded = self._before.isdigit() or self._before in ("/", r"\div")
        top, bottom = self._flat_argument(), self._flat_argument()
        if (top, bottom) == ("1", "2") and not crowded:
            return "½"
        is_derivative = top[:1] in ("∂", "d") and bottom[:1] == top[:1] and " " not in bottom
        top = f"({top})" if re.search("[ /]", _outside_brackets(top)) else top
        text = f"{top}/{bottom if is_derivative else _whole(bottom)}"
        ends = self._peek() in ("", "}", "&", "\\\\", ",", ".", ")", "]", r"\right", r"\end")
        ends = ends or _PLAIN.get(self._peek(), self._peek()) in RELATIONS | _OPERATORS
        bare = (ends or (is_derivative and self._peek() != "^")) and not crowded
        return _APART + (text if bare else f"({text})") + _APART

    def _environment(self) -> str:
        name = self._verbatim().rstrip("*")
        if name == "array":
            self._verbatim()
        rows = [row for row in self.rows(r"\end") if any(row)]
        self._verbatim()
        if "matrix" not in name and name not in ("array", "cases"):
            return "\n".join("\t".join(row) for row in rows)
        fences = _FENCES.get(name, "[]")
        if self._parts is not None and rows:
            cells = [[_spaced(re.sub("[\t\n]", " ", cell)) for cell in row] for row in rows]
            bare = name in ("matrix", "array")
            opener, closer = ("", "") if bare else (fences[0], fences[1].strip("}"))
            return self._tall(Matrix(cells, (opener, closer)))
        between = " " if name == "cases" else ", "
        inside = "; ".join(_spaced(between.join(row)) for row in rows)
        return inside.join(fences)


def _escaped(token: str) -> bool:
    return len(token) == 2 and token[0] == "\\" and not token[1].isalpha()


@lru_cache(maxsize=256)
def _symbol(name: str) -> str:
    symbol = getattr(_SYMBOLS.get_macro_spec(name), "simplify_repl", None)
    return symbol if isinstance(symbol, str) and len(symbol) == 1 else ""


def _outside_brackets(text: str) -> str:
    depth, kept = 0, []
    for character in text:
        depth -= character in ")]"
        if not depth:
            kept.append(character)
        depth += character in "(["
    return "".join(kept)


def _whole(text: str) -> str:
    """In brackets, unless it is one number, one symbol or already in brackets."""
    outside = re.sub(f"[{MARKS}]", "", _outside_brackets(text))
    bases = [sign for sign in outside if unicodedata.category(sign) not in ("No", "Lm", "Mn")]
    single = len(bases) == 1 or outside == "()" or re.fullmatch(r"[\d.]+|‖[^‖]*‖.?", outside)
    return text if single and not re.search(PART, outside) else f"({text})"


def _spaced(text: str) -> str:
    # A bar that closes a norm is an operand's end, and one that opens a norm is not.
    text = re.sub(r"([|‖])[^|‖]*\1(\0+(?=\w))?", lambda m: f"{m[0]} " if m[2] else m[0], text)
    text = re.sub(r"(?<=[^\s(\[{|‖/·−\0])\0+(?=[\w∂∇√\\])", " ", text)
    return re.sub(r"(?<! )  (?! )", " ", text.replace(_APART, "")).replace("′′", "″").strip()
