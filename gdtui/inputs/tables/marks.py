"""Deciding whether 1.234 and 1,234 hold a decimal mark or a thousands separator."""

from collections.abc import Sequence

import numpy as np

from gdtui.inputs.tables.cells import Kind, quoted, read_cell
from gdtui.inputs.tables.column import Column
from gdtui.text import exact

_CERTAIN = {Kind.MAYBE_POINT: Kind.POINT, Kind.MAYBE_COMMA: Kind.COMMA}
_OTHER = {Kind.POINT: Kind.COMMA, Kind.COMMA: Kind.POINT}
_NAMES = {Kind.POINT: "decimal points", Kind.COMMA: "decimal commas"}


def settle_marks(columns: Sequence[Column], separator: str) -> None:
    """The evidence, strongest first: the column's other numbers, the file's, its separator."""
    numeric = [column for column in columns if column.numeric]
    in_file = {mark for mark in _NAMES if any(column.has(mark) for column in numeric)}
    for column in numeric:
        own = [mark for mark in _NAMES if column.has(mark)]
        doubts = [doubt for doubt in _CERTAIN if column.has(doubt)]
        if len(own) == 2:
            _refuse_mixture(column, own)
        elif own:
            _read_with(column, own[0], "")
        elif doubts and len(in_file) == 1:
            (mark,) = in_file
            reason = f"other columns have {_NAMES[mark]}"
            _read_with(column, mark, reason, points_need_note=False)
        elif len(doubts) == 2:
            _refuse_mixture(column, doubts)
        elif doubts:
            _read_unaided(column, doubts[0], separator, Kind.COMMA in in_file)


def _read_unaided(column: Column, doubt: Kind, separator: str, file_has_commas: bool) -> None:
    unsure = "nothing in the file settles it"
    if doubt == Kind.MAYBE_POINT and separator != ";":
        _read_with(column, Kind.POINT, unsure if file_has_commas else "")
    elif _suits_thousands(column, doubt):
        _read_with(column, _OTHER[_CERTAIN[doubt]], "that suits the size of its other numbers")
    elif doubt == Kind.MAYBE_COMMA:
        _read_with(column, Kind.COMMA if separator == ";" else Kind.POINT, unsure)
    else:  # between semicolons, both readings of 1.234 are common
        example = column.examples[doubt]
        column.fault = (
            column.first_row(doubt),
            f"{quoted(example)} in column {quoted(column.name)}, and the point could mark "
            f"decimals or thousands. In that one cell, write {example}0 for decimals, "
            f"or {example},0 for thousands.",
        )


def _suits_thousands(column: Column, doubt: Kind) -> bool:
    whole = np.abs(column.values[(column.codes == Kind.NUMBER) & ~np.isnan(column.values)])
    doubtful = np.abs(column.values[column.codes == doubt])
    return len(whole) > 0 and bool(np.sort(whole)[len(whole) // 2] > np.nanmax(doubtful, initial=0))


def _read_with(
    column: Column, decimal_mark: Kind, reason: str, points_need_note: bool = True
) -> None:
    for doubt, mark in _CERTAIN.items():
        if not column.has(doubt):
            continue
        example = column.examples[doubt]
        value = read_cell(example).value
        if mark != decimal_mark:
            grouped = column.codes == doubt
            column.values[grouped] = np.rint(column.values[grouped] * 1000)
            value = round(value * 1000)
            reason = reason or f"its other numbers have {_NAMES[decimal_mark]}"
        elif mark == Kind.POINT and not points_need_note:
            continue
        if reason:
            role = "a decimal mark" if mark == decimal_mark else "a thousands separator"
            column.reading = (
                f"In {quoted(column.name)}, read {example} as {exact(value)}, "
                f"with {role}: {reason}."
            )


def _refuse_mixture(column: Column, kinds: list[Kind]) -> None:
    earlier, later = sorted(kinds, key=column.first_row)
    column.fault = (
        column.first_row(later),
        f"{quoted(column.examples[later])} in column {quoted(column.name)}, which earlier has "
        f"{quoted(column.examples[earlier])}. Use one decimal mark throughout the column.",
    )
