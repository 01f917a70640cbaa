"""From what the user typed to a problem: a built-in's name, a data file, `-` or a formula."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.files import ASSETS
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import DataFit, Formula, Problem, data_fit, idle_settings
from gdtui.inputs.catalogue import PROBLEMS, BuiltInFormula, DataSet
from gdtui.inputs.sources import InMemory, path_from, refuse_if_mistyped, source_path
from gdtui.settings import Settings, flag_words, shapes_problem
from gdtui.settings.parts import PENALTIES
from gdtui.text import count

if TYPE_CHECKING:
    from gdtui.inputs.tables.choose import Origin, Selection
    from gdtui.inputs.tables.encoding import Encoding
    from gdtui.inputs.tables.table import Table

_SHIPPED = ASSETS / "data"
_FILE_SETTINGS = ("encoding", "header", "sheet")
_PROGRAMS = (".py", ".ipynb")


@dataclass(frozen=True)
class Loaded:
    problem: Problem
    title: str
    notes: tuple[str, ...] = ()  # what was used, what was dropped, and how it was read
    columns: tuple[str, ...] = ()  # every column that could be a feature or a target
    encoding: "Encoding | None" = None
    path: Path | None = None  # the table's file, if it has one
    origin: "Origin | None" = None
    method: str | None = None  # the one that decided between a line and classes, if one did

    def suits_method(self, method: str) -> bool:
        """Only `lstsq` makes a line of a target that looks like classes."""
        return self.method is None or (self.method == "lstsq") == (method == "lstsq")

    def with_same_model(self, settings: Settings) -> Settings:
        """`settings`, with the model named if a change of method could otherwise change it."""
        if self.method and isinstance(self.problem, DataFit) and not settings.model:
            return settings.replaced(model=self.problem.settings.model)
        return settings

    @property
    def features(self) -> tuple[str, ...]:
        """The columns in use, as --x names them."""
        return tuple(each.name for each in self.encoding.features) if self.encoding else ()


def load(
    source: str,
    settings: Settings,
    base: Path | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Loaded:
    """Relative paths start from `base`."""
    if isinstance(source, InMemory):
        return _in_memory(source, settings, on_progress)
    name = source.strip().lower()
    built_in = PROBLEMS.get(name)
    if isinstance(built_in, DataSet):
        return _data_set(name, built_in, settings, base, on_progress)
    if built_in:
        _refuse_data_settings(settings)
        return Loaded(_formula(built_in), name)
    if (path := source_path(source, base)) and path.suffix.lower() in _PROGRAMS:
        raise InputError(
            f"{path.name} is a program, not a table. To watch its descent, run: "
            f"gdtui debug {shlex.quote(source)}"
        )
    if path or name == "-":
        return _data_file(path, settings, base, on_progress)
    refuse_if_mistyped(source, base)

    from gdtui.inputs.formula.read import read_formula

    formula = read_formula(source)
    _refuse_data_settings(settings)
    return Loaded(formula, formula.text)


@contextmanager
def reading(path: Path | None) -> Iterator[str]:
    """Gives the file's short name, and puts it before any message about the file."""
    title = (
        (str(path) if path.is_relative_to("/dev") else path.name or str(path))
        if path
        else "standard input"
    )
    try:
        yield title
    except InputError as error:
        raise InputError(f"{title}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path or title}: {error.strerror}.") from None
    except MemoryError:
        raise InputError(
            f"{title}: There is not enough memory for this much data. "
            "Use fewer rows, or name fewer columns with --x and --y."
        ) from None


def _first_given(settings: Settings, names: Collection[str]) -> str | None:
    given = settings.given().items()
    return next((flag_words(name, value)[0] for name, value in given if name in names), None)


def _refuse_data_settings(settings: Settings) -> None:
    harmless = [name for name in PENALTIES if not getattr(settings, name)]
    names = [name for name in settings.given() if shapes_problem(name) and name not in harmless]
    if flag := _first_given(settings, names):
        raise InputError(
            f"{flag} applies to data, and this problem is a formula. Leave it out, "
            "or use a data file or a data set such as penguins."
        )


def _formula(own: BuiltInFormula) -> Formula:
    names, derivatives = list(own.derivatives), list(own.derivatives.values())
    formula = Formula(
        own.text, names, derivatives, own.value, own.gradient, own.hessian, own.quadratic
    )
    formula.start, formula.rate = np.array(own.start, dtype=float), own.rate
    return formula


