"""Generated tables, with their best fits from SciPy and scikit-learn."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lstsq
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.linear_model import Lasso, LogisticRegression


@dataclass
class Table:
    words: list[str]
    x: np.ndarray
    y: np.ndarray
    classes: int  # 0 for a number
    l1: float
    l2: float

    @property
    def rows(self):
        return len(self.y)

    def falls_for_ever(self, w):
        """Whether some direction harms no row, by a linear programme."""
        if not self.classes or self.l1 or self.l2:
            return False
        x = np.c_[np.ones(self.rows), (self.x - self.x.mean(0)) / self.x.std(0)]
        signed = x * (2 * self.y - 1)[:, None]
        widest = linprog(-signed.sum(0), A_ub=-signed, b_ub=np.zeros(self.rows), bounds=(-1, 1))
        return widest.fun < -1e-7

    def has_lower_than(self, w):
        return False

    def minimum_near(self, w, scaled):
        if self.falls_for_ever(w):
            return None
        means = self.x.mean(0)
        # A penalty applies to the weights that are descended.
        sizes = self.x.std(0) if scaled or not (self.l1 or self.l2) else np.ones(len(means))
        intercepts, weights = self._fit((self.x - means) / sizes)
        weights = weights / sizes
        return np.c_[intercepts - weights @ means, weights].ravel()

    def nearest(self, best, points, scaled):
        """Adding one number to every class's intercept changes nothing. The nearest one counts."""
        if self.classes <= 2:
            return best
        errors = (points - best).reshape(len(points), self.classes, -1).mean(axis=1)
        shift = errors[:, 0] + errors[:, 1:] @ self.x.mean(0) * scaled
        return best + shift[:, None] * (np.arange(len(best)) % errors.shape[1] == 0)

    def _fit(self, x):
        m, n = x.shape
        if self.classes > 2:
            fit = LogisticRegression(C=1 / (2 * m * self.l2), solver="newton-cholesky", tol=1e-14)
        elif self.classes:
            x, w = np.c_[np.ones(m), x], np.zeros(n + 1)
            ridge = 2 * self.l2 * np.diag([0, *[1] * n])
            for step in range(200):
                p = expit(x @ w)
                hessian = x.T * (p * (1 - p)) @ x / m + ridge
                d = np.linalg.solve(hessian, x.T @ (p - self.y) / m + ridge @ w)
                w -= d * (0.3 if step < 100 else 1)
            return w[:1], w[None, 1:]
        elif self.l1:
            fit = Lasso(self.l1 / 2, tol=1e-15, max_iter=1_000_000)
        else:
            stacked = np.vstack([x, np.sqrt(m * self.l2) * np.eye(n)])
            weights = lstsq(stacked, np.append(self.y - self.y.mean(), np.zeros(n)))[0]
            return np.array([self.y.mean()]), weights[None]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fit.fit(x, self.y)
        return np.atleast_1d(fit.intercept_), np.atleast_2d(fit.coef_)


def draw(random, path):
    rows, n = random.choice([12, 40, 150, 600]), random.choice([1, 2, 3, 5])
    z = random.normal(size=(rows, n)) + random.choice([0, 0, 1.5]) * random.normal(size=(rows, 1))
    x = ((z + random.choice([0, 1, 5], n)) * random.choice([1, 1, 0.1, 10, 300], n)).round(5)
    score = z @ random.normal(0, 2, n) + random.normal()
    classes = random.choice([0, 0, 0, 0, 2, 2, 3])
    if classes:
        noisy = score + random.logistic(size=rows) * random.choice([0.1, 1, 2])
        y = np.argsort(np.argsort(noisy)) * classes // rows
    else:
        y = (score + random.choice([0.1, 1, 3]) * random.normal(size=rows) + 3).round(5)
    penalty = "l2" if classes > 2 else random.choice(["", "", "", "l2", "" if classes else "l1"])
    strength = float(random.choice([0.01, 0.1, 1]))
    header = ",".join([*(f"f{i}" for i in range(n)), "y"])
    np.savetxt(path, np.c_[x, y], "%.5f", ",", header=header, comments="")
    model = {0: "linear", 2: "logistic", 3: "softmax"}[classes]
    words = [str(path), "--model", model, *([f"--{penalty}", str(strength)] if penalty else [])]
    l1, l2 = (strength * (penalty == name) for name in ("l1", "l2"))
    return Table(words, x, y.astype(float), classes, l1, l2)
