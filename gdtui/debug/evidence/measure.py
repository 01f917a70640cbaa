"""Measures the program's step and its losses near a point, by nudging one entry at a time."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdtui.debug.evidence.descents import Array, WatchedDescent
from gdtui.debug.probe.records import Gauge, Query, Reading
from gdtui.debug.session import Ask

TINY = 1e-300  # keeps a divisor from being 0


class Precision(NamedTuple):
    """What can be told apart in the program's floats. Each is a share of a value's size."""

    rounding: float
    step_rounding: float  # of a whole step, which many operations have made
    nudge: float  # for a slope from both sides
    one_sided_nudge: float
    same_step: float  # two steps that are this near count as one
    same_slope: float  # a step that is this near to a multiple of the slope follows it
    flat: float  # a curvature this small beside the greatest may be 0
    digits: int  # two values that share so many count as one


SINGLE = Precision(1e-7, 4e-7, 2e-3, 1e-3, same_step=1e-3, same_slope=0.05, flat=1e-3, digits=4)
DOUBLE = Precision(1e-15, 1e-12, 1e-6, 1e-7, same_step=1e-9, same_slope=2e-3, flat=1e-6, digits=7)


@dataclass
class Survey:
    """The step and each candidate loss round one point, for the chosen entries only."""

    point: Array
    step: Array
    jacobian: Array  # of the step: row i, column j is how step i changes with entry j
    values: dict[Gauge, float]
    slopes: dict[Gauge, Array]
    noise: dict[Gauge, Array]  # how much of each slope may be rounding error

    @cached_property
    def eigenvalues(self) -> Array:
        """Of minus the Jacobian, ascending. For plain descent: the rate times the curvatures."""
        return np.sort(np.linalg.eigvals(-self.jacobian).real)


def asymmetry(jacobian: Array) -> float:
    """0 for the step of a true gradient. Entries that are clipped or idle are left out."""
    active = np.abs(jacobian).max(axis=1) > 0
    part = jacobian[np.ix_(active, active)]
    if not part.size:
        return 0.0
    scale = np.sqrt(np.abs(part).max(axis=1) * np.abs(part).max(axis=0))
    both = np.abs(part) + np.abs(part.T)
    floor = 0.02 * np.sqrt(np.outer(scale, scale)) + TINY
    return float((np.abs(part - part.T) / (both + floor)).max())


def choose_entries(descent: WatchedDescent, most: int) -> list[int]:
    """All entries, or some from every slot, those that moved most first."""
    if len(descent.owners) <= most:
        return list(range(len(descent.owners)))
    moved = np.nan_to_num(np.abs(descent.deltas[:8]).sum(axis=0))
    ranks: dict[int, int] = {}
    for slot in descent.shapes:
        own = [index for index, owner in enumerate(descent.owners) if owner == slot]
        ranks |= {index: rank for rank, index in enumerate(sorted(own, key=lambda i: -moved[i]))}
    # A fixed shuffle, so that a long list of single numbers is covered from end to end.
    order = np.random.default_rng(0).permutation(len(ranks)).tolist()
    return sorted(sorted(order, key=ranks.__getitem__)[:most])


@dataclass
class Surveyor:
    """Reads a replay that is held at an update."""

    ask: Ask
    descent: WatchedDescent
    precision: Precision
    patience: int

    def read(
        self, offsets: list[Array], gauges: list[Gauge], repeats: int = 1, isolated: bool = True
    ) -> list[Reading]:
        by_slot = [*map(self.descent.by_slot, offsets)]
        return self.ask(Query(by_slot, gauges, repeats, self.patience, isolated))

    def survey(self, offset: Array, entries: list[int], gauges: list[Gauge]) -> Survey | None:
        point = self.descent.points[0] + offset
        sizes = self.precision.nudge * np.maximum(1.0, np.abs(point[entries]))
        nudges = np.zeros((len(entries), len(offset)))
        nudges[range(len(entries)), entries] = sizes
        readings = self.read([offset, *(offset + nudges), *(offset - nudges)], gauges)
        if any(len(each.steps) < 2 or len(each.steps[1]) != len(offset) for each in readings):
            return None
        steps = np.array([each.steps[1] for each in readings])[:, entries]
        if not np.isfinite(steps).all():
            return None
        up, down = slice(1, len(entries) + 1), slice(len(entries) + 1, None)
        # An entry that the program clips or rounds cannot be nudged, and so tells nothing.
        held = np.array([each.point for each in readings])[:, entries]
        free = np.abs(np.diag(held[up] - held[down]) / (2 * sizes) - 1) < 0.01
        steps = steps * free
        change = free * (steps[up] - steps[down]).T
        change[np.abs(change) <= 4 * self.precision.rounding * np.abs(steps[0])[:, None]] = 0
        jacobian = change / (2 * sizes)
        if not np.isfinite(jacobian).all():
            return None
        # A difference that rounding can explain is no asymmetry.
        slack = self.precision.step_rounding * np.abs(steps[0]).max() / sizes.min()
        mean = np.where((jacobian != 0) & (jacobian.T != 0), (jacobian + jacobian.T) / 2, 0)
        jacobian = np.where(np.abs(jacobian - jacobian.T) < slack, mean, jacobian)
        survey = Survey(point[entries], steps[0], jacobian, {}, {}, {})
        for gauge in gauges:
            seen = np.array([each.gauges.get(gauge, math.nan) for each in readings])
            if np.isfinite(seen).all():
                survey.values[gauge] = seen[0]
                survey.slopes[gauge] = free * (seen[up] - seen[down]) / (2 * sizes)
                survey.noise[gauge] = 8 * self.precision.rounding * abs(seen[0]) / sizes
        return survey


def offsets_to_visit(descent: WatchedDescent) -> tuple[Array, Array]:
    """Two points in general position: one near the start, and one near the end."""
    start = descent.points[0]
    noise = np.random.default_rng(0).uniform(0.3, 1, (2, len(start)))
    noise *= np.random.default_rng(1).choice([-1, 1], noise.shape)
    reach = np.maximum(np.abs(start), np.nan_to_num(np.abs(descent.deltas[0]), posinf=0))
    largest = reach.max()
    for own in descent.masks.values():
        sizes = (np.median(reach[own]), reach[own].max())
        typical = next((size for size in sizes if size > 1e-12 * largest), 0.3)
        reach[own] = np.where(reach[own] > 1e-3 * typical, reach[own], typical)
    travel = descent.points[-1] - start
    if not np.isfinite(travel).all() or descent.slowing > 1.5:
        return 0.3 * reach * noise[0], 0.6 * reach * noise[1]
    # A slow run barely leaves its start, and a long one ends far from it.
    near = 0.3 * np.maximum(reach, 0.3 * np.abs(travel)) * noise[0]
    return near, travel + 0.01 * np.maximum(reach, np.abs(travel)) * noise[1]
