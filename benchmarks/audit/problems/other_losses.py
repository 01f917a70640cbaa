"""Tables with outliers or counts, for the losses that are not squared errors."""

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import LinearConstraint, linprog, minimize
from scipy.special import huber

from benchmarks.audit.problems.surface import Undecided
from benchmarks.audit.problems.tables import SmoothFit, Table, draw_rows, saved, with_a_rare_value


class AbsoluteError(Table):
    def row_losses(self, scores):
        return np.abs(scores - self.y)

    def row_slopes(self, scores):
        return np.sign(scores - self.y)

    def row_curvatures(self, scores):
        return np.zeros(self.rows)

    def fit(self, x):
        """The weights are the multipliers of the dual linear program."""
        x = np.c_[np.ones(self.rows), x]
        if self.l1 or self.l2:
            raise Undecided("its minimum with a penalty is not known")
        dual = linprog(-self.y, A_eq=x.T, b_eq=np.zeros(x.shape[1]), bounds=(-1, 1))
        w = -dual.eqlin.marginals
        return w[:1], w[None, 1:]


class Huber(SmoothFit):
    delta = 1.0

    def as_run(self, path):
        table = super().as_run(path)
        table.delta = path.settings.delta or 1.0
        return table

    def row_losses(self, scores):
        return huber(self.delta, scores - self.y)

    def row_slopes(self, scores):
        return np.clip(scores - self.y, -self.delta, self.delta)

    def row_curvatures(self, scores):
        return (np.abs(scores - self.y) <= self.delta).astype(float)

    def _is_as_low(self, best, w):
        """Every minimum of a convex fit has the same slopes of its rows and of its penalty."""
        slopes = [self.row_slopes(self._scores(each)) for each in (best, w)]
        pulls = [self.l2 * self._penalised * each for each in (best, w)]
        return np.allclose(*slopes, 0, 1e-9 * self.delta) and np.allclose(*pulls, 1e-9, 1e-12)

    def _level(self, best):
        curves = np.abs(self._scores(best) - self.y) < self.delta * (1 - 1e-7)
        return null_space(np.vstack([self.design[curves], np.diag(self.l2 * self._penalised)]))

    def nearest(self, best, points):
        """Where too few rows curve, the minima fill a region with straight sides."""
        level, residuals = self._level(best), self._scores(best) - self.y
        if not level.size:
            return best
        straight = np.abs(residuals) >= self.delta * (1 - 1e-7)
        outwards = np.sign(residuals[straight, None]) * self.design[straight] @ level
        sides = LinearConstraint(outwards, np.minimum(self.delta - np.abs(residuals[straight]), 0))

        def inside(move):
            if (outwards @ move >= sides.lb).all():
                return move
            return minimize(lambda z: (z - move) @ (z - move), move, constraints=sides, tol=1e-14).x

        return best + np.array([inside(each) for each in (points - best) @ level]) @ level.T

    def has_another_as_low(self, best):
        level = self._level(best).T
        others = self.nearest(best, best + np.vstack([level, -level])) if level.size else []
        return any(np.abs(w - best).max() > 1e-6 and self._is_as_low(best, w) for w in others)


class Counts(SmoothFit):
    def row_losses(self, scores):
        return np.exp(scores) - self.y * scores

    def row_slopes(self, scores):
        return np.exp(scores) - self.y

    def row_curvatures(self, scores):
        return np.exp(scores)

    def margins(self, x):
        """Only a count of 0 gains from a score that falls for ever. The others must not move."""
        return np.vstack([-x, x[self.y > 0]])

    def can_cut_off(self, targets):
        return not targets.any()


def draw(random, path):
    x, score = draw_rows(random)
    kind = random.choice([AbsoluteError, Huber, Counts])
    if kind is Counts:
        y = random.poisson(np.exp(1.5 + 0.6 * (score - score.mean()) / score.std())).astype(float)
        words = ["--model", "poisson"]
        if random.random() < 0.2:
            y[:3] = 0
            x = with_a_rare_value(random, x, y == 0)
    else:
        y = (score + random.choice([0.3, 1]) * random.standard_t(2, len(x))).round(5)
        words = ["--loss", "mae" if kind is AbsoluteError else "huber"]
    if kind is Huber and random.random() < 0.5:
        words += ["--delta", str(random.choice([0.3, 3]))]
    if kind is not AbsoluteError and random.random() < 0.25:
        words += ["--l2", str(random.choice([0.01, 1]))]
    return kind([saved(path, x, y), *words], x, y)
