"""What is known about one of gdtui's own runs: its trace, its plan and its objective."""

from functools import cached_property

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, length
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.minima.find import downhill
from gdtui.engine.numerics.minima.goal import LOOSE, Goal
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.engine.numerics.minima.search import level_point, newton_way
from gdtui.engine.numerics.runs.bowl import is_curved
from gdtui.engine.numerics.runs.choices import good_rate
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.verdict.experiments.forecast import arrival, total_steps, trial_length
from gdtui.engine.verdict.trace_evidence import TraceEvidence


class Evidence(TraceEvidence):
    def __init__(self, descent: Descent, step: int, on_progress: ProgressCallback) -> None:
        super().__init__(descent.trace.until(step))
        self.descent, self.plan, self.on_progress = descent, descent.plan, on_progress
        self.space, self.method = self.plan.space, self.plan.method
        self.settings = self.plan.resolved
        self.refused = descent.refused if self.final else None
        self.points = descent.points[: self.step + 1]
        self.w: Vector = self.points[-1]
        before = max(self.step - 1, 0)
        self.move: Vector = self.w - self.points[before]
        self.alpha = descent.rate_at(before)  # of the last step taken
        self.batch = self.plan.batch_at(before)
        self.noisy = self.batch < self.space.rows

    def _finite_losses(self) -> Vector:
        return self.trace.losses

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
    def minimum(self) -> Minimum:
        """What lies downhill."""
        if not (self.final or self.space.solvable):
            first = self.downhill(self.plan.start)
            if first.exists and first.unique and self._still_bound_for(first):
                return first
        return self.downhill(self.w)

    def downhill(self, point: Vector) -> Minimum:
        return downhill(self.space, point, self.on_progress)

    def _still_bound_for(self, first: Minimum) -> bool:
        """Nearer than it began, and plainly beside no other minimum. It saves a search a step."""
        distance, start = length(self.w - first.point), self.plan.start
        if distance > length(start - first.point) or self.loss < first.loss:
            return False
        reach = length(newton_way(self.space, self.w))
        return reach > min(0.2 * distance, 0.03 * (length(self.w) + length(self.w - start)))

    @cached_property
    def goal(self) -> Goal:
        return self.plan.goal(self.minimum)

    @cached_property
    def spectrum(self) -> Spectrum:
        """The curvatures at the minimum."""
        return self.space.spectrum_at(self.minimum.point)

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
    def can_fly_off(self) -> bool:
        """An adaptive method's steps are bounded, and a line search never goes uphill."""
        return not (self.method.adaptive or self.plan.step_size.searches)

    @cached_property
    def recovers(self) -> bool:
        """Whether it would soon converge if it were carried on, however bad it looks now."""
        if self.ending not in (None, "steps", "rule") or not self.space.has_hessian:
            return False
        horizon = self.step + trial_length(self.plan, patient=self.final)
        return (arrival(self.descent, horizon, self.on_progress) or 0) > self.step

    @cached_property
    def steps_to_go(self) -> float | None:
        total = total_steps(self.descent, self.step, self.on_progress)
        return total - self.step if total is not None and total > self.step else None

    @cached_property
    def crossed(self) -> bool:
        """Whether the last step went past the lowest point on its line."""
        slope, move = length(self.gradient), length(self.move)
        return bool(slope and move and (self.gradient / slope) @ (self.move / move) > 1e-6)

    @cached_property
    def settled_at(self) -> Vector | None:
        """The point of zero slope where the run has come to rest, unless that is its minimum."""
        w, minimum = self.w, self.minimum
        near = LOOSE * length(w - self.plan.start) + 1e-12 * length(w)
        drawn_in = self.plan.seeks_level_ground or self.ending == "rule" or not self.gradient.any()
        if not drawn_in and length(self.move) > near:
            return None
        level = level_point(self.space, w, near)
        if level is None or (minimum.exists and length(level - minimum.point) <= 1e-6 * near):
            return None
        if not drawn_in and length(w - level) > length(w - self.move - level):
            return None
        there = Minimum("unknown", level, 0.0, 1e-12 * length(level))
        return level if Goal(self.space, there, self.plan.start, LOOSE).reached(w) else None
