"""gdtui beside the baseline: the same lessons, terminal and keys, in alternating rounds."""

import time
from statistics import median

from benchmarks.sides import FIRST_SCREEN, new_learner, sides
from benchmarks.tables import print_table, times
from benchmarks.terminal import Terminal

STEPS = 30
BURST = 60
RATES = [("+", r"α (?!0\.001\b)\d"), ("-", r"α 0\.001\b")] * 3


def press(terminal: Terminal, keys: list[tuple[str, str]], quiet: float) -> tuple[float, float]:
    """Median milliseconds and mean bytes for each (key, pattern that shows it was handled)."""
    before = len(terminal.output)
    seconds = []
    for key, pattern in keys:
        terminal.send(key)
        seconds.append(terminal.settle(pattern, quiet=quiet))
    return median(seconds) * 1e3, (len(terminal.output) - before) / len(keys)


def steps_from(step: int) -> list[tuple[str, str]]:
    return [("n", rf"\bstep {step + k}\b") for k in range(1, STEPS + 1)]


def measure(command: list[str]) -> dict[str, float]:
    cost = {}
    with new_learner(command) as t:
        cost["start to the first full screen, ms"] = t.settle(FIRST_SCREEN, quiet=0.4) * 1e3
        cost["step key, ms"], cost["step key, bytes"] = press(t, steps_from(0), quiet=0.08)
        cost["α key, ms"], cost["α key, bytes"] = press(t, RATES, quiet=0.15)

        first, cpu, sent = t.step, t.cpu_seconds(), len(t.output)
        t.send(" ")
        chunks = t.listen(3)
        t.send(" ")
        t.show(chunks + t.listen(0.4))
        played = t.step - first
        if not 15 <= played <= 35:
            raise RuntimeError(f"3 s of play showed {played} steps, not about 30")
        cost["play, CPU ms a step"] = (t.cpu_seconds() - cpu) / played * 1e3
        cost["play, bytes a step"] = (len(t.output) - sent) / played

        cpu, sent = t.cpu_seconds(), len(t.output)
        t.on_progress(1.5)
        cost["idle, CPU ms"] = (t.cpu_seconds() - cpu) * 1e3
        cost["idle, bytes"] = len(t.output) - sent

        burst = [("n" * BURST, rf"\bstep {t.step + BURST}\b")]
        cost[f"{BURST} keys at once, ms"], _ = press(t, burst, quiet=0.2)
        turns = [(key, f"lesson {k}/3") for key, k in zip("]][[", (2, 3, 2, 1), strict=True)]
        cost["next lesson, ms"], cost["next lesson, bytes"] = press(t, turns, quiet=0.3)
        cost["memory, MB"] = t.memory_mb()

        t.send("q")
        t.listen(10)
        cost["quit, ms"] = (time.perf_counter() - t.sent_at) * 1e3
    with new_learner(command) as t:
        t.send("n")
        cost["start to the first key answered, ms"] = t.settle(r"\bstep 1\b", quiet=0.4) * 1e3
    return cost


def main(quick: bool) -> None:
    rounds = [[measure(side) for side in sides().values()] for _ in range(1 if quick else 5)]
    rows = []
    for figure in rounds[0][0]:
        theirs, ours = (median(cost[figure] for cost in side) for side in zip(*rounds, strict=True))
        rows.append(
            [figure, f"{theirs:,.1f}", f"{ours:,.1f}", times(theirs / ours) if ours else ""]
        )
    print_table(["figure", *sides(), "better by"], rows)
