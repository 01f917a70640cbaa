"""A learning rate that is too high or too low."""

import math

import numpy as np

from gdtui.debug.evidence.curves import shortfall
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Comparison, Conclusion, Row, short
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, steps_made, tried
from gdtui.debug.rules.scaling import needs_scaling


def too_high(evidence: ProgramEvidence) -> Conclusion | None:
    if not _looks_unstable(evidence):
        return None
    first = min(1 / max(_steepest(evidence), 1e-9), 0.35)
    factor, trial = _best_scale(
        evidence, [first * s for s in (1, 0.3, 0.1, 0.01, 1e-3, 1e-5, 1e-7)]
    )
    if trial is None or not (
        evidence.is_better(trial, 0.25, 4.0) or _keeps_bouncing(evidence, trial)
    ):
        return None
    if evidence.uses_batches and trial.end > 0.7 * evidence.end > 0:
        return None  # A lower rate always removes a little noise.
    if scaling := needs_scaling(evidence, trial):
        return scaling
    limit, rate = _limit(evidence), evidence.rate
    seen = f"{_rate_is(evidence)}, and the steps overshoot the minimum."
    if rate and limit and limit <= 1.001:
        seen = (
            f"{_rate_is(evidence)}, but this loss needs a rate below {short(rate.value * limit)}. "
            "Above that, each step overshoots the minimum by more than it gains."
        )
    return _finding(evidence, "rate-too-high", "the learning rate is too high", seen, factor, trial)


def too_slow(evidence: ProgramEvidence) -> Conclusion | None:
    """The run is stable, but ends far above what other settings reach."""
    if not evidence.curve.is_finite or not evidence.descent.deltas.any():
        return None
    limit, rate = _limit(evidence), evidence.rate
    least = max(10.0, min(1e-3 / (_steepest(evidence) or 1), 1e6))
    factors = [limit / 2] if limit and limit > 20 else [least * 10**power for power in range(6)]
    is_done = 0 <= evidence.end < 0.004 * evidence.start
    factor, trial = _best_scale(evidence, [] if is_done else factors)
    if scaling := needs_scaling(evidence, trial):
        return scaling
    if trial is None or factor < 8:
        return None
    # Off a bowl the loss may fall for ever, and then any rate can be beaten by a ratio.
    by_ratio = limit is not None and evidence.has_loss and 0 <= 3 * trial.end < evidence.end
    if evidence.shortfall(trial) < (0.08 if by_ratio else 0.3 if limit else 0.55):
        return None
    seen = f"{_rate_is(evidence)}, so {steps_made(evidence)} cover only a part of the way."
    if limit and rate:
        seen += f" This loss allows any rate below {short(rate.value * limit)}."
    return _finding(evidence, "rate-too-low", "the learning rate is too low", seen, factor, trial)


