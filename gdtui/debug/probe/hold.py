"""A replay that pauses at the start of a descent, and reads one pass of it from any point.

Each query is answered by a fork, so all have the same batch, random numbers and optimiser state.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NoReturn

from . import state, values
from .channel import Channel
from .forks import fork
from .records import Ending, Gauge, Hold, Query, Reading
from .watcher import Entered, Leave, TargetWatcher

_MOST_PASSES = 2000  # to wait for a number that is computed only now and then


def _is_change(change: Any) -> bool:
    return bool(change if type(change) is float else change.any())


class Holder(TargetWatcher):
    holds = True

    def __init__(self, channel: Channel, task: Hold) -> None:
        super().__init__(channel, task.target)
        self.seconds = task.seconds
        self.query = Query({}, [])
        self._loop: Entered | None = None
        self._inner: list[Entered] = []
        self._passes = 0
        self._point: dict[int, list[Any]] = {}
        self._steps: dict[int, list[Any]] = {}
        self._reading = Reading([], {})
        self._stepped_inside = self._is_over = False
        self._is_early = self.target.has_lag

    def enter(self, site: int, number: int, targets: tuple[str, ...]) -> Entered | None:
        wanted = self.target.loop
        if self.is_on and self.sites[site] in self.target.inner:
            self._inner.append(self.entered(site, number))
            return self._inner[-1]
        is_due = self.position >= wanted.position and number == wanted.number
        if self._loop or self.sites[site] != wanted.site or not is_due:
            return None
        self._loop = self.entered(site, number)
        self.state = state.FrameState(self._loop.frame)
        return self._loop

    def top(self, site: int) -> None:
        if not self._loop or self._is_over:
            return
        if self.sites[site] == self.target.loop.site:
            self._passes += 1
            if self.is_on:
                self._end_pass()
            elif self._passes > self.target.first_pass:
                self._serve()
        elif self.is_on and self._stepped_inside and self.query.short:
            if self._has_moved():
                self._end_pass()
            else:  # The inner loop has its own copy of the parameters, and must hand it back.
                raise Leave(self._inner[0])

    def left(self, loop: Entered, is_whole: bool) -> None:
        if loop in self._inner:
            self._inner.remove(loop)
        elif self.is_on and self.query.after_loop:
            self.settle()
            self._is_over = True
        elif self.is_on and is_whole:
            self._end_pass(is_last=True)

    def add(self, gauge: Gauge, number: float) -> None:
        if self.query.after_loop and not self._is_over:
            return
        gauges = self._reading.gauges
        gauges[gauge] = gauges.get(gauge, 0.0) + number
        self._reading.counts[gauge] = self._reading.counts.get(gauge, 0) + 1
        self._stepped_inside |= bool(self._inner)
        if self._is_over and gauge.site == self.query.until:
            self._answer()

    def settle(self) -> None:
        """Puts the held variables back, and keeps their steps."""
        if self.is_on and not self._is_over:
            for number in self.query.held:
                self._collect(number, put_back=True, is_midway=True)

    def _collect(self, number: int, put_back: bool, is_midway: bool = False) -> None:
        variable, point = self.target.variables[number], self._point[number]
        latest = self.state.read(variable)
        if is_midway and values.shape_of(latest[0]) != values.shape_of(point[0]):
            return  # It is transposed or flattened for a moment.
        changes = [now - old for now, old in zip(latest, point)]
        if any(map(_is_change, changes)):
            self._steps[number] = [a + b for a, b in zip(self._steps[number], changes)]
            if put_back:
                self.state.write(variable, point)

    def _has_moved(self) -> bool:
        self.settle()
        for number, point in self._point.items():
            now = self.state.read(self.target.variables[number])
            changes = [*self._steps[number], *(new - old for new, old in zip(now, point))]
            if any(map(_is_change, changes)):
                return True
        return False

    def _place(self) -> None:
        nudge = self.query.nudge
        for number, variable in enumerate(self.target.variables):
            point = self.state.read(variable)
            if number in self.query.point:
                point = values.unpacked(self.query.point[number], point)
                if nudge and nudge[0] == number and type(point[0]) is float:
                    point[nudge[1]] += nudge[2]
                elif nudge and nudge[0] == number:
                    point[0].flat[nudge[1]] += nudge[2]
                self.state.write(variable, point)
                point = self.state.read(variable)  # as it was rounded
            self._point[number] = point
        self._begin_pass()

    def _begin_pass(self) -> None:
        self._steps = {n: [0.0 * each for each in point] for n, point in self._point.items()}
        self._reading.gauges, self._reading.counts, self._stepped_inside = {}, {}, False
        for gauge in self.target.gauges:
            if gauge.function:
                self._call(gauge, self.query.held)

    def _call(self, gauge: Gauge, numbers: Iterable[int]) -> None:
        names = self.state.names()
        routes = (self.target.variables[n].routes[0] for n in numbers)
        roots = dict.fromkeys(each if each[-1] == (False, -1) else each[:1] for each in routes)
        function = self.state.get((gauge.function,), names)
        with suppress(Exception):
            number = values.number(function(*(self.state.get(root, names) for root in roots)))
            if number is not None:
                self._reading.gauges[gauge] = number

    def _end_pass(self, is_last: bool = False) -> None:
        query, steps = self.query, self._reading.steps
        if self._is_early and not is_last:
            self._is_early = False
            return self._place()
        for number in self._point:
            self._collect(number, put_back=number in query.held)
        if query.entries is None:
            steps.append(b"".join(map(values.packed, self._steps.values())))
        else:
            steps.append(values.packed([state.entry(self._steps[n], i) for n, i in query.entries]))
        if query.after_loop:
            raise Leave(self._loop)
        is_waiting = query.until and all(g.site != query.until for g in self._reading.gauges)
        if is_last or not is_waiting or len(steps) >= _MOST_PASSES:
            self._answer()
        return self._begin_pass()

    def _answer(self) -> NoReturn:
        signal.setitimer(signal.ITIMER_PROF, 0)
        if self.query.until:
            del self._reading.steps[:-1]
        self.channel.send(self._reading)
        os._exit(0)

    def _serve(self) -> None:
        """Returns only in a fork, which answers one query."""
        for gauge in self.target.gauges if "jax" in sys.modules else ():
            if gauge.function:  # JAX compiles at the first call, which it cannot do in a fork.
                self._call(gauge, range(len(self.target.variables)))
        signal.setitimer(signal.ITIMER_PROF, 0)
        self.channel.send([values.packed(self.state.read(each)) for each in self.target.variables])
        while queries := self.channel.receive():
            for self.query in queries:
                child = fork()
                if not child:
                    signal.setitimer(signal.ITIMER_PROF, self.seconds)
                    signal.alarm(int(3 * self.seconds))  # It may wait for a thread that it lacks.
                    self.is_on = True
                    return self._place()
                if os.waitpid(child, 0)[1]:
                    self.channel.send(Reading([], {}))
        os._exit(0)

    def finish(self, ending: Ending) -> NoReturn:
        """The program ended, raised or ran out of time before it could answer."""
        os._exit(1)
