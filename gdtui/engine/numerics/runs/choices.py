"""Choosing a learning rate that is stable, quick and round, and whatever must go with it."""

import math
from functools import partial
from itertools import islice, pairwise

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, length, quiet
from gdtui.engine.core.loop import descend
from gdtui.engine.core.methods.method import Method
from gdtui.engine.core.step_sizes import constant
from gdtui.engine.numerics.minima.find import downhill
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.settings import MAX_STEPS, Settings
from gdtui.settings.parts import METHODS

LONGEST_AT_ONE_BATCH = 200  # steps
USUAL_BATCH, PASSES, FEWEST_ON_BATCHES = 32, 100, 2_000  # rows, epochs and steps
TRIAL_ROWS = 2_000
FADING_NOISE = 0.002  # the quickest exponential decay that is chosen for batches


def _method(space: Problem, settings: Settings) -> Method:
    return METHODS[settings.method](space, settings)


def round_down(value: float) -> float:
    """To 1, 1.5, 2, 3 … 9 times a power of ten."""
    digits, exponent = f"{min(1e300, max(1e-300, value)):.6e}".split("e")
    return float(f"{1.5 if 1.5 <= float(digits) < 2 else digits[0]}e{exponent}")


@quiet
def choose_settings(
    problem: Problem,
    space: Problem,
    given: Settings,
    start: Vector,
    on_progress: ProgressCallback,
) -> dict[str, object]:
    """What gdtui chooses for a run that gives no α."""
    method, batch = _method(space, given), given.completed().batch
    if batch and batch < space.rows and _has_no_minimum_to_aim_at(space, on_progress):
        return _running_down(space, given, start, on_progress)
    alpha = _own_rate(problem, space, given, start) or good_rate(space, given, start, on_progress)
    chosen: dict[str, object] = {"alpha": alpha}
    if given.was_given("decay") or given.was_given("schedule") or "decay" in given.idle():
        return chosen
    if space.convex and not space.smooth:  # Only shrinking steps settle into a corner.
        return chosen | {"schedule": "exponential", "decay": FADING_NOISE}
    if not space.has_hessian:
        return chosen
    if not (method.adaptive or method.full_steps):
        chosen |= _large_first_rate(space, start, alpha, on_progress)
    decay = method.suggest(1.0).get("decay")
    # The noise of batches must fade, or the run can never stay at the minimum.
    if batch and batch < space.rows and not given.was_given("grow"):
        if given.batch is None and not given.epochs:
            return chosen | {"grow": steps_at_each_batch(space)}
        if "decay" in chosen:
            return chosen
        decay = decay or decay_for_noise(space, given, alpha, start, on_progress)
    return chosen | ({"schedule": "exponential", "decay": decay} if decay else {})


def _has_no_minimum_to_aim_at(space: Problem, on_progress: ProgressCallback) -> bool:
    known = space.known_minimum(on_progress)
    return not (known.exists if known else space.searchable)


