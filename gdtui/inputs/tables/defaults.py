"""Which columns are used when --x and --y do not say."""

import re

import numpy as np

from gdtui.common.errors import InputError
from gdtui.inputs.tables.cells import quoted
from gdtui.inputs.tables.column import FEW_VALUES, Column
from gdtui.inputs.tables.encoding import Rows
from gdtui.inputs.tables.table import Table

_NO_HEADING = re.compile(r"|unnamed: ?\d+(\.\d+)?", re.IGNORECASE)
_IDENTIFIER_HEADING = re.compile(
    r"""\#|№|id|idx|index|level_0|row|obs|no\.?|nr\.?|row[ _.]?names?
    |(row|s|sl|sr|id|serial|roll|record|sample|case|user|customer|passenger|patient|student
        |employee|order|product|item|subject|participant)\.?[ _.]?(id|no\.?|nr\.?|num|number)
    |.+[ _.-]id|id[ _.-].+|.*(序号|编号|学号)|(?-i:.*[a-z]I[dD])""",
    re.IGNORECASE | re.VERBOSE,
)


def are_years(column: Column) -> bool:
    return column.numeric and bool(
        1800 <= np.nanmin(column.values) <= np.nanmax(column.values) <= 2100
    )


def is_identifier(column: Column) -> bool:
    """Whole numbers, nearly all different, under a heading that is empty or reads as an id."""
    if column.heading is None or column.words or column.numbers < 2:
        return False
    unnamed = _NO_HEADING.fullmatch(column.heading) and not are_years(column)
    if not (unnamed or _IDENTIFIER_HEADING.fullmatch(column.heading)):
        return False
    values = np.sort(column.values)[: column.numbers]  # gaps sort last
    repeats = np.count_nonzero(values[1:] == values[:-1])
    return bool(repeats <= max(len(values) // 10, len(values) > 4) and (values % 1 == 0).all())


def why_left_out(column: Column) -> str:
    """'' for a column that is a feature by default."""
    if column.empty:
        return "empty"
    if not column.text:
        return "an identifier" if is_identifier(column) else "constant" if column.constant else ""
    if not column.has_at_most(FEW_VALUES):
        return f"text with over {FEW_VALUES} values"
    counts = column.categories.counts
    if len(counts) == 1:
        return "constant"
    return "text that differs in every row" if counts.max() == 1 else ""


def too_empty(gaps: dict[Column, Rows], with_target: Rows) -> list[Column]:
    """The emptiest features, as many as must go for half of the rows to be complete."""
    rows = np.count_nonzero(with_target)
    fullest_first = sorted(gaps, key=lambda column: np.count_nonzero(gaps[column] & with_target))
    complete = with_target
    for at, column in enumerate(fullest_first):
        complete = complete & ~gaps[column]
        if 2 * np.count_nonzero(complete) < rows:
            return fullest_first[at:]
    return []


def default_features(
    table: Table, target: Column, others: list[Column], intercept: bool
) -> list[Column]:
    """Without an intercept, a constant column is the user's own, such as a column of ones."""
    constants = (c for c in others if c.numeric and c.constant and np.nanmax(np.abs(c.values)))
    own = None if intercept else next(constants, None)
    if features := [column for column in others if column is own or not why_left_out(column)]:
        return features
    if table.rows == 1:
        raise InputError("There is only one row, so no column varies. Add more rows.")
    named = [column for column in others if column.heading or not column.empty]
    reasons = [f"{quoted(column.name)} is {why_left_out(column)}" for column in named]
    because = f": {'; '.join(reasons[:3])}" if reasons else ""
    advice = ", or name one with --x" if any(not column.empty for column in others) else ""
    raise InputError(
        f"There is no feature to predict {quoted(target.name)} from{because}. "
        f"Add a column of numbers that vary{advice}."
    )
