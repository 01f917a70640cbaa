"""The one definition of a run's settings: flags, `lab` blocks, help and the copied command.

Those that belong to one method, model or loss are declared in its own file.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any, Literal

from gdtui.common.errors import InputError, suggest
from gdtui.settings.parts import (
    DECLARED,
    LINE_SEARCHES,
    LOSSES,
    METHODS,
    MODELS,
    SCHEDULES,
    Setting,
    model_named,
)
from gdtui.settings.readers import (
    Reader,
    as_numbers,
    as_switch,
    not_negative,
    number_where,
    one_of,
    positive,
    whole,
)
from gdtui.text import exact

MAX_STEPS = 1_000_000
MAX_FOLDS = 10_000
MAX_PARAMETERS = 2_000  # of one weighted sum or a formula, and of anything that needs a Hessian
MAX_WEIGHTS = 100_000  # the parameters of a network or a softmax model

# These shape the problem, as do a model's and a loss's own. The others shape the run.
TABLE_SETTINGS = ("x", "drop", "y", "encoding", "header", "sheet", "holdout", "test", "folds")
_FIT_SETTINGS = ("model", "loss", "degree", "cross", "intercept", "l1", "l2")
REPEATABLE = ("x", "drop")
# These go with one method's learning rate, and would not suit another's.
RATE_SETTINGS = ("alpha", "decay", "schedule", "warmup", "line_search")
# A method uses only those of these that it lists in its options.
_SHARED_BY_METHODS = ("batch", "grow", "line_search")
_ABOUT_STEPS = ("method", "epochs", "l1", *RATE_SETTINGS, *_SHARED_BY_METHODS)

Start = tuple[float, ...] | Literal["random"]


def _as_start(value: object) -> Start:
    return "random" if str(value).strip().lower() == "random" else as_numbers(value)


def _as_columns(value: object) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list | tuple) else [value]))


def _as_model(value: object) -> str:
    """A formula can be checked only once the table is read."""
    text = str(value).strip()
    if not text:
        raise InputError(f"it must be one of {', '.join(MODELS)}.")
    return text.lower() if text.lower() in MODELS else text


def _as_encoding(value: object) -> str:
    try:
        "".encode(str(value))
    except (LookupError, ValueError):
        raise InputError(f"'{value}' is not an encoding. Try utf-8, cp1252 or gbk.") from None
    return str(value)


def _setting(default: object, read: Reader, shape: str, meaning: str, symbol: str = "") -> Any:
    return Setting("", default, read, shape, meaning, symbol)


class Settings:
    """It never changes once made. A setting that was not given reads as its default.

    A default of None leaves the choice to the problem or to gdtui.
    """

    method: str = _setting("gd", one_of(*METHODS), "NAME", f"One of {', '.join(METHODS)}.")
    alpha: float | None = _setting(
        None,
        positive,
        "A",
        "The learning rate. For newton, bfgs and coordinate, the fraction of the full step. "
        "Without it, gdtui chooses settings that work.",
        "α",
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
    tol: float = _setting(1e-6, positive, "T", "For the loss and gradient rules.")
    schedule: str = _setting(
        "inverse",
        one_of(*SCHEDULES),
        "NAME",
        "The factor on alpha at step k. inverse: 1/(1 + decay*k). exponential: exp(-decay*k). "
        "cosine: from 1 to 0 over the run's steps.",
        "schedule",
    )
    decay: float = _setting(
        0.0, not_negative, "D", "How fast alpha shrinks, by the schedule.", "decay"
    )
    warmup: int = _setting(
        0, whole(0, MAX_STEPS), "W", "Steps over which alpha grows to full size.", "warm-up"
    )
    line_search: str | None = _setting(
        None,
        one_of(*LINE_SEARCHES),
        "NAME",
        "Chooses alpha at each step. backtracking: halves it until the loss falls enough. "
        "exact: goes to the lowest point on the line.",
        "search",
    )
    batch: int | None = _setting(
        None, whole(1), "B", "The rows in each step: 1 for sgd, and otherwise all of them.", "batch"
    )
    grow: int = _setting(0, whole(0, MAX_STEPS), "N", "Doubles the batch after every N steps.")
    seed: int = _setting(0, whole(0, 2**53), "S", "Seeds all that is random.")
    x: tuple[str, ...] = _setting(
        (), _as_columns, "COL", "A feature column, by name or by position from 1. Repeatable."
    )
    drop: tuple[str, ...] = _setting(
        (), _as_columns, "COL", "A column to leave out of the default features. Repeatable."
    )
    y: str | None = _setting(
        None, str, "COL", "The column to predict; else one headed y or label, or the last."
    )
    model: str | None = _setting(
        None,
        _as_model,
        "NAME",
        f"One of {', '.join(MODELS)}. A FORMULA is written like 'a + b exp(-k t)'. "
        "The default suits the target.",
    )
    loss: str | None = _setting(
        None, one_of(*LOSSES), "NAME", f"One of {', '.join(LOSSES)}. The first is the default."
    )
    degree: int | None = _setting(
        None, whole(1, MAX_PARAMETERS), "D", "The highest power of each feature."
    )
    cross: bool | None = _setting(
        None, as_switch, "", "With degree, also use every product of features up to that degree."
    )
    l2: float = _setting(0.0, not_negative, "L", "Adds L times the sum of the squared weights.")
    l1: float = _setting(0.0, not_negative, "L", "Adds L times the sum of the absolute weights.")
    holdout: float | None = _setting(
        None,
        number_where(lambda share: 0 <= share < 1, "a share of the rows, such as 0.2"),
        "F",
        "The share of the rows to keep out of the fit, to test it on.",
    )
    test: str | None = _setting(None, str, "FILE", "A second file of rows to test the fit on.")
    folds: int | None = _setting(
        None, whole(2, MAX_FOLDS), "K", "Cross-validates: holds out each of K parts in turn."
    )
    intercept: bool | None = _setting(None, as_switch, "", "Fit a constant term (the default).")
    scale: bool | None = _setting(
        None, as_switch, "", "Descend on standardised features. The default without alpha."
    )
    encoding: str | None = _setting(None, _as_encoding, "E", "Overrides the detected encoding.")
    header: bool | None = _setting(
        None, as_switch, "", "Whether the first row holds the names of the columns."
    )
    sheet: str | None = _setting(None, str, "NAME", "A workbook's sheet, by name or by position.")

    def __init__(self, method: str | None = None, **values: Any) -> None:
        # The default method needs naming only where the model would choose another.
        model, method = values.get("model"), method or Settings.method
        if method != Settings.method or (model and model_named(model).usual_method):
            values["method"] = method
        self._given = {name: value for name, value in values.items() if value not in (None, ())}
        vars(self).update(self._given)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in DEFINITIONS:
            raise AttributeError(name)
        return DEFINITIONS[name].default

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self._given == other._given

    def __hash__(self) -> int:
        return hash(frozenset(self._given.items()))

    def __repr__(self) -> str:
        return f"Settings(**{self._given})"

    def was_given(self, name: str) -> bool:
        """True even if it was given its default value."""
        return name in self._given

    def given(self) -> dict[str, Any]:
        return {name: self._given[name] for name in in_order(self._given)}

    def unusual(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        given = self.given().items()
        return {name: value for name, value in given if value != DEFINITIONS[name].default}

    @cached_property
    def data_key(self) -> tuple[object, ...]:
        """Equal for settings that make the same loss from a table."""
        shaping = {
            (name, value)
            for name, value in self._given.items()
            if shapes_problem(name) and value != DEFINITIONS[name].default
        }
        return self.seed if self.holdout or self.folds else None, frozenset(shaping)

    def replaced(self, **values: Any) -> "Settings":
        """A copy with values that need no check. None drops a setting."""
        return Settings(**(self._given | values))

    def changed(self, values: Mapping[str, object], prefix: str = "") -> "Settings":
        """A copy with `values` checked and applied. Messages put `prefix` before a name."""
        read: dict[str, Any] = {}
        for typed, value in values.items():
            if (definition := DEFINITIONS.get(name := typed.replace("-", "_"))) is None:
                raise InputError(f"There is no setting '{typed}'.{suggest(name, DEFINITIONS)}")
            try:
                read[name] = None if value is None else definition.read(value)
            except InputError as error:
                raise InputError(
                    f"{flag(name) if prefix == '--' else prefix + typed}: {error}"
                ) from None
        # A model may have a usual method, for a run that says nothing about its steps.
        if read.get("model") and all((self._given | read).get(n) is None for n in _ABOUT_STEPS):
            read["method"] = model_named(read["model"]).usual_method
        return self.replaced(**read)

    def idle(self, others: Iterable[str] = ()) -> dict[str, str]:
        """Each setting that this run would not use, and what it needs.

        Of other methods' own settings, it lists only those that are given, or are in `others`.
        """
        method = METHODS[self.method]
        asked = {*self._given, *others} - SHARED.keys()
        foreign = [name for name in sorted(asked) if not method.uses(name)]
        idle = {name: "" for name in _SHARED_BY_METHODS if not method.uses(name)}
        idle |= {name: "" for name in foreign if name in DEFINITIONS and not shapes_problem(name)}
        search = self.line_search if "line_search" not in idle else None
        if search := search or method.defaults.get("line_search"):
            sizes = LINE_SEARCHES[search].options
            fixed = (*RATE_SETTINGS[:-1], "batch", "grow")
            unused = [name for name in fixed if name not in sizes]
            idle |= dict.fromkeys(unused, f"a run that has no line search, and this has {search}")
            if "alpha" in unused and "line_search" in method.defaults:
                idle["alpha"] = "--line-search backtracking"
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
        others = [self.replaced(schedule=name).idle() for name in SCHEDULES]
        usable = () if all("schedule" in idle for idle in others) else ("schedule",)
        return {name: need for name, need in self.idle(DEFINITIONS).items() if name not in usable}

    def refuse_idle(self, names: Iterable[str]) -> None:
        """It is bad input to give, by name, a setting that the run would not use."""
        names = list(names)
        idle = self.idle(names)
        for name in filter(idle.__contains__, names):
            users = [other for other in METHODS if METHODS[other].uses(name)]
            foreign = users and self.method not in users
            need = f"--method {', '.join(users)}" if foreign else idle[name]
            need = " or ".join(need.rsplit(", ", 1)) if foreign else need
            raise InputError(f"{flag(name)} does nothing here. It needs {need}.")

    def used(self) -> "Settings":
        """A copy in which the idle settings have their defaults."""
        return self.replaced(**dict.fromkeys(self.idle()))

    def completed(self) -> "Settings":
        """A copy with the method's own defaults for the options that were not given."""
        own = METHODS[self.method].defaults
        missing = {name: own[name] for name in own if getattr(self, name) is None}
        return self.replaced(**missing) if missing else self

    def flags(self) -> list[str]:
        """The command-line words that give this run."""
        given = self.used().given()
        return [word for name, value in given.items() for word in flag_words(name, value)]


