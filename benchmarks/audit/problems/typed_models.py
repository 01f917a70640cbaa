"""Models that are typed as a formula in t, fitted by the mean squared error."""

from functools import cache, cached_property

import numpy as np
import sympy
from scipy.optimize import least_squares

from benchmarks.audit.problems.surface import Surface

# Each with the parameters that make its rows.
MODELS = {
    "a+b*exp(-k*t)": (1, 3, 0.8),
    "a*exp(b*t)": (1.5, 0.3),
    "a*t/(b+t)": (4, 1.5),
    "a*t^b": (2, 0.6),
    "a*sin(b*t)": (2, 1.3),
    "a+b*t+c*t^2": (1, -2, 0.5),
}


@cache
def compiled(text):
    """The prediction, and its first and second derivatives in the parameters."""
    t, model = sympy.Symbol("t"), sympy.sympify(text)
    names = sorted(model.free_symbols - {t}, key=str)
    first = [model.diff(name) for name in names]
    second = [slope.diff(name) for slope in first for name in names]
    return [sympy.lambdify([t, *names], part, "numpy") for part in (model, first, second)]


class TypedModel(Surface):
    def __init__(self, words, text, t, y):
        self.words, self.text, self.t, self.y, self.rows = words, text, t, y, len(y)
        self._predict, self._first, self._second = compiled(text)

    def _errors(self, w):
        return self._predict(self.t, *np.asarray(w).T[..., None]) - self.y

    def _by_row(self, derivatives, w):
        return np.array(np.broadcast_arrays(self.t, *derivatives(self.t, *w))[1:])

    def losses(self, points):
        return (self._errors(points) ** 2).mean(axis=-1)

    loss = losses

    def gradient(self, w):
        return 2 * self._by_row(self._first, w) @ self._errors(w) / self.rows

    def hessian(self, w):
        first, second = self._by_row(self._first, w), self._by_row(self._second, w)
        return 2 * (first @ first.T + (second @ self._errors(w)).reshape(len(w), -1)) / self.rows

    @cached_property
    def _fit(self):
        return least_squares(self._errors, MODELS[self.text], xtol=1e-14, ftol=1e-14).x

    def other_minima(self, size):
        return [self._fit]

    def lowest(self):
        return self.loss(self._fit)

    def has_another_as_low(self, best):
        return "sin" in self.text  # Both signs can change.


def draw(random, path):
    text = str(random.choice(list(MODELS)))
    true, t = np.array(MODELS[text]), random.uniform(0.1, 5, random.choice([15, 60])).round(3)
    y = (compiled(text)[0](t, *true) + random.normal(0, 0.15, len(t))).round(4)
    np.savetxt(path, np.c_[t, y], "%.4f", ",", header="t,y", comments="")
    start = (true * random.uniform(0.3, 2, len(true))).round(1)
    words = [str(path), "--model", text]
    words += ["--start", ",".join(map(str, start))] if random.random() < 0.7 else []
    return TypedModel(words, text, t, y)
