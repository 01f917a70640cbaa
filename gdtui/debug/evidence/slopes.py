"""Measures the true slopes of each possible loss, and compares the program's steps with them."""

import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.debug.evidence.descents import spread
from gdtui.debug.evidence.held import Array, Entry, Held, Point, Read, Span
from gdtui.debug.probe.records import Gauge, Target

_SECONDS = 0.6  # for the readings of one measurement, where they are slow
_MOST_ENTRIES, _LEAST_ENTRIES = 16, 4
_MOST_VARIABLES = 10
_ENOUGH_FOR_A_DIRECTION = 3  # entries
UNEVEN = 1.05  # times


class Precision(NamedTuple):
    rounding: float
    nudge: float  # as a share of the variable's size
    tolerance: float  # the relative error that still counts as agreement
    penalty_tolerance: float  # Two terms fit more by chance, so they must fit more closely.


DOUBLE, SINGLE = Precision(2e-16, 1e-6, 0.008, 1e-4), Precision(1.2e-7, 2e-2, 0.06, 0.015)


class Fit(NamedTuple):
    """How one variable's steps compare with its slopes."""

    ratio: float  # the step for a slope of 1: negative if it descends, and 0 if it is idle
    error: float  # in tolerances, so that below 1 they agree
    is_adaptive: bool = False  # Only the signs can agree, as in Adam's first step.
    has_penalty: bool = False  # that the loss leaves out

    @property
    def agrees(self) -> bool:
        return self.error < 1


@dataclass
class Measurement:
    """Each array has a row for each point, and a column for each entry."""

    span: Span
    points: list[Point]
    entries: list[Entry]
    precision: Precision
    steps: Array
    readings: list[Read]
    slopes: dict[Gauge, Array]
    noise: dict[Gauge, Array]  # of the slopes
    jacobians: Array  # of the steps; the last axis is the entry that was moved
    may_have_penalty: bool
    target: Target

    @cached_property
    def owners(self) -> Array:
        return np.array([number for number, _ in self.entries])

    @cached_property
    def weights(self) -> Array:
        return np.array([[point[n][i] for n, i in self.entries] for point in self.points])

    def fits(self, gauge: Gauge, steps: Array | None = None) -> dict[int, Fit]:
        """For each variable that showed a slope or a step. `steps` stand in for the program's."""
        is_own = steps is None
        steps = self.steps if steps is None else steps
        slopes, noise = self.slopes[gauge], self.noise[gauge]
        usable = np.isfinite(slopes).all(axis=1) & np.isfinite(
            self.steps if is_own else 0 * slopes
        ).all(axis=1)
        if usable.sum() < 2:
            return {}
        # A projection or a threshold that puts a weight at 0 is no step along its slope.
        is_free = self.weights + steps != 0
        steps, slopes = steps * is_free, slopes * is_free
        rounding = 2 * self.precision.rounding * np.abs(self.weights)
        tables = [each[usable] for each in (steps, slopes, noise, rounding, self.weights)]
        parts = {
            number: _Part(*(table[:, self.owners == number] for table in tables))
            for number in dict(self.entries)
        }
        parts = {number: part for number, part in parts.items() if part.is_informative}
        # A line search, clipping or a root of the loss gives each point a factor of its own.
        whole = _Part(*tables)
        shared = [whole.factors] if len(parts) > 1 and whole.is_parallel(self.precision) else []
        found = {
            number: part.fit(
                [np.ones(usable.sum()), *shared, *([part.factors] if part.has_direction else [])],
                self.precision,
                part.penalties(self.target.has_signs)
                if self.may_have_penalty or part.has_direction
                else [],
            )
            for number, part in parts.items()
        }
        rates = [abs(fit.ratio) for fit in found.values() if fit.agrees]
        if rates and max(rates) > UNEVEN * min(rates):
            # A single number with a rate of its own fits more by chance, as a penalty does.
            closer = self.precision.tolerance / self.precision.penalty_tolerance
            for n in (n for n in found if parts[n].steps.shape[1] == 1 and found[n].agrees):
                error = np.inf if found[n].has_penalty else closer * found[n].error
                found[n] = found[n]._replace(error=error)
        if self.target.may_adapt:
            capped = {n: parts[n].capped(self.precision) for n in found if not found[n].agrees}
            found |= {n: fit for n, fit in capped.items() if fit}
        if self.target.has_many_rates:
            found |= {n: parts[n].by_entry(self.precision) for n in found if not found[n].agrees}
        if any(fit.is_adaptive and fit.agrees for fit in found.values()) and self.target.may_adapt:
            found |= {n: parts[n].signs() or fit for n, fit in found.items() if not fit.agrees}
        return found


