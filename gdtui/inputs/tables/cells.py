"""What one cell holds: a number in some spelling, nothing, or a word."""

import math
import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Kind(IntEnum):
    NUMBER = 0  # says nothing about the decimal mark: 12
    POINT = 1  # certainly has a decimal point: 1.5, 1,234.5, 1,234,567
    COMMA = 2  # certainly has a decimal comma: 1,5, 1.234,5, 1.234.567
    MAYBE_POINT = 3  # 1.234, or a thousand times that
    MAYBE_COMMA = 4  # 1,234, or a thousand times that
    MISSING = 5
    WORD = 6


class Cell(NamedTuple):
    kind: Kind
    value: float = math.nan  # the smaller reading, where there are two
    unit: str = ""


MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "+nan", "-nan", "null", "?", ".", "..", "#n/a", "<na>", "\\n"]
)
# Among numbers these mark a gap, but among words they can be labels: + and -, Some and None.
MISSING_AMONG_NUMBERS = frozenset(["-", "--", "–", "—", "none"])

_SPREADSHEET_ERROR = re.compile(r"#[^\sa-z]{3,}[!?]|Err:\d{3}")  # #DIV/0!, #NAME?, #WERT!
_UNIT = "[$€£¥₹%]|R\\$"
_WITH_UNIT = re.compile(rf"([+-]?)({_UNIT}) *(.+)|(.+?) ?({_UNIT})")
_IN_BRACKETS = re.compile(rf"({_UNIT}|) *\(([^-+()]+)\) *({_UNIT}|)")
_PRICED_DASH = re.compile(rf"({_UNIT}) *-|- *({_UNIT})")
_SAME_MEANING = str.maketrans("−–\u00a0\u202f\u2009’．，－", "--   '.,-")
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_SPELLINGS = re.compile(
    rf"""[+-]?(?:
        (?P<NUMBER>      \d+{_EXPONENT} | [1-9]\d{{0,2}}(?:[ ']\d{{3}})+ )
      | (?P<MAYBE_POINT> [1-9]\d{{0,2}}\.\d{{3}} )
      | (?P<MAYBE_COMMA> [1-9]\d{{0,2}},\d{{3}} )
      | (?P<POINT>       (?:\d+\.\d*|\.\d+){_EXPONENT}
                       | [1-9]\d{{0,2}}(?:[ ']\d{{3}})+\.\d*
                       | [1-9]\d{{0,2}}(?:(?:,\d{{3}})+|(?:,\d\d)+,\d{{3}})(?:\.\d*)? )
      | (?P<COMMA>       \d*,\d+{_EXPONENT}
                       | [1-9]\d{{0,2}}(?:[ ']\d{{3}})+,\d+
                       | [1-9]\d{{0,2}}(?:\.\d{{3}})+(?:,\d+)? )
    )""",
    re.VERBOSE,
)
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_WITHOUT_GROUPS = str.maketrans("", "", " ',")
_COMMA_TO_POINT = str.maketrans(",", ".", " '.")
_WORD = Cell(Kind.WORD)


def trimmed(text: str) -> str:
    return text.strip().strip('"\0\u200b\ufeff').strip()


def folded(text: str) -> str:
    """One spelling for words that differ only in case or in how their accents are stored."""
    return unicodedata.normalize("NFKC", trimmed(text)).casefold()


def label_key(text: str) -> str:
    """The same for `Iris setosa` and `iris  setosa.`, which are one label."""
    return " ".join(folded(text).split()).removesuffix(".")


@lru_cache(maxsize=4096)  # finding the layout looks at the same cells many times
def read_cell(text: str) -> Cell:
    text, unit = trimmed(text), ""
    if text.lower() in MISSING or _SPREADSHEET_ERROR.fullmatch(text):
        return Cell(Kind.MISSING)
    if not text.isascii():
        text = text.translate(_SAME_MEANING)
    spelling = _SPELLINGS.fullmatch(text)
    if not spelling and (loss := _IN_BRACKETS.fullmatch(text)):  # as accountants write them
        amount = read_cell(loss[1] + loss[2] + loss[3])
        return amount._replace(value=-amount.value) if amount.kind < Kind.MISSING else _WORD
    if not spelling and (zero := _PRICED_DASH.fullmatch(text)):
        return Cell(Kind.NUMBER, 0.0, zero[1] or zero[2])
    if not spelling and (priced := _WITH_UNIT.fullmatch(text)):
        text, unit = priced[4] or priced[1] + priced[3], priced[5] or priced[2]
        spelling = _SPELLINGS.fullmatch(text)
    if not spelling:
        return Cell(Kind.NUMBER, math.inf) if _INFINITY.fullmatch(text) else _WORD
    kind = Kind[str(spelling.lastgroup)]
    has_comma = kind in (Kind.COMMA, Kind.MAYBE_COMMA)
    return Cell(
        kind, float(text.translate(_COMMA_TO_POINT if has_comma else _WITHOUT_GROUPS)), unit
    )


def is_number(text: str) -> bool:
    return read_cell(text).kind < Kind.MISSING


def is_word(text: str) -> bool:
    return read_cell(text).kind == Kind.WORD and folded(text) not in MISSING_AMONG_NUMBERS


def quoted(text: str) -> str:
    """A cell or a name as a message shows it."""
    text = " ".join(trimmed(text).split())
    return f"'{text[:39]}…'" if len(text) > 40 else f"'{text}'"
