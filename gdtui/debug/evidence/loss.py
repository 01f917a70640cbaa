"""Finds the loss among the numbers that a program computes, and surveys it beside the step."""

import ast
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from gdtui.debug.evidence.curves import curve_of
from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.measure import TINY, Survey, Surveyor, choose_entries, offsets_to_visit
from gdtui.debug.probe.records import Gauge

if TYPE_CHECKING:
    from gdtui.debug.evidence.observed import ProgramEvidence

_MOST_CANDIDATES = 24
_FEWEST_ENTRIES, _MOST_ENTRIES = 4, 12
_EXACT = 0.999  # the least cosine between two directions that count as one
_CLIMBING = 0.45  # the least cosine between the steps and the slopes of a number that they raise
_WATCHING = 2  # A replay watches more than the run did.
_FORK_SECONDS, _MESSAGE_SECONDS = 2e-3, 1e-4


@dataclass(frozen=True)
class WatchedLoss:
    site: int
    after_loop: bool = False  # it is computed only once the descent is over
    gauge: Gauge | None = None
    first: float | None = None  # at the starting point
    patience: int = 1  # the most steps to wait for it
    waited: int = 1  # and how many it takes


@dataclass
class Measurements:
    loss: WatchedLoss | None = None
    entries: list[int] = field(default_factory=list)
    # At the starting point, at a point near it, and at a point near the end.
    surveys: list[Survey] = field(default_factory=list)
    is_steady: bool = False  # the same parameters always give the same step
    wanders: bool = False  # they give steps that jump about, as batches do

    @property
    def slopes(self) -> Array | None:
        """The slopes of the loss: a row for each survey."""
        gauge = self.loss and self.loss.gauge
        if not gauge or not self.surveys or any(gauge not in s.slopes for s in self.surveys):
            return None
        return np.array([each.slopes[gauge] for each in self.surveys])

    @property
    def steps(self) -> Array:
        return np.array([each.step for each in self.surveys])

    @property
    def fit(self) -> float:
        """1 if the steps follow the slopes exactly, up or down."""
        slopes = self.slopes
        return 0.0 if slopes is None else float(np.abs(_cosines(self.steps, slopes)[:2]).mean())

    @property
    def climbs(self) -> bool:
        slopes = self.slopes
        return slopes is not None and bool(_cosines(self.steps, slopes)[:2].mean() > _CLIMBING)


def _cosines(steps: Array, slopes: Array) -> Array:
    lengths = np.linalg.norm(steps, axis=1) * np.linalg.norm(slopes, axis=1)
    cosines: Array = (steps * slopes).sum(axis=1) / np.maximum(lengths, TINY)
    return cosines


def measure(evidence: "ProgramEvidence") -> Measurements:
    inside, after = _candidates(evidence)
    found = _measure(evidence, inside, after_loop=False)
    if after and (found.loss is None or (found.is_steady and found.fit < _EXACT)):
        later = _measure(evidence, after, after_loop=True)
        # A loss inside the loop has a curve, so it gives way only to one that clearly fits.
        return later if later.loss and (found.loss is None or later.fit >= _EXACT) else found
    return found


def _candidates(evidence: "ProgramEvidence") -> tuple[list[int], list[int]]:
    """Numbers that depend on the parameters and feed no step: in the loop, and after it."""
    run, source, descent = evidence.run, evidence.source, evidence.descent
    if evidence.backwards:
        return [evidence.backwards[0].site], []
    feeding, inside, after = set(evidence.feeding), [], []
    for site, series in run.series.items():
        node = source.node(site) if run.sites[site].kind == "value" else None
        if node is None or node in feeding or not evidence.depends(node):
            continue
        ticks = descent.ticks
        if len(ticks) > 1 and sum(ticks[0] < tick < ticks[1] for tick, _ in series) > 3:
            continue  # Only one row's part of the loss.
        if any(descent.covers(tick) for tick, _ in series):
            inside.append(site)
        elif series[-1][0] > descent.window[1] and _follows_each_run(evidence, series):
            after.append(site)
    return inside[:_MOST_CANDIDATES], after[:_MOST_CANDIDATES]


