"""Runs that have no minimum ahead of them."""

import math

from gdtui.engine.core.arrays import length
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.verdict import remedies, restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.trace_evidence import above


def separable(seen: Evidence) -> Finding | None:
    if not seen.space.rows or seen.minimum.kind != "endless" or not seen.step:
        return None
    return _separated(seen)


def _separated(seen: Evidence, *remarks: str) -> Finding:
    """One class, or one group of rows, that can be cut off is enough to leave no minimum."""
    fit = seen.space
    assert isinstance(fit, DataFit)
    wholly = fit.remember("separates wholly", lambda: fit.gets_all_right(seen.minimum.point))
    if above(seen.loss, seen.losses[0]):
        remarks = ("above-the-start", *remarks)
    facts = {"wholly": wholly, "partly": not wholly}
    return Finding("unbounded", "separable", facts, remedies.penalised(seen), remarks)


def falling_for_ever(seen: Evidence) -> Finding | None:
    if seen.minimum.kind != "endless" or (seen.ending == "steps" and not seen.step):
        return None
    falling = not above(seen.loss, seen.earlier_losses.min()) and not seen.rose
    return endless_fall(seen) if falling and not seen.period and not seen.recovers else None


def endless_fall(seen: Evidence, *remarks: str) -> Finding:
    """It may fall without limit, or like e⁻ˣ towards a value that it never reaches."""
    if seen.space.rows:
        return _separated(seen, *remarks)
    far, floor = seen.minimum.point, seen.minimum.loss
    drop = max(seen.losses[0], seen.loss) - floor  # It may have jumped over a pole.
    still_to_fall = length(seen.space.gradient(far)) * length(far - seen.plan.start)
    if math.isfinite(floor) and still_to_fall <= 1e-6 * drop + 1e-12 * abs(floor):
        facts = {"floor": 0.0 if abs(floor) < 1e-9 * drop else floor}
        return Finding("unbounded", "falls-to-a-floor", facts, restarts.afresh(seen), remarks)
    return Finding("unbounded", "keeps-falling", {}, restarts.afresh(seen), remarks)


def none_ahead(seen: Evidence) -> Finding | None:
    if seen.minimum.exists or seen.recovers:
        return None
    code = "towards-the-edge" if seen.minimum.kind == "edge" else "none-in-sight"
    return Finding("unfinished", code, remedies=remedies.calmer(seen))
