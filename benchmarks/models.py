"""Networks beside PyTorch; convex fits and a default fit beside pandas and scikit-learn.

Everything runs on one thread. If PyTorch is in another environment, set GDTUI_TORCH_PYTHON to
that environment's python.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.tables import print_table, times
from benchmarks.terminal import GDTUI

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
TORCH_PYTHON = os.environ.get("GDTUI_TORCH_PYTHON", sys.executable)
ALPHA, ROWS, FEATURES, CLASSES = 0.5, 100_000, 20, (5, 10)

# Both take a file, a number of steps and a start, and print the loss and the time for a step.
TORCH = f"""
import json, sys, time
import numpy as np, torch
torch.set_num_threads(1)
table = torch.tensor(np.loadtxt(sys.argv[1], delimiter=",", skiprows=1), dtype=torch.float32)
x, y, steps = table[:, :2], table[:, 2:], int(sys.argv[2])
net = torch.nn.Sequential(torch.nn.Linear(2, 8), torch.nn.Tanh(), torch.nn.Linear(8, 1))
start = torch.tensor(json.loads("[" + sys.argv[3] + "]"))
for layer, part in ((net[0], start[:24].reshape(8, 3)), (net[2], start[24:].reshape(1, 9))):
    layer.bias.data, layer.weight.data = part[:, 0].clone(), part[:, 1:].clone()
optimiser, criterion = torch.optim.SGD(net.parameters(), {ALPHA}), torch.nn.BCEWithLogitsLoss()
began = time.perf_counter()
for _ in range(steps):
    optimiser.zero_grad()
    criterion(net(x), y).backward()
    optimiser.step()
step = (time.perf_counter() - began) / steps
print(json.dumps({{"loss": criterion(net(x), y).item(), "step": step}}))
"""
OWN_LOOP = f"""
import json, sys, time
from gdtui.engine import run
from gdtui.inputs.load import load
from gdtui.settings import Settings
given = dict(model="network", alpha={ALPHA}, steps=sys.argv[2], start=sys.argv[3])
settings = Settings().changed(given)
problem = load(sys.argv[1], settings).problem
began = time.perf_counter()
descent = run(problem, settings)
step = (time.perf_counter() - began) / descent.steps
print(json.dumps({{"loss": descent.losses[-1], "step": step}}))
"""

# pandas imports pyarrow if it can, which would only make the baseline slower.
READ = """
import json, sys
sys.modules["pyarrow"] = None
import numpy as np, pandas as pd
del sys.modules["pyarrow"]
from sklearn import linear_model
table = pd.read_csv(sys.argv[1])
x, y = table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()
x = (x - x.mean(axis=0)) / x.std(axis=0)
"""
RIDGE = """
fit = linear_model.Ridge(0.1 * len(y)).fit(x, y)
loss = np.mean((fit.predict(x) - y) ** 2) + 0.1 * np.sum(fit.coef_**2)
"""
LASSO = """
fit = linear_model.Lasso(0.3 / 2).fit(x, y)
loss = np.mean((fit.predict(x) - y) ** 2) + 0.3 * np.sum(np.abs(fit.coef_))
"""
SOFTMAX = """
y = pd.factorize(y)[0]
fit = linear_model.LogisticRegression(C=1 / (2 * 0.001 * len(y))).fit(x, y)
loss = -np.log(fit.predict_proba(x)[np.arange(len(y)), y]).mean() + 0.001 * np.sum(fit.coef_**2)
"""
CENSUS = """
import json, sys
sys.modules["pyarrow"] = None
import numpy as np, pandas as pd
del sys.modules["pyarrow"]
from sklearn import linear_model
table = pd.read_csv(sys.argv[1])
x, y = pd.get_dummies(table.iloc[:, :-1], drop_first=True, dtype=float), table.iloc[:, -1] == "yes"
x = ((x - x.mean()) / x.std()).to_numpy()
fit = linear_model.LogisticRegression(C=np.inf).fit(x, y)
loss = -np.log(fit.predict_proba(x)[np.arange(len(y)), y.to_numpy(int)]).mean()
"""
# The two sides draw other starts and batches, so their losses agree only roughly.
TORCH_IMAGES = """
import json, sys
import numpy as np, torch
torch.set_num_threads(1)
torch.set_default_dtype(torch.float64)
torch.manual_seed(0)
table = torch.tensor(np.loadtxt(sys.argv[1], delimiter=",", skiprows=1))
x, y = table[:, :-1], table[:, -1].long()
x = (x - x.mean(0)) / x.std(0)
net = torch.nn.Sequential(torch.nn.Linear(400, 25), torch.nn.Tanh(), torch.nn.Linear(25, 10))
optimiser, criterion = torch.optim.Adam(net.parameters(), 0.001), torch.nn.CrossEntropyLoss()
for epoch in range(20):
    for rows in torch.randperm(len(y)).split(50):
        optimiser.zero_grad()
        criterion(net(x[rows]), y[rows]).backward()
        optimiser.step()
