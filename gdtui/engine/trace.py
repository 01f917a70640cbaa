"""The one loop: take steps, record them, and stop when something says so."""

import math
from time import perf_counter
from typing import Literal

import numpy as np

from gdtui.engine.arrays import Vector, quiet
from gdtui.engine.leap import LITERAL_STEPS, Leap
from gdtui.engine.methods import STEPS, State
from gdtui.engine.newton import NoStep
from gdtui.engine.plan import Plan, plan
from gdtui.engine.problem import Problem
from gdtui.engine.stopping import Rule, Stretch, first_true
from gdtui.settings import Settings
from gdtui.watch import Watch, unwatched

Ending = Literal["rule", "steps", "no-step", "not-finite"]
SECONDS_UNWATCHED = 0.005


class Trace:
    """Every step of a run so far. It only grows, so arrays taken from it stay true."""

    @quiet
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.steps = -1
        self.ending: Ending | None = None
        self.refused: Vector | None = None  # the point that was not finite, or whose loss was not
        self._points, self._losses = np.empty((0, len(plan.start))), np.empty(0)
        self._now = now = State(plan.space, plan.settings, plan.start)
        self._rule = Rule(plan)
        self._leap: Leap | None = None
        self._last = Stretch(now.w[None], np.array([now.loss]), now.gradient[None])
        self._record(self._last, 0)

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def points(self) -> Vector:
        return self._points[: self.steps + 1]

    @property
    def losses(self) -> Vector:
        return self._losses[: self.steps + 1]

    def params(self, step: int) -> Vector:
        """In the data's own units."""
        return self.plan.origin if step == 0 else self.plan.to_units(self.points[step])

    @quiet
    def extend(self, to_step: int, watch: Watch = unwatched) -> None:
        to_step = min(to_step, self.plan.settings.steps)
        while not self.done and self.steps < to_step:
            watch("Descending", self.steps / to_step)
            if self.steps >= LITERAL_STEPS - 1 and Leap.suits(self.plan):
                self._leap = self._leap or Leap(self.plan)
                self._record(self._leap.after(self.points, to_step - self.steps), to_step)
            else:
                self._walk(to_step)

    def _walk(self, to_step: int) -> None:
        """Take a few milliseconds of steps. The rule then judges them all together."""
        now, space, alpha_at = self._now, self.plan.space, self.plan.alpha_at
        method = STEPS[self.plan.settings.method]
        last = min(to_step, self._rule.next_check(self.steps))
        deadline = perf_counter() + SECONDS_UNWATCHED
        taken, impossible = [], False
        try:
            while now.step < last:
                now.w = method(now, alpha_at(now.step))
                now.loss, now.gradient = space.evaluate(now.w)
                now.step += 1
                taken.append((now.w, now.loss, now.gradient))
                if not math.isfinite(now.loss) or perf_counter() > deadline:
                    break
        except NoStep:
            impossible = True
        if taken:
            self._record(Stretch(*map(np.array, zip(*taken, strict=True))), to_step)
        if impossible and not self.done:
            self.ending = "no-step"

    def _record(self, new: Stretch, to_step: int) -> None:
        """Keep the steps up to the first that is not finite or that the rule stops at."""
        ending: Ending | None = None
        refused = None
        if not (np.isfinite(new.losses).all() and np.isfinite(new.points).all()):
            bad = first_true(~(np.isfinite(new.losses) & np.isfinite(new.points).all(axis=1)))
            refused, new, ending = new.points[bad], new[:bad], "not-finite"
        first = self.steps + 1
        stop = self._rule.fires(first, new, self._last) if len(new.losses) else None
        if stop is not None:
            refused, new, ending = None, new[: stop + 1], "rule"
        end = first + len(new.losses)
        if end > len(self._losses):
            self._grow(max(end, min(to_step + 1, 512 * end)))
        self._points[first:end], self._losses[first:end] = new.points, new.losses
        self._last, self.refused, self.steps = new[-1:], refused, end - 1
        self.ending = ending or ("steps" if self.steps == self.plan.settings.steps else None)

    def _grow(self, needed: int) -> None:
        size = min(max(needed, 2 * len(self._losses), 64), self.plan.settings.steps + 1)
        points, losses = np.empty((size, len(self.plan.start)), order="F"), np.empty(size)
        points[: self.steps + 1], losses[: self.steps + 1] = self.points, self.losses
        self._points, self._losses = points, losses


def run(problem: Problem, settings: Settings, watch: Watch = unwatched) -> Trace:
    trace = Trace(plan(problem, settings, watch))
    trace.extend(settings.steps, watch)
    return trace
