"""Takes steps from the loop a few milliseconds at a time, and records them."""

import math
from itertools import islice
from threading import Lock
from time import perf_counter

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, first_true, lengths, quiet
from gdtui.engine.core.batches import batches
from gdtui.engine.core.loop import Step, descend
from gdtui.engine.core.objective import NoStep
from gdtui.engine.core.trace import Ending
from gdtui.engine.numerics.runs.history import History
from gdtui.engine.numerics.runs.plan import Plan
from gdtui.engine.numerics.runs.quadratic_fast_forward import LITERAL_STEPS, QuadraticFastForward
from gdtui.engine.numerics.runs.searching import remembering_last, without_dead_ends

LONGEST_WALK = 0.005  # seconds, so that a key press can interrupt a run
AXES_EXPLAINED = 8  # a method's memory is recorded for this many parameters


class Iterates:
    """The points that a plan would visit if nothing stopped it, worked out as they are needed.

    `history` has "points" and "losses", and these where something will need them:
    "slopes" (the gradient's norm), "bends" (the norm of its change), "rates" (the α that led to
    the point) and "workings" (the gradient that led to it, then the method's memory).
    """

    @quiet
    def __init__(self, plan: Plan) -> None:
        self.plan, settings = plan, plan.resolved
        self.failure: Ending | None = None  # why there is no next point
        self.refused: Vector | None = None  # the point that was not finite, or whose loss was not
        self.history = History(settings.steps + 1)
        evaluate, searches = plan.space.evaluate, plan.step_size.searches
        parts = plan.for_loop(
            remembering_last(evaluate) if searches else evaluate, batches(*plan.batch_sizes)
        )
        if searches:
            parts["step_size"] = without_dead_ends(parts["step_size"])
        self._loop = descend(plan.start, **parts)
        self._walking = Lock()  # The screen may ask for the first step while a worker takes more.
        self._shortcut = QuadraticFastForward(plan) if QuadraticFastForward.suits(plan) else None

        known = plan.space.known_minimum()
        self._keeps_slopes = settings.stop == "gradient" or not (known and known.exists)
        self._keeps_workings = plan.uses_batches or bool(plan.method.remembers)
        first = next(self._loop)
        self._last_gradient = self._last_slopes = first[2]
        self._record([first])

    @property
    def steps(self) -> int:
        return self.history.rows - 1

    @property
    def points(self) -> Vector:
        return self.history["points"]

    def reach(self, step: int, on_progress: ProgressCallback) -> None:
        while self.steps < step and not self.failure:
            on_progress("Descending", self.steps / step)
            self.advance(step, step)

    @quiet
    def advance(self, to_step: int, worth_walking: int) -> None:
        """A few milliseconds' worth of steps. Only the shortcut goes past `worth_walking`."""
        with self._walking:
            if self.failure or self.steps >= to_step:
                return
            if self._shortcut and self.steps >= LITERAL_STEPS:
                points = self._shortcut.after(self.points, to_step - self.steps)
                gradients = self._shortcut.gradients(points) if self._keeps_slopes else points
                self._keep({"points": points, "losses": self.plan.space.losses(points)}, gradients)
            else:
                # The shortcut always begins at the same step, so that no digit depends on timing.
                last = min(to_step, worth_walking, LITERAL_STEPS if self._shortcut else to_step)
                self._walk(max(last - self.steps, 1))

    def _walk(self, steps: int) -> None:
        deadline, taken = perf_counter() + LONGEST_WALK, []
        try:
            for step in islice(self._loop, steps):
                taken.append(step)
                if not math.isfinite(step[1]) or perf_counter() > deadline:
                    break
            ended = not taken
        except NoStep:
            ended = True
        finally:
            # Checking many steps together is far quicker than checking each as it is taken.
            if taken:
                self._record(taken)
        if ended and not self.failure:
            self.failure = "no-step"

    def _record(self, taken: list[Step]) -> None:
        points, losses, gradients, rates, memories = zip(*taken, strict=True)
        new = {"points": np.array(points), "losses": np.array(losses)}
        if self.plan.step_size.searches:
            new["rates"] = np.array(rates)
        if self._keeps_workings:
            used = [self._last_gradient, *gradients[:-1]]
            used = [memory[-1] for memory in memories] if self.plan.uses_batches else used
            kept = len(self.plan.method.remembers)
            workings = [(g, *memory[:kept]) for g, memory in zip(used, memories, strict=True)]
            new["workings"] = np.array(workings)[..., :AXES_EXPLAINED]
        self._last_gradient = gradients[-1]
        self._keep(new, np.array(gradients) if self._keeps_slopes else new["points"])

    def _keep(self, new: dict[str, Vector], gradients: Vector) -> None:
        """Keeps the new steps, up to the first that is not finite."""
        points = new["points"]
        if self._keeps_slopes:
            gradients = steepest_slopes(points, gradients, self.plan.space.kinks)
            new["slopes"] = lengths(gradients)
            new["bends"] = lengths(np.diff(gradients, axis=0, prepend=self._last_slopes[None]))
            self._last_slopes = gradients[-1]
        bad = first_true(~(np.isfinite(new["losses"]) & np.isfinite(points).all(axis=1)))
        self.history.add(new, len(points) if bad is None else bad)
        if bad is not None:
            self.failure, self.refused = "not-finite", points[bad]


def steepest_slopes(points: Vector, gradients: Vector, kinks: Vector | None) -> Vector:
    """The gradients with an L1 penalty's pull, which at 0 cancels as much of them as it can."""
    if kinks is None:
        return gradients
    at_zero = gradients - np.clip(gradients, -kinks, kinks)
    return np.where(points == 0, at_zero, gradients + kinks * np.sign(points))
