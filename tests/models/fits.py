"""Seeded tables for the tests of models and penalties."""

import numpy as np

from gdtui.engine import Data, data_fit
from gdtui.settings import Settings
from gdtui.settings.parts import MODELS

# Every named model, with every kind of target that it can predict.
CASES = [
    (name, classes)
    for name in filter(str.islower, MODELS)
    for classes in (0, 2, 4)
    if MODELS[name].predicts(classes)
]


def rows_of(x, y, classes=0, groups=()):
    x = np.asarray(x, dtype=float).reshape(len(y), -1)
    names = tuple(f"x{i}" for i in range(x.shape[1]))
    labels = tuple(f"c{i}" for i in range(classes)) or None
    return Data(x, names, np.asarray(y, dtype=float), "y", labels, groups)


def noisy(classes, rows=60, features=3, seed=0):
    """Features in unlike units, and a target that follows them loosely."""
    random = np.random.default_rng(seed)
    plain = random.normal(size=(rows, features))
    scores = plain @ np.random.default_rng(9).normal(size=(features, max(classes, 1)))
    scores += 1.5 * random.normal(size=scores.shape)
    y = scores.argmax(axis=1) if classes else np.abs(40 + 7 * scores[:, 0])
    return rows_of(plain * np.geomspace(0.5, 3, features) + 1, y, classes)


def fit_of(data, held_out=None, **given):
    return data_fit(data, Settings().changed(given), held_out)


def somewhere(fit, seed=1):
    return 0.4 * np.random.default_rng(seed).normal(size=len(fit.names))
