"""The audit of networks and of overfitting, against a forward pass that is written afresh here."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from benchmarks.audit.oracle import read_flags

ACTIVATIONS = {"tanh": np.tanh, "relu": lambda z: np.maximum(z, 0), "sigmoid": expit}
METHODS = ("gd", "gd", "momentum", "nesterov", "adam", "rmsprop", "adagrad", "bfgs", "sgd")


class Table:
    """Training and held-out rows, each in a file."""

    def __init__(self, random, folder):
        self.classes, rows = random.choice([0, 2, 3]), random.choice([18, 60, 150])
        plain = random.normal(size=(rows + 80, 2))
        score = np.sin(2 * plain[:, 0]) + plain.prod(axis=1)
        score += random.choice([0, 0.5]) * random.normal(size=len(score))
        cuts = np.quantile(score[:rows], np.linspace(0, 1, self.classes + 1)[1:-1])
        y = np.searchsorted(cuts, score) if self.classes else score * random.choice([1, 300])
        x = plain * random.choice([1, 1, 50], 2)
        self.train, self.test = (x[:rows], y[:rows]), (x[rows:], y[rows:])
        for name, (x, y) in (("train", self.train), ("test", self.test)):
            targets = [f"c{code}" for code in y] if self.classes else y
            lines = [f"{a},{b},{target}" for (a, b), target in zip(x, targets, strict=True)]
            (folder / f"{name}.csv").write_text("\n".join(["u,v,y", *lines]))
        self.words = [str(folder / "train.csv"), "--test", str(folder / "test.csv")]


class Fitted:
    """A result's parameters, read as the layers that its flags describe."""

    def __init__(self, table, words, result):
        self.table, self.settings, self.result = table, read_flags(words[1:]), result
        self.params = np.array(result["params"], dtype=float)
        self.hidden = self.settings.hidden or (8,) if result["model"] == "network" else ()

    def forward(self, x, params):
        """Each layer's weighted sums."""
        powers = range(1, (self.settings.degree or 1) + 1)
        signal, sums = np.column_stack([column**k for column in x.T for k in powers]), []
        for units in (*self.hidden, 3 if self.table.classes == 3 else 1):
            layer, params = np.split(params, [units * (1 + signal.shape[1])])
            layer = layer.reshape(units, -1)
            sums.append(layer[:, 0] + signal @ layer[:, 1:].T)
            signal = ACTIVATIONS[self.settings.activation or "tanh"](sums[-1])
        return sums

    def log_chances(self, x, params):
        scores = self.forward(x, params)[-1]
        return log_softmax(np.c_[0 * scores, scores] if scores.shape[1] == 1 else scores, axis=1)

    def loss(self, rows, params=None):
        (x, y), params = rows, self.params if params is None else params
        if self.table.classes:
            return -self.log_chances(x, params)[np.arange(len(y)), y].mean()
        return np.mean((self.forward(x, params)[-1][:, 0] - y) ** 2)

    def is_true(self, run, words):
        """Whether what the finding says of these parameters holds."""
        x, y = self.table.train
        layers, sigmoid = self.forward(x, self.params)[:-1], self.settings.activation == "sigmoid"
        if self.result["outcome"] == "converged":
            return self._stays(run, words) and self._is_lowest_nearby()
        match self.result["finding"]:
            case "fitted":
                return (self.log_chances(x, self.params).argmax(axis=1) == y).all()
            case "equal-units":
                return any(np.allclose(z[:, 0], z[:, 1]) for z in layers if z.shape[1] > 1)
            case "dead-units":
                return any((z.max(axis=0) <= 0).mean() >= 0.5 for z in layers)
            case "saturated-units":
                slopes = [np.cosh(z / 2 if sigmoid else z) ** -2.0 for z in layers]
                return any((slope.mean(axis=0) < 0.021).mean() >= 0.5 for slope in slopes)
        if self.result["outcome"] == "diverged":
            return self.result["loss"] > run([*words, "--steps", "0"])["loss"]
        return True

    def _stays(self, run, words):
        steps = self.result["steps"] + max(self.result["steps"], 100)
        plain = read_flags(words[1:]).changed({"stop": "none", "steps": steps})
        later = np.array(run([words[0], *plain.flags()])["params"])
        return np.abs(later - self.params).max() <= 1e-6 * max(np.abs(self.params).max(), 1)

    def _is_lowest_nearby(self):
        if self.settings.l1 or self.settings.l2:  # It would take the scaling to know the penalty.
            return True
        near = [(value - 1e-3 * abs(value), value + 1e-3 * abs(value)) for value in self.params]
        best = minimize(lambda w: self.loss(self.table.train, w), self.params, bounds=near)
        return best.fun >= self.loss(self.table.train) * (1 - 1e-6) - 1e-9


def draw_flags(random):
    def sometimes(chance, flag, *values):
        return [flag, str(random.choice(values))] if random.random() < chance else []

    words = sometimes(0.25, "--l2", 1e-4, 0.05) + sometimes(0.1, "--l1", 0.01)
    if random.random() < 0.25:
        return [*words, "--method", "newton", *sometimes(1, "--degree", 2, 4, 7)]
    words += ["--model", "network", "--method", str(random.choice(METHODS))]
    words += sometimes(0.5, "--hidden", 1, 3, 16, "4,4")
    words += sometimes(0.5, "--activation", "relu", "sigmoid")
    words += sometimes(0.5, "--alpha", 1e-4, 0.01, 0.3, 3, 50)
    words += sometimes(0.6, "--steps", 5, 100, 2_000)
    return words + sometimes(0.15, "--start", 0, 0.5)


def checks(table, words, result, run):
    """Each kind of claim that the result makes, and whether it holds."""
    fitted = Fitted(table, words, result)
    if fitted.hidden:
        yield "Networks' verdicts", fitted.is_true(run, words)
    if not result["fix"]:
        return
    then = Fitted(table, result["fix"], run(result["fix"]))
    if result["overfit"]:
        yield "Claims of overfitting", 1.49 * then.loss(table.test) < fitted.loss(table.test)
    elif fitted.hidden:
        yield "Networks' advice, followed", then.result["loss"] < 0.61 * result["loss"]


@np.errstate(all="ignore")
def audit_all(seeds, run):
    """`run` gives what `gdtui run --json` prints for some words, or None if it refuses them."""
    totals, faults = Counter(), []
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            random = np.random.default_rng(seed)
            table = Table(random, Path(folder))
            while not (result := run(words := table.words + draw_flags(random))):
                continue
            for what, holds in checks(table, words, result, run):
                totals.update([what] if holds else [what, (what, "wrong")])
                faults += [] if holds else [f"{what}, {seed}: {words[3:]}: {result['verdict']}"]
    return totals, faults
