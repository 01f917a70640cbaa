"""Why a run that is on its way has not got there."""

import math

from gdtui.engine.analysis.forecast import forecast, held_back_by_rounding
from gdtui.engine.analysis.rates import FRACTIONAL
from gdtui.engine.diagnose.evidence import Evidence
from gdtui.engine.linalg.arrays import length
from gdtui.settings import MAX_STEPS

NARROW = 30  # a bowl this many times steeper across than along is a valley


def why_unfinished(case: Evidence) -> str:
    if case.step == 0 and case.ending == "steps":
        return "no-steps"
    if not case.bottom.exists:
        return "edge" if case.bottom.kind == "edge" else "lost"
    if case.rose and not case.noisy and case.method != "momentum":
        return "uphill"
    if (case.space.quadratic or case.final) and case.alpha > (case.limit or math.inf):
        return "over-limit"
    if not case.final and not crawling(case):
        return "on-course"

    exact = case.final and case.method in ("gd", "momentum", "newton")
    if exact and held_back_by_rounding(case.plan, case.bottom, case.step):
        return "rounding"
    narrow = case.curved and (case.spectrum.condition or 0) > NARROW
    if case.settings.decay * case.step > 1 and _starved(case):
        return "decayed"
    if case.method == "momentum" and case.curved and _rings(case):
        return "ringing"
    if case.method in FRACTIONAL:
        if case.alpha != 1:
            return "timid" if case.alpha < 1 else "bold"
        return "staircase" if case.method == "coordinate" and len(case.w) > 1 else "short"
    timid = case.plan.alpha_at(0) < 0.3 * case.good_rate
    if narrow and not (timid and (case.spectrum.condition or 0) < 1_000):
        return "valley"
    if timid or (case.curved and not case.on_data and case.alpha < 0.01 * (case.limit or 0)):
        return "timid"
    if not case.curved:
        faded = length(case.gradient) < 0.1 * length(case.space.gradient(case.plan.start))
        return "flat" if faded else "short"
    if case.noisy:
        return "noisy" if case.settings.decay * case.step > 1 else "short"
    next_rate = case.plan.alpha_at(case.step + 10)  # decay may be about to cure it
    if case.limit is not None and next_rate > max(0.8 * case.limit, case.good_rate):
        return "bold"
    return "short"


def crawling(case: Evidence) -> bool:
    """Whether the recent steps each closed under 1% of the gap to the minimum's loss."""
    erratic = case.noisy or case.method == "momentum"
    if not case.bottom.exists or (erratic and case.step < 32):
        return False
    span = min(case.step, max(case.step // 2 if case.method != "gd" else 1, len(case.w)))
    before = case.losses[-1 - span] - case.bottom.loss
    if not case.above(case.loss, case.bottom.loss):
        return False
    return bool(case.loss - case.bottom.loss > before * 0.99**span)


def _rings(case: Evidence) -> bool:
    """Whether even the gentlest direction swings to and fro, so that only β sets the pace."""
    beta = case.settings.beta
    return beta > 0.8 and case.alpha * case.spectrum.gentlest > (1 - math.sqrt(beta)) ** 2


def _starved(case: Evidence) -> bool:
    """Whether the rate is shrinking faster than the distance."""
    if not case.curved or case.method == "coordinate":
        return not case.crossed and case.steps_to_go > MAX_STEPS
    undecayed = forecast(case.plan, case.bottom, case.w, min(case.plan.alpha_at(0), case.good_rate))
    return undecayed < math.inf and case.steps_to_go > 10 * max(undecayed, case.step)
