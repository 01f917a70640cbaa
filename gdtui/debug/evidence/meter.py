"""The one number by which a run and its replays are compared and drawn."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gdtui.debug.evidence.check import Check, Match, is_multiple
from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.evidence.held import Point, Span, hold
from gdtui.debug.evidence.losses import Candidate
from gdtui.debug.evidence.runs import FollowedRun
from gdtui.debug.evidence.version import Version
from gdtui.debug.probe.records import Target

_NO_BETTER = 0.88
_POINTS_READ = 24  # of a loss that the loop itself never computes


@dataclass
class Meter:
    check: Check
    loss: Candidate | None  # None for the squared length of the step
    scale: float = 1.0
    is_theirs: bool = False  # whether the learner would know it as their loss

    @property
    def span(self) -> Span:
        return self.check.descent.losses[self.loss] if self.loss else Span()

    @property
    def target(self) -> Target:
        """The descent with no other gauge, so that it is quick to follow."""
        return replace(self.check.descent.target, gauges=[self.loss.gauge] if self.loss else [])

    def curve(self, version: Version, run: FollowedRun, averaged: bool = True) -> LossCurve:
        if self.loss is None:
            return run.curve_of_steps()
        if self.loss.is_after or self.loss.gauge.function:
            return self._read_along(version, run, self.loss)
        found = run.curve(self.loss.gauge, averaged or self.loss.is_implied)
        return found.times(self.scale) if found else self._read_along(version, run, self.loss)

    def _read_along(self, version: Version, run: FollowedRun, loss: Candidate) -> LossCurve:
        with hold(version, self.check.descent.target) as held:
            points: dict[float, Point] = {0: held.start}
            if len(run.entries) == sum(map(len, held.start.values())) and len(run.numbers):
                for index in np.linspace(0, len(run.numbers) - 1, _POINTS_READ).astype(int):
                    points[float(run.numbers[index])] = held.split(run.points[index])
            points[run.steps] = run.end
            readings = held.read_at(list(points.values()), self.span)
        values = [each.mean(loss.gauge) for each in readings]
        return LossCurve(np.array(list(points), float), np.array(values))

    def is_no_better_than_zero(self, run: FollowedRun) -> bool:
        """Whether the model that it ends with does no better than one with every weight at 0."""
        variables = self.check.descent.target.variables
        has_layers = len(variables) > 1 and any(len(each.shape) > 1 for each in variables)
        if not self.loss or not run.end or not (has_layers or self.check.descent.predictions):
            return False
        span = self.span._replace(short=False)  # One batch says little.
        with hold(self.check.version, self.target) as held:
            points = [run.end, {number: 0 * values for number, values in run.end.items()}]
            end, zero = (each.mean(self.loss.gauge) for each in held.read_at(points, span))
        return 0 < _NO_BETTER * zero < end < zero / _NO_BETTER

    def start(self, curve: LossCurve) -> float:
        """A loss that is printed now and then has already fallen when it is first seen."""
        if self.loss is None or (curve.steps[0] <= 1 and curve.is_noisy):
            return curve.start
        if self.span not in self.check.at_start:
            with hold(self.check.version, self.check.descent.target) as held:
                (self.check.at_start[self.span],) = held.read_at([held.start], self.span)
        first = self.scale * self.check.at_start[self.span].mean(self.loss.gauge)
        return first if math.isfinite(first) else curve.start


def choose_meter(check: Check, run: FollowedRun) -> Meter:
    """The learner's own loss, unless it fails to fall while the steps descend another."""
    match = check.agreeing or check.nearest
    named = [e for e in check.descent.losses if e.is_named and not e.is_held_out]
    drawn = {each: curve for each in named if (curve := run.curve(each.gauge))}
    if drawn:
        own = min(drawn, key=lambda each: (len(drawn[each].values) < 2, each.rank))
        own = _densest(check, own, drawn)
        meter = Meter(check, own, is_theirs=True)
        falls = 0 <= drawn[own].end < meter.start(drawn[own])
        if not check.agreeing or falls or _is_alike(check, own, check.agreeing):
            return meter
    if match is None:
        return Meter(check, min(named, key=lambda each: each.rank, default=None), 1.0, bool(named))
    printed = (e for e in check.matches if not e.loss.is_implied and e.sense == match.sense != 0)
    match = min(printed, key=lambda each: each.loss.rank, default=match)
    theirs = min(named, key=lambda each: each.rank, default=match.loss)
    if not theirs.is_implied and (theirs.is_after or theirs.gauge.function):
        return _standing_in(check, run, theirs, match)
    return Meter(check, match.loss, is_theirs=not match.loss.is_implied)


def _is_alike(check: Check, loss: Candidate, match: Match) -> bool:
    return any(each.loss == loss and each.sense == match.sense for each in check.matches)


def _densest(check: Check, loss: Candidate, drawn: dict[Candidate, LossCurve]) -> Candidate:
    """The loss that is printed now and then may be computed at every step."""
    last = {each: curve.values[0] for each, curve in drawn.items()}
    names = {each: check.descent.loop.source.text(each.node) for each in drawn}
    same = [
        each
        for each in drawn
        if last[each] == last[loss] or (each.name and each.name in names[loss])
    ]
    return max([loss, *same], key=lambda each: len(drawn[each].values))


def _standing_in(check: Check, run: FollowedRun, theirs: Candidate, match: Match) -> Meter:
    """For a loss that is computed only outside the loop, one inside it may be a multiple of it."""
    span = check.descent.losses[theirs]
    with hold(check.version, check.descent.target) as held:
        values = np.array([each.mean(theirs.gauge) for each in held.read_at(check.points, span)])
    for each in check.matches:
        if run.curve(each.loss.gauge) and is_multiple(values, each.values):
            return Meter(check, each.loss, float(values[0] / each.values[0]), is_theirs=True)
    return Meter(check, theirs, is_theirs=True)
