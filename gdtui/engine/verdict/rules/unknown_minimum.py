"""Runs whose minimum cannot be found, such as a network's. These rules say only what was seen."""

from dataclasses import replace
from itertools import chain

import numpy as np

from gdtui.common.curves import FEW_STEPS, SLIGHT
from gdtui.engine.core.arrays import length, lengths
from gdtui.engine.numerics.minima.probe import scatter
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.unit_health import UnitHealth, unit_health
from gdtui.engine.numerics.runs.settling import GOOD_FIT, is_at_rest, is_little_gain, share_left
from gdtui.engine.verdict.advice.remedies import left_to_gdtui
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.observations import ROUNDING
from gdtui.engine.verdict.rules.loss_curve import described

MOST_ROWS_WHILE_PLAYING = 20_000  # looking at every unit on more rows would slow each frame
MOST_CURVATURES = 2_000  # parameters; each costs a gradient to measure
SOFT = 1e-4  # of the largest curvature; differences cannot tell the sign of a smaller one
PROBE = 0.01  # of the size of the parameters
SURE_FIT = 0.1  # of the loss of guessing


def only_what_was_seen(seen: Evidence) -> Finding | None:
    if seen.knows_minima:
        return None
    curve = described(seen)
    if curve.outcome in ("diverged", "undefined"):
        return replace(curve, remedies=left_to_gdtui(seen))
    layers = _layers(seen)
    counts = {
        "units": sum(len(layer.twin) for layer in layers),
        "dead": sum(int(layer.dead.sum()) for layer in layers),
        "saturated": sum(int(layer.saturated.sum()) for layer in layers),
        "equal": _equal_units(seen, layers),
    }
    at_rest = seen.final and is_at_rest(seen.descent.iterates, seen.step, seen.on_progress)
    fitted = _is_fitted(seen)
    if code := "equal-units" if counts["equal"] else _blocked(seen, layers, fitted, at_rest):
        stuck = not seen.gradient.any() and not seen.batched
        outcome = "saddle-or-maximum" if at_rest or stuck else curve.outcome
        return Finding(outcome, code, counts, left_to_gdtui(seen, new_start=True))
    # A saturated unit's weights may only have grown until rounding hid their slopes.
    rests = at_rest and (seen.space.scaling_matters or not counts["saturated"])
    if fitted:
        finding = Finding("unfinished", "fitted")
    else:
        finding = (_resting(seen) if rests else None) or _still_moving(seen, curve)
    kinds = ["dead"] if fitted else ["dead", "saturated"]  # Sharp units are how it separates.
    remarks = (*finding.remarks, *(f"some-{kind}" for kind in kinds if counts[kind]))
    return replace(finding, facts={**counts, **finding.facts}, remarks=remarks)


def _layers(seen: Evidence) -> list[UnitHealth]:
    fit = seen.space
    if isinstance(fit, DataFit) and (seen.final or fit.rows <= MOST_ROWS_WHILE_PLAYING):
        return unit_health(fit, seen.w)
    return []


def _equal_units(seen: Evidence, layers: list[UnitHealth]) -> int:
    """Those that started equal, and still are. A penalty may also make units equal, harmlessly."""
    fit, start, equal = seen.space, seen.plan.start, 0
    if layers and isinstance(fit, DataFit):
        at_first = fit.remember(("units", start.tobytes()), lambda: unit_health(fit, start))
        for first, now in zip(at_first, layers, strict=True):
            pairs = list(zip(first.twin, now.twin, strict=True))
            equal += sum(pairs.count(pair) > 1 for pair in pairs)
    return equal


def _is_fitted(seen: Evidence) -> bool:
    """With every row in its class, scaling up the last layer always lowers the loss."""
    fit = seen.space
    if not (seen.final and isinstance(fit, DataFit) and fit.model.classes) or fit.penalties:
        return False
    return share_left(fit, seen.loss) <= SURE_FIT and fit.gets_all_right(seen.w)


