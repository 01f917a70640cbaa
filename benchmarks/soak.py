"""Memory over ten minutes of play."""

import time

from benchmarks.sides import new_learner
from benchmarks.tables import print_table
from benchmarks.terminal import GDTUI

ENDLESS = [GDTUI, "lab", "rosenbrock", "--stop", "none", "--steps", "1000000"]
SAMPLES = 5


def main(quick: bool) -> None:
    with new_learner(ENDLESS) as terminal:
        terminal.settle(r"\bstep 0\b", quiet=0.4)
        terminal.send(" ")
        rows = []
        for _ in range(SAMPLES):
            chunks = terminal.listen((20 if quick else 600) / SAMPLES)
            minutes = (time.perf_counter() - terminal.sent_at) / 60
            terminal.stream.feed(b"".join(chunk for _, chunk in chunks))
            rows.append([f"{minutes:.1f}", f"{terminal.step:,}", f"{terminal.memory_mb():.1f} MB"])
    print_table(["minutes of play", "step", "memory"], rows)
