"""What makes a column unfit for the use that it is put to."""

import numpy as np

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import Kind, quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.settings import MAX_PARAMETERS


def _check_fault(table: Table, column: Column) -> None:
    if column.fault:
        row, fault = column.fault
        raise InputError(f"Line {table.line_of(row)} has {fault}")


def check_repeats(column: Column) -> None:
    """A text feature needs values that recur."""
    counts = np.bincount(column.codes)[Kind.WORD : Column.OTHER_WORDS]
    if column.has(Column.OTHER_WORDS) and counts.max() == 1:  # no more words were told apart
        raise InputError(
            f"Column {quoted(column.name)} has a new value in every row for over "
            f"{MAX_PARAMETERS:,} rows, so a fit would only memorise the rows. "
            "Choose other columns with --x."
        )
    few = not column.empty and not column.has(Column.OTHER_WORDS)
    if few and column.categories.counts.max() == 1 < len(column.categories.labels):
        raise InputError(
            f"Column {quoted(column.name)} has a different value in every row, so a fit would "
            "only memorise the rows. Choose other columns with --x."
        )


def check_labels(table: Table, column: Column, way_out: str, most: int = MAX_PARAMETERS) -> None:
    _check_fault(table, column)
    if column.empty:
        raise InputError(f"Column {quoted(column.name)} is empty. Fill it, or {way_out}.")
    if not column.has_at_most(most):
        raise InputError(
            f"Column {quoted(column.name)} has over {most:,} different values, which is past the "
            f"limit for labels. Merge some of them, or {way_out}."
        )


def check_numbers(table: Table, column: Column, way_out: str) -> None:
    name = quoted(column.name)
    if column.empty:
        raise InputError(f"Column {name} is empty. Fill it, or {way_out}.")
    if column.words:
        row, word = column.first_word()
        line, word = table.line_of(row), quoted(word)
        if not column.numeric:
            raise InputError(
                f"Column {name} holds text, not numbers ({word} on line {line}). "
                f"Write it as numbers, or {way_out}."
            )
        more = f" (and {column.words - 1:,} more below)" if column.words > 1 else ""
        raise InputError(
            f"Line {line} has {word} among the numbers of column {name}{more}. "
            f"Correct it, write NA if it is missing, or {way_out}."
        )
    _check_fault(table, column)
    if (infinite := np.isinf(column.values)).any():
        raise InputError(
            f"Line {table.line_of(int(infinite.argmax()))} has an infinite value in column {name}. "
            f"Correct it, write NA if it is missing, or {way_out}."
        )
    if len(column.units) > 1 and ("%" in column.units or len(column.units - {""}) > 1):
        units = listed([unit or "none" for unit in sorted(column.units)])
        raise InputError(f"Column {name} mixes units: {units}. Use one throughout, or {way_out}.")
