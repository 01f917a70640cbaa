"""Generated formulas whose minima are known without gdtui.

Each is a sum of curves in separate coordinates, which may be tilted. So its minima are found one
coordinate at a time, from the sign changes of a derivative that is written out here.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

# The text, the value and the derivative.
WELLS = [
    ("{}^2", lambda u: u**2, lambda u: 2 * u),
    ("{}^2", lambda u: u**2, lambda u: 2 * u),
    ("{}^2", lambda u: u**2, lambda u: 2 * u),
    ("{}^4", lambda u: u**4, lambda u: 4 * u**3),
    ("abs({})", np.abs, np.sign),
    ("cosh({})", np.cosh, np.sinh),
    ("(exp({0})-{0}-1)", lambda u: np.exp(u) - u - 1, np.expm1),
    ("(log(1+exp({0}))-{0}/2-log(2))", lambda u: np.log(np.cosh(u / 2)), lambda u: expit(u) - 0.5),
    ("sqrt(1+{}^2)", lambda u: np.hypot(1, u), lambda u: u / np.hypot(1, u)),
    ("log(1+{}^2)", lambda u: np.log1p(u**2), lambda u: 2 * u / (1 + u**2)),
    ("(1-exp(-{}^2))", lambda u: 1 - np.exp(-(u**2)), lambda u: 2 * u * np.exp(-(u**2))),
    ("(1-cos({}))", lambda u: 1 - np.cos(u), np.sin),
    ("({0}^4-2{0}^2+0.5{0})", lambda u: u**4 - 2 * u**2 + u / 2, lambda u: 4 * u**3 - 4 * u + 0.5),
    (
        "({0}^2+5sin(2{0}))",
        lambda u: u**2 + 5 * np.sin(2 * u),
        lambda u: 2 * u + 10 * np.cos(2 * u),
    ),
    ("({0}^3-3{0})", lambda u: u**3 - 3 * u, lambda u: 3 * u**2 - 3),
    ("({0}^2-{0}^3/30)", lambda u: u**2 - u**3 / 30, lambda u: 2 * u - u**2 / 10),
    ("({0}-log({0}))", lambda u: u - np.log(u), lambda u: np.where(u > 0, 1 - 1 / u, np.nan)),
    ("log(1+exp(-{}))", lambda u: np.logaddexp(0, -u), lambda u: -expit(-u)),
    ("(0-{}^2)", lambda u: -(u**2), lambda u: -2 * u),
]
NEARBY = np.linspace(-4, 4, 1601) + 1.234e-4


@dataclass
class Formula:
    words: list[str]
    mixing: np.ndarray  # u = mixing @ w + shifts
    shifts: np.ndarray
    weights: np.ndarray
    constant: float
    wells: list
    rows = 0

    def coordinates(self, w):
        return self.mixing @ w + self.shifts

    def loss(self, w):
        parts = zip(self.weights, self.wells, self.coordinates(w), strict=True)
        return self.constant + sum(weight * well[1](u) for weight, well, u in parts)

    def gradient(self, w):
        slopes = [well[2](u) for well, u in zip(self.wells, self.coordinates(w), strict=True)]
        return self.weights * slopes @ self.mixing

    def minimum_near(self, w, scaled):
        """The nearest local minimum, or None."""
        best = []
        for (_, _, slope), u in zip(self.wells, self.coordinates(w), strict=True):
            grid = np.concatenate([u + NEARBY, NEARBY])
            signs = np.sign(slope(grid))
            rises = np.flatnonzero((signs[:-1] < 0) & (signs[1:] > 0) & (np.diff(grid) > 0))
            rises = rises[np.diff(grid)[rises] < 1]
            if not len(rises):
                return None
            i = rises[np.abs(grid[rises] - u).argmin()]
            best.append(brentq(slope, grid[i], grid[i + 1], xtol=1e-15, maxiter=500))
        best = np.linalg.solve(self.mixing, best - self.shifts)
        return np.where(np.abs(best) < 1e-13, 0, best)

    def nearest(self, best, points, scaled):
        return best

    def has_lower_than(self, w):
        grid = np.linspace(-60, 60, 24_001)
        pairs = zip(self.wells, self.coordinates(w), strict=True)
        return any(np.nanmin(well[1](grid)) < well[1](u) - 1e-6 for well, u in pairs)

    def falls_for_ever(self, w):
        for (_, _, slope), u in zip(self.wells, self.coordinates(w), strict=True):
            way = -np.sign(slope(u)) or np.sign(u)
            if (way * slope(u + way * np.geomspace(1e-6, 1e6, 400)) <= 0).all():
                return True
        return False


def draw(random):
    n = random.choice([1, 1, 2, 2, 3])
    names = "xyz"[:n]
    wells = [WELLS[i] for i in random.integers(len(WELLS), size=n)]
    if random.random() < 0.2:
        wells = WELLS[:n]
    mixing = np.eye(n)
    if n > 1 and random.random() < 0.4:
        mixing[1, 0] = random.choice([1, -1, 0.5])
    shifts = random.choice([0, 0, 1, -2, 3, 0.5, -10], n)
    weights = random.choice([1, 1, 1, 0.1, 2, 10], n)
    constant = float(random.choice([0, 0, 0, 5, -3, 1000]))
    terms = []
    for row, shift, weight, well in zip(mixing, shifts, weights, wells, strict=True):
        inner = "".join(f"{a:+g}*{name}" for a, name in zip(row, names, strict=True) if a)
        terms.append(f"{weight:g}*" + well[0].format(f"({inner.lstrip('+')}{shift:+g})"))
    start = np.linalg.solve(mixing, random.normal(0.5, 2, n) - shifts).round(1)
    words = ["+".join(terms) + f"{constant:+g}", "--start", ",".join(f"{x:g}" for x in start)]
    return Formula(words, mixing, shifts, weights, constant, wells)
