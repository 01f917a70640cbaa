"""Numbers and vectors as learners type them in an answer.

Text that cannot be read, or that can be read in two ways, raises InputError. It is never marked.
"""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.course.items.expressions import calculate
from gdtui.text import exact, read_number

_LONGEST = 200
_SAME_MEANING = str.maketrans("。、−–—负٫٬’", ".,----.''")
_RAISED = re.compile(r"([⁰¹²³⁴-⁹⁺⁻½⅓⅔¼¾]+)")
_OPENING = re.compile(
    r"(?:(?:it's|about|around|roughly|nearly|exactly|approx\w*\.?|ca?\.|[~$€£¥]"
    r"|(?:at|after|in|step)\b|大约|大概|约为|约)\s*)*",
    re.IGNORECASE,
)
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_WORDS = {word: str(value) for value, word in enumerate(_SMALL.split())} | {
    "minus": "-",
    "negative": "-",
    "plus": "+",
    "squared": "^2",
    "percent": "%",
}
# What each word does to the number before it.
_SCALES = {"hundred": "*10^2", "thousand": "*10^3", "million": "*10^6", "billion": "*10^9"}
_SCALES |= {"trillion": "*10^12", "dozen": "*12", "half": "/2", "third": "/3", "quarter": "/4"}
_SCALES |= {"fifth": "/5", "tenth": "/10", "hundredth": "/100", "thousandth": "/1000"}
_SCALES |= {"k": "*10^3", "K": "*10^3", "M": "*10^6", "bn": "*10^9"}
_SCALES |= {"百": "*10^2", "千": "*10^3", "万": "*10^4", "亿": "*10^8"}
_SCALE = re.compile(f"(?:{'|'.join(f'(?i:{n}s?)' if n[2:] else n for n in _SCALES)})(?![A-Za-z])")
# The number must stand alone: 1/2 million and 2 thousand 5 could each mean two things.
_SCALED = re.compile(rf"(?<![\w./^])([\d.]+)((?:\s*(?:of )?(?:a )?{_SCALE.pattern})++)(?!\s*\d)")
# If such a word were dropped as a unit, two hundred fifty would be marked as 200.
_PART_OF_A_NUMBER = re.compile(
    r"\b(?:\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:four|six|seven|eigh|nin)ths?"
    rf"|cubed|{_SCALE.pattern})\b|[一二两三四五六七八九半]",
    re.IGNORECASE,
)
_DIGITS_AND_MARKS = re.compile(r"\d+(?:[.,'_]\d+| \d{3}(?!\d))+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'_ ])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,](\d+))?")
_UNIT = re.compile(r"(.*[\d)⁰¹²³⁴-⁹])\s*(%|°\w?|[$€£¥]|[^\W\d⁰¹²³⁴-⁹]+(?:[ /][^\W\d]+)*)")
# Any other letter by itself is more likely to be a variable than a unit.
_ONE_LETTER_UNITS = "gmslLx"
# In the order in which they are trusted to part the entries of a vector.
_SEPARATORS = (r"\s*;\s*", r",\s+|\s+and\s+", r"\s+", r"\s*,\s*", r"\s*(?:[xX×*]|by)\s*")


class Quantity(NamedTuple):
    value: float
    unit: str


def read_quantity(typed: str, units: Sequence[str] = ()) -> Quantity:
    """If `units` names the spellings of the question's unit, no other unit is taken."""
    text = re.split(r"[=≈]|(?<![\d ]) ?:|\bis\b", _ordinary(typed))[-1].strip()
    text = text[len(opening[0]) :] if (opening := _OPENING.match(text)) else text
    text = re.sub(r"(?i)^(?:an? (?=[a-z])|(?=half))", "1 ", text.removesuffix("左右"))
    text = re.sub(r"^(-?)(?:,|0·)(?=\d)", r"\g<1>0.", re.sub(r"^百分之(.*)", r"\1%", text))
    text = re.sub(r"(\d+) ?([½⅓⅔¼¾])", r"(\1+\2)", text)
    text = re.sub(r"[A-Za-z]+", lambda word: _WORDS.get(word[0].lower(), word[0]), text)
    text = _DIGITS_AND_MARKS.sub(lambda digits: _without_marks(digits[0]), text)
    text = re.sub(r"(?<=\d)\s*(?:[xX]|times)\s*(?=[-\d])", "*", text)
    if lost := re.search(r"[*×·]\s*10-(\d+)$", text):
        raise _Ambiguous(f"If '10-{lost[1]}' is a power of ten, type it as 10^-{lost[1]}.")
    # The question's own unit may look like a scale, as K does.
    unit_at = min((len(text.removesuffix(unit)) for unit in units), default=len(text))
    text = _SCALED.sub(lambda match: match[0] if match.end() > unit_at else _scaled(match), text)
    value, unit = _arithmetic(text), ""
    if value is None and (parts := _UNIT.fullmatch(text)) and _may_be_a_unit(parts[2], units):
        value, unit = _arithmetic(parts[1]), parts[2]
    if value is None:
        raise InputError(f"'{typed.strip()}' is not a number. Type one such as 0.05, 1/20 or 10^6.")
    if unit and units and _singular(unit) not in map(_singular, units):
        raise InputError(f"Give the answer in {units[0]}, not in {unit}.")
    return Quantity(value, unit)


