"""The plain data that passes between gdtui and the probe.

A position is the first line of a top-level statement of the main file. Numbers travel as bytes, in
double precision.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

# From a frame to a number or an array: a name, and then (is_attribute, key) for each step.
# The keys LATEST stand for the last row or column that has been filled in a table of past values.
Route = tuple[Any, ...]
LATEST = (("latest", 0), ("latest", -1))


class Edit(NamedTuple):
    """New lines for the lines `first` to `last` of a file. With last = first - 1, it inserts."""

    file: str
    first: int
    last: int
    lines: tuple[str, ...]


class Text(NamedTuple):
    """A file, perhaps edited. Each line has its number in the real file, negated if it is new."""

    lines: tuple[str, ...]
    origins: tuple[int, ...]
    edited: bool = False


class Site(NamedTuple):
    """A piece of the source, named so that an edit elsewhere does not rename it."""

    file: str
    origin: int
    role: str  # "loop", "exit", "value" (of a statement), "difference" or "part"
    ordinal: int


class Gauge(NamedTuple):
    """A number that may be the loss: one that the program computes, or a sum over a difference."""

    site: Site
    measure: str = "itself"  # or a key of gauges.MEASURES, or "called"
    function: str = ""  # the learner's function to call with the parameters


class ValueSummary(NamedTuple):
    """What an expression first gave."""

    kind: str  # "number", "list", "array", "frame", "tensor" or "object"
    shape: tuple[int, ...]
    low: float
    high: float
    is_integer: bool  # by its type
    is_whole: bool  # by its values
    has_nan: bool
    sizes: tuple[float, float]  # the least spread and the greatest size of a column that varies


class LoopVariable(NamedTuple):
    """An array, or like-named numbers such as each `.data` in a list of objects."""

    name: str
    routes: tuple[Route, ...]
    shape: tuple[int, ...]
    start: float  # a fingerprint of its first value
    changes: bool
    is_single: bool  # 32-bit floats
    has_autograd: bool
    # The pass from which it can be held: it may first change its shape, or need compiled code.
    first_pass: int


class LoopRun(NamedTuple):
    """Names one execution of a loop: the how-manieth within a top-level statement."""

    site: Site
    position: int
    number: int


@dataclass
class Execution:
    """What a survey saw of one execution of a loop."""

    name: LoopRun
    parent: Execution | None
    entered: int  # on the survey's clock
    left: int | None = None
    passes: int = 0  # at most as many as are watched
    variables: list[LoopVariable] = field(default_factory=list)
    ran: dict[Site, int] = field(default_factory=dict)  # when each first ran in it
    summaries: dict[Site, ValueSummary] = field(default_factory=dict)  # in an outermost one
    graph: set[str] = field(default_factory=set)  # what pytorch.py saw in a loss's graph


@dataclass
class Crash:
    kind: str
    text: str
    module: str | None = None  # the one that is missing


@dataclass
class Ending:
    """How the real run or a replay ended."""

    position: int = 0
    crash: Crash | None = None
    timed_out: bool = False
    stack: list[tuple[str, int]] = field(default_factory=list)  # then, outermost first
    refusals: list[str] = field(default_factory=list)
    seconds: float = 0.0
    failure: str | None = None  # what sys.exit was given, unless that means success


# The real run


@dataclass
class ProbeJob:
    path: str
    arguments: list[str]  # with the program's name as it was typed
    cells: list[str] | None
    snapshots: int  # the socket through which they are handed over
    tracebacks: int  # a socket for those of faulthandler
    scratch: str


@dataclass
class Started:
    python: list[str] | None  # a notebook's lines as Python
    skipped: list[int]  # the magics that nothing could run
    is_real: bool = False  # whether it comes from the probe


@dataclass
class Report:
    ending: Ending
    modules: list[str]  # the learner's own files that were imported
    libraries: list[str]
    answers: list[str]  # to input()


# Replays


@dataclass
class Parse:
    """Asks for the syntax tree of each text. The program does not run."""


@dataclass
class Survey:
    """Asks for the loops, and for what each expression first gives."""


@dataclass
class Surveyed:
    executions: list[Execution] = field(default_factory=list)
    spans: dict[Site, tuple[int, int, int, int]] = field(default_factory=dict)
    ran: dict[Site, tuple[int, int]] = field(default_factory=dict)  # first: clock and position
    summaries: dict[Site, ValueSummary] = field(default_factory=dict)


@dataclass
class Target:
    """A descent, as a replay finds it again."""

    loop: LoopRun
    inner: list[Site]  # the loops within it that each make whole steps
    variables: list[LoopVariable]
    gauges: list[Gauge]
    # Each pass uses what the pass before it computed, so a reading must first run one more.
    has_lag: bool = False
    may_adapt: bool = False  # Its steps may then have one size, whatever the slope is.
    has_many_rates: bool = False  # one for each entry of an array
    has_signs: bool = False  # as the slope of an L1 penalty does

    @property
    def first_pass(self) -> int:
        return max(each.first_pass for each in self.variables)


@dataclass
class Follow:
    """Asks for the course of each execution of the target's loop."""

    target: Target
    entries: list[tuple[int, int]]  # a variable and an index in it


@dataclass
class Followed:
    number: int
    steps: int = 0
    is_whole: bool = False  # whether the loop came to its own end
    moves: list[tuple[int, bytes, bytes]] = field(default_factory=list)  # step, before, after
    # The step, the mean since the sample before, and the last value.
    series: dict[Gauge, list[tuple[int, float, float]]] = field(default_factory=dict)
    end: list[bytes] = field(default_factory=list)


@dataclass
class Query:
    """Sets the variables at the start of the loop, and reads one pass of it."""

    point: dict[int, bytes]
    held: list[int]  # These are put back after each statement, and their steps are added up.
    entries: list[tuple[int, int]] | None = None  # the steps that are wanted, if not all
    nudge: tuple[int, int, float] | None = None  # a variable, an index and an amount
    short: bool = True  # It ends after one step of an inner loop.
    until: Site | None = None  # It goes on, or leaves the loop, until this has given a number.
    after_loop: bool = False


@dataclass
class Reading:
    steps: list[bytes]  # for each pass
    gauges: dict[Gauge, float]  # summed over the last pass
    counts: dict[Gauge, int] = field(default_factory=dict)  # of the terms in each sum


@dataclass
class Hold:
    """Pauses at the start of the target's loop, sends its variables, and answers queries."""

    target: Target
    seconds: float  # for each query


@dataclass
class ReplayPlan:
    task: Parse | Survey | Follow | Hold
    texts: dict[str, Text]
    seconds: float  # of processor time
    report: Report
