"""Features that are the target in another form. They make a perfect fit that predicts nothing."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gdtui.engine import Vector, quiet
from gdtui.inputs.tables.cells import quoted
from gdtui.inputs.tables.column import Column
from gdtui.inputs.tables.encoding import Encoding, Rows, Variable
from gdtui.inputs.tables.names import listed

Chosen = NDArray[np.intp] | Rows

_GLANCE = 500  # rows
_AGREE_BY_CHANCE = 3  # rows
_MOST_TOGETHER = 100  # features; of more, those most like the target are tried
_MOST_TRIES = 10
_NO_ERROR, _NO_WEIGHT = 1e-6, 1e-5  # of the target's spread; a file rounds its numbers


def on_exact_fit(
    columns: Sequence[Column], encoding: Encoding, training: Rows, by_default: bool
) -> Iterator[str]:
    """`columns` are those of the features, and then the target's."""
    *features, target = columns
    step = 1 + int(np.count_nonzero(training)) // _GLANCE
    few = step * np.flatnonzero(training[::step])
    if len(few) <= _AGREE_BY_CHANCE:
        return
    pairs = list(zip(encoding.features, features, strict=True))
    if encoding.target.labels:
        found = _same_classes(pairs, target.categories.codes, few, training)
    else:
        found = _adding_up(pairs, target.values, few, training)
    if not found:
        return
    names, name = listed(found, 12), quoted(target.name)
    if len(found) == 1 or encoding.target.labels:
        yield f"{names} reproduces {name} exactly, so the fit may say nothing new."
    else:
        yield f"{names} together reproduce {name} exactly, so the fit may say nothing new."
    if by_default:
        yield "If a feature is only another form or a part of the target, leave it out with --drop."


def _same_classes(
    features: list[tuple[Variable, Column]], y: NDArray[np.int32], few: Chosen, every: Chosen
) -> list[str]:
    def pairs_off(variable: Variable, column: Column, rows: Chosen) -> bool:
        """Whether each value goes with one class, and not for want of repeats."""
        x = (column.categories.codes if variable.labels else column.values)[rows]
        if ((x == x[0]) != (y[rows] == y[rows][0])).any():
            return False
        _, first, places = np.unique(x, return_index=True, return_inverse=True)
        partners = y[rows][first]
        distinct = len(set(partners.tolist())) == len(first)
        return 1 < len(first) <= len(x) / 2 and distinct and (partners[places] == y[rows]).all()

    return [pair[0].name for pair in features if pairs_off(*pair, few) and pairs_off(*pair, every)]


@quiet
def _adding_up(
    features: list[tuple[Variable, Column]], target: Vector, few: Chosen, every: Rows
) -> list[str]:
    """The features whose weighted sum is the target. The weights come from a few of the rows."""
    # A text column gives a term for each value but the first.
    terms = [
        (variable, column, code)
        for variable, column in features
        for code in (range(1, len(variable.labels)) if variable.labels else [0])
    ]

    def values(at: int, rows: Chosen) -> Vector:
        variable, column, code = terms[at]
        return (variable.codes(column)[rows] == code) * 1.0 if code else column.values[rows]

    if len(features) == 1 and not features[0][0].labels:
        # With one feature, a perfect line is the answer that a textbook's table is meant to have.
        return [features[0][0].name] if (values(0, every) == target[every]).all() else []

    rows = few
    for _ in range(_MOST_TRIES):
        sample = np.array([*(values(at, rows) for at in range(len(terms))), target[rows]])
        if not (used := _weights(sample)):
            return []
        rest = target[every] - sum(weight * values(at, every) for at, weight in used.items())
        errors = np.abs(rest - rest[0])
        if errors.max() <= _NO_WEIGHT * sample[-1].std():
            return list(dict.fromkeys(terms[at][0].name for at in sorted(used)))
        # Features that only move together in the sample are told apart by the rows that it missed.
        rows = np.append(rows, np.flatnonzero(every)[errors.argmax()])
    return []


def _weights(sample: Vector) -> dict[int, float]:
    """As few terms as give the last one exactly, up to a constant. Empty, if they cannot."""
    spreads = sample.std(axis=1)
    if not (np.isfinite(spreads).all() and spreads[-1]):
        return {}
    scaled = (sample - sample.mean(axis=1, keepdims=True)) / np.where(spreads, spreads, 1)[:, None]
    x, y = scaled[:-1], scaled[-1]
    # As many features as rows would fit anything.
    tried = np.argsort(-np.abs(x @ y))[: min(_MOST_TOGETHER, (len(y) - 1) // 2)]
    x = x[tried].T
    weights, _, rank, _ = np.linalg.lstsq(x, y)
    if np.abs(x @ weights - y).max() > _NO_ERROR:
        return {}
    # If many sums fit, favouring the terms that already weigh most leads to a short one.
    for _ in range(_MOST_TRIES if rank < len(tried) else 0):
        weights = np.abs(weights) * np.linalg.lstsq(x * np.abs(weights), y)[0]
    used = zip(tried.tolist(), weights, strict=True)
    return {at: w * spreads[-1] / spreads[at] for at, w in used if abs(w) > _NO_WEIGHT}
