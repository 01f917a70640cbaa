"""Standardised features, and the way between their parameters and the data's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.fitting import Backward, Forward


@dataclass(frozen=True, eq=False)
class Scaling:
    """Column j of X becomes (x − centres[j]) / spreads[j]. Only an intercept allows centres."""

    centres: Vector
    spreads: Vector

    @classmethod
    def standard(cls, means: Vector, deviations: Vector, intercept: bool) -> "Scaling":
        varies = deviations > 0
        spreads = np.where(varies, deviations, 1.0)
        if not intercept:
            return cls(np.zeros_like(means), spreads)
        return cls(np.append(0.0, np.where(varies, means, 0.0)), np.append(1.0, spreads))

    @quiet
    def to_units(self, points: Vector) -> Vector:
        params = points / self.spreads
        params[..., 0] -= params @ self.centres
        return params

    @quiet
    def from_units(self, params: Vector) -> Vector:
        points = params * self.spreads
        points[..., 0] += params @ self.centres
        return points


class TargetScaling(NamedTuple):
    """The model's own score is (ŷ − centre) / spread. This changes the last layer's parameters."""

    centre: float
    spread: float

    def to_units(self, layer: Vector) -> Vector:
        params = layer * self.spread
        params[..., 0] += self.centre
        return params

    def from_units(self, layer: Vector) -> Vector:
        points = layer / self.spread
        points[..., 0] -= self.centre / self.spread
        return points


def in_target_units(
    w: Vector, x: Vector, *, model: Forward, centre: float, spread: float
) -> tuple[Vector, Backward]:
    scores, backward = model(w, x)
    return centre + spread * scores, lambda slopes: spread * backward(slopes)


def each_layer(
    points: Vector,
    shapes: list[tuple[int, int]],
    first_layer: Callable[[Vector], Vector],
    last_layer: Callable[[Vector], Vector] | None,
) -> Vector:
    """Converts every unit that reads the features, and the unit that gives the target."""
    (units, width), (_, last_size) = shapes[0], shapes[-1]
    if len(shapes) == units == 1:
        return first_layer(points)
    result = np.array(points, dtype=float)
    first = result[..., : units * width]
    first[...] = first_layer(first.reshape(*points.shape[:-1], units, width)).reshape(first.shape)
    if last_layer:
        result[..., -last_size:] = last_layer(result[..., -last_size:])
    return result
