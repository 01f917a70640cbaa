"""Descends the program's own loss along its measured slopes, as the cure for a wrong gradient."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.check import Match
from gdtui.debug.evidence.held import Array, Point, hold
from gdtui.debug.evidence.slopes import Measurement

_MOST_READINGS, _MOST_SECONDS = 140, 4.0
_MOST_HALVINGS = 12


class TrueDescent(NamedTuple):
    values: Array
    start: float  # the loss where the program started,
    end: float  # and where it ended
    is_from_start: bool  # or it went on from where the program ended
    is_at_rest: bool
    is_whole: bool  # whether it moved every parameter, on all the rows


def descend_truly(case: Case, match: Match) -> TrueDescent:
    """On the entries that were measured. In a large model those are only a few."""
    measurement = match.measurement
    with hold(case.loop.version, case.descent.target) as held:

        def losses(points: Sequence[Point]) -> Array:
            readings = held.read_at(points, measurement.span)
            return np.array([case.sense * each.mean(match.loss.gauge) for each in readings])

        ends = [held.start, case.runs[0].end or held.start]
        start, end = losses(ends)
        is_whole = len(measurement.entries) == sum(map(len, held.start.values()))
        is_from_start = not end < start or (is_whole and len(measurement.entries) <= 4)
        if not held.start:
            return TrueDescent(np.full(1, np.nan), start, end, True, False, False)
        values, is_at_rest = _descend(losses, ends[not is_from_start], measurement)
        # A network whose units have died has no slope left where it ended.
        is_dead = not is_from_start and not case.outcome.has_progress and len(values) < 3
        if is_dead or (is_from_start and end < values[-1]):
            is_from_start = not is_from_start
            values, is_at_rest = _descend(losses, ends[not is_from_start], measurement)
    is_whole &= case.runs[0].is_smooth
    return TrueDescent(np.array(values), start, end, is_from_start, is_at_rest, is_whole)


def _descend(
    losses: Callable[[Sequence[Point]], Array], origin: Point, measurement: Measurement
) -> tuple[list[float], bool]:
    """By BFGS. Gives the loss after each step, and whether it came to rest."""
    entries, deadline, readings = measurement.entries, time.monotonic() + _MOST_SECONDS, 0

    def at(positions: Sequence[Array]) -> Array:
        nonlocal readings
        readings += len(positions)
        points = [{n: values.copy() for n, values in origin.items()} for _ in positions]
        for point, position in zip(points, positions, strict=True):
            for (n, index), value in zip(entries, position, strict=True):
                point[n][index] = value
        return losses(points)

    here = np.array([origin[n][index] for n, index in entries])
    values, is_at_rest = [float(at([here])[0])], False
    inverse, move, old = np.eye(len(here)), np.zeros(len(here)), np.zeros(len(here))
    while readings < _MOST_READINGS and time.monotonic() < deadline and not is_at_rest:
        nudges = measurement.precision.nudge * np.maximum(np.abs(here), 0.1)
        slopes = (at([*(here + np.diag(nudges))]) - values[-1]) / nudges
        if len(values) == 1:
            inverse *= 0.1 * max(float(np.linalg.norm(here)), 1) / np.linalg.norm(slopes)
        else:
            inverse = _updated(inverse, move, slopes - old, is_first=len(values) == 2)
        move, old, is_at_rest = -inverse @ slopes, slopes, True
        for _ in range(_MOST_HALVINGS):
            (value,) = at([here + move])
            if value < values[-1]:
                is_at_rest = values[-1] - value < 1e-6 * (values[0] - value)
                here, values = here + move, [*values, value]
                break
            move = move / 3
    return values, is_at_rest


def _updated(inverse: Array, move: Array, change: Array, is_first: bool) -> Array:
    bend = move @ change
    if not bend > 0:
        return 2 * inverse
    if is_first:
        inverse = np.eye(len(move)) * bend / (change @ change)
    turn = np.eye(len(move)) - np.outer(move, change) / bend
    return np.asarray(turn @ inverse @ turn.T + np.outer(move, move) / bend)
