"""The remedy for an outcome, as settings and in words."""

import math
from dataclasses import replace

import numpy as np

from gdtui.engine.arrays import Vector, length
from gdtui.engine.bottom import Bottom
from gdtui.engine.forecast import forecast, trial
from gdtui.engine.landscape import downhill, elsewhere, rival
from gdtui.engine.plan import MAX_HISTORY, Plan, plan
from gdtui.engine.rates import FRACTIONAL, descends, good_rate, round_down
from gdtui.engine.spectrum import spectrum_at
from gdtui.engine.verdict.case import Case
from gdtui.engine.verdict.outcome import settled_at
from gdtui.settings import MAX_STEPS, METHODS, Settings
from gdtui.text import num, vector

Fix = dict[str, object]

PATIENCE = Settings().steps  # a remedy that takes longer than this is no remedy
NEWTON_TRIAL = 200
# The reasons that earn advice before the run has ended.
SLOW = ("timid", "bold", "valley", "decayed", "flat", "staircase", "ringing", "over-limit")


def advise(case: Case, outcome: str, reason: str, cause: str) -> tuple[str, Fix]:
    if reason == "separable":
        return "Fit fewer features, or add rows on which the classes overlap.", {}
    fix = _remedy(case, outcome, reason)
    if outcome == "stopped-early" and fix.get("method") != "lstsq":
        fix = {"stop": "auto", **fix}
    if fix:
        return _in_words(case, fix, names_alpha="α" in cause), fix
    if outcome in ("converged", "unfinished") or case.bottom.exists:
        return "", {}
    return "Check the formula: no minimum was found anywhere.", {}


def _remedy(case: Case, outcome: str, reason: str) -> Fix:
    if outcome == "converged":
        other = rival(case.space, case.bottom, case.watch)
        if other and other.exists and other.loss < case.bottom.loss:
            return _start_near(case, other)
        return {}
    if outcome == "unfinished" and not case.final and reason not in SLOW:
        return {}
    if outcome == "saddle-or-maximum" or reason == "no-slope":
        return _get_off(case)
    if reason == "noise":
        return _decay(case)
    if not downhill(case.space, case.plan.start, case.watch).exists:
        if outcome == "diverged" and case.method not in FRACTIONAL:
            return _rate(case)
        return _start_afresh(case)
    if outcome in ("unfinished", "stopped-early"):
        return _speed_up(case, outcome, reason)
    if case.method in FRACTIONAL and case.alpha <= 1:
        return _finisher(case)
    if outcome == "oscillating" and case.bottom.exists and _pointed(case):
        return _decay(case)
    fix = _rate(case)
    if found := _finishing(case, fix) or _scaled(case):
        return found
    if case.on_data:
        return fix if case.noisy else _finisher(case)
    # A formula's safe rate may be slow, but then that is a new verdict, with its own advice.
    return _finishing(case, fix, patience=10 * PATIENCE) or fix


def _speed_up(case: Case, outcome: str, reason: str) -> Fix:
    chosen_for_them = case.settings.alpha is None and outcome == "unfinished"
    if reason in ("short", "no-steps") or (outcome == "stopped-early" and reason != "timid"):
        needed = (case.step + case.steps_to_go) * (1.3 if case.space.quadratic else 3) + 5
        if needed <= max(PATIENCE, case.settings.steps) and not case.noisy:
            named = chosen_for_them and case.step > 0 and case.method != "newton"
            return _finisher(case) if named else _enough_steps(case, needed)
    if not chosen_for_them and reason not in ("flat", "staircase", "noisy"):
        fix = _rate(case)
        if reason == "ringing":
            fix = _rate(case, beta=0.5)
        if case.noisy and reason == "timid":
            return fix
        if found := _finishing(case, fix) or _scaled(case):
            return found
    return _finisher(case)


def _with(case: Case, fix: Fix) -> Plan:
    return plan(case.plan.problem, case.settings.changed(fix), case.watch)


