"""Whether the step is the slope of the loss.

Two kinds of evidence are used. A step may differ from the slopes of the program's loss, and its
Jacobian may be unsymmetric, which that of a gradient never is. The first alone is weak, since a
program may print one loss and descend another.
"""

import math
from itertools import product

import numpy as np

from gdtui.debug.evidence import slopes as compare
from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.measure import TINY, asymmetry
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Conclusion, short
from gdtui.debug.probe.records import Slot
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, ending, first_step_table, names_of, tried

_HEADLINE = "the gradient does not match the loss"
_ANY_GAIN = 1e-5  # of the fall: enough where the steps are known to be no gradient
_GAIN_ON_A_FORMULA = 1e-4  # of the fall
_GAIN_ON_DATA = 0.15, 3.0  # by share or by ratio, since the printed loss may be another
_GAIN_FROM_FACTORS = 0.05, 1.5  # by share or by ratio
_NEWTON_LIKE = 0.05  # how near to 1 the pulls of Newton's method are
_SLOWED = 0.05  # the last steps' size, as a share of the first steps'
_STOPPED = 1e-3  # the same share, for a run that is at rest
_LEVEL = 0.1  # the slope at the end, as a share of that at the start
_WEAKEST_PULL = 1e-3  # as a share of the strongest, at a true minimum
_LOWEST_FACTOR, _HIGHEST_FACTOR = 0.7, 1.4  # between which two slopes are scaled alike


def wrong_gradient(evidence: ProgramEvidence) -> Conclusion | None:
    if evidence.uses_optimiser or not evidence.measured.surveys or evidence.is_incomplete:
        return None
    slopes = evidence.measured.slopes
    if evidence.is_adaptive:
        return None if slopes is None else _wrong_signs(evidence, slopes)
    if slopes is None:
        return _not_a_gradient(evidence)
    right, ratios = compare.proportional(evidence, slopes)
    if right.all():
        return _uneven_factors(evidence, ratios)
    if len(right) > 1 and compare.is_parallel(evidence, slopes):
        return None
    unsymmetric = compare.is_unsymmetric(evidence)
    if not unsymmetric and _uses_data(evidence) and compare.has_penalty(evidence, slopes):
        return None
    known = np.abs(ratios[right & (ratios != 0)])
    own = math.hypot(*evidence.measured.steps[1]) / max(math.hypot(*slopes[1]), TINY)
    trial = compare.with_true_slopes(
        evidence, float(np.median(known) if len(known) else own or 0.01)
    )
    if unsymmetric:
        is_fault = evidence.shortfall(trial) > _ANY_GAIN or not _has_arrived(evidence, slopes)
    else:
        is_fault = _falls_short(evidence, trial) and _points_elsewhere(evidence, slopes)
    return _mismatch(evidence, set(np.flatnonzero(~right).tolist()), trial) if is_fault else None


def _points_elsewhere(evidence: ProgramEvidence, slopes: Array) -> bool:
    """With one parameter, any step is parallel to the slope. It is wrong if it rests elsewhere."""
    if np.abs(evidence.measured.surveys[2].eigenvalues - 1).max() < _NEWTON_LIKE:
        return False  # Newton's method, which may be looking for a root of the number.
    directions = np.sign(evidence.measured.steps[:, 0] * slopes[:, 0])
    disagree = directions.max() > 0 > directions.min()
    return slopes.shape[1] > 1 or evidence.descent.slowing < _SLOWED or disagree


def _has_arrived(evidence: ProgramEvidence, slopes: Array) -> bool:
    """Whether it came to rest where the loss is level, as Newton's method and its kin do."""
    lengths = np.linalg.norm(slopes, axis=1)
    is_level = bool(lengths[2] < _LEVEL * lengths[:2].max())
    pulls = evidence.measured.surveys[2].eigenvalues
    rests = evidence.descent.slowing < _STOPPED and pulls[0] > _WEAKEST_PULL * pulls[-1]
    return is_level and (rests or not evidence.measured.is_steady) and evidence.end < evidence.start


def _uses_data(evidence: ProgramEvidence) -> bool:
    size = len(evidence.descent.owners)
    arrays = evidence.run.arrays
    return any(math.prod(array.shape) > size**2 + 1 for array in arrays.values()) or any(
        len({pair[side].values[0] for pair in pairs}) > 3 and not evidence.depends(part)
        for site, pairs in evidence.run.operands.items()
        if (node := evidence.source.node(site)) in evidence.feeding
        for side, name in enumerate(("left", "right"))
        if (part := getattr(node, name, None))
    )


def _falls_short(evidence: ProgramEvidence, trial: Rerun | None) -> bool:
    if not _uses_data(evidence):  # A formula has no second loss to be confused with.
        return evidence.shortfall(trial) > _GAIN_ON_A_FORMULA
    return evidence.is_better(trial, *_GAIN_ON_DATA) and not evidence.reads_held_out(
        blame.forward_pass(evidence)
    )


def _mismatch(evidence: ProgramEvidence, wrong: set[int], trial: Rerun | None) -> Conclusion:
    slots = {evidence.measured_slots[index] for index in wrong}
    bad, good = names_of(evidence, slots), names_of(evidence, set(evidence.measured_slots) - slots)
    seen = f"The update of {bad} does not follow the slope of your loss"
    seen += f", though the update of {good} does." if good else "."
    steps = f"{len(trial.curve.values) - 1:,} steps down" if trial else ""
    outcome = tried(evidence, trial, f"with {steps} the true slopes")
    better = trial if trial and trial.end < evidence.end else None
    return Conclusion(
        "wrong-gradient",
        _HEADLINE,
        f"{seen} {outcome} {_copied(evidence, wrong)}Derive the slope for {bad} again, with the "
        "chain rule.",
        blame.gradient_line(evidence, slots),
        cure(evidence, better, "with true slopes"),
        first_step_table(evidence, wrong, _clearest(evidence, wrong)),
    )