loss = criterion(net(x), y).item()
"""
WITH_MEMORY = """
import contextlib, io, json, re, sys
from gdtui.cli.main import main
with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
    main(sys.argv[1:])
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps({"memory": int(peak) / 1024}))
"""
IMAGE_FLAGS = "--model network --hidden 25 --method adam --alpha 0.001 --batch 50 --epochs 20"
PRINT = 'print(json.dumps({"loss": loss}))'


def write_tables(folder: Path) -> None:
    random = np.random.default_rng(0)
    turn, label = random.uniform(0, np.pi, 200), np.arange(200) % 2
    moons = np.c_[
        np.cos(turn) * (1 - 2 * label) + label, np.sin(turn) * (1 - 2 * label) + label / 2
    ]
    moons += random.normal(0, 0.15, moons.shape)
    options: dict[str, Any] = {"fmt": "%.6g", "delimiter": ",", "comments": ""}
    np.savetxt(folder / "moons.csv", np.c_[moons, label], header="x1,x2,label", **options)

    # The features share a common part, as measurements of one thing do.
    x = random.normal(size=(ROWS, FEATURES)) + 0.7 * random.normal(size=(ROWS, 1))
    header = ",".join([*(f"x{index}" for index in range(FEATURES)), "y"])
    y = x @ (random.normal(size=FEATURES) * (np.arange(FEATURES) % 2)) + random.normal(size=ROWS)
    np.savetxt(folder / "numbers.csv", np.c_[x, y], header=header, **options)
    options["fmt"] = ",".join(["%.6g"] * FEATURES) + ",kind%d"
    for many in CLASSES:
        scores = x @ random.normal(0, 0.5, (FEATURES, many)) + random.gumbel(size=(ROWS, many))
        np.savetxt(
            folder / f"{many}.csv", np.c_[x, scores.argmax(axis=1)], header=header, **options
        )


def write_census(path: Path, rows: int) -> None:
    """Six columns of numbers and six of text. Everyone with the rare job answers no."""
    random = np.random.default_rng(1)
    numbers = random.normal(size=(rows, 6)) + 0.5 * random.normal(size=(rows, 1))
    scores, columns = numbers @ random.normal(0, 0.5, 6), list((40 + 10 * numbers.T).round(1))
    for values in (2, 5, 6, 7, 9, 12):
        codes = random.choice(values, rows, p=random.dirichlet(np.full(values, 2)))
        scores += random.normal(0, 0.7, values)[codes]
        columns.append(np.array([f"kind {chr(97 + code)}" for code in range(values)])[codes])
    answers = np.where(scores + random.logistic(size=rows) > scores.mean(), "yes", "no")
    rare = random.choice(rows, 7, replace=False)
    columns[9][rare], answers[rare] = "rare", "no"
    header = ",".join([*(f"c{index}" for index in range(12)), "answer"])
    np.savetxt(path, np.column_stack([*columns, answers]), "%s", ",", header=header, comments="")


def write_images(path: Path, rows: int) -> None:
    """400 pixels from 0 to 255: one of ten patterns, nearly hidden by noise."""
    random = np.random.default_rng(2)
    labels = np.arange(rows) % 10
    pixels = 12 * random.normal(size=(10, 400))[labels] + random.normal(60, 80, (rows, 400))
    header = ",".join([*(f"p{index}" for index in range(400)), "label"])
    np.savetxt(path, np.c_[pixels.clip(0, 255), labels], "%d", ",", header=header, comments="")


def measure(command: list[str]) -> dict[str, Any]:
    """What the command printed, and under "process" the seconds that it took."""
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, env=os.environ | ONE_THREAD, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return {"process": time.perf_counter() - began, **json.loads(done.stdout)}


def compare(
    work: str, key: str, target: str, commands: list[list[str]], rounds: int, within: float = 1e-3
) -> list[str]:
    results = [[measure(command) for command in commands] for _ in range(rounds)]
    own_loss, other_loss = (result["loss"] for result in results[0])
    if abs(own_loss - other_loss) > within * other_loss:
        sys.exit(f"The losses differ for {work}: {own_loss} and {other_loss}.")
    ours, theirs = (median(result[key] for result in side) for side in zip(*results, strict=True))
    shown = [f"{t * 1e6:.0f} µs" if key == "step" else f"{t:.2f} s" for t in (ours, theirs)]
    return [work, *shown, times(theirs / ours), target]


def network_rows(folder: Path, rounds: int) -> Iterator[list[str]]:
    if subprocess.run([TORCH_PYTHON, "-c", "import torch"], capture_output=True).returncode:
        print("PyTorch is not installed, so the network is left out.", file=sys.stderr)
        return
    start = ",".join(map(str, np.random.default_rng(1).normal(0, 0.6, 33).round(3)))
    file = str(folder / "moons.csv")
    torch = [TORCH_PYTHON, "-c", TORCH, file, "1000", start]
    loop = [sys.executable, "-c", OWN_LOOP, file, "1000", start]
    yield compare("a step of a 200-row, 8-unit network", "step", "2×", [loop, torch], rounds)
    flags = f"--model network --alpha {ALPHA} --steps 1000 --start={start} --json".split()
    whole = [GDTUI, "run", file, *flags]
    yield compare("1,000 such steps, whole process", "process", "5×", [whole, torch], rounds)
    write_images(images := folder / "images.csv", 5_000)
    commands = [
        [GDTUI, "run", str(images), "--scale", "--json", *IMAGE_FLAGS.split()],
        [TORCH_PYTHON, "-c", TORCH_IMAGES + PRINT, str(images)],
    ]
    yield compare("5,000 × 400, 25 units, 20 epochs", "process", "3×", commands, rounds, 0.5)


def convex_rows(folder: Path, rounds: int) -> Iterator[list[str]]:
    for work, name, flags, script in (
        ("ridge", "numbers", "--l2 0.1 --method lstsq", RIDGE),
        ("lasso", "numbers", "--l1 0.3 --method newton", LASSO),
        *((f"softmax, {k} classes", k, "--l2 0.001 --method newton", SOFTMAX) for k in CLASSES),
    ):
        file = str(folder / f"{name}.csv")
        commands = [
            [GDTUI, "run", file, "--scale", "--json", *flags.split()],
            [sys.executable, "-c", READ + script + PRINT, file],
        ]
        yield compare(f"{work}, {ROWS:,} × {FEATURES}", "process", "2×", commands, rounds)
    write_census(census := folder / "census.csv", 30_000)
    commands = [
        [GDTUI, "run", str(census), "--json"],
        [sys.executable, "-c", CENSUS + PRINT, str(census)],
    ]
    yield compare("a default fit of 30,000 rows with text", "process", "1×", commands, rounds)


def growth_rows(folder: Path, rounds: int) -> Iterator[list[str]]:
    for work, write, rows, flags in (
        ("the default fit", write_census, 30_000, ""),
        ("the network", write_images, 5_000, f"{IMAGE_FLAGS} --scale"),
    ):
        costs = []
        for size in (rows, 10 * rows):
            write(path := folder / "grown.csv", size)
            command = [
                sys.executable,
                "-c",
                WITH_MEMORY,
                "run",
                str(path),
                "--json",
                *flags.split(),
            ]
            results = [measure(command) for _ in range(rounds)]
            costs.append([median(each[key] for each in results) for key in ("process", "memory")])
        (seconds, memory), (more_seconds, more_memory) = costs
        yield [
            work,
            times(more_seconds / seconds),
            times(more_memory / memory),
            f"{more_memory:.0f} MB",
        ]


def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, rounds = Path(name), 1 if quick else 5
        write_tables(folder)
        rows = (row for rows in (network_rows, convex_rows) for row in rows(folder, rounds))
        print_table(["work", "gdtui", "baseline", "faster by", "must reach"], rows)
        header = ["ten times the rows", "time", "memory", "peak"]
        print_table(header, growth_rows(folder, min(rounds, 3)))