def _blocked(seen: Evidence, layers: list[UnitHealth], fitted: bool, at_rest: bool) -> str | None:
    """At least half of a layer passes no slope back, while much of the loss remains."""
    if fitted or share_left(seen.space, seen.loss) < GOOD_FIT:
        return None
    if at_rest and seen.space.scaling_matters:  # The penalty has turned those units off.
        return None
    if any(2 * layer.dead.mean() >= 1 for layer in layers):
        return "dead-units"
    return "saturated-units" if any(2 * layer.saturated.mean() >= 1 for layer in layers) else None


def _caveat(seen: Evidence) -> tuple[str, ...]:
    return () if seen.space.convex else ("not-known-lowest",)


def _resting(seen: Evidence) -> Finding | None:
    if seen.space.convex:
        return Finding("converged", "at-rest", wording="at-rest-convex")
    if len(seen.w) > MOST_CURVATURES:
        return None
    if _is_lower_nearby(seen):
        starts = left_to_gdtui(seen, new_start=True)
        return Finding("saddle-or-maximum", "network-saddle", remedies=starts)
    return Finding("converged", "at-rest", remarks=_caveat(seen))


def _is_lower_nearby(seen: Evidence) -> bool:
    """The loss curves down in some direction, or falls along one in which it does not curve."""
    space, w = seen.space, seen.w
    # A weight that an L1 penalty holds at 0 cannot move.
    free = np.flatnonzero(w == w if space.kinks is None else (w != 0) | (space.kinks == 0))
    rows = np.empty((len(free), len(free)))
    for row, axis in enumerate(free):
        seen.on_progress("Measuring the curvature", row / len(free))
        nudged = w.copy()
        nudged[axis] += SLIGHT
        rows[row] = (space.gradient(nudged) - seen.gradient)[free]
    values, axes = np.linalg.eigh(np.nan_to_num(rows + rows.T))
    least = SOFT * np.abs(values).max(initial=0.0)
    if (values < -least).any():
        return True
    soft = axes[:, (values <= least) | (values == values.min(initial=np.inf))]
    ways, reach = np.zeros((16, len(w))), PROBE * max(length(w), 1.0)
    ways[:, free] = scatter(len(ways), soft.shape[1]) @ soft.T
    ways *= reach / lengths(ways)[:, None]
    explained = 2 * reach * length(seen.gradient[free]) + ROUNDING * abs(seen.loss)
    return bool((space.losses(np.vstack([w + ways, w - ways])) < seen.loss - explained).any())


def _has_run_down(seen: Evidence) -> bool:
    """Whether gdtui's own schedule has ended, and its later half gained little."""
    if not (seen.ending == "steps" and seen.plan.is_untuned and not seen.plan.alpha_at(seen.step)):
        return False
    middle = seen.earlier_losses[-FEW_STEPS:].mean()
    return is_little_gain(seen.space, float(middle), seen.loss)


def _still_moving(seen: Evidence, curve: Finding) -> Finding:
    if seen.met_tolerance:
        code, facts = f"small-{seen.settings.stop}", {"tol": seen.settings.tol}
        return Finding("stopped-early", code, facts, [{"stop": "auto"}], _caveat(seen))
    stands = seen.ending == "rule" and seen.gradient.any() and not seen.move.any()
    if stands and seen.plan.step_size.searches:
        return Finding("unfinished", "standing-still", {}, left_to_gdtui(seen), wording="dead-end")
    has_fallen = curve.code not in ("bouncing", "flat", "no-lower", "too-short")
    if has_fallen and (seen.ending == "rule" or _has_run_down(seen)):
        return Finding("unfinished", "little-gain", remarks=_caveat(seen))
    # A loss that has fallen well needs no advice, and trying some would take a whole run.
    going_well = curve.code in ("falling", "levelled-off", "too-short")
    left = share_left(seen.space, seen.loss)  # Where that is unknown, steps asked for are enough.
    enough = seen.plan.settings.was_given("steps") if np.isnan(left) else left <= GOOD_FIT
    if going_well and enough:
        return curve
    return replace(curve, remedies=chain([{}] if going_well else [], left_to_gdtui(seen)))