def _copied(evidence: ProgramEvidence, wrong: set[int]) -> str:
    """A sentence for a wrong slope that always equals a right one."""
    steps, entries = evidence.measured.steps.T, evidence.measured.entries
    for bad, good in product(sorted(wrong), sorted(set(range(len(entries))) - wrong)):
        if steps[bad].all() and np.allclose(steps[bad], steps[good], rtol=1e-9, atol=0):
            name, other = (evidence.entry_names[entries[index]] for index in (bad, good))
            return (
                f"Your slope for {name} is the same as for {other}, so it lacks the factor that "
                f"multiplies {name} in the model. "
            )
    return ""


def _clearest(evidence: ProgramEvidence, wrong: set[int]) -> int:
    """The first step, unless a start of zeros hides the mistake there."""
    measured, slopes = evidence.measured, evidence.measured.slopes
    if slopes is None or not evidence.rate or evidence.is_adaptive:
        return 0
    theirs = -measured.steps[0] / (evidence.rate.value or 1)
    hidden = np.isclose(theirs, slopes[0], rtol=0.02, atol=1e-9)[sorted(wrong)].all()
    return int(hidden or not measured.is_steady)


def _uneven_factors(evidence: ProgramEvidence, ratios: Array) -> Conclusion | None:
    """Every slope is right but for a factor, and the factors differ though the rate is shared."""
    owners, rate = evidence.measured_slots, evidence.rate
    found = {
        slot: [abs(r) for o, r in zip(owners, ratios, strict=True) if o == slot and r]
        for slot in owners
    }
    factors = {slot: float(np.median(each)) for slot, each in found.items() if each}
    shared = len({each and each.value for each in evidence.rates.values()}) == 1
    if not (rate and rate.value and shared and factors) or evidence.varies_within_step(rate):
        return None
    # The factor nearest to the named rate is taken to be the intended one.
    usual = min(factors.values(), key=lambda factor: abs(math.log(factor / rate.value)))
    wrong = {
        slot
        for slot, factor in factors.items()
        if not _LOWEST_FACTOR < factor / usual < _HIGHEST_FACTOR
    }
    trial = evidence.trial(scale={slot: usual / factors[slot] for slot in wrong}) if wrong else None
    if not evidence.is_better(trial, *_GAIN_FROM_FACTORS):
        return None
    message = (
        f"Beside the other slopes, the slope for {names_of(evidence, wrong)} is "
        f"{short(factors[min(wrong)] / usual)} times what it should be. Look for a sum where the "
        f"others use a mean. {tried(evidence, trial, 'with one factor for all')}"
    )
    table = first_step_table(evidence, {i for i, owner in enumerate(owners) if owner in wrong})
    place, cured = blame.gradient_line(evidence, wrong), cure(evidence, trial, "with true slopes")
    return Conclusion("wrong-gradient", _HEADLINE, message, place, cured, table)


def _wrong_signs(evidence: ProgramEvidence, slopes: Array) -> Conclusion | None:
    """Adam and its kin keep only the sign of each slope in their first step."""
    if not all(map(compare.breaks_cycles, compare.jacobians(evidence))):
        return None
    first = evidence.descent.deltas[0][evidence.measured.entries]
    wrong = set(np.flatnonzero(evidence.sense * first * slopes[0] > 0).tolist())
    return _mismatch(evidence, wrong, None) if wrong else None


def _not_a_gradient(evidence: ProgramEvidence) -> Conclusion | None:
    """With no loss to compare, only an unsymmetric Jacobian can tell."""
    if not compare.is_unsymmetric(evidence) or compare.has_other_explanation(evidence):
        return None
    jacobian, owners = compare.jacobians(evidence)[0], evidence.measured_slots
    if np.diag(jacobian).max() > 0 and asymmetry(np.abs(jacobian)) < compare.UNSYMMETRIC:
        return None  # Only a sign is wrong, and another rule says so.
    row, column = np.unravel_index(np.abs(jacobian - jacobian.T).argmax(), jacobian.shape)
    first, second = (evidence.entry_names[evidence.measured.entries[i]] for i in (row, column))
    message = (
        f"These steps are not the gradient of any loss. In a true gradient, moving {first} changes "
        f"the slope for {second} exactly as moving {second} changes the slope for {first}. Here "
        f"the changes are {short(-jacobian[column, row])} and {short(-jacobian[row, column])}. "
        f"{ending(evidence)}. Derive the slopes again. If you also print your loss, gdtui can "
        "check each slope against it."
    )
    place = blame.gradient_line(
        evidence, _odd_slots(jacobian, owners) or {owners[min(row, column)]}
    )
    return Conclusion("wrong-gradient", "the steps are not a gradient", message, place)


def _odd_slots(jacobian: Array, owners: list[Slot]) -> set[Slot]:
    """The slots whose own block of the Jacobian is unsymmetric."""
    blocks = {slot: [i for i, owner in enumerate(owners) if owner == slot] for slot in owners}
    return {
        s
        for s, own in blocks.items()
        if asymmetry(jacobian[np.ix_(own, own)]) > compare.UNSYMMETRIC
    }
