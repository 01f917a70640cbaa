"""What lies downhill of a point."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gdtui.engine.core.arrays import Vector, lengths
from gdtui.engine.numerics.linalg.blocks import row_blocks

MOST_PROJECTIONS = 1000  # each onto the wall that a point is furthest beyond
Kind = Literal[
    "minimum",
    "endless",  # the loss falls for ever
    "edge",  # it falls until it is no longer defined
    "plateau",  # it is level as far as can be seen
    "unknown",
]


@dataclass(frozen=True, eq=False)
class Walls:
    """A move along the level directions stays inside while normals · move + room ≥ 0."""

    normals: Vector  # rows of length 1
    room: Vector

    def inside(self, moves: Vector) -> Vector:
        """Each move that goes too far is brought back to the walls."""
        found = np.array(moves, ndmin=2)
        for rows in row_blocks(len(found), len(self.room), at_least=1) if len(self.room) else ():
            some = found[rows]
            for _ in range(MOST_PROJECTIONS):
                gaps = some @ self.normals.T + self.room
                beyond = np.maximum(-gaps.min(axis=1), 0)
                if not (beyond > 1e-13 * lengths(some)).any():
                    break
                some += beyond[:, None] * self.normals[gaps.argmin(axis=1)]
        return found.reshape(moves.shape)

    def leave_no_room(self, rounding: float) -> bool:
        is_touching = self.room <= rounding
        corner = Walls(self.normals[is_touching], np.zeros(is_touching.sum()))
        axes = np.eye(self.normals.shape[1])
        return bool(lengths(corner.inside(np.vstack([axes, -axes]))).max() < 1e-6)


@dataclass(frozen=True, eq=False)
class Minimum:
    kind: Kind
    point: Vector
    loss: float
    negligible: Vector | float = 0.0  # parameters this small, in the data's units, count as 0
    level: Vector | None = None  # orthonormal columns: directions in which the loss never changes
    unique: bool = True
    width: float = np.inf  # of its basin
    walls: Walls | None = None  # if given, it is level only between them
    helps_all: bool = False  # a fit's loss falls for ever, and so does that of every row

    @property
    def exists(self) -> bool:
        return self.kind == "minimum"

    def nearest(self, points: Vector) -> Vector:
        """The closest of the equally low points."""
        if self.level is None:
            return self.point
        moves = (points - self.point) @ self.level
        return self.point + (self.walls.inside(moves) if self.walls else moves) @ self.level.T
