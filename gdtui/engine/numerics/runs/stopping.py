"""The stopping rules. Each looks at a range of steps, and names the first that ends the run."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import EPSILON, Vector, first_true, length, lengths
from gdtui.engine.numerics.faults import guarded
from gdtui.engine.numerics.minima.find import downhill
from gdtui.engine.numerics.minima.goal import LOOSE
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.search import level_point
from gdtui.engine.numerics.runs.settling import STILL, first_settled
from gdtui.engine.numerics.runs.staying import Staying

StoppingRule = Callable[[int, int, ProgressCallback], int | None]

FADED = 1e-12  # of the first slope
NO_GAIN = 1e-7  # of the loss, in one step
SEEMS_CLOSE = 1e-4  # the distance that remains, as a share of the size of the parameters
LOOK_AGAIN, AFTER_A_FAILURE = 9 / 8, 3  # times the steps so far; a search that fails is a long one


def stopping_rule(name: str, staying: Staying) -> StoppingRule:
    history, plan = staying.iterates.history, staying.plan

    def solved(first: int, last: int, on_progress: ProgressCallback) -> int | None:
        return first or None

    def small_change(first: int, last: int, on_progress: ProgressCallback) -> int | None:
        first = max(first, 1)
        changes = np.diff(history["losses"][first - 1 : last + 1])
        return _counted_from(first, first_true(np.abs(changes) < plan.resolved.tol))

    def small_slope(first: int, last: int, on_progress: ProgressCallback) -> int | None:
        slopes = history["slopes"][first : last + 1]
        return _counted_from(first, first_true(slopes < plan.resolved.tol))

    if not plan.method.has_rate:
        return solved
    if name == "auto":
        auto = AutoRule(staying).fires
        return lambda first, last, watch: guarded(plan.problem, partial(auto, first, last), watch)
    return {"loss": small_change, "gradient": small_slope}.get(name, lambda *_: None)


def _counted_from(first: int, index: int | None) -> int | None:
    return None if index is None else first + index


class AutoRule:
    """Ends a run that has converged, or has come to rest at a point that it cannot leave."""

    def __init__(self, staying: Staying) -> None:
        self.staying, self.plan, self.history = staying, staying.plan, staying.iterates.history
        known = self.plan.space.known_minimum()
        self._known = bool(known and known.exists)
        self._goal = self.plan.goal(known) if known and known.exists else None
        self._next_look = 0

    def fires(self, first: int, last: int, on_progress: ProgressCallback) -> int | None:
        if self._known:
            return self._arrival(first, last + 1, on_progress)
        if "slopes" not in self.history:
            return first_settled(self.staying.iterates, first, last, on_progress)
        new, earlier = slice(first, last + 1), max(first - 1, 0)
        points, slopes, moves = (self.history[name][new] for name in ("points", "slopes", "moves"))
        stuck = (slopes == 0) & ((moves == 0) | (not self.plan.method.inertia))
        stuck[0] &= first > 0 or not self.plan.method.biased_by  # A decay needs no slope to move.
        space = self.plan.space
        if space.solvable and space.convex:
            # It has no minimum. Once rounding hides the fall, further steps are only noise.
            losses = self.history["losses"]
            changes = np.diff(losses[new], prepend=losses[earlier])
            stuck |= (changes >= 0) & (slopes < FADED * self.history["slopes"][0])
            if self.plan.is_untuned and self.plan.step_size.searches and first:
                stuck |= -changes < NO_GAIN * losses[new]  # Only a few rows still gain.
            return _counted_from(first, first_true(stuck))
        if self.plan.step_size.searches:  # A second search that fails was straight downhill.
            steps = np.arange(first, last + 1)
            stuck |= (self.history["moves"][steps - 1] == 0) & (moves == 0) & (steps > 1)
        if not (space.solvable or space.searchable):
            end = _counted_from(first, first_true(stuck))
            until = last if end is None else end
            return first_settled(self.staying.iterates, first, until, on_progress) or end

        # The search begins once the run seems close, by the secant's estimate.
        sizes = lengths(points) + lengths(points - self.plan.start)
        seems_close = ~(slopes * moves > SEEMS_CLOSE * sizes * self.history["bends"][new])
        seems_close |= moves < STILL * sizes  # At a corner the slope never fades.
        begin = 0
        while True:
            wait = max(self._next_look - first, begin)
            due = first_true(seems_close[wait:])
            look = len(moves) if due is None else wait + due
            ends = [
                self._arrival(first + begin, first + look, on_progress),
                _counted_from(first + begin, first_true(stuck[begin : look + 1])),
            ]
            if found := [end for end in ends if end is not None]:
                return min(found)
            if due is None:
                return None
            spacing = LOOK_AGAIN if self._aim(points[look]).kind != "unknown" else AFTER_A_FAILURE
            self._next_look, begin = int((first + look) * spacing) + 1, look

    def _arrival(self, first: int, end: int, on_progress: ProgressCallback) -> int | None:
        """The first of these steps that is at the goal and stays there."""
        while self._goal and first < end:
            step = _counted_from(first, self._goal.first(self.history["points"][first:end]))
            if step is None or not self._goal.minimum.exists:
                return step
            # In a valley of minima, the one that counts is the one below this very point.
            if not (self._known or self._goal.minimum.unique) and not self._confirmed(step):
                first = step + 1
                continue
            if (leaves := self.staying.leaves(self._goal, step, on_progress)) is None:
                return step
            # A bounce that touches the minimum at every other step is passed over all at once.
            inside = self._goal.reached(self.history["points"][leaves:end])
            twice = _counted_from(leaves, first_true(inside[:-1] & inside[1:]))
            first = twice or max(end - 1, leaves + 1)
        return None

    def _confirmed(self, step: int) -> bool:
        w = self.history["points"][step]
        below = downhill(self.plan.space, w)
        self._goal = self.plan.goal(below) if below.exists else None
        return bool(self._goal and self._goal.reached(w))

    def _aim(self, w: Vector) -> Minimum:
        """Aim at the minimum downhill, or at a nearer level point that the run cannot leave."""
        plan = self.plan
        below, near = downhill(plan.space, w), LOOSE * length(w - plan.start)
        self._goal = plan.goal(below) if below.exists else None
        if (
            plan.method.inertia
            or plan.uses_batches
            or (below.exists and length(below.point - w) <= near)
        ):
            return below
        level = None if plan.is_far_out(w) else level_point(plan.space, w, near)
        if level is not None and (plan.seeks_level_ground or self._held(w)):
            self._goal = plan.goal(Minimum("unknown", level, plan.space.loss(level)))
        return below

    def _held(self, w: Vector) -> bool:
        """Whether the slope has no part at all along the directions that curve downwards."""
        spectrum, gradient = self.plan.space.spectrum_at(w), self.plan.space.gradient(w)
        exits = spectrum.directions[:, spectrum.curvatures < 0]
        rounding = 4 * EPSILON * np.abs(gradient) @ np.abs(exits)
        return bool((np.abs(gradient @ exits) <= rounding).all())
