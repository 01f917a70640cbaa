"""Small array helpers that the whole engine shares."""

import math

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
LONG_VECTOR = 500  # entries; past this, the careful way to a norm takes as long as a step

# Overflow and NaN are outcomes here, so numpy must not warn of them. Use as a decorator.
quiet = np.errstate(all="ignore")


@quiet
def lengths(vectors: Vector, axis: int = -1) -> Vector:
    """Euclidean norms that survive entries whose squares would overflow or vanish."""
    if vectors.shape[axis] > LONG_VECTOR:
        quick: Vector = np.linalg.norm(vectors, axis=axis)
        if (((quick > 1e-140) & (quick < 1e140)) | ~vectors.any(axis=axis)).all():
            return quick
    norms: Vector = np.hypot.reduce(vectors, axis=axis, initial=0.0)
    return norms


def length(vector: Vector) -> float:
    return float(lengths(vector)) if len(vector) > LONG_VECTOR else math.hypot(*vector.tolist())


def first_true(mask: Mask) -> int | None:
    return int(mask.argmax()) if mask.any() else None
