"""What a run that is still going is doing, with no word of where it will end."""

import math

from gdtui.engine.verdict import remedies
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.trace_evidence import above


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
    fall = seen.previous_loss - seen.loss
    if not seen.move.any():
        code = "standing-still"
    elif seen.plan.is_plain and seen.crossed:
        code = "crossing-slowly" if slow else "crossing"
    elif not above(seen.previous_loss, seen.loss):
        code = "creeping"
    else:
        code = "crawling" if slow else "on-course"
    return Finding("unfinished", code, {"fall": fall}, fixes)


def _why_it_rose(seen: Evidence) -> str:
    if seen.noisy:
        return "batch-misled"
    if seen.method.inertia:
        return "rolling-uphill"
    return "poor-parabola" if seen.plan.seeks_level_ground and seen.alpha <= 1 else "overshot"


def _is_crawling(seen: Evidence) -> bool:
    """Whether the recent steps each closed under 1% of the gap to the minimum's loss."""
    speeds_up = seen.method.inertia or seen.method.adaptive or seen.settings.warmup
    if not seen.minimum.exists or seen.noisy or (speeds_up and seen.step < 32):
        return False
    span = min(seen.step, max(1 if seen.plan.is_plain else seen.step // 2, len(seen.w)))
    before, floor = seen.losses[-1 - span], seen.minimum.loss
    return above(seen.loss, floor) and bool(seen.loss - floor > (before - floor) * 0.99**span)
