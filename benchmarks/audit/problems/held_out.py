"""Networks and polynomials with held-out rows, and a forward pass that is written afresh here."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_softmax

from benchmarks.audit.problems.surface import Surface, Undecided

ACTIVATIONS = {"tanh": np.tanh, "relu": lambda z: np.maximum(z, 0), "sigmoid": expit}


@dataclass
class HeldOut(Surface):
    """Its loss leaves out any penalty, and its minima are not known."""

    words: list[str]
    train: tuple[np.ndarray, np.ndarray]
    test: tuple[np.ndarray, np.ndarray]
    classes: int  # 0 for a number
    hidden: tuple[int, ...] = ()
    activation: str = "tanh"
    degree: int = 1
    knows_minima = False

    @property
    def rows(self):
        return len(self.train[1])

    def as_run(self, path):
        given = path.given
        hidden = given.hidden or (8,) if given.model == "network" else ()
        activation, degree = given.activation or "tanh", given.degree or 1
        return replace(self, hidden=hidden, activation=activation, degree=degree)

    def forward(self, x, params):
        """Each layer's weighted sums."""
        powers = range(1, self.degree + 1)
        signal, sums = np.column_stack([column**k for column in x.T for k in powers]), []
        for units in (*self.hidden, 3 if self.classes == 3 else 1):
            layer, params = np.split(params, [units * (1 + signal.shape[1])])
            layer = layer.reshape(units, -1)
            sums.append(layer[:, 0] + signal @ layer[:, 1:].T)
            signal = ACTIVATIONS[self.activation](sums[-1])
        return sums

    def hidden_sums(self, params):
        return self.forward(self.train[0], params)[:-1]

    def log_chances(self, x, params):
        scores = self.forward(x, params)[-1]
        return log_softmax(np.c_[0 * scores, scores] if scores.shape[1] == 1 else scores, axis=1)

    def predictions(self, params):
        x = self.train[0]
        return np.exp(self.log_chances(x, params)) if self.classes else self.forward(x, params)[-1]

    def loss(self, params, rows=None):
        x, y = rows or self.train
        if self.classes:
            return -self.log_chances(x, params)[np.arange(len(y)), y].mean()
        return np.mean((self.forward(x, params)[-1][:, 0] - y) ** 2)

    def gradient(self, params):
        raise Undecided("its gradient is not known")

    def bottom(self, params):
        raise Undecided("its minima are not known")

    def guessing_loss(self):
        """Of a model that ignores the features."""
        if not self.classes:
            return self.train[1].var()
        shares = np.bincount(self.train[1]) / self.rows
        return -shares @ np.log(shares)


def draw(random, path):
    classes, rows = random.choice([0, 2, 3]), random.choice([18, 60, 150])
    plain = random.normal(size=(rows + 80, 2))
    score = np.sin(2 * plain[:, 0]) + plain.prod(axis=1)
    score += random.choice([0, 0.5]) * random.normal(size=len(score))
    cuts = np.quantile(score[:rows], np.linspace(0, 1, classes + 1)[1:-1])
    y = np.searchsorted(cuts, score) if classes else score * random.choice([1, 300])
    x = plain * random.choice([1, 1, 50], 2)
    targets = [f"c{code}" for code in y] if classes else y
    lines = [f"{a},{b},{target}" for (a, b), target in zip(x, targets, strict=True)]
    test = path.with_suffix(".test.csv")
    path.write_text("\n".join(["u,v,y", *lines[:rows]]))
    test.write_text("\n".join(["u,v,y", *lines[rows:]]))
    words = [str(path), "--test", str(test)]
    return HeldOut(words, (x[:rows], y[:rows]), (x[rows:], y[rows:]), classes)
