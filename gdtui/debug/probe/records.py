"""The plain data that passes between gdtui and the probe.

A tick is the probe's own clock: it orders events, and is the same in a run and its replay.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

# A site of an update, and which of the values that pass through it in each step.
Slot = tuple[int, int]
# A site that computes a number, and whether it is read after the update or before it.
Gauge = tuple[int, bool]


class Site(NamedTuple):
    """A place in the source. Sites inside PyTorch have only the line that called them."""

    kind: str
    file: str
    span: tuple[int, int, int, int]  # first line and column, last line and column

    @property
    def line(self) -> int:
        return self.span[0]

    def holds(self, other: Site) -> bool:
        return self.file == other.file and self.line <= other.line <= self.span[2]


class Edit(NamedTuple):
    """New lines for the lines `first` to `last` of a file. With last = first - 1, it inserts."""

    file: str
    first: int
    last: int
    lines: tuple[str, ...]


class Excerpt(NamedTuple):
    """Up to 64 entries of a number or an array."""

    shape: tuple[int, ...]
    values: list[float]


class Move(NamedTuple):
    """One value passing through one update."""

    shape: tuple[int, ...]
    old: list[float]
    delta: list[float]


class RecordedStep(NamedTuple):
    number: int
    tick: int
    moves: list[Move]


@dataclass
class Loop:
    """One execution of a loop statement."""

    site: int
    serial: int
    parent: Loop | None
    entered: int
    left: int | None = None
    planned: int | None = None  # the length of what a `for` goes through
    exit: int | None = None  # the break, return or `while` test that ended it


@dataclass
class Chain:
    """Calls of one update in which each result comes back as the next old value.

    `link` is "chain"; "truncated" if fractions are lost on the way back; "stuck" if the same old
    value comes every time; or "once" if the update was not repeated.
    """

    site: int
    link: str
    first_call: int
    period: int
    loop: Loop | None  # the innermost loop that holds all of it
    count: int = 0
    steps: list[RecordedStep] = field(default_factory=list)  # thinned, but with the last


@dataclass
class RecordedUpdate:
    """All that was seen at one site of the form `p ± step`."""

    chains: list[Chain] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # the index or name of each call, in order
    grown: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # a shape, and what it became
    single: bool = False  # 32-bit floats


class Backward(NamedTuple):
    """One call of PyTorch's backward(), with an entry for each tensor that it reached."""

    site: int
    tick: int
    loop: Loop | None
    values: list[list[float]]
    leftover: list[bool]  # whether its .grad was already non-zero
    reached: list[bool]  # whether it is non-zero afterwards


@dataclass
class Crash:
    kind: str
    text: str
    file: str | None
    line: int | None
    module: str | None = None  # the one that is missing


@dataclass
class Recording:
    sites: list[Site] = field(default_factory=list)
    updates: dict[int, RecordedUpdate] = field(default_factory=dict)
    series: dict[int, list[tuple[int, float]]] = field(default_factory=dict)  # (tick, number)
    arrays: dict[int, Excerpt] = field(default_factory=dict)  # the first that a site computed
    operands: dict[int, list[tuple[Excerpt, Excerpt]]] = field(default_factory=dict)
    ran: dict[int, tuple[int, int]] = field(default_factory=dict)  # first and last tick
    events: dict[str, dict[int, int]] = field(default_factory=dict)  # kind: site: first tick
    exited: dict[int, Loop] = field(default_factory=dict)  # the first of each that was cut short
    backwards: list[Backward] = field(default_factory=list)
    snapshots: dict[int, int] = field(default_factory=dict)  # channel: tick
    crash: Crash | None = None
    stopped_at: tuple[str, int] | None = None
    timed_out: bool = False
    seconds: float = 0.0  # processor time inside loops


@dataclass
class ReplayPlan:
    """What a replay does differently. With the defaults, it repeats the run."""

    seconds: float
    chains: dict[int, tuple[int, int]] = field(default_factory=dict)  # site: first call, period
    loop: int | None = None  # the replay ends with the loop of this serial number…
    until: int | None = None  # …or later, when this site has given a number
    steps: int | None = None
    # Changes to the updates.
    scale: dict[Slot, float] = field(default_factory=dict)
    matrix: list[list[float]] | None = None  # multiplies the whole step
    difference: frozenset[Slot] = frozenset()  # these steps lose what the step before had
    jitter: float = 0.0  # random numbers of this size join the first step
    # Changes to the rest of the program.
    keep_going: bool = False
    align: frozenset[int] = frozenset()
    relabel: dict[float, float] = field(default_factory=dict)
    relabel_at: frozenset[tuple[int, int]] = frozenset()  # an operator, and 0 or 1 for its side
    guard: str | None = None  # "clip" or "shift"
    divisors_at: frozenset[int] = frozenset()  # these divisions are kept from dividing by 0
    unshuffle: bool = False
    floats_at: frozenset[int] = frozenset()
    standardise_at: frozenset[int] = frozenset()
    clear_gradients: bool = False
    force_step: bool = False
    # Pause at this step, and answer queries.
    hold: int | None = None

    @property
    def wall_seconds(self) -> int:
        """`seconds` is processor time. This ends a replay that only waits."""
        return int(4 * self.seconds) + 10


@dataclass
class Query:
    """Hold the parameters at each offset from where the replay paused, and read the program."""

    offsets: list[dict[Slot, list[float]]]
    gauges: list[Gauge]
    repeats: int = 1
    patience: int = 1  # the most steps to wait for the gauges
    isolated: bool = True  # each in a process of its own, from the very same state


class Reading(NamedTuple):
    steps: list[list[float]]  # the one at the pause, then each repeat
    gauges: dict[Gauge, float]
    point: tuple[float, ...] = ()  # where they really stayed, since clipping can move them
    waited: int = 0  # steps


@dataclass
class ProbeJob:
    path: str
    source: str | None  # a notebook's cells; a script is read from its file
    arguments: list[str]
    channels: list[int]  # a descriptor for each snapshot
