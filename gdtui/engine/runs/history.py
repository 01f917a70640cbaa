"""A run's steps, as arrays."""

from dataclasses import dataclass

import numpy as np

from gdtui.engine.linalg.arrays import Mask, Vector, length, lengths

LONGEST_CYCLE = 32


def first_true(mask: Mask) -> int | None:
    return int(mask.argmax()) if mask.any() else None


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive steps, one a row."""

    points: Vector
    losses: Vector
    gradients: Vector

    @classmethod
    def of(cls, steps: list[tuple[Vector, float, Vector]]) -> "Stretch":
        return cls(*map(np.array, zip(*steps, strict=True)))

    def __len__(self) -> int:
        return len(self.losses)

    def __getitem__(self, which: slice) -> "Stretch":
        return Stretch(self.points[which], self.losses[which], self.gradients[which])

    def first_not_finite(self) -> int | None:
        return first_true(~(np.isfinite(self.losses) & np.isfinite(self.points).all(axis=1)))


class History:
    """Points and losses from step 0 on. It only grows, so arrays taken from it stay true."""

    def __init__(self, start: Stretch, most_steps: int) -> None:
        self.last = start  # the latest step, with its gradient
        self.points, self.losses = start.points, start.losses
        self._point_room, self._loss_room = start.points, start.losses
        self._most_rows = most_steps + 1

    def add(self, new: Stretch) -> None:
        if not len(new):
            return
        first, end = len(self.losses), len(self.losses) + len(new)
        if end > len(self._loss_room):
            self._make_room(min(8 * end, self._most_rows))
        self._point_room[first:end], self._loss_room[first:end] = new.points, new.losses
        self.points, self.losses = self._point_room[:end], self._loss_room[:end]
        self.last = new[-1:]

    def _make_room(self, rows: int) -> None:
        self._point_room = np.empty((rows, self.points.shape[1]), order="F")
        self._loss_room = np.empty(rows)
        self._point_room[: len(self.points)] = self.points
        self._loss_room[: len(self.losses)] = self.losses


def cycle_length(points: Vector) -> int:
    """The length of the cycle that the latest points repeat, or 0."""
    gaps = lengths(points[-LONGEST_CYCLE - 1 : -1][::-1] - points[-1])
    returns = np.flatnonzero(gaps < 1e-6 * np.maximum.accumulate(gaps))
    if not len(returns) or gaps.max() <= 1e-13 * length(points[-1]):
        return 0
    return int(returns[0]) + 1