@dataclass
class _Part:
    """The columns of one variable."""

    steps: Array
    slopes: Array
    noise: Array
    rounding: Array
    weights: Array

    @property
    def is_clear(self) -> NDArray[np.bool_]:
        return np.abs(self.slopes) > 5 * self.noise

    @property
    def is_informative(self) -> bool:
        return bool(self.is_clear.any())

    @property
    def has_direction(self) -> bool:
        return bool(self.is_clear.sum(axis=1).max() >= _ENOUGH_FOR_A_DIRECTION)

    @property
    def factors(self) -> Array:
        sizes = np.linalg.norm(self.steps, axis=1) / np.linalg.norm(self.slopes, axis=1)
        return np.where(np.isfinite(sizes) & (sizes > 0), sizes, 1.0)

    def is_parallel(self, precision: Precision) -> bool:
        return self._line(self.factors, None, precision, np.ones_like(self.steps, bool)).agrees

    def signs(self) -> Fit | None:
        """An adaptive step is shorter where the slope is tiny, but it keeps the slope's sign."""
        signs = np.sign(self.steps * self.slopes)[self.is_clear]
        return Fit(signs[0] * np.abs(self.steps).max(), 0, True) if abs(signs.mean()) == 1 else None

    def by_entry(self, precision: Precision) -> Fit:
        """With a rate for each entry."""
        columns = (_Part(*(e[:, [n]] for e in astuple(self))) for n in range(self.steps.shape[1]))
        fits = [
            each.fit([np.ones(len(self.steps))], precision, each.penalties(may_have_signs=True))
            for each in columns
            if each.is_informative
        ]
        is_mixed = len({each.ratio > 0 for each in fits}) > 1
        return Fit(fits[0].ratio, np.inf if is_mixed else max(e.error for e in fits), True)

    def penalties(self, may_have_signs: bool) -> list[Array]:
        """The slopes of the penalties that a program may leave out of its loss."""
        moved = self.weights * (self.steps != 0)  # A step on one row leaves the others alone.
        columns = np.arange(moved.shape[1])
        # The first entries are often intercepts, which have no penalty.
        squares = [moved * (columns >= n) for n in columns[:5]]
        return [np.sign(moved), *squares] if may_have_signs else squares

    def fit(self, factors: list[Array], precision: Precision, penalties: list[Array]) -> Fit:
        if not np.isfinite(self.steps).all():
            return Fit(np.nan, np.inf)
        if not self.steps.any():
            return Fit(0.0, 1 / precision.tolerance)
        everything = np.ones_like(self.steps, bool)
        fits = (
            self._line(factor, each, precision, everything)
            for factor in factors
            for each in (None, *penalties)
        )
        return min(fits, key=lambda fit: max(fit.error, 1))

    def capped(self, precision: Precision) -> Fit | None:
        """Adam's first step and a clipped one have the same size everywhere."""
        sizes = np.abs(self.steps)
        is_capped = sizes > 0.98 * sizes.max()
        products = (self.steps * self.slopes)[is_capped & self.is_clear]
        is_repeated = is_capped.any(axis=1).sum() > 1
        if not is_repeated or not len(products) or abs(np.sign(products).mean()) < 0.8:
            return None
        is_free = ~is_capped & self.is_clear & (sizes > 0)
        is_all = not is_free.any() or is_capped.sum() > 0.6 * (sizes > 0).sum()
        rest = Fit(0, 0) if is_all else self._line(np.ones(len(sizes)), None, precision, ~is_capped)
        return Fit(np.sign(products.sum()) * sizes.max(), rest.error, True) if rest.agrees else None

    def _line(
        self, factor: Array, penalty: Array | None, precision: Precision, chosen: NDArray[np.bool_]
    ) -> Fit:
        """Least squares, with the same weight for each point."""
        sizes = np.linalg.norm(self.steps, axis=1) / factor
        if not (sizes.any() and np.isfinite(sizes).all()):
            return Fit(0.0, np.inf)
        scale = 1 / np.maximum(sizes, 1e-3 * sizes.max())[:, None]
        steps = (self.steps / factor[:, None] * scale)[chosen]
        terms = [self.slopes] if penalty is None else [self.slopes, penalty]
        columns = np.column_stack([(term * scale)[chosen] for term in terms])
        norms = np.linalg.norm(columns, axis=0)
        if len(steps) <= len(terms) or not norms.all():
            return Fit(0.0, np.inf)
        ratios = np.linalg.lstsq(columns / norms, steps)[0] / norms
        if penalty is not None and (
            ratios[1] > 0 or abs(ratios[0]) * norms[0] < 0.05 * np.linalg.norm(steps)
        ):
            return Fit(0.0, np.inf)  # A penalty shrinks the weights, and is not the whole step.
        doubt = ((abs(ratios[0]) * self.noise + self.rounding / factor[:, None]) * scale)[chosen]
        misses = np.maximum(np.abs(steps - columns @ ratios) - doubt, 0)
        tolerance = precision.tolerance if penalty is None else precision.penalty_tolerance
        error = np.linalg.norm(misses) / np.linalg.norm(steps) / tolerance
        return Fit(float(ratios[0] * factor[0]), float(error), has_penalty=penalty is not None)


