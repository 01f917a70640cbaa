"""The stopping rules. Each looks at a stretch of steps and names the first that ends the run."""

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill, one_basin
from gdtui.engine.analysis.goal import LOOSE, Goal
from gdtui.engine.analysis.rates import FRACTIONAL
from gdtui.engine.analysis.search import level_point
from gdtui.engine.linalg.arrays import EPSILON, Vector, length, lengths
from gdtui.engine.linalg.spectrum import spectrum_at
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.runs.history import Stretch, first_true
from gdtui.engine.runs.plan import Plan


class Rule:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._goal: Goal | None = None
        self._next_look = 0
        if plan.settings.stop == "auto" and one_basin(plan.space):
            bottom = downhill(plan.space, plan.start)
            self._goal = plan.goal(bottom) if bottom.exists else None

    def next_check(self, step: int) -> int:
        """How far to walk before asking again. Steps past the end are wasted, so begin small."""
        if self.plan.settings.method in ("newton", "lstsq"):
            return step + 1 + step // 8
        return min(max(4 * step + 3, 15), step + 1_024)

    def fires(self, step: int, new: Stretch, before: Stretch) -> int | None:
        """`new` begins at `step`. `before` is the step before it; at step 0, the start itself."""
        settings = self.plan.settings
        if not len(new):
            return None
        if settings.method == "lstsq":
            return 0 if step else None
        if settings.stop == "loss":
            changes = np.diff(new.losses, prepend=before.losses[-1] if step else np.inf)
            return first_true(np.abs(changes) < settings.tol)
        if settings.stop == "gradient":
            return first_true(lengths(new.gradients) < settings.tol)
        if settings.stop == "none":
            return None
        if self._goal and one_basin(self.plan.space):
            return self._goal.first(new.points)
        return self._comes_to_rest(step, new, before)

    def _comes_to_rest(self, step: int, new: Stretch, before: Stretch) -> int | None:
        """Where the minimum is not known in advance, search for it once the run seems close."""
        plan = self.plan
        moves = lengths(np.diff(new.points, axis=0, prepend=before.points))
        slopes = lengths(new.gradients)
        stuck = (slopes == 0) & ((moves == 0) | (plan.settings.method != "momentum"))
        if isinstance(plan.space, DataFit):
            return first_true(stuck)
        bends = lengths(np.diff(new.gradients, axis=0, prepend=before.gradients))
        sizes = lengths(new.points) + lengths(new.points - plan.start)
        seems_close = ~(slopes * moves > 1e-4 * sizes * bends)  # by the secant's estimate

        begin = 0
        while True:
            wait = max(self._next_look - step, begin)
            due = first_true(seems_close[wait:])
            look = len(moves) if due is None else wait + due
            ends = [self._goal.first(new.points[begin:look]) if self._goal else None]
            ends.append(first_true(stuck[begin : look + 1]))
            if found := [begin + end for end in ends if end is not None]:
                return min(found)
            if due is None:
                return None
            self._look(new.points[look], new.gradients[look])
            self._next_look, begin = (step + look) * 9 // 8 + 1, look

    def _look(self, w: Vector, gradient: Vector) -> None:
        """Aim at the minimum downhill, or at a nearer level point that the run cannot leave."""
        plan = self.plan
        bottom = downhill(plan.space, w)
        self._goal = plan.goal(bottom) if bottom.exists else None
        way = length(w - plan.start)
        if plan.settings.method == "momentum":  # it may roll on through
            return
        if bottom.exists and length(bottom.point - w) <= LOOSE * way:
            return
        level = level_point(plan.space, w, LOOSE * way)
        if level is not None and (plan.settings.method in FRACTIONAL or _held(plan, w, gradient)):
            self._goal = plan.goal(Minimum("unknown", level, plan.space.loss(level)))


def _held(plan: Plan, w: Vector, gradient: Vector) -> bool:
    """Whether the slope has no part at all along the directions that curve downwards."""
    spectrum = spectrum_at(plan.space, w)
    exits = spectrum.directions[:, spectrum.curvatures < 0]
    rounding = 4 * EPSILON * np.abs(gradient) @ np.abs(exits)
    return bool((np.abs(gradient @ exits) <= rounding).all())
