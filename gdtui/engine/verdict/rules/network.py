"""Runs of a network. Its lowest loss is unknown, so these rules say only what was seen."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.unit_health import unit_health
from gdtui.engine.numerics.runs.settling import GOOD_FIT, is_at_rest
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding, Fix, Outcome
from gdtui.engine.verdict.rules import loss_curve
from gdtui.engine.verdict.switching import steady, switch

MOST_ROWS_WHILE_PLAYING = 20_000  # looking at every unit on more rows would slow each frame


def of_a_network(seen: Evidence) -> Finding | None:
    fit = seen.space
    if not (isinstance(fit, DataFit) and fit.model.hidden):
        return None
    if finding := loss_curve.not_finite(seen) or loss_curve.rising(seen):
        return replace(finding, remedies=_calmer(seen))
    units = Units(seen, fit)
    at_rest = seen.final and is_at_rest(seen.descent.iterates, seen.step, seen.on_progress)
    if finding := _equal(seen, units, at_rest):
        return finding
    finding = _fitted(seen, fit) or _blocked(seen, units, at_rest)
    if finding is None:
        finding = (at_rest and _resting(seen, fit, units)) or _from_the_curve(seen, fit)
    remarks = [f"some-{kind}" for kind in ("dead", "saturated") if units.counts[kind]]
    if finding.code in ("dead-units", "saturated-units"):
        remarks = []
    elif finding.code == "fitted":  # Sharp units are how it separates the classes.
        remarks = [remark for remark in remarks if remark == "some-dead"]
    facts = {**units.counts, **finding.facts}
    return replace(finding, facts=facts, remarks=(*finding.remarks, *remarks))


class Units:
    """How many hidden units cannot learn, and whether they are most of a layer."""

    def __init__(self, seen: Evidence, fit: DataFit) -> None:
        looks = seen.final or fit.rows <= MOST_ROWS_WHILE_PLAYING
        self.layers = unit_health(fit, seen.w) if looks else []
        self.first = fit.remember(
            ("units", seen.plan.start.tobytes()), lambda: unit_health(fit, seen.plan.start)
        )
        self.counts = {
            "units": sum(fit.model.hidden),
            "dead": sum(int(layer.dead.sum()) for layer in self.layers),
            "saturated": sum(int(layer.saturated.sum()) for layer in self.layers),
        }


def _equal(seen: Evidence, units: Units, at_rest: bool) -> Finding | None:
    """Units that started equal, and still are. A penalty may also make units equal, harmlessly."""
    equal = 0
    for first, now in zip(units.first, units.layers, strict=False):
        pairs = list(zip(first.twin, now.twin, strict=True))
        equal += sum(pairs.count(pair) > 1 for pair in pairs)
    if not equal or not (seen.step or seen.final):
        return None
    facts = {**units.counts, "equal": equal}
    return Finding(_outcome(seen, at_rest), "equal-units", facts, _afresh(seen))


def _outcome(seen: Evidence, at_rest: bool) -> Outcome:
    if at_rest or not seen.gradient.any():
        return "saddle-or-maximum"
    bouncing = loss_curve.up_and_down(seen)
    return bouncing.outcome if bouncing else "unfinished"


def _fitted(seen: Evidence, fit: DataFit) -> Finding | None:
    """With every row right, scaling up the last layer always lowers the loss."""
    if not fit.model.classes or fit.penalties or seen.loss > 0.1 * fit.guessing_loss:
        return None
    if not seen.final or not fit.gets_all_right(seen.w):
        return None
    return Finding("unfinished", "fitted")


def _blocked(seen: Evidence, units: Units, at_rest: bool) -> Finding | None:
    """At least half of a layer passes no slope back, while much of the loss remains."""
    if seen.loss < GOOD_FIT * seen.space.guessing_loss or (at_rest and seen.space.scaling_matters):
        return None
    for code, masks in (
        ("dead-units", [layer.dead for layer in units.layers]),
        ("saturated-units", [layer.saturated for layer in units.layers]),
    ):
        if any(mask.mean() >= 0.5 for mask in masks):
            return Finding(_outcome(seen, at_rest), code, {}, _afresh(seen))
    return None


def _resting(seen: Evidence, fit: DataFit, units: Units) -> Finding | None:
    if not fit.penalties and units.counts["saturated"]:
        return None  # Those units' weights may only have grown until rounding hid their slopes.
    unused = not fit.penalties and not fit.model.layers(seen.w)[-1][:, 1:].any()
    if unused or _curves_down(seen, fit):
        return Finding("saddle-or-maximum", "network-saddle", {}, _afresh(seen))
    return Finding("converged", "at-rest", remarks=("not-known-lowest",))


def _curves_down(seen: Evidence, fit: DataFit) -> bool:
    """By differences of the gradient. A weight that an L1 penalty holds at 0 cannot move."""
    w = seen.w
    free = np.flatnonzero(w == w if fit.kinks is None else (w != 0) | (fit.kinks == 0))
    rows = []
    for done, axis in enumerate(free):
        seen.on_progress("Measuring the curvature", done / len(free))
        nudged = w.copy()
        nudged[axis] += 1e-6
        rows.append((fit.gradient(nudged) - seen.gradient)[free])
    values = np.linalg.eigvalsh(np.array(rows) + np.array(rows).T)
    return bool(values[0] < -1e-4 * np.abs(values).max())


def _from_the_curve(seen: Evidence, fit: DataFit) -> Finding:
    finding = (
        loss_curve.too_short(seen)
        or loss_curve.flat(seen)
        or loss_curve.up_and_down(seen)
        or loss_curve.falling(seen)
    )
    if seen.ending == "rule" and seen.settings.stop != "auto":
        code = "small-loss" if seen.settings.stop == "loss" else "small-gradient"
        facts = {"tol": seen.settings.tol}
        return Finding("stopped-early", code, facts, [{"stop": "auto"}], ("not-known-lowest",))
    if seen.ending == "rule" and finding.code != "bouncing":
        return Finding("unfinished", "little-gain", remarks=("not-known-lowest",))
    if finding.code in ("bouncing", "noisy-floor", "no-lower"):
        return replace(finding, remedies=_calmer(seen))
    # A loss that is still falling well needs no advice, and trying some would take a whole run.
    struggles = finding.code in ("flat", "slow") or seen.loss > GOOD_FIT * fit.guessing_loss
    return replace(finding, remedies=_quicker(seen) if struggles and seen.final else ())


def _chosen_rate() -> Fix:
    """Without α, gdtui also standardises the features."""
    return {**steady(), "alpha": None, "scale": None}


def _calmer(seen: Evidence) -> Iterator[Fix]:
    yield _chosen_rate()
    yield switch({"method": "adam", "scale": None})


def _quicker(seen: Evidence) -> Iterator[Fix]:
    yield _chosen_rate()
    if seen.plan.settings.start is not None:
        yield _chosen_rate() | {"start": None}
    yield switch({"method": "adam", "scale": None})


def _afresh(seen: Evidence) -> Iterator[Fix]:
    random_start: Fix = {"start": None}
    yield random_start
    yield random_start | _chosen_rate()
    yield random_start | _chosen_rate() | {"activation": None}
    yield random_start | switch({"method": "adam", "scale": None})
