"""A replay that records the course of a descent: its steps and its gauges, thinned."""

from __future__ import annotations

from contextlib import suppress

from . import state, values
from .channel import Channel
from .records import Ending, Follow, Followed, Gauge
from .watcher import Entered, TargetWatcher

_STEPS_KEPT_WHOLE = 64
_STEPS_MEASURED = 16  # before each sample; a loss that the program lacks is slow to compute
_MOST_RUNS = 16


class Follower(TargetWatcher):
    def __init__(self, channel: Channel, task: Follow) -> None:
        super().__init__(channel, task.target)
        self.task = task
        self.runs: list[Followed] = []
        self._state: state.FrameState | None = None
        self._sums: dict[Gauge, list[float]] = {}  # the total, the count and the last
        self._before: tuple[int, bytes] | None = None
        self._move_due = self._gauges_due = 0
        self._counted = self.target.inner[-1] if self.target.inner else self.target.loop.site
        self._outer = self._step_site = -1

    def begin(self, position: int) -> None:
        if position > self.target.loop.position and self.runs:
            self.finish(Ending(position))
        super().begin(position)

    def enter(self, site: int, number: int, targets: tuple[str, ...]) -> Entered | None:
        if self.sites[site] == self._counted:
            self._step_site = site
        if self.sites[site] != self.target.loop.site or self.is_on:
            return None
        if self.position < self.target.loop.position or number < self.target.loop.number:
            return None
        loop = self.entered(site, number)
        self.runs.append(Followed(number))
        self._state, self._outer, self._before = state.FrameState(loop.frame), site, None
        self._move_due = self._gauges_due = 0
        self.is_on = self.measures = True
        return loop

    def top(self, site: int) -> None:
        if not self.is_on:
            return
        run = self.runs[-1]
        if site == self._outer and (self._before or run.steps >= self._move_due):
            self._sample(run)
        if site == self._step_site:
            if run.steps >= self._gauges_due:
                self._keep_gauges(run)
            run.steps += 1
            self.measures = self._gauges_due - run.steps < _STEPS_MEASURED

    def add(self, gauge: Gauge, number: float) -> None:
        total, count, _ = self._sums.get(gauge, (0.0, 0, 0.0))
        self._sums[gauge] = [total + number, count + 1, number]

    def _keep_gauges(self, run: Followed) -> None:
        for gauge, (total, count, last) in self._sums.items():
            run.series.setdefault(gauge, []).append((run.steps, total / count, last))
        self._sums = {}
        self._gauges_due = run.steps + 1 + run.steps // _STEPS_KEPT_WHOLE

    def _sample(self, run: Followed) -> None:
        assert self._state
        with suppress(LookupError):
            read = {n: self._state.read(self.target.variables[n]) for n in dict(self.task.entries)}
            now = values.packed([state.entry(read[n], index) for n, index in self.task.entries])
            if self._before:
                run.moves.append((*self._before, now))
            self._before = None
            if run.steps >= self._move_due:
                self._before = (run.steps, now)
                self._move_due = run.steps + 1 + run.steps // _STEPS_KEPT_WHOLE

    def _conclude(self) -> None:
        assert self._state
        run, self.is_on = self.runs[-1], False
        self._sample(run)
        self._keep_gauges(run)
        with suppress(LookupError):
            run.end = [values.packed(self._state.read(each)) for each in self.target.variables]

    def left(self, loop: Entered, is_whole: bool) -> None:
        self._conclude()
        self.runs[-1].is_whole = is_whole
        if is_whole and len(self.runs) >= _MOST_RUNS:
            self.finish(Ending(self.position))

    def result(self) -> list[Followed]:
        if self.is_on:
            self._conclude()
        return self.runs