def read_vector(typed: str, size: int, names: Sequence[str] = ()) -> tuple[float, ...]:
    return tuple(entry.value for entry in read_quantities(typed, size, names))


def read_quantities(typed: str, size: int, names: Sequence[str] = ()) -> tuple[Quantity, ...]:
    """Entries that are typed with their `names` may come in any order."""
    text = _ordinary(typed)
    labels = re.findall(r"([^\s,;:=≈(\[]+)\s*[:=≈]", text)
    if whole := re.match(r"([^=≈]*)[=≈]\s*(?=[(\[{<⟨][^=≈]*$)", text):
        labels = whole[1].split(",")
    values = _entries(text, size)
    places = [[i for i, label in enumerate(labels) if _is_label_of(name, label)] for name in names]
    if sorted(places) == [[index] for index in range(size)]:
        return tuple(values[index] for (index,) in places)
    return values


def _is_label_of(name: str, label: str) -> bool:
    """w, dw and dJ/dw all stand for ∂J/∂w."""
    name, label = (
        re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", each).replace("∂", "d"))
        for each in (name, label)
    )
    return bool(name and label) and (name.endswith(label) or label.endswith(name))


def _entries(text: str, size: int) -> tuple[Quantity, ...]:
    text = re.sub(r"^[^=≈]*[=≈]\s*(?=[(\[{<⟨])|^np\.array", "", text)
    text = text[len(opening[0]) :] if (opening := _OPENING.match(text)) else text
    text = re.sub(r"\s*([=≈])\s*", r"\1", re.sub(r"(?<=[)\]])(\^?T|')$", "", text))
    bare = re.sub(r"[\[\]{}<>⟨⟩【】]", "", text).strip()
    for entries in (bare.removeprefix("(").removesuffix(")"), bare):
        for separator in _SEPARATORS:
            parts = re.split(separator, entries.strip(" ,;"))
            try:
                if len(parts) == size:
                    return tuple(map(read_quantity, parts))
            except _Ambiguous:
                raise
            except InputError:
                continue
    example = ", ".join(["1.5", "-2", "0", "4", "…"][: min(size, 5)])
    raise InputError(f"Type {size} numbers, with a comma and a space between them: {example}")


def refuse_thousands_point(typed: str) -> None:
    """In many countries 2.352 is 2352. That is worth asking only where it would be right."""
    if digits := re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])", _ordinary(typed)):
        raise InputError(f"Is the point in '{digits[0]}' a thousands mark? If so, leave it out.")


class _Ambiguous(InputError):
    pass


def _ordinary(typed: str) -> str:
    """Full-width and other digits and signs in their usual form. Powers stay raised."""
    if len(typed) > _LONGEST:
        raise InputError(f"An answer may have up to {_LONGEST} characters.")
    pieces = _RAISED.split(typed)
    pieces[::2] = [unicodedata.normalize("NFKC", piece) for piece in pieces[::2]]
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), "".join(pieces))
    return " ".join(text.translate(_SAME_MEANING).split()).rstrip(".?,;")


def _without_marks(digits: str) -> str:
    """Takes out thousands marks, and makes a decimal comma a point."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        large, small = digits.replace(",", ""), exact(float(digits.replace(",", ".")))
        raise _Ambiguous(f"'{digits}' can mean {large} or {small}. Type the one that you mean.")
    if re.fullmatch(r"\d+[.,]\d+", digits):
        return digits.replace(",", ".")
    if grouped := _GROUPED.fullmatch(digits):
        return digits.replace(grouped[1], "").replace(",", ".")
    return digits


def _scaled(match: re.Match[str]) -> str:
    words = _SCALE.findall(match[2])
    scales = (_SCALES.get(word) or _SCALES[word.lower().removesuffix("s")] for word in words)
    return f"({match[1]}{''.join(scales)})"


def _arithmetic(text: str) -> float | None:
    for read in (read_number, calculate):
        with suppress(InputError):
            return read(text)
    return None


def _may_be_a_unit(unit: str, units: Sequence[str]) -> bool:
    if len(unit) == 1 and unit.isalpha() and unit < "Ѐ":
        return unit in _ONE_LETTER_UNITS or unit in units
    return unit in units or not _PART_OF_A_NUMBER.search(unit)


def _singular(unit: str) -> str:
    return unit.casefold().removesuffix("s") if len(unit) > 2 else unit.casefold()
