"""Rules that need only a trace. They say what was seen, and nothing of any minimum."""

import numpy as np

from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.trace_evidence import TraceEvidence, above

FEWEST_STEPS = 3


def not_finite(seen: TraceEvidence) -> Finding | None:
    if seen.ending != "not-finite":
        return None
    if seen.step > 0 and seen.loss > 100 * abs(seen.losses.min()) + seen.losses[0]:
        return Finding("diverged", "exploding", remarks=("then-not-finite",))
    return Finding("undefined", "not-finite")


def too_short(seen: TraceEvidence) -> Finding | None:
    return Finding("unfinished", "too-short") if seen.step < FEWEST_STEPS else None


def rising(seen: TraceEvidence) -> Finding | None:
    if not seen.growing:
        return None
    if seen.loss > 100 * abs(seen.losses.min()) + seen.losses[0]:
        return Finding("diverged", "exploding")
    return Finding("diverged", "rising")


def flat(seen: TraceEvidence) -> Finding | None:
    samples = np.concatenate([seen.losses[:2], seen.earlier_losses, seen.late_losses])
    return Finding("unfinished", "flat") if np.ptp(samples) <= 1e-9 * abs(seen.loss) else None


def up_and_down(seen: TraceEvidence) -> Finding | None:
    """Going up about as often as down, and on the whole no lower than it was."""
    changes, late, earlier = seen.recent_changes, seen.late_losses, seen.earlier_losses
    rises = changes > 1e-9 * max(abs(seen.losses[0]), abs(seen.loss))
    if seen.step < 8 or rises.mean() < 0.25 or (changes < 0).mean() < 0.25:
        return None
    spread = np.abs(changes).mean()
    if earlier.mean() - late.mean() > min(spread, 0.1 * abs(earlier.mean())):
        return None
    facts = {"typical": float(late.mean())}
    beginning = seen.losses[: seen.step // 20 + 1].mean()
    if beginning - late.mean() > max(2 * spread, 0.2 * abs(beginning)):
        return Finding("unfinished", "noisy-floor", facts)
    return Finding("oscillating", "bouncing", facts)


def falling(seen: TraceEvidence) -> Finding:
    first, middle = seen.losses[0], seen.earlier_losses[-8:].mean()
    end = seen.late_losses[-8:].mean() if seen.step > 64 else seen.loss
    if not above(first, end):
        return Finding("unfinished", "no-lower")
    if seen.step >= 16 and middle - end < 1e-3 * (first - end):
        return Finding("unfinished", "levelled-off")
    # A sound descent gains most at the start. A nearly straight line has hardly begun.
    straight = middle - end > 0.35 * (first - end) and first - end < 0.5 * abs(first)
    return Finding("unfinished", "slow" if straight and seen.step >= 16 else "falling")
