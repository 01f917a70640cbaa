"""Rows that the fit does not see: a share of the table, or another file's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import folded, quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.encoding import Rows, Variable, missing
from gdtui.inputs.tables.faults import check_labels, check_numbers
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.text import count, exact


def split(complete: Rows, classes: NDArray[np.int32] | None, share: float, seed: int) -> Rows:
    """The rows to hold out. Each class gives its share of them, and keeps a row for training."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(complete))
    groups = np.zeros(len(rows), np.int32) if classes is None else classes[rows]
    sizes = np.bincount(groups)
    # Rounding the running total keeps both the whole and each class within a row of its share.
    quotas = np.diff(np.floor(share * np.cumsum(sizes) + 0.5), prepend=0).astype(int)
    held = np.zeros(len(complete), bool)
    for group, quota in enumerate(np.minimum(quotas, sizes - 1).clip(0)):
        held[rows[groups == group][:quota]] = True
    if not held.any():
        raise InputError(
            f"--holdout {exact(share)} of {count(len(rows), 'row')} holds out none of them. "
            "Use a larger share, or more rows."
        )
    return held


def unseen_rows(variable: Variable, column: Column) -> Rows:
    """Those whose label no training row has."""
    if variable.labels is None:
        return np.zeros(len(column.codes), bool)
    return (variable.codes(column) < 0) & (column.categories.codes >= 0)


def matched(table: Table, variables: Sequence[Variable]) -> tuple[list[Column], Rows]:
    """Another table's columns of these names, checked, and the rows that have them all."""
    columns, complete = [], np.ones(table.rows, bool)
    for variable in variables:
        column = _named(table, variable.name)
        if variable.labels is None:
            check_numbers(table, column, "remove its row")
        else:
            check_labels(table, column, "remove it from the fit")
        if (unseen := unseen_rows(variable, column)).any():
            row = int(unseen.argmax())
            label = column.categories.labels[column.categories.codes[row]]
            raise InputError(
                f"Line {table.line_of(row)} has {variable.unseen(label)} "
                "Correct it, or remove its row."
            )
        columns.append(column)
        complete &= ~missing(column, variable.labels is not None)
    return columns, complete


def _named(table: Table, name: str) -> Column:
    """By name alone: a column called 2 is not the second column."""
    for same in (str, folded):
        for column in table.columns:
            if same(column.name) == same(name):
                return column
    raise InputError(
        f"There is no column {quoted(name)}, which the fit uses. Columns are matched by name, "
        f"and this file has {listed(table.names, 12)}."
    )
