"""The course that one execution of a descent took."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdtui.common.curves import is_noisy
from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.evidence.held import Array, Entry
from gdtui.debug.evidence.version import Version
from gdtui.debug.probe.records import Follow, Followed, Gauge, LoopVariable, Target

_MOST_ENTRIES = 64


@dataclass(eq=False)
class FollowedRun:
    followed: Followed
    entries: list[Entry]
    seconds: float
    has_crashed: bool

    @property
    def steps(self) -> int:
        return self.followed.steps

    @cached_property
    def numbers(self) -> Array:
        """The steps at which the entries were kept."""
        return np.array([number for number, _, _ in self.followed.moves], float)

    @cached_property
    def points(self) -> Array:
        return self._table([before for _, before, _ in self.followed.moves])

    @cached_property
    def deltas(self) -> Array:
        return self._table([after for _, _, after in self.followed.moves]) - self.points

    def _table(self, rows: list[bytes]) -> Array:
        return np.frombuffer(b"".join(rows)).reshape(len(rows), len(self.entries))

    @cached_property
    def sizes(self) -> Array:
        """The lengths of the steps. A last pass that only tests and leaves is no step."""
        sizes: Array = np.linalg.norm(self.deltas, axis=1)
        return sizes[:-1] if len(sizes) > 1 and not sizes[-1] else sizes

    @property
    def slowing(self) -> float:
        """The length of the last steps, as a share of the longest."""
        if not len(self.sizes) or not np.isfinite(self.sizes).all():
            return math.inf
        return float(self.sizes[-max(len(self.sizes) // 20, 1) :].mean() / (self.sizes.max() or 1))

    @property
    def has_turned(self) -> bool:
        """False if every step is the same."""
        return not np.allclose(self.deltas[:-1], self.deltas[:1], rtol=1e-4, atol=0)

    def only_carries_on(self, other: "FollowedRun") -> bool:
        """Whether it takes the same steps as another run, and then more."""
        shared = max(len(other.deltas) - 1, 1)  # The last pass may have been cut short.
        is_same = np.array_equal(self.deltas[:shared], other.deltas[:shared])
        return is_same and self.steps > other.steps

    @property
    def is_smooth(self) -> bool:
        """False if the lengths of the steps jump about, as they do with batches."""
        return not is_noisy(self.sizes)

    @property
    def end(self) -> dict[int, Array]:
        return dict(enumerate(map(np.frombuffer, self.followed.end)))

    def curve(self, gauge: Gauge, averaged: bool = True) -> LossCurve | None:
        """`averaged` gives the mean between samples, and not the values as they were."""
        series = np.array(self.followed.series.get(gauge, []))
        return LossCurve(series[:, 0], series[:, 2 - averaged]) if len(series) else None

    def curve_of_steps(self) -> LossCurve:
        """Stands in for a loss that is never computed. In a bowl it falls as the loss does."""
        sizes = self.sizes if len(self.sizes) else np.zeros(1)
        return LossCurve(np.append(self.numbers, 0)[: len(sizes)], sizes**2)


def watched_entries(variables: list[LoopVariable]) -> list[Entry]:
    """All of a small model, and an even share of each variable of a large one."""
    sizes = [math.prod(each.shape) for each in variables]
    most = _MOST_ENTRIES if sum(sizes) <= _MOST_ENTRIES else max(_MOST_ENTRIES // len(sizes), 1)
    return [
        (number, int(index))
        for number, size in enumerate(sizes)
        for index in np.linspace(0, size - 1, min(size, most))
    ]


def entry_name(variable: LoopVariable, index: int) -> str:
    if len(variable.routes) > 1:
        name = variable.name if "…" in variable.name else f"{variable.name}[…]"
        keys = [key for _, key in variable.routes[index][1:] if type(key) is int]
        for key in keys[-name.count("…") :]:
            name = name.replace("…", str(key), 1)
        return name
    if math.prod(variable.shape) == 1:
        return variable.name
    position = ", ".join(map(str, np.unravel_index(index, variable.shape)))
    return f"{variable.name}[{position}]"


def follow(version: Version, target: Target) -> list[FollowedRun]:
    """Each execution of the target's loop within its top-level statement."""
    entries = watched_entries(target.variables)
    ending, found = version.ask(Follow(target, entries), target.loop.position)
    return [
        FollowedRun(each, entries, ending.seconds, bool(ending.crash) and not each.is_whole)
        for each in found or []
    ]
