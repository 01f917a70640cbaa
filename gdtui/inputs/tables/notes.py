"""Saying what was used, what was dropped, and how it was read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import Kind, quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.defaults import why_left_out
from gdtui.inputs.tables.encoding import Encoding, Rows
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.inputs.tables.target import is_half_full
from gdtui.settings import Settings
from gdtui.text import count

_SLIPS = 5  # a spelling that more rows have is meant

_MOST_SUMMARIES_NAMED = 12


def on_fit(encoding: Encoding, training: Rows) -> Iterator[str]:
    labels, coding = encoding.target.labels or (), ""
    if len(labels) == 2 and labels != ("0", "1"):
        coding = f" ({quoted(labels[1])} is 1, {quoted(labels[0])} is 0)"
    elif labels and len(labels) != 2:
        coding = f" ({count(len(labels), 'label')}: {listed(labels, 4)})"
    names = listed([feature.name for feature in encoding.features])
    rows = count(int(np.count_nonzero(training)), "row")
    yield f"Predicting {quoted(encoding.target.name)}{coding} from {names}, with {rows}."
    if firsts := [f"{each.name}={each.labels[0]}" for each in encoding.features if each.labels]:
        yield f"Text became a 0/1 feature for each value, measured against {listed(firsts, 4)}."


def on_held_out(table: Table, held: Rows, unseen: Rows, by_class: bool) -> Iterator[str]:
    if not held.any():
        raise InputError(
            "Every held-out row has a text value that no training row has. "
            "Leave that column out with --drop or --x, or use more rows."
        )
    chosen = "at random within each class" if by_class else "at random"
    yield f"Held out {count(int(np.count_nonzero(held)), 'row')}, chosen {chosen}."
    if unseen.any():
        rows, lines = rows_and_lines(table, unseen)
        yield f"Could not test on {rows} with a text value that no training row has ({lines})."


def _lines(numbers: Sequence[int], total: int, most: int = 3) -> str:
    shown = ", ".join(map(str, numbers[:most]))
    return f"line {shown}" if total == 1 else f"lines {shown}{', …' if total > most else ''}"


def rows_and_lines(table: Table, chosen: Rows) -> tuple[str, str]:
    rows = np.flatnonzero(chosen)
    return count(len(rows), "row"), _lines([table.line_of(int(row)) for row in rows[:3]], len(rows))


def on_dropped(table: Table, dropped: Rows) -> Iterator[str]:
    if dropped.any():
        rows, lines = rows_and_lines(table, dropped)
        yield f"Dropped {rows} with a missing value ({lines})."


def on_left_out(table: Table, columns: Sequence[Column]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for column in columns:
        reason = why_left_out(column)
        if reason and column.words and column.numbers:
            row, word = column.first_word()
            reason = f"text among numbers, such as {quoted(word)} on line {table.line_of(row)}"
        if reason and (column.heading or not column.empty):
            by_reason[reason].append(column.name)
    parts = [f"{listed(names, 4)} ({reason})" for reason, names in by_reason.items()]
    if parts:
        yield f"Left out {'; '.join(parts[:6])}{'; and more' if parts[6:] else ''}."


def on_sparse(columns: Sequence[Column]) -> Iterator[str]:
    if columns:
        names = listed([column.name for column in reversed(columns)], 12)
        yield f"Left out {names}, because over half of the rows would be lost to missing values."


def on_default_target(table: Table, target: Column) -> Iterator[str]:
    last = table.columns[-1]
    if last is not target and last.heading and not (last.empty or is_half_full(last)):
        yield f"The last column, {quoted(last.name)}, is mostly empty. To predict it, use --y."


def on_slips(table: Table, features: Sequence[Column]) -> Iterator[str]:
    for column in (each for each in features if each.text):
        labels, codes, counts = column.categories
        for code in [code for code in column.categories.misspelt() if counts[code] <= _SLIPS][:1]:
            yield (
                f"Line {table.line_of(int((codes == code).argmax()))} has {quoted(labels[code])} "
                f"in {quoted(column.name)}. It counts as a value of its own, but may be misspelt."
            )


def on_target(target: Column, encoding: Encoding, settings: Settings) -> Iterator[str]:
    if len(encoding.target.labels or ()) > 2 and not (target.text or settings.model):
        yield (
            f"Took the numbers in {quoted(target.name)} for classes. "
            "If they are amounts, add --model linear."
        )
    if encoding.target.labels or not target.has_at_most(2) or target.constant:
        return
    if target.numbers > 4 and not (settings.model or settings.loss):
        yield f"{quoted(target.name)} looks like two classes. To classify, add --model logistic."


def on_reading(table: Table, used: Sequence[Column]) -> Iterator[str]:
    yield from _file(table)
    yield from _numbers([column for column in used if not column.text])


def _file(table: Table) -> Iterator[str]:
    if table.sheet:
        yield f"Read the sheet {quoted(table.sheet)}; --sheet chooses another."
    garbled = any("\ufffd" in column.name for column in table.columns)
    if garbled or not table.encoding.lower().startswith("utf"):
        yield f"Read the text as {table.encoding}; if names look wrong, set --encoding."
    if table.layout.header is None:
        yield "Found no header, so the columns are named by position."
    if table.remarks:
        lines = _lines(table.remarks, len(table.remarks))
        yield f"Skipped what is not a row of data: a title, comment or footer ({lines})."
    if table.summaries:
        rows = count(len(table.summaries), "row")
        lines = _lines(table.summaries, len(table.summaries), _MOST_SUMMARIES_NAMED)
        yield f"Skipped {rows} of totals or averages, or similar statistics ({lines})."
    if table.layout.beside:
        yield f"Skipped the cells beside the table, to the right of {quoted(table.names[-1])}."
    if table.short:
        lines = _lines(table.short, len(table.short))
        yield f"Took the last values as missing where a row ends early ({lines})."


def _numbers(used: Sequence[Column]) -> Iterator[str]:
    if with_commas := [column.name for column in used if column.has(Kind.COMMA)]:
        yield f"Read decimal commas in {listed(with_commas)}."
    if accounts := [column.name for column in used if column.accounting]:
        yield f"Read brackets as negative, and a dash as 0, in {listed(accounts)}."
    readings = [column.reading for column in used if column.reading]
    yield from readings[-5:]
    if readings[:-5]:
        yield f"Read {count(len(readings) - 5, 'more column')} by the same rules."
    for unit in sorted({unit for column in used for unit in column.units} - {""}):
        names = listed([column.name for column in used if unit in column.units])
        yield f"Ignored the {unit} sign in {names}."
