"""What the panel is asked to show: a `lab` block, and then whatever the keys make of it."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdtui.common.errors import InputError, suggest
from gdtui.common.registry import Registry
from gdtui.settings import DEFINITIONS, MAX_STEPS, Settings
from gdtui.settings.parts import METHODS
from gdtui.settings.readers import (
    Reader,
    as_number,
    as_numbers,
    as_switch,
    number_where,
    one_of,
    whole,
)

if TYPE_CHECKING:
    from gdtui.lab.view import View

END = MAX_STEPS
MAX_RIVALS = 6

# A problem opens in the first of these that applies to it.
VIEWS: "Registry[View]" = Registry(
    "gdtui.views",
    {
        "boundary": ("boundary:VIEW", "where a classifier chooses each class, and how surely"),
        "data": ("data:VIEW", "the data with the fit and its residuals, or the boundary"),
        "curve": ("curve:VIEW", "the loss of one parameter, with the point and its tangent"),
        "contours": ("contours:VIEW", "the loss of two parameters from above, with the path"),
        "surface": ("surface:VIEW", "the loss of two parameters in three dimensions"),
        "network": ("network:VIEW", "the units, their weights and the slopes that flow back"),
        "predicted": ("predicted:VIEW", "predicted against actual"),
        "confusion": ("confusion:VIEW", "how the rows of each class were labelled"),
        "paths": ("paths:VIEW", "each parameter against the step"),
        "table": ("table:VIEW", "the table of steps"),
        "steps": ("steps:VIEW", "each step of one parameter as an arrow"),
        "sigmoid": ("sigmoid:VIEW", "the S curve from score to probability, with the rows"),
        "row-loss": ("row_loss:VIEW", "the loss of each row, on the curve that gives it"),
        "holdout": ("holdout:VIEW", "training and held-out loss against steps, degree, λ or rows"),
        "race": ("race:VIEW", "several methods at once"),
        "rates": ("rates:VIEW", "several rates at once"),
        "sweep": ("sweep:VIEW", "steps to converge against the rate"),
        "guess": ("guess:VIEW", "guessing by hand on a hidden curve"),
        "compass": ("compass:VIEW", "the slope along a direction that you turn"),
        "cost": ("cost:VIEW", "the methods timed on this machine"),
        "check": ("check:VIEW", "a hand-made gradient against finite differences"),
    },
)
# Each of these options is used by one view alone.
OWN_VIEWS = {"rates": "rates", "race": "race", "against": "holdout"}
SHOWABLE = ("downhill", "gradient", "squares", "scores")
TILTS = (5, 90)  # degrees above the ground
HIDEABLE = (
    "alpha",
    "method",
    "loss",
    "chart",
    "slope",
    "arithmetic",
    "verdict",
    "limit",
    "model",
    "scores",
)


@dataclass(frozen=True)
class Setup:
    problem: str = "bowl"
    base: Path | None = None
    settings: Settings = field(default_factory=Settings)
    step: int = 0
    view: str | None = None
    log: bool | None = None  # None chooses by how many decades the loss spans
    gap: bool = False
    play: bool = False
    speed: float = 10
    seconds: float = 6
    hide: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    arrows: str | None = None
    window: tuple[float, ...] = ()
    rates: tuple[float, ...] = ()
    race: tuple[tuple[str, float | None], ...] = ()
    against: str = "steps"
    turn: float = 0
    tilt: float = 45
    reach: int = 0  # the step axis runs at least this far, so that it holds still under the mouse
    predict: tuple[float, ...] | str = ()  # text, if the example has labels
    guesses: tuple[float, ...] = ()
    stride: float | None = None
    angle: float = 0
    angle_step: float = 15
    tries: int = 0  # how often the learner has changed the settings since the page opened
    gradient: tuple[str, ...] = ()
    ghost: Settings | None = None
    ghost_step: int = 0

    @property
    def problem_key(self) -> tuple[object, ...]:
        """Equal for setups that descend on the same loss."""
        return self.problem, self.base, *self.settings.data_key

    def refuse_idle(self, names: Iterable[str]) -> None:
        """It is bad input to give, by name, a setting that no run would use."""
        names, methods = list(names), [method for method, _ in self.race] or [self.settings.method]
        if "method" in names and self.settings.method not in methods:
            raise InputError("--method does nothing here. Add the method to --race.")
        runs = [self.settings.replaced(method=method) for method in methods]
        runs[0].refuse_idle(name for name in names if all(name in run.idle([name]) for run in runs))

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
        run = {name: value for name, value in values.items() if name not in OPTIONS}
        if "guesses" in options:
            run["start"] = options["guesses"][-1]
        if options.get("race"):
            options.setdefault("view", "race")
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


def _as_example(value: object) -> tuple[float, ...] | str:
    """Labels can be checked only once the table is read."""
    if isinstance(value, list | tuple) and any(isinstance(cell, str) for cell in value):
        # With no semicolon in the line, a comma in a label would be taken for the separator.
        separator = "," if len(value) == 1 and ";" not in value[0] else ";"
        csv.writer(line := io.StringIO(), delimiter=separator).writerow(value)
        return line.getvalue().strip()
    try:
        return as_numbers(value)
    except InputError:
        if isinstance(value, str) and value.strip():
            return value
        raise


def _as_rates(value: object) -> tuple[float, ...]:
    rates = as_numbers(value)
    if len(rates) > MAX_RIVALS or min(rates) <= 0:
        raise InputError(f"give up to {MAX_RIVALS} rates, each above 0.")
    return rates


def _as_race(value: object) -> tuple[tuple[str, float | None], ...]:
    entries = value if isinstance(value, list | tuple) else str(value).split(",")
    racers = []
    for entry in entries:
        method, colon, alpha = (part.strip() for part in str(entry).partition(":"))
        chosen = Settings().changed({"method": one_of(*METHODS)(method)})
        racers.append((chosen.method, chosen.changed({"alpha": alpha}).alpha if colon else None))
    if not 1 <= len(racers) <= MAX_RIVALS:
        raise InputError(f"give up to {MAX_RIVALS} methods, such as gd:0.1,momentum.")
    return tuple(dict.fromkeys(racers))


OPTIONS: dict[str, Reader] = {
    "problem": as_text,
    "step": _as_step,
    "view": one_of(*VIEWS),
    "log": as_switch,
    "gap": as_switch,
    "play": as_switch,
    "speed": number_where(lambda speed: 0.1 <= speed <= 10_000, "from 0.1 to 10000"),
    "seconds": number_where(lambda seconds: seconds > 0, "above 0"),
    "hide": list_of(one_of(*HIDEABLE)),
    "show": list_of(one_of(*SHOWABLE)),
    "arrows": one_of("point", "steps"),
    "window": _as_window,
    "rates": _as_rates,
    "race": _as_race,
    "against": one_of("steps", "degree", "penalty", "rows"),
    "turn": as_number,
    "tilt": number_where(lambda tilt: TILTS[0] <= tilt <= TILTS[1], "from 5 to 90"),
    "predict": _as_example,
    "guesses": as_numbers,
    "angle_step": number_where(lambda degrees: 0 < degrees <= 180, "above 0 and at most 180"),
    "angle": as_number,
    "gradient": list_of(as_text),
    "ghost": as_table,
    "ghost_step": _as_step,
}
