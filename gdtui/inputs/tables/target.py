"""The column to predict, and whether it holds amounts or labels."""

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import MAX_CLASSES
from gdtui.inputs.tables.cells import folded, quoted
from gdtui.inputs.tables.column import FEW_VALUES, Column
from gdtui.inputs.tables.defaults import are_years, is_identifier
from gdtui.inputs.tables.encoding import Rows, missing
from gdtui.inputs.tables.faults import check_labels, check_numbers
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.settings import Settings
from gdtui.settings.parts import model_named

_ANOTHER = "choose another with --y"
_HEADINGS = ("y", "label", "target", "class", "outcome")
_ROWS_FOR_A_CODE = 10  # on average, before the numbers under a heading such as target are classes
_UNEVEN = 4  # the commonest over the rarest; counts and scores thin out more than classes do


def _are_codes(column: Column) -> bool:
    """Whether its heading and its few whole numbers show that they stand for classes."""
    heading = folded(column.heading or "")
    if heading not in _HEADINGS or heading == "y" or not column.has_at_most(FEW_VALUES):
        return False
    labels, _, counts = column.categories
    if len(labels) < 2 or not all(label.lstrip("-").isdecimal() for label in labels):
        return False
    if heading in ("label", "class"):
        return bool(counts.mean() >= 2)
    in_order = labels[0] in ("0", "1") and int(labels[-1]) - int(labels[0]) == len(labels) - 1
    even = counts.max() <= _UNEVEN * counts.min()
    return bool(in_order and even and counts.mean() >= _ROWS_FOR_A_CODE)


def _are_names(column: Column) -> bool:
    """Whether its labels name the rows, and are not classes."""
    counts = column.categories.counts
    return bool(counts.max() == 1 or (len(counts) > FEW_VALUES and counts.mean() < 2))


def is_half_full(column: Column) -> bool:
    return 2 * (column.numbers + column.words) >= len(column.codes)


def _look_like_classes(column: Column) -> bool:
    if not column.numeric or column.words:
        return False
    return (column.has_at_most(2) and column.categories.labels == ("0", "1")) or _are_codes(column)


class Targets:
    """What the settings ask of a target. With no model, the target will choose one."""

    def __init__(self, table: Table, settings: Settings) -> None:
        self._table, self._settings = table, settings
        self._model = model_named(settings.model) if settings.model else None

    def _predicts(self, classes: int) -> bool:
        """0 classes is a number."""
        if self._model:
            return bool(self._model.predicts(classes))
        return not (classes and self._settings.loss)

    def as_labels(self, column: Column) -> bool:
        if column.text and (not column.numeric or column.has_at_most(FEW_VALUES)):
            return self._predicts(2) or self._predicts(3)
        if self.left_to_the_method(column):
            return self._settings.method != "lstsq"
        if not (self._model and column.numeric):
            return False
        if self._predicts(3) and not self._settings.loss and _are_codes(column):
            return True
        return bool(self._model.reads_as_labels(column.values[~np.isnan(column.values)]))

    def left_to_the_method(self, column: Column) -> bool:
        """Numbers that look like classes are classes, unless the method can only fit a line."""
        is_settled = self._model or self._settings.loss or column.text
        return not is_settled and _look_like_classes(column)

    def suits(self, column: Column, most_labels: int = FEW_VALUES) -> bool:
        if column.empty or is_identifier(column) or (column.constant and self._table.rows > 1):
            return False
        if not self.as_labels(column):
            return column.numeric and self._predicts(0)
        if not column.has_at_most(most_labels) or (column.text and _are_names(column)):
            # Two rows with two labels are the smallest table that there is to classify.
            return self._model is not None and column.has_at_most(2) and self._classes(column) == 2
        classes = self._classes(column)
        return classes > 1 and self._predicts(classes) and not (classes > 2 and are_years(column))

    def default(self, taken: list[Column]) -> Column:
        free = [column for column in self._table.columns if column not in taken]
        headed = [column for column in free if folded(column.heading or "") in _HEADINGS]
        if len(headed) == 1 and self.suits(headed[0], MAX_CLASSES):
            return headed[0]
        free.sort(key=is_half_full)  # a column that is mostly empty is the last resort
        for column in reversed(free):
            if self.suits(column):
                return column
        if not self._predicts(0):
            wanted = "three or more" if self._predicts(3) else "exactly two"
            raise InputError(
                f"--model {self._settings.model} predicts a column with {wanted} labels, and "
                "there is none to use. Name one with --y, or leave out --model."
            )
        raise InputError("No column that varies is left to predict. Choose one with --y.")

    def gaps(self, column: Column) -> Rows:
        """The rows that lack a target, once the column is known to be sound."""
        if not self.as_labels(column):
            culprit = "--loss" if self._settings.loss else "--model"
            check_numbers(self._table, column, f"leave out {culprit}" if column.text else _ANOTHER)
            return missing(column, as_labels=False)
        if not column.text:
            check_numbers(self._table, column, _ANOTHER)
        check_labels(self._table, column, _ANOTHER, MAX_CLASSES)
        labels, codes, _ = column.categories
        gaps = np.isin(codes, [-1, *self._gap_codes(column)])
        if slips := self._slips(column):
            row = int(np.isin(codes, slips).argmax())
            usual = [label for code, label in enumerate(labels) if code not in slips]
            keep = "" if self._model else ", give --model softmax if it is a label of its own"
            raise InputError(
                f"Line {self._table.line_of(row)} has {quoted(labels[codes[row]])} in column "
                f"{quoted(column.name)}, whose labels are otherwise {listed(usual)}. "
                f"Correct it{keep}, or {_ANOTHER}."
            )
        return gaps

    def _classes(self, column: Column) -> int:
        """Less any slips, which must be reported and not make another column the target."""
        return len(column.categories.labels) - len(self._slips(column) + self._gap_codes(column))

    def _gap_codes(self, column: Column) -> list[int]:
        """Beside two other labels, None is a missing one for a model that takes only two."""
        labels = column.categories.labels
        if len(labels) != 3 or self._predicts(3):
            return []
        return [code for code, label in enumerate(labels) if folded(label) == "none"]

    def _slips(self, column: Column) -> list[int]:
        """The codes of rare labels that are likely to be typing mistakes."""
        counts = column.categories.counts
        order = np.argsort(-counts, kind="stable").tolist()
        order = [code for code in order if code not in self._gap_codes(column)]
        few = max(1, 0.01 * counts.sum())
        if not self._predicts(3):
            strays = counts[order[2:]].sum()
            return order[2:] if strays and counts[order[1]] > strays <= few else []
        return [] if self._model else column.categories.misspelt()
