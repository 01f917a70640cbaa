"""Descends on the program's own loss, with slopes that are measured instead of calculated."""

import math

import numpy as np

from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.loss import reading_seconds
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun

_SECONDS = 0.5
_LEAST_ROUNDS = 12
_MOST_ENTRIES = 200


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
