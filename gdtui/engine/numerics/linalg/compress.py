"""Any number of rows, squeezed into a few that give the same sums of squares.

A squared error depends on [X y] only through its R factor, so one pass over the data
makes every later step cost the same for a million rows as for ten.
"""

from dataclasses import dataclass

import numpy as np

from gdtui.common.progress import ProgressCallback
from gdtui.engine.core.arrays import Vector, lengths, quiet
from gdtui.engine.core.data import Data
from gdtui.engine.numerics.linalg.blocks import row_blocks
from gdtui.engine.numerics.problems.terms import Terms


@dataclass(frozen=True, eq=False)
class Summary:
    """Of the terms, then the target."""

    means: Vector
    deviations: Vector
    factor: Vector | None  # the R factor of the columns less their means, if it was asked for


@quiet
def summarise(
    data: Data, terms: Terms, with_factor: bool, on_progress: ProgressCallback
) -> Summary:
    """The factor takes as many times longer as there are columns."""
    rows, width = len(data.target), len(terms.names) + 2

    def columns(which: slice) -> Vector:
        target = data.target[which]
        block = np.empty((len(target), width), order="F")
        block[:, 0] = 1
        block[:, 1:-1] = terms.of(data.features[which])
        block[:, -1] = target
        return block

    # Taking away a typical value keeps the digits of columns that lie far from zero,
    # and turns a constant column into exact zeros.
    sample = np.sort(columns(slice(None, None, rows // 64 + 1)), axis=0)
    typical = sample[len(sample) // 2]
    typical[0] = 0

    factor, sums, sizes = np.empty((0, width)), np.zeros(width), np.zeros(width)
    for which in row_blocks(rows, width, on_progress, "Summarising the rows", at_least=2 * width):
        block = columns(which)
        block -= typical
        if with_factor:
            factor = r_factor(np.concatenate([factor.T, block.T], axis=1).T)
        else:
            sums, sizes = sums + block.sum(axis=0), np.hypot(sizes, lengths(block, axis=0))
    if not with_factor:
        offsets, roots = sums[1:] / rows, sizes[1:] / np.sqrt(rows)
        shares = np.divide(offsets, roots, out=np.zeros(width - 1), where=roots > 0)
        return Summary(typical[1:] + offsets, roots * np.sqrt((1 - shares**2).clip(0)), None)

    # The first column is all ones, so the first row holds the means and the others are centred.
    means = typical[1:] + factor[0, 1:] / factor[0, 0]
    centred = factor[1:, 1:]
    return Summary(means, lengths(centred, axis=0) / np.sqrt(rows), centred)


def r_factor(matrix: Vector) -> Vector:
    return np.asarray(np.linalg.qr(matrix, mode="r"))
