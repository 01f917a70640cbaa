"""What makes a column unfit for the use that it is put to."""

import numpy as np

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.settings import MAX_PARAMETERS


def check_labels(column: Column, way_out: str, most: int = MAX_PARAMETERS) -> None:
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
