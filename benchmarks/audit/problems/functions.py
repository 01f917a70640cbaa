"""Named functions, moved and stretched at random. SymPy finds their derivatives."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import sympy
from numpy.linalg import norm

from benchmarks.audit.problems.surface import Bottom, Surface, compass


@dataclass(frozen=True)
class Shape:
    text: str
    box: float  # starts are drawn from −box to box
    lowest: float = -np.inf
    only: tuple | None = None  # the one minimum, if every way down ends there
    corners: tuple = ()  # other minima that are too sharp for Newton's method
    repeats: bool = False  # whether each of its lowest minima has a twin
    valleys: bool = False  # whether its minima form a curve
    starts: tuple = ()  # of special interest, such as those that lead to a saddle


@cache
def compiled(text):
    """The loss, its gradient and its Hessian."""
    names = {name: sympy.Symbol(name, real=True) for name in "xyz"}
    loss = sympy.sympify(text, {**names, "max": sympy.Max, "min": sympy.Min})
    symbols = sorted(loss.free_symbols, key=str)
    gradient = [loss.diff(symbol) for symbol in symbols]
    hessian = [[slope.diff(symbol) for symbol in symbols] for slope in gradient]
    corner = {"DiracDelta": lambda u: np.where(u == 0, np.nan, 0.0)}
    parts = (loss, gradient, hessian)
    return [sympy.lambdify(symbols, part, [corner, "numpy"], cse=True) for part in parts]


class Function(Surface):
    """weight·shape(w − shift) + constant"""

    def __init__(self, shape, start, shift=0.0, weight=1.0, constant=0.0):
        self.shape, self.weight, self.constant = shape, weight, constant
        self.shift, self.has_valleys = shift + np.zeros(len(start)), shape.valleys
        self._loss, self._gradient, self._hessian = compiled(shape.text)
        moved = {n: f"({n}{-by:+g})" for n, by in zip("xyz", self.shift, strict=False) if by}
        text = re.sub(r"\b[xyz]\b", lambda name: moved.get(name[0], name[0]), shape.text)
        text = text if weight == 1 else f"{weight:g}*({text})"
        text = f"{text}{constant:+g}" if constant else text
        self.words = [text, "--start", ",".join(f"{value:.12g}" for value in start + self.shift)]

    def losses(self, points):
        return self.weight * self._loss(*(points - self.shift).T) + self.constant

    loss = losses

    def gradient(self, w):
        return self.weight * np.array(self._gradient(*(w - self.shift)), dtype=float)

    def hessian(self, w):
        return self.weight * np.array(self._hessian(*(w - self.shift)), dtype=float)

    def bottom(self, w):
        if self.shape.only is None:
            return super().bottom(w)
        return Bottom("minimum", self.shape.only + self.shift, self.lowest())

    def polished(self, end):
        corners = (corner + self.shift for corner in self.shape.corners)
        return next((c for c in corners if norm(c - end) < 1e-3), super().polished(end))

    def nearest(self, best, points):
        if not self.has_valleys:
            return best
        curvatures, axes = np.linalg.eigh(np.nan_to_num(self.hessian(best)))
        level = axes[:, np.abs(curvatures) < 1e-9 * np.abs(curvatures).max()]
        return best + (points - best) @ level @ level.T

    def lowest(self):
        return self.weight * self.shape.lowest + self.constant

    def other_minima(self, size):
        if self.shape.only is not None:
            return ()
        ways = compass(size)[:: 1 if size == 1 else 6]
        starts = (self.shift + self.shape.box * share * way for share in (0.3, 1) for way in ways)
        return (bottom.point for bottom in map(self.bottom, starts) if bottom.kind == "minimum")

    def has_another_as_low(self, best):
        """Besides the twins that are known, it looks for minima of the same height."""
        if self.shape.repeats or self.has_valleys:
            return True
        mirrored = self.bottom(2 * self.shift - best).point
        height = self.loss(best) + 1e-8 * max(abs(self.loss(best)), 1)
        others = chain([mirrored], self.other_minima(len(best)))
        return any(norm(other - best) > 1e-3 and self.loss(other) <= height for other in others)


def draw(random, shapes):
    shape = shapes[random.choice(list(shapes))]
    size = len(set(re.findall(r"\b[xyz]\b", shape.text)))
    start = random.uniform(-shape.box, shape.box, size).round(random.choice([0, 1, 1, 2]))
    if shape.starts and random.random() < 0.6:
        start = np.array(shape.starts[random.integers(len(shape.starts))], dtype=float)
    if random.random() < 0.6:
        return Function(shape, start)
    shift = random.choice([0, 0, 1, -2, 0.5, 10], size)
    return Function(shape, start, shift, random.choice([1, 0.1, 5]), random.choice([0, 0, 3, -20]))
