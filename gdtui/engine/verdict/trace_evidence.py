"""What a trace shows by itself. Each fact is worked out when first asked for, in fixed time."""

from functools import cached_property

import numpy as np

from gdtui.engine.core.arrays import Vector, first_true, lengths
from gdtui.engine.core.trace import Trace
from gdtui.engine.verdict.cycles import cycle_length

SAMPLES = 128


def above(higher: float, lower: float) -> bool:
    """By more than rounding."""
    return bool(higher - lower > 1e-12 * abs(lower))


class TraceEvidence:
    noisy = False  # whether each step is known to see only some of the rows

    def __init__(self, trace: Trace) -> None:
        self.ending, self.final = trace.ending, trace.ending is not None
        self.trace = trace
        self.losses = self._finite_losses()
        self.step = len(self.losses) - 1
        self.loss = float(self.losses[-1]) if len(self.losses) else np.nan
        self.previous_loss = float(self.losses[-2]) if self.step > 0 else self.loss

    def _finite_losses(self) -> Vector:
        losses = np.asarray(self.trace.losses, dtype=float)
        if (bad := first_true(~np.isfinite(losses))) is not None:
            self.ending, self.final = "not-finite", True
        return losses[:bad]

    @property
    def facts(self) -> dict[str, object]:
        """What any sentence may quote."""
        return {
            "steps": self.step,
            "next_step": self.step + 1,
            "loss": self.loss,
            "previous": self.previous_loss,
            "first": float(self.losses[0]) if len(self.losses) else self.loss,
        }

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

    @cached_property
    def recent_changes(self) -> Vector:
        return np.diff(self.losses[-min(self.step // 2 + 2, 256) :])

    def _stride_at(self, points: Vector, step: int) -> float:
        """The typical length of the few moves that led to `step`."""
        recent = points[max(step - 1 - min(step // 4, 2 * points.shape[1] + 14), 0) : step + 1]
        return float(lengths(np.diff(recent, axis=0)).mean())

    @cached_property
    def growing(self) -> bool:
        """Whether the loss keeps getting larger, and the steps too if they are known."""
        step, losses, points = self.step, self.losses, self.trace.points
        if step < 2 or not above(self.loss, losses[0]):
            return False
        if step < 8 and not losses[-1] > losses[-2] > losses[-3]:
            return False
        typical = np.sort(self.late_losses)[len(self.late_losses) // 2]
        if not typical > self.earlier_losses.max() * (4 if self.noisy else 1):
            return False
        if points is None:
            return True
        return self._stride_at(points, step) > 1.01 * self._stride_at(points, step // 2)

    @cached_property
    def period(self) -> int:
        points = self.trace.points
        return 0 if points is None or not self.step else cycle_length(points[: self.step + 1])
