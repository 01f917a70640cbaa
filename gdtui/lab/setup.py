"""What the panel is asked to show: a `lab` block, and then whatever the keys make of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gdtui.errors import InputError, suggest
from gdtui.settings import (
    DEFINITIONS,
    MAX_STEPS,
    Reader,
    Settings,
    as_number,
    as_numbers,
    as_switch,
    number_where,
    one_of,
    whole,
)

END = MAX_STEPS
MAX_RATES = 6

VIEWS = {
    "data": "the data with the fit and its residuals, or the boundary",
    "curve": "the loss of one parameter, with the point and its tangent",
    "contours": "the loss of two parameters from above, with the path",
    "predicted": "predicted against actual",
    "paths": "each parameter against the step",
    "table": "the table of steps",
    "race": "gradient descent, Newton and least squares at once",
    "rates": "several rates at once",
    "sweep": "steps to converge against the rate",
    "guess": "guessing by hand on a hidden curve",
    "compass": "the slope along a direction that you turn",
    "cost": "the methods timed on this machine",
    "check": "a hand-made gradient against finite differences",
}
HIDEABLE = ("alpha", "method", "loss", "chart", "slope", "arithmetic", "verdict")


@dataclass(frozen=True)
class Setup:
    problem: str = "bowl"
    base: Path | None = None
    settings: Settings = field(default_factory=Settings)
    step: int = 0
    view: str | None = None
    log: bool = False
    play: bool = False
    speed: float = 10
    seconds: float = 6
    hide: tuple[str, ...] = ()
    window: tuple[float, ...] = ()
    rates: tuple[float, ...] = ()
    predict: tuple[float, ...] = ()
    guesses: tuple[float, ...] = ()
    stride: float | None = None
    angle: float = 0
    gradient: tuple[str, ...] = ()
    ghost: Settings | None = None
    ghost_step: int = 0

    @property
    def problem_key(self) -> tuple[object, ...]:
        """Equal for setups that descend on the same loss."""
        return self.problem, self.base, *self.settings.data_key

    def changed(self, values: Mapping[str, Any], prefix: str = "") -> "Setup":
        """A copy with `values`, which may be settings or panel options, checked and applied."""
        options: dict[str, Any] = {}
        for name, value in values.items():
            if name in OPTIONS:
                try:
                    options[name] = OPTIONS[name](value)
                except InputError as error:
                    raise InputError(f"{prefix}{name}: {error}") from None
            elif name not in DEFINITIONS:
                advice = suggest(name, [*DEFINITIONS, *OPTIONS])
                raise InputError(f"There is no setting '{name}'.{advice}")
        run = {name: value for name, value in values.items() if name in DEFINITIONS}
        if "guesses" in options:
            run["start"] = options["guesses"][-1]
        settings = self.settings.changed(run, prefix)
        if "ghost" in options:
            options["ghost"] = settings.changed(options["ghost"], "ghost.")
        return replace(self, settings=settings, **options)


def as_text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError("it must be some text in quotes.")
    return value.strip()


def as_table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("it must be a table, such as { alpha = 0.1 }.")
    return value


def list_of(read: Reader) -> Reader:
    return lambda value: tuple(map(read, value if isinstance(value, list | tuple) else [value]))


def _as_step(value: object) -> int:
    return END if value == "end" else int(whole(0, MAX_STEPS)(value))


def _as_window(value: object) -> tuple[float, ...]:
    edges = as_numbers(value)
    pairs = zip(edges[::2], edges[1::2], strict=False)
    if len(edges) not in (2, 4) or any(low >= high for low, high in pairs):
        raise InputError("it must be [low, high] for each parameter, such as [-2, 2, -1, 3].")
    return edges


def _as_rates(value: object) -> tuple[float, ...]:
    rates = as_numbers(value)
    if len(rates) > MAX_RATES or min(rates) <= 0:
        raise InputError(f"give up to {MAX_RATES} rates, each above 0.")
    return rates


OPTIONS: dict[str, Reader] = {
    "problem": as_text,
    "step": _as_step,
    "view": one_of(*VIEWS),
    "log": as_switch,
    "play": as_switch,
    "speed": number_where(lambda speed: 0.1 <= speed <= 10_000, "from 0.1 to 10000"),
    "seconds": number_where(lambda seconds: seconds > 0, "above 0"),
    "hide": list_of(one_of(*HIDEABLE)),
    "window": _as_window,
    "rates": _as_rates,
    "predict": as_numbers,
    "guesses": as_numbers,
    "angle": as_number,
    "gradient": list_of(as_text),
    "ghost": as_table,
    "ghost_step": _as_step,
}
