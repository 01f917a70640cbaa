"""An audit of the verdicts on generated problems: each outcome, piece of advice and forecast."""

import contextlib
import io
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.audit import formulas, networks, tables
from benchmarks.audit.oracle import Replay, read_flags
from gdtui.cli.main import main as gdtui
from gdtui.settings.parts import METHODS

PROBLEMS = 1_500


def run(words):
    """What `gdtui run --json` prints, or None if it refuses."""
    out = io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        gdtui(["run", *words, "--json"])
    return json.loads(out.getvalue() or "null")


def draw_flags(random, on_data):
    def sometimes(chance, flag, *values):
        return [flag, str(random.choice(values))] if random.random() < chance else []

    words = ["--method", str(random.choice([*METHODS, "gd", "gd", "gd", "newton", "momentum"]))]
    words += sometimes(0.6, "--alpha", 1e-4, 0.001, 0.01, 0.03, 0.1, 0.1, 0.3, 0.5, 1, 2)
    words += sometimes(0.7, "--steps", 1, 5, 20, 100, 100, 300, 1000)
    words += sometimes(0.35, "--stop", "none", "loss", "gradient")
    words += sometimes(0.5, "--tol", 1e-2, 1e-4, 1e-9)
    words += sometimes(0.15, "--decay", 0.001, 0.01, 0.1, 1)
    words += sometimes(0.2, "--schedule", "exponential", "exponential", "cosine")
    words += sometimes(0.05, "--warmup", 5, 50)
    words += sometimes(0.12, "--line-search", "backtracking", "exact")
    words += sometimes(0.3, "--beta", 0.5, 0.8, 0.99)
    words += sometimes(0.2 * on_data, "--batch", 1, 4, 32)
    words += ["--scale"] if on_data and random.random() < 0.4 else []
    return read_flags(words).flags()


def draw(seed, folder):
    """A problem and a command line that gdtui accepts, with its result."""
    random = np.random.default_rng(seed)
    while True:
        on_data = seed % 3 == 0
        problem = tables.draw(random, folder / f"{seed}.csv") if on_data else formulas.draw(random)
        words = problem.words + draw_flags(random, on_data)
        if result := run(words):
            return problem, words, result


@np.errstate(all="ignore")
def audit(seed, folder):
    """Counts of what was checked, and a line for each thing that was false."""
    problem, words, result = draw(seed, folder)
    replay, counts, faults = Replay(problem, words, result), Counter(runs=1), {}
    counts["not converged"] += result["outcome"] != "converged"
    if untruth := replay.untruth():
        faults["false outcomes"] = untruth
    if fix := result["fix"]:
        counts["advice"] += 1
        penalised = replace(problem, l2=read_flags(fix[1:]).l2) if problem.rows else problem
        then = run(fix)
        if not then or then["outcome"] != "converged" or Replay(penalised, fix, then).untruth():
            faults["failed advice"] = f"{fix[1:]} gives {then and then['verdict']}"
    if forecast := result["steps_to_go"]:
        counts["forecasts"] += 1
        true = replay.steps_to_go(forecast)
        counts["checked forecasts"] += true is not None
        if true is not None and not true / 2 <= forecast <= 2 * true:
            faults["wrong forecasts"] = f"it needs {true:g}"
    counts.update(faults.keys())
    return counts, [f"{seed}: {words}: {result['verdict']} BUT {why}" for why in faults.values()]


def audit_all(seeds):
    totals, faults = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            counts, found = audit(seed, Path(folder))
            totals.update(counts)
            faults += found
    return totals, faults


def main(quick):
    totals, faults = audit_all(range(PROBLEMS // 10 if quick else PROBLEMS))
    print("| what | checked | wrong |\n|---|---|---|")
    print(f"| Outcomes | {totals['runs']:,} | {totals['false outcomes']} |")
    print(f"| Advice, followed | {totals['advice']:,} | {totals['failed advice']} |")
    print(f"| Forecasts | {totals['checked forecasts']:,} | {totals['wrong forecasts']} |")
    more, found = networks.audit_all(range(PROBLEMS // 50 if quick else PROBLEMS // 5), run)
    for what in ("Networks' verdicts", "Networks' advice, followed", "Claims of overfitting"):
        print(f"| {what} | {more[what]:,} | {more[what, 'wrong']} |")
    print(f"\n{totals['not converged']:,} runs did not converge.", end=" ")
    print(f"{totals['forecasts']:,} of them had a forecast.\n")
    print(*faults, *found, sep="\n")
