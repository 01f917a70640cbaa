"""A replay that looks at the start of every loop, to find the state that each one carries."""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

from . import pytorch, state, values
from .channel import Channel
from .records import LATEST, Execution, LoopVariable, Route, Site, Surveyed
from .watcher import Entered, Watcher

_EXECUTIONS_WATCHED = 2  # of each loop, in each top-level statement
_PASSES_WATCHED = 4
_SHORTEST_HISTORY = 15
_SAME_TOTAL = partial(math.isclose, rel_tol=1e-12, abs_tol=1e-12)


class _First(NamedTuple):
    value: Any
    shape: tuple[int, ...]
    fingerprint: float
    totals: tuple[float, ...]  # which a new order of its rows leaves as they are


class _Changes:
    """Compares what a frame can reach at the start of a loop with what is there later."""

    def __init__(self, loop: Entered, files: Collection[str], skipped: Collection[str]) -> None:
        self.state = state.FrameState(loop.frame)
        self.first: dict[Route, _First] = {}
        self._latest: dict[Route, _First] = {}
        self.lengths: dict[Route, int] = {}
        self.changed: dict[Route, Any] = {}
        for route, value in state.reachable(loop.frame, files, skipped):
            if type(value) is list:
                self.lengths[route] = len(value)
                route, value = (*route, (False, -1)), value[-1] if value else None
            self._keep(self.first, route, value)
            for key in LATEST[: getattr(value, "ndim", 0)] if _is_array(value) else ():
                if value.shape[key[1]] >= _SHORTEST_HISTORY and state.filled(value, key[1]) == 1:
                    latest = (*route, (False, key))
                    self._keep(self._latest, latest, self.state.get(latest, self.state.names()))

    @staticmethod
    def _keep(kept: dict[Route, _First], route: Route, value: Any) -> None:
        found = values.plain(value)
        if found is not None:
            shape, fingerprint = values.shape_of(found), values.fingerprint(found)
            kept[route] = _First(value, shape, fingerprint, _totals(found))

    def find_histories(self, passes: int) -> None:
        """A table of past values gains one row in each pass, and then stands for its last row."""
        for route in self._latest:
            table = self.state.get(route[:-1], self.state.names())
            if _is_array(table) and state.filled(table, route[-1][1][1]) - passes in (0, 1):
                self.first.pop(route[:-1], None)
                self.first[route] = self._latest[route]

    def compare(self) -> None:
        names = self.state.names()
        items = {id(e.value) for route, e in self.first.items() if _is_item(route)}
        for route, first in self.first.items():
            value = self.state.get(route, names)
            if value is not first.value and id(value) in items and _is_item(route):
                continue  # The list was shuffled.
            if route in self.changed or (value is first.value and type(value) in (int, float)):
                continue
            found = values.plain(value)
            if found is None:
                continue
            if values.shape_of(found) != first.shape:
                self.changed[route] = value
            elif values.fingerprint(found) != first.fingerprint:
                is_shuffled = all(map(_SAME_TOTAL, _totals(found), first.totals))
                if not (is_shuffled and first.shape):
                    self.changed[route] = value

    def _is_repeat(self, route: Route) -> bool:
        """A list that grows stands for its last item, and any other list for its items in turn."""
        if route[:-1] not in self.lengths:
            return False
        now = self.state.get(route[:-1], self.state.names())
        has_grown = type(now) is list and len(now) > self.lengths[route[:-1]]
        is_last: bool = route[-1] == (False, -1)
        return has_grown != is_last

    def variables(self) -> list[LoopVariable]:
        """Those that changed, and the other arrays."""
        groups: dict[str, list[Route]] = {}
        seen = set()
        for route, (first, shape, _, _) in self.first.items():
            if self._is_repeat(route):
                continue
            later = self.changed.get(route, first)
            is_alone = bool(shape) or values.is_tensor(first) or not _is_number(later)
            if is_alone and (id(first), id(later)) in seen:
                continue
            seen.add((id(first), id(later)))
            groups.setdefault(state.name_of(route, with_indices=is_alone), []).append(route)
        return [*filter(None, map(self._variable, groups, groups.values()))]

    def _variable(self, name: str, routes: list[Route]) -> LoopVariable | None:
        later = [self.changed[route] for route in routes if route in self.changed]
        first, shape, start, _ = self.first[routes[0]]
        latest = later[0] if later else first
        has_autograd = pytorch.is_parameter(first) and pytorch.is_parameter(latest)
        if not any(map(_holds_fractions, later or [first])) or not (later or has_autograd or shape):
            return None  # a counter, a list of rows or a constant
        last_shape = values.shape_of(values.plain(latest))
        now = values.plain(self.state.get(routes[-1], self.state.names()))
        if now is None and len(routes) > 1:
            return None  # a list that is left over from earlier work
        if now is not None and shape != last_shape != values.shape_of(now):
            return None  # an array of past values, which grows in each pass
        first_pass = int(last_shape != shape or values.is_jax(latest))
        shape = last_shape if len(routes) == 1 else (len(routes),)
        is_single = values.is_single(latest)
        return LoopVariable(
            name, (*routes,), shape, start, bool(later), is_single, has_autograd, first_pass
        )


