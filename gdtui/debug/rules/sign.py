"""Steps that go uphill."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdtui.debug.evidence.curves import shortfall
from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.evidence.source import factors
from gdtui.debug.finding import Conclusion, Cure, short
from gdtui.debug.probe.records import Slot
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import first_step_table, names_of

_GAIN = 0.05  # the share of the fall that changing only some signs must add
_SLOWED = 0.7  # the most that a replay's last steps may be, as a share of its first
_CLOSING_DRIFT = 0.2  # the most drift of a run that is closing in on a point
_CLOSING_STEPS = 0.5  # and the most that its last steps may be, as a share of its first
_CLOSING_PULL = 4  # and the least that the pull towards the point adds up to over its steps
_AT_REST = 1e-3  # the most drift of a run that has stopped
_NEGLIGIBLE_PULL = 1e-3  # as a share of the strongest
_NEGLIGIBLE_RISE = 1e-8  # as a share of the largest


def uphill(evidence: ProgramEvidence) -> Conclusion | None:
    """The run never settles, and does once the sign is changed. Climbing to a peak is sound."""
    descent, curve = evidence.descent, evidence.loss_curve
    if not evidence.measured.surveys or _has_settled(evidence) or _only_grows(evidence):
        return None
    start = evidence.sense * evidence.start
    for slots in _suspects(evidence):
        trial = evidence.trial(scale=dict.fromkeys(slots, -1.0))
        if trial is None or not trial.curve.is_finite:
            continue
        flipped = trial.curve.times(evidence.sense)
        falls = (
            curve is not None and flipped.values.min() >= 0 and flipped.end < min(start, curve.end)
        )
        cured = Cure("with the other sign", flipped, bool(curve))
        if len(slots) < len(descent.shapes) and curve:
            falls = falls and shortfall(start, curve.end, flipped.end) > _GAIN
        elif _is_below_peak(evidence):
            falls = False
        if falls:
            return _finding(evidence, slots, cured, trial)
        is_lowered = curve is not None and 0 <= curve.end < start
        if trial.descent.slowing < _SLOWED and descent.slowing >= 1 and not is_lowered:
            return _finding(evidence, slots, cured, trial)
    return None


def _has_settled(evidence: ProgramEvidence) -> bool:
    """A sigmoid that saturates comes to rest too, but only after its steps have first grown."""
    descent = evidence.descent
    pull = evidence.measured.surveys[2].eigenvalues[0]
    if (
        descent.drift < _CLOSING_DRIFT
        and descent.slowing < _CLOSING_STEPS
        and pull * descent.count > _CLOSING_PULL
    ):
        return True  # It is closing in on a peak.
    return descent.drift < _AT_REST and bool(descent.sizes.max() < 3 * descent.sizes[:5].max())


def _only_grows(evidence: ProgramEvidence) -> bool:
    """A value that gains a share of itself, with no loss in sight, may be a bank balance."""
    flow = evidence.flow
    return not evidence.loss_curve and all(
        flow.variable(code.place) in {flow.variable(factor) for factor, _ in factors(code.step)}
        for code in evidence.codes.values()
    )


def _is_below_peak(evidence: ProgramEvidence) -> bool:
    """Whether the steps are drawn to one point from all sides."""
    spectra = [survey.eigenvalues for survey in evidence.measured.surveys[:2]]
    return not evidence.is_adaptive and all(
        each[0] > -_NEGLIGIBLE_PULL * each[-1] < 0 for each in spectra
    )


def _rises(evidence: ProgramEvidence) -> Array:
    """For each entry, a number that is positive if its step goes uphill."""
    measured = evidence.measured
    steps, slopes = measured.steps, measured.slopes
    if slopes is None:
        return np.diag(measured.surveys[0].jacobian + measured.surveys[1].jacobian)
    if evidence.is_adaptive or evidence.uses_optimiser:
        products = steps[:1] * slopes[:1]
    elif measured.is_steady:
        products = steps[:2] * slopes[:2]
    else:
        products = (steps[1:] - steps[0]) * (slopes[1:] - slopes[0])
    rises = products.sum(axis=0)
    return np.where(np.abs(rises) > _NEGLIGIBLE_RISE * np.abs(rises).max(), rises, 0)


def _suspects(evidence: ProgramEvidence) -> Iterator[set[Slot]]:
    """The slots that go uphill while others go down, and then all of them."""
    owners, rises = evidence.measured_slots, _rises(evidence)
    totals = {slot: rises[[owner == slot for owner in owners]].sum() for slot in owners}
    rising = {slot for slot, total in totals.items() if total > 0}
    if rising and min(totals.values()) < 0 and not evidence.uses_optimiser:
        yield rising
    runs_away = evidence.measured.surveys[1].eigenvalues.sum() < 0 and evidence.descent.slowing >= 1
    if rises.sum() > 0 or runs_away:
        yield set(evidence.descent.shapes)


def _finding(evidence: ProgramEvidence, slots: set[Slot], cured: Cure, trial: Rerun) -> Conclusion:
    outcome = (
        "Your steps keep growing. In a replay with the other sign, they shrink as they should."
    )
    if curve := evidence.loss_curve:
        outcome = (
            f"Your loss goes from {short(evidence.sense * evidence.start)} to "
            f"{short(curve.values[-1])}. In a replay with the other sign, it reaches "
            f"{short(cured.curve.end)}."
        )
    message = (
        f"The update of {names_of(evidence, slots)} has the wrong sign, so it moves away from the "
        f"goal. {outcome} Subtract the gradient of a loss, and add that of a likelihood."
    )
    cured = replace(cured, curve=evidence.drawn(cured.curve, trial.descent))
    # A number that the cure raises is a likelihood, whose slopes are right and should be added.
    climbs = curve is not None and cured.curve.end > evidence.sense * evidence.start
    place = blame.update_line(evidence, slots) if climbs else blame.sign_line(evidence, slots)
    wrong = {index for index, owner in enumerate(evidence.measured_slots) if owner in slots}
    table = first_step_table(evidence, wrong, sense=1.0)
    return Conclusion("sign", "the step goes uphill", message, place, cured, table)