def _follows_each_run(evidence: "ProgramEvidence", series: list[tuple[int, float]]) -> bool:
    """A number that is worked out after all the runs of a sweep may belong to any of them."""
    chains = evidence.run.updates[evidence.descent.sites[0]].chains
    starts = [chain.steps[0].tick for chain in chains[:2] if chain.count > 1]
    return len(starts) < 2 or any(starts[0] < tick < starts[1] for tick, _ in series)


def _measure(evidence: "ProgramEvidence", sites: list[int], after_loop: bool) -> Measurements:
    descent, run = evidence.descent, evidence.run
    known = WatchedLoss(sites[0]) if sites and run.sites[sites[0]].kind == "backward" else None
    patience = 1 if after_loop else max((_gap(evidence, site) for site in sites), default=1)
    zero = np.zeros(len(descent.owners))
    visits = [zero, *offsets_to_visit(descent)]
    with evidence.held(after_loop=after_loop, patience=patience) as surveyor:
        first, again = surveyor.read([zero, zero], [], repeats=5)
        if len(first.steps) < 6 or repr(first.steps) != repr(again.steps):
            return Measurements(known)  # It cannot be replayed, or draws fresh randomness.
        is_steady = bool(np.allclose(first.steps[1], first.steps[3], rtol=1e-4, atol=0))
        wanders = not is_steady and _wanders(np.array(first.steps[1:]))
        gauges = _responsive(surveyor, sites, visits, wanders)
        waited = surveyor.read([zero], gauges)[0].waited
        entries = choose_entries(descent, _affordable(evidence, max(waited, 1)))
        surveys = [surveyor.survey(offset, entries, gauges) for offset in visits]
        if (
            surveys[2] is None
            or surveys[2].slopes.keys() < getattr(surveys[1], "slopes", {}).keys()
        ):
            surveys[2] = surveyor.survey(-0.5 * visits[1], entries, gauges)
    complete = [] if None in surveys else [*filter(None, surveys)]
    found = Measurements(known, entries, complete, is_steady, wanders)
    gauge = _best(evidence, found, gauges) if found.surveys else None
    if gauge:
        value = found.surveys[0].values.get(gauge)
        found.loss = WatchedLoss(gauge[0], after_loop, gauge, value, patience, waited)
    elif not found.loss:
        # A loss that is NaN at the surveyed points has no slopes to be known by.
        broken = [site for site in sites if not math.isfinite(sum(v for _, v in run.series[site]))]
        if broken and np.isfinite(descent.points).all():
            found.loss = WatchedLoss(broken[-1], after_loop)
    return found


def _wanders(steps: Array) -> bool:
    """Momentum and a schedule change a held step smoothly, and along one line."""
    changes = np.diff(steps, axis=0)
    return bool(_cosines(changes[1:], changes[:-1]).min() < _EXACT)


def reading_seconds(evidence: "ProgramEvidence", patience: int) -> float:
    """About what a reading costs if it forks and waits so many steps. With 0 it does not fork."""
    each_step = evidence.run.seconds / max(evidence.descent.count, 20)
    overhead = _FORK_SECONDS if patience else _MESSAGE_SECONDS
    return overhead + (patience or 2) * each_step * _WATCHING


def _affordable(evidence: "ProgramEvidence", patience: int) -> int:
    """How many entries the three surveys can cover."""
    entries = (0.4 + evidence.run.seconds / 2) / (6 * reading_seconds(evidence, patience))
    return int(np.clip(entries, _FEWEST_ENTRIES, _MOST_ENTRIES))


def _gap(evidence: "ProgramEvidence", site: int) -> int:
    """About how many steps pass between two values of a site."""
    curve = curve_of(evidence.run, evidence.descent, site, after_loop=False)
    if curve is None or len(curve.steps) < 2:
        return 2
    return int(max(curve.steps[0], np.diff(curve.steps[:4]).max()) * 1.1) + 3


