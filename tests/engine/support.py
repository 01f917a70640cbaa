"""What the engine's tests share."""

from functools import cache

import numpy as np

from gdtui.engine import Data, data_fit, judge, run
from gdtui.inputs.load import load
from gdtui.settings import Settings


@cache
def named(source):
    return load(source, Settings()).problem


def descend(problem, **given):
    problem = named(problem) if isinstance(problem, str) else problem
    return run(problem, Settings().changed(given))


def verdict(problem, **given):
    return judge(descend(problem, **given))


def table(x, y, **options):
    x = np.asarray(x, dtype=float).reshape(len(y), -1)
    names = tuple(f"x{i}" for i in range(x.shape[1]))
    labels = ("0", "1") if options.get("model") == "logistic" else None
    data = Data(x, names, np.asarray(y, dtype=float), "y", labels)
    return data_fit(data, Settings().changed(options))
