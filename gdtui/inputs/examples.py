"""New examples to predict for: typed values, or the rows of a file."""

import csv
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import Vector
from gdtui.inputs.load import Loaded, reading
from gdtui.inputs.sources import path_from
from gdtui.inputs.tables import notes
from gdtui.inputs.tables.cells import is_number
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.encoding import Encoding, Rows, Variable
from gdtui.inputs.tables.held_out import matched
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table_cache import users_table
from gdtui.settings import Settings
from gdtui.settings.readers import as_number, as_numbers
from gdtui.text import num

Cell = str | float

_FILE_NAME = re.compile(r"[^,;]*\.[a-z]{3,4}", re.IGNORECASE)


@dataclass(frozen=True)
class Examples:
    names: tuple[str, ...]  # of the columns as they were given, used or not
    cells: Callable[[], Iterator[Sequence[Cell]]]  # each row as it was given
    used: tuple[int, ...]  # the places of the columns that the fit uses
    complete: Rows  # the rows that have every feature
    features: Vector  # of those rows
    notes: tuple[str, ...] = ()


def read_examples(
    loaded: Loaded,
    typed: Sequence[str],
    settings: Settings,
    on_progress: ProgressCallback = ignore_progress,
) -> Examples:
    encoding = _encoding_of(loaded)
    files = [text for text in typed if _names_a_file(text, encoding)]
    if not files:
        return _typed(encoding, typed)
    if len(typed) > 1:
        raise InputError("--predict takes one file, or values any number of times, but not both.")
    path = None if files[0] == "-" else path_from(files[0], None)
    return _from_file(encoding, path, settings, on_progress)


def features_of(loaded: Loaded, typed: str) -> tuple[float, ...]:
    """One example's features, with each label turned into its 0/1 values."""
    encoding = _encoding_of(loaded)
    try:
        return tuple(_features(encoding, _values(encoding, typed)))
    except InputError as error:
        raise InputError(f"predict: {error}") from None


def as_typed(loaded: Loaded, features: Iterable[float]) -> list[Cell]:
    """The reverse: a number or a label for each column."""
    return _decoded(_encoding_of(loaded), map(float, features))


def place_in_words(values: Sequence[Cell]) -> str:
    texts = [value if isinstance(value, str) else num(value, 6) for value in values]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _encoding_of(loaded: Loaded) -> Encoding:
    if not loaded.encoding:
        raise InputError("A prediction needs a fit to data, and this problem is a formula.")
    return loaded.encoding


def _features(encoding: Encoding, row: Sequence[Cell]) -> list[float]:
    return [each for pair in zip(encoding.features, row, strict=True) for each in _numbers(*pair)]


def _names_a_file(text: str, encoding: Encoding) -> bool:
    if text == "-":
        return True
    if encoding.features[0].code_of(text) >= 0 or re.fullmatch(r"[-+\d.,;eE/ ]*", text):
        return False
    return os.path.exists(path_from(text, None)) or bool(_FILE_NAME.fullmatch(text))  # noqa: PTH110


def _typed(encoding: Encoding, typed: Sequence[str]) -> Examples:
    try:
        rows = [_values(encoding, text) for text in typed]
    except InputError as error:
        raise InputError(f"--predict: {error}") from None
    features = [_features(encoding, row) for row in rows]
    names = tuple(feature.name for feature in encoding.features)
    every = np.ones(len(rows), bool)
    return Examples(names, lambda: iter(rows), tuple(range(len(names))), every, np.array(features))


def _values(encoding: Encoding, text: str) -> list[Cell]:
    features = encoding.features
    names = ", ".join(feature.name for feature in features)
    if all(feature.labels is None for feature in features):
        if len(numbers := as_numbers(text)) != len(features):
            raise InputError(f"it needs one number for each of: {names}.")
        return list(numbers)
    separator = ";" if ";" in text else ","
    cells = next(csv.reader([" ".join(text.split())], delimiter=separator, skipinitialspace=True))
    if len(cells) == len(encoding.feature_names) and _all_numbers(cells, encoding):
        return _decoded(encoding, iter(as_numbers(text)))
    if len(cells) != len(features):
        raise InputError(f"it needs one value for each of: {names}.")
    return [_value(feature, cell) for feature, cell in zip(features, cells, strict=True)]


def _all_numbers(cells: list[str], encoding: Encoding) -> bool:
    """Whether these are the 0/1 features themselves, and not labels that are numbers."""
    labelled = (pair for pair in zip(encoding.features, cells, strict=False) if pair[0].labels)
    if len(cells) == len(encoding.features) and all(f.code_of(cell) >= 0 for f, cell in labelled):
        return False
    return all(map(is_number, cells))


def _decoded(encoding: Encoding, numbers: Iterator[float]) -> list[Cell]:
    values: list[Cell] = []
    for feature in encoding.features:
        own = [next(numbers) for _ in feature.feature_names]
        spellings = {tuple(_numbers(feature, label)): label for label in feature.labels or ()}
        if feature.labels and tuple(own) not in spellings:
            raise InputError(f"give {feature.name} as one of {listed(feature.labels, 12)}.")
        values.append(spellings[tuple(own)] if feature.labels else own[0])
    return values


def _value(feature: Variable, cell: str) -> Cell:
    if feature.labels is None:
        return as_number(cell.replace(",", "."))
    if (code := feature.code_of(cell)) < 0:
        raise InputError(f"it has {feature.unseen(cell)}")
    return feature.labels[code]


def _numbers(feature: Variable, value: Cell) -> list[float]:
    if feature.labels is None:
        return [float(value)]
    return [float(value == label) for label in feature.labels[1:]]


def _from_file(
    encoding: Encoding, path: Path | None, settings: Settings, on_progress: ProgressCallback
) -> Examples:
    with reading(path) as title:
        own = settings.replaced(x=(), y=None, sheet=None, degree=None)
        table = users_table(path, own, on_progress, role="predict")
        if table.layout.header is None and len(table.columns) == len(encoding.features):
            for column, feature in zip(table.columns, encoding.features, strict=True):
                column.name = feature.name
        columns, complete = matched(table, encoding.features)
    said = list(notes.on_reading(table, columns))
    if not complete.all():
        rows, lines = notes.rows_and_lines(table, ~complete)
        said.append(f"There is no prediction for {rows} with a missing value ({lines}).")
    return Examples(
        tuple(column.name for column in table.columns),
        lambda: zip(*map(_as_given, table.columns), strict=True),
        tuple(column.position for column in columns),
        complete,
        encoding.matrix(table, columns, complete),
        tuple(f"{title}: {note}" for note in said),
    )


def _as_given(column: Column) -> Iterator[Cell]:
    """Numbers are given as numbers, whatever their spelling, but an id keeps all its digits."""
    for row, text in zip(range(len(column.codes)), column.cells or (), strict=False):
        value = float(column.values[row]) if column.numbers else np.nan
        is_kept = value != value or text.isdigit()
        yield text.strip() if is_kept else int(value) if value % 1 == 0 else value
