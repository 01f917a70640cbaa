"""Data files: whole gdtui processes beside pandas and scikit-learn, one thread each.

python -m benchmarks.data [--rounds N]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

GDTUI = Path(sys.executable).with_name("gdtui")
THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
ALPHA = 0.001

# pandas imports pyarrow if it can, which would only make the baseline slower and larger.
READ = """
import json, sys
sys.modules["pyarrow"] = None
import numpy as np, pandas as pd
del sys.modules["pyarrow"]
table = pd.read_csv(sys.argv[1], **json.loads(sys.argv[2]))
"""
TIDY = 'table = table.select_dtypes("number").dropna()\n'
ONE_HOT = "table = pd.get_dummies(table.iloc[:, :-1], drop_first=True).join(table.iloc[:, -1])\n"
DESCEND = f"""
X = np.column_stack([np.ones(len(table)), table.iloc[:, :-1].to_numpy()])
y = table.iloc[:, -1].to_numpy()
m, w = len(y), np.zeros(X.shape[1])
for _ in range(1000):
    w -= {ALPHA} * 2 / m * (X.T @ (X @ w - y))
print(json.dumps({{"params": list(w)}}))
"""
SOLVE = """
from sklearn.linear_model import LinearRegression
fit = LinearRegression().fit(table.iloc[:, :-1], table.iloc[:, -1])
print(json.dumps({"params": [fit.intercept_, *fit.coef_]}))
"""

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    params: list[float]


def write_tables(folder: Path) -> None:
    import numpy as np

    random = np.random.default_rng(0)

    def lines(rows: int, features: int, form: str = "%.6g", spread: float = 1) -> list[str]:
        x = spread * random.normal(size=(rows, features))
        y = x @ np.linspace(1, 3, features) + random.normal(size=rows)
        template = ",".join([form] * (features + 1))
        header = ",".join([*(f"x{index}" for index in range(features)), "y"])
        return [header, *(template % tuple(row) for row in np.column_stack([x, y]).tolist())]

    big = lines(1_000_000, 5)
    gaps = [line[line.index(",") :] if row % 97 == 1 else line for row, line in enumerate(big)]
    regions = random.choice(["northeast", "northwest", "southeast", "southwest"], len(big) - 1)
    answers = random.choice(["yes", "no"], len(big) - 1)
    labelled = ["region,smoker", *map(",".join, zip(regions, answers, strict=True))]
    tables = {
        "big": big,
        "tenth": big[:100_001],
        "small": big[:401],
        "wide": lines(10_000, 500),
        "whole": lines(1_000_000, 5, "%d", spread=100),
        "names": [f"name {row},{line}" for row, line in enumerate(big)],
        "text": [
            f"{line.rpartition(',')[0]},{words},{line.rpartition(',')[2]}"
            for words, line in zip(labelled, big, strict=True)
        ],
        "commas": [line.replace(",", ";").replace(".", ",") for line in big],
        "gaps": gaps,
    }
    for name, table in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(table) + "\n")


def measure(command: Command) -> Cost:
    environment = os.environ | dict.fromkeys(THREADS, "1")
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - began, megabytes, json.loads(printed)["params"])


def side_by_side(commands: Sequence[Command], rounds: int) -> list[Cost]:
    """The median cost of each command, over alternating rounds."""
    costs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in own),
            statistics.median(cost.megabytes for cost in own),
            own[0].params,
        )
        for own in zip(*costs, strict=True)
    ]


def descent(file: Path, steps: int) -> Command:
    settings = f"--alpha {ALPHA} --steps {steps} --stop none --json"
    return [GDTUI, "run", file, *settings.split()]


def least_squares(file: Path, script: str = SOLVE, **options: str) -> list[Command]:
    return [
        [GDTUI, "run", file, "--method", "lstsq", "--json"],
        [sys.executable, "-c", READ + script, file, json.dumps(options)],
    ]


def compare(folder: Path, rounds: int) -> None:
    big, untidy = folder / "big.csv", TIDY + SOLVE
    loop: Command = [sys.executable, "-c", READ + DESCEND, big, "{}"]
    cases = [
        ("1,000 steps, 1,000,000 × 5", "4×, in 1.1× the memory", [descent(big, 1000), loop]),
        ("least squares, 1,000,000 × 5", "1.5×", least_squares(big)),
        ("least squares, 400 × 5", "3×", least_squares(folder / "small.csv")),
        ("the same, 10,000 × 500", "", least_squares(folder / "wide.csv")),
        ("1,000,000 × 5, whole numbers", "", least_squares(folder / "whole.csv")),
        (
            "with two text columns",
            "2×, in less memory",
            least_squares(folder / "text.csv", ONE_HOT + SOLVE),
        ),
        ("with a column of names", "", least_squares(folder / "names.csv", untidy)),
        ("with 1% of rows incomplete", "", least_squares(folder / "gaps.csv", untidy)),
        ("with decimal commas", "", least_squares(folder / "commas.csv", sep=";", decimal=",")),
    ]
    print("| work | gdtui | baseline | faster by | memory | must reach |\n|" + "---|" * 6)
    for work, target, commands in cases:
        ours, theirs = side_by_side(commands, rounds)
        if max(abs(a - b) for a, b in zip(ours.params, theirs.params, strict=True)) > 1e-8:
            sys.exit(f"The answers differ for {work}.")
        print(
            f"| {work} | {shown(ours)} | {shown(theirs)} | {theirs.seconds / ours.seconds:.1f}× "
            f"| {ours.megabytes / theirs.megabytes:.2f}× | {target} |",
            flush=True,
        )


def grow(folder: Path, rounds: int) -> None:
    big, tenth = folder / "big.csv", folder / "tenth.csv"
    cases = {
        "100,000 → 1,000,000 rows": [descent(tenth, 1000), descent(big, 1000)],
        "100,000 → 1,000,000 steps": [descent(tenth, 100_000), descent(tenth, 1_000_000)],
    }
    print("\n| ten times the work | before | after | time | memory |\n|" + "---|" * 5)
    for work, commands in cases.items():
        less, more = side_by_side(commands, rounds)
        print(
            f"| {work} | {shown(less)} | {shown(more)} | {more.seconds / less.seconds:.1f}× "
            f"| {more.megabytes / less.megabytes:.1f}× |"
        )


def shown(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as elsewhere:
            elsewhere.submit(write_tables, folder).result()
        compare(folder, rounds)
        grow(folder, rounds)


if __name__ == "__main__":
    main()
