"""The changes of settings that might mend each fault, the most instructive first."""

import math
from collections.abc import Iterator

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill, elsewhere, rival
from gdtui.engine.analysis.forecast import forecast
from gdtui.engine.analysis.rates import FRACTIONAL, boldest_for_batches, good_rate, round_down
from gdtui.engine.diagnose.evidence import Evidence
from gdtui.engine.diagnose.outcome import settled_at
from gdtui.engine.linalg.arrays import Vector, length
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.runs.plan import MAX_HISTORY, plan

Fix = dict[str, object]

# The reasons that earn advice before the run has ended.
SLOW = ("timid", "bold", "valley", "decayed", "flat", "staircase", "ringing", "over-limit")
MOST_NOISY_STEPS = 5_000  # that advice for sgd may spend on covering the way


def remedies(case: Evidence, outcome: str, reason: str) -> Iterator[Fix]:
    if outcome == "unfinished" and not case.final and reason not in SLOW:
        return
    if outcome == "converged":
        other = rival(case.space, case.bottom, case.on_progress)
        if other and other.exists and other.loss < case.bottom.loss:
            yield from _start_beside(case, other)
    elif outcome == "saddle-or-maximum" or reason == "no-slope":
        yield from _get_off(case)
    elif not downhill(case.space, case.plan.start, case.on_progress).exists:
        if outcome == "diverged" and case.method not in FRACTIONAL:
            yield _rate(case)
            yield from _scaled(case)
        else:
            yield from _start_afresh(case)
    elif case.noisy:
        yield from _for_noise(case, outcome, reason)
    elif outcome in ("unfinished", "stopped-early"):
        yield from _speed_up(case, outcome, reason)
    elif case.method in FRACTIONAL and case.plan.alpha_at(0) <= 1:
        yield from other_methods(case)
    else:
        if outcome == "oscillating" and _pointed(case) and case.settings.decay < 0.1:
            yield _decay_after_arriving(case)
        yield _rate(case)
        yield from _scaled(case)
        if case.on_data or case.method in FRACTIONAL:
            yield from other_methods(case)


def _speed_up(case: Evidence, outcome: str, reason: str) -> Iterator[Fix]:
    if case.settings.alpha is None and outcome == "unfinished" and case.step:
        yield from other_methods(case)  # gdtui chose this α, so it owes them a way that finishes
    if reason in ("short", "no-steps") or (outcome == "stopped-early" and reason != "timid"):
        yield {}  # only more steps
    if reason == "ringing":
        yield _rate(case, beta=0.5)
    if reason not in ("flat", "staircase", "rounding"):
        yield _rate(case)
        yield from _scaled(case)
    yield from other_methods(case)
    yield {}


def _for_noise(case: Evidence, outcome: str, reason: str) -> Iterator[Fix]:
    if reason == "noise":
        yield _decay(case)
    if _slow_at_a_good_rate(case):
        yield from _scaled(case)
    if outcome == "diverged" or reason == "timid":
        yield _rate(case)
    yield from other_methods(case)


def _slow_at_a_good_rate(case: Evidence) -> bool:
    return forecast(case.plan, case.bottom, case.plan.start, case.good_rate) > MOST_NOISY_STEPS


def _rate(case: Evidence, **also: float) -> Fix:
    """A good α, to go with any other settings that are to change."""
    alpha = good_rate(case.space, case.settings.changed(also), case.plan.start, case.on_progress)
    if alpha == case.plan.alpha and not (case.on_data or case.settings.decay or also):
        alpha = round_down(alpha / 3)  # it passed its short trial, and failed later
    fix: Fix = {"alpha": alpha, **also}
    if case.settings.decay:
        fix["decay"] = 0.0
    if case.plan.scaled and not case.settings.scale:
        fix["scale"] = True  # giving α would otherwise turn scaling off
    return fix


def _scaled(case: Evidence) -> Iterator[Fix]:
    if case.on_data and not case.plan.scaled and case.method not in FRACTIONAL:
        scaled = plan(case.plan.problem, case.settings.changed({"scale": True}), case.on_progress)
        alpha = good_rate(scaled.space, case.settings, scaled.start, case.on_progress)
        yield {**_rate(case), "scale": True, "alpha": alpha}


def _switch(case: Evidence, method: str, alpha: float | None = None) -> Fix:
    fix: Fix = {"method": method} if method != case.settings.method else {}
    if alpha != case.settings.alpha:
        fix["alpha"] = alpha
    return fix | ({"decay": 0.0} if case.settings.decay else {})


