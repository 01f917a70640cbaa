"""The hooks that a rewritten program calls. They record, and in a replay they defer to its plan."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from . import values
from .gates import WATCHED_IN_FULL, Gates
from .records import Loop, Move, RecordedUpdate, Recording, Site
from .tracks import Track

if TYPE_CHECKING:
    from .replay import Replay
    from .snapshots import Snapshots

_LONGEST_WHOLE_SERIES = 1500
_MOST_OPERANDS = 200


class Leave(BaseException):
    """Ends the loop of a replay's descent, so that the code after it runs."""


class _Unwatched:
    """Stands in for the recorder round a loop that has run many times. Both methods are in C."""

    __enter__ = tuple
    __exit__ = "".format


class Recorder:
    unwatched = _Unwatched()

    def __init__(self) -> None:
        self.run = Recording()
        self.gates = Gates(self._ran)
        self.tick = 0
        self.top: Loop | None = None
        self.tracks: dict[int, Track] = {}
        self.files: set[str] = set()
        self.replay: Replay | None = None
        self.snapshots: Snapshots | None = None
        self.install_hooks: Callable[[], None] = lambda: None
        self._serial = 0
        self._loop_began = 0.0
        self._counts: list[int] = []
        self._due: list[int] = []
        self._lefts: dict[int, Any] = {}
        self._called_from: dict[Site, int] = {}

    def new_site(self, site: Site) -> int:
        number = len(self.run.sites)
        self.run.sites.append(site)
        self._counts.append(0)
        self._due.append(0)
        self.gates.add()
        return number

    def _ran(self, statement: int) -> None:
        self.tick += 1
        self.run.ran[statement] = (self.run.ran.get(statement, (self.tick,))[0], self.tick)

    def caller(self, kind: str) -> int:
        """A site for the learner's line that is running now."""
        frame: Any = sys._getframe()
        while frame.f_back and frame.f_code.co_filename not in self.files:
            frame = frame.f_back
        site = Site(kind, frame.f_code.co_filename, (frame.f_lineno, 0, 0, 0))
        if site not in self._called_from:
            self._called_from[site] = self.new_site(site)
        return self._called_from[site]

    def event(self, kind: str, site: int) -> None:
        self.run.events.setdefault(kind, {}).setdefault(site, self.tick)

    def report(self) -> Recording:
        self.gates.wake_after(None)
        for track in self.tracks.values():
            track.finish()
        if self.top:
            self.run.seconds += time.process_time() - self._loop_began
        return self.run

    # Loops

    def begin(self) -> None:
        """The program's first imports are done."""
        if self.snapshots:
            self.snapshots.take()

    def loop(self, site: int) -> Recorder:
        if not self.top:
            self._loop_began = time.process_time()
        if self.snapshots:
            self.snapshots.before_loop(site, outermost=not self.top)
        self._serial += 1
        self.tick += 1
        self.top = Loop(site, self._serial, self.top, self.tick)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        loop = self.top
        if loop is None:
            return False
        self.tick += 1
        loop.left, self.top = self.tick, loop.parent
        self.gates.wake_after(loop)
        if not self.top:
            self.run.seconds += time.process_time() - self._loop_began
        return self.replay is not None and self.replay.left(loop, error)

    def items(self, loop_site: int, iterable: Any) -> Any:
        if self.top is None or self.top.site != loop_site:
            return iterable
        if type(iterable) is range:
            with suppress(OverflowError):
                self.top.planned = len(iterable)
        return self.replay.items(iterable) if self.replay else iterable

    def exits(self, site: int, loop_site: int, returns: bool) -> bool:
        if not returns and (self.top is None or self.top.site != loop_site):
            return True
        if self.replay and self.replay.stays(site, returns):
            return False
        loop, sites = self.top, self.run.sites
        while loop and sites[loop.site].holds(sites[site]):
            loop.exit = site
            self.run.exited.setdefault(loop.site, loop)
            loop = loop.parent if returns else None
        return True

    # Values

    def note(self, site: int, value: Any) -> Any:
        if self.replay:
            value = self.replay.changed(site, value)
        count = self._counts[site] = self._counts[site] + 1
        if count < self._due[site] and not self.replay:
            return value
        number: Any = values.plain(value)
        if type(number) is not float and (number is None or number.size != 1):
            self._due[site] = sys.maxsize if count > 2 else 0
            if count == 1:
                self._keep_array(site, value)
            return value
        number = values.entries(number, values.shape_of(number))[0]
        if count >= self._due[site]:
            self.tick += 1
            self.run.series.setdefault(site, []).append((self.tick, number))
            if count > _LONGEST_WHOLE_SERIES:
                self._due[site] = count + count // WATCHED_IN_FULL
        if self.replay:
            self.replay.noted(site, number)
        return value

    def _keep_array(self, site: int, value: Any) -> None:
        found = values.sample_of_list(value) if type(value) is list else values.sample(value)
        if found:
            self.run.arrays[site] = found
            if values.has_nan(value):
                self.event("nan", site)
            if values.holds_integers(value):
                self.event("integers", site)

    def left(self, site: int, value: Any) -> Any:
        if self.replay:
            value = self.replay.operand(site, 0, value)
        self._lefts[site] = value
        return value

    def right(self, site: int, value: Any) -> Any:
        if self.replay:
            value = self.replay.aligned(
                site, self._lefts[site], self.replay.operand(site, 1, value)
            )
        count = self._counts[site] = self._counts[site] + 1
        if count >= self._due[site]:
            left, right = values.sample(self._lefts[site]), values.sample(value)
            numbers = left and right and not left.shape and not right.shape
            self._due[site] = count + 1 if numbers and count < _MOST_OPERANDS else count * 2
            if left and right:
                self.run.operands.setdefault(site, []).append((left, right))
        return value

    def stored(self, site: int, container: Any, value: Any) -> Any:
        self._counts[site] += 1
        if self._counts[site] < _MOST_OPERANDS and values.holds_integers(container):
            parts = map(values.sample, value if type(value) is tuple else [value])
            if any(entry % 1 > 0 for part in parts if part for entry in part.values):
                self.event("truncation", site)
        return value

    def floor(self, site: int, left: Any, right: Any) -> Any:
        if self.replay and site in self.replay.plan.floats_at:
            return left / right
        self.event("floor", site)
        return left // right

    def reordering(self, site: int, function: Any) -> Any:
        if getattr(getattr(function, "__code__", None), "co_filename", None) in self.files:
            return function
        self.event("reorder", site)
        return self.replay.reordering(site, function) if self.replay else function

    # Updates

    def step(
        self, site: int, gate: int, old: Any, sign: int, right: Any, label: Any, sum_site: int = -1
    ) -> Any:
        """`old` is to become `left ± right`. Returns what to use as `right`."""
        track = self.tracks.get(site) or self.new_track(site, gate)
        chosen = self.replay and self.replay.plan.chains
        if not (site in chosen if chosen else track.alive):
            self.gates.release(gate, track)
            return right
        self.gates.wake(gate)
        before, change = values.plain(old), values.plain(right)
        left = before if sum_site < 0 else values.plain(self._lefts[sum_site])
        if before is None or change is None or left is None:
            self.gates.release(gate, track)
            track.alive = track.alive and bool(track.calls)
            return right
        if not track.calls:
            track.update.single = values.is_single(old) or values.is_single(right)
        parts = [(sign, change)] if sum_site < 0 else [(1, left), (-1, before), (sign, change)]
        delta = self.moved(track, before, parts, label)
        if not track.alive:
            self.gates.release(gate, track)
        elif not self.replay:
            self.gates.rest(gate)
        if delta is None:
            return right
        return values.like(old, sign * (delta if sum_site < 0 else before - left + delta))

    def new_track(self, site: int, gate: int | None) -> Track:
        update = self.run.updates[site] = RecordedUpdate()
        track = self.tracks[site] = Track(site, update, self.run.sites[site].kind)
        if gate is not None:
            self.gates.hold_open(gate, track)
        return track

    def moved(self, track: Track, before: Any, parts: list[tuple[int, Any]], label: Any) -> Any:
        """Records a step, given as signed parts. Returns a replay's own step, if it has one."""
        steered = self.replay.steer(track, before, parts) if self.replay else None
        if not track.alive:
            track.calls += 1
            return steered
        parts = parts if steered is None else [(1, steered)]
        try:
            shape = values.shape_after(before, parts)
        except ValueError:
            return None  # The program is about to raise this itself.
        if track.calls < values.WATCHED:
            track.update.labels.append(values.label_text(label))
            if shape != values.shape_of(before) and not track.update.grown:
                track.update.grown = (values.shape_of(before), shape)
        self.tick += 1
        move = Move(shape, values.entries(before, shape), values.total(parts, shape))
        track.add(move, self.tick, self.top)
        return steered

    def in_place(self, site: int, gate: int, method: Any) -> Any:
        """Wraps a tensor's add_() or sub_()."""
        tensor = getattr(method, "__self__", None)
        if not values.is_tensor(tensor):
            return method
        track = self.tracks.get(site) or self.new_track(site, gate)

        def watched(*arguments: Any, **options: Any) -> Any:
            before = values.duplicate(tensor)
            result = method(*arguments, **options)
            self.changed_in_place(track, tensor, before, None)
            return result

        return watched

    def changed_in_place(self, track: Track, tensor: Any, before: Any, label: Any) -> None:
        after = values.plain(tensor)
        if before is not None and after is not None:
            track.update.single |= values.is_single(tensor)
            delta = self.moved(track, before, [(1, after), (-1, before)], label)
            if delta is not None:
                tensor.data.copy_(values.like(tensor, before + delta))


def is_first_process(pid: int = os.getpid()) -> bool:
    """False in the children that the program forks."""
    return os.getpid() == pid
