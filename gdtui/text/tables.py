"""Tables that fold to fit, and never clip."""

from collections.abc import Sequence
from itertools import zip_longest

from gdtui.text.lines import Line, longest_word, merged, width_of, wrap
from gdtui.text.safe import shown

_GAP = 2
# Longer than any number that a lesson quotes. A word past this may be split to keep the grid.
_LONG_WORD = 16
_LONG_LABEL = 80


def table(head: list[Line], body: list[list[Line]], aligns: list[str], width: int) -> list[Line]:
    """`aligns` holds "right", "center", or anything else for left."""
    columns = list(zip(head, *body, strict=True))
    widths = _widths(columns, width - _GAP * (len(columns) - 1))
    if widths is None:
        return _records(head, body, width)
    rule: Line = [((" " * _GAP).join(shown("─") * size for size in widths), "dim")]
    lines = [*_row(head, widths, aligns), rule] if any(head) else []
    rows = [_row(row, widths, aligns) for row in body]
    folded = any(len(row) > 1 for row in rows)
    for index, row in enumerate(rows):
        lines += [[], *row] if folded and index else row
    return lines


def _widths(columns: Sequence[Sequence[Line]], room: int) -> list[int] | None:
    """Each column gets its longest word; what is left goes to the narrowest first."""
    wanted = [max(2, *map(width_of, column)) for column in columns]
    if sum(wanted) <= room:
        return wanted
    widths = [min(max(2, *map(longest_word, column)), _LONG_WORD) for column in columns]
    if sum(widths) > room:
        return None
    for _ in range(room - sum(widths)):
        short = [index for index, size in enumerate(widths) if size < wanted[index]]
        widths[min(short, key=widths.__getitem__)] += 1
    return widths


def _row(cells: list[Line], widths: list[int], aligns: list[str]) -> list[Line]:
    lines: list[Line] = []
    for parts in zip_longest(*map(wrap, cells, widths)):
        line: Line = []
        owed = 0
        for part, size, align in zip(parts, widths, aligns, strict=True):
            spare = size - width_of(part or [])
            before = {"right": spare, "center": spare // 2}.get(align, 0)
            owed += before
            if part:
                line += [(" " * owed, ""), *part] if owed else part
                owed = 0
            owed += spare - before + _GAP
        lines.append(merged(line))
    return lines


def _records(head: list[Line], body: list[list[Line]], width: int) -> list[Line]:
    """With no room for a grid, each row becomes a list of 'heading: value'."""
    labels = [[*label, (": ", "")] if label else [] for label in head]
    if not body or max(map(width_of, head)) > _LONG_LABEL:
        labels, body = [[] for _ in head], [head, *body]
    lines: list[Line] = []
    for row in filter(any, body):
        lines += [[]] if lines else []
        for label, cell in zip(labels, row, strict=True):
            lines += wrap(label + cell, width, hanging=2) if cell else []
    return lines