def _data_set(
    name: str, own: DataSet, settings: Settings, base: Path | None, on_progress: ProgressCallback
) -> Loaded:
    from gdtui.inputs.tables.choose import select
    from gdtui.inputs.tables.table_cache import shipped_table

    if settings.test is None and (flag := _first_given(settings, _FILE_SETTINGS)):
        raise InputError(f"{flag} applies to your own files, and {name} is built in.")
    unwanted = {*settings.given(), *idle_settings(settings, own.defaults)}
    if settings.holdout is not None or settings.test is not None:
        unwanted |= {"holdout", "test"}
    defaults = {key: value for key, value in own.defaults.items() if key not in unwanted}
    if "test" in defaults:
        base = _SHIPPED
    settings = settings.replaced(**defaults)
    # A set's own held-out rows stay the same, so that --seed changes only the run.
    splitting = settings.replaced(seed=0) if "holdout" in defaults else settings
    selection = select(shipped_table(_SHIPPED / own.file), splitting, own.x, own.y)
    selection = _with_test(selection, settings, base, on_progress)
    problem = data_fit(selection.data, settings, selection.held_out, on_progress)
    _place(problem, own)
    return _loaded(problem, name, selection, _SHIPPED / own.file)


def _loaded(problem: DataFit, title: str, chosen: "Selection", path: Path | None) -> Loaded:
    about = (chosen.notes, chosen.usable, chosen.encoding, path, chosen.origin, chosen.method)
    return Loaded(problem, title, *about)


def _place(problem: DataFit, own: DataSet) -> None:
    """Give `problem` those of the set's names, start and rate that still suit it."""
    if not problem.model.single_score:
        return
    shape = (problem.term_names, problem.intercept)
    own_parameters = shape == (own.x, own.defaults.get("intercept", True))
    if own_parameters and own.parameters:
        problem.rename(own.parameters)
    if problem.squared and (own_parameters or isinstance(own.start, float)):
        problem.start = np.full(len(problem.names), own.start, dtype=float)
    own_loss = problem.loss_name == own.rate_is_for and not problem.penalties
    if own_parameters and own_loss:
        problem.rate = own.rate


def _data_file(
    path: Path | None, settings: Settings, base: Path | None, on_progress: ProgressCallback
) -> Loaded:
    from gdtui.inputs.tables.cells import quoted
    from gdtui.inputs.tables.choose import select
    from gdtui.inputs.tables.table_cache import users_table

    with reading(path):
        table = users_table(path, settings, on_progress)
        try:
            selection = select(table, settings)
        except InputError as error:
            if not table.sheet or settings.sheet:
                raise
            raise InputError(
                f"Sheet {quoted(table.sheet)}: {error} To read another sheet, use --sheet."
            ) from None
    selection = _with_test(selection, settings.replaced(sheet=None), base, on_progress)
    with reading(path) as title:
        problem = data_fit(selection.data, settings, selection.held_out, on_progress)
    return _loaded(problem, title, selection, path)


def _in_memory(source: InMemory, settings: Settings, on_progress: ProgressCallback) -> Loaded:
    if isinstance(source.content, Problem):
        _refuse_data_settings(settings)
        return Loaded(source.content, source, source.notes)

    from gdtui.inputs.tables.choose import select

    if settings.test is None and (flag := _first_given(settings, _FILE_SETTINGS)):
        raise InputError(f"{flag} applies to files, and this table is already in memory.")
    selection = _with_test(select(source.content, settings), settings, None, on_progress)
    problem = data_fit(selection.data, settings, selection.held_out, on_progress)
    return _loaded(problem, source, selection, None)


def _with_test(
    selection: "Selection", settings: Settings, base: Path | None, on_progress: ProgressCallback
) -> "Selection":
    from gdtui.inputs.tables.choose import select_test
    from gdtui.inputs.tables.table_cache import shipped_table, users_table

    if settings.test is None:
        return selection
    if settings.holdout:
        raise InputError("--holdout and --test both give rows to test on. Choose one of them.")
    path = None if settings.test == "-" else path_from(settings.test, base)
    with reading(path) as title:
        if isinstance(settings.test, InMemory):
            table = cast("Table", settings.test.content)
        elif path and base == _SHIPPED:
            table = shipped_table(path)
        else:
            table = users_table(path, settings.replaced(x=(), y=None), on_progress, role="test")
        held_out, said = select_test(table, selection.encoding)
    notes = [f"Held out the {count(len(held_out.target), 'row')} of {title}."]
    notes += [f"{title}: {note}" for note in said if note not in selection.notes]
    return replace(selection, held_out=held_out, notes=(*selection.notes, *notes))
