"""What a run on the user's own code needs: its errors let through, and its gradient checked."""

from dataclasses import replace
from typing import Any

import numpy as np

from gdtui.api.function import Function, difference
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine import EPSILON, Vector, Verdict, quiet
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.scene import Scene
from gdtui.lab.setup import Setup
from gdtui.text import num

_AGREES = 1e-3  # a slope this close to the measured one, as a share of it, is right
_GROUPS = 10  # Parameters are checked in so many groups, and then those of the worst group.
_USUAL_NUDGE, _EVERY_NUDGE = 1e-5, np.geomspace(0.1, 1e-13, 24)  # shares of a parameter's size


class CheckingBuilder(SceneBuilder):
    """The panel builds its scenes with this too, so it gives the same verdict."""

    def __init__(self, function: Function) -> None:
        super().__init__(advises=not function.slow_to_advise)
        self.function = function
        self.accusation: Verdict | None = None

    def build_as_asked(
        self, setup: Setup, on_progress: ProgressCallback = ignore_progress
    ) -> Scene:
        function = self.function
        self._check(0, function.start)
        run = self.run(function, setup.settings, setup.step, on_progress)
        if function.forgiven and (w := run.descent.refused) is not None and np.isfinite(w).all():
            function.call(w)  # The run itself came here, so the error is the user's to see.
        for step in sorted({round(run.step**0.5), run.step} - {0}):
            self._check(step, run.points[step])
        scene = super().build_as_asked(setup, on_progress)
        if function.failure:
            raise function.failure
        blocked = run.plan.step_size.searches or not np.isfinite(scene.gradient).all()
        if function.forgiven and blocked and scene.verdict.outcome != "converged":
            # A line search, or a difference, stops just short of a point that raises the error.
            nudge = np.copysign(1e-6 * np.abs(run.point) + 1e-11, scene.gradient)
            function.call(run.point - nudge)
            function.call(run.point + nudge)
        return scene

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


@quiet
def _fault(function: Function, w: Vector) -> tuple[int, float, float] | None:
    """An axis along which the gradient is wrong, with the claimed and the measured slope."""
    # At a corner any slope may be claimed, and runs do start and end exactly on corners.
    uneven = np.cos(1 + np.arange(len(w)) ** 2) * function.sizes(w)
    w = w + 1e-4 * uneven
    loss, gradient = function.evaluate(w)
    if (axis := _suspect(function, w, _USUAL_NUDGE * uneven, gradient)) is None:
        return None
    claimed, size, slopes = gradient[axis], function.sizes(w)[axis], []
    for nudge in _EVERY_NUDGE:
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


def _suspect(function: Function, w: Vector, moves: Vector, gradient: Vector) -> int | None:
    """The axis that does worst in a quick check, unless all pass it. A group moves together."""
    axes = np.arange(len(w))
    while True:
        groups = np.arange(len(axes)) % _GROUPS
        ways = np.zeros((min(len(axes), _GROUPS), len(w)))
        ways[groups, axes] = moves[axes]
        high, low = function.losses(np.vstack([w + ways, w - ways])).reshape(2, -1)
        rises, claimed = high - low, np.bincount(groups, 2 * (gradient * moves)[axes])
        errors, rounding = np.abs(claimed - rises), 32 * EPSILON * (np.abs(high) + np.abs(low))
        # A claim that is not a number counts as the worst.
        shares = np.fmin(errors / np.maximum(np.abs(claimed), np.abs(rises)), 2)
        shares[(errors <= rounding) | ~np.isfinite(rises)] = 0
        if shares.max() < _AGREES / 10:
            return None
        if len(axes := axes[groups == shares.argmax()]) == 1:
            return int(axes[0])