def _looks_unstable(evidence: ProgramEvidence) -> bool:
    curve, fall = evidence.curve, evidence.start - evidence.end
    restless = evidence.measured.is_steady and evidence.descent.slowing > 0.05
    if not curve.is_finite or not fall > 0 or _reversals(evidence) > (0.3 if restless else 0.9):
        return True
    bounces = curve.is_noisy and np.ptp(curve.values[len(curve.values) // 2 :]) > 0.05 * fall
    stays_high = not evidence.measured.is_steady and evidence.end > 0.3 * evidence.start > 0
    return bool(bounces or stays_high or curve.values.max() > evidence.start + 0.5 * fall)


def _reversals(evidence: ProgramEvidence) -> float:
    """The share of the first steps that turn back on the step before."""
    deltas = evidence.descent.deltas[:64]
    return float(np.mean((deltas[1:] * deltas[:-1]).sum(axis=1) < 0)) if len(deltas) > 3 else 0.0


def _keeps_bouncing(evidence: ProgramEvidence, trial: Rerun) -> bool:
    """At the limit itself the loss stays level, while the steps never shrink."""
    still_moving = evidence.descent.slowing > 0.2 and trial.descent.slowing < 0.02
    is_regular = evidence.measured.is_steady and _reversals(evidence) > 0.9
    return still_moving and is_regular and evidence.shortfall(trial) > 0.02


def _limit(evidence: ProgramEvidence) -> float | None:
    """The factor on the rate at which plain descent on a bowl stops converging."""
    if not evidence.is_fully_surveyed or not evidence.measured.is_steady:
        return None
    steepest = [survey.eigenvalues[-1] for survey in evidence.measured.surveys]
    return 2 / steepest[0] if steepest[0] > 0 and np.ptp(steepest) < 0.02 * steepest[0] else None


def _steepest(evidence: ProgramEvidence) -> float:
    surveys = evidence.measured.surveys
    return (
        0.0 if not surveys or evidence.is_adaptive else float(np.abs(surveys[0].eigenvalues).max())
    )


def _rounded(evidence: ProgramEvidence, factor: float) -> float:
    """A factor that makes the rate a round number, and is at most a little smaller."""
    rate = evidence.rate.value if evidence.rate and evidence.rate.value else 1.0
    power = 10.0 ** math.floor(math.log10(factor * rate) + 1e-6)
    return math.floor(factor * rate / power + 1e-4) * power / rate


def _best_scale(evidence: ProgramEvidence, factors: list[float]) -> tuple[float, Rerun | None]:
    """Goes through the factors until one does no better than the one before."""
    best: tuple[float, Rerun | None] = (1.0, None)
    for factor in dict.fromkeys(_rounded(evidence, each) for each in factors):
        trial, known = evidence.scaled(factor), best[1]
        if trial is None or not trial.end < min(evidence.start, evidence.end):
            # A smaller rate is worth trying only while the replays are still unstable.
            is_stable = trial is not None and trial.end < evidence.start
            if (
                known
                or factor > 1
                or is_stable
                or (trial is None and evidence.end < evidence.start)
            ):
                break
        elif known is None or shortfall(evidence.start, known.end, trial.end) > 0.02:
            best = (factor, trial)
        else:
            break
    return best


def _rate_is(evidence: ProgramEvidence) -> str:
    if evidence.rate is None:
        return f"The first step has length {short(evidence.descent.sizes[0])}"
    return f"{evidence.rate.name.replace('the rate', 'The rate')} is {short(evidence.rate.value)}"


def _finding(
    evidence: ProgramEvidence, code: str, headline: str, seen: str, factor: float, trial: Rerun
) -> Conclusion:
    rate = evidence.rate
    unit, name = (rate.value, rate.name) if rate else (1.0, "a factor on each step")
    ends = {each: t.end if t else math.inf for each, t in evidence.scaled_trials.items()}
    rows = [
        Row(
            [short(unit * each), short(evidence.sense * end) if math.isfinite(end) else "diverges"],
            {1.0: False, factor: True}.get(each),
        )
        for each, end in sorted((ends | {1.0: evidence.end}).items())
    ]
    place = rate.place if rate else blame.update_line(evidence)
    # A schedule is to blame if it took the rate far in the wrong direction.
    if (
        rate
        and unit
        and rate.last
        and rate.changed_at
        and math.log(rate.last / unit) * math.log(factor) < 0
    ):
        is_far = not 0.01 < rate.last / unit < 2
        seen += f" The loop changes it to {short(rate.last)} or beyond." * is_far
        place = rate.changed_at if is_far else place
    heads = [name, "loss at the end" if evidence.loss_curve else "last step², rescaled"]
    return Conclusion(
        code,
        headline,
        f"{seen} {tried(evidence, trial, f'with {name} = {short(unit * factor)}')}",
        place,
        cure(evidence, trial, f"with {short(unit * factor)}"),
        Comparison("The rates that were tried", heads, rows),
    )