SHARED = {name: each for name, each in vars(Settings).items() if isinstance(each, Setting)}


class _Definitions(Mapping[str, Setting]):
    """Every setting by name. All the parts are imported only for a name that is not yet known."""

    @cached_property
    def _all(self) -> dict[str, Setting]:
        parts = (part for each in (METHODS, MODELS, LOSSES) for part in each.values())
        return SHARED | {own.name: own for part in parts for own in part.declares}

    def __getitem__(self, name: str) -> Setting:
        if name in DECLARED:
            return DECLARED[name][0]
        return SHARED.get(name) or self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)


DEFINITIONS = _Definitions()


def in_order(names: Collection[str]) -> list[str]:
    """The shared settings come first, as they are defined."""
    return [*filter(names.__contains__, SHARED), *sorted(set(names) - SHARED.keys())]


@cache
def method_settings() -> tuple[str, ...]:
    """Those that only some methods use."""
    own = (setting.name for method in METHODS.values() for setting in method.declares)
    return tuple(dict.fromkeys([*own, *_SHARED_BY_METHODS]))


def most_parameters(settings: Settings) -> int:
    has_many_units = settings.model and model_named(settings.model).predicts(3)
    return MAX_WEIGHTS if has_many_units else MAX_PARAMETERS


def shapes_problem(name: str) -> bool:
    """Whether a setting changes the loss itself, and not only the run."""
    if name in SHARED:
        return name in (*TABLE_SETTINGS, *_FIT_SETTINGS)
    return name in DEFINITIONS and DECLARED[name][1].shapes_problem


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
    items = value if name in REPEATABLE else [value]
    return [word for item in items for word in (flag(name), spelled(item))]
