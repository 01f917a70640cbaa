"""Arrays that grow by a row for each step."""

import numpy as np

from gdtui.engine.core.arrays import Vector


class History:
    """Named columns. They only grow, so arrays taken from them stay true."""

    def __init__(self, expected_rows: int) -> None:
        self.rows = 0
        self._expected_rows = expected_rows
        self._room: dict[str, Vector] = {}

    def __getitem__(self, name: str) -> Vector:
        return self._room[name][: self.rows]

    def __contains__(self, name: str) -> bool:
        return name in self._room

    def add(self, new: dict[str, Vector], count: int) -> None:
        """The first `count` rows of each array."""
        first, end = self.rows, self.rows + count
        for name, values in new.items():
            room = self._room.get(name, values[:0])
            if end > len(room):
                expected = self._expected_rows
                rows = min(8 * end, expected) if end <= expected else end + end // 4 + 128
                room, old = np.empty((rows, *values.shape[1:]), order="F"), room
                room[:first] = old[:first]
            room[first:end] = values[:count]
            self._room[name] = room
        self.rows = end
