"""Xᵀ(y − Xw) in twice the usual precision, for refining a least-squares answer.

A number here is a pair of floats, high + low (Dekker, 1971).
"""

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.data import Data
from gdtui.engine.numerics.linalg.blocks import row_blocks
from gdtui.engine.numerics.problems.terms import Terms

Pair = tuple[Vector, Vector]


def _halves(a: Vector) -> Pair:
    """Two numbers of 26 bits each, whose products are therefore exact."""
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def _times(a: Pair, b: Pair) -> Pair:
    high = a[0] * b[0]
    (a1, a2), (b1, b2) = _halves(a[0]), _halves(b[0])
    lost = a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2
    return high, lost + a[0] * b[1] + a[1] * b[0]


def _total(terms: Pair, axis: int) -> Pair:
    high, low = terms
    # Rounded to one coarse grid, the terms add up exactly; what is left of them is tiny.
    bound = 2 * high.shape[axis] * np.abs(high).max(axis=axis, keepdims=True)
    grid = np.ldexp(1.0, np.frexp(bound)[1])
    coarse = high + grid - grid
    exact, rest = coarse.sum(axis=axis), (high - coarse + low).sum(axis=axis)
    total = exact + rest
    return total, exact - total + rest


def _columns(data: Data, terms: Terms, intercept: bool, which: slice) -> Pair:
    """[X y] for some rows, one column to a row, with products that lose nothing."""
    x = data.features[which].T
    high = np.ones((intercept + len(terms.names) + 1, x.shape[1]))
    low = np.zeros_like(high)
    term_high, term_low = high[int(intercept) :], low[int(intercept) :]
    term_high[terms.plain] = x
    for made, lower, factor in terms.products:
        product = _times((term_high[lower], term_low[lower]), (x[factor], np.zeros(1)))
        term_high[made], term_low[made] = product
    high[-1] = data.target[which]
    return high, low


def normal_residual(
    data: Data, terms: Terms, intercept: bool, w: Vector, on_progress: ProgressCallback
) -> Vector:
    weights = np.append(-w, 1.0)[:, None]
    parts = []
    for which in row_blocks(len(data.target), 4 * len(weights), on_progress, "Refining the fit"):
        columns = _columns(data, terms, intercept, which)
        errors = _total(_times(columns, (weights, np.zeros_like(weights))), axis=0)
        parts.append(_total(_times(columns, errors), axis=1))
    highs, lows = np.array(parts).transpose(1, 0, 2)
    return _total((highs, lows), axis=0)[0][:-1]
