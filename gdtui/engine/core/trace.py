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
    stride: int = 1  # Only every so many of the losses were measured. Those between lie on a line.