def _responsive(
    surveyor: Surveyor, sites: list[int], visits: list[Array], wanders: bool
) -> list[Gauge]:
    """For each site that changes with the parameters, the earliest reading that is up to date."""
    gauges = [(site, after) for site in sites for after in (False, True)]
    readings = surveyor.read(visits[:2], gauges)
    chosen: dict[int, Gauge] = {}
    for gauge in gauges:
        first, second = (each.gauges.get(gauge) for each in readings)
        if first is not None and second is not None and first != second:
            # Before the update it may mix old and new values. After it, the batch may differ.
            earlier = readings[1].gauges.get((gauge[0], False))
            if gauge[0] not in chosen or not (wanders or earlier == second):
                chosen[gauge[0]] = gauge
    # Waiting for a number that is seldom computed is slow, and needless if it copies another.
    early = [each for each in chosen.values() if not each[1]]
    copies = {tuple(r.gauges[each] for r in readings) for each in early}
    return [
        each
        for each in chosen.values()
        if each in early or tuple(r.gauges[each] for r in readings) not in copies
    ]


def _best(evidence: "ProgramEvidence", found: Measurements, gauges: list[Gauge]) -> Gauge | None:
    """The gauge whose slopes the steps follow most nearly."""
    scores = {}
    nodes = {gauge: evidence.source.node(gauge[0]) for gauge in gauges}
    for gauge in gauges:
        surveys = [each for each in found.surveys if gauge in each.slopes]
        if not (surveys if found.loss else len(surveys) > 1 and _may_be_loss(surveys, gauge)):
            continue
        slopes = np.array([each.slopes[gauge] for each in surveys])
        steps = np.array([each.step for each in surveys])
        fit = np.abs(_cosines(steps, slopes)[:2]).mean()
        ratios = np.linalg.norm(steps, axis=1) / np.maximum(np.linalg.norm(slopes, axis=1), TINY)
        proportional = bool(np.ptp(ratios) <= 1e-3 * ratios.max())
        curve = curve_of(evidence.run, evidence.descent, gauge[0], after_loop=False)
        length = min(len(curve.steps) if curve else 0, len(evidence.descent.numbers))
        is_part = any(_is_part(evidence, nodes[gauge], other) for other in nodes.values())
        whole = int(np.count_nonzero(np.abs(slopes).max(axis=0)))
        scores[gauge] = (whole, round(fit, 3), proportional, not is_part, round(math.log1p(length)))
    return max(scores, key=scores.__getitem__, default=None)


def _is_part(evidence: "ProgramEvidence", node: ast.AST | None, other: ast.AST | None) -> bool:
    """Whether `other` is worked out from `node`, as a mean is from its sum."""
    if node is None or other is None or node is other:
        return False
    flow = evidence.flow
    return (
        node in flow.slice(other)
        and node not in flow.aliases(other)
        and isinstance(other, ast.BinOp)
    )


def _may_be_loss(surveys: list[Survey], gauge: Gauge) -> bool:
    """Not a parameter or a prediction, which is linear, nor the size of the gradient."""
    slopes = np.array([each.slopes[gauge] for each in surveys])
    noise = np.max([each.noise[gauge] for each in surveys], axis=0)
    if (np.abs(slopes) > noise).any(axis=1).sum() < 2:
        return False
    values = np.array([each.values[gauge] for each in surveys])
    points = np.array([each.point for each in surveys])
    is_linear = np.all(np.ptp(slopes, axis=0) <= 1e-6 * np.abs(slopes).max(axis=0) + noise)
    if is_linear or np.allclose(np.abs(values), np.linalg.norm(points, axis=1)):
        return False
    for order in (1, 2, np.inf):
        sizes = np.linalg.norm([each.step for each in surveys], order, axis=1)
        ratios = np.abs(values) / np.maximum(sizes, TINY)
        if np.ptp(ratios) <= 1e-6 * ratios.max():
            return False
    return True