def _running_down(
    space: Problem, given: Settings, start: Vector, on_progress: ProgressCallback
) -> dict[str, object]:
    """As networks are trained: small batches, and a large α that falls to 0 by the last step."""
    chosen: dict[str, object] = {}
    if not (given.batch or given.epochs or given.grow):
        chosen["batch"] = min(USUAL_BATCH, max(space.rows // 10, 1))
    batched = given.changed(chosen).completed()
    chosen["alpha"] = good_rate(space, batched, start, on_progress)
    if given.was_given("decay") or given.was_given("schedule"):
        return chosen
    steps_in_a_pass = space.rows / (batched.batch or 1)
    if given.was_given("steps") or given.epochs:
        steps = given.epochs * steps_in_a_pass if given.epochs else given.steps
        # A short run is still gaining at its end, so it needs its whole α until then.
        return chosen if steps < FEWEST_ON_BATCHES else chosen | {"schedule": "cosine"}
    steps = round_down(min(max(PASSES * steps_in_a_pass, FEWEST_ON_BATCHES), Settings.steps))
    return chosen | {"schedule": "cosine", "steps": min(given.warmup + int(steps), MAX_STEPS)}


def _large_first_rate(
    space: Problem, start: Vector, alpha: float, on_progress: ProgressCallback
) -> dict[str, object]:
    """Where the slope is bounded, as Huber's is, the α that suits the minimum may never get there.

    Then α begins large, and decays to that value over half of the usual steps.
    """
    if space.steepest_spectrum(on_progress) or not (best := space.known_minimum(on_progress)):
        return {}
    way, slope = best.point - start, length(space.gradient(start))
    steps = length(way) / (alpha * slope or math.inf)
    if not (best.exists and steps > Settings.steps / 4):
        return {}
    # Long steps are safe only if the slope is no steeper far beyond the minimum.
    if not length(space.gradient(best.point + 10 * way)) < 3 * slope:
        return {}
    first = round_down(alpha * steps / 10)
    decay = round_down(math.log(first / alpha) / (Settings.steps / 2))
    return {"alpha": first, "schedule": "exponential", "decay": decay}


def steps_at_each_batch(space: Problem) -> int:
    """Fewer for a large table, on which the later batches are slow."""
    return int(round_down(min(max(4e6 / space.rows, 8), LONGEST_AT_ONE_BATCH)))


def decay_for_noise(
    space: Problem, settings: Settings, alpha: float, start: Vector, on_progress: ProgressCallback
) -> float | None:
    """The most exponential decay that still leaves enough in the steps to cover the way."""
    minimum = downhill(space, start, on_progress)
    if not minimum.exists:
        return None
    method, gentlest = _method(space, settings), space.spectrum_at(minimum.point).gentlest
    contraction = method.contraction(np.array([gentlest]), alpha)
    if contraction is None:
        return FADING_NOISE / 2
    # The steps add up to α/decay, and along the gentlest axis the error must shrink by about e¹².
    return round_down(min(contraction[0] / 12, FADING_NOISE)) if contraction[0] > 0 else None


@quiet
def good_rate(
    space: Problem, settings: Settings, start: Vector, on_progress: ProgressCallback
) -> float:
    method, batch = _method(space, settings), settings.completed().batch
    if method.settings.line_search or method.full_steps:
        return 1.0
    if method.adaptive:
        return round_down(method.suggest(_distance(space, start, on_progress))["alpha"])
    spectrum = space.steepest_spectrum(on_progress)
    if spectrum is None or not (space.rows or spectrum.is_bowl):
        key = ("rate", settings.method, method.inertia, batch, start.tobytes())
        return space.remember(key, lambda: _by_trial(space, settings, start, on_progress))
    rate = method.quick_rate(spectrum) or 0.1
    if batch and batch < space.rows and (steepest_row := space.steepest_row(on_progress)):
        # One row curves about as much as the sum of all the bowl's curvatures, or at worst as
        # much as the steepest row. A batch averages that excess away.
        whole, rows = spectrum.steepest, np.array([spectrum.curvatures.sum(), steepest_row])
        typical, worst = whole + (rows - whole) / batch
        rate = min(rate, (1 - method.inertia) * min(0.5 / typical, 2 / worst))
    return round_down(rate)


def _distance(space: Problem, start: Vector, on_progress: ProgressCallback) -> float:
    """How far the parameter that has furthest to go must move, roughly."""
    if space.rows and (not space.has_hessian or _has_no_minimum_to_aim_at(space, on_progress)):
        return space.usual_distance
    minimum = downhill(space, start, on_progress)
    way = float(np.abs(minimum.nearest(start) - start).max()) if minimum.exists else 0.0
    return way or max(float(np.abs(start).max()), 1.0)


def _own_rate(problem: Problem, space: Problem, given: Settings, start: Vector) -> float | None:
    """A built-in's watchable rate, if it suits this run."""
    rate, plain = problem.rate, given.method == Settings.method
    if rate is None or not plain or given.batch or given.line_search:
        return None
    if space is not problem.standardised:
        return None
    if spectrum := space.steepest_spectrum():
        return rate if not space.quadratic or rate * spectrum.steepest < 2 else None
    key = ("own rate", rate, start.tobytes())
    return rate if space.remember(key, lambda: _descends(space, given, start, rate)) else None


def _by_trial(
    space: Problem, settings: Settings, start: Vector, on_progress: ProgressCallback
) -> float:
    """Begin with the rate that suits the minimum, and lower it until the first steps behave."""
    rate = round_down(_first_guess(space, settings, start, on_progress))
    few = space if space.has_hessian else space.sample(TRIAL_ROWS)
    for attempt in range(200):
        on_progress("Choosing a rate", attempt / 200)
        if _descends(few, settings, start, rate):
            break
        rate = round_down(rate / (1.5 if attempt < 12 else 40))
    return rate


def _first_guess(
    space: Problem, settings: Settings, start: Vector, on_progress: ProgressCallback
) -> float:
    method = _method(space, settings)
    batch = method.settings.batch or space.rows
    # A batch's gradient is noisy, and the more so the more inputs each row has.
    calm = min(max(batch / 32, 0.05), 1.0) if space.rows else 1.0
    calm *= math.sqrt(min(max(batch, 32) / space.width, 1.0)) if batch < space.rows else 1.0
    if space.convex and not space.smooth:  # The slope says nothing of the distance.
        return (space.usual_distance + length(start)) / 10 * (1 - method.inertia) * calm
    if not space.has_hessian:
        return space.usual_rate * (1 - method.inertia) * calm
    minimum = downhill(space, start, on_progress)
    here, there = space.spectrum_at(start), space.spectrum_at(minimum.point)
    curvature = float(np.abs(here.curvatures).max(initial=0.0))
    slope, size = length(space.gradient(start)), max(length(start), 1.0)
    if not math.isfinite(slope):
        return 0.1
    if minimum.exists and there.is_bowl and there.steepest > 1e-6 * slope / size:
        noisy = batch < space.rows
        return (method.quick_rate(there) or 0.1) * ((1 - method.inertia) * calm if noisy else 1)
    if minimum.exists and curvature:
        return 1 / curvature
    return 0.2 / (max(curvature, slope / size) or 2.0)


def _descends(space: Problem, settings: Settings, start: Vector, alpha: float) -> bool:
    """Whether each step of a short trial lowers the loss; with momentum, stays below the start."""
    method = _method(space, settings)
    direction, memory, correct = method.for_loop()
    steps = descend(
        start, space.evaluate, direction, partial(constant, alpha=alpha), memory, correct
    )
    first = None
    for (_, before, slope, *_), (_, loss, gradient, *_) in islice(
        pairwise(steps), 100 if method.inertia else 40
    ):
        first = before if first is None else first
        # Asking for a part of the promised fall rules out a bounce between equal heights.
        ceiling = first if method.inertia else before - 0.01 * alpha * float(slope @ slope)
        if not loss <= ceiling + 1e-12 * (abs(ceiling) + first - ceiling):
            return False
        if loss < -1e100 or not math.isfinite(length(gradient)):
            break
    return True
