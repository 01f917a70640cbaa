"""Takes steps from the loop a few milliseconds at a time, and records them."""

import math
import sys
from collections.abc import Sequence
from itertools import islice
from threading import Lock
from time import perf_counter

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, first_true, lengths, quiet
from gdtui.engine.core.loop import Step
from gdtui.engine.core.objective import NoStep
from gdtui.engine.core.trace import Ending
from gdtui.engine.numerics.runs.checkpoints import Checkpoints
from gdtui.engine.numerics.runs.history import History
from gdtui.engine.numerics.runs.plan import Plan
from gdtui.engine.numerics.runs.quadratic_fast_forward import LITERAL_STEPS, QuadraticFastForward

LONGEST_WALK = 0.005  # seconds, so that a key press can interrupt a run
MEASURED_AT_ONCE = 2_000_000  # multiply-adds
SHORT_RUN = 20  # steps; it is printed in full, so all its losses are measured
HUGE_LOSS = 1e100
AXES_EXPLAINED = 8  # a method's memory is recorded for this many parameters


class Iterates:
    """The points that a plan would visit if nothing stopped it, worked out as they are needed.

    `history` has "points" and "losses", and these where something will need them:
    "slopes" (the gradient's norm), "bends" (the norm of its change), "moves" (the length of the
    step that led to the point), "rates" (its α) and "workings" (its gradient, then the method's
    memory). A large fit has only its first parameters in "points", and between two measurements of
    its loss, "losses" repeats the earlier one. `point` and `losses_until` make up for both.
    """

    @quiet
    def __init__(self, plan: Plan) -> None:
        self.plan, settings = plan, plan.resolved
        self.failure: Ending | None = None  # why there is no next point
        self.refused: Vector | None = None  # the point that was not finite, or whose loss was not
        self.history = History(settings.steps + 1)
        self._loop = plan.loop(plan.start)
        self._walking = Lock()  # The screen may ask for the first step while a worker takes more.
        self._shortcut = QuadraticFastForward(plan) if QuadraticFastForward.suits(plan) else None
        self._checkpoints = None if plan.keeps_points else Checkpoints(plan)
        self._losses_between: dict[int, float] = {}

        known = plan.space.known_minimum()
        wants_slopes = settings.stop == "gradient" or not (known and known.exists)
        self._keeps_slopes = wants_slopes and plan.loss_stride == 1
        self._keeps_workings = plan.uses_batches or bool(plan.method.remembers)
        first = next(self._loop)
        self._last_point, self._last_gradient, self._last_slopes = first[0], first[2], first[2]
        self._record([first])
        if self._checkpoints:
            self._checkpoints.note(0, first[0], first[4])

    @property
    def steps(self) -> int:
        return self.history.rows - 1

    @property
    def points(self) -> Vector:
        return self.history["points"]

    def point(self, step: int) -> Vector:
        return self._checkpoints.point(step) if self._checkpoints else self.points[step]

    def stride_until(self, step: int) -> int:
        """Between the measured losses of a run of this length."""
        return 1 if step <= SHORT_RUN else self.plan.loss_stride

    def losses_until(self, step: int) -> Vector:
        """The last two are always measured. Any others that were not lie on straight lines."""
        losses, recorded = self.history["losses"][: step + 1], self.plan.loss_stride
        if recorded == 1:
            return losses
        step = len(losses) - 1
        steps = sorted({*range(0, step, self.stride_until(step)), max(step - 1, 0), step})
        for k in steps:
            if k % recorded and k not in self._losses_between:
                loss = self._whole_loss(self.point(k))
                self._losses_between[k] = loss if math.isfinite(loss) else sys.float_info.max
        known = [self._losses_between.get(k, losses[k]) for k in steps]
        return np.asarray(np.interp(np.arange(step + 1), steps, known))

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
                new = {"points": points, "losses": self.plan.space.losses(points)}
                if self._keeps_slopes:
                    new |= self._norms(points, self._shortcut.gradients(points))
                self._keep(new, points)
            else:
                # The shortcut always begins at the same step, so that no digit depends on timing.
                last = min(to_step, worth_walking, LITERAL_STEPS if self._shortcut else to_step)
                self._walk(max(last - self.steps, 1))

    def _walk(self, steps: int) -> None:
        if self.plan.uses_batches:  # Their whole losses are measured afterwards.
            measurements = max(MEASURED_AT_ONCE // self.plan.space.work, 1)
            steps = min(steps, measurements * self.plan.loss_stride)
        deadline, taken = perf_counter() + LONGEST_WALK, []
        try:
            for step in islice(self._loop, steps):
                taken.append(step)
                if self._checkpoints:  # at once, because the next step may change the memory
                    self._checkpoints.note(self.steps + len(taken), step[0], step[4])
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
        kept = AXES_EXPLAINED if self._checkpoints else None
        new = {"points": np.array([w[:kept] for w in points]), "losses": np.array(losses)}
        if self.plan.step_size.searches:
            new["rates"] = np.array(rates)
        if self._keeps_workings:
            used, kept = [self._last_gradient, *gradients[:-1]], len(self.plan.method.remembers)
            workings = ((g, *memory[:kept]) for g, memory in zip(used, memories, strict=True))
            new["workings"] = np.array([[v[:AXES_EXPLAINED] for v in each] for each in workings])
        self._last_gradient = gradients[-1]
        if self.plan.loss_stride > 1:
            new["losses"] = self._whole_losses(points, new["losses"])
        elif self.plan.batch_at(self.history.rows) < self.plan.space.rows:
            losses, gradients = zip(*map(self.plan.space.evaluate, points), strict=True)
            new["losses"] = np.array(losses)
        if self._keeps_slopes:
            new |= self._norms(np.array(points), np.array(gradients))
        self._keep(new, points)

    def _whole_losses(self, points: Sequence[Vector], of_batches: Vector) -> Vector:
        """For each point, the latest measurement. A loss that may overflow is measured at once."""
        losses, first = np.empty(len(points)), self.history.rows
        latest = self.history["losses"][-1] if first else math.nan
        for index, (w, of_batch) in enumerate(zip(points, of_batches.tolist(), strict=True)):
            if (first + index) % self.plan.loss_stride == 0 or not abs(of_batch) < HUGE_LOSS:
                latest = self._whole_loss(w)
            losses[index] = latest
        return losses

    def _whole_loss(self, w: Vector) -> float:
        return float(self.plan.space.losses(w[None])[0])  # `loss` would find the gradient too.

    def _norms(self, points: Vector, gradients: Vector) -> dict[str, Vector]:
        gradients = steepest_slopes(points, gradients, self.plan.space.kinks)
        norms = {
            "slopes": lengths(gradients),
            "moves": lengths(np.diff(points, axis=0, prepend=self._last_point[None])),
        }
        if self.plan.space.searchable or self.plan.space.solvable:
            before = self._last_slopes if self.history.rows else gradients[0]
            norms["bends"] = lengths(np.diff(gradients, axis=0, prepend=before[None]))
        self._last_point, self._last_slopes = points[-1], gradients[-1]
        return norms

    def _keep(self, new: dict[str, Vector], points: Sequence[Vector] | Vector) -> None:
        """Keeps the new steps, up to the first that is not finite."""
        bad = first_true(~(np.isfinite(new["losses"]) & np.isfinite(new["points"]).all(axis=1)))
        self.history.add(new, len(points) if bad is None else bad)
        if bad is not None:
            self.failure, self.refused = "not-finite", points[bad]


def steepest_slopes(points: Vector, gradients: Vector, kinks: Vector | None) -> Vector:
    """The gradients with an L1 penalty's pull, which at 0 cancels as much of them as it can."""
    if kinks is None:
        return gradients
    at_zero = gradients - np.clip(gradients, -kinks, kinks)
    return np.where(points == 0, at_zero, gradients + kinks * np.sign(points))
