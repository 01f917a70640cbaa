"""From what the user typed to a problem: a built-in's name, a data file, `-` or a formula."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.engine import DataFit, Objective, data_fit
from gdtui.errors import InputError
from gdtui.inputs.builtin import DATA_SETS, FORMULAS
from gdtui.inputs.sources import refuse_if_mistyped, source_path
from gdtui.progress_callback import ProgressCallback, ignore_progress
from gdtui.settings import DATA_SETTINGS, Settings

if TYPE_CHECKING:
    from gdtui.inputs.tables.choose import Selection

__all__ = ["Loaded", "load", "source_path"]


@dataclass(frozen=True)
class Loaded:
    problem: Objective
    title: str
    notes: tuple[str, ...] = ()  # what was used, what was dropped, and how it was read
    columns: tuple[str, ...] = ()  # every column that could be a feature or a target


def load(
    source: str,
    settings: Settings,
    base: Path | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Loaded:
    """Relative paths start from `base`."""
    name = source.strip().lower()
    if name in DATA_SETS:
        return _data_set(name, settings, on_progress)
    if name in FORMULAS:
        _refuse_data_settings(settings)
        return Loaded(FORMULAS[name](), name)
    if (path := source_path(source, base)) or name == "-":
        return _data_file(path, settings, on_progress)
    refuse_if_mistyped(source, base)

    from gdtui.inputs.formula import read_formula

    formula = read_formula(source)
    _refuse_data_settings(settings)
    return Loaded(formula, formula.text)


def _refuse_data_settings(settings: Settings) -> None:
    for name, value in settings.given().items():
        if name in DATA_SETTINGS:
            flag = f"--no-{name}" if value is False else f"--{name}"
            raise InputError(
                f"{flag} applies to data, and this problem is a formula. Leave it out, "
                "or use a data file or a data set such as penguins."
            )


def _data_set(name: str, settings: Settings, on_progress: ProgressCallback) -> Loaded:
    from gdtui.inputs.tables.choose import select
    from gdtui.inputs.tables.table_cache import shipped_table

    if settings.encoding:
        raise InputError(f"--encoding applies to your own files, and {name} is built in.")
    own = DATA_SETS[name]
    settings = own.completed(settings)
    table = shipped_table(own.path)
    usual_y = None if settings.model == "logistic" != own.model else own.y
    selection = select(table, settings, usual_x=own.x, usual_y=usual_y)
    problem = _fit(selection, settings, on_progress)
    own.place(problem)
    return Loaded(problem, name, selection.notes, selection.usable)


def _data_file(path: Path | None, settings: Settings, on_progress: ProgressCallback) -> Loaded:
    from gdtui.inputs.tables.choose import select
    from gdtui.inputs.tables.table_cache import users_table

    title = (str(path) if path.is_relative_to("/dev") else path.name) if path else "standard input"
    try:
        table = users_table(path, settings, on_progress)
        selection = select(table, settings)
        return Loaded(
            _fit(selection, settings, on_progress), title, selection.notes, selection.usable
        )
    except InputError as error:
        raise InputError(f"{title}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path or title}: {error.strerror}.") from None
    except MemoryError:
        raise InputError(
            f"{title}: There is not enough memory for this much data. "
            "Use fewer rows, or name fewer columns with --x and --y."
        ) from None


def _fit(selection: "Selection", settings: Settings, on_progress: ProgressCallback) -> DataFit:
    if settings.model == "logistic" and settings.loss:
        raise InputError("--loss applies to linear models; logistic uses cross-entropy.")
    return data_fit(selection.data, settings, None, on_progress)
