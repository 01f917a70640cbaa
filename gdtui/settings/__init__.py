"""The one definition of a run's settings: flags, `lab` blocks, help and the copied command."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

from gdtui.common.errors import InputError, suggest
from gdtui.settings.parts import LINE_SEARCHES, METHODS, MODELS, SCHEDULES
from gdtui.text import exact, read_number

MAX_STEPS = 1_000_000
MAX_PARAMETERS = 2_000
MAX_UNITS = 64  # in a hidden layer

# These shape the problem; the others shape the run.
DATA_SETTINGS = (
    *("x", "y", "encoding", "header", "sheet", "holdout", "test"),
    *("model", "loss", "degree", "cross", "intercept", "hidden", "activation", "l1", "l2"),
)
# These go with one method's learning rate, and would not suit another's.
RATE_SETTINGS = ("alpha", "decay", "schedule", "warmup", "line_search")
# A method uses only those of these that it lists in its options.
METHOD_OPTIONS = ("beta", "beta2", "eps", "batch", "grow", "line_search")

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
_share = number_where(lambda number: 0 <= number < 1, "at least 0 and below 1")


@dataclass(frozen=True)
class Settings:
    """None means 'not given': the problem or gdtui chooses."""

    method: str = _setting("gd", one_of(*METHODS), "NAME", f"One of {', '.join(METHODS)}.")
    alpha: float | None = _setting(
        None,
        _positive,
        "A",
        "The learning rate. For newton, bfgs and coordinate, the fraction of the full step. "
        "Without it, gdtui chooses settings that work.",
    )
    start: Start | None = _setting(
        None,
        _as_start,
        "V",
        "Where to start. Such as -4, or -5,-2, or one number for all, or random.",
    )
    steps: int = _setting(10_000, whole(0, MAX_STEPS), "N", "The most steps to take.")
    epochs: int | None = _setting(
        None, whole(1, MAX_STEPS), "N", "The most passes over the rows, in place of steps."
    )
    stop: str = _setting(
        "auto",
        one_of("auto", "loss", "gradient", "none"),
        "RULE",
        "When to stop. auto: at a minimum. loss: it changed by less than tol. "
        "gradient: its size is below tol. none: take every step.",
    )
    tol: float = _setting(1e-6, _positive, "T", "For the loss and gradient rules.")
    schedule: str = _setting(
        "inverse",
        one_of(*SCHEDULES),
        "NAME",
        "The factor on alpha at step k. inverse: 1/(1 + decay*k). exponential: exp(-decay*k). "
        "cosine: from 1 to 0 over the run's steps.",
    )
    decay: float = _setting(0.0, _not_negative, "D", "How fast alpha shrinks, by the schedule.")
    warmup: int = _setting(
        0, whole(0, MAX_STEPS), "W", "Steps over which alpha grows to full size."
    )
    line_search: str | None = _setting(
        None,
        one_of(*LINE_SEARCHES),
        "NAME",
        "Chooses alpha at each step. backtracking: halves it until the loss falls enough. "
        "exact: goes to the lowest point on the line.",
    )
    beta: float = _setting(0.9, _share, "B", "How much of its velocity or mean gradient it keeps.")
    beta2: float | None = _setting(
        None,
        _share,
        "B",
        "How much of its mean squared gradient it keeps: 0.99 for rmsprop, 0.999 for adam.",
    )
    eps: float = _setting(1e-8, _positive, "E", "Keeps an adaptive method from dividing by 0.")
    batch: int | None = _setting(
        None, whole(1), "B", "The rows in each step: 1 for sgd, and otherwise all of them."
    )
    grow: int = _setting(0, whole(0, MAX_STEPS), "N", "Doubles the batch after every N steps.")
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

    @cached_property
    def data_key(self) -> tuple[object, ...]:
        """Equal for settings that make the same loss from a table."""
        split = self.seed if self.holdout else None
        return split, *(getattr(self, name) for name in DATA_SETTINGS)

    def changed(self, values: Mapping[str, object], prefix: str = "") -> "Settings":
        """A copy with `values` checked and applied. Messages put `prefix` before a name."""
        read: dict[str, Any] = {}
        for typed, value in values.items():
            if (definition := DEFINITIONS.get(name := typed.replace("-", "_"))) is None:
                raise InputError(f"There is no setting '{typed}'.{suggest(name, DEFINITIONS)}")
            try:
                reader = definition.metadata["read"]
                read[name] = definition.default if value is None else reader(value)
            except InputError as error:
                raise InputError(
                    f"{flag(name) if prefix == '--' else prefix + typed}: {error}"
                ) from None
        return replace(self, **read)

    def replaced(self, **values: Any) -> "Settings":
        """A copy with values that need no check."""
        return replace(self, **values)

    def was_given(self, name: str) -> bool:
        return name in self.given()

    def given(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = {name: getattr(self, name) for name in DEFINITIONS}
        return {name: value for name, value in values.items() if value != DEFINITIONS[name].default}

    def idle(self) -> dict[str, str]:
        """Each setting that this run would not use, and what it needs."""
        method = METHODS[self.method]
        idle = {name: "" for name in METHOD_OPTIONS if name not in method.options}
        search = self.line_search if "line_search" not in idle else None
        if search := search or method.defaults.get("line_search"):
            sizes = LINE_SEARCHES[search].options
            fixed = (*RATE_SETTINGS[:-1], "batch", "grow")
            unused = [name for name in fixed if name not in sizes]
            idle |= dict.fromkeys(unused, f"a run that has no line search, and this has {search}")
        elif not method.has_rate:
            need = f"a method with a learning rate, and {METHODS.title(self.method)} has none"
            idle |= dict.fromkeys((*RATE_SETTINGS, "epochs"), need)
        elif "decay" not in SCHEDULES[self.schedule].options:
            idle["decay"] = f"a schedule that uses it, and {self.schedule} does not"
        elif not self.decay:
            idle["schedule"] = "--decay"
        if self.epochs and "epochs" not in idle:
            idle |= dict.fromkeys(("steps", "grow"), "a run that is not measured in --epochs")
        elif not (self.batch or "batch" in method.defaults):
            idle.setdefault("grow", "--batch")
        if self.stop not in ("loss", "gradient"):
            idle["tol"] = "--stop loss or --stop gradient"
        return {name: need or "another --method" for name, need in idle.items()}

    def unchoosable(self) -> dict[str, str]:
        """The idle settings that would be idle with any value. Some schedules need no decay."""
        others = [replace(self, schedule=name).idle() for name in SCHEDULES]
        usable = () if all("schedule" in idle for idle in others) else ("schedule",)
        return {name: need for name, need in self.idle().items() if name not in usable}

    def refuse_idle(self, names: Iterable[str]) -> None:
        """It is bad input to give, by name, a setting that the run would not use."""
        idle = self.idle()
        for name in filter(idle.__contains__, names):
            users = [other for other in METHODS if name in METHODS[other].options]
            foreign = users and self.method not in users
            need = f"--method {', '.join(users)}" if foreign else idle[name]
            need = " or ".join(need.rsplit(", ", 1)) if foreign else need
            raise InputError(f"{flag(name)} does nothing here. It needs {need}.")

    def used(self) -> "Settings":
        """A copy in which the idle settings have their defaults."""
        return self.changed(dict.fromkeys(self.idle()))

    def completed(self) -> "Settings":
        """A copy with the method's own defaults for the options that were not given."""
        own = METHODS[self.method].defaults
        missing = {name: own[name] for name in own if getattr(self, name) is None}
        return replace(self, **missing) if missing else self

    def flags(self) -> list[str]:
        """The command-line words that give this run."""
        given = self.used().given()
        return [word for name, value in given.items() for word in flag_words(name, value)]


DEFINITIONS = {definition.name: definition for definition in fields(Settings)}


def spelled(value: object) -> str:
    """A setting's value as it is typed."""
    if isinstance(value, tuple):
        return ",".join(map(spelled, value))
    if isinstance(value, bool):
        return str(value).lower()
    return exact(value) if isinstance(value, float) else str(value)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def flag_words(name: str, value: Any) -> list[str]:
    """A setting as it is typed on the command line."""
    if isinstance(value, bool):
        return [flag(name if value else f"no-{name}")]
    items = value if name == "x" else [value]
    return [word for item in items for word in (flag(name), spelled(item))]
