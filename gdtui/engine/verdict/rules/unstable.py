"""Runs that fly off, or go to and fro without getting closer."""

from gdtui.engine.core.arrays import lengths
from gdtui.engine.verdict.advice import remedies
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.forecast import LONG_TRIAL
from gdtui.engine.verdict.experiments.trials import does_better, varied
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.observations import ENOUGH_STEPS, above

AT_THE_LIMIT = 1e-10
SAME_POINT = 1e-3  # of the size of a cycle
FADING = 0.01  # of α


def _has_exact_limit(seen: Evidence) -> bool:
    return seen.space.quadratic and seen.limit is not None


def _is_above_the_limit(seen: Evidence) -> bool:
    return bool(seen.limit and seen.alpha > seen.limit * (1 + AT_THE_LIMIT))


def flying_off(seen: Evidence) -> Finding | None:
    """In a bowl, theory decides. Elsewhere the loss must go on growing if the run goes on."""
    if _has_exact_limit(seen):
        swelling = not seen.plan.is_plain and above(seen.loss, seen.first_loss)
        grows = _is_above_the_limit(seen) and (seen.rose or swelling)
        if grows and not (seen.plan.step_size.steady and seen.space.convex):
            grows = not seen.recovers and above(seen.sequel.loss, float(seen.losses.min()))
    else:
        grows = seen.rising and not seen.arrives_at and (seen.sequel.rising or seen.sequel.final)
    return divergence(seen) if grows else None


def divergence(seen: Evidence, *remarks: str) -> Finding:
    """Why a run flew off."""
    facts = {}
    if _has_exact_limit(seen) and _is_above_the_limit(seen):
        code, facts = "above-limit", {"limit": seen.limit}
    elif seen.follows_parabolas:
        code = "thrown-further"
    elif _a_smaller_rate_descends(seen):
        code = "too-large-for-batches" if seen.batched else "growing"
    elif above(seen.loss, seen.first_loss):
        code = "exploding"
    else:
        return Finding("undefined", "not-finite", remedies=remedies.calmer(seen))
    return Finding("diverged", code, facts, remedies.calmer(seen), remarks)


def _a_smaller_rate_descends(seen: Evidence) -> bool:
    trial = varied(seen, alpha=min(seen.good_rate, (seen.plan.alpha or 1) / 2))
    trial.extend(ENOUGH_STEPS, seen.on_progress)
    return trial.refused is None and above(seen.first_loss, trial.losses[-1])


def at_the_limit(seen: Evidence) -> Finding | None:
    if not (seen.step and _has_exact_limit(seen) and seen.limit and seen.plan.step_size.steady):
        return None
    if abs(seen.alpha / seen.limit - 1) > AT_THE_LIMIT or seen.recovers:
        return None
    return _oscillating(seen, "at-limit")


def bouncing(seen: Evidence) -> Finding | None:
    if _has_exact_limit(seen) and seen.minimum.exists:
        return None  # Below the limit, every bounce dies away.
    fades = seen.plan.alpha_at(seen.step + LONG_TRIAL) < FADING * seen.plan.alpha_at(seen.step)
    if fades or seen.plan.step_size.searches:
        return None  # The schedule may yet end it, and a line search gains at every step.
    if seen.batched:
        return _noise(seen)
    if not seen.bouncing:
        return None
    if seen.period and _keeps_returning(seen):
        if seen.period == 2 and len(seen.w) == 1 and seen.plan.seeks_level_ground:
            low, high = sorted(seen.place(point)[0] for point in seen.points[-2:])
            return _oscillating(seen, "hopping", low=low, high=high)
        if seen.period > 2 or seen.plan.seeks_level_ground:
            return _oscillating(seen, "cycle", period=seen.period)
    if _is_above_the_limit(seen):
        return _oscillating(seen, "cannot-settle", limit=seen.limit)
    if seen.final and seen.steps_to_go:
        return None
    return _oscillating(seen, "misled" if seen.follows_parabolas and seen.noisy else "not-settling")


def _keeps_returning(seen: Evidence) -> bool:
    gaps = lengths(seen.descent.iterates.points[seen.step : seen.sequel.step + 1] - seen.w)
    return bool(gaps[:: seen.period].max() < SAME_POINT * gaps.max())


def _noise(seen: Evidence) -> Finding | None:
    if seen.settings.grow or not (seen.noisy and seen.bouncing):
        return None
    if does_better(seen, batch=seen.space.rows):
        return Finding("oscillating", "noise", remedies=remedies.quieter(seen))
    return None


def _oscillating(seen: Evidence, code: str, **facts: object) -> Finding:
    remarks = ("fooled",) if seen.met_tolerance else ()
    return Finding("oscillating", code, facts, remedies.calmer(seen), remarks)