def other_methods(case: Evidence) -> Iterator[Fix]:
    if case.space.quadratic:
        yield _switch(case, "lstsq")
        return
    # A logistic loss curves most at 0, so from there Newton seldom overshoots.
    restart: Fix = {"start": (0.0,)} if case.on_data and case.plan.origin.any() else {}
    newton = [_switch(case, "newton", alpha) | restart for alpha in (None, 0.5)]
    descent = [_switch(case, "gd")] if case.method != "gd" else []
    # The first is what is advised if nothing converges, and Newton's methods have just failed.
    failed = case.method in FRACTIONAL and not case.on_data
    yield from descent + newton if failed else newton + descent


def _pointed(case: Evidence) -> bool:
    """Whether the slope stays steep all the way into the minimum, as for |x| or |x|^1.5."""
    if case.on_data or not case.bottom.exists:
        return False
    beside = case.bottom.point + 1e-6 * (case.w - case.bottom.point)
    return length(case.space.gradient(beside)) > 1e-4 * length(case.gradient)


def _decay_after_arriving(case: Evidence) -> Fix:
    """Only shrinking steps settle into a point, but they must not die away before it."""
    arrival = 1 + int((np.diff(case.losses) >= 0).argmax())
    return {"decay": min(0.1, round_down(3 / arrival))}


def _decay(case: Evidence) -> Fix:
    """The most decay that still leaves enough in the shrinking steps to cover the distance."""
    assert isinstance(case.space, DataFit)
    fix: Fix = {}
    if case.plan.alpha_at(0) > 4 * boldest_for_batches(case.space, case.settings, case.on_progress):
        fix = next(_scaled(case), _rate(case)) if _slow_at_a_good_rate(case) else _rate(case)
    fixed = plan(case.plan.problem, case.settings.changed(fix), case.on_progress)
    bottom = downhill(fixed.space, fixed.start, case.on_progress)
    full_steps = 1.5 * forecast(fixed, bottom, fixed.start, fixed.alpha_at(0)) + 5
    steps = int(round_down(20 * min(full_steps, MOST_NOISY_STEPS)))
    steps = min(steps, MAX_HISTORY // (len(case.w) + 1))
    if steps > case.settings.steps:
        fix["steps"] = steps
    steps, decay = max(steps, case.settings.steps), 1.0
    while math.log1p(decay * steps) / decay < full_steps and decay * steps > 10:
        decay = round_down(0.9 * decay)
    return fix | {"decay": decay}


def _get_off(case: Evidence) -> Iterator[Fix]:
    """Leave a point of zero slope for the minimum below it."""
    level = settled_at(case)
    here = case.w if level is None else level
    came_here = length(here - case.plan.start) > 1e-3 * length(here)
    if came_here and downhill(case.space, case.plan.start, case.on_progress).exists:
        if case.method in FRACTIONAL:
            yield _switch(case, "gd")
        elif level is None:
            yield _rate(case)  # it was thrown there
    below = downhill(case.space, here, case.on_progress)
    if not below.exists:
        yield from _start_afresh(case)
        return
    points = below.point + 0.7 ** np.arange(1, 80)[:, None] * (here - below.point)
    half_way_down = case.space.losses(points) <= (case.space.loss(here) + below.loss) / 2
    yield from _start_at(case, points[half_way_down.argmax()], below)


def _start_afresh(case: Evidence) -> Iterator[Fix]:
    minima = [
        found for found in elsewhere(case.space, case.plan.start, case.on_progress) if found.exists
    ]
    if minima:
        nearest = min(minima, key=lambda found: length(found.point - case.plan.start))
        yield from _start_beside(case, nearest)


def _start_beside(case: Evidence, bottom: Minimum) -> Iterator[Fix]:
    reach = min(0.2 * bottom.width, 0.2 * length(bottom.point) or 0.1)
    yield from _start_at(case, bottom.point + reach / math.sqrt(len(case.w)), bottom)


def _start_at(case: Evidence, point: Vector, aim: Minimum) -> Iterator[Fix]:
    """The roundest start near `point` that leads down to `aim`."""
    for digits in (1, 2, 3, 6, 12):
        start = np.array([float(f"{value:.{digits}g}") for value in point])
        if not math.isfinite(case.space.loss(start)) or not case.space.gradient(start).any():
            continue
        found = downhill(case.space, start, case.on_progress)
        if found.exists and length(found.point - aim.point) <= length(point - aim.point):
            fix: Fix = {"start": tuple(start.tolist())}
            yield fix
            yield fix | _switch(case, "gd")
            yield fix | _switch(case, "newton")
            return
