"""Freeze and nudge: reads the program's step and its losses as functions of its parameters."""

from __future__ import annotations

import os
import random
import signal
import warnings
from typing import TYPE_CHECKING, Any, NoReturn

from . import values
from .records import Gauge, Query, Reading, Slot

if TYPE_CHECKING:
    from .replay import Replay


class Hold:
    """The update at the pause puts the parameters at an offset, and later ones keep them there."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.query: Query | None = None
        self._base: dict[Slot, Any] = {}
        self._waiting: list[dict[Slot, list[float]]] = []
        self._offset: dict[Slot, list[float]] = {}
        self._began = 0
        self._steps: list[dict[Slot, list[float]]] = []
        self._targets: dict[Slot, Any] = {}
        self._point: dict[Slot, list[float]] = {}
        self._gauges: dict[Gauge, float] = {}
        self._answered = True
        self._seen: set[int] = set()
        self._held = 0

    def steer(self, slot: Slot, number: int, before: Any, delta: Any, shape: Any) -> Any:
        if number < (self.replay.plan.hold or 0):
            return None
        if self.query and not self._answered and slot == self.replay.slots[0]:
            self._check_patience(self.query, number - self._began)
        if self._answered and slot == self.replay.slots[0]:
            self._next(number)
        if self.query is None:
            return None
        if slot not in self._targets:
            base = self._base.setdefault(slot, values.duplicate(before))
            self._targets[slot] = base + values.spread(self._offset[slot], shape)
        if number - self._began <= self.query.repeats:
            if slot == self.replay.slots[0]:
                self._steps.append({})
            self._point[slot] = values.entries(before, shape)
            self._steps[-1][slot] = values.entries(delta, shape)
            self._answer_if_complete()
        return self._targets[slot] - before

    def _check_patience(self, query: Query, held: int) -> None:
        self._held = held
        if held > max(query.repeats, query.patience):
            if self.replay.plan.until is not None:
                self.replay.leave_loop()
            self._answer()

    def saw_every_gauge(self) -> bool:
        """Since this was last asked."""
        seen, self._seen = self._seen, set()
        wanted = {site for site, _ in self.query.gauges} if self.query else set()
        return bool(wanted) and wanted <= seen

    def noted(self, site: int, number: float) -> None:
        self._seen.add(site)
        if self.query is None or self._answered or len(self._steps[-1]) < len(self.replay.slots):
            return
        after = len(self._steps) > 1
        if (site, after) in self.query.gauges and not (after and (site, True) in self._gauges):
            self._gauges[site, after] = number
            self._answer_if_complete()

    def _answer_if_complete(self) -> None:
        query, steps = self.query, self._steps
        if not query or self._answered or len(steps) <= query.repeats:
            return
        wanted = [gauge for gauge in query.gauges if gauge[1]]
        if len(steps[-1]) == len(self.replay.slots) and all(g in self._gauges for g in wanted):
            self._answer()

    def _answer(self) -> None:
        slots = self.replay.slots
        whole = [step for step in self._steps if len(step) == len(slots)]
        steps = [[entry for slot in slots for entry in step[slot]] for step in whole]
        point = tuple(entry for slot in slots for entry in self._point.get(slot, ()))
        self._answered = True
        self.replay.channel.send(Reading(steps, self._gauges, point, self._held))
        if self.query and self.query.isolated:
            os._exit(0)

    def give_up(self) -> NoReturn:
        """The program ended, raised or ran out of time while it was held."""
        if self.query and self.query.isolated and not self._answered:
            self._answer()
        os._exit(1)

    def _next(self, number: int) -> None:
        """Waits for an offset. An isolated one is served by a child, which returns from here."""
        plan, channel = self.replay.plan, self.replay.channel
        if self.query is None:
            channel.send(True)  # The pause has been reached.
        while True:
            if not self._waiting:
                signal.alarm(0)
                signal.setitimer(signal.ITIMER_PROF, 0)
                self.query = channel.receive()
                if self.query is None:
                    os._exit(0)
                self._waiting = self.query.offsets[::-1]
                self.replay.watch(site for site, _ in self.query.gauges)
            self._offset = self._waiting.pop()
            if not (self.query and self.query.isolated):
                break
            child = fork()
            if not child:
                break
            if os.waitpid(child, 0)[1]:
                channel.send(Reading([], {}))
        signal.alarm(plan.wall_seconds)
        signal.setitimer(signal.ITIMER_PROF, plan.seconds)
        self._began, self._answered = number, False
        self._steps, self._targets, self._gauges = [], {}, {}


def fork() -> int:
    """Python would give the child new random numbers."""
    state = random.getstate()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about threads, which the child does not use
        child = os.fork()
    if not child:
        random.setstate(state)
    return child
