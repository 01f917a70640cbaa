"""Reading a column of a few short words without making a Python string for every cell."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDTH = 16  # bytes. numpy cuts a longer cell to this, and then it matches no shorter word.
CELL_TYPE = np.dtype(f"S{WIDTH}")
_MOST_WORDS = 16


class KnownWords(Sequence[str]):
    """Cells, each stored as its place among `words`."""

    def __init__(self, words: tuple[str, ...], places: NDArray[np.uint8]) -> None:
        self.words, self.places = words, places

    @staticmethod
    def suit(words: Collection[str]) -> bool:
        few = 0 < len(words) <= _MOST_WORDS
        return few and all(word.isascii() and len(word) < WIDTH for word in words)

    @classmethod
    def among(cls, cells: NDArray[Any], words: tuple[str, ...]) -> "KnownWords":
        """Raises ValueError if a cell is none of the words."""
        # Comparing two whole numbers for each cell is far quicker than comparing text.
        front, back = np.ascontiguousarray(cells).view(np.uint64).reshape(-1, 2).T
        halves = np.array(words, CELL_TYPE).view(np.uint64).reshape(-1, 2)
        counted = np.zeros(len(cells), np.uint8)
        for place, (first, second) in enumerate(halves, 1):
            counted += ((front == first) & (back == second)) * np.uint8(place)
        if not counted.all():
            raise ValueError
        return cls(words, counted - 1)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, row: Any) -> Any:
        return self.words[self.places[row]]
