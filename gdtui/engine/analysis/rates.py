"""Choosing a learning rate that is stable, quick and round."""

import math

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill
from gdtui.engine.analysis.goal import LOOSE, Goal
from gdtui.engine.linalg.arrays import Vector, length, lengths, quiet, row_blocks
from gdtui.engine.linalg.spectrum import Spectrum, spectrum_at, stiffest
from gdtui.engine.methods import STEPS, State
from gdtui.engine.objectives.data_fit import DataFit, Logistic
from gdtui.engine.objectives.objective import Objective
from gdtui.progress_callback import ProgressCallback
from gdtui.settings import Settings

FRACTIONAL = ("newton", "coordinate")  # their α is a fraction of a full step
STEPS_TO_ARRIVE = Settings().steps // 3  # which leaves sgd the rest to hit the goal in


def round_down(value: float) -> float:
    """To 1, 1.5, 2, 3 … 9 times a power of ten."""
    digits, exponent = f"{min(1e300, max(1e-300, value)):.6e}".split("e")
    return float(f"{1.5 if 1.5 <= float(digits) < 2 else digits[0]}e{exponent}")


def stable_below(spectrum: Spectrum, settings: Settings) -> float | None:
    """The rate above which this method cannot settle in a bowl of these curvatures."""
    if settings.method in FRACTIONAL:
        return 2.0
    if spectrum.limit is None:
        return None
    return spectrum.limit * (1 + settings.beta if settings.method == "momentum" else 1)


@quiet
def good_rate(
    space: Objective, settings: Settings, start: Vector, on_progress: ProgressCallback
) -> float:
    if settings.method in FRACTIONAL:
        return 1.0
    if isinstance(space, DataFit) and settings.method == "sgd" and settings.batch < space.rows:
        boldest = boldest_for_batches(space, settings, on_progress)
        return min(boldest, _calm(space, settings, start, on_progress))
    if isinstance(space, DataFit) or (space.quadratic and stiffest(space).is_bowl):
        return _for_bowl(stiffest(space), settings)
    key = ("rate", settings.method, settings.beta, start.tobytes())
    return space.remember(key, lambda: _by_trial(space, settings, start, on_progress))


def _for_bowl(spectrum: Spectrum, settings: Settings) -> float:
    if spectrum.limit is None:
        return 0.1
    if settings.method == "momentum" or spectrum.best_rate is None:
        return round_down(spectrum.limit / 2)
    # The best rate of a narrow valley is a hair below the limit, so leave a margin.
    return round_down(min(spectrum.best_rate, 0.9 * spectrum.limit))


def boldest_for_batches(space: DataFit, settings: Settings, on_progress: ProgressCallback) -> float:
    """A small batch can curve as much as its longest row does."""
    whole, one_row = stiffest(space).steepest, _steepest_row(space, on_progress)
    return round_down(0.5 / ((whole + (one_row - whole) / settings.batch) or 1.0))


def _calm(
    space: DataFit, settings: Settings, start: Vector, on_progress: ProgressCallback
) -> float:
    """A rate at which sgd jitters little enough to converge, or else the lowest that arrives."""
    bottom = downhill(space, start, on_progress)
    if not bottom.exists:
        return math.inf
    magnified = lengths(space.to_units(np.eye(len(start))), axis=0)
    leeway = (Goal(space, bottom, start, LOOSE).allowed / magnified).min()
    # Each parameter jitters with a variance of about α·noise. At five times the leeway, it still
    # passes through the goal before long.
    noise = (0.5 if isinstance(space, Logistic) else bottom.loss) / settings.batch
    settles = (5 * leeway) ** 2 / noise
    # In a short pass, the rows' pulls cancel before they have carried it far.
    a_pass = stiffest(space).steepest * space.rows / settings.batch
    settles = np.fmax(settles, np.sqrt(3 * settles / a_pass))
    # The error along the gentlest curvature shrinks by a factor e every 1 / (α·curvature) steps.
    factors = np.log(length(start - bottom.nearest(start)) / leeway)
    arrives = factors / spectrum_at(space, bottom.point).gentlest / STEPS_TO_ARRIVE
    rate = float(np.fmax(settles, arrives))
    return round_down(rate) if rate > 0 else math.inf


def _steepest_row(space: DataFit, on_progress: ProgressCallback) -> float:
    def find() -> float:
        longest = 0.0
        for which in row_blocks(space.rows, len(space.names), on_progress, "Choosing a rate"):
            x = space.design(space.data.features[which])
            longest = max(longest, float((x * x).sum(axis=1).max()))
        return longest * space.weight * space.rows * (0.25 if isinstance(space, Logistic) else 2)

    return space.remember("steepest row", find)


def _by_trial(
    space: Objective, settings: Settings, start: Vector, on_progress: ProgressCallback
) -> float:
    """Begin with the rate that suits the minimum, and lower it until the first steps behave."""
    bottom = downhill(space, start, on_progress)
    here, there = spectrum_at(space, start), spectrum_at(space, bottom.point)
    curvature = float(np.abs(here.curvatures).max(initial=0.0))
    slope, size = length(space.gradient(start)), max(length(start), 1.0)
    if not math.isfinite(slope):
        return 0.1
    if bottom.exists and there.is_bowl and there.steepest > 1e-6 * slope / size:
        rate = _for_bowl(there, settings)
    elif bottom.exists and curvature:
        rate = round_down(1 / curvature)
    else:
        rate = round_down(0.2 / (max(curvature, slope / size) or 2.0))
    for attempt in range(200):
        if descends(space, settings, start, rate):
            break
        rate = round_down(rate / (1.5 if attempt < 12 else 40))
    return rate


@quiet
def descends(space: Objective, settings: Settings, start: Vector, alpha: float) -> bool:
    """Whether every step of a short trial pays its way; with momentum, stays below the start."""
    rolls = settings.method == "momentum"
    now, method = State(space, settings, start), STEPS[settings.method]
    first = now.loss
    for _ in range(100 if rolls else 40):
        # Asking for a part of the promised fall rules out a bounce between equal heights.
        ceiling = first if rolls else now.loss - 0.01 * alpha * float(now.gradient @ now.gradient)
        now.move_to(method(now, alpha))
        if not now.loss <= ceiling + 1e-12 * (abs(ceiling) + first - ceiling):
            return False
        if now.loss < -1e100 or not math.isfinite(length(now.gradient)):
            break
    return True
