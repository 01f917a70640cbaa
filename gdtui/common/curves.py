"""What noisy and unstable mean for a curve of losses, to the verdict and the debugger alike."""

import math

import numpy as np
from numpy.typing import NDArray

SLIGHT = 1e-6  # a relative change that no chart would show
FEW_STEPS = 8  # too few to show a pattern
NOISY = 0.15  # a noisy loss rises in at least this share of its steps, and falls in as many
CLEAR_GAIN = 0.5  # of the way down to the lowest loss
WIDE_SWING = 0.05  # of the whole fall


def is_noisy(losses: NDArray[np.float64]) -> bool:
    """Whether the later half goes both up and down. A short curve is taken whole."""
    if len(losses) <= 1.5 * FEW_STEPS:
        changes = np.diff(losses[1:])
        return bool((changes > 0).any() and (changes < 0).any())
    late = losses[len(losses) // 2 :]
    changes = np.diff(late)
    changes = changes[np.abs(changes) > SLIGHT * np.abs(late[1:])]
    return len(changes) >= FEW_STEPS / 2 and bool(NOISY < np.mean(changes > 0) < 1 - NOISY)


def final_level(losses: NDArray[np.float64]) -> float:
    """The last loss, or the mean of the last quarter if they are noisy. NaN is infinitely bad."""
    tail = losses[-max(3, len(losses) // 4) :] if is_noisy(losses) else losses[-1:]
    return float(tail.mean()) if np.isfinite(tail).all() else math.inf


def reversals(moves: NDArray[np.float64]) -> float:
    """The share of the moves that turn back on the one before."""
    turns = (moves[1:] * moves[:-1]).sum(axis=1) < 0
    return float(turns.mean()) if len(moves) >= FEW_STEPS / 2 else 0.0


def is_unstable(losses: NDArray[np.float64], start: float, end: float) -> bool:
    """Whether a curve fails to fall, climbs far above its start, or ends in wide swings."""
    fall = start - end
    if not (np.isfinite(losses).all() and fall > 0) or losses.max() > start + CLEAR_GAIN * fall:
        return True
    return is_noisy(losses) and bool(np.ptp(losses[len(losses) // 2 :]) > WIDE_SWING * fall)
