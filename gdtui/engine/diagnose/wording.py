"""The cause of an outcome, in this run's numbers. It never gives the remedy away."""

import numpy as np

from gdtui.engine.analysis.find_minimum import rival
from gdtui.engine.analysis.goal import LOOSE
from gdtui.engine.analysis.rates import FRACTIONAL
from gdtui.engine.diagnose.evidence import Evidence
from gdtui.engine.diagnose.outcome import settled_at
from gdtui.engine.diagnose.pace import crawling
from gdtui.engine.linalg.arrays import Vector, length
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.text import count, num, vector


def explain(case: Evidence, outcome: str, reason: str) -> str:
    if outcome == "unfinished" and not case.final:
        return _so_far(case, reason)
    return {
        "undefined": _undefined,
        "converged": _converged,
        "saddle-or-maximum": _not_a_minimum,
        "diverged": _diverged,
        "unbounded": _unbounded,
        "oscillating": _oscillating,
        "stopped-early": _stopped_early,
        "unfinished": _unfinished,
    }[outcome](case, reason)


def _at(case: Evidence, point: Vector) -> str:
    """' at x = 1', ' at (1, 2)', or nothing if that would be too long to read."""
    params = case.plan.to_units(point)
    if len(params) == 1:
        return f" at {case.space.names[0]} = {num(params[0], 4)}"
    return f" at {vector(params)}" if len(params) <= 3 else ""


def _apart(first: float, second: float, digits: int = 3) -> tuple[str, str]:
    """Two numbers, with enough digits to tell them apart."""
    while digits < 15 and first != second and num(first, digits) == num(second, digits):
        digits += 1
    return num(first, digits), num(second, digits)


def _rate(case: Evidence) -> str:
    return f"α {num(case.alpha, 3) if case.settings.decay else _given(case.alpha)}"


def _given(value: float) -> str:
    """A setting, as it was probably typed."""
    return num(value, 12 if value < 1e6 else 6)


def _over_limit(case: Evidence, limit: float) -> str:
    alpha, shown = _apart(case.alpha, limit)
    whose = "this bowl's limit" if case.space.quadratic else "this minimum's limit"
    if case.method == "momentum":
        whose += " with momentum"
    elif case.method in FRACTIONAL:
        whose = "this method's limit"
    return f"α {alpha if case.settings.decay else _given(case.alpha)} is above {whose}, {shown}"


def _undefined(case: Evidence, reason: str) -> str:
    if reason == "no-slope":
        return f"Undefined: there is no slope{_at(case, case.w)}, so no next step."
    if case.refused is None:
        name = "Newton's step" if case.method == "newton" else "the step"
        if not np.isfinite(case.space.hessian(case.w)).all():
            return f"Undefined: {name} needs a curvature, and there is none{_at(case, case.w)}."
        zero = f"0{' along one direction' * (len(case.w) > 1)}{_at(case, case.w)}"
        return f"Undefined: {name} divides by the curvature, which is {zero}."
    cause = f"Undefined: step {case.step + 1:,} lands{_at(case, case.refused)}"
    if case.bottom.kind in ("edge", "endless"):
        return f"{cause}, where the loss has no value. It falls right up to that edge."
    jumper = "the step" if case.method in FRACTIONAL else _rate(case)
    return f"{cause}, where the loss has no value: {jumper} jumped too far."


def _converged(case: Evidence, reason: str) -> str:
    if case.ending == "rule" and case.step:
        cause = f"Converged in {count(case.step, 'step')}"
    else:
        cause = "Converged" if case.step else "Converged with no step"
    cause += "," if cause != "Converged" else ""
    best = _tidied(case, case.bottom.nearest(case.w))
    other = rival(case.space, case.bottom, case.on_progress)
    roughly = case.plan.goal(case.bottom).tolerance == LOOSE and case.above(
        case.loss, case.bottom.loss + 1e-12 * (case.losses[0] - case.bottom.loss)
    )
    cause += " to within 1% of" if roughly else " to"
    if other and other.loss < case.bottom.loss:
        lower = f"a lower one has loss {num(other.loss, 4)}"
        lower = lower if other.exists else "the loss goes lower elsewhere"
        return f"{cause} a local minimum{_at(case, best)}; {lower}."
    rounding = abs(case.bottom.loss) < 1e-15 * min(abs(case.losses[0]), 1)
    lowest = 0 if rounding else num(case.bottom.loss)
    where = f"minimum{_at(case, best)}, {'whose loss is' if roughly else 'with loss'} {lowest}"
    if case.bottom.unique and not other:
        return f"{cause} the {where}."
    why = "other points are as low"
    if isinstance(case.space, DataFit):
        few = case.space.rows < len(best)
        why = "there are fewer rows than parameters" if few else "the columns are dependent"
    return f"{cause} a {where}. It is not unique: {why}."


