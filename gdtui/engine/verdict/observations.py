"""What a trace shows by itself: at rest, travelling, bouncing or rising. It names no cause."""

import math
from functools import cached_property

import numpy as np

from gdtui.common.curves import CLEAR_GAIN, FEW_STEPS, SLIGHT, is_noisy
from gdtui.engine.core.arrays import Vector, first_true, length, lengths
from gdtui.engine.core.trace import Trace

ROUNDING = 1e-12  # a relative change that may be only rounding
ENOUGH_STEPS = 16  # to compare one part of a run with another
SAMPLES = 128  # from a stretch of any length, so that a long run takes no longer to observe
LONGEST_CYCLE = 32
HEADWAY = 0.5  # a run goes to and fro if it ends less than this share of its path away
LEAST_GAIN = 0.01  # of the way down to the lowest loss
LONGER_STEPS = 1.01  # times their length in the middle of the run
NOISE_PEAK = 4  # the noise of batches alone can multiply the loss by this much
EXPLODED = 100  # times the lowest loss
LOST = 1e12  # times the first loss; so far out, rounding can halt the growth


def above(higher: float, lower: float) -> bool:
    """By more than rounding."""
    return bool(higher - lower > ROUNDING * abs(lower))


def got_lower(before: Vector, after: Vector, lowest: float) -> bool:
    """Whether the later losses are lower by more than their ups and downs explain."""
    gap = before.mean() - lowest
    to_beat = max(before.min() - LEAST_GAIN * gap, before.mean() - CLEAR_GAIN * gap)
    return above(to_beat, after.mean())


class Observations:
    """Each is worked out when it is first asked for."""

    batched = False  # whether each step is known to see only some of the rows

    def __init__(self, trace: Trace) -> None:
        self.trace, self.losses = trace, trace.losses
        self.ending, self.final = trace.ending, trace.ending is not None
        self.step = len(self.losses) - 1
        self.loss = float(self.losses[-1]) if len(self.losses) else math.nan
        self.first_loss = float(self.losses[0]) if len(self.losses) else math.nan
        self.previous_loss = float(self.losses[-2]) if self.step > 0 else self.loss

    @staticmethod
    def while_finite(trace: Trace) -> "Observations":
        """For a record that may go on after its loss has become NaN or infinite."""
        losses = np.asarray(trace.losses, dtype=float)
        bad = first_true(~np.isfinite(losses))
        ending = trace.ending if bad is None else "not-finite"
        return Observations(Trace(losses[:bad], trace.points, ending=ending))

    @property
    def facts(self) -> dict[str, object]:
        """What any sentence may quote."""
        losses = {"first": self.first_loss, "previous": self.previous_loss, "loss": self.loss}
        return {"steps": self.step, "next_step": self.step + 1, **losses}

    @property
    def rose(self) -> bool:
        return above(self.loss, self.previous_loss)

    def _sample(self, first: int, last: int) -> Vector:
        stride = (last - first) // SAMPLES * 2 + 1  # odd, to see both sides of a bounce
        return self.losses[first + (last - first) % stride : last + 1 : stride]

    @cached_property
    def late_losses(self) -> Vector:
        """From the last quarter of the run."""
        return self._sample(self.step - max(self.step // 4 - 1, 0), self.step)

    @cached_property
    def earlier_losses(self) -> Vector:
        """From its second quarter."""
        return self._sample(self.step // 4, self.step // 2)

    @property
    def span(self) -> int:
        """How many of the latest steps count as recent. It is even, to hold whole bounces."""
        return 2 * max(min(self.step // 4, SAMPLES), 1)

    @property
    def recent_losses(self) -> Vector:
        return self.losses[-self.span :]

    @cached_property
    def noisy(self) -> bool:
        measured = self.losses[:: self.trace.stride]
        return len(measured) > FEW_STEPS and is_noisy(measured[-4 * SAMPLES :])

    @cached_property
    def to_and_fro(self) -> bool:
        """Whether the recent steps mostly undo each other, as those of a travelling run do not."""
        if self.trace.points is None:
            return self.noisy
        points = self.trace.points[: self.step + 1][-self.span - 1 :]
        path = lengths(np.diff(points, axis=0)).sum()
        moving = path > ROUNDING * self.span * length(points[-1])
        return bool(moving and length(points[-1] - points[0]) < HEADWAY * path)

    def stalled(self, lowest: float) -> bool:
        """Whether the recent losses are no lower than those just before them."""
        before = self.losses[-2 * self.span : -self.span]
        return self.step >= FEW_STEPS and not got_lower(before, self.recent_losses, lowest)

    def _stride_at(self, points: Vector, step: int) -> float:
        """The typical length of the moves that led to `step`, over a turn of each parameter."""
        moves = min(step // 4, 2 * points.shape[1] + ENOUGH_STEPS) + 1
        return float(lengths(np.diff(points[max(step - moves, 0) : step + 1], axis=0)).mean())

    @cached_property
    def rising(self) -> bool:
        """Whether the loss keeps getting larger, and the steps too if they are known."""
        step, losses, points = self.step, self.losses, self.trace.points
        if step < 2 or not above(self.loss, self.first_loss):
            return False
        if step < FEW_STEPS and not losses[-1] > losses[-2] > losses[-3]:
            return False
        if self.late_losses.min() > LOST * max(abs(self.first_loss), 1):
            return bool(self.late_losses.min() > CLEAR_GAIN * self.earlier_losses.min())
        typical = np.sort(self.late_losses)[len(self.late_losses) // 2]
        if not typical > self.earlier_losses.max() * (NOISE_PEAK if self.batched else 1):
            return False
        if points is None:
            return True
        return self._stride_at(points, step) > LONGER_STEPS * self._stride_at(points, step // 2)

    @property
    def exploded(self) -> bool:
        return self.step > 0 and self.loss > EXPLODED * abs(self.losses.min()) + self.first_loss

    @cached_property
    def period(self) -> int:
        """The length of the cycle that the latest points repeat, or 0."""
        if self.trace.points is None or not self.step:
            return 0
        *earlier, last = self.trace.points[: self.step + 1][-LONGEST_CYCLE - 1 :]
        gaps = lengths(np.array(earlier[::-1]) - last)
        back = first_true(gaps < SLIGHT * np.maximum.accumulate(gaps))
        return 0 if back is None or gaps.max() <= ROUNDING * length(last) else back + 1
