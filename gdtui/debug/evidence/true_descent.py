"""Descends the program's own loss along its measured slopes, as the cure for a wrong gradient."""

import time
from typing import NamedTuple

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.check import Match
from gdtui.debug.evidence.held import Array, Point, hold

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
    """By BFGS, on the entries that were measured. In a large model those are only a few."""
    measurement, gauge = match.measurement, match.loss.gauge
    entries, deadline = measurement.entries, time.monotonic() + _MOST_SECONDS
    with hold(case.loop.version, case.descent.target) as held:
        ends = [held.start, case.runs[0].end or held.start]
        start, end = (each.mean(gauge) for each in held.read_at(ends, measurement.span))
        is_whole = len(entries) == sum(map(len, held.start.values()))
        is_from_start = not end < start or (is_whole and len(entries) <= 4)
        origin = ends[not is_from_start]
        if not origin:
            return TrueDescent(np.full(1, np.nan), start, end, True, False, False)
        readings = 0

        def losses(positions: list[Array]) -> Array:
            nonlocal readings
            readings += len(positions)
            points: list[Point] = []
            for position in positions:
                points.append({n: values.copy() for n, values in origin.items()})
                for (n, index), value in zip(entries, position, strict=True):
                    points[-1][n][index] = value
            return np.array([e.mean(gauge) for e in held.read_at(points, measurement.span)])

        here = np.array([origin[n][index] for n, index in entries])
        values, is_at_rest = [start if is_from_start else end], False
        inverse, move, old = np.eye(len(here)), np.zeros(len(here)), np.zeros(len(here))
        while readings < _MOST_READINGS and time.monotonic() < deadline and not is_at_rest:
            nudges = measurement.precision.nudge * np.maximum(np.abs(here), 0.01)
            slopes = (losses([*(here + np.diag(nudges))]) - values[-1]) / nudges
            if len(values) == 1:
                inverse *= 0.1 * max(float(np.linalg.norm(here)), 1) / np.linalg.norm(slopes)
            else:
                inverse = _updated(inverse, move, slopes - old, is_first=len(values) == 2)
            move, old, is_at_rest = -inverse @ slopes, slopes, True
            for _ in range(_MOST_HALVINGS):
                (value,) = losses([here + move])
                if value < values[-1]:
                    is_at_rest = values[-1] - value < 1e-6 * (values[0] - value)
                    here, values = here + move, [*values, value]
                    break
                move = move / 3
    return TrueDescent(
        np.array(values), start, end, is_from_start, is_at_rest, is_whole and case.runs[0].is_smooth
    )


def _updated(inverse: Array, move: Array, change: Array, is_first: bool) -> Array:
    bend = move @ change
    if not bend > 0:
        return 2 * inverse
    if is_first:
        inverse = np.eye(len(move)) * bend / (change @ change)
    turn = np.eye(len(move)) - np.outer(move, change) / bend
    return np.asarray(turn @ inverse @ turn.T + np.outer(move, move) / bend)
