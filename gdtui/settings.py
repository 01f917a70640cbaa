"""The one definition of a run's settings: flags, `lab` blocks, help and the copied command."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from gdtui.errors import InputError, suggest
from gdtui.models import MODELS
from gdtui.text import exact, read_number

MAX_STEPS = 1_000_000
MAX_PARAMETERS = 2_000
MAX_UNITS = 64  # in a hidden layer

METHODS = {
    "gd": "gradient descent",
    "newton": "Newton",
    "lstsq": "least squares",
    "coordinate": "coordinate descent",
    "sgd": "stochastic descent",
    "momentum": "momentum",
}
# These shape the problem; the others shape the run.
DATA_SETTINGS = (
    *("x", "y", "encoding", "header", "sheet", "holdout", "test"),
    *("model", "loss", "degree", "cross", "intercept", "hidden", "activation", "l1", "l2"),
)

Start = tuple[float, ...] | Literal["random"]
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


def _as_start(value: object) -> Start:
    return "random" if str(value).strip().lower() == "random" else as_numbers(value)


def _as_columns(value: object) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list | tuple) else [value]))


def _as_layers(value: object) -> tuple[int, ...]:
    layers = tuple(map(whole(1, MAX_UNITS), as_numbers(value)))
    if len(layers) > 2:
        raise InputError("a network has one or two hidden layers, such as 8 or 8,8.")
    return layers


def _as_encoding(value: object) -> str:
    try:
        "".encode(str(value))
    except (LookupError, ValueError):
        raise InputError(f"'{value}' is not an encoding. Try utf-8, cp1252 or gbk.") from None
    return str(value)


def _setting(default: object, read: Reader, shape: str, meaning: str) -> Any:
    return field(default=default, metadata={"read": read, "shape": shape, "meaning": meaning})


_positive = number_where(lambda number: number > 0, "above 0")
_not_negative = number_where(lambda number: number >= 0, "0 or more")


@dataclass(frozen=True)
class Settings:
    """None means 'not given': the problem or gdtui chooses."""

    method: str = _setting("gd", one_of(*METHODS), "NAME", f"One of {', '.join(METHODS)}.")
    alpha: float | None = _setting(
        None,
        _positive,
        "A",
        "The learning rate. For newton and coordinate, the fraction of the full step. "
        "Without it, gdtui chooses settings that work.",
    )
    start: Start | None = _setting(
        None,
        _as_start,
        "V",
        "Where to start. Such as -4, or -5,-2, or one number for all, or random.",
    )
    steps: int = _setting(10_000, whole(0, MAX_STEPS), "N", "The most steps to take.")
    stop: str = _setting(
        "auto",
        one_of("auto", "loss", "gradient", "none"),
        "RULE",
        "When to stop. auto: at a minimum. loss: it changed by less than tol. "
        "gradient: its size is below tol. none: take every step.",
    )
    tol: float = _setting(1e-6, _positive, "T", "For the loss and gradient rules.")
    decay: float = _setting(
        0.0,
        number_where(lambda decay: decay >= 0, "0 or more"),
        "D",
        "How fast alpha shrinks. Step k, from 0, uses alpha / (1 + decay*k).",
    )
    beta: float = _setting(
        0.9,
        number_where(lambda beta: 0 <= beta < 1, "at least 0 and below 1"),
        "B",
        "How much of its velocity momentum keeps.",
    )
    batch: int = _setting(1, whole(1), "B", "Rows in an sgd step.")
    seed: int = _setting(0, whole(0, 2**53), "S", "Seeds all that is random.")
    x: tuple[str, ...] = _setting(
        (), _as_columns, "COL", "A feature column, by name or by position from 1. Repeatable."
    )
    y: str | None = _setting(None, str, "COL", "The column to predict; else the last that suits.")
    model: str | None = _setting(
        None, one_of(*MODELS), "NAME", f"One of {', '.join(MODELS)}. The default suits the target."
    )
    loss: str | None = _setting(
        None, one_of("mse", "half-mse", "sse"), "NAME", "mse (the default), half-mse or sse."
    )
    degree: int | None = _setting(
        None, whole(1, MAX_PARAMETERS), "D", "The highest power of each feature."
    )
    cross: bool | None = _setting(
        None, as_switch, "", "With degree, also use every product of features up to that degree."
    )
    hidden: tuple[int, ...] | None = _setting(
        None, _as_layers, "N", "The units in a network's hidden layers: 8 (the default) or 8,8."
    )
    activation: str | None = _setting(
        None, one_of("tanh", "relu", "sigmoid"), "NAME", "tanh (the default), relu or sigmoid."
    )
    l2: float = _setting(0.0, _not_negative, "L", "Adds L times the sum of the squared weights.")
    l1: float = _setting(0.0, _not_negative, "L", "Adds L times the sum of the absolute weights.")
    holdout: float | None = _setting(
        None,
        number_where(lambda share: 0 <= share < 1, "a share of the rows, such as 0.2"),
        "F",
        "The share of the rows to keep out of the fit, to test it on.",
    )
    test: str | None = _setting(None, str, "FILE", "A second file of rows to test the fit on.")
    intercept: bool | None = _setting(None, as_switch, "", "Fit a constant term (the default).")
    scale: bool | None = _setting(
        None, as_switch, "", "Descend on standardised features. The default without alpha."
    )
    encoding: str | None = _setting(None, _as_encoding, "E", "Overrides the detected encoding.")
    header: bool | None = _setting(
        None, as_switch, "", "Whether the first row holds the names of the columns."
    )
    sheet: str | None = _setting(None, str, "NAME", "A workbook's sheet, by name or by position.")

    @property
    def data_key(self) -> tuple[object, ...]:
        """Equal for settings that make the same loss from a table."""
        split = self.seed if self.holdout else None
        return split, *(getattr(self, name) for name in DATA_SETTINGS)

    def changed(self, values: Mapping[str, object], prefix: str = "") -> "Settings":
        """A copy with `values` checked and applied. Messages put `prefix` before a name."""
        read: dict[str, Any] = {}
        for name, value in values.items():
            if name not in DEFINITIONS:
                raise InputError(f"There is no setting '{name}'.{suggest(name, DEFINITIONS)}")
            try:
                read[name] = None if value is None else DEFINITIONS[name].metadata["read"](value)
            except InputError as error:
                raise InputError(f"{prefix}{name}: {error}") from None
        return replace(self, **read)

    def given(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = {name: getattr(self, name) for name in DEFINITIONS}
        return {name: value for name, value in values.items() if value != DEFINITIONS[name].default}

    def idle(self) -> dict[str, str]:
        """Each setting that this run would not use, and what it needs."""
        needs = {
            "beta": (self.method == "momentum", "--method momentum"),
            "batch": (self.method == "sgd", "--method sgd"),
            "tol": (self.stop in ("loss", "gradient"), "--stop loss or --stop gradient"),
        }
        return {name: need for name, (used, need) in needs.items() if not used}

    def flags(self) -> list[str]:
        """The command-line words that give this run."""
        used = {name: value for name, value in self.given().items() if name not in self.idle()}
        return [word for name, value in used.items() for word in flag_words(name, value)]


DEFINITIONS = {definition.name: definition for definition in fields(Settings)}


def spelled(value: object) -> str:
    """A setting's value as it is typed."""
    if isinstance(value, tuple):
        return ",".join(map(spelled, value))
    if isinstance(value, bool):
        return str(value).lower()
    return exact(value) if isinstance(value, float) else str(value)


def flag_words(name: str, value: Any) -> list[str]:
    """A setting as it is typed on the command line."""
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    items = value if name == "x" else [value]
    return [word for item in items for word in (f"--{name}", spelled(item))]
