"""The gradient check: which of the possible losses has the program's steps as its slopes."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gdtui.debug.evidence.descents import LoopDescent, spread
from gdtui.debug.evidence.held import Array, Point, Read, Span, hold
from gdtui.debug.evidence.losses import Candidate
from gdtui.debug.evidence.slopes import UNEVEN, Fit, Measurement, measure, points_near
from gdtui.debug.evidence.version import Version

_SAME = 1e-4  # the relative difference within which two ratios count as one
_ASYMMETRY = 0.05
_NEAR = 0.01  # of the size of a variable


@dataclass
class Match:
    """One possible loss, beside the steps."""

    loss: Candidate
    measurement: Measurement
    fits: dict[int, Fit]

    def right(self, sense: int = 1) -> set[int]:
        """The variables that go down its slopes, or up them if `sense` is -1."""
        return {n for n, fit in self.fits.items() if fit.agrees and sense * fit.ratio < 0}

    @property
    def sense(self) -> int:
        """1 if every variable descends, -1 if every one climbs, and otherwise 0."""
        return next((each for each in (1, -1) if self.right(each) == set(self.fits)), 0)

    @property
    def unevenness(self) -> float:
        """How many times greater one variable's rate is than another's."""
        rates = [abs(fit.ratio) for fit in self.fits.values() if fit.agrees and not fit.is_adaptive]
        least = min(rates, default=0.0)
        return max(rates) / least if least else 1.0

    @property
    def slopes(self) -> Array:
        return self.measurement.slopes[self.loss.gauge]

    @property
    def values(self) -> Array:
        return np.array([each.mean(self.loss.gauge) for each in self.measurement.readings])

    def with_steps(self, steps: Array) -> "Match":
        return Match(self.loss, self.measurement, self.measurement.fits(self.loss.gauge, steps))

    def is_parallel_to(self, other: "Match") -> bool:
        """Whether one loss is a rising function of the other, such as its root."""
        if self.measurement is not other.measurement:
            return False
        lengths = np.linalg.norm(self.slopes, axis=1) * np.linalg.norm(other.slopes, axis=1)
        return bool(np.all((self.slopes * other.slopes).sum(axis=1) > 0.999 * lengths))


def is_multiple(first: Array, second: Array) -> bool:
    ratios = first / second
    return bool(np.ptp(ratios) < _SAME * abs(ratios[0]))


@dataclass
class Check:
    descent: LoopDescent
    version: Version
    start: dict[int, Array] = field(default_factory=dict)
    points: list[Point] = field(default_factory=list)
    measurements: dict[Span, Measurement] = field(default_factory=dict)
    at_start: dict[Span, Read] = field(default_factory=dict)
    matches: list[Match] = field(default_factory=list)

    @classmethod
    def of(cls, descent: LoopDescent, version: Version | None = None) -> "Check":
        """Looks at no more of the loop than it takes to find a loss that agrees."""
        check = cls(descent, version or descent.loop.version)
        whole = [Span(short=False)] if descent.target.inner else []
        for span in dict.fromkeys([Span(), *whole, *descent.losses.values()]):
            check.cover(span)
            if span == Span() and whole and any(map(check._is_misleading, check.matches)):
                check.matches = []
            if any(each.sense and each.loss.is_sure for each in check.matches):
                break
        return check

    def _is_misleading(self, match: Match) -> bool:
        """On one row, a 0 hides a slope, a 1 makes two alike, and a feature passes for a rate."""
        if not match.loss.is_sure or not all(fit.agrees for fit in match.fits.values()):
            return False
        variables, found = self.descent.target.variables, match.measurement
        unseen = set(found.owners.tolist()) - set(match.fits)
        is_hidden = any(
            not variables[n].is_single and found.steps[:, found.owners == n].any() for n in unseen
        )
        has_twins = len(match.fits) > 1 and np.allclose(match.slopes, match.slopes[:, :1], 1e-3, 0)
        return is_hidden or has_twins or not match.sense or match.unevenness > UNEVEN

    def cover(self, span: Span) -> None:
        if span in self.measurements:
            return
        losses, target = self.descent.losses, self.descent.target
        with hold(self.version, target) as held:
            if not held.start:
                return
            if not self.points:
                likeliest = min(losses, key=lambda e: (losses[e] != Span(), e.rank), default=None)
                gauge, its_span = (
                    (likeliest.gauge, losses[likeliest]) if likeliest else (None, span)
                )
                self.start, self.points = (
                    held.start,
                    points_near(held, gauge, its_span, target.gauges),
                )
            has_data = any(each.is_implied for each in losses) or bool(self.descent.idle)
            may_have_penalty = has_data and self.descent.loop.may_decay
            found = self.measurements[span] = measure(
                held, target, self.points, span, None, may_have_penalty
            )
            (self.at_start[span],) = held.read_at([held.start], span, found.entries)
        # One row shows a hinge loss for one class only.
        is_one_row = span.short and bool(target.inner)
        measured = (
            each
            for each in losses
            if each.gauge in found.slopes and not (is_one_row and "hinge" in each.gauge.measure)
        )
        matches = (Match(each, found, found.fits(each.gauge)) for each in measured)
        kept = [each for each in matches if each.fits and _may_be_loss(each)]
        self.matches += [each for each in kept if not _is_penalty(each)] or kept

    def near(self, centre: Point, known: Match) -> Match | None:
        """The same comparison, close to another point."""
        noise = np.random.default_rng(3)
        points: list[Point] = [
            {n: e + _NEAR * (spread(e) or 1) * noise.normal(size=len(e)) for n, e in centre.items()}
            for _ in self.points
        ]
        check = Check(self.descent, self.version, self.start, points)
        check.cover(known.measurement.span)
        return next((each for each in check.matches if each.loss == known.loss), None)

    @property
    def agreeing(self) -> Match | None:
        """The learner's own loss if that agrees, and otherwise the likeliest that does."""
        found = [each for each in self.matches if each.sense]
        return min(found, key=lambda e: (not e.loss.is_sure, e.loss.rank, -e.sense), default=None)

    @property
    def nearest(self) -> Match | None:
        """The loss that the steps were most likely meant to follow."""

        def distance(match: Match) -> tuple[object, ...]:
            loss, agreeing = match.loss, sum(fit.agrees for fit in match.fits.values())
            return (
                -agreeing,
                loss.is_unusual,
                loss.is_after,
                loss.rank,
                match.measurement.span != Span(),
            )

        found = (each for each in self.matches if not each.loss.is_held_out)
        return min(found, key=distance, default=None)

    @property
    def is_exact(self) -> bool:
        return bool(self.agreeing and all(e.error < 0.01 for e in self.agreeing.fits.values()))

    @property
    def first(self) -> Measurement | None:
        return self.measurements.get(Span())

    @cached_property
    def has_potential(self) -> bool:
        """Whether some loss could have these steps, with a rate for each variable."""
        if not self.first or not np.isfinite(self.first.jacobians).all():
            return False
        jacobians, owners = self.first.jacobians, self.first.owners
        for first in set(owners):
            for second in set(owners):
                rows, columns = owners == first, owners == second
                there = jacobians[:, rows][:, :, columns].ravel()
                back = jacobians[:, columns][:, :, rows].transpose(0, 2, 1).ravel()
                lengths = np.linalg.norm(there) * np.linalg.norm(back)
                is_faint = lengths < 1e-8 * np.sum(jacobians**2)
                if not is_faint and there @ back < (1 - _ASYMMETRY**2) * lengths:
                    return False
        return bool(jacobians.any())

    @cached_property
    def stiffness(self) -> float | None:
        """On a bowl, the rate times the greatest curvature. Plain descent diverges above 2."""
        if not self.first or len(self.first.entries) < sum(map(len, self.start.values())):
            return None
        jacobians = self.first.jacobians
        if self.descent.target.inner or not np.isfinite(jacobians).all():
            return None
        steepest = -np.linalg.eigvals(jacobians).real.min(axis=1)
        return float(steepest[0]) if np.ptp(steepest) < 0.02 * steepest[0] else None


def _is_penalty(match: Match) -> bool:
    slopes, weights = (
        match.slopes.ravel(),
        match.measurement.weights.ravel() * (match.slopes.ravel() != 0),
    )
    return bool(slopes @ weights > 0.999 * np.linalg.norm(slopes) * np.linalg.norm(weights))


def _may_be_loss(match: Match) -> bool:
    """A program prints its parameters and its slopes too."""
    is_linear = np.allclose(match.slopes, match.slopes[0], rtol=_SAME)
    is_linear &= "hinge" not in match.loss.gauge.measure
    if "classes" in match.loss.gauge.measure and np.isnan(match.values).any():
        return False  # What leaves the range from 0 to 1 is no chance.
    if match.loss.is_sure:
        return match.loss.is_named or not is_linear
    steps, sizes = match.measurement.steps, np.abs(match.values)
    is_step = any(is_multiple(sizes, np.abs(e)) for e in (*steps.T, np.linalg.norm(steps, axis=1)))
    stepping = set(match.measurement.owners[steps.any(axis=0)].tolist())
    return stepping <= set(match.fits) and not (is_step or is_linear)
