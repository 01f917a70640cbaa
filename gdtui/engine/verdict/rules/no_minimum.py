"""Runs that have no minimum ahead of them."""

import math

from gdtui.common.curves import SLIGHT
from gdtui.engine.core.arrays import length
from gdtui.engine.numerics.minima.separation import separating_values
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.verdict.advice import remedies, restarts
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.observations import ROUNDING, above
from gdtui.engine.verdict.rules.level_ground import level_point_beside, on_a_plateau

ZERO_FLOOR = 1e-9  # of the drop
HUGE = 1e150  # beyond it, squares overflow, and a slope may be 0 only for that reason


def _is_convex_fit(seen: Evidence) -> bool:
    return isinstance(seen.space, DataFit) and seen.space.solvable


def separable(seen: Evidence) -> Finding | None:
    if not _is_convex_fit(seen) or seen.minimum.kind != "endless" or not seen.step:
        return None
    return _separated(seen)


def _separated(seen: Evidence, *remarks: str) -> Finding:
    """One class, or one group of rows, that can be cut off is enough to leave no minimum."""
    fit = seen.space
    assert isinstance(fit, DataFit)
    if above(seen.loss, seen.first_loss) and not seen.batched:
        remarks = ("above-the-start", *remarks)
    wholly = seen.minimum.helps_all and bool(fit.data.labels)
    facts: dict[str, object] = {"wholly": wholly}
    if wholly:
        wording = None
    elif values := fit.remember("separating values", lambda: separating_values(fit)):
        first, others = values[0], len(values) - 1
        facts |= {"value": first.value, "rows": first.rows, "others": others}
        facts |= {"target": fit.data.target_name, "label": first.target}
        wording = "value-has-one-target" if first.shared else "value-lacks-a-class"
        remarks = ("other-values", *remarks) if others else remarks
    else:
        wording = "partly-separable" if fit.data.labels else "some-rows-escape"
    was_cut_short = seen.ending == "rule" and seen.plan.is_untuned and seen.plan.step_size.searches
    if was_cut_short and not wholly and 0 < seen.previous_loss - seen.loss < SLIGHT:
        facts["fall"], remarks = seen.previous_loss - seen.loss, (*remarks, "little-left")
    fixes = remedies.penalised(seen)
    return Finding("unbounded", "separable", facts, fixes, remarks, wording=wording)


def falling_for_ever(seen: Evidence) -> Finding | None:
    if seen.minimum.kind != "endless" or (seen.ending == "steps" and not seen.step):
        return None
    if above(seen.loss, seen.earlier_losses.min()) or seen.rose or seen.period or seen.recovers:
        return None
    finding = endless_fall(seen)
    return finding if finding.code != "keeps-falling" or _goes_on_falling(seen) else None


def _goes_on_falling(seen: Evidence) -> bool:
    """When it is carried on, it gets lower, and is not drawn to a point of zero slope."""
    later = seen.sequel
    if later.final:
        return later.loss <= seen.loss
    return later.loss < seen.loss and level_point_beside(seen, seen.later_point) is None


def endless_fall(seen: Evidence, *remarks: str) -> Finding:
    """It may fall without limit, or like e⁻ˣ towards a value that it never reaches."""
    if _is_convex_fit(seen):
        return _separated(seen, *remarks)
    far, floor = seen.minimum.point, seen.minimum.loss
    drop = max(seen.losses[0], seen.loss) - floor  # It may have jumped over a pole.
    still_to_fall = length(seen.space.gradient(far)) * length(far - seen.plan.start)
    fixes = remedies.penalised(seen) if seen.space.convex else restarts.afresh(seen)
    levels_off = length(far) < HUGE and still_to_fall <= SLIGHT * drop + ROUNDING * abs(floor)
    if math.isfinite(floor) and levels_off:
        facts = {"floor": 0.0 if abs(floor) < ZERO_FLOOR * drop else floor}
        return Finding("unbounded", "falls-to-a-floor", facts, fixes, remarks)
    return Finding("unbounded", "keeps-falling", {}, fixes, remarks)


def none_ahead(seen: Evidence) -> Finding | None:
    if seen.ending == "rule" and not (seen.minimum.exists or seen.gradient.any()):
        return on_a_plateau(seen)
    # A search that did not finish shows nothing, and nor does one from where a run was thrown.
    if seen.minimum.kind in ("minimum", "unknown") or seen.first_minimum.exists or seen.recovers:
        return None
    if seen.minimum.kind != "edge" and not seen.move.any():
        return None
    code = "towards-the-edge" if seen.minimum.kind == "edge" else "none-in-sight"
    return Finding("unfinished", code, remedies=remedies.calmer(seen))
