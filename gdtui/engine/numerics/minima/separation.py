"""Groups of rows whose loss falls for ever as one weight grows, so that a fit has no minimum."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gdtui.engine.core.arrays import Mask, Vector
from gdtui.engine.core.losses.loss import Loss
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.text import exact

FAR = 30  # a score at which the slope of a fading loss has not yet rounded to 0


class SeparatingValue(NamedTuple):
    value: str  # such as island=Dream
    rows: int
    target: str  # what all of these rows have; or if they differ, a class that none of them has
    shared: bool


def endless_score(loss: Loss, y: Vector) -> int | None:
    """A score that lowers these rows' losses for ever as it rises, or as it falls."""
    targets = loss.targets(np.unique_counts(y).values)  # np.unique is slow to import
    for output in range(loss.outputs):
        for sign in (-1, 1):
            change = np.zeros((loss.outputs, len(targets)))
            change[output] = sign
            # A hinge is harmless too, but it reaches its lowest value.
            if (
                loss.margins(change, targets).min() >= 0
                and loss.of_rows(FAR * change, targets)[1].any()
            ):
                return output
    return None


def separating_values(fit: DataFit) -> list[SeparatingValue]:
    """Those with the fewest rows come first."""
    found, labels = [], fit.data.labels
    for value, rows in _values(fit):
        y = fit.data.target[rows]
        if len(y) and (output := endless_score(fit.model.loss, y)) is not None:
            shared = bool(y.min() == y.max())
            target = labels[int(y[0]) if shared else output] if labels else exact(float(y[0]))
            found.append(SeparatingValue(value, len(y), target, shared))
    return sorted(found, key=lambda each: (not each.shared, each.rows))


def _values(fit: DataFit) -> Iterator[tuple[str, Mask]]:
    """Each value whose rows' scores can move while no other row's does."""
    data = fit.data
    groups = np.array(data.groups or [0] * len(data.feature_names))
    for name, group, column in zip(data.feature_names, groups, data.features.T, strict=True):
        low, high = column.min(), column.max()
        if group:
            yield name, column == 1
        elif ((column == low) | (column == high)).all():
            for value, other in ((high, low), (low, high)):
                if value != other and (fit.intercept or other == 0):
                    yield f"{name}={exact(float(value))}", column == value
    for group, name in data.first_values if fit.intercept else ():
        yield name, data.features[:, groups == group].sum(axis=1) == 0
