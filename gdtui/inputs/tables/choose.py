"""Choosing the target, the features and the rows of a table."""

from dataclasses import dataclass

import numpy as np

from gdtui.engine import Data, Vector
from gdtui.errors import InputError
from gdtui.inputs.tables.cells import folded, quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.notes import describe, why_not_a_feature
from gdtui.inputs.tables.table import Table
from gdtui.settings import Settings
from gdtui.text import count, exact


@dataclass(frozen=True)
class Selection:
    data: Data
    notes: tuple[str, ...]
    usable: tuple[str, ...]  # the columns to choose among


def select(
    table: Table, settings: Settings, usual_x: tuple[str, ...] = (), usual_y: str | None = None
) -> Selection:
    """A built-in's usual columns fill in for those that `settings` leave out."""
    logistic = settings.model == "logistic"
    features = [table.column(name) for name in settings.x]
    if settings.y is not None:
        target = table.column(settings.y)
    elif usual_y and table.column(usual_y) not in features:
        target = table.column(usual_y)
    else:
        target = _default_target(table, features, logistic)
    _refuse_repeats(features, target)
    usual = (table.column(name) for name in usual_x)
    features = features or [column for column in usual if column is not target]
    left_out = [] if features else [c for c in table.columns if c is not target]
    features = features or _default_features(table, target)
    for column in features:
        _check_numbers(table, column, "choose other columns with --x")

    y, labels = _two_classes(table, target) if logistic else (_amounts(table, target), None)
    gaps = {column: np.isnan(column.values) for column in features if column.numbers < table.rows}
    gaps[target] = np.isnan(y)
    dropped = np.logical_or.reduce(list(gaps.values()))
    if dropped.all():
        emptiest = max(gaps, key=lambda column: int(gaps[column].sum()))
        raise InputError(
            f"Every row lacks a value, most often in {quoted(emptiest.name)}. "
            "Choose other columns with --x and --y."
        )
    notes = describe(table, features, target, labels, left_out, dropped)
    usable, y = table.usable_names(), y[~dropped]
    x = table.matrix(features, dropped)
    x.flags.writeable = False  # the table may serve another choice of columns later
    data = Data(x, tuple(column.name for column in features), y, target.name, labels)
    return Selection(data, notes, usable)


def _refuse_repeats(features: list[Column], target: Column) -> None:
    if target in features:
        raise InputError(f"{quoted(target.name)} cannot be both --x and --y. Choose another.")
    if len(set(features)) < len(features):
        twice = next(column for column in features if features.count(column) > 1)
        raise InputError(f"--x names {quoted(twice.name)} twice. Give each column once.")


def _default_target(table: Table, features: list[Column], logistic: bool) -> Column:
    taken = set(features)
    for column in reversed(table.columns):
        suits = _has_two_classes(column) if logistic else column.numeric
        if suits and column not in taken and not column.is_row_label:
            return column
    if logistic:
        raise InputError(
            "A logistic model predicts a column with exactly two values, and there is none "
            "to use. Add one, or leave out --model."
        )
    raise InputError("No column of numbers is left to predict. Choose one with --y.")


def _has_two_classes(column: Column) -> bool:
    """Two, give or take a slip, which must be reported and not make another column the target."""
    _, counts = column.classes
    if len(counts) <= 2:
        return len(counts) == 2
    slips = counts[2:].sum()
    return bool(counts[1] > slips and slips <= max(1, 0.01 * counts.sum()))


def _default_features(table: Table, target: Column) -> list[Column]:
    others = [column for column in table.columns if column is not target]
    if features := [column for column in others if not why_not_a_feature(column)]:
        return features
    if table.rows == 1:
        raise InputError("There is only one row, so no column varies. Add more rows.")
    reasons = [
        f"{quoted(column.name)} is {why_not_a_feature(column)}"
        + (" ({1!r} on line {0})".format(*_first_word(table, column)) if column.words else "")
        for column in others
        if column.heading or not column.empty
    ]
    because = f": {'; '.join(reasons[:3])}" if reasons else ""
    advice = "Add a column of numbers that vary"
    if any(column.numeric for column in others):
        advice += ", or name one with --x"
    elif any(column.usable for column in others):
        advice += ", or predict a column of two labels with --model logistic"
    raise InputError(
        f"There is no feature to predict {quoted(target.name)} from{because}. {advice}."
    )


def _first_word(table: Table, column: Column) -> tuple[int, str]:
    row, word = column.first_word()
    return table.line_of(row), quoted(word)[1:-1]


def _check_numbers(table: Table, column: Column, way_out: str) -> None:
    name = quoted(column.name)
    if column.empty:
        raise InputError(f"Column {name} is empty. Fill it, or {way_out}.")
    if column.words:
        line, word = _first_word(table, column)
        if not column.numeric:
            raise InputError(
                f"Column {name} holds text, not numbers ('{word}' on line {line}). "
                f"Write it as numbers, or {way_out}."
            )
        more = f" (and {column.words - 1:,} more below)" if column.words > 1 else ""
        raise InputError(
            f"Line {line} has '{word}' among the numbers of column {name}{more}. "
            f"Correct it, write NA if it is missing, or {way_out}."
        )
    if column.fault:
        row, fault = column.fault
        raise InputError(f"Line {table.line_of(row)} has {fault}")
    if (infinite := np.isinf(column.values)).any():
        raise InputError(
            f"Line {table.line_of(int(infinite.argmax()))} has an infinite value in column {name}. "
            f"Correct it, write NA if it is missing, or {way_out}."
        )
    if len(column.units) > 1 and ("%" in column.units or len(column.units - {""}) > 1):
        units = listed([unit or "none" for unit in sorted(column.units)])
        raise InputError(f"Column {name} mixes units: {units}. Use one throughout, or {way_out}.")


def _amounts(table: Table, target: Column) -> Vector:
    is_labels = not target.numeric and target.usable
    way_out = "classify it with --model logistic" if is_labels else "choose another with --y"
    _check_numbers(table, target, way_out)
    return target.values


def _two_classes(table: Table, target: Column) -> tuple[Vector, tuple[str, str]]:
    if target.numeric or target.empty:
        _check_numbers(table, target, "choose another with --y")
    keys, (distinct, _) = target.keys, target.classes

    def label(key: float) -> str:
        return exact(key) if target.numeric else target.examples.get(int(key), "a number")

    name = quoted(target.name)
    if len(distinct) > 2 and _has_two_classes(target):
        row = int(np.isin(keys, distinct[2:]).argmax())
        raise InputError(
            f"Line {table.line_of(row)} has {quoted(label(keys[row]))} in column {name}, whose "
            f"labels are otherwise {listed([label(key) for key in distinct[:2]])}. "
            "Correct it, or choose another column with --y."
        )
    if len(distinct) != 2 or (target.numbers and not target.numeric):
        found = count(len(distinct), "value") if len(distinct) < 200 else "hundreds of values"
        raise InputError(
            f"A logistic model predicts a column with exactly two labels, and {name} has "
            f"{found if len(distinct) != 2 else 'both words and numbers'}. Choose another with --y."
        )
    zero, one = sorted(distinct, key=float if target.numeric else lambda key: folded(label(key)))
    return np.where(np.isnan(keys), np.nan, keys == one), (label(zero), label(one))