def _rate(case: Case, **also: float) -> Fix:
    """A good α, to go with any other settings that are to change."""
    alpha = good_rate(case.space, case.settings.changed(also), case.plan.start, case.watch)
    if alpha == case.plan.alpha and not (case.on_data or case.settings.decay or also):
        alpha = round_down(alpha / 3)  # it passed its short trial, and failed later
    fix: Fix = {"alpha": alpha, **also}
    if case.settings.decay:
        fix["decay"] = 0.0
    if case.plan.scaled and not case.settings.scale:
        fix["scale"] = True  # giving α would otherwise turn scaling off
    return fix


def _scaled(case: Case) -> Fix:
    if not case.on_data or case.plan.scaled or case.method in FRACTIONAL:
        return {}
    scaled = _with(case, {"scale": True, "alpha": 1.0})
    alpha = good_rate(scaled.space, case.settings, scaled.start, case.watch)
    return _finishing(case, {"scale": True, **_rate(case), "alpha": alpha})


def _finishing(case: Case, fix: Fix, patience: int = PATIENCE) -> Fix:
    """`fix` with enough steps to converge; or nothing, if it would take too many."""
    settings = replace(case.settings.changed(fix), stop="auto")

    def needed() -> float:
        fixed = plan(case.plan.problem, settings, case.watch)
        bottom = downhill(fixed.space, fixed.start, case.watch)
        exact = case.space.quadratic and settings.method in ("gd", "newton")
        if settings.method in FRACTIONAL and not exact and case.space.work < 10_000:
            return trial(replace(fixed, settings=replace(settings, steps=NEWTON_TRIAL)), case.watch)
        if not bottom.exists or not spectrum_at(fixed.space, bottom.point).is_bowl:
            return math.inf
        steps = forecast(fixed, bottom, fixed.start, fixed.alpha_at(0))
        return steps if exact else 2 * steps + 20

    steps = case.space.remember(("needed", settings), needed)
    if steps > max(patience, case.settings.steps):
        return {}
    return fix | _enough_steps(case, steps)


