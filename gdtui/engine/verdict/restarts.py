"""Remedies that start the run somewhere else."""

import math
from collections.abc import Iterator

import numpy as np

from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.numerics.minima.find import elsewhere
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Fix
from gdtui.engine.verdict.switching import FINISHERS, switch


def off_level_ground(seen: Evidence) -> Iterator[Fix]:
    """Leave a point of zero slope for the minimum below it."""
    here = seen.w if seen.settled_at is None else seen.settled_at
    came_here = length(here - seen.plan.start) > 1e-3 * length(here)
    if came_here and seen.downhill(seen.plan.start).exists:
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
    if seen.downhill(seen.plan.start).exists:
        yield from map(switch, FINISHERS[2:])
    yield from _near(seen, seen.plan.start)


def _near(seen: Evidence, point: Vector) -> Iterator[Fix]:
    # Far down an endless slope, rounding can look like a level valley of minima.
    endless = seen.minimum.kind == "endless"
    around = elsewhere(seen.space, point, seen.on_progress)
    minima = [found for found in around if found.exists and (found.unique or not endless)]
    if minima:
        yield from beside(seen, min(minima, key=lambda found: length(found.point - point)))


def beside(seen: Evidence, minimum: Minimum) -> Iterator[Fix]:
    reach = min(0.2 * minimum.width, 0.2 * length(minimum.point) or 0.1) / math.sqrt(len(seen.w))
    for share in (1, 0.1):
        yield from _at(seen, minimum.point + share * reach, minimum)


def _at(seen: Evidence, point: Vector, aim: Minimum) -> Iterator[Fix]:
    """The roundest start near `point` that leads down to `aim`."""
    for digits in (1, 2, 3, 6, 12):
        start = np.array([float(f"{value:.{digits}g}") for value in point])
        if not math.isfinite(seen.space.loss(start)) or not seen.space.gradient(start).any():
            continue
        found = seen.downhill(start)
        if found.exists and found.loss <= aim.loss + 1e-9 * max(abs(aim.loss), 1):
            fix: Fix = {"start": tuple(start.tolist())}
            yield fix
            yield from (fix | switch(choice) for choice in FINISHERS[2:])
            return
