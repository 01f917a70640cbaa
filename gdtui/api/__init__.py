"""`descend` and `fit`: Python's arguments become a setup, as the command line's flags do."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from textwrap import fill
from typing import Any

from gdtui.api.checks import CheckingBuilder
from gdtui.api.function import Function
from gdtui.api.result import Result, value_errors
from gdtui.cli.problem_options import read_setup
from gdtui.common.errors import InputError, suggest
from gdtui.engine import Vector
from gdtui.inputs.sources import InMemory
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.setup import END, OWN_VIEWS, VIEWS, Setup
from gdtui.settings import DEFINITIONS

__all__ = ["Result", "descend", "fit"]

_KEYWORDS = (*DEFINITIONS, *OWN_VIEWS, "view", "log", "gap")


def descend(
    f: Callable[[Vector], Any] | str,
    start: Any = None,
    gradient: Callable[[Vector], Any] | None = None,
    **settings: Any,
) -> Result:
    """Minimise a function, a formula such as "x^2 + 10y^2", or a built-in problem.

    A function takes one numpy vector and returns a number. It needs a `start`, with a number for
    each parameter. Its `gradient` is checked against differences. Without one, they are used.
    """
    with value_errors():
        if isinstance(f, str):
            if gradient is not None:
                raise InputError("gdtui finds a formula's gradient itself. Leave out gradient.")
            return Result(_setup(f, settings | {"start": start}), SceneBuilder())

        setup = _setup("", settings | {"start": start})
        function = Function(f, gradient, setup.settings)
        name = f.__name__ if getattr(f, "__name__", "").isidentifier() else "f"
        notes = [] if gradient else ["No gradient was given, so finite differences were used."]
        setup = replace(setup, problem=InMemory.of(f"{name}(w)", function, *notes))
        return Result(setup, CheckingBuilder(function))


def fit(X: Any, y: Any = None, **settings: Any) -> Result:
    """Fit a model that predicts `y` from the columns of `X`.

    They are arrays, lists or pandas objects, and are never changed. `y` may also be the name of a
    column of `X`, and `X` the name of a file or a built-in data set. `test` may be a pair (X, y).
    """
    from gdtui.api.tables import table_of

    with value_errors():
        keeps_method = settings.get("method") is not None
        has_pair = isinstance(settings.get("test"), tuple | list)
        if isinstance(X, str | PathLike):
            if has_pair or not isinstance(y, str | int | None):
                raise InputError("When X is a name, y must name a column, and test a file.")
            return Result(_setup(str(X), settings | {"y": y}), SceneBuilder(), keeps_method)
        table, target = table_of(X, y)
        test = settings.pop("test") if has_pair else None
        setup = _setup(InMemory.of("your table", table), settings | {"y": target})
        if test is not None:
            if len(test) != 2:
                raise InputError("test must be a pair (X, y), or the name of a file.")
            held_out = InMemory.of("test", table_of(test[0], test[1], like=table)[0])
            setup = replace(setup, settings=setup.settings.replaced(test=held_out))
        return Result(setup, SceneBuilder(), keeps_method)


def _setup(problem: str, keywords: dict[str, Any]) -> Setup:
    for name in (name for name in keywords if name not in _KEYWORDS):
        raise InputError(f"There is no setting '{name}'.{suggest(name, (*_KEYWORDS, 'gradient'))}")
    if getattr(keywords.get("start"), "ndim", 1) > 1:
        raise InputError("start must be a flat vector. Give start.ravel(), and reshape it in f.")
    given = {name: _plain(value) for name, value in keywords.items() if value is not None}
    setup = replace(read_setup(problem, given), step=END)
    if setup.view and VIEWS[setup.view].by_hand:
        raise InputError(f"The {setup.view} view needs keys. Use 'gdtui lab'.")
    setup.refuse_idle(given)
    return setup


def _plain(value: Any) -> Any:
    """Arrays and numpy's numbers, as the lists and numbers that settings are read from."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(map(_plain, value)) if isinstance(value, list | tuple | range) else value


_SETTINGS_HELP = "\n    Keywords are the settings of `gdtui run`. Bad input raises ValueError.\n\n"
_SETTINGS_HELP += "\n".join(
    fill(f"{name}: {each.meaning}", 96, initial_indent="    ", subsequent_indent=" " * 8)
    for name, each in DEFINITIONS.items()
)
for _function in (descend, fit):
    _function.__doc__ = f"{_function.__doc__}{_SETTINGS_HELP}"
