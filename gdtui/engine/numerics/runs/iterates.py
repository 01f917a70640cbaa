"""The one loop. Every method, schedule and batch size runs in `Iterates._walk`."""

import math
from time import perf_counter

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, first_true, lengths, quiet
from gdtui.engine.core.batches import batches
from gdtui.engine.core.trace import Ending
from gdtui.engine.numerics.problems.problem import NoStep
from gdtui.engine.numerics.runs.history import History
from gdtui.engine.numerics.runs.plan import Plan
from gdtui.engine.numerics.runs.quadratic_fast_forward import LITERAL_STEPS, QuadraticFastForward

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
        self._method = plan.new_method()
        size = settings.batch or plan.space.rows
        self._batches = batches(plan.space.rows, size, settings.grow, settings.seed)
        self._shortcut = QuadraticFastForward(plan) if QuadraticFastForward.suits(plan) else None

        known = plan.space.known_minimum()
        self._keeps_slopes = settings.stop == "gradient" or not (known and known.exists)
        self._keeps_workings = plan.uses_batches or bool(self._method.memory)
        self._now = w, loss, gradient = plan.start, *plan.space.evaluate(plan.start)
        self._last_gradient = gradient
        self._record([(w, loss, gradient, 0.0, (gradient, *self._method.memory))])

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
        if self._shortcut and self.steps >= LITERAL_STEPS:
            points = self._shortcut.after(self.points, to_step - self.steps)
            gradients = self._shortcut.gradients(points) if self._keeps_slopes else points
            self._keep({"points": points, "losses": self.plan.space.losses(points)}, gradients)
        else:
            self._walk(min(to_step, worth_walking))

    def _walk(self, to_step: int) -> None:
        method, take, objective = self._method, self.plan.step_size.take, self.plan.space
        w, loss, gradient = self._now
        deadline, taken, impossible = perf_counter() + LONGEST_WALK, [], False

        for step, rows in zip(range(self.steps, to_step), self._batches, strict=False):
            estimate = gradient if rows is None else objective.batch_gradient(w, rows)
            try:
                alpha, w, loss, gradient = take(method, step, w, loss, estimate)
            except NoStep:
                impossible = True
                break
            taken.append((w, loss, gradient, alpha, (estimate, *method.memory)))
            if not math.isfinite(loss) or perf_counter() > deadline:
                break

        # Checking many steps together is far quicker than checking each as it is taken.
        self._now = w, loss, gradient
        if taken:
            self._record(taken)
        if impossible and not self.failure:
            self.failure = "no-step"

    def _record(self, taken: list[tuple[Vector, float, Vector, float, tuple[Vector, ...]]]) -> None:
        points, losses, gradients, rates, workings = zip(*taken, strict=True)
        new = {"points": np.array(points), "losses": np.array(losses)}
        if self.plan.step_size.searches:
            new["rates"] = np.array(rates)
        if self._keeps_workings:
            new["workings"] = np.array(workings)[..., :AXES_EXPLAINED]
        self._keep(new, np.array(gradients) if self._keeps_slopes else new["points"])

    def _keep(self, new: dict[str, Vector], gradients: Vector) -> None:
        """Keeps the new steps, up to the first that is not finite."""
        points = new["points"]
        if self._keeps_slopes:
            gradients = steepest_slopes(points, gradients, self.plan.space.kinks)
            new["slopes"] = lengths(gradients)
            new["bends"] = lengths(np.diff(gradients, axis=0, prepend=self._last_gradient[None]))
            self._last_gradient = gradients[-1]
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