def points_near(held: Held, gauge: Gauge | None, span: Span, others: list[Gauge]) -> list[Point]:
    """Points around the start, as far out as the loss stays of its first size."""
    noise = np.random.default_rng(1)
    chances = [each for each in others if each.measure.endswith("t classes")]
    is_small = sum(map(len, held.start.values())) <= _MOST_ENTRIES

    def sizes_at(point: Point) -> Array:
        """A squared error of chances is bounded, so it does not show that they have saturated."""
        (reading,) = held.read_at([point], span)
        own = reading.gauges.get(gauge, np.nan) if gauge else reading.steps[0]
        return np.abs([own, *(reading.gauges.get(each, np.nan) for each in chances)])

    found = []
    for centre in [
        held.start,
        held.start,
        *([_downhill(held, gauge, span)] * 2 if is_small else []),
    ]:
        limits = 3 * sizes_at(centre)
        offsets = {n: max(spread(e), 1) * noise.normal(0, 0.5, len(e)) for n, e in centre.items()}
        for size in 3.0 ** -np.arange(12):
            point: Point = {n: centre[n] + size * offsets[n] for n in offsets}
            sizes = sizes_at(point)
            if (not limits[0] > 0 or sizes[0] <= limits[0]) and not (
                sizes[1:] > limits[1:] + 1
            ).any():
                break
        found.append(point)
    return found


def _downhill(held: Held, gauge: Gauge | None, span: Span) -> Point:
    """Far along the first step. Near the start of a narrow valley, all slopes point one way."""
    (first,) = held.read_at([held.start], span, None)
    steps = held.split(first.steps)
    best, least = held.start, first.mean(gauge) if gauge else np.nan
    floor = 1e-3 * abs(least)
    for length in 2.0 ** np.arange(12) if np.isfinite(least) else ():
        point = {n: held.start[n] + length * steps[n] for n in steps}
        value = held.read_at([point], span)[0].mean(gauge)  # type: ignore[arg-type]
        if not floor < value < least:
            break
        best, least = point, value
    return best


