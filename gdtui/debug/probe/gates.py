"""Decides, each time a statement runs, whether it runs in its watched form or at full speed.

A gate is the `__next__` of an iterator that is written in C, so a closed one costs almost nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from operator import length_hint

from .records import Loop
from .tracks import Track

WATCHED_IN_FULL = 128
_ALWAYS = repeat(True).__next__


class Gates:
    def __init__(self, on_watched: Callable[[int], None]) -> None:
        self.due: list[Callable[[], bool]] = []
        self._on_watched = on_watched
        self._sampling: list[Callable[[], bool]] = []
        self._holders: dict[int, set[Track | None]] = {}
        # For each resting gate: the loop that it rests within, its runs to skip, and how many.
        self._resting: dict[int, tuple[Loop, Iterator[bool], int]] = {}

    def add(self) -> None:
        self._sampling.append(chain.from_iterable(self._schedule(len(self.due))).__next__)
        self.due.append(self._sampling[-1])

    def _schedule(self, gate: int) -> Iterator[Iterable[bool]]:
        """Every run of a statement is watched at first, and then about one in n / 128."""
        runs = 0
        while True:
            self._on_watched(gate)
            skipped = runs // WATCHED_IN_FULL
            runs += skipped + 1
            yield chain((True,), repeat(False, skipped))

    def hold_open(self, gate: int, holder: Track | None = None) -> None:
        self._holders.setdefault(gate, set()).add(holder)
        self.due[gate] = _ALWAYS

    def release(self, gate: int, holder: Track) -> None:
        self._holders.get(gate, set()).discard(holder)
        if not self._holders.get(gate):
            self.due[gate] = self._sampling[gate]

    def rest(self, gate: int) -> None:
        """Skips the steps of a long descent that would not be kept anyway."""
        plans = {track.rest() if track else None for track in self._holders[gate]}
        calls, holder = plans.pop(), next(iter(self._holders[gate]))
        if calls and not plans and holder and holder.chain and holder.chain.loop:
            skips = repeat(False, calls)
            self._resting[gate] = (holder.chain.loop, skips, calls)
            self.due[gate] = chain(skips, repeat(True)).__next__

    def wake(self, gate: int, same_loop: bool = True) -> None:
        if gate in self._resting:
            _, skips, calls = self._resting.pop(gate)
            self.due[gate] = _ALWAYS
            for track in filter(None, self._holders[gate]):
                track.skip(calls - length_hint(skips), same_loop)

    def wake_after(self, loop: Loop | None) -> None:
        """When a loop ends, its descent may start again. None wakes every gate."""
        if self._resting:
            for gate, (within, _, _) in list(self._resting.items()):
                if loop is None or loop is within:
                    self.wake(gate, same_loop=False)
