"""The one loop: take steps, record them, and stop when something says so.

Every method runs in the same loop, the one in `Trace._walk`. The rest is book-keeping.
"""

import math
from time import perf_counter
from typing import Literal

from gdtui.engine.linalg.arrays import Vector, quiet
from gdtui.engine.methods import STEPS, State
from gdtui.engine.objectives.newton import NoStep
from gdtui.engine.objectives.objective import Objective
from gdtui.engine.runs.history import History, Stretch
from gdtui.engine.runs.plan import Plan, plan
from gdtui.engine.runs.quadratic_fast_forward import LITERAL_STEPS, Leap
from gdtui.engine.runs.stopping import Rule
from gdtui.progress_callback import ProgressCallback, ignore_progress
from gdtui.settings import Settings

Ending = Literal[
    "rule",  # the stopping rule fired
    "steps",  # the steps ran out
    "no-step",  # the method's equation has no solution here
    "not-finite",  # the next step overflows, or lands where there is no loss
]
SECONDS_UNWATCHED = 0.005  # the longest walk, so that a key press can interrupt a run


def run(
    problem: Objective, settings: Settings, on_progress: ProgressCallback = ignore_progress
) -> "Descent":
    """A whole run. `watch` is told of its progress, and may cancel it."""
    trace = Descent(plan(problem, settings, on_progress))
    trace.extend(settings.steps, on_progress)
    return trace


class Descent:
    """Every step of a run so far. The screen extends it only as far as you have looked."""

    @quiet
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.ending: Ending | None = None
        self.refused: Vector | None = None  # the point that was not finite, or whose loss was not
        self._now = now = State(plan.space, plan.settings, plan.start)
        self._rule = Rule(plan)
        self._leap = Leap(plan) if Leap.suits(plan) else None

        start = Stretch.of([(now.w, now.loss, now.gradient)])
        self._history = History(start, plan.settings.steps)
        if self._rule.fires(0, start, before=start) is not None:
            self.ending = "rule"
        elif plan.settings.steps == 0:
            self.ending = "steps"

    @quiet
    def extend(self, to_step: int, on_progress: ProgressCallback = ignore_progress) -> None:
        to_step = min(to_step, self.plan.settings.steps)
        while not self.done and self.steps < to_step:
            on_progress("Descending", self.steps / to_step)
            if self._leap and self.steps >= LITERAL_STEPS:
                # A shortcut for long runs in a bowl: the same steps, many at once.
                self._record(self._leap.after(self.points, to_step - self.steps))
            else:
                self._walk(min(to_step, self._rule.next_check(self.steps)))

    def _walk(self, to_step: int) -> None:
        now, method = self._now, STEPS[self.plan.settings.method]
        deadline = perf_counter() + SECONDS_UNWATCHED
        taken, impossible = [], False

        while now.step < to_step:
            alpha = self.plan.alpha_at(now.step)
            try:
                now.move_to(method(now, alpha))
            except NoStep:
                impossible = True
                break
            taken.append((now.w, now.loss, now.gradient))
            if not math.isfinite(now.loss) or perf_counter() > deadline:
                break

        # Checking many steps together is far quicker than checking each as it is taken.
        if taken:
            self._record(Stretch.of(taken))
        if impossible and not self.done:
            self.ending = "no-step"

    def _record(self, new: Stretch) -> None:
        """Keep the new steps, up to the first thing that ends the run."""
        bad = new.first_not_finite()
        finite = new if bad is None else new[:bad]
        stop = self._rule.fires(self.steps + 1, finite, before=self._history.last)
        self._history.add(finite if stop is None else finite[: stop + 1])

        if stop is not None:
            self.ending = "rule"
        elif bad is not None:
            self.refused = new.points[bad]
            self.ending = "not-finite"
        elif self.steps == self.plan.settings.steps:
            self.ending = "steps"

    @property
    def done(self) -> bool:
        return self.ending is not None

    @property
    def steps(self) -> int:
        return len(self.losses) - 1

    @property
    def points(self) -> Vector:
        """w at each step, one a row. If the features are scaled, so are these."""
        return self._history.points

    @property
    def losses(self) -> Vector:
        return self._history.losses

    def params(self, step: int) -> Vector:
        """w at one step, in the data's own units."""
        return self.plan.origin if step == 0 else self.plan.to_units(self.points[step])
