"""The facts of a run up to one step. Each is worked out when first asked for, in fixed time."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from gdtui.engine.analysis.find_minimum import downhill, one_basin
from gdtui.engine.analysis.forecast import approach, forecast, is_curved, trial, trial_length
from gdtui.engine.analysis.rates import good_rate, stable_below
from gdtui.engine.analysis.search import newton_way
from gdtui.engine.linalg.arrays import Vector, length, lengths
from gdtui.engine.linalg.spectrum import Spectrum, spectrum_at
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.runs.descent import Descent
from gdtui.engine.runs.history import cycle_length
from gdtui.progress_callback import ProgressCallback

SAMPLES = 128


class Evidence:
    def __init__(self, trace: Descent, step: int, on_progress: ProgressCallback) -> None:
        self.plan, self.step, self.on_progress = trace.plan, step, on_progress
        self.space, self.settings = self.plan.space, self.plan.settings
        self.final = trace.done and step == trace.steps
        self.ending = trace.ending if self.final else None
        self.refused = trace.refused if self.final else None
        self.points, self.losses = trace.points[: step + 1], trace.losses[: step + 1]
        self.w: Vector = self.points[-1]
        self.loss = float(self.losses[-1])
        self.previous_loss = float(self.losses[max(step - 1, 0)])
        self.alpha = self.plan.alpha_at(max(step - 1, 0))  # of the last step taken
        self.on_data = isinstance(self.space, DataFit)
        rows = self.space.rows if isinstance(self.space, DataFit) else 0
        self.noisy = self.settings.method == "sgd" and self.settings.batch < rows
        # With every row in its batch, sgd is gradient descent.
        plain = self.settings.method == "sgd" and not self.noisy
        self.method = "gd" if plain else self.settings.method

    @cached_property
    def gradient(self) -> Vector:
        return self.space.gradient(self.w)

    @cached_property
    def bottom(self) -> Minimum:
        if not (self.final or one_basin(self.space)):
            first = downhill(self.space, self.plan.start, self.on_progress)
            if first.exists and first.unique and self._still_bound_for(first):
                return first
        return downhill(self.space, self.w, self.on_progress)

    def _still_bound_for(self, first: Minimum) -> bool:
        """Nearer than it began, and plainly beside no other minimum. It saves a search a step."""
        distance, start = length(self.w - first.point), self.plan.start
        if distance > length(start - first.point) or self.loss < first.loss:
            return False
        reach = length(newton_way(self.space, self.w))
        return reach > min(0.2 * distance, 0.03 * (length(self.w) + length(self.w - start)))

    @cached_property
    def spectrum(self) -> Spectrum:
        """The curvatures at the minimum."""
        return spectrum_at(self.space, self.bottom.point)

    @cached_property
    def limit(self) -> float | None:
        """The rate above which this method cannot settle in the minimum."""
        if self.noisy or not (self.space.quadratic or self.bottom.exists):
            return None
        where = self.w if self.space.quadratic else self.bottom.point
        return stable_below(spectrum_at(self.space, where), self.settings)

    @cached_property
    def good_rate(self) -> float:
        return good_rate(self.space, self.settings, self.plan.start, self.on_progress)

    @cached_property
    def steps_to_go(self) -> float:
        """An estimate, at this pace."""
        if not self.bottom.exists:
            return math.inf
        if self.method == "newton" and self.alpha == 1 and not self.space.quadratic:
            onward = replace(self.plan, settings=replace(self.settings, stop="auto"), start=self.w)
            return trial(onward, trial_length(onward), self.on_progress)
        if self.method == "coordinate" or not self.curved:
            return self._extrapolated()
        alpha, decay = self.plan.alpha_at(self.step), self.settings.decay
        steady = forecast(self.plan, self.bottom, self.w, alpha)
        if self.method == "gd" and self.loss < self.losses[self.step * 3 // 4]:
            steady = max(steady, approach(self.plan, self.bottom, self.losses))
        if not decay:
            return steady
        span = 1 / decay + self.step  # the rate halves in this many more steps
        return float(span * np.expm1(steady / span))

    def _extrapolated(self) -> float:
        # In a bowl the latest pace is the one that lasts.
        since = self.step - max(self.step // 16, 2 * len(self.w)) if self.curved else self.step // 2
        since = max(since, self.step // 2)
        goal = self.plan.goal(self.bottom)
        before, now = goal.remaining(self.points[since]), goal.remaining(self.w)
        if not 0 < now < before:
            return math.inf
        rounds = max(math.log(goal.tolerance / now) / math.log(now / before), 1.0)
        # In a flat minimum each such gain takes twice as long as the last.
        fading = not self.curved and self.method in ("gd", "momentum")
        return float((self.step - since) * (np.exp2(rounds + 1) if fading else rounds))

    @cached_property
    def curved(self) -> bool:
        return is_curved(self.space, self.bottom, self.plan.start)

    def above(self, higher: float, lower: float) -> bool:
        """By more than rounding."""
        return higher - lower > 1e-12 * abs(lower)

    @property
    def rose(self) -> bool:
        return self.above(self.loss, self.previous_loss)

    @cached_property
    def move(self) -> Vector:
        move: Vector = self.w - self.points[max(self.step - 1, 0)]
        return move

    @cached_property
    def crossed(self) -> bool:
        """Whether the last step went past the lowest point on its line."""
        slope, move = length(self.gradient), length(self.move)
        return bool(slope and move and (self.gradient / slope) @ (self.move / move) > 1e-6)

    @cached_property
    def _late(self) -> slice:
        return self._sample(self.step - max(self.step // 4 - 1, 0), self.step)

    @cached_property
    def _earlier(self) -> slice:
        return self._sample(self.step // 4, self.step // 2)

    def _sample(self, first: int, last: int) -> slice:
        stride = (last - first) // SAMPLES * 2 + 1  # odd, to see both sides of a bounce
        return slice(first + (last - first) % stride, last + 1, stride)

    @property
    def late_losses(self) -> Vector:
        """From the last quarter of the run."""
        return self.losses[self._late]

    @property
    def earlier_losses(self) -> Vector:
        """From its second quarter."""
        return self.losses[self._earlier]

    def stride_at(self, step: int) -> float:
        """The typical length of the few moves that led to `step`."""
        recent = self.points[max(step - 1 - min(step // 4, 2 * len(self.w) + 14), 0) : step + 1]
        return float(lengths(np.diff(recent, axis=0)).mean())

    @cached_property
    def growing(self) -> bool:
        """Whether both the loss and the steps keep getting larger."""
        step, losses = self.step, self.losses
        if step < 2 or not self.above(self.loss, losses[0]):
            return False
        if step < 8 and not losses[-1] > losses[-2] > losses[-3]:
            return False
        typical = np.sort(self.late_losses)[len(self.late_losses) // 2]
        if not typical > self.earlier_losses.max() * (4 if self.noisy else 1):
            return False
        return self.stride_at(step) > 1.01 * self.stride_at(step // 2)

    @cached_property
    def period(self) -> int:
        return cycle_length(self.points)
