"""Whether a run that has reached a minimum stays there, or is only passing through."""

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import first_true
from gdtui.engine.numerics.minima.goal import Goal
from gdtui.engine.numerics.runs.bowl import stays_in_bowl
from gdtui.engine.numerics.runs.iterates import Iterates

FEWEST_STEPS = 100  # it must stay for as many steps as it has taken, and at least these


class Staying:
    def __init__(self, iterates: Iterates) -> None:
        self.iterates, self.plan = iterates, iterates.plan
        # The latest minimum, and steps that are known to be at it. Playing asks at every step.
        self._known = b"", range(0)

    def holds(self, goal: Goal, step: int, on_progress: ProgressCallback) -> bool:
        reached = goal.reached(self.iterates.points[step])
        return bool(reached) and self.leaves(goal, step, on_progress) is None

    def leaves(self, goal: Goal, step: int, on_progress: ProgressCallback) -> int | None:
        """The first later step that is outside the goal, if that comes too soon."""
        plan, iterates, end = self.plan, self.iterates, step + max(step, FEWEST_STEPS)
        name, inside = goal.minimum.point.tobytes(), self._known[1]
        last = inside[-1] if name == self._known[0] and step in inside else step
        if last >= end or not plan.method.has_rate:
            return None
        if stays_in_bowl(plan, goal, iterates.points[step], end - step):
            return None
        while last < end:
            iterates.reach(min(last + 1 + (last - step) // 2, end), on_progress)
            ahead = iterates.points[last + 1 : end + 1]
            if not len(ahead):  # With no next point, as at the tip of a cusp, it cannot leave.
                left = iterates.refused is not None and goal.excludes(iterates.refused)
                return last + 1 if left else None
            if (outside := first_true(~goal.reached(ahead))) is not None:
                return last + 1 + outside
            last += len(ahead)
            self._known = name, range(step, last + 1)
            # A method that never raises the loss cannot climb out again from so deep inside.
            if plan.step_size.searches and goal.tighter(1e-3).reached(ahead[-1]):
                break
        return None
