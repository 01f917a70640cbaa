"""The column to predict, and whether it holds amounts or labels."""

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import MAX_CLASSES
from gdtui.inputs.tables.cells import folded, quoted
from gdtui.inputs.tables.column import FEW_VALUES, Column
from gdtui.inputs.tables.defaults import are_years, is_identifier, why_left_out
from gdtui.inputs.tables.encoding import Rows, missing
from gdtui.inputs.tables.faults import check_labels, check_numbers
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.settings import Settings
from gdtui.settings.parts import model_named

_ANOTHER = "choose another with --y"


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
        if not (self._model and column.numeric):
            return False
        return bool(self._model.reads_as_labels(column.values[~np.isnan(column.values)]))

    def suits(self, column: Column) -> bool:
        if column.empty or is_identifier(column):
            return False
        if not self.as_labels(column):
            return column.numeric and self._predicts(0)
        if not column.has_at_most(FEW_VALUES) or (column.text and why_left_out(column)):
            # Two rows with two labels are the smallest table that there is to classify.
            return self._model is not None and column.has_at_most(2) and self._classes(column) == 2
        classes = self._classes(column)
        return classes > 1 and self._predicts(classes) and not (classes > 2 and are_years(column))

    def default(self, taken: list[Column]) -> Column:
        for column in reversed(self._table.columns):
            if column not in taken and self.suits(column):
                return column
        if not self._predicts(0):
            wanted = "three or more" if self._predicts(3) else "exactly two"
            raise InputError(
                f"--model {self._settings.model} predicts a column with {wanted} labels, and "
                "there is none to use. Name one with --y, or leave out --model."
            )
        raise InputError("No column is left to predict. Choose one with --y.")

    def gaps(self, column: Column) -> Rows:
        """The rows that lack a target, once the column is known to be sound."""
        if not self.as_labels(column):
            culprit = "--loss" if self._settings.loss else "--model"
            check_numbers(self._table, column, f"leave out {culprit}" if column.text else _ANOTHER)
            return missing(column, as_labels=False)
        if not column.text:
            check_numbers(self._table, column, _ANOTHER)
        check_labels(column, _ANOTHER, MAX_CLASSES)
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
