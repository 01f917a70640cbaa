"""The values that an item lists to vary, and the {{…}} places in a lesson that use them."""

import itertools
import json
import math
import re
from collections.abc import Mapping

from gdtui.common.errors import InputError
from gdtui.course.lessons.fields import BadKey
from gdtui.text import num

MAX_DRAWS = 100

Values = Mapping[str, float | str]

_PLACE = re.compile(r"\{\{([^{}]+)\}\}")
_SHAPE = "vary: write it like { a = [2, 3, 4] }, or [{ a = 2, b = 1 }, { a = 3, b = 5 }]."


def read_draws(vary: object) -> tuple[str, ...]:
    """Every draw, in the form that progress keeps. The first is the one that the text quotes."""
    rows = vary
    if isinstance(vary, dict) and all(isinstance(values, list) for values in vary.values()):
        every = itertools.product(*vary.values())
        rows = [dict(zip(vary, row, strict=True)) for row in itertools.islice(every, MAX_DRAWS + 1)]
    if not (isinstance(rows, list) and rows and all(_is_row(row, rows[0]) for row in rows)):
        raise BadKey("vary", _SHAPE)
    if len(rows) > MAX_DRAWS:
        raise BadKey("vary", f"vary: it makes more than the limit of {MAX_DRAWS} draws.")
    return tuple(json.dumps(row, sort_keys=True, ensure_ascii=False) for row in rows)


def _is_row(row: object, first: object) -> bool:
    if not (isinstance(row, dict) and isinstance(first, dict) and row and set(row) == set(first)):
        return False
    return all(
        isinstance(value, str) or (type(value) in (int, float) and math.isfinite(value))
        for value in row.values()
    )


def values_of(draw: str) -> Values:
    values: Values = json.loads(draw)
    return values


def in_words(draw: str) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values_of(draw).items())


def filled(text: str, values: Values) -> str:
    """A place that is the whole text keeps every digit; within a sentence it has up to six."""
    if not values or "{{" not in text:
        return text
    from gdtui.course.items.expressions import calculate

    numbers = {name: value for name, value in values.items() if not isinstance(value, str)}

    def fill(place: re.Match[str]) -> str:
        value = values.get(place[1].strip())
        try:
            value = calculate(place[1], numbers) if value is None else value
        except InputError as error:
            raise InputError(f"{place[0]} cannot be worked out. {error}") from None
        if isinstance(value, str):
            return value
        return num(value, 14 if place[0] == text or float(value).is_integer() else 6)

    return _PLACE.sub(fill, text)
