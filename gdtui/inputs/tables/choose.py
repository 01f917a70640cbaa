"""Choosing the target, the features and the rows of a table."""

from dataclasses import dataclass

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import Data, term_count
from gdtui.inputs.tables import notes
from gdtui.inputs.tables.cells import quoted
from gdtui.inputs.tables.column import FEW_VALUES, Column
from gdtui.inputs.tables.defaults import default_features, too_empty
from gdtui.inputs.tables.encoding import Encoding, Rows, learn, missing
from gdtui.inputs.tables.exact_fit import on_exact_fit
from gdtui.inputs.tables.faults import check_labels, check_numbers, check_repeats
from gdtui.inputs.tables.held_out import matched, split, unseen_rows
from gdtui.inputs.tables.table import Table, refuse_past_limits
from gdtui.inputs.tables.target import Targets
from gdtui.settings import Settings
from gdtui.settings.parts import model_named

_OTHERS = "choose other columns with --x"
_DROP = "leave the column out with --drop"


@dataclass(frozen=True)
class Origin:
    """Where in the file the training rows are."""

    encoding: str
    separator: str
    first_line: int
    positions: tuple[int, ...]  # of the features, and then the target
    training: Rows


@dataclass(frozen=True)
class Selection:
    data: Data
    held_out: Data | None
    encoding: Encoding
    origin: Origin
    notes: tuple[str, ...]
    usable: tuple[str, ...]  # the columns to choose among
    method: str | None  # the one that decided between a line and classes, if it was left to it


def select(
    table: Table, settings: Settings, usual_x: tuple[str, ...] = (), usual_y: str | None = None
) -> Selection:
    """A built-in's usual columns fill in for those that `settings` leave out."""
    if settings.model:
        settings = model_named(settings.model).columns(settings, table.usable_names())
    targets = Targets(table, settings)
    features = [table.column(name) for name in settings.x]
    dropped = _dropped(table, settings)
    usual = table.column(usual_y) if usual_y else None
    if settings.y is not None:
        target = table.column(settings.y)
    elif usual and usual not in features + dropped and (usual.text or targets.suits(usual)):
        target = usual
    else:
        target = targets.default(features + dropped)
    _refuse_repeats(features, target, dropped)
    features = features or _usual_features(table, usual_x, target, dropped)
    not_named = [] if features else [c for c in table.columns if c not in (target, *dropped)]
    features = features or default_features(
        table, target, not_named, settings.intercept is not False
    )

    gaps = {c: missing(c, _as_labels(c)) for c in features if c.numbers < table.rows}
    sparse = too_empty(gaps, ~missing(target, target.text)) if not_named else []
    sparse = sparse[1:] if len(sparse) == len(features) else sparse  # a fit needs one feature
    features = [column for column in features if column not in sparse]
    for column in features:
        _check_feature(table, column, _OTHERS if settings.x else _DROP)
    gaps = {c: rows for c, rows in gaps.items() if c not in sparse} | {target: targets.gaps(target)}
    complete = _complete(gaps)
    classes = target.categories.codes if targets.as_labels(target) else None
    held = split(complete, classes, settings.holdout, settings.seed) if settings.holdout else None
    training = complete if held is None else complete & ~held
    encoding = Encoding(
        tuple(learn(column, _as_labels(column), training) for column in features),
        learn(target, classes is not None, training),
    )
    terms = term_count(len(encoding.groups), settings, encoding.groups)
    refuse_past_limits(int(np.count_nonzero(training)), terms, settings)

    columns = [*features, target]
    used = set(features)
    said = [
        *notes.on_fit(encoding, training),
        *notes.on_dropped(table, ~complete),
        *notes.on_left_out(table, [c for c in not_named if c not in used]),
        *notes.on_sparse(sparse),
        *(notes.on_default_target(table, target) if settings.y is None else ()),
        *notes.on_slips(table, features),
        *notes.on_target(target, encoding, settings),
        *on_exact_fit(columns, encoding, training, by_default=not settings.x),
    ]
    held_out = None
    if held is not None:
        unseen = held & np.logical_or.reduce(list(map(unseen_rows, encoding.features, features)))
        said += notes.on_held_out(table, held & ~unseen, unseen, classes is not None)
        held_out = encoding.data(table, columns, held & ~unseen)
    said += notes.on_reading(table, columns)
    usable = table.usable_names()
    data = encoding.data(table, columns, training, last_use=True)
    layout, positions = table.layout, tuple(column.position for column in columns)
    origin = Origin(table.encoding, layout.separator, layout.first_line, positions, training)
    method = settings.method if targets.left_to_the_method(target) else None
    return Selection(data, held_out, encoding, origin, tuple(said), usable, method)


def select_test(table: Table, encoding: Encoding) -> tuple[Data, list[str]]:
    """A second table's rows as the fit's encoding reads them, and notes on that."""
    columns, complete = matched(table, [*encoding.features, encoding.target])
    if not complete.any():
        raise InputError("Every row lacks a value that the fit uses. Fill them in.")
    said = [*notes.on_dropped(table, ~complete), *notes.on_reading(table, columns)]
    return encoding.data(table, columns, complete, last_use=True), said


def _dropped(table: Table, settings: Settings) -> list[Column]:
    if settings.drop and settings.x:
        raise InputError(
            "--drop changes the default features, but --x or a formula already names the "
            "features. Leave out --drop."
        )
    return [table.column(name) for name in settings.drop]


def _usual_features(
    table: Table, names: tuple[str, ...], target: Column, dropped: list[Column]
) -> list[Column]:
    usual = [column for column in map(table.column, names) if column is not target]
    kept = [column for column in usual if column not in dropped]
    if usual and not kept:
        raise InputError("--drop leaves this data set with no feature. Name others with --x.")
    return kept


def _refuse_repeats(features: list[Column], target: Column, dropped: list[Column]) -> None:
    if target in dropped:
        raise InputError(f"{quoted(target.name)} cannot be both --drop and --y. Choose another.")
    if target in features:
        raise InputError(f"{quoted(target.name)} cannot be both --x and --y. Choose another.")
    if len(set(features)) < len(features):
        twice = next(column for column in features if features.count(column) > 1)
        raise InputError(f"--x names {quoted(twice.name)} twice. Give each column once.")


def _as_labels(column: Column) -> bool:
    """Numbers with many words among them are not taken for hundreds of labels."""
    declared = column.declared_text
    return column.text and (declared or not column.numeric or column.has_at_most(FEW_VALUES))


def _check_feature(table: Table, column: Column, way_out: str) -> None:
    if not _as_labels(column):
        check_numbers(table, column, way_out)
        return
    check_repeats(column)
    check_labels(table, column, way_out)
    if len(column.categories.labels) == 1:
        raise InputError(f"Column {quoted(column.name)} has only one value. Vary it, or {way_out}.")


def _complete(gaps: dict[Column, Rows]) -> Rows:
    complete: Rows = ~np.logical_or.reduce(list(gaps.values()))
    if not complete.any():
        emptiest = max(gaps, key=lambda column: int(gaps[column].sum()))
        raise InputError(
            f"Every row lacks a value, most often in {quoted(emptiest.name)}. "
            "Choose other columns with --x and --y."
        )
    return complete
