"""Remedies that start the run somewhere else."""

import math
from collections.abc import Iterator

import numpy as np

from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.numerics.minima.find import elsewhere
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.verdict.advice.switching import CHOSEN_RATE, DESCENDERS, switch
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Fix

DIGITS = (1, 2, 3, 6, 12)  # of a start, the roundest first
INSIDE = 0.2  # a start beside a minimum is within this share of its basin, and of its size
SAME_LOSS = 1e-9


def off_level_ground(seen: Evidence, here: Vector) -> Iterator[Fix]:
    """Leave a point of zero slope for the minimum below it."""
    if seen.step and seen.first_minimum.exists:
        yield CHOSEN_RATE
        if seen.plan.seeks_level_ground:
            yield CHOSEN_RATE | {"line_search": "backtracking"}
        yield switch({"method": "gd"})
    below = seen.downhill(here)
    if below.exists:
        points = below.point + 0.7 ** np.arange(1, 80)[:, None] * (here - below.point)
        half_way_down = seen.space.losses(points) <= (seen.space.loss(here) + below.loss) / 2
        yield from _at(seen, points[half_way_down.argmax()], below)
    yield from _near(seen, here)
    yield from afresh(seen)


def afresh(seen: Evidence) -> Iterator[Fix]:
    """For a run with no minimum ahead: its own start if that leads to one, or else another."""
    if seen.first_minimum.exists:
        yield CHOSEN_RATE
        yield from map(switch, DESCENDERS)
    yield from _near(seen, seen.plan.start)


def _near(seen: Evidence, point: Vector) -> Iterator[Fix]:
    # Far down an endless slope, rounding can look like a level valley of minima.
    endless = seen.minimum.kind == "endless"
    around = elsewhere(seen.space, point, seen.on_progress)
    minima = [found for found in around if found.exists and (found.unique or not endless)]
    if minima:
        yield from beside(seen, min(minima, key=lambda found: length(found.point - point)))


def beside(seen: Evidence, minimum: Minimum) -> Iterator[Fix]:
    reach = INSIDE * min(minimum.width, length(minimum.point) or 0.5) / math.sqrt(len(seen.w))
    for share in (1, 0.1):
        yield from _at(seen, minimum.point + share * reach, minimum)


def _at(seen: Evidence, point: Vector, aim: Minimum) -> Iterator[Fix]:
    """The roundest start near `point` that leads down to `aim`."""
    for digits in DIGITS:
        start = np.array([float(f"{value:.{digits}g}") for value in point])
        if not (math.isfinite(seen.space.loss(start)) and length(seen.space.gradient(start)) > 0):
            continue
        found = seen.downhill(start)
        if found.exists and found.loss <= aim.loss + SAME_LOSS * max(abs(aim.loss), 1):
            fix: Fix = {"start": tuple(start.tolist())}
            yield fix
            yield fix | CHOSEN_RATE
            yield from (fix | switch(choice) for choice in DESCENDERS)
            return
