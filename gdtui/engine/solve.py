"""Solving Hd = g when H is badly scaled or singular."""

from dataclasses import dataclass

import numpy as np

from gdtui.engine.arrays import EPSILON, Vector, length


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

    @property
    def level(self) -> Vector | None:
        """Orthonormal columns that span the null space, if there is one."""
        return null_space(self.vectors[:, np.abs(self.values) <= self.rounding], self.sizes)

    def inverse(self) -> Vector:
        kept = np.abs(self.values) > self.rounding
        vectors = self.vectors[:, kept] / self.sizes[:, None]
        return vectors / self.values[kept] @ vectors.T

    def shortest_solution(self, g: Vector) -> Vector:
        d = self.inverse() @ g
        level = self.level
        return d if level is None else d - level @ (level.T @ d)

    def can_solve(self, g: Vector, w: Vector) -> bool:
        """Whether Hd = g has any solution, given that g was rounded while computing it at w."""
        balanced = g / self.sizes
        stray = balanced @ self.vectors[:, np.abs(self.values) <= self.rounding]
        return length(stray) <= 1e-9 * length(balanced) + self.rounding * length(w * self.sizes)

    def blur(self, w: Vector) -> Vector:
        """How far rounding in the gradient can move a minimum at w."""
        blur: Vector = np.abs(self.inverse()) @ self.sizes * (self.sizes @ np.abs(w))
        coupled = np.count_nonzero(self.vectors, axis=1) > 1
        return 8 * EPSILON * blur * coupled


def null_space(vectors: Vector, sizes: Vector, noise: float = 1e-13) -> Vector | None:
    """An orthonormal basis for null vectors that were found with columns divided by `sizes`."""
    if not vectors.shape[1]:
        return None
    # A parameter that takes no part must stay at exactly 0, or small units would magnify it.
    involved = np.flatnonzero(np.abs(vectors).max(axis=1) > noise)
    involved = involved[np.argsort(sizes[involved])]  # QR is accurate with large rows first
    basis = np.zeros_like(vectors)
    basis[involved] = np.linalg.qr(vectors[involved] / sizes[involved, None]).Q
    return basis
