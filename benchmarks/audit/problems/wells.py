"""Generated formulas whose minima are known without gdtui.

Each is a sum of curves in separate coordinates, which may be tilted. So its minima are found one
coordinate at a time, from the sign changes of a derivative that is written out here.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.audit.problems.surface import FAR, Bottom, Surface

# The text, the value and the derivative.
WELLS = [
    ("{}^2", lambda u: u**2, lambda u: 2 * u),
    ("{}^2", lambda u: u**2, lambda u: 2 * u),
    ("{}^2", lambda u: u**2, lambda u: 2 * u),
    ("{}^4", lambda u: u**4, lambda u: 4 * u**3),
    ("abs({})", np.abs, np.sign),
    ("cosh({})", np.cosh, np.sinh),
    ("(exp({0})-{0}-1)", lambda u: np.exp(u) - u - 1, np.expm1),
    (
        "(log(1+exp({0}))-{0}/2-log(2))",
        lambda u: np.logaddexp(u / 2, -u / 2) - np.log(2),
        lambda u: expit(u) - 0.5,
    ),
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
AHEAD = np.concatenate([[0], np.linspace(0.01, 8, 800), np.geomspace(8.01, 1e7, 400)])
EVERYWHERE = np.append(np.linspace(-4, 4, 80_001), [-1e50, -700, 700, 1e50])


@dataclass
class Wells(Surface):
    words: list[str]
    mixing: np.ndarray  # u = mixing @ w + shifts
    shifts: np.ndarray
    weights: np.ndarray
    constant: float
    wells: list

    def coordinates(self, w):
        return w @ self.mixing.T + self.shifts

    def losses(self, points):
        parts = zip(self.weights, self.wells, self.coordinates(points).T, strict=True)
        return self.constant + sum(weight * well[1](u) for weight, well, u in parts)

    loss = losses

    def gradient(self, w):
        slopes = [well[2](u) for well, u in zip(self.wells, self.coordinates(w), strict=True)]
        return self.weights * slopes @ self.mixing

    def bottom(self, w):
        pairs = zip(self.wells, self.coordinates(w), strict=True)
        ends = np.array([_way_down(slope, u) for (_, _, slope), u in pairs])
        point = np.linalg.solve(
            self.mixing, np.nan_to_num(ends, posinf=FAR, neginf=-FAR) - self.shifts
        )
        point = np.where(np.abs(point) < 1e-13, 0, point)
        return Bottom("minimum" if np.isfinite(ends).all() else "endless", point, self.loss(point))

    def lowest(self):
        floors = [np.nanmin(value(EVERYWHERE)) for _, value, _ in self.wells]
        return self.constant + self.weights @ floors

    def has_another_as_low(self, best):
        """Only the cosine repeats."""
        return any("cos(" in text for text, _, _ in self.wells)


def _way_down(slope, u):
    """Where it ends: at the first place where the curve turns up again, or at infinity."""
    faded = None
    for way in (1, -1) if not slope(u) > 0 else (-1, 1):
        grid = way * np.sort(np.append(way * u + AHEAD, NEARBY[way * u < NEARBY]))
        rises = np.nan_to_num(way * slope(grid))
        if not rises.any():
            faded = way
        elif rises[rises != 0][0] < 0:
            if not (rises > 0).any():
                return way * np.inf
            turn = (rises > 0).argmax()
            return brentq(slope, grid[turn - 1], grid[turn], xtol=1e-15, maxiter=500)
    return u if faded is None else faded * np.inf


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
    return Wells(words, mixing, shifts, weights, constant, wells)
