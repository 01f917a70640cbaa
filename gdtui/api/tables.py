"""Arrays, lists and frames as the table that the same rows would make in a CSV file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdtui.common.errors import InputError
from gdtui.inputs.examples import Examples
from gdtui.inputs.load import Loaded
from gdtui.inputs.tables.blocks import Block, Cells
from gdtui.inputs.tables.cells import Kind
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.held_out import matched
from gdtui.inputs.tables.layout import Layout
from gdtui.inputs.tables.marks import settle_marks
from gdtui.inputs.tables.names import column_names, listed
from gdtui.inputs.tables.table import Table
from gdtui.text import count

_BLOCK_ROWS = 4_096


class HeldTable(Table):
    huge = False  # A fit uses up a huge table, and this one could not be read again.
    by_position = False  # The columns came without names.
    width_of_x = 0


def table_of(X: Any, y: Any, like: HeldTable | None = None) -> tuple[HeldTable, str | None]:
    """The table and its target's name. Columns with no names take those of the table `like`."""
    names, columns = _columns(X, "X")
    by_position, width = not names, len(columns)
    if like and (by_position or like.by_position):
        names = _by_position(width, like.names[: like.width_of_x])
    names = names or (["x"] if width == 1 else [f"x{at}" for at in range(1, width + 1)])
    if y is not None and not isinstance(y, str):
        own, targets = _columns(y, "y")
        if len(targets) != 1:
            raise InputError(f"y must be one column, and it has {len(targets):,}.")
        # A series that was worked out from a column of X still has that column's name.
        choices = [*(like.names[-1:] if like else own), "y", "target"]
        y = next((name for name in choices if name not in names), "y")
        names, columns = [*names, y], [*columns, *targets]
    table = _table(names, columns)
    table.breaks = _after_empty_rows(table)
    table.skip_summaries(_row_names(X))
    table.by_position, table.width_of_x = by_position, width
    return table, y if len(columns) == width else table.names[-1]


def examples_of(X: Any, loaded: Loaded, like: Table | None) -> Examples:
    """Rows to predict for. Without names, they have the columns of `like`, or just those in use."""
    if not (encoding := loaded.encoding):
        raise InputError("A prediction needs a fit to data, and this run has none.")
    names, columns = _columns(X, "X")
    held = like if isinstance(like, HeldTable) else None
    given = held.names[: held.width_of_x] if held else loaded.features
    if len(columns) == 1 < len(loaded.features) and np.ndim(X) == 1:  # It is a single row.
        names = list(map(str, X.keys())) if hasattr(X, "keys") else []
        columns = [[cell] for cell in columns[0]]
    if not names or (held and held.by_position) or (np.ndim(X) == len(given) == 1):
        in_use = len(columns) == len(loaded.features) != len(given)
        names = _by_position(len(columns), loaded.features if in_use else given)
    table = _table(names, columns)
    used, complete = matched(table, encoding.features)
    return Examples((), lambda: iter(()), (), complete, encoding.matrix(table, used, complete))


def _after_empty_rows(table: Table) -> list[int]:
    empty = np.ones(table.rows, bool)
    for column in table.columns:
        if column.numbers == table.rows:
            return []
        empty &= np.isnan(column.values) if column.numbers else column.codes == Kind.MISSING
    return (np.flatnonzero(empty[:-1] & ~empty[1:]) + 1).tolist()


def _row_names(X: Any) -> list[Column]:
    """A frame's index, if it holds words: `frame.loc["Total"] = frame.sum()` puts one there."""
    index = getattr(X, "index", None)
    if getattr(getattr(index, "dtype", None), "kind", "") != "O":
        return []
    return _table(["index"], [list(map(str, X.index))]).columns


def _by_position(width: int, names: tuple[str, ...]) -> list[str]:
    if width != len(names):
        raise InputError(
            f"X has {count(width, 'column')}, and the fit was given {len(names):,}: "
            f"{listed(names)}."
        )
    return list(names)


def _columns(values: Any, role: str) -> tuple[list[str], list[Any]]:
    """The names, if there are any, and the columns."""
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        pairs = list(values.items())
        columns = [each if np.ndim(each) else [each] for _, each in pairs]
        return [str(name) for name, _ in pairs], columns
    if getattr(values, "ndim", None) == 1 and hasattr(values, "name"):
        return [] if values.name is None else [str(values.name)], [values]
    array = np.atleast_1d(_array(values))
    if not (np.isscalar(values) or isinstance(values, Sequence) or hasattr(values, "__array__")):
        kind = type(values).__name__
        raise InputError(f"{role} must be an array, a list or a pandas object, not a {kind}.")
    if array.dtype.names:
        return list(array.dtype.names), [array[name] for name in array.dtype.names]
    if array.ndim > 2:
        raise InputError(f"{role} must be rows and columns, and it has {array.ndim} dimensions.")
    return [], [array] if array.ndim == 1 else list(array.T)


def _array(values: Any) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    # Left to itself, numpy would make all the cells of a list one type.
    return np.asarray(values, dtype=None if hasattr(values, "dtype") else object)


def _table(names: list[str], given: list[Any]) -> HeldTable:
    arrays = list(map(_array, given))
    if not (arrays and (rows := len(arrays[0]))):
        raise InputError("X is empty. Give a row for each example.")
    distinct, storage = column_names(names, len(names)), np.empty((len(arrays), rows))
    columns = [Column(at, distinct[at], names[at], room) for at, room in enumerate(storage)]
    for column, array, source in zip(columns, arrays, given, strict=True):
        if array.shape != (rows,):
            raise InputError(
                f"'{distinct[0]}' has {count(rows, 'row')} and '{column.name}' has "
                f"{array.size:,}. Give one value for each row."
            )
        if str(getattr(source, "dtype", "")) == "category":
            column.declare(map(str, source.dtype.categories))
    layout = Layout(",", len(names), tuple(names), 2, (), frozenset())
    slots = {column: range(at, at + 1) for at, column in enumerate(columns)}
    table = HeldTable(layout, distinct, columns, storage, slots)
    for first in range(0, rows, _BLOCK_ROWS):
        last = min(first + _BLOCK_ROWS, rows)
        cells = [_cells(array[first:last]) for array in arrays]
        table.add(Block(range(first + layout.first_line, last + layout.first_line), cells))
    for column in columns:
        column.finish(rows, padded=False)
    settle_marks(columns, layout.separator)
    return table


def _cells(array: NDArray[Any]) -> Cells:
    """Numbers stay as they are. Anything else is read as it would be written in a file."""
    if array.dtype.kind in "iuf":
        return array
    cells = (array.astype(str) if array.dtype.kind in "mMS" else array).tolist()
    types = set(map(type, cells))
    if types <= {int, float, np.int64, np.float64}:
        return array.astype(float)
    if any(issubclass(each, list | tuple | np.ndarray) for each in types):
        raise InputError("The rows differ in length. Give each a value for every column.")
    texts = ("" if cell is None else str(cell) for cell in cells)
    return ["" if text == "NaT" else text for text in texts]
