"""A replay that is paused at the start of a descent, and reads its first pass from any point."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdtui.debug.evidence.version import Version
from gdtui.debug.probe.records import Gauge, Hold, Query, Reading, Site, Target
from gdtui.debug.session import Replay

Array = NDArray[np.float64]
Point = Mapping[int, Array]  # flat values, by the number of the variable
Entry = tuple[int, int]  # a variable, and an index in it
_SECONDS_A_READING = 3.0


class Span(NamedTuple):
    """How much of the loop one reading covers."""

    short: bool = True  # one step of the inner loop, and not a whole pass of the outer
    until: Site | None = None
    after_loop: bool = False


class Read(NamedTuple):
    steps: Array  # NaN if the reading failed
    gauges: dict[Gauge, float]
    counts: dict[Gauge, int]

    def mean(self, gauge: Gauge) -> float:
        return self.gauges.get(gauge, np.nan) / self.counts.get(gauge, 1)


@dataclass
class Held:
    replay: Replay
    start: dict[int, Array]  # empty if the loop was not reached

    def ask(self, queries: Sequence[Query]) -> list[Reading]:
        if not self.start:
            return [Reading([], {}) for _ in queries]
        if queries:
            self.replay.send(list(queries))
        return [self.replay.receive() or Reading([], {}) for _ in queries]

    def query(
        self,
        point: Point,
        held: Sequence[int],
        span: Span,
        entries: Sequence[Entry] | None = None,
    ) -> Query:
        data = {number: values.tobytes() for number, values in point.items()}
        wanted = None if entries is None else list(entries)
        return Query(data, list(held), wanted, None, span.short, span.until, span.after_loop)

    def read(self, queries: Sequence[Query]) -> list[Read]:
        whole = sum(map(len, self.start.values()))
        found = []
        for query, reading in zip(queries, self.ask(queries), strict=True):
            size = max(whole, 1) if query.entries is None else len(query.entries)
            is_complete = bool(reading.steps) and len(reading.steps[-1]) == 8 * size
            steps = np.frombuffer(reading.steps[-1]) if is_complete else np.full(size, np.nan)
            found.append(Read(steps, reading.gauges, reading.counts))
        return found

    def read_at(
        self, points: Sequence[Point], span: Span, entries: Sequence[Entry] | None = ((0, 0),)
    ) -> list[Read]:
        """With every variable held."""
        return self.read([self.query(point, list(self.start), span, entries) for point in points])

    def split(self, steps: Array) -> dict[int, Array]:
        """The steps of all variables, by variable."""
        ends = np.cumsum([len(values) for values in self.start.values()])
        return dict(enumerate(np.split(steps, ends[:-1])))


@contextmanager
def hold(version: Version, target: Target, is_brief: bool = False) -> Iterator[Held]:
    """`is_brief` is for an edit that is a mere guess, and may make a loop endless."""
    seconds = _SECONDS_A_READING / (3 if is_brief else 1)
    with version.replay(Hold(target, seconds), target.loop.position) as replay:
        yield Held(replay, dict(enumerate(map(np.frombuffer, replay.receive() or []))))
