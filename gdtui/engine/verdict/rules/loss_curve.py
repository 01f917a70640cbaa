"""What a curve of losses shows. These findings name no cause, and say nothing of any minimum."""

import numpy as np

from gdtui.common.curves import FEW_STEPS
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.observations import ENOUGH_STEPS, SAMPLES, Observations, above

FEWEST_STEPS = 3
UNCHANGED = 1e-9  # of the loss
SMALL_FALL, REAL_FALL = 0.1, 0.2  # of the loss
LEVELLED = 1e-3  # the later half's share of the whole fall
STRAIGHT = 0.35  # the same share, on a curve that has hardly begun to bend


def described(seen: Observations) -> Finding:
    if seen.ending == "not-finite":
        if seen.exploded:
            return Finding("diverged", "exploding", remarks=("then-not-finite",))
        return Finding("undefined", "not-finite")
    if seen.step < FEWEST_STEPS:
        return Finding("unfinished", "too-short")
    if seen.rising:
        return Finding("diverged", "exploding" if seen.exploded else "rising")
    samples = np.concatenate([seen.losses[:2], seen.earlier_losses, seen.late_losses])
    if np.ptp(samples) <= UNCHANGED * abs(seen.loss):
        return Finding("unfinished", "flat")
    return _up_and_down(seen) or _falling(seen)


def _up_and_down(seen: Observations) -> Finding | None:
    """Noisy, and on the whole no lower than it was."""
    if not seen.noisy:
        return None
    measured = seen.losses[:: seen.trace.stride]
    spread = np.abs(np.diff(measured[-min(seen.span, len(measured) // 2 + 1) :])).mean()
    late, earlier = seen.late_losses.mean(), seen.earlier_losses.mean()
    if spread <= UNCHANGED * abs(seen.first_loss):
        return None
    if earlier - late > min(spread, SMALL_FALL * abs(earlier)):
        return None
    beginning = min(seen.losses[: seen.step // 20 + 1].mean(), seen.first_loss)
    if beginning - late > max(2 * spread, REAL_FALL * abs(beginning)):
        return Finding("unfinished", "noisy-floor", {"typical": float(late)})
    return Finding("oscillating", "bouncing", {"typical": float(late)})


def _falling(seen: Observations) -> Finding:
    first, middle = seen.first_loss, seen.earlier_losses[-FEW_STEPS:].mean()
    end = seen.late_losses[-FEW_STEPS:].mean() if seen.step > SAMPLES / 2 else seen.loss
    if not above(first, seen.loss):
        return Finding("unfinished", "no-lower")
    if seen.step < ENOUGH_STEPS:
        return Finding("unfinished", "falling")
    if abs(middle - end) < LEVELLED * (first - end):
        return Finding("unfinished", "levelled-off")
    if not (above(middle, end) or above(seen.earlier_losses.mean(), seen.late_losses.mean())):
        return Finding("unfinished", "no-longer-falling", {"middle": float(middle)})
    # A sound descent gains most at the start. A nearly straight line has hardly begun.
    straight = middle - end > STRAIGHT * (first - end) and first - end < abs(first) / 2
    return Finding("unfinished", "slow" if straight else "falling")
