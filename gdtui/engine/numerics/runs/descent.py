"""A run: the iterates, up to the first thing that ends it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.trace import Ending, Trace
from gdtui.engine.numerics.problems.problem import Problem
from gdtui.engine.numerics.runs.iterates import AXES_EXPLAINED, Iterates
from gdtui.engine.numerics.runs.plan import Plan, plan
from gdtui.engine.numerics.runs.staying import Staying
from gdtui.engine.numerics.runs.stopping import stopping_rule
from gdtui.settings import Settings


class Update(NamedTuple):
    """The numbers of the move from `step` to `step + 1`."""

    step: int
    taken: bool  # if not, whatever would give the result away is left open
    axes: range  # the parameters that there is room to show
    w: Vector
    loss: float
    gradient: Vector  # on this step's batch, if there are batches
    alpha: float
    direction: Vector
    remembered: Sequence[Vector]  # the method's memory before the step
    memory: Sequence[Vector]  # and after it


def run(
    problem: Problem, settings: Settings, on_progress: ProgressCallback = ignore_progress
) -> "Descent":
    descent = Descent(plan(problem, settings, on_progress))
    descent.extend(descent.most_steps, on_progress)
    return descent


class Descent:
    """Every step of a run so far. The screen extends it only as far as you have looked."""

    @quiet
    def __init__(self, plan: Plan, onward_from: "Descent | None" = None) -> None:
        self.plan, self.steps = plan, 0
        self.iterates: Iterates = onward_from.iterates if onward_from else Iterates(plan)
        self.staying: Staying = onward_from.staying if onward_from else Staying(self.iterates)
        self.most_steps = 2**62 if onward_from else plan.resolved.steps
        self._fires = stopping_rule("auto" if onward_from else plan.resolved.stop, self.staying)
        self.ending: Ending | None = None
        self._accept(0, 0, ignore_progress)

    @cached_property
    def onward(self) -> "Descent":
        """The same steps with no limit on their number, ended only by the auto rule."""
        return Descent(self.plan, onward_from=self)

    @quiet
    def extend(self, to_step: int, on_progress: ProgressCallback = ignore_progress) -> None:
        to_step, iterates = min(to_step, self.most_steps), self.iterates
        while not self.done and self.steps < to_step:
            on_progress("Descending", self.steps / to_step)
            if iterates.steps == self.steps and not iterates.failure:
                iterates.advance(to_step, self._next_check())
            if iterates.steps == self.steps:
                self.ending = iterates.failure
            else:
                self._accept(self.steps + 1, min(iterates.steps, to_step), on_progress)

    def _next_check(self) -> int:
        """How far to walk before asking the rule. Steps past the end are wasted, so begin small."""
        if self.plan.method.few_steps:
            return self.steps + 1 + self.steps // 8
        return min(max(4 * self.steps + 3, 15), self.steps + 1_024)

    def _accept(self, first: int, last: int, on_progress: ProgressCallback) -> None:
        stop = self._fires(first, last, on_progress)
        self.steps = last if stop is None else stop
        if stop is not None:
            self.ending = "rule"
        elif self.steps == self.most_steps:
            self.ending = "steps"

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def refused(self) -> Vector | None:
        """The next point, if the run ended because that or its loss was not finite."""
        return self.iterates.refused if self.ending == "not-finite" else None

    @property
    def points(self) -> Vector:
        """w at each step, one a row. Unless the plan `keeps_points`, only its first entries."""
        return self.iterates.points[: self.steps + 1]

    def point(self, step: int) -> Vector:
        """w at one step. If the features are scaled, so is this."""
        return self.iterates.point(step)

    @property
    def last_point(self) -> Vector:
        return self.point(self.steps)

    @property
    def losses(self) -> Vector:
        return self.iterates.losses_until(self.steps)

    @property
    def trace(self) -> Trace:
        return self.trace_until(self.steps)

    def trace_until(self, step: int) -> Trace:
        """The trace as it stood at that step."""
        step, history = min(step, self.steps), self.iterates.history
        kept = [name for name in ("slopes", "rates") if name in history]
        return Trace(
            self.iterates.losses_until(step),
            self.points[: step + 1] if self.plan.keeps_points else None,
            {name: history[name][: step + 1] for name in kept},
            self.ending if step == self.steps else None,
            self.iterates.stride_until(step),
        )

    def params(self, step: int) -> Vector:
        """w at one step, in the data's own units."""
        return self.plan.origin if step == 0 else self.plan.to_units(self.point(step))

    def rate_at(self, step: int) -> float:
        """The α of the move from `step` to the next one. A line search has to find it first."""
        if self.plan.step_size.searches:
            self.iterates.reach(step + 1, ignore_progress)
            if self.iterates.steps > step:
                return float(self.iterates.history["rates"][step + 1])
        return self.plan.alpha_at(step)

    @quiet
    def update(self, step: int, axes: int) -> Update:
        """The numbers of the move that led to `step`. At step 0, of the move that is to come."""
        before, history = max(step - 1, 0), self.iterates.history
        if "workings" in history:
            self.iterates.reach(1, ignore_progress)
        alpha = self.rate_at(before)
        after = min(before + 1, self.iterates.steps)
        w, moved = self.point(before), self.point(after)
        if "workings" in history:
            (_, *remembered), (gradient, *memory) = history["workings"][[before, after]]
        else:
            gradient, remembered, memory = self.plan.space.gradient(w), [], []
        return Update(
            step=before,
            taken=step > 0,
            axes=range(min(axes, AXES_EXPLAINED, len(w))),
            w=w,
            loss=float(self.iterates.losses_until(step)[before]),
            gradient=gradient,
            alpha=alpha,
            direction=(w - moved) / alpha if alpha else np.zeros(len(w)),
            remembered=remembered,
            memory=memory,
        )
