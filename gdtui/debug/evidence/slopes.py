"""Compares the program's steps with the true slopes of its loss, and descends on those slopes."""

import math

import numpy as np
from numpy.typing import NDArray

from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.loss import reading_seconds
from gdtui.debug.evidence.measure import TINY, asymmetry
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun

UNSYMMETRIC = 0.05
_UNSYMMETRIC_IN_SINGLE = 0.3  # 32-bit floats blur the Jacobian
_UNSYMMETRIC_AT_START = UNSYMMETRIC / 20  # beside UNSYMMETRIC at the end
_UNEVEN_CYCLE = 0.2  # in the logarithms of the entries round a cycle of three
_NEWTON_LIKE = 0.2  # how near to 1 the pulls of Newton's method are
_KEEPS_LENGTH = 1e-4  # the most that a clipped step's length changes, as a share
_SMALL_ENTRY = 1e-3  # of a Jacobian, as a share of the largest in its row
_ZERO_ENTRY = 1e-7  # as a share of the largest of all
# The limits of a descent on the true slopes.
_SECONDS = 0.5
_LEAST_ROUNDS = 12
_MOST_ENTRIES = 200


def _noise(evidence: ProgramEvidence) -> Array:
    loss = evidence.measured.loss
    assert loss and loss.gauge
    return np.array([survey.noise[loss.gauge] for survey in evidence.measured.surveys])


def proportional(evidence: ProgramEvidence, slopes: Array) -> tuple[NDArray[np.bool_], Array]:
    """For each entry: whether its step is one multiple of its slope everywhere, and that multiple.

    A positive multiple goes downhill. Momentum adds a constant, which differences remove.
    """
    steps, noise = evidence.measured.steps, 4 * _noise(evidence).max(axis=0)
    forms = [(steps[1:], slopes[1:]), (steps[1:] - steps[0], slopes[1:] - slopes[0])]
    fits = []
    for step, slope in forms[: 1 if evidence.measured.is_steady else 2]:
        ratios = -(step * slope).sum(axis=0) / np.maximum((slope**2).sum(axis=0), TINY)
        allowed = evidence.precision.same_slope * np.abs(step)
        allowed += np.maximum(np.abs(ratios), np.median(np.abs(ratios))) * noise
        if evidence.is_single:
            allowed += evidence.precision.same_step * np.abs(step).max(axis=1, keepdims=True)
        right = (np.abs(step + ratios * slope) <= allowed).all(axis=0)
        # A step that is always 0 is a multiple of anything.
        right &= step.any(axis=0) | (np.abs(slope) <= noise).all(axis=0)
        fits.append((right, np.where((np.abs(slope) > 10 * noise).any(axis=0), ratios, 0)))
    return max(fits, key=lambda fit: int(fit[0].sum()))


def is_parallel(evidence: ProgramEvidence, slopes: Array) -> bool:
    """One factor for all entries, though it may differ between points, as with clipping."""
    steps, noises = evidence.measured.steps, _noise(evidence)
    for step, slope, noise in zip(steps[1:], slopes[1:], noises[1:], strict=True):
        ratio = step @ slope / max(slope @ slope, TINY)
        allowed = evidence.precision.same_slope * (np.abs(step) + 0.01 * np.abs(step).max())
        allowed += 4 * abs(ratio) * noise
        if (np.abs(step - ratio * slope) > allowed).any() or not step.any():
            return False
    return True


def has_penalty(evidence: ProgramEvidence, slopes: Array) -> bool:
    """Whether the step is the slope of the loss plus an L2 or L1 penalty that the loss omits."""
    points = np.array([survey.point for survey in evidence.measured.surveys])
    for shrinking in (points, np.sign(points)):
        parts = [evidence.measured.steps, slopes, shrinking]
        steps, slope, penalty = (p if evidence.measured.is_steady else p - p[0] for p in parts)
        rows, entries = steps.shape
        design = np.zeros((rows, entries, 1 + entries))
        design[:, :, 0] = slope
        design[:, range(entries), range(1, 1 + entries)] = penalty
        flat = design.reshape(rows * entries, -1)
        fit = np.linalg.lstsq(flat, -steps.ravel(), rcond=None)[0]
        left_over = np.abs(flat @ fit + steps.ravel()).max()
        is_exact = left_over < evidence.precision.same_slope * np.abs(steps).max()
        if is_exact and fit[1:].min() > -0.01 * fit[1:].max():
            return True
    return False


