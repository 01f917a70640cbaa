"""Readers turn what was typed for a setting into its value, or say what is wrong with it."""

import math
import re
from collections.abc import Callable
from typing import Any

from gdtui.common.errors import InputError, suggest
from gdtui.text import read_number

Reader = Callable[[object], Any]


def as_number(value: object) -> float:
    return read_number(str(value))


def number_where(holds: Callable[[float], bool], wanted: str) -> Reader:
    def read(value: object) -> float:
        if not holds(number := as_number(value)):
            raise InputError(f"it must be {wanted}, not {value}.")
        return number

    return read


def whole(low: int, high: float = math.inf) -> Reader:
    def read(value: object) -> int:
        number = as_number(value)
        if number > high:
            raise InputError(f"{value} is past the limit of {high:,}.")
        if number < low or not number.is_integer():
            raise InputError(f"it must be a whole number from {low} up, not {value}.")
        return int(number)

    return read


def one_of(*choices: str) -> Reader:
    def read(value: object) -> str:
        if (choice := str(value).lower()) not in choices:
            advice = suggest(choice, choices)
            raise InputError(f"'{value}' is not one of {', '.join(choices)}.{advice}")
        return choice

    return read


def as_switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"it must be true or false, without quotes, not '{value}'.")
    return value


def as_numbers(value: object) -> tuple[float, ...]:
    if isinstance(value, str) and ";" in value:  # as where the comma is the decimal mark
        value = value.strip(" ()[];").replace(",", ".").split(";")
    if not isinstance(value, list | tuple):
        value = re.split(r"\s*,\s*|(?<![/\s])\s+(?![/\s])", str(value).strip(" ()[]"))
    if not value:
        raise InputError("it needs at least one number.")
    return tuple(map(as_number, value))


positive = number_where(lambda number: number > 0, "above 0")
not_negative = number_where(lambda number: number >= 0, "0 or more")
share = number_where(lambda number: 0 <= number < 1, "at least 0 and below 1")
