"""The hidden units that cannot learn: dead ones, saturated ones and copies of another."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gdtui.engine.core.arrays import Mask, Vector, quiet

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.data_fit import DataFit

SATURATED = 0.02  # the activation's mean slope over the rows, as a share of its steepest
EQUAL = 1e-6  # the relative difference between two units' weights


@dataclass(frozen=True, eq=False)
class UnitHealth:
    """One entry for each unit of a layer."""

    dead: Mask  # it gives 0 on every row, and no slope flows back through it
    saturated: Mask  # it is on the level ends of its activation for nearly every row
    twin: tuple[int, ...]  # the first unit that has the same weights: itself, if no earlier one has


@quiet
def unit_health(fit: "DataFit", w: Vector) -> list[UnitHealth]:
    """For each hidden layer, over all the training rows."""
    model = fit.model
    if not model.hidden:
        return []
    totals = [np.zeros(units) for units in model.hidden]
    for rows in fit.slices(fit.rows):
        inside = model.inside(w, fit.whole[0][rows])
        for total, layer in zip(totals, inside, strict=True):
            total += layer.steepness.sum(axis=1)
    return [
        UnitHealth(
            dead=(total == 0) & (not layer.bounded),
            saturated=(total < SATURATED * layer.steepest * fit.rows) & layer.bounded,
            twin=_twins(weights),
        )
        for total, layer, weights in zip(totals, inside, model.layers(w), strict=False)
    ]


def _twins(layer: Vector) -> tuple[int, ...]:
    twins = []
    for unit, (weights, near) in enumerate(zip(layer, np.abs(layer).max(axis=1), strict=True)):
        # Comparing the biases first spares nearly all the comparisons of a large layer.
        alike = np.flatnonzero(np.abs(layer[:unit, 0] - weights[0]) <= EQUAL * near)
        same = (other for other in alike if np.abs(layer[other] - weights).max() <= EQUAL * near)
        twins.append(int(next(same, unit)))
    return tuple(twins)
