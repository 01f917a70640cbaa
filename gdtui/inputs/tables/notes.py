"""Saying what was used, what was dropped, and how it was read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gdtui.inputs.tables.cells import Kind, quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.text import count

_GLANCE = 1_000  # rows


def why_not_a_feature(column: Column) -> str:
    """'' for a column that is a feature by default."""
    if column.empty:
        return "empty"
    if not column.numeric:
        return "text"
    if column.is_row_label:
        return "a row label"
    return "constant" if column.constant else ""


def describe(
    table: Table,
    features: Sequence[Column],
    target: Column,
    labels: tuple[str, str] | None,
    not_named: Sequence[Column],
    dropped: NDArray[np.bool_],
) -> tuple[str, ...]:
    coding = f" ({quoted(labels[1])} is 1, {quoted(labels[0])} is 0)" if labels else ""
    names = listed([column.name for column in features])
    rows = count(table.rows - int(np.count_nonzero(dropped)), "row")
    return (
        f"Predicting {quoted(target.name)}{coding} from {names}, with {rows}.",
        *_dropped(table, dropped),
        *_left_out(table, not_named),
        *_doubts(features if not_named else (), target, labels),
        *_file(table),
        *_numbers([*features, target]),
    )


def _lines(numbers: Sequence[int], total: int) -> str:
    shown = ", ".join(map(str, numbers[:3]))
    return f"line {shown}" if total == 1 else f"lines {shown}{', …' if total > 3 else ''}"


def _dropped(table: Table, dropped: NDArray[np.bool_]) -> Iterator[str]:
    if len(rows := np.flatnonzero(dropped)):
        lines = _lines([table.line_of(int(row)) for row in rows[:3]], len(rows))
        yield f"Dropped {count(len(rows), 'row')} with a missing value ({lines})."


def _left_out(table: Table, columns: Sequence[Column]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for column in columns:
        reason = why_not_a_feature(column)
        if reason == "text" and column.numbers:
            row, word = column.first_word()
            reason = f"mostly text, such as {quoted(word)} on line {table.line_of(row)}"
        if reason and (column.heading or not column.empty):
            by_reason[reason].append(column.name)
    parts = [f"{listed(names, 4)} ({reason})" for reason, names in by_reason.items()]
    if parts:
        yield f"Left out {'; '.join(parts[:6])}{'; and more' if parts[6:] else ''}."


def _doubts(
    defaults: Sequence[Column], target: Column, labels: tuple[str, str] | None
) -> Iterator[str]:
    for column in defaults:
        if column.is_headed_as_a_label and (column.values == column.values.round()).all():
            yield (
                f"{quoted(column.name)} is used, as it does not count up by one. If it only "
                "numbers the rows, name the real features with --x."
            )
    first = target.values[:_GLANCE]
    if not labels and len(first) > 4 and set(first.tolist()) == {0, 1}:
        yield f"{quoted(target.name)} looks like two classes. To classify, add --model logistic."


def _file(table: Table) -> Iterator[str]:
    garbled = any("\ufffd" in column.name for column in table.columns)
    if garbled or not table.encoding.lower().startswith("utf"):
        yield f"Read the text as {table.encoding}; if names look wrong, set --encoding."
    if table.layout.header is None:
        yield "Found no header, so the columns are named by position."
    if table.remarks:
        lines = _lines(table.remarks, len(table.remarks))
        yield f"Skipped what is not a row of data: a title, comment or total ({lines})."
    if table.short:
        lines = _lines(table.short, len(table.short))
        yield f"Took the last values as missing where a row ends early ({lines})."


def _numbers(used: Sequence[Column]) -> Iterator[str]:
    if with_commas := [column.name for column in used if column.has(Kind.COMMA)]:
        yield f"Read decimal commas in {listed(with_commas)}."
    readings = [column.reading for column in used if column.reading]
    yield from readings[-5:]
    if readings[:-5]:
        yield f"Read {count(len(readings) - 5, 'more column')} by the same rules."
    for unit in sorted({unit for column in used for unit in column.units} - {""}):
        names = listed([column.name for column in used if unit in column.units])
        yield f"Ignored the {unit} sign in {names}."