def _is_item(route: Route) -> bool:
    return any(type(key) is int and key >= 0 for _, key in route[1:])


def _totals(found: Any) -> tuple[float, ...]:
    return (found,) if type(found) is float else (found.min(), found.max(), found.sum(dtype=float))


def _is_array(value: Any) -> bool:
    return type(value).__name__ == "ndarray"


def _is_number(value: Any) -> bool:
    return type(values.plain(value)) is float


def _holds_fractions(value: Any) -> bool:
    kind = str(getattr(value, "dtype", type(value).__name__))
    return "int" not in kind and "bool" not in kind


class Surveyor(Watcher):
    def __init__(self, channel: Channel, files: Collection[str]) -> None:
        super().__init__(channel)
        self.files, self.found = files, Surveyed()
        self._clock = 0
        self._closed: list[int] = []
        self._noted: set[int] = set()
        self._running: dict[Entered, Execution] = {}
        self._innermost: dict[int, tuple[Entered, tuple[str, ...]]] = {}
        self._changes: dict[Entered, _Changes] = {}

    def numbered(self, site: Site, span: tuple[int, int, int, int]) -> int:
        self.found.spans[site] = span
        return super().numbered(site, span)

    def _open_all(self) -> None:
        """Each statement is watched once more."""
        while self._closed:
            self.open[self._closed.pop()] = True

    def _record(self, site: Site) -> None:
        self._clock += 1
        self.found.ran.setdefault(site, (self._clock, self.position))
        for execution in self._running.values():
            execution.ran.setdefault(site, self._clock)

    def ran(self, site: int) -> None:
        self.open[site] = False
        self._closed.append(site)
        self._record(self.sites[site])

    def note(self, site: int, value: Any) -> Any:
        if site not in self._noted:
            self._noted.add(site)
            self._record(self.sites[site])
            if summary := values.summary(value):
                self.found.summaries.setdefault(self.sites[site], summary)
                for execution in self._running.values():
                    execution.summaries[self.sites[site]] = summary
                    if summary.kind == "tensor" and math.prod(summary.shape) == 1:
                        execution.graph |= pytorch.patterns(value)
        return value

    def enter(self, site: int, number: int, targets: tuple[str, ...]) -> Entered | None:
        self.open[site] = number < _EXECUTIONS_WATCHED
        if not self.open[site]:
            return None
        self._record(self.sites[site])
        loop = self.entered(site, number)
        execution = Execution(loop.name, next(reversed(self._running.values()), None), self._clock)
        self.found.executions.append(execution)
        if not self._running:
            self._noted.clear()
        self._running[loop], self._innermost[site] = execution, (loop, targets)
        self._open_all()
        return loop

    def top(self, site: int) -> None:
        loop, targets = self._innermost[site]
        execution = self._running.get(loop)
        if execution:
            if loop in self._changes:
                if execution.passes == _PASSES_WATCHED - 1:
                    self._changes[loop].find_histories(execution.passes)
                self._changes[loop].compare()
            else:
                self._changes[loop] = _Changes(loop, self.files, targets)
            execution.passes += 1
        self.open[site] = execution is not None and execution.passes < _PASSES_WATCHED

    def left(self, loop: Entered, is_whole: bool) -> None:
        execution = self._conclude(loop)
        execution.left = self._clock
        self._open_all()
        if not self._running:
            self._noted.clear()

    def _conclude(self, loop: Entered) -> Execution:
        execution = self._running.pop(loop)
        if changes := self._changes.pop(loop, None):
            changes.compare()
            execution.variables = changes.variables()
        return execution

    def result(self) -> Surveyed:
        for loop in list(self._running):
            self._conclude(loop)
        return self.found
