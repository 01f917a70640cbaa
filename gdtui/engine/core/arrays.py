"""Small array helpers that the whole engine shares."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gdtui.common.progress import ProgressCallback, ignore_progress

Vector = NDArray[np.float64]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
BLOCK_VALUES = 32_768  # a block of this many numbers stays in the processor's cache

# Overflow and NaN are outcomes here, so numpy must not warn of them. Use as a decorator.
quiet = np.errstate(all="ignore")


def lengths(vectors: Vector, axis: int = -1) -> Vector:
    """Euclidean norms that survive entries whose squares would overflow or vanish."""
    norms: Vector = np.hypot.reduce(vectors, axis=axis, initial=0.0)
    return norms


def length(vector: Vector) -> float:
    return math.hypot(*vector.tolist())


def first_true(mask: Mask) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def r_factor(matrix: Vector) -> Vector:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def row_blocks(
    rows: int,
    width: int,
    on_progress: ProgressCallback = ignore_progress,
    doing: str = "",
    at_least: int = 64,
) -> Iterator[slice]:
    size = max(BLOCK_VALUES // width, at_least)
    for first in range(0, rows, size):
        if first:
            on_progress(doing, first / rows)
        yield slice(first, first + size)
