"""What lies downhill of a point."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gdtui.engine.core.arrays import Vector

MOST_PROJECTIONS = 100  # in turn, onto the level directions and onto the right signs
Kind = Literal[
    "minimum",
    "endless",  # the loss falls for ever
    "edge",  # it falls until it is no longer defined
    "plateau",  # it is level as far as can be seen
    "unknown",
]


@dataclass(frozen=True, eq=False)
class Minimum:
    kind: Kind
    point: Vector
    loss: float
    negligible: Vector | float = 0.0  # parameters this small, in the data's units, count as 0
    level: Vector | None = None  # orthonormal columns: directions in which the loss never changes
    unique: bool = True
    width: float = np.inf  # of its basin
    signs: Vector | None = None  # if given, it is level only while no parameter opposes its sign
    helps_all: bool = False  # a fit's loss falls for ever, and so does that of every row

    @property
    def exists(self) -> bool:
        return self.kind == "minimum"

    def nearest(self, points: Vector) -> Vector:
        """The closest of the equally low points."""
        if self.level is None:
            return self.point
        for _ in range(MOST_PROJECTIONS):
            points = self.point + (points - self.point) @ self.level @ self.level.T
            if (
                self.signs is None
                or not (points * self.signs < -1e-13 * np.abs(points).max(initial=0)).any()
            ):
                break
            points = np.where(points * self.signs < 0, 0.0, points)
        return points