def measure(
    held: Held,
    target: Target,
    points: list[Point],
    span: Span,
    entries: Sequence[Entry] | None = None,
    may_have_penalty: bool = True,
) -> Measurement:
    everything = list(held.start)
    began = time.monotonic()
    bases = held.read_at(points, span, entries)
    numbers = [value for base in bases for value in base.gauges.values() if value % 1]
    is_single = any(each.is_single for each in target.variables) or any(
        np.float32(value) == np.float64(value) != np.float16(value) for value in numbers
    )
    precision, sides = (SINGLE, (1, -1)) if is_single else (DOUBLE, (1,))
    if entries is None:
        affordable = _SECONDS / (len(sides) * max(time.monotonic() - began, 1e-3))
        entries = _chosen(held, bases[0], int(np.clip(affordable, _LEAST_ENTRIES, _MOST_ENTRIES)))
        whole = [held.split(base.steps) for base in bases]
        steps = np.array([[each[n][i] for n, i in entries] for each in whole])
    else:
        steps = np.array([base.steps for base in bases])
    shape = (len(points), len(entries))
    nudges = np.zeros(shape)
    queries = []
    for row, point in enumerate(points):
        query = held.query(point, everything, span, entries)
        for column, (n, index) in enumerate(entries):
            size = max(abs(point[n][index]), spread(point[n])) or 1e-2
            nudges[row, column] = precision.nudge * size
            queries += [
                replace(query, nudge=(n, index, float(side * nudges[row, column])))
                for side in sides
            ]
    readings = held.read(queries)

    def differences(moved: Array, base: Array) -> Array:
        """`moved` has the axes point, entry, side and any more."""
        low = moved[:, :, 1] if is_single else base[:, None]
        return np.asarray(((moved[:, :, 0] - low).T / (len(sides) * nudges).T).T)

    slopes, noise = {}, {}
    for gauge in bases[0].gauges:
        base = np.array([each.gauges.get(gauge, np.nan) for each in bases])
        moved = np.reshape([each.gauges.get(gauge, np.nan) for each in readings], (*shape, -1))
        slopes[gauge] = differences(moved, base)
        noise[gauge] = 2 * precision.rounding * np.abs(base)[:, None] / nudges
        if is_single:  # A kink between the two sides shows as a difference of their slopes.
            noise[gauge] += np.abs(moved.sum(axis=2) - 2 * base[:, None]) / (4 * nudges)
    moved = np.reshape([each.steps for each in readings], (*shape, len(sides), -1))
    jacobians = differences(moved, steps).transpose(0, 2, 1)
    return Measurement(
        span,
        points,
        list(entries),
        precision,
        steps,
        bases,
        slopes,
        noise,
        jacobians,
        may_have_penalty,
        target,
    )


def _chosen(held: Held, reading: Read, count: int) -> list[Entry]:
    """All entries of a small model. Otherwise, each variable's largest steps and some others."""
    steps = held.split(np.nan_to_num(reading.steps))
    if len(reading.steps) <= count:
        return [(n, index) for n in steps for index in range(len(steps[n]))]
    numbers = np.unique(
        np.linspace(0, len(steps) - 1, min(len(steps), _MOST_VARIABLES)).astype(int)
    )
    share = max(count // len(numbers), 1 if count == _LEAST_ENTRIES else _ENOUGH_FOR_A_DIRECTION)
    noise, found = np.random.default_rng(2), []
    for number in numbers.tolist():
        order = np.argsort(-np.abs(steps[number]), kind="stable")
        moving = max(np.count_nonzero(steps[number]), min(share, len(order)))
        picks = [order[0], *noise.permutation(order[1:moving])[: share - 1]]
        found += [(number, int(index)) for index in sorted(picks)]
    return found
