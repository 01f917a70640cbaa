"""What is known about one of gdtui's own runs: what was seen, what lies downhill, what follows."""

from dataclasses import replace
from functools import cached_property

from gdtui.common.curves import SLIGHT
from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.core.trace import Trace
from gdtui.engine.numerics.minima.find import downhill
from gdtui.engine.numerics.minima.goal import Goal
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.search import newton_way
from gdtui.engine.numerics.runs.bowl import is_curved
from gdtui.engine.numerics.runs.choices import good_rate
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.verdict.experiments.forecast import arrival, total_steps, trial_length
from gdtui.engine.verdict.observations import Observations, above, got_lower

# Another minimum may be beside the run if Newton's step is shorter than these shares of:
BESIDE_DISTANCE = 0.2  # the distance to the minimum that it set out for
BESIDE_SIZE = 0.03  # the size of the parameters and of the way so far
NEAR_THE_LIMIT = 0.9


class Evidence(Observations):
    def __init__(self, descent: Descent, step: int, on_progress: ProgressCallback) -> None:
        super().__init__(descent.trace_until(step))
        self.descent, self.plan, self.on_progress = descent, descent.plan, on_progress
        self.space, self.method = self.plan.space, self.plan.method
        self.settings = self.plan.resolved
        self.knows_minima = self.space.solvable or self.space.searchable
        self.biases = [name for name in self.method.biased_by if getattr(self.settings, name)]
        self.refused = descent.refused if self.final else None
        self.met_tolerance = self.ending == "rule" and self.settings.stop in ("loss", "gradient")
        self.points = descent.points[: self.step + 1]
        self.w = descent.point(self.step)
        before = max(self.step - 1, 0)
        self.move: Vector = self.w - descent.point(before)
        self.alpha = descent.rate_at(before)  # of the last step taken
        self.batch = self.plan.batch_at(before)
        self.batched = self.batch < self.space.rows

    @property
    def facts(self) -> dict[str, object]:
        alpha = self.alpha if self.plan.step_size.steady else float(f"{self.alpha:.3g}")
        own = {"alpha": alpha, "here": self.place(self.w), "batch": self.batch}
        return super().facts | own | {"names": self.space.symbols, "scaled": self.plan.scaled}

    def place(self, point: Vector) -> tuple[float, ...]:
        """A point as a fact, in the data's units."""
        return tuple(self.plan.to_units(point).tolist())

    @cached_property
    def gradient(self) -> Vector:
        return self.space.gradient(self.w)

    @cached_property
    def crossed(self) -> bool:
        """Whether the last step went past the lowest point on its line."""
        slope, move = length(self.gradient), length(self.move)
        return bool(slope and move and (self.gradient / slope) @ (self.move / move) > SLIGHT)

    @property
    def follows_parabolas(self) -> bool:
        """Whether each step goes no further than the level point of a fitted parabola."""
        return self.plan.seeks_level_ground and self.alpha <= 1

    # What lies downhill, and what theory says of it

    @cached_property
    def minimum(self) -> Minimum:
        if not self.final and self.space.searchable and self._still_bound_for(self.first_minimum):
            return self.first_minimum
        found = self.downhill(self.w)
        in_a_valley = self.space.searchable and found.exists and not found.unique
        only_looks_level = in_a_valley and self.plan.is_far_out(found.point)
        return replace(found, kind="unknown") if only_looks_level else found

    @cached_property
    def first_minimum(self) -> Minimum:
        return self.downhill(self.plan.start)

    def downhill(self, point: Vector) -> Minimum:
        return downhill(self.space, point, self.on_progress)

    def _still_bound_for(self, first: Minimum) -> bool:
        """Nearer than it began, and plainly beside no other minimum. It saves a search a step."""
        distance, start = length(self.w - first.point), self.plan.start
        nearer = distance <= length(start - first.point) and self.loss >= first.loss
        if not (first.exists and first.unique and nearer):
            return False
        reach, size = length(newton_way(self.space, self.w)), length(self.w)
        return reach > min(
            BESIDE_DISTANCE * distance, BESIDE_SIZE * (size + length(self.w - start))
        )

    @property
    def lowest(self) -> float:
        """The loss that gains are measured towards."""
        recent = float(self.recent_losses.min())
        return min(self.minimum.loss, recent) if self.minimum.exists else recent

    @cached_property
    def goal(self) -> Goal:
        return self.plan.goal(self.minimum)

    @cached_property
    def spectrum(self) -> Spectrum:
        """The curvatures at the minimum, without the rounding along its level directions."""
        whole, level = self.space.spectrum_at(self.minimum.point), self.minimum.level
        real = len(self.w) - (0 if level is None else level.shape[1])
        first = max(len(whole.curvatures) - real, 0)
        return Spectrum(whole.curvatures[first:], whole.directions[:, first:])

    @cached_property
    def curved(self) -> bool:
        return self.minimum.exists and is_curved(self.space, self.minimum, self.plan.start)

    @cached_property
    def limit(self) -> float | None:
        """The rate above which this method cannot settle in the minimum, if theory knows it."""
        if self.space.quadratic:
            return self.plan.rate_limit
        return self.method.limit(self.spectrum) if self.plan.has_theory and self.curved else None

    @cached_property
    def good_rate(self) -> float:
        return good_rate(self.space, self.settings, self.plan.start, self.on_progress)

    @property
    def near_the_limit(self) -> bool:
        """Or above it."""
        limit = self.limit if self.plan.step_size.steady else None
        return bool(limit and self.alpha > max(NEAR_THE_LIMIT * limit, self.good_rate))

    # What the run does if it is carried on

    @property
    def _horizon(self) -> int:
        return self.step + trial_length(self.plan, patient=self.final)

    @cached_property
    def arrives_at(self) -> int | None:
        """The step, past or soon to come, at which it converges."""
        failed = self.ending in ("no-step", "not-finite")
        return None if failed else arrival(self.descent, self._horizon, self.on_progress)

    @property
    def recovers(self) -> bool:
        """Whether it is yet to converge, however bad it looks now."""
        return (self.arrives_at or 0) > self.step

    def carried_on(self, to_step: int) -> Observations:
        """The same run with no stopping rule. It has an ending only if a step fails."""
        iterates = self.descent.iterates
        iterates.reach(to_step, self.on_progress)
        losses, points = iterates.losses_until(to_step), iterates.points[: to_step + 1]
        ending = iterates.failure if iterates.steps < to_step else None
        return Observations(Trace(losses, points, ending=ending, stride=self.trace.stride))

    @cached_property
    def sequel(self) -> Observations:
        return self.carried_on(self._horizon)

    @property
    def later_point(self) -> Vector:
        return self.descent.point(self.sequel.step)

    @property
    def _repeats(self) -> bool:
        """It is in a cycle, or has just crossed to a point of the same height."""
        level = not (self.rose or above(self.previous_loss, self.loss))
        return self.period > 0 or (level and self.crossed)

    @cached_property
    def gets_no_lower(self) -> bool:
        """It has stopped gaining, and it gains nothing by going on."""
        if not (self._repeats or self.stalled(self.lowest)):
            return False
        # A stopping rule that ends a run in a cycle has been fooled, whatever comes later.
        if self.recovers and not (self._repeats and self.ending == "rule"):
            return False
        return not got_lower(self.recent_losses, self.sequel.recent_losses, self.lowest)

    @property
    def bouncing(self) -> bool:
        return (self.to_and_fro or self._repeats) and self.gets_no_lower and self.sequel.to_and_fro

    @cached_property
    def steps_to_go(self) -> float | None:
        total = total_steps(self.descent, self.step, self.on_progress)
        return total - self.step if total is not None and total > self.step else None
