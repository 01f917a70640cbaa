"""Carries out one plan, in a process forked from a snapshot."""

from __future__ import annotations

import os
import random
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from . import cures, values
from .channel import Channel
from .hold import Hold
from .recorder import Leave, Recorder
from .records import Loop, ReplayPlan, Slot
from .tracks import Track


class Replay:
    def __init__(self, recorder: Recorder, plan: ReplayPlan, channel: Channel) -> None:
        self.recorder, self.plan, self.channel = recorder, plan, channel
        self.slots = [(site, i) for site, (_, n) in plan.chains.items() for i in range(n)]
        self.hold = None if plan.hold is None else Hold(self)
        self.loop_is_over = False
        self._earlier: dict[Slot, Any] = {}
        self._noise = random.Random(0)
        self._reorderings = cures.Reorderings(recorder)
        if plan.guard:
            cures.guard_log_and_exp(recorder, plan.guard)
        self._watch_changed_sites()
        # Processor time, so that a busy machine changes no diagnosis.
        signal.signal(signal.SIGPROF, lambda *_: self.finish(timed_out=True))
        signal.setitimer(signal.ITIMER_PROF, plan.seconds)

    def _watch_changed_sites(self) -> None:
        plan, sites = self.plan, self.recorder.run.sites
        self.watch(plan.align | plan.floats_at | plan.standardise_at | plan.divisors_at)
        self.watch(site for site, _ in plan.relabel_at)
        if plan.unshuffle:
            self.watch(number for number, site in enumerate(sites) if site.kind == "reorder")

    def watch(self, sites: Iterable[int]) -> None:
        """Keeps the statements of these sites in their watched form."""
        known = self.recorder.run.sites
        for site in sites:
            if site < len(known) and known[site].span[2]:
                gate = next(n for n in range(site, -1, -1) if known[n].kind == "statement")
                self.recorder.gates.hold_open(gate)

    def finish(self, timed_out: bool = False) -> NoReturn:
        signal.setitimer(signal.ITIMER_PROF, 0)
        if self.hold:
            self.hold.give_up()
        self.recorder.run.timed_out = timed_out
        run = self.recorder.report()
        run.seconds = time.process_time()  # A fork starts this clock again.
        self.channel.send(run)
        os._exit(0)

    # Loops

    def _is_ours(self, loop: Loop | None) -> bool:
        return loop is not None and loop.serial == self.plan.loop

    def items(self, iterable: Any) -> Any:
        endless = self.plan.keep_going or self.hold
        return self._endless(iterable) if endless and self._is_ours(self.recorder.top) else iterable

    def _endless(self, iterable: Iterable[Any]) -> Iterator[Any]:
        seen = []
        for item in iterable:
            seen = [item]
            yield item
            # Staying at this item makes a loss that is printed now and then come every time.
            while self.hold and self.hold.saw_every_gauge():
                yield item
        while seen:
            yield seen[0]

    def stays(self, site: int, returns: bool) -> bool:
        """Whether to ignore a break, a return or a failed `while` test."""
        if not (self.plan.keep_going or self.hold):
            return False
        loop, sites = self.recorder.top, self.recorder.run.sites
        while returns and loop and not self._is_ours(loop):
            loop = loop.parent
        return loop is not None and self._is_ours(loop) and sites[loop.site].holds(sites[site])

    def left(self, loop: Loop, error: object) -> bool:
        if not self._is_ours(loop) or not (error is None or isinstance(error, Leave)):
            return False
        self.loop_is_over = True
        if self.plan.until is None:
            self.finish()
        return True

    def leave_loop(self) -> NoReturn:
        if self.plan.until is None or self.plan.loop is None or self.loop_is_over:
            self.finish()
        raise Leave

    # Values

    def noted(self, site: int, number: float) -> None:
        if self.hold:
            self.hold.noted(site, number)
        if self.loop_is_over and site == self.plan.until:
            self.finish()

    def changed(self, site: int, value: Any) -> Any:
        if site in self.plan.floats_at:
            return cures.as_floats(value)
        return cures.standardised(value) if site in self.plan.standardise_at else value

    def operand(self, site: int, side: int, value: Any) -> Any:
        is_label = (site, side) in self.plan.relabel_at
        return cures.relabelled(value, self.plan.relabel) if is_label else value

    def aligned(self, site: int, left: Any, right: Any) -> Any:
        if site in self.plan.divisors_at:
            return cures.without_zeros(right, lambda: self.recorder.event("division", site))
        return cures.aligned(left, right) if site in self.plan.align else right

    def reordering(self, site: int, function: Any) -> Any:
        return self._reorderings.undone(site, function) if self.plan.unshuffle else function

    # Updates

    def steer(self, track: Track, before: Any, parts: list[tuple[int, Any]]) -> Any:
        """The step to take in place of the program's own, or None."""
        plan = self.plan
        first, period = plan.chains.get(track.site, (sys.maxsize, 1))
        if track.calls < first or self.loop_is_over:
            return None
        number, index = divmod(track.calls - first, period)
        slot = (track.site, index)
        if plan.steps is not None and number >= plan.steps:
            self.leave_loop()
        if not (self.hold or plan.scale or plan.matrix or plan.difference or plan.jitter):
            return None
        delta = sum(sign * part for sign, part in parts) + 0.0
        shape = values.shape_after(before, parts)
        if self.hold:
            return self.hold.steer(slot, number, before, delta, shape)
        if slot in plan.difference:
            delta, self._earlier[slot] = delta - self._earlier.get(slot, 0.0), delta
        if plan.matrix:
            delta = self._preconditioned(
                plan.matrix, slot, number, values.entries(delta, shape), shape
            )
        delta = delta * plan.scale.get(slot, 1.0)
        if plan.jitter and not number:
            delta = delta + plan.jitter * cures.noise(self._noise, shape)
        return delta

    def _preconditioned(
        self, matrix: list[list[float]], slot: Slot, number: int, step: list[float], shape: Any
    ) -> Any:
        """Each new step needs all of the old one, so even passes only collect it."""
        if not number % 2:
            self._earlier[slot] = step
            return values.spread([0.0] * len(step), shape)
        whole = [entry for each in self.slots for entry in self._earlier[each]]
        start = sum(len(self._earlier[each]) for each in self.slots[: self.slots.index(slot)])
        rows = matrix[start : start + len(step)]
        return values.spread([sum(a * b for a, b in zip(row, whole)) for row in rows], shape)
