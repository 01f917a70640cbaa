"""Solving Hd = g, and finding H's curvatures, when H is badly scaled or singular."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdtui.engine.core.arrays import EPSILON, Mask, Vector, length, quiet
from gdtui.engine.core.spectrum import Spectrum


@dataclass(frozen=True, eq=False)
class Balanced:
    """A symmetric matrix, rescaled to a unit diagonal so that units cannot hide its rank."""

    sizes: Vector
    values: Vector  # eigenvalues, ascending
    vectors: Vector

    @classmethod
    def of(cls, matrix: Vector) -> "Balanced | None":
        """None if the matrix is not finite."""
        sizes = np.sqrt(np.abs(matrix.diagonal()))
        sizes[sizes == 0] = 1
        balanced = matrix / sizes / sizes[:, None]
        if not np.isfinite(balanced).all():
            return None
        return cls(sizes, *np.linalg.eigh(balanced))

    @property
    def rounding(self) -> float:
        """Eigenvalues no larger than this are zero."""
        return 8 * EPSILON * len(self.values) * float(max(-self.values[0], self.values[-1]))

    @cached_property
    def zeros(self) -> Mask:
        return np.abs(self.values) <= self.rounding

    @property
    def level(self) -> Vector | None:
        """Orthonormal columns that span the null space, if there is one."""
        return null_space(self.vectors[:, self.zeros], self.sizes) if self.zeros.any() else None

    def shortest_solution(self, g: Vector) -> Vector:
        slopes = g / self.sizes @ self.vectors
        d: Vector = self.vectors @ np.where(self.zeros, 0.0, slopes / self.values) / self.sizes
        return without(self.level, d)

    def can_solve(self, g: Vector, w: Vector | float = 0.0) -> bool:
        """Whether Hd = g has any solution, given that g was rounded while computing it at w."""
        balanced = g / self.sizes
        stray = balanced @ self.vectors[:, self.zeros]
        return length(stray) <= 1e-9 * length(balanced) + self.rounding * length(w * self.sizes)

    def blur(self, w: Vector) -> Vector:
        """How far the rounding of the other parameters can move each one at a minimum w."""
        vectors = self.vectors[:, ~self.zeros]
        influence = np.abs(vectors / self.values[~self.zeros] @ vectors.T)
        np.fill_diagonal(influence, 0)
        blur: Vector = influence.sum(axis=1) / self.sizes * (self.sizes @ np.abs(w))
        return 16 * EPSILON * blur


def without(level: Vector | None, w: Vector) -> Vector:
    """w less its part along the level directions."""
    return w if level is None else w - level @ (level.T @ w)


def null_space(vectors: Vector, sizes: Vector, noise: float = 1e-13) -> Vector | None:
    """An orthonormal basis for null vectors that were found with columns divided by `sizes`."""
    if not vectors.shape[1]:
        return None
    # A parameter that takes no part must stay at exactly 0, or small units would magnify it.
    rows = np.flatnonzero(np.abs(vectors).max(axis=1) > noise)
    involved = vectors[rows]
    if sizes[rows].max() > 1e4 * sizes[rows].min():
        order = _untangle(involved, sizes[rows], noise)
        rows, involved = rows[order], involved[order]
    basis = np.zeros_like(vectors)
    basis[rows] = np.linalg.qr(involved / sizes[rows, None]).Q
    return basis


def _untangle(vectors: Vector, sizes: Vector, noise: float) -> list[int]:
    """Gaussian elimination in place, so that no one parameter's units swamp every vector.

    Returns the order of rows, pivots first, in which QR then keeps the smallest entries.
    """
    pivots = []
    for first in range(vectors.shape[1]):
        rest = vectors[:, first:]
        rest /= np.abs(rest).max(axis=0)
        rest[np.abs(rest) <= noise] = 0
        row = int((np.abs(rest).max(axis=1) / sizes).argmax())
        column = int(np.abs(rest[row]).argmax())
        rest[:, [0, column]] = rest[:, [column, 0]]
        rest[:, 1:] -= np.outer(rest[:, 0], rest[row, 1:] / rest[row, 0])
        rest[row, 1:] = 0
        pivots.append(row)
    return pivots + sorted(set(range(len(sizes))) - set(pivots))


@quiet
def spectrum_of(hessian: Vector) -> Spectrum:
    if not np.isfinite(hessian).all():
        hessian = np.zeros_like(hessian)
    values, vectors = np.linalg.eigh(hessian)
    rounding = 8 * EPSILON * len(values) * (np.abs(vectors) * (np.abs(hessian) @ np.abs(vectors)))
    kept = np.abs(values) > rounding.sum(axis=0)
    return Spectrum(values[kept], vectors[:, kept])
