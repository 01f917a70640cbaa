"""The step and α keys with a million rows, and at step 100,000, against the same keys on bowl."""

import re
import shlex
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.sides import new_learner
from benchmarks.tables import ms, print_table, times
from benchmarks.terminal import GDTUI, Terminal
from benchmarks.yardstick import press, steps_from

FAR = "--stop none --steps 200000 --step 100000"
# Each rate is new, so that no run is found in a cache.
RATES = ["0.0009", "0.0008", "0.0007", "0.0006", "0.0005"]


def write_table(path: Path, rows: int, features: int) -> None:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    y = x @ np.linspace(1, 3, features) + random.normal(size=rows)
    header = ",".join([*(f"x{index}" for index in range(features)), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.6g", ",", header=header, comments="")


def measure(arguments: str) -> tuple[float, ...]:
    """Seconds to a step, to a new α being named, and to that α's finished picture."""
    with new_learner([GDTUI, "lab", *shlex.split(arguments), "--alpha", "0.001"]) as terminal:
        terminal.settle(r"(?s)\bstep \d.*q quit", timeout=60, quiet=0.4)
        step, _ = press(terminal, steps_from(terminal.step), quiet=0.04)
        rates = [lower_to(rate, terminal) for rate in RATES]
    return step / 1e3, *map(median, zip(*rates, strict=True))


def lower_to(rate: str, terminal: Terminal) -> tuple[float, float]:
    finished = rf"(?s)α {rate}\b.*\bstep {terminal.step}\b.*q quit"
    terminal.send("-")
    chunks = terminal.listen(60, quiet=0.3)
    shown = [(terminal.show([chunk]), terminal.text) for chunk in chunks]
    named, drawn = (
        next(at for at, text in shown if at and re.search(pattern, text))
        for pattern in (f"α {rate}", finished)
    )
    return named - terminal.sent_at, drawn - terminal.sent_at


def main(quick: bool) -> None:
    count = 10_000 if quick else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        cases = {"`bowl`": "bowl"}
        for features in (1, 5):
            write_table(path := Path(folder, f"{features}.csv"), count, features)
            cases[f"{count:,} rows × {features}"] = shlex.quote(str(path))
        for problem in ("bowl", "two-weights", "rosenbrock"):
            cases[f"`{problem}` at step 100,000"] = f"{problem} {FAR}"
        rounds = [[measure(case) for case in cases.values()] for _ in range(1 if quick else 3)]
    costs = [[*map(median, zip(*own, strict=True))] for own in zip(*rounds, strict=True)]
    (step, rate, _), header = costs[0], ["problem", "step key", "α key", "its finished picture"]
    rows = [
        [name, *(f"{ms(a)}, {times(a / b)}" for a, b in zip(own, (step, rate, rate), strict=True))]
        for name, own in zip(cases, costs, strict=True)
    ]
    print_table(header, rows)
