"""Generated tables, with their best fits from SciPy and scikit-learn."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lstsq
from scipy.optimize import linprog, minimize
from scipy.special import expit, log_softmax, softmax
from sklearn.linear_model import Lasso, LogisticRegression

from benchmarks.audit.problems.surface import Bottom, Surface, Undecided


@dataclass
class Table(Surface):
    """A linear model with the mean squared error. Its subclasses have other losses."""

    words: list[str]
    x: np.ndarray
    y: np.ndarray
    l1: float = 0.0
    l2: float = 0.0
    scaled: bool = False
    towns: np.ndarray | None = None  # a column of text; x ends with its two 0/1 columns
    convex = True
    outputs = 1

    @property
    def rows(self):
        return len(self.y)

    def as_run(self, path):
        return replace(self, l1=path.settings.l1, l2=path.settings.l2, scaled=path.scaled)

    @cached_property
    def design(self):
        return np.c_[np.ones(self.rows), self.x]

    @cached_property
    def sizes(self):
        """A penalty applies to the weights that are descended."""
        return self.x.std(0) if self.scaled else np.ones(self.x.shape[1])

    def axes(self, size):
        one = np.diag([1, *1 / self.sizes])
        one[0, 1:] = -self.x.mean(0) / self.sizes if self.scaled else 0
        return np.kron(np.eye(self.outputs), one)

    def row_losses(self, scores):
        return (scores - self.y) ** 2

    def row_slopes(self, scores):
        return 2 * (scores - self.y)

    def row_curvatures(self, scores):
        return np.full(self.rows, 2.0)

    def _scores(self, w):
        scores = self.design @ w.reshape(self.outputs, -1).T
        return scores if self.outputs > 1 else scores[:, 0]

    @cached_property
    def _penalised(self):
        return np.tile([0, *self.sizes], self.outputs)

    def loss(self, w):
        weights = self._penalised * w
        penalty = self.l1 * np.abs(weights).sum() + (self.l2 * weights) @ weights
        return self.row_losses(self._scores(w)).mean() + penalty

    def gradient(self, w):
        smooth = (self.row_slopes(self._scores(w)).T @ self.design).ravel() / self.rows
        smooth, pull = smooth + 2 * self.l2 * self._penalised**2 * w, self.l1 * self._penalised
        return smooth + np.where(w == 0, -np.clip(smooth, -pull, pull), pull * np.sign(w))

    def hessian(self, w):
        fit = self.design.T * self.row_curvatures(self._scores(w)) @ self.design / self.rows
        return fit + np.diag(2 * self.l2 * self._penalised**2)

    def bottom(self, w):
        return self._bottom

    @cached_property
    def _bottom(self):
        means = self.x.mean(0)
        sizes = self.sizes if self.l1 or self.l2 else self.x.std(0)
        with warnings.catch_warnings(action="ignore"):
            intercepts, weights = self.fit((self.x - means) / sizes)
        best = np.c_[intercepts - weights / sizes @ means, weights / sizes].ravel()
        return Bottom("minimum", best, self.loss(best))

    def fit(self, x):
        """The best intercepts and weights for these centred features."""
        if self.l1:
            lasso = Lasso(self.l1 / 2, tol=1e-15, max_iter=1_000_000).fit(x, self.y)
            return np.array([lasso.intercept_]), lasso.coef_[None]
        stacked = np.vstack([x, np.sqrt(self.rows * self.l2) * np.eye(x.shape[1])])
        weights = lstsq(stacked, np.append(self.y - self.y.mean(), np.zeros(x.shape[1])))[0]
        return np.array([self.y.mean()]), weights[None]

    def lowest(self):
        return self.bottom(None).loss

    def has_another_as_low(self, best):
        return np.linalg.matrix_rank(self.design) < self.design.shape[1]


class SmoothFit(Table):
    def fit(self, x):
        """BFGS comes near, and Newton's method finds the last digits."""
        if self.l1:
            raise Undecided("its minimum with an L1 penalty is not known")
        spreads = x.std(0)
        x = np.c_[np.ones(self.rows), x / spreads]
        ridge = 2 * self.l2 * np.append(0, spreads**-2.0)

        def loss(w):
            return self.row_losses(x @ w).mean() + ridge @ w**2 / 2

        def gradient(w):
            return x.T @ self.row_slopes(x @ w) / self.rows + ridge * w

        w = minimize(loss, np.zeros(len(ridge)), jac=gradient, tol=1e-10).x
        for _ in range(8):
            hessian = x.T * self.row_curvatures(x @ w) @ x / self.rows + np.diag(ridge)
            w -= np.linalg.lstsq(hessian, gradient(w))[0]
        return w[:1], w[None, 1:] / spreads

    def margins(self, x):
        """A matrix that gives, from a change in the weights, how much each row gains for ever."""
        return np.vstack([x, -x])

    @cached_property
    def separation(self):
        """Whether a boundary cuts off "all" of the rows, "some" or "none", by linear programs."""
        margins = self.margins(np.c_[np.ones(self.rows), self.x / self.x.std(0)])
        ones, no_cost = np.ones(len(margins)), np.zeros(margins.shape[1])
        if linprog(-margins.sum(0), -margins, 0 * ones, bounds=(-1, 1)).fun > -1e-7:
            return "none"
        return "all" if linprog(no_cost, -margins, -ones, bounds=(None, None)).success else "some"

    def bottom(self, w):
        if self.l1 or self.l2 or self.separation == "none":
            return self._bottom
        return Bottom("endless", w, 0.0 if self.separation == "all" else np.nan)


