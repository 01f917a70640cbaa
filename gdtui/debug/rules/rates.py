"""A learning rate that is too high or too low."""

import math

import numpy as np

from gdtui.common.curves import is_unstable, reversals
from gdtui.debug.evidence.curves import shortfall
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Comparison, Conclusion, Row, short
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, steps_made, tried
from gdtui.debug.rules.scaling import needs_scaling

FIRST_STEPS = 64
OFTEN, NEARLY_ALWAYS = 0.3, 0.9  # shares of the steps
# The last steps' length, as a share of the first ones'.
AT_REST, RESTLESS, STILL_MOVING = 0.02, 0.05, 0.2
# Shares of the first loss.
STILL_HIGH, DONE = 0.3, 0.004
# Shares of the possible fall that a better rate must win. The less is known, the more it takes.
ANY_GAIN, GAIN_BY_RATIO, GAIN_IN_A_BOWL, GAIN_ELSEWHERE = 0.02, 0.08, 0.3, 0.55
LESS_NOISE = 0.7  # of the loss; with batches, a lower rate always removes a little noise
FAR_TOO_LOW = 8  # times
NEAR_THE_RATE = (0.01, 2)  # factors within which a schedule is not to blame
SAME_CURVATURE = 0.02  # along the way, if the loss is a bowl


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
    if evidence.uses_batches and trial.end > LESS_NOISE * evidence.end > 0:
        return None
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
    is_done = 0 <= evidence.end < DONE * evidence.start
    factor, trial = _best_scale(evidence, [] if is_done else factors)
    if scaling := needs_scaling(evidence, trial):
        return scaling
    if trial is None or factor < FAR_TOO_LOW:
        return None
    # Off a bowl the loss may fall for ever, and then any rate can be beaten by a ratio.
    by_ratio = limit is not None and evidence.has_loss and 0 <= 3 * trial.end < evidence.end
    enough = GAIN_IN_A_BOWL if limit else GAIN_ELSEWHERE
    if evidence.shortfall(trial) < (GAIN_BY_RATIO if by_ratio else enough):
        return None
    seen = f"{_rate_is(evidence)}, so {steps_made(evidence)} cover only a part of the way."
    if limit and rate:
        seen += f" This loss allows any rate below {short(rate.value * limit)}."
    return _finding(evidence, "rate-too-low", "the learning rate is too low", seen, factor, trial)


def _looks_unstable(evidence: ProgramEvidence) -> bool:
    is_steady, start, end = evidence.measured.is_steady, evidence.start, evidence.end
    restless = is_steady and evidence.descent.slowing > RESTLESS
    if _reversals(evidence) > (OFTEN if restless else NEARLY_ALWAYS):
        return True
    stays_high = not is_steady and end > STILL_HIGH * start > 0
    return stays_high or is_unstable(evidence.curve.values, start, end)


def _reversals(evidence: ProgramEvidence) -> float:
    return reversals(evidence.descent.deltas[:FIRST_STEPS])


def _keeps_bouncing(evidence: ProgramEvidence, trial: Rerun) -> bool:
    """At the limit itself the loss stays level, while the steps never shrink."""
    still_moving = evidence.descent.slowing > STILL_MOVING and trial.descent.slowing < AT_REST
    is_regular = evidence.measured.is_steady and _reversals(evidence) > NEARLY_ALWAYS
    return still_moving and is_regular and evidence.shortfall(trial) > ANY_GAIN


def _limit(evidence: ProgramEvidence) -> float | None:
    """The factor on the rate at which plain descent on a bowl stops converging."""
    if not evidence.is_fully_surveyed or not evidence.measured.is_steady:
        return None
    steepest = [survey.eigenvalues[-1] for survey in evidence.measured.surveys]
    is_bowl = np.ptp(steepest) < SAME_CURVATURE * steepest[0]
    return 2 / steepest[0] if is_bowl else None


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
        elif known is None or shortfall(evidence.start, known.end, trial.end) > ANY_GAIN:
            best = (factor, trial)
        else:
            break
    return best


def _rate_is(evidence: ProgramEvidence) -> str:
    if evidence.rate is None:
        return f"The first step has length {short(evidence.descent.sizes[0])}"
    return f"{evidence.rate.name or 'The rate'} is {short(evidence.rate.value)}"


def _finding(
    evidence: ProgramEvidence, code: str, headline: str, seen: str, factor: float, trial: Rerun
) -> Conclusion:
    rate = evidence.rate
    unit, name = (rate.value, rate.name or "the rate") if rate else (1.0, "a factor on each step")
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
        and not NEAR_THE_RATE[0] < rate.last / unit < NEAR_THE_RATE[1]
    ):
        seen += f" The loop changes it to {short(rate.last)} or beyond."
        place = rate.changed_at
    heads = [name, "loss at the end" if evidence.loss_curve else "last step², rescaled"]
    return Conclusion(
        code,
        headline,
        f"{seen} {tried(evidence, trial, f'with {name} = {short(unit * factor)}')}",
        place,
        cure(evidence, trial, f"with {short(unit * factor)}"),
        Comparison("The rates that were tried", heads, rows),
    )