def _tidied(case: Evidence, point: Vector) -> Vector:
    """With 0 for what is only rounding."""
    tidy = np.where(np.abs(point) < 1e-14 * length(case.plan.start), 0, point)
    return tidy if case.space.loss(tidy) <= case.space.loss(point) else point


def _not_a_minimum(case: Evidence, reason: str) -> str:
    level = None if reason == "plateau" else settled_at(case)
    if level is None:
        slope = num(length(case.gradient), 2)
        return f"Stuck on a plateau{_at(case, case.w)}: the slope is {slope}, but it is no minimum."
    what = {
        "saddle": "a saddle",
        "maximum": "a maximum",
        "inflection": "an inflection",
        "level": "a level spot",
    }[reason]
    if case.method in FRACTIONAL and case.step:
        name = "Newton" if case.method == "newton" else "This method"
        return f"Settled on {what}{_at(case, level)}. {name} seeks zero slope, high or low."
    return f"Settled on {what}{_at(case, level)}: the slope is zero, but it is no minimum."


def _diverged(case: Evidence, reason: str) -> str:
    if case.space.quadratic and case.limit is not None and case.alpha > case.limit:
        return f"Diverging: {_over_limit(case, case.limit)}."
    if case.method in FRACTIONAL and case.alpha <= 1:
        return "Diverging: the curve is too flat here, so each fitted parabola throws it further."
    if case.noisy:
        rows = count(case.settings.batch, "row")
        return f"Diverging: {_rate(case)} is too large for batches of {rows}."
    if reason == "overflow":
        return f"Diverging: with {_rate(case)}, step {case.step + 1:,} overflows."
    return f"Diverging: with {_rate(case)}, each step overshoots by more."


def _unbounded(case: Evidence, reason: str) -> str:
    if reason == "separable":
        return (
            "No minimum: a boundary separates the classes, so larger weights always lower "
            f"the loss, now {num(case.loss, 3)}."
        )
    return f"No minimum this way: the loss is down to {num(case.loss, 3)} and falls for ever."


def _oscillating(case: Evidence, reason: str) -> str:
    if reason == "noise":
        return f"Jittering: each batch pulls its own way, and {_rate(case)} never lets that settle."
    if reason == "cycle":
        cause = f"Cycling: it returns to the same point every {case.period} steps."
        if case.period == 2 and len(case.w) == 1:
            ends = sorted(case.points[-2:, 0])
            cause = "Cycling: it hops between {} and {} for ever.".format(*_apart(*ends))
        return cause
    lead = "Bouncing" if reason == "bounce" else "Jumping about"
    if case.space.quadratic and case.limit is not None:
        whose = "method" if case.method in FRACTIONAL else "bowl"
        cause = f"{lead}: {_rate(case)} is exactly this {whose}'s limit, so it gets no closer."
    elif case.method in FRACTIONAL:
        cause = f"{lead}: the fitted parabolas keep misleading it."
    elif case.limit is not None and case.alpha > case.limit and case.curved:
        cause = f"{lead}: {_over_limit(case, case.limit)}."
    else:
        cause = f"{lead}: with {_rate(case)}, it keeps stepping over the bottom."
    return cause + (" That fooled the loss rule." if case.ending == "rule" else "")


