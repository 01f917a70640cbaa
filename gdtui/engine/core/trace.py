"""The record of a run, whoever made it: gdtui's own loop, or a learner's program."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from gdtui.engine.core.arrays import Vector

Ending = Literal[
    "rule",  # the stopping rule fired
    "steps",  # the steps ran out
    "no-step",  # the method's equation has no solution here
    "not-finite",  # the next step overflows, or lands where there is no loss
]


@dataclass(frozen=True, eq=False)
class Trace:
    """One row for each step, from step 0."""

    losses: Vector
    points: Vector | None = None
    series: Mapping[str, Vector] = field(default_factory=dict)
    ending: Ending | None = None  # None while it is still going

    def until(self, step: int) -> "Trace":
        """The trace as it stood at an earlier step."""
        if step >= len(self.losses) - 1:
            return self
        rows = slice(step + 1)
        points = None if self.points is None else self.points[rows]
        return Trace(self.losses[rows], points, {k: v[rows] for k, v in self.series.items()})
