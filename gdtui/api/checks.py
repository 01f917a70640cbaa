"""What a run on the user's own code needs: its errors let through, and its gradient checked."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from gdtui.api.function import Function, difference
from gdtui.common.progress import ignore_progress
from gdtui.engine import Vector, Verdict
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.gradient_check import check_gradient
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.text import num

_AGREES = 1e-3  # a slope this close to the measured one, as a share of it, is right
_NUDGES = np.geomspace(0.1, 1e-13, 24)  # shares of a parameter's size
_GROUPS = 10  # Parameters are checked in so many groups, and then those of the worst group.


class CheckingBuilder(SceneBuilder):
    """The panel builds its scenes with this too, so it gives the same verdict."""

    def __init__(self, setup: Setup) -> None:
        """Makes the run of `setup`, whose problem is a function, and checks it."""
        super().__init__()
        self.function = function = cast(Function, self.load(setup).problem)
        self.accusation: Verdict | None = None
        self._check(0, function.start)
        run = self.run(function, setup.settings, setup.step, ignore_progress)
        if function.forgiven and (w := run.descent.refused) is not None and np.isfinite(w).all():
            function.call(w)  # The run itself came here, so the error is the user's to see.
        for step in sorted({round(run.step**0.5), run.step} - {0}):
            self._check(step, run.points[step])
        scene = self.build(setup)
        if function.failure:
            raise function.failure
        blocked = run.plan.step_size.searches or not np.isfinite(scene.gradient).all()
        if function.forgiven and blocked and scene.verdict.outcome != "converged":
            # A line search, or a difference, stops just short of a point that raises the error.
            nudge = np.copysign(1e-6 * np.abs(run.point) + 1e-11, scene.gradient)
            function.call(run.point - nudge)
            function.call(run.point + nudge)

    def _check(self, step: int, w: Vector) -> None:
        if self.accusation or not self.function.given_gradient:
            return
        if fault := _fault(self.function, w):
            axis, claimed, measured = fault
            # It would lead searches and trials astray.
            self.advises = self.function.worth_searching = False
            self.accusation = Verdict(
                "unfinished",
                "wrong-gradient",
                "Wrong gradient",
                f"Near the point of step {step:,}, your gradient gives a slope of "
                f"{num(claimed, 4)} along w[{axis}], but differences of your function give "
                f"{num(measured, 4)}.",
                "Correct the gradient, or leave it out so that differences are used.",
                final=True,
            )

    def build(self, *arguments: Any, **keywords: Any) -> Scene:
        self.function.surveyed = 0
        scene = super().build(*arguments, **keywords)
        if not (self.accusation and scene.problem is self.function):
            return scene
        # Level ground is recognised by the gradient, so only what the loss did is still known.
        outcome = scene.verdict.outcome
        known = outcome if outcome in ("diverged", "undefined", "oscillating") else "unfinished"
        return replace(scene, verdict=replace(self.accusation, outcome=known))


def _fault(function: Function, w: Vector) -> tuple[int, float, float] | None:
    """An axis along which the gradient is wrong, with the claimed and the measured slope."""
    # At a corner any slope may be claimed, and runs do start and end exactly on corners.
    uneven = np.cos(1 + np.arange(len(w)) ** 2) * function.sizes(w)
    w = w + 1e-4 * uneven
    if (axis := _suspect(function, w, uneven, np.arange(len(w)))) is None:
        return None
    (loss, gradient), size = function.evaluate(w), function.sizes(w)[axis]
    claimed, slopes = gradient[axis], []
    for nudge in _NUDGES:
        slopes.append(difference(function.loss, w, axis, nudge * size))
        if abs(slopes[-1] - claimed) <= _AGREES * abs(claimed):
            return None
    if not np.any(slopes):  # Rounding can hide a gentle slope altogether.
        return (axis, claimed, 0.0) if abs(claimed) * size > _AGREES * max(abs(loss), 1) else None
    # Noise and fine detail spoil differences. They are believed where three nudges in a row agree.
    threes = np.lib.stride_tricks.sliding_window_view(slopes, 3)
    miss = np.fmin.reduce(np.abs(slopes - claimed))
    doubts = np.nan_to_num(np.ptp(threes, axis=1) / np.fmin(miss, np.abs(threes[:, 1])), nan=np.inf)
    return (axis, claimed, threes[doubts.argmin(), 1]) if doubts.min() < 0.02 else None


def _suspect(function: Function, w: Vector, uneven: Vector, axes: Any) -> int | None:
    """The one of these axes that does worst in the usual check, unless they all pass it."""
    groups = np.array_split(axes, min(len(axes), _GROUPS if function.quick else 2))
    ways = np.zeros((len(groups), len(w)))
    for way, group in zip(ways, groups, strict=True):
        way[group] = uneven[group]
    along = Function(
        lambda t: function.loss(w + t @ ways),
        lambda t: ways @ function.gradient(w + t @ ways),
        np.zeros(len(groups)),
    )
    check = check_gradient(along, along.start, ())
    if check.mismatch_here < _AGREES / 10:
        return None
    errors = np.abs(check.claimed - check.measured)
    worst = groups[
        int(np.argmax(errors / (np.abs(check.claimed) + np.abs(check.measured) + 1e-300)))
    ]
    return int(worst[0]) if len(worst) == 1 else _suspect(function, w, uneven, worst)