class TwoClasses(SmoothFit):
    def row_losses(self, scores):
        return np.logaddexp(0, (1 - 2 * self.y) * scores)

    def row_slopes(self, scores):
        return (1 - 2 * self.y) * expit((1 - 2 * self.y) * scores)

    def row_curvatures(self, scores):
        return expit(scores) * expit(-scores)

    def margins(self, x):
        return x * (2 * self.y - 1)[:, None]

    def can_cut_off(self, targets):
        """Whether rows with these targets would gain for ever from a weight of their own."""
        return len(set(targets)) < max(self.outputs, 2)


class ThreeClasses(TwoClasses):
    outputs = 3

    @cached_property
    def _is_class(self):
        return np.eye(3)[self.y.astype(int)]

    def row_losses(self, scores):
        return -log_softmax(scores, axis=1)[self._is_class == 1]

    def row_slopes(self, scores):
        return softmax(scores, axis=1) - self._is_class

    def hessian(self, w):
        p, x = softmax(self._scores(w), axis=1), self.design
        by_row = p[:, :, None] * (np.eye(3) - p[:, None, :])
        fit = np.einsum("rab,ri,rj->aibj", by_row, x, x).reshape(len(w), -1) / self.rows
        return fit + np.diag(2 * self.l2 * self._penalised**2)

    def curvatures(self, w):
        """Without the direction in which nothing changes."""
        return super().curvatures(w)[1:]

    def fit(self, x):
        strength = 1 / (2 * self.rows * self.l2)
        fit = LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-14).fit(x, self.y)
        return fit.intercept_, fit.coef_

    def margins(self, x):
        leads = [self._is_class - np.roll(self._is_class, by, axis=1) for by in (1, 2)]
        return np.vstack([(lead[:, :, None] * x[:, None]).reshape(self.rows, -1) for lead in leads])

    def nearest(self, best, points):
        """Adding one number to every class's intercept changes nothing."""
        errors = (points - best).reshape(len(points), 3, -1).mean(axis=1)
        shift = errors[:, 0] + (errors[:, 1:] @ self.x.mean(0) if self.scaled else 0)
        return best + shift[:, None] * (np.arange(len(best)) % errors.shape[1] == 0)


def draw_rows(random):
    """Features in mixed units, and a score that is linear in them."""
    rows, n = random.choice([12, 40, 150, 600]), random.choice([1, 2, 3, 5])
    z = random.normal(size=(rows, n)) + random.choice([0, 0, 1.5]) * random.normal(size=(rows, 1))
    x = ((z + random.choice([0, 1, 5], n)) * random.choice([1, 1, 0.1, 10, 300], n)).round(5)
    return x, z @ random.normal(0, 2, n) + random.normal()


def saved(path, x, y, towns=None):
    names, cells = [*(f"f{i}" for i in range(x.shape[1])), "y"], np.char.mod("%.5f", np.c_[x, y])
    if towns is not None:
        names.insert(-1, "town")
        cells = np.c_[cells[:, :-1], towns, cells[:, -1]]
    np.savetxt(path, cells, "%s", ",", header=",".join(names), comments="")
    return str(path)


def in_classes(score, classes):
    return (np.argsort(np.argsort(score)) * classes // len(score)).astype(float)


TOWNS = np.array(["Aarau", "Bern", "Zug"])
KINDS = {0: (Table, "linear"), 2: (TwoClasses, "logistic"), 3: (ThreeClasses, "softmax")}


def draw(random, path):
    x, score = draw_rows(random)
    classes = random.choice([0, 0, 0, 0, 2, 2, 3])
    if classes:
        y = in_classes(score + random.logistic(size=len(x)) * random.choice([0.1, 1, 2]), classes)
    else:
        y = (score + random.choice([0.1, 1, 3]) * random.normal(size=len(x)) + 3).round(5)
    penalty = "l2" if classes > 2 else random.choice(["", "", "", "l2", "" if classes else "l1"])
    strength = float(random.choice([0.01, 0.1, 1]))
    kind, model = KINDS[classes]
    words = [saved(path, x, y), "--model", model]
    return kind([*words, f"--{penalty}", str(strength)] if penalty else words, x, y)


def with_a_rare_value(random, x, eligible):
    """A further column, which is 1 in a few of the eligible rows."""
    column = np.zeros(len(x))
    column[np.flatnonzero(eligible)[: random.choice([1, 3])]] = 1
    return np.c_[x, column]


def draw_separable(random, path):
    """Classes with a boundary between them, or with a rare value that only one class has."""
    x, score = draw_rows(random)
    classes = random.choice([2, 2, 3])
    y = in_classes(score, classes)
    kind, model = KINDS[classes]
    if random.random() < 0.5:
        y = in_classes(score + 2 * random.logistic(size=len(x)), classes)
        x = with_a_rare_value(random, x, y == 1 if random.random() < 0.7 else y != 1)
        if random.random() < 0.5:  # The rare value is a word, which may come first or last.
            rare, *usual = random.permutation(TOWNS)
            x, towns = x[:, :-1], np.where(x[:, -1], rare, np.resize(usual, len(x)))
            features = [word for i in range(x.shape[1]) for word in ("--x", f"f{i}")]
            words = [saved(path, x, y, towns), "--model", model, *features, "--x", "town"]
            return kind(words, np.c_[x, towns[:, None] == TOWNS[1:]], y, towns=towns)
    return kind([saved(path, x, y), "--model", model], x, y)
