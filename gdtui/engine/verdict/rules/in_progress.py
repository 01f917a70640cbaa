"""What a run that is still going is doing, with no word of where it will end."""

import math

import numpy as np

from gdtui.engine.verdict.advice import remedies
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.observations import LEAST_GAIN, above

GATHERING_SPEED = 32  # steps


def ready(seen: Evidence) -> Finding | None:
    return Finding("unfinished", "ready") if seen.step == 0 and not seen.final else None


def last_step(seen: Evidence) -> Finding | None:
    if seen.final:
        return None
    if seen.rose:
        return Finding("unfinished", _why_it_rose(seen))
    slow = _is_crawling(seen)
    over_limit = seen.space.quadratic and seen.alpha > (seen.limit or math.inf)
    fixes = remedies.quicker(seen) if slow or (over_limit and seen.plan.step_size.steady) else ()
    if not seen.move.any():
        code = "standing-still"
    elif not above(seen.previous_loss, seen.loss):
        code = "creeping"
    elif seen.plan.is_plain and seen.crossed:
        code = "crossing-slowly" if slow else "crossing"
    else:
        code = "crawling" if slow else "on-course"
    return Finding("unfinished", code, {"fall": seen.previous_loss - seen.loss}, fixes)


def _why_it_rose(seen: Evidence) -> str:
    """A step that set out downhill was too long. Any other was turned by what it is made of."""
    if seen.follows_parabolas:
        return "poor-parabola"
    before, kinks = seen.points[-2], seen.space.kinks
    slope = seen.space.gradient(before) @ seen.move
    if kinks is not None:
        slope += kinks @ np.where(before == 0, np.abs(seen.move), np.sign(before) * seen.move)
    if slope < 0:
        return "overshot"
    if seen.batched == bool(seen.method.inertia) or seen.biases:
        return "went-up"
    return "batch-misled" if seen.batched else "rolling-uphill"


def _is_crawling(seen: Evidence) -> bool:
    """Whether the recent steps each closed very little of the gap to the minimum's loss."""
    speeds_up = seen.method.inertia or seen.method.adaptive or seen.settings.warmup
    if not seen.minimum.exists or seen.batched or (speeds_up and seen.step < GATHERING_SPEED):
        return False
    span = min(seen.step, max(1 if seen.plan.is_plain else seen.step // 2, len(seen.w)))
    floor = seen.minimum.loss
    left = max((seen.losses[-1 - back] - floor) * (1 - LEAST_GAIN) ** back for back in (1, span))
    return above(seen.loss, floor) and bool(seen.loss - floor > left)
