"""Which of the eight outcomes a run has, and the finer reason for it."""

import math

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill, one_basin
from gdtui.engine.analysis.goal import LOOSE, Goal
from gdtui.engine.analysis.probe import loss_noise, raises
from gdtui.engine.analysis.rates import FRACTIONAL
from gdtui.engine.analysis.search import level_point
from gdtui.engine.diagnose.evidence import Evidence
from gdtui.engine.diagnose.pace import why_unfinished
from gdtui.engine.linalg.arrays import Vector, length
from gdtui.engine.linalg.spectrum import spectrum_at
from gdtui.engine.objectives.minimum import Minimum

AT_THE_LIMIT = 1e-10


def find_outcome(case: Evidence) -> tuple[str, str]:
    if case.step == 0 and not case.final:
        return "unfinished", "ready"
    if case.refused is not None:
        return _failure(case, case.refused)
    if case.ending == "no-step":
        # Far out, rounding wipes out the curvature. What matters is the flight there.
        if case.growing or (case.on_data and case.loss > case.losses[0]):
            return "diverged", "growing"
        far_out = case.step > 30 and _falling_freely(case)
        return ("unbounded", "falls") if far_out else ("undefined", "no-step")
    # Searching a formula from far up its side is slow, and cannot show that it has converged.
    if not one_basin(case.space) and case.growing:
        return "diverged", "growing"
    if case.bottom.exists and case.plan.goal(case.bottom).reached(case.w):
        return "converged", "minimum"
    for outcome, test in (
        ("saddle-or-maximum", _level_ground),
        ("diverged", _diverging),
        ("unbounded", _endless),
        ("oscillating", _oscillating),
    ):
        if reason := test(case):
            return outcome, reason
    fooled = case.ending == "rule" and case.settings.stop in ("loss", "gradient")
    return "stopped-early" if fooled else "unfinished", why_unfinished(case)


def _failure(case: Evidence, refused: Vector) -> tuple[str, str]:
    """The step after the last one gave no finite loss."""
    if np.isfinite(refused).all():
        if not case.on_data and not raises(case.space, refused, "over"):
            return "undefined", "domain"
        if case.space.loss(refused) == -math.inf:
            return "unbounded", "falls"
    elif not (
        case.on_data or np.isfinite(case.gradient).all() or raises(case.space, case.w, "over")
    ):
        return "undefined", "no-slope"
    return ("unbounded", "falls") if _falling_freely(case) else ("diverged", "overflow")


def _falling_freely(case: Evidence) -> bool:
    fell = case.loss <= case.previous_loss and case.loss < case.losses[0]
    return fell and case.bottom.kind == "endless"


def _level_ground(case: Evidence) -> str | None:
    if one_basin(case.space) and (case.on_data or case.bottom.exists):
        return None
    if case.bottom.kind == "plateau":
        return "plateau"
    level = settled_at(case)
    if level is None:
        return "plateau" if _stranded(case) else None
    height = case.space.loss(level)
    below = downhill(case.space, level, case.on_progress).loss
    if not below < height - 4 * loss_noise(case.space, level, height):
        return None
    curvatures = spectrum_at(case.space, level).curvatures
    if (curvatures < 0).any() and (curvatures > 0).any():
        return "saddle"
    probes = level + 1e-2 * (length(level) or 1.0) * np.array([[1.0], [-1.0]])
    changes = case.space.losses(probes) - height
    faded = raises(case.space, level, "under") and not (np.abs(curvatures) > 1e-100).any()
    if faded or not changes.any():
        return "plateau"
    if len(level) == 1:
        return "maximum" if changes.max() <= 0 else "inflection"
    return "maximum" if (curvatures < 0).sum() == len(level) else "level"


def settled_at(case: Evidence) -> Vector | None:
    """The point of zero slope where the run has come to rest, unless that is its minimum."""
    way = length(case.w - case.plan.start)
    near = LOOSE * way + 1e-12 * length(case.w)
    drawn_in = case.method in FRACTIONAL or case.ending == "rule" or not case.gradient.any()
    if not drawn_in and length(case.move) > near:
        return None
    level = level_point(case.space, case.w, near)
    if level is None or (case.bottom.exists and length(level - case.bottom.point) <= 1e-6 * near):
        return None
    if not drawn_in and length(case.w - level) > length(case.w - case.move - level):
        return None
    there = Minimum("unknown", level, 0.0, 1e-12 * length(level))
    return level if Goal(case.space, there, case.plan.start, LOOSE).reached(case.w) else None