def _stopped_early(case: Evidence, reason: str) -> str:
    what = "the loss changed by less than" if case.settings.stop == "loss" else "the slope is below"
    cause = f"Stopped early: {what} {num(case.settings.tol)}, but"
    if not case.bottom.exists:
        return f"{cause} this is no minimum."
    remaining = case.plan.goal(case.bottom).remaining(case.w)
    if remaining <= 0.01:
        return f"{cause} a parameter is still over 1% out."
    if remaining > 1:
        return f"{cause} it is further from the minimum than it began."
    return f"{cause} {num(100 * remaining, 2)}% of the way remains."


def _unfinished(case: Evidence, reason: str) -> str:
    if reason == "no-steps":
        return "Unfinished: no steps were taken."
    if reason == "over-limit" and case.limit is not None:
        return f"Unfinished: the loss is falling for now, but {_over_limit(case, case.limit)}."
    if reason in ("edge", "lost", "rounding", "uphill"):
        return (
            "Unfinished: "
            + {
                "edge": "it is heading for the edge of where the loss is defined.",
                "lost": "there is no minimum in sight.",
                "rounding": "the steps that remain are too small to survive rounding.",
                "uphill": "the last step raised the loss, from {} to {}.".format(
                    *_apart(case.previous_loss, case.loss)
                ),
            }[reason]
        )
    if reason == "valley":
        times = _roughly(case.spectrum.condition or 0)
        why = f"the narrow valley curves {times} times more across than along"
    else:
        why = {
            "timid": f"{_rate(case)} is timid",
            "bold": f"{_rate(case)} overshoots at every step",
            "decayed": f"decay has shrunk α to {num(case.alpha, 2)}",
            "flat": "the slope fades near this flat minimum",
            "ringing": f"β {num(case.settings.beta)} keeps it rolling past the bottom",
            "staircase": "one axis at a time makes slow progress here",
            "noisy": "the batches' noise fades slowly",
            "short": "the steps ran out on the way",
        }[reason]
    to_go = case.steps_to_go
    if reason == "noisy":
        return f"Unfinished: {why}, and a parameter is still over 1% out."
    if not to_go < 1e18:
        return f"Unfinished: {why}." + (
            "" if reason == "short" else " At this pace it would take for ever."
        )
    more = "1 more step" if to_go < 1.5 else f"{_roughly(to_go)} more steps"
    return f"Unfinished: {why}; it needs {'at least' if case.noisy else 'about'} {more}."


def _roughly(value: float) -> str:
    """Two significant figures: 64, 12,000, 8.3 million, 2e15."""
    if value > 1e300:
        return "over 1e300"
    value = float(f"{value:.2g}")
    for size, name in ((1e9, "billion"), (1e6, "million")):
        if value >= size:
            return f"{num(value / size)} {name}" if value < 1e12 else num(value)
    return f"{value:,.0f}"


def _so_far(case: Evidence, reason: str) -> str:
    """What a run in progress is doing, with no word of where it will end."""
    if reason == "ready":
        return "At the start: no step taken yet."
    change = "from {} to {}".format(*_apart(case.previous_loss, case.loss, 4))
    if case.rose:
        if case.noisy:
            return f"Noisy: that batch pulled the wrong way, and the loss rose {change}."
        if case.method == "momentum":
            return f"Rolling uphill: its speed carried it on, and the loss rose {change}."
        if case.method in FRACTIONAL and case.alpha <= 1:
            return f"Uphill: the fitted parabola was a poor guide. The loss rose {change}."
        return f"Overshot: the step was too long, and the loss rose {change}."
    if not case.move.any():
        return "Standing still: that step changed nothing."
    slow = crawling(case)
    if case.method == "gd" and case.crossed:
        if slow:
            gain = "barely" if case.above(case.previous_loss, case.loss) else "no"
            return f"Overshooting: the step crossed the bottom and landed {gain} lower."
        return "Overshooting, but closing in: the step crossed the bottom and landed lower."
    fall = case.previous_loss - case.loss
    if not case.above(case.previous_loss, case.loss):
        return "Creeping: the parameters still move, but the loss barely changes."
    if slow and not case.noisy:
        return f"Crawling: that step lowered the loss by only {num(fall, 2)}."
    steady = not case.noisy and (np.diff(case.losses[-8:]) <= 0).all()
    return f"Falling{' steadily' if steady else ''}: the loss went {change}."
