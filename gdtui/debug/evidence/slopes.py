"""Compares the surveyed steps with the slopes of the loss, and their Jacobian with a gradient's."""

import numpy as np
from numpy.typing import NDArray

from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.measure import asymmetry
from gdtui.debug.evidence.observed import ProgramEvidence

UNSYMMETRIC = 0.05


def _tolerance(evidence: ProgramEvidence) -> float:
    return 0.05 if evidence.is_single else 2e-3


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
        ratios = -(step * slope).sum(axis=0) / np.maximum((slope**2).sum(axis=0), 1e-300)
        allowed = _tolerance(evidence) * np.abs(step)
        allowed += np.maximum(np.abs(ratios), np.median(np.abs(ratios))) * noise
        allowed += 1e-3 * np.abs(step).max(axis=1, keepdims=True) * evidence.is_single
        right = (np.abs(step + ratios * slope) <= allowed).all(axis=0)
        # A step that is always 0 is a multiple of anything.
        right &= step.any(axis=0) | (np.abs(slope) <= noise).all(axis=0)
        fits.append((right, np.where((np.abs(slope) > 10 * noise).any(axis=0), ratios, 0)))
    return max(fits, key=lambda fit: int(fit[0].sum()))


def is_parallel(evidence: ProgramEvidence, slopes: Array) -> bool:
    """One factor for all entries, though it may differ between points, as with clipping."""
    steps, noises = evidence.measured.steps, _noise(evidence)
    for step, slope, noise in zip(steps[1:], slopes[1:], noises[1:], strict=True):
        ratio = step @ slope / max(slope @ slope, 1e-300)
        allowed = _tolerance(evidence) * (np.abs(step) + 0.01 * np.abs(step).max())
        if (
            np.abs(step - ratio * slope) > allowed + 4 * abs(ratio) * noise
        ).any() or not step.any():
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
        exact = (
            np.abs(flat @ fit + steps.ravel()).max() < _tolerance(evidence) * np.abs(steps).max()
        )
        if exact and fit[1:].min() > -0.01 * fit[1:].max():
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
        return bool(measured) and min(measured) > 0.3
    return bool(measured) and measured[0] > UNSYMMETRIC / 20 and measured[-1] > UNSYMMETRIC


def breaks_cycles(jacobian: Array) -> bool:
    """Whether no choice of a rate for each entry could make it symmetric in size."""
    size = np.abs(jacobian)
    size = np.where(size > 1e-3 * size.max(axis=1, keepdims=True), size, np.nan)
    turn = np.log(size) - np.log(size.T)
    return bool((np.abs(turn[:, :, None] + turn[None, :, :] + turn.T[:, None, :]) > 0.2).any())


def has_other_explanation(evidence: ProgramEvidence) -> bool:
    """Whether a known method, and not a mistake, makes the Jacobian unsymmetric."""
    surveys, both = evidence.measured.surveys[1:], jacobians(evidence)
    # A clipped or normalised step keeps its length.
    if any(
        np.abs(s.step @ s.jacobian).max() < 1e-4 * np.abs(s.step).max() * np.abs(s.jacobian).max()
        for s in surveys
    ):
        return True
    if np.abs(surveys[1].eigenvalues - 1).max() < 0.2:
        return True  # Newton's method
    signs = [np.sign(each) * (np.abs(each) > 1e-7 * np.abs(each).max()) for each in both]
    mirrored = all((each == each.T).all() for each in signs)
    is_full = np.linalg.matrix_rank(both[0], 1e-7 * np.abs(both[0]).max()) == len(both[0])
    return bool(mirrored and is_full and not any(map(breaks_cycles, both)))  # a rate for each