def jacobians(evidence: ProgramEvidence) -> list[Array]:
    """Near the start and near the end, with each update's own named rate divided out."""
    rates = [evidence.rates[site] for site, _ in evidence.measured_slots]
    scale = np.array([(rate.value or 1) if rate and all(rates) else 1 for rate in rates])
    return [survey.jacobian / scale[:, None] for survey in evidence.measured.surveys[1:]]


def is_unsymmetric(evidence: ProgramEvidence) -> bool:
    """At both points, and clearly at one. Clipping and Newton's method are so only at the start."""
    measured = [asymmetry(jacobian) for jacobian in jacobians(evidence) if jacobian.any()]
    if evidence.is_single:
        return bool(measured) and min(measured) > _UNSYMMETRIC_IN_SINGLE
    return bool(measured) and measured[0] > _UNSYMMETRIC_AT_START and measured[-1] > UNSYMMETRIC


def breaks_cycles(jacobian: Array) -> bool:
    """Whether no choice of a rate for each entry could make it symmetric in size."""
    size = np.abs(jacobian)
    size = np.where(size > _SMALL_ENTRY * size.max(axis=1, keepdims=True), size, np.nan)
    turn = np.log(size) - np.log(size.T)
    return bool(
        (np.abs(turn[:, :, None] + turn[None, :, :] + turn.T[:, None, :]) > _UNEVEN_CYCLE).any()
    )


def has_other_explanation(evidence: ProgramEvidence) -> bool:
    """Whether a known method, and not a mistake, makes the Jacobian unsymmetric."""
    surveys, both = evidence.measured.surveys[1:], jacobians(evidence)
    # A clipped or normalised step keeps its length.
    if any(
        np.abs(s.step @ s.jacobian).max()
        < _KEEPS_LENGTH * np.abs(s.step).max() * np.abs(s.jacobian).max()
        for s in surveys
    ):
        return True
    if np.abs(surveys[1].eigenvalues - 1).max() < _NEWTON_LIKE:
        return True  # Newton's method
    signs = [np.sign(each) * (np.abs(each) > _ZERO_ENTRY * np.abs(each).max()) for each in both]
    mirrored = all((each == each.T).all() for each in signs)
    is_full = np.linalg.matrix_rank(both[0], _ZERO_ENTRY * np.abs(both[0]).max()) == len(both[0])
    return bool(mirrored and is_full and not any(map(breaks_cycles, both)))  # a rate for each


def with_true_slopes(evidence: ProgramEvidence, rate: float) -> Rerun | None:
    """Uses `rate`, or half of it whenever a step fails to go down. It stops when time is up."""
    loss, descent = evidence.measured.loss, evidence.descent
    size = len(descent.owners)
    if not loss or not loss.gauge or not descent.is_whole or size > _MOST_ENTRIES:
        return None
    if evidence.uses_batches:
        return None  # Each reading would see only one batch.
    gauge, nudge = loss.gauge, evidence.precision.one_sided_nudge
    # One process can serve every reading only if all its steps see the same rows.
    isolated = loss.after_loop or not evidence.measured.is_steady
    seconds = _SECONDS + min(evidence.run.seconds / 2, 3)
    offset, losses = np.zeros(size), list[float]()
    with evidence.held(after_loop=loss.after_loop, patience=loss.patience) as surveyor:

        def read(offsets: list[Array]) -> Array:
            readings = surveyor.read(offsets, [gauge], isolated=isolated)
            return np.multiply(evidence.sense, [r.gauges.get(gauge, math.nan) for r in readings])

        step, spent = np.zeros(size), 0.0
        while len(losses) <= descent.count and rate > 1e-30:
            spent += (size + 1) * reading_seconds(evidence, max(loss.waited, 1) if isolated else 0)
            if spent > seconds * (1 if len(losses) > _LEAST_ROUNDS else 4):
                break
            sizes = nudge * np.maximum(1, np.abs(descent.points[0] + offset))
            values = read([offset + step, *(offset + step + np.diag(sizes))])
            if not np.isfinite(values).all() or (losses and values[0] > losses[-1]):
                if not losses or math.isclose(values[0], losses[-1], rel_tol=1e-9):
                    break
                rate, step = rate / 2, step / 2
                continue
            offset, step = offset + step, -rate * (values[1:] - values[0]) / sizes
            losses.append(values[0])
    curve = LossCurve(np.arange(len(losses), dtype=float), np.array(losses))
    return Rerun(evidence.run, descent, curve) if len(losses) > 1 else None
