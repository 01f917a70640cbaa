"""One descent that the probe saw: its parameters and its steps, as arrays."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gdtui.debug.probe.records import Chain, Loop, Recording, Slot
from gdtui.debug.probe.values import watched

Array = NDArray[np.float64]


@dataclass
class WatchedDescent:
    """Chains that step together. Its vectors hold the watched entries of each slot in turn."""

    chains: list[Chain]
    # Sums that carry something from step to step, such as a velocity, and whether each divides.
    memories: dict[int, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kept = [{step.number: step for step in chain.steps} for chain in self.chains]
        numbers = sorted(set.intersection(*map(set, kept)))
        rows = [[move for steps in kept for move in steps[n].moves] for n in numbers]
        # For each step that was kept: its number, its tick, the parameters before it, and itself.
        self.numbers: Array = np.array(numbers)
        self.ticks: Array = np.array([kept[-1][n].tick for n in numbers])
        self.points: Array = np.array([[v for move in row for v in move.old] for row in rows])
        self.deltas: Array = np.array([[v for move in row for v in move.delta] for row in rows])

    @property
    def count(self) -> int:
        return min(chain.count for chain in self.chains)

    @property
    def sites(self) -> list[int]:
        return [chain.site for chain in self.chains]

    @cached_property
    def loop(self) -> Loop | None:
        """The innermost loop round all of it."""
        loops = [chain.loop for chain in self.chains]
        return None if None in loops else min(filter(None, loops), key=lambda loop: loop.serial)

    @cached_property
    def shapes(self) -> dict[Slot, tuple[int, ...]]:
        return {
            (chain.site, index): move.shape
            for chain in self.chains
            for index, move in enumerate(chain.steps[0].moves)
        }

    @cached_property
    def owners(self) -> list[Slot]:
        """The slot of each entry of a vector."""
        return [slot for slot, shape in self.shapes.items() for _ in watched(shape)]

    @cached_property
    def masks(self) -> dict[Slot, NDArray[np.bool_]]:
        return {slot: np.array([owner == slot for owner in self.owners]) for slot in self.shapes}

    def by_slot(self, vector: Array) -> dict[Slot, list[float]]:
        return {slot: vector[own].tolist() for slot, own in self.masks.items()}

    @property
    def is_whole(self) -> bool:
        """Whether every entry of every parameter is watched."""
        return len(self.owners) == sum(math.prod(shape) for shape in self.shapes.values())

    @cached_property
    def sizes(self) -> Array:
        sizes: Array = np.nan_to_num(np.linalg.norm(self.deltas, axis=1), nan=np.inf, posinf=np.inf)
        return sizes

    @property
    def window(self) -> tuple[float, float]:
        """The ticks at which it began and ended."""
        if self.loop is None:
            return 0, self.ticks[-1]
        return self.loop.entered, self.loop.left or math.inf

    def covers(self, tick: float) -> bool:
        return self.window[0] <= tick <= self.window[1]

    @property
    def slowing(self) -> float:
        """The last steps' size, as a share of the first steps'."""
        few = max(1, len(self.sizes) // 10)
        first, last = self.sizes[: min(few, 3)].mean(), np.median(self.sizes[-few:])
        return float(last / first) if 0 < first < math.inf else math.inf

    @property
    def drift(self) -> float:
        """How far it moved in the second half of its steps, as a share of its whole way."""
        first, last = self.points[[0, -1]]
        middle = self.points[np.searchsorted(self.numbers, self.numbers[-1] / 2)]
        whole = math.dist(first, last)
        return math.dist(middle, last) / whole if 0 < whole < math.inf and self.count > 3 else 1.0

    def in_replay(self, run: Recording) -> "WatchedDescent | None":
        """The same descent, as a replay ran it."""
        chains = [
            each
            for chain in self.chains
            for each in getattr(run.updates.get(chain.site), "chains", [])
            if each.first_call == chain.first_call and each.steps
        ]
        return WatchedDescent(chains) if len(chains) == len(self.chains) else None
