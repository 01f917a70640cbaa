"""What the audit can find out about any loss, from its values and its gradient."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.linalg import norm

FAR = 1e5  # A way down that is this long has no end.


class Undecided(Exception):
    """The audit does not know enough of this problem to test a claim."""


class Bottom(NamedTuple):
    """Where the way down from a point ends."""

    kind: Literal["minimum", "endless", "edge"]
    point: np.ndarray
    loss: float


@cache
def compass(size):
    """Unit vectors that point every way."""
    if size == 1:
        return np.array([[1.0], [-1.0]])
    if size == 2:
        angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        return np.c_[np.cos(angles), np.sin(angles)].round(15)
    ways = np.vstack([np.eye(size), np.random.default_rng(0).normal(size=(60, size))])
    return np.vstack([ways, -ways]) / np.tile(norm(ways, axis=1), 2)[:, None]


def rounding(loss):
    return 2e-15 * abs(loss)


class Surface:
    """A subclass gives `words` (how it is typed), `loss` and `gradient`."""

    rows = 0
    convex = False  # whether it is known to be
    knows_minima = True
    has_valleys = False  # of minima. Otherwise, a level direction is a slope that has faded.

    def as_run(self, path):
        """With the run's own penalty and scaling."""
        return self

    def axes(self, size):
        """The change in the parameters for a unit step along each axis that is descended."""
        return np.eye(size)

    def losses(self, points):
        return np.array([self.loss(w) for w in points])

    def hessian(self, w):
        nudges = np.diag(1e-6 * np.maximum(np.abs(w), 1e-2))
        rows = [(self.gradient(w + h) - self.gradient(w - h)) / (2 * h.sum()) for h in nudges]
        return (np.array(rows) + np.array(rows).T) / 2

    def slope(self, w):
        return norm(self.gradient(w) @ self.axes(len(w)))

    def curvatures(self, w):
        axes, hessian = self.axes(len(w)), self.hessian(w)
        if not np.isfinite(hessian).all():
            return np.full(len(w), np.nan)
        return np.linalg.eigvalsh(axes.T @ hessian @ axes)

    def rises(self, w, radius):
        """How much higher the loss is on a ring around `w`. Rounding counts as 0."""
        hessian, ways = self.hessian(w), compass(len(w))
        if np.isfinite(hessian).all():
            own = np.linalg.eigh(hessian)[1].T
            ways = np.vstack([ways, own, -own])
        rises = self.losses(w + radius * ways) - self.loss(w)
        return np.where(np.abs(rises) <= 4 * rounding(self.loss(w)), 0, rises)

    def newton_step(self, w):
        hessian, gradient = self.hessian(w), self.gradient(w)
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            return np.full(len(w), np.nan)
        return -np.linalg.lstsq(hessian, gradient, rcond=1e-14)[0]

    def level_point(self, w, within):
        """A point of zero slope that is no further than this from `w`, or None."""
        point = w
        for _ in range(150):
            step = self.newton_step(point)
            point = point + step
            if not norm(point - w) <= within:
                return None
            if norm(step) <= 1e-14 * max(norm(point), 1e-3):
                break
        around = [self.slope(point + 0.01 * way) for way in compass(len(w))[::5]]
        return point if self.slope(point) <= 1e-4 * np.nanmax(around) else None

    def walk_down(self, w):
        """A compass search. Its strides are short, so that it stays in one basin."""
        point, loss, stride = w, self.loss(w), 1e-3
        trail = [w]
        for _ in range(600):
            leads = np.array([-self.gradient(point), self.newton_step(point), point - trail[0]])
            ways = np.vstack([compass(len(w)), leads / norm(leads, axis=1)[:, None]])
            tried = point + np.vstack([stride * ways, stride / 8 * ways])
            losses = np.nan_to_num(self.losses(tried), nan=np.inf, neginf=-np.inf, posinf=np.inf)
            if losses.min() < loss - rounding(loss):
                longest = 0.02 + 0.1 * norm(point - w)
                stride = min(2 * norm(tried[losses.argmin()] - point), longest)
                point, loss, trail = tried[losses.argmin()], losses.min(), [*trail[-3:], point]
            else:
                stride /= 32
            if stride < 1e-10 or norm(point - w) > FAR or loss == -np.inf:
                break
        return point

    def bottom(self, w):
        best = self.polished(w)
        end = self.walk_down(w) if best is None else best
        if not np.isfinite(self.losses(end + 1e-6 * compass(len(w)))).all():
            kind = "edge" if norm(end - w) < FAR and abs(self.loss(end)) < 1e100 else "endless"
            return Bottom(kind, end, self.loss(end))
        best = self.polished(end)
        if best is None:
            return Bottom("endless", end, self.loss(end))
        return Bottom("minimum", np.where(np.abs(best) < 1e-12, 0, best), self.loss(best))

    def polished(self, end):
        """The minimum at the end of a way down, to every digit. None if it is no minimum."""
        level = self.level_point(end, 0.02)
        if level is None:
            return None
        curvatures = self.curvatures(level)
        if curvatures.min() > 1e-6 * curvatures.max() > 0 and not self.rises(level, 0.02).any():
            return level  # It is a bowl so shallow that rounding hides it.
        gentlest = self.rises(level, 0.02).min()
        return level if gentlest > 0 or (gentlest == 0 and self.has_valleys) else None

    def nearest(self, best, points):
        """Where minima form a valley, the one that is nearest to each point."""
        return best

    def other_minima(self, size):
        """Those that a search from several starts finds."""
        return ()

    def lowest(self):
        """The greatest number that the loss is never below."""
        raise NotImplementedError

    def has_another_as_low(self, best):
        raise NotImplementedError
