"""The rows that a label or an empty row sets apart from the others."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gdtui.inputs.tables.cells import Kind
from gdtui.inputs.tables.column import Column

Rows = NDArray[np.bool_]
Marks = tuple[Rows, Rows]  # the rows set apart at all, and clearly

_SHORT_BLOCK = 3  # rows, such as a total and an average below an empty row


def set_apart(columns: Sequence[Column], breaks: Sequence[int], rows: int) -> Marks:
    """`breaks` are the rows that follow an empty one."""
    marked, clear = np.zeros(rows, bool), np.zeros(rows, bool)
    for somehow, clearly in _marks(columns, breaks, rows):
        marked |= somehow | clearly
        if 2 * np.count_nonzero(clearly) <= rows:
            clear |= clearly
    return marked, clear


def _marks(columns: Sequence[Column], breaks: Sequence[int], rows: int) -> Iterator[Marks]:
    if len(breaks):
        yield _by_empty_rows(np.array(breaks), rows)
    # A label comes before its row's numbers. A word after one of them is more likely a slip.
    no_number_yet = np.ones(rows, bool)
    for column in columns:
        if column.numeric and column.numbers == rows:
            no_number_yet[:] = False
        elif column.numeric:
            no_number_yet &= (gaps := np.isnan(column.values))
            yield gaps, column.strays() & no_number_yet
    # After its own label, a summary has none of the labels that many rows share.
    is_ordinary = np.zeros(rows, bool)
    for column in reversed([each for each in columns if each.words and not each.numeric]):
        is_name, is_odd = _by_labels(column)
        yield is_name & ~is_ordinary, is_odd & ~is_ordinary
        is_ordinary |= ~is_name & (column.codes >= Kind.WORD)


def _by_empty_rows(breaks: NDArray[np.intp], rows: int) -> Marks:
    beside = np.zeros(rows, bool)
    beside[breaks] = beside[breaks - 1] = True
    lengths = np.diff(breaks, prepend=0, append=rows)
    is_short = lengths <= _SHORT_BLOCK
    is_short[0] = False
    return beside, np.repeat(is_short, lengths)


def _by_labels(column: Column) -> Marks:
    """Any name may be a summary's. One that is unlike most of the others clearly is set apart."""
    codes = column.codes
    counts = np.bincount(codes, minlength=Column.OTHER_WORDS + 1)
    # The label of a group runs on from row to row. A grand total may repeat a subtotal's.
    is_name = np.ones(len(counts), bool)
    is_name[codes[:-2][codes[:-2] == codes[1:-1]]] = False
    is_name[codes[0]] = counts[codes[0]] == 1
    is_name[Column.OTHER_WORDS] = True

    shapes = {code: _shape(text) for code, text in column.examples.items() if code >= Kind.WORD}
    rows_of_shape = Counter[int]()
    for code, shape in shapes.items():
        rows_of_shape[shape] += counts[code]
    usual, rows = rows_of_shape.most_common(1)[0]
    most = len(codes) / 2
    among_groups, among_names = counts[~is_name].sum() > most, (counts == 1).sum() > most
    is_odd = np.zeros(len(counts), bool)
    for code, shape in shapes.items():
        repeats_alone = among_names and counts[code] > 1
        is_odd[code] = among_groups or repeats_alone or (rows > most and shape != usual)
    is_odd[Column.OTHER_WORDS] = False
    return is_name[codes], (is_name & is_odd)[codes]


def _shape(label: str) -> int:
    """The same for dates or codes such as S12, and for labels of one length, such as Jan, Feb."""
    return 0 if any(map(str.isdigit, label)) else len(label)