def _stranded(case: Evidence) -> bool:
    """On a slope so slight, beside the drop ahead, that the run will never get off it."""
    drop, distance = case.loss - case.bottom.loss, length(case.w - case.bottom.point)
    if not (case.above(case.loss, case.bottom.loss) and drop < math.inf):
        return False
    if not length(case.gradient) * distance < 1e-4 * drop:
        return False
    if not length(case.space.gradient(case.bottom.point)) * distance < drop:
        return False  # the drop is into a pole, beside which any slope looks slight
    if case.method in FRACTIONAL:
        return not case.above(case.previous_loss, case.loss)
    slide = -spectrum_at(case.space, case.w).gentlest
    return case.alpha * slide * 10_000 < 1


def _diverging(case: Evidence) -> str | None:
    if not case.space.quadratic or case.noisy or case.limit is None:
        return "growing" if case.growing else None
    if case.alpha <= case.limit * (1 + AT_THE_LIMIT):
        return "growing" if not case.bottom.exists and case.growing else None
    swelling = case.method != "gd" and case.above(case.loss, case.losses[0])
    return "growing" if case.rose or swelling else None


def _endless(case: Evidence) -> str | None:
    if case.bottom.kind != "endless" or (case.ending == "steps" and case.step == 0):
        return None
    if case.on_data:
        return "separable"
    falling = not case.above(case.loss, case.earlier_losses.min()) and not case.rose
    return "falls" if falling and not case.period else None


def _oscillating(case: Evidence) -> str | None:
    if case.step == 0:
        return None
    if case.noisy:
        return "noise" if _only_noise_remains(case) else None
    steady = case.settings.decay == 0 or case.ending == "rule"
    if case.space.quadratic and case.limit is not None and case.bottom.exists:
        return "bounce" if steady and abs(case.alpha / case.limit - 1) <= AT_THE_LIMIT else None
    if case.period:
        return "bounce" if case.period == 2 and case.method != "newton" else "cycle"
    same_height = abs(case.loss - case.previous_loss) <= 1e-12 * abs(case.loss)
    if steady and same_height and case.crossed and case.above(case.loss, case.bottom.loss):
        return "bounce"
    return "jitter" if _wandering(case) else None


def _wandering(case: Evidence) -> bool:
    """Going up as well as down, and on the whole no lower than it was."""
    if case.step < 16:
        return False
    recent = case.losses[-min(case.step // 2, 256) :]
    changes = np.diff(recent)
    if case.limit is not None and case.alpha > case.limit and not case.settings.decay:
        return bool(changes.min() <= 0 <= changes.max())  # it could not settle even if it arrived
    if not (case.above(case.loss + changes.max(), case.loss) and changes.min() < 0):
        return False
    if case.method == "momentum" and case.step * (1 - case.settings.beta) < 20:
        return False  # still rolling from side to side, as momentum does
    late, earlier = case.late_losses, case.earlier_losses
    floor = min(case.bottom.loss, late.min()) if case.bottom.exists else late.min()
    return bool(late.mean() - floor > 0.7 * (earlier.mean() - floor))


def _only_noise_remains(case: Evidence) -> bool:
    """Whether the same steps without noise would by now be much nearer the minimum."""
    if not case.bottom.exists or case.step < 8 or case.settings.decay * case.step > 1:
        return False
    curvatures = case.spectrum.curvatures
    errors = (case.plan.start - case.bottom.point) @ case.spectrum.directions
    fading = np.exp(-1.5 * case.alpha * case.step * curvatures)  # over three quarters of the run
    noiseless = 0.5 * (curvatures * errors**2) @ fading
    excess, before = (
        part.mean() - case.bottom.loss for part in (case.late_losses, case.earlier_losses)
    )
    return bool(noiseless < 0.25 * excess and excess > 0.25 * before)
