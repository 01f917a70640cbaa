"""Runs that fly off, or go to and fro without getting closer."""

import math

import numpy as np

from gdtui.engine.verdict import remedies
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.trace_evidence import above

AT_THE_LIMIT = 1e-10


def flying_off(seen: Evidence) -> Finding | None:
    """Searching a formula from far up its side is slow, so this comes before any search."""
    return None if seen.space.solvable else growing(seen)


def above_the_limit(seen: Evidence) -> Finding | None:
    if not seen.space.quadratic or not seen.limit or seen.alpha <= seen.limit * (1 + AT_THE_LIMIT):
        return None
    swelling = not seen.plan.is_plain and above(seen.loss, seen.losses[0])
    if not (seen.rose or swelling) or (not seen.plan.step_size.steady and seen.recovers):
        return None
    return divergence(seen)


def growing(seen: Evidence) -> Finding | None:
    if seen.space.quadratic and seen.space.convex and seen.limit:
        return None  # Theory decides, in `above_the_limit`.
    # Far enough out, rounding can halt the growth.
    far_up = seen.late_losses.min() > 1e12 * max(abs(seen.losses[0]), 1) and seen.step > 8
    lost = far_up and seen.late_losses.min() > 0.5 * seen.earlier_losses.min()
    return (
        divergence(seen)
        if seen.can_fly_off and (seen.growing or lost) and not seen.recovers
        else None
    )


def divergence(seen: Evidence, *remarks: str) -> Finding:
    """Why a run flew off."""
    facts = {}
    if seen.space.quadratic and seen.limit and seen.alpha > seen.limit:
        code, facts = "above-limit", {"limit": seen.limit}
    elif seen.noisy:
        code = "too-large-for-batches"
    else:
        code = "thrown-further" if seen.plan.seeks_level_ground and seen.alpha <= 1 else "growing"
    return Finding("diverged", code, facts, remedies.calmer(seen), remarks)


def noise(seen: Evidence) -> Finding | None:
    if not (seen.noisy and seen.minimum.exists and seen.step >= 8 and _only_noise_remains(seen)):
        return None
    if seen.settings.grow or (seen.final and seen.recovers):
        return None
    return Finding("oscillating", "noise", remedies=remedies.quieter(seen))


def _only_noise_remains(seen: Evidence) -> bool:
    """Whether the loss has stopped gaining, where without noise it would be much lower by now."""
    minimum = seen.minimum
    excess, before = (
        part.mean() - minimum.loss for part in (seen.late_losses, seen.earlier_losses)
    )
    if seen.alpha < seen.plan.alpha_at(seen.settings.warmup) / 2 or excess <= 0.25 * before:
        return False
    if (seen.recent_changes > 0).mean() < 0.15:  # It is still falling at nearly every step.
        return False
    curvatures = seen.spectrum.curvatures
    if (contraction := seen.method.contraction(curvatures, seen.alpha)) is None:
        return seen.step >= 64 and excess > 0.7 * before and (seen.recent_changes > 0).mean() > 0.3
    errors = (seen.plan.start - minimum.point) @ seen.spectrum.directions
    fading = np.exp(-1.5 * seen.step * np.abs(contraction))  # over three quarters of the run
    return bool(0.5 * (curvatures * errors**2) @ fading < 0.25 * excess)


def at_the_limit(seen: Evidence) -> Finding | None:
    if not (seen.step and _theory_is_exact(seen) and seen.limit):
        return None
    if not seen.plan.step_size.steady or abs(seen.alpha / seen.limit - 1) > AT_THE_LIMIT:
        return None
    return _oscillating(seen, "at-limit")


def _theory_is_exact(seen: Evidence) -> bool:
    return seen.space.quadratic and seen.limit is not None and seen.minimum.exists


def cycling(seen: Evidence) -> Finding | None:
    if not seen.step or seen.noisy or _theory_is_exact(seen):
        return None
    level = abs(seen.loss - seen.previous_loss) <= 1e-12 * abs(seen.loss)
    steady = seen.plan.step_size.steady
    bounces = steady and level and seen.crossed and above(seen.loss, seen.minimum.loss)
    if not (seen.period or bounces) or (seen.recovers and seen.ending != "rule"):
        return None
    if seen.period == 2 and len(seen.w) == 1 and seen.plan.seeks_level_ground:
        low, high = sorted(seen.points[-2:, 0].tolist())
        return _oscillating(seen, "hopping", low=low, high=high)
    if seen.period > 2 or (seen.period and seen.plan.seeks_level_ground):
        return _oscillating(seen, "cycle", period=seen.period)
    return _cannot_settle(seen)


def wandering(seen: Evidence) -> Finding | None:
    """Going up as well as down, and on the whole no lower than it was."""
    if seen.step < 16 or seen.noisy or _theory_is_exact(seen):
        return None
    changes = seen.recent_changes
    if not changes.min() < 0 < changes.max():
        return None
    # Above the limit, it could not settle even if it arrived.
    if not (seen.plan.step_size.steady and seen.alpha > (seen.limit or math.inf)):
        if not above(seen.loss + changes.max(), seen.loss):
            return None
        if seen.method.inertia and seen.step * (1 - seen.method.inertia) < 20:
            return None  # It is still rolling from side to side, as momentum does.
        late, earlier = seen.late_losses, seen.earlier_losses
        floor = min(seen.minimum.loss, late.min()) if seen.minimum.exists else late.min()
        if late.mean() - floor <= 0.7 * (earlier.mean() - floor):
            return None
    return None if seen.recovers else _cannot_settle(seen)


def _cannot_settle(seen: Evidence) -> Finding:
    if seen.limit and seen.alpha > seen.limit:
        return _oscillating(seen, "cannot-settle", limit=seen.limit)
    return _oscillating(seen, "misled" if seen.plan.seeks_level_ground else "not-settling")


def _oscillating(seen: Evidence, code: str, **facts: object) -> Finding:
    fooled = seen.ending == "rule" and seen.settings.stop != "auto"
    return Finding("oscillating", code, facts, remedies.calmer(seen), ("fooled",) * fooled)