def _enough_steps(case: Case, needed: float) -> Fix:
    if needed <= case.settings.steps:
        return {}
    unit = 10 ** int(math.log10(needed))
    most = min(MAX_STEPS, MAX_HISTORY // (len(case.w) + 1))
    return {"steps": min(math.ceil(needed / unit) * unit, most)}


def _switch(case: Case, method: str, alpha: float | None = None) -> Fix:
    fix: Fix = {"method": method} if method != case.settings.method else {}
    if alpha != case.settings.alpha:
        fix["alpha"] = alpha
    return fix | ({"decay": 0.0} if case.settings.decay else {})


def _finisher(case: Case) -> Fix:
    """A method that finishes."""
    if case.space.quadratic:
        return _switch(case, "lstsq") | _enough_steps(case, 1)
    if case.on_data:  # from zero, where a logistic loss curves most, Newton does not overshoot
        restart = {"start": (0.0,)} if case.plan.origin.any() else {}
        return _switch(case, "newton") | restart | _enough_steps(case, 50)

    for alpha in (None, 0.5):
        settings = replace(
            case.settings, method="newton", alpha=alpha, decay=0.0, stop="auto", steps=NEWTON_TRIAL
        )

        def needed(settings: Settings = settings) -> float:
            return trial(plan(case.space, settings, case.watch), case.watch)

        steps = case.space.remember(("needed", settings), needed)
        if steps < math.inf:
            return _switch(case, "newton", alpha) | _enough_steps(case, steps)
    if case.method in FRACTIONAL:
        return _descend_instead(case)
    if case.bottom.exists and case.steps_to_go < MAX_STEPS / 4:
        return _enough_steps(case, 3 * (case.step + case.steps_to_go))
    return {}


def _descend_instead(case: Case) -> Fix:
    fix = _switch(case, "gd")
    return _finishing(case, fix, patience=10 * PATIENCE) or fix


def _pointed(case: Case) -> bool:
    """Whether the slope stays steep all the way into the minimum, as that of |x| does."""
    if case.on_data or case.space.quadratic:
        return False
    beside = case.bottom.point + 1e-6 * (case.w - case.bottom.point)
    return length(case.space.gradient(beside)) > 0.01 * length(case.gradient)


def _decay(case: Case) -> Fix:
    if not case.noisy:
        return {"decay": 0.1} if case.settings.decay < 0.1 else {}
    # The most decay that still leaves enough in the shrinking steps to cover the distance.
    fix = _rate(case) if case.plan.alpha_at(0) > 4 * case.good_rate else {}
    alpha = case.good_rate if fix else case.plan.alpha_at(0)
    full_steps = case.space.remember(
        ("full steps", case.plan),
        lambda: 1.5 * forecast(case.plan, case.bottom, case.plan.start, alpha) + 5,
    )
    if not full_steps < PATIENCE:
        return _scaled(case) or _finisher(case)
    fix |= _enough_steps(case, 20 * full_steps)
    steps, decay = case.settings.changed(fix).steps, 1.0
    while math.log1p(decay * steps) / decay < full_steps and decay * steps > 10:
        decay = round_down(0.9 * decay)
    return fix | {"decay": decay}


def _get_off(case: Case) -> Fix:
    """Leave a point of zero slope for the minimum below it."""
    slope = length(case.space.gradient(case.plan.start))
    from_start = downhill(case.space, case.plan.start, case.watch)
    level = settled_at(case)
    went_somewhere = level is None or length(level - case.plan.start) > 1e-9 * length(level)
    if case.method in FRACTIONAL and from_start.exists and slope and went_somewhere:
        return _descend_instead(case)
    if case.step and case.bottom.kind == "plateau" and from_start.exists:
        return _rate(case)  # it was thrown there
    here = case.w if level is None else level
    below = downhill(case.space, here, case.watch)
    if not below.exists:
        return _start_afresh(case)
    points = below.point + 0.7 ** np.arange(1, 80)[:, None] * (here - below.point)
    low_enough = case.space.losses(points) <= (case.space.loss(here) + below.loss) / 2
    return _new_start(case, points[low_enough.argmax()])


def _start_afresh(case: Case) -> Fix:
    minima = [found for found in elsewhere(case.space, case.plan.start, case.watch) if found.exists]
    return _start_near(case, minima[0]) if minima else {}


def _start_near(case: Case, bottom: Bottom) -> Fix:
    reach = min(0.2 * bottom.width, 0.2 * length(bottom.point) or 0.1)
    return _new_start(case, bottom.point + reach / math.sqrt(len(case.w)))


def _new_start(case: Case, point: Vector) -> Fix:
    """A round start near `point` that leads to the same minimum."""
    aim = downhill(case.space, point, case.watch)
    for digits in (1, 2, 3, 6, 12):
        start = np.array([float(f"{value:.{digits}g}") for value in point])
        if not math.isfinite(case.space.loss(start)) or not case.space.gradient(start).any():
            continue
        if not case.above(downhill(case.space, start, case.watch).loss, aim.loss):
            break
    fix: Fix = {"start": tuple(start.tolist())}
    if case.method in FRACTIONAL:
        return fix if spectrum_at(case.space, start).is_bowl else fix | _switch(case, "gd")
    if case.settings.alpha and not descends(case.space, case.settings, start, case.settings.alpha):
        fix["alpha"] = good_rate(case.space, case.settings, start, case.watch)
    return fix


def _in_words(case: Case, fix: Fix, names_alpha: bool) -> str:
    new = case.settings.changed(fix)
    parts = []
    if "stop" in fix:
        parts.append("the auto rule")
    if "method" in fix:
        parts.append(METHODS[new.method])
    if "scale" in fix and not case.plan.scaled:
        parts.append("scaled features")
    if "start" in fix and isinstance(new.start, tuple):
        parts.append(
            f"starting at {vector(new.start, 12)}" if len(new.start) < 5 else "a new start"
        )
    if "alpha" in fix and (new.alpha or "method" not in fix):
        parts.append(f"α {num(new.alpha or 1)}")
    if "beta" in fix:
        parts.append(f"β {num(new.beta)}")
    if "decay" in fix and new.method != "lstsq":
        parts.append(f"decay {num(new.decay)}" if new.decay else "no decay")
    if "steps" in fix:
        parts.append(f"{new.steps:,} steps" if new.steps > 1 else "1 step")
    if len(parts) == 1:
        return f"Try {parts[0].removeprefix('α ') if names_alpha else parts[0]}."
    return f"Try {', '.join(parts[:-1])} and {parts[-1]}."
