"""How columns become the numbers of a fit. It is learned from the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Data, Vector
from gdtui.inputs.tables.cells import label_key, quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table

Rows = NDArray[np.bool_]


@dataclass(frozen=True)
class Variable:
    """A column in use: numbers, or one of `labels`."""

    name: str
    labels: tuple[str, ...] | None = None

    @property
    def feature_names(self) -> list[str]:
        """Text is one 0/1 feature for each label but the first."""
        if self.labels is None:
            return [self.name]
        return [f"{self.name}={label}" for label in self.labels[1:]]

    def code_of(self, label: str) -> int:
        """-1 for a label that is not one of these."""
        return self._codes.get(label_key(label), -1)

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {label_key(label): code for code, label in enumerate(self.labels or ())}

    def codes(self, column: Column) -> NDArray[np.int32]:
        """For each row; -1 where the label is missing or is not one of these."""
        own = column.categories
        if own.labels == self.labels:
            return own.codes
        return np.array([*map(self.code_of, own.labels), -1], np.int32)[own.codes]

    def unseen(self, label: str) -> str:
        return (
            f"{quoted(label)} in column {quoted(self.name)}, which no training row has. "
            f"The fit knows only {listed(self.labels or (), 12)}."
        )


def learn(column: Column, as_labels: bool, training: Rows) -> Variable:
    if not as_labels:
        return Variable(column.name)
    labels, codes, _ = column.categories
    if not training.all():
        labels = tuple(compress(labels, np.bincount(codes[training], minlength=len(labels))))
    return Variable(column.name, labels)


def missing(column: Column, as_labels: bool) -> Rows:
    if as_labels:
        return column.categories.codes < 0
    return np.isnan(column.values) if column.numbers else np.ones(len(column.codes), bool)


@dataclass(frozen=True)
class Encoding:
    features: tuple[Variable, ...]
    target: Variable

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for feature in self.features for name in feature.feature_names)

    @property
    def groups(self) -> tuple[int, ...]:
        """For each feature: 0 for a number, else a number shared by those of one text column."""
        pairs = enumerate(self.features, 1)
        return tuple(at if each.labels else 0 for at, each in pairs for _ in each.feature_names)

    def matrix(
        self, table: Table, columns: Sequence[Column], rows: Rows, last_use: bool = False
    ) -> Vector:
        """`columns` are the table's own for each of the features."""
        pairs = list(zip(self.features, columns, strict=True))
        count, widths = int(np.count_nonzero(rows)), [len(f.feature_names) for f in self.features]
        # 0/1 features may stay in the table only where they hide no numbers and never change.
        own = all(
            f.labels is None or (not c.numbers and f.labels == c.categories.labels)
            for f, c in pairs
        )
        matrix = table.room_for(columns, widths) if own and count == table.rows else None
        in_place = matrix is not None
        if matrix is None and all(feature.labels is None for feature in self.features):
            matrix = table.packing_room(columns, count, last_use)
        elif matrix is None:
            matrix = np.empty((sum(widths), count))
        chosen, free = slice(None) if count == table.rows else rows, iter(matrix)
        for feature, column in pairs:
            if feature.labels is None:
                values = next(free)
                if not in_place:
                    values[:] = column.values[chosen]
                continue
            codes = feature.codes(column)[chosen]
            for code in range(1, len(feature.labels)):
                np.equal(codes, code, out=next(free))
        return matrix.T

    def data(
        self, table: Table, columns: Sequence[Column], rows: Rows, last_use: bool = False
    ) -> Data:
        """`columns` are those of the features, and then the target's."""
        *features, target = columns
        every = target.values if self.target.labels is None else self.target.codes(target)
        y = np.asarray(every if rows.all() and not table.huge else every[rows], dtype=float)
        x = self.matrix(table, features, rows, last_use)
        y = y.view()
        # The table may serve another choice of columns later.
        x.flags.writeable = y.flags.writeable = False
        texts = enumerate(self.features, 1)
        firsts = tuple((at, f"{each.name}={each.labels[0]}") for at, each in texts if each.labels)
        variable = self.target
        return Data(x, self.feature_names, y, variable.name, variable.labels, self.groups, firsts)
