"""What it means to have reached a minimum."""

from functools import cached_property

import numpy as np

from gdtui.engine.core.arrays import EPSILON, Mask, Vector, length, lengths
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.problems.problem import Problem

TIGHT = 1e-6  # how near counts as there under the auto rule
LOOSE = 0.01  # and under the other rules, and with batches


class Goal:
    """Whether a run from `start` has reached `minimum`, judged in the data's own units."""

    def __init__(self, space: Problem, minimum: Minimum, start: Vector, tolerance: float) -> None:
        self.space, self.minimum, self.start, self.tolerance = space, minimum, start, tolerance
        # To the minimum nearest the start: drifting along a level valley is no progress.
        self.way = length(space.to_units(minimum.nearest(start)) - space.to_units(start))
        self.negligible = minimum.negligible
        if minimum.level is not None:  # finding the nearest minimum rounds too
            drift = 1e-12 * np.abs(minimum.level) @ (np.abs(start) @ np.abs(minimum.level))
            self.negligible = self.negligible + np.abs(space.to_units(drift))

    def _measure(self, points: Vector) -> tuple[Vector, Vector]:
        """The best parameters, and the error allowed in each."""
        best = self.space.to_units(self.minimum.nearest(points))
        size = np.abs(best)
        others = np.maximum(size.max(axis=-1, keepdims=True), self.way)
        for_zero = np.maximum(self.tolerance * others, 2 * self.negligible)
        return best, np.where(size <= self.negligible, for_zero, self.tolerance * size)

    def reached(self, points: Vector) -> Mask:
        best, allowed = self._measure(points)
        errors = np.abs(self.space.to_units(points) - best)
        only_rounding = (errors <= 4 * EPSILON * np.abs(best) + self.negligible).all(axis=-1)
        # Far from 0, as sin(x) is at a million, a relative error alone could span many basins.
        inside = min(100 * self.tolerance, 0.05) * self.minimum.width
        little_remains = only_rounding | (lengths(errors) <= min(LOOSE * self.way, inside))
        return np.asarray((errors <= allowed).all(axis=-1) & little_remains)

    def excludes(self, point: Vector) -> bool:
        return bool(np.isfinite(point).all() and not self.reached(point))

    def tighter(self, factor: float) -> "Goal":
        return Goal(self.space, self.minimum, self.start, factor * self.tolerance)

    @property
    def allowed(self) -> Vector:
        """The error allowed in each parameter."""
        return self._measure(self.minimum.point)[1]

    @cached_property
    def _slack(self) -> float:
        """Scaling never mixes other parameters into the last, so it alone rules most points out."""
        return float(2 * self.space.from_units(self.allowed)[-1])

    def first(self, points: Vector) -> int | None:
        """The first of many points that has reached it."""
        if self.minimum.level is None:
            suspects = np.flatnonzero(np.abs(points[:, -1] - self.minimum.point[-1]) <= self._slack)
        else:
            suspects = np.arange(len(points))
        hits = suspects[self.reached(points[suspects])] if len(suspects) else suspects
        return int(hits[0]) if len(hits) else None

    def remaining(self, point: Vector) -> float:
        """The fraction of the way from the start that is still to go."""
        best, _ = self._measure(point)
        return length(self.space.to_units(point) - best) / self.way if self.way else np.inf
