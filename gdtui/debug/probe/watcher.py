"""What the three kinds of replay share: the hooks that rewritten code calls."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Collection
from types import FrameType
from typing import Any, NoReturn

from . import gauges, values
from .channel import Channel
from .records import Ending, Gauge, LoopRun, Site, Target


class Leave(BaseException):
    """Ends one execution of a loop, so that the code after it runs."""


class Entered:
    """One execution of a loop."""

    def __init__(self, watcher: Watcher, name: LoopRun, frame: FrameType) -> None:
        self.watcher, self.name, self.frame = watcher, name, frame

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        is_left = isinstance(error, Leave) and error.args[0] is self
        self.watcher.left(self, is_whole=error is None)
        return is_left


class _Unwatched:
    """Stands round a loop that is of no interest. Both methods are in C."""

    __enter__ = tuple
    __exit__ = "".format


UNWATCHED = _Unwatched()


class Watcher:
    wanted: Collection[Site] | None = None
    holds = False  # whether `settle` is called after each statement of a loop

    standardised = staticmethod(values.standardised)  # for an edit to call

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.sites: list[Site] = []
        self.open: list[bool] = []  # for each site, whether its hook is called
        self.position = 0
        self._entries: Counter[int] = Counter()

    def numbered(self, site: Site, span: tuple[int, int, int, int]) -> int:
        self.sites.append(site)
        self.open.append(True)
        return len(self.sites) - 1

    def begin(self, position: int) -> None:
        """A top-level statement is about to run."""
        self.position = position
        self._entries.clear()

    def loop(self, site: int, targets: tuple[str, ...]) -> Any:
        number = self._entries[site]
        self._entries[site] = number + 1
        return self.enter(site, number, targets) or UNWATCHED

    def entered(self, site: int, number: int) -> Entered:
        name = LoopRun(self.sites[site], self.position, number)
        return Entered(self, name, sys._getframe(3))

    def enter(self, site: int, number: int, targets: tuple[str, ...]) -> Entered | None:
        raise NotImplementedError

    def left(self, loop: Entered, is_whole: bool) -> None:
        raise NotImplementedError

    def result(self) -> Any:
        return None

    def finish(self, ending: Ending) -> NoReturn:
        self.channel.send((ending, self.result()))
        os._exit(0)


class TargetWatcher(Watcher):
    """Watches one descent, and adds up its gauges."""

    def __init__(self, channel: Channel, target: Target) -> None:
        super().__init__(channel)
        self.target = target
        self.wanted = {target.loop.site, *target.inner, *(gauge.site for gauge in target.gauges)}
        self.is_on, self.measures = False, True
        self._gauges: list[list[Gauge]] = []

    def numbered(self, site: Site, span: tuple[int, int, int, int]) -> int:
        self._gauges.append([gauge for gauge in self.target.gauges if gauge.site == site])
        return super().numbered(site, span)

    def add(self, gauge: Gauge, number: float) -> None:
        raise NotImplementedError

    def note(self, site: int, value: Any) -> Any:
        number = values.number(value) if self.is_on else None
        if number is not None:
            self.add(self._gauges[site][0], number)
        return value

    def sides(self, site: int, left: Any, right: Any) -> tuple[Any, Any]:
        for gauge in self._gauges[site] if self.is_on and self.measures else ():
            number = gauges.measured(gauge.measure, left, right)
            if number is not None:
                self.add(gauge, number)
        return left, right

    def minus(self, site: int, left: Any, right: Any) -> Any:
        self.sides(site, left, right)
        return left - right

    def subtrahend(self, site: int, left: Any, right: Any) -> Any:
        return self.sides(site, left, right)[1]

    def margin(self, site: int, value: Any) -> Any:
        return self.sides(site, value, 1.0)[0]
