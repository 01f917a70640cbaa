"""The largest class, all playing on two cores, that has 95% of its keys answered in time."""

import os
import random
import re
import selectors
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle
from math import inf
from statistics import mean

import psutil

from benchmarks.sides import FIRST_SCREEN, new_learner, sides
from benchmarks.tables import ms, print_table, times
from benchmarks.terminal import Chunks, Terminal

IN_TIME = 0.1
SECONDS = 6
# Each learner presses + and - in turn, about once a second.
KEYS = 4
LEAVE_FREE = 1 << 30
READOUT = re.compile(r"(?:descent|step \d+)  α (\S+) ")

Cue = tuple[float, Terminal, str]


@dataclass(frozen=True)
class Trial:
    learners: int
    slow_key: float
    steps_a_second: float


def perform(cues: list[Cue], terminals: list[Terminal]) -> dict[Terminal, Chunks]:
    """Sends each key on cue, and records the output until all is quiet."""
    heard: dict[Terminal, Chunks] = {terminal: [] for terminal in terminals}
    cues = sorted(cues, key=lambda cue: -cue[0])
    deadline = cues[0][0] + 60
    with selectors.DefaultSelector() as selector:
        for terminal in terminals:
            selector.register(terminal, selectors.EVENT_READ, terminal)
        while time.perf_counter() < deadline:
            while cues and cues[-1][0] <= time.perf_counter():
                _, terminal, key = cues.pop()
                terminal.send(key)
            ready = selector.select(cues[-1][0] - time.perf_counter() if cues else 0.5)
            if not (ready or cues):
                return heard
            for entry, _ in ready:
                if not (chunk := entry.data.read()):
                    raise RuntimeError(f"A copy ended:\n{entry.data.output[-2000:].decode()}")
                heard[entry.data].append((time.perf_counter(), chunk))
    raise RuntimeError("The class never fell quiet.")


def rate_changes(terminal: Terminal, chunks: Chunks) -> Iterator[float]:
    """When the α on screen left 0.001, or came back to it."""
    row = next(y for y, line in enumerate(terminal.text.split("\n")) if READOUT.search(line))
    raised = False
    for arrived_at, chunk in chunks:
        terminal.stream.feed(chunk)
        cells = terminal.screen.buffer[row]
        rate = READOUT.search("".join(cells[x].data for x in range(terminal.screen.columns)))
        if rate and raised == (rate[1] == "0.001"):
            raised = not raised
            yield arrived_at


def trial(terminals: list[Terminal]) -> Trial:
    dice, now = random.Random(len(terminals)), time.perf_counter()
    cues: list[Cue] = []
    pressed = {}
    for terminal in terminals:
        begin = now + dice.random()
        pressed[terminal] = [begin + 1 + key + dice.random() / 2 for key in range(KEYS)]
        cues += [(begin, terminal, " "), (begin + SECONDS, terminal, " ")]
        cues += [(at, terminal, key) for at, key in zip(pressed[terminal], cycle("+-"))]
    waits: list[float] = []
    for terminal, chunks in perform(cues, terminals).items():
        shown = [*rate_changes(terminal, chunks), *[inf] * KEYS]
        waits += [seen - at for at, seen in zip(pressed[terminal], shown, strict=False)]
    pace = mean(terminal.step for terminal in terminals) / SECONDS
    rewinds = [(time.perf_counter(), terminal, "r") for terminal in terminals]
    for terminal, chunks in perform(rewinds, terminals).items():
        terminal.stream.feed(b"".join(chunk for _, chunk in chunks))
    return Trial(len(terminals), sorted(waits)[-1 - len(waits) // 20], pace)


def largest_class(command: list[str], most: int) -> tuple[Trial, Trial | None]:
    """The largest class that passed and the smallest that failed, within about a tenth."""
    passed, failed = Trial(0, 0, 0), None
    with ExitStack() as stack:
        terminals: list[Terminal] = []
        size = 8
        while size > passed.learners * 1.05:
            while len(terminals) < size and psutil.virtual_memory().available > LEAVE_FREE:
                terminals.append(stack.enter_context(new_learner(command)))
                terminals[-1].settle(FIRST_SCREEN)
            perform([(time.perf_counter() + 0.5, terminals[-1], "r")], terminals)
            most = min(most, len(terminals)) if len(terminals) < size else most
            result = trial(terminals[:size])
            print(f"  {result}", file=sys.stderr)
            passed, failed = (result, failed) if result.slow_key <= IN_TIME else (passed, result)
            size = (passed.learners + failed.learners) // 2 if failed else min(2 * size, most)
    return passed, failed


@contextmanager
def two_cores() -> Iterator[None]:
    if sys.platform != "linux":
        sys.exit("Only on Linux can the class be kept to two cores.")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def main(quick: bool) -> None:
    with two_cores():
        results = [largest_class(side, 8 if quick else 256) for side in sides().values()]
    rows = [
        [
            name,
            passed.learners,
            times(passed.learners / max(results[0][0].learners, 1)),
            ms(passed.slow_key),
            f"{passed.steps_a_second:.1f}",
            failed.learners if failed else "no larger class was tried",
        ]
        for name, (passed, failed) in zip(sides(), results, strict=True)
    ]
    print_table(
        ["", "learners", "÷ baseline", "95% of keys in", "steps a second", "failed at"], rows
    )
