"""What the columns of X say about a convex fit: its level directions and its curvatures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import EPSILON, Vector, lengths
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.linalg.interruptible import interruptible
from gdtui.engine.numerics.linalg.symmetric import null_space

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.convex_fit import ConvexFit

FEW_COLUMNS = 100
DOING = "Comparing the columns"


@dataclass(frozen=True, eq=False)
class Columns:
    """The singular value decomposition of X, with every column scaled to length 1."""

    sizes: Vector
    left: Vector
    whitener: Vector  # X @ whitener has orthonormal columns
    level: Vector | None
    condition: float


def row_space(fit: "ConvexFit") -> Vector | None:
    """For a ridge fit with far more columns than rows: orthonormal columns that span its rows.

    Outside them only the penalty acts, so the large factorisations shrink to the size of the rows.
    """
    x, _ = fit.compressed
    if fit.ridge is None or fit.width < max(2 * len(x), FEW_COLUMNS):
        return None
    # The first axis comes first and stays apart, since it may be an unpenalised intercept.
    return fit.remember("row space", lambda: np.linalg.qr(np.c_[np.eye(fit.width, 1), x.T]).Q)


def with_ridge(fit: "ConvexFit", basis: Vector | None = None) -> tuple[Vector, Vector]:
    """The compressed X and y, with a further row for each weight that acts as the L2 penalty."""
    x, y = fit.compressed
    if fit.ridge is None:
        return x, y
    x = x if basis is None else x @ basis
    roots = np.sqrt(fit.ridge[: x.shape[1]] / (fit.most_curvature * fit.weight))
    return np.concatenate([x, np.diag(roots)]), np.append(y, np.zeros(len(roots)))


def column_sizes(x: Vector) -> Vector:
    sizes = lengths(x, axis=0)
    sizes[sizes == 0] = 1
    return sizes


def columns_of(fit: "ConvexFit", on_progress: ProgressCallback = ignore_progress) -> Columns:
    def decompose() -> Columns:
        basis = row_space(fit)
        x, _ = with_ridge(fit, basis)
        sizes = column_sizes(x)
        left, values, right = np.linalg.svd(x / sizes, full_matrices=len(x) < len(sizes))
        rank = int((values > values[0] * EPSILON * max(len(sizes), 32)).sum())
        condition = float(values[0] / values[rank - 1]) if rank else 1.0
        level = null_space(right[rank:].T, sizes, min(64 * EPSILON * condition, 1e-6))
        whitener = right[:rank].T / values[:rank] / sizes[:, None]
        if basis is not None:
            sizes, whitener, level = column_sizes(fit.compressed[0]), basis @ whitener, None
        return Columns(sizes, left[:, :rank], whitener, level, condition)

    return fit.remember("columns", lambda: interruptible(decompose, fit.width, on_progress, DOING))


def level_directions(fit: "ConvexFit", on_progress: ProgressCallback) -> Vector | None:
    """Orthonormal columns: the changes of w that change neither a prediction nor the penalty."""
    home = fit.home
    level = columns_of(home, on_progress).level
    if level is not None and fit is not home:
        # Rank is judged once, so that scaled and unscaled runs agree on what a minimum is.
        sizes, scaling = column_sizes(fit.compressed[0]), fit.standardised.scaling
        assert scaling is not None
        moved = (scaling.from_units if fit.scaling else scaling.to_units)(level.T).T
        moved = moved * sizes[:, None]
        moved /= np.abs(moved).max(axis=0)
        level = interruptible(lambda: null_space(moved, sizes), fit.width, on_progress, DOING)
    if fit.model.single_score:
        return level
    parts = [np.kron(fit.model.loss.shifts, np.eye(fit.width)[:, fit.unpenalised_columns])]
    if level is not None:
        parts.append(np.kron(fit.contrasts, level))
    directions: Vector = np.concatenate(parts, axis=1)
    return directions if directions.size else None


def bounding_spectrum(fit: "ConvexFit", on_progress: ProgressCallback) -> Spectrum:
    """The Hessian's spectrum if every row's loss curved as much as it can."""
    rank = columns_of(fit.home, on_progress).whitener.shape[1]

    def of_one_score() -> tuple[Vector, Vector]:
        # X's singular values keep the small curvatures that XᵀX would round away.
        basis = row_space(fit)
        _, values, right = np.linalg.svd(with_ridge(fit, basis)[0], full_matrices=False)
        curvatures = fit.most_curvature * fit.weight * values[:rank] ** 2
        if basis is None or fit.ridge is None:
            return curvatures[::-1], right[:rank][::-1].T
        outside = np.linalg.qr(basis, mode="complete").Q[:, basis.shape[1] :]
        curvatures = np.append(curvatures, np.full(outside.shape[1], fit.ridge[-1]))
        order = np.argsort(curvatures)
        return curvatures[order], np.c_[basis @ right[:rank].T, outside][:, order]

    curvatures, directions = interruptible(of_one_score, fit.width, on_progress, DOING)
    if fit.model.single_score:
        return Spectrum(curvatures, directions)
    contrasts, shifts = fit.contrasts, fit.model.loss.shifts
    curvatures = np.tile(curvatures, contrasts.shape[1])
    directions = np.asarray(np.kron(contrasts, directions), dtype=float)
    if fit.ridge is not None:  # along a shift of every class's weights, only the penalty curves
        penalised = ~fit.unpenalised_columns
        curvatures = np.append(curvatures, fit.ridge[: fit.width][penalised])
        directions = np.c_[directions, np.kron(shifts, np.eye(fit.width)[:, penalised])]
    order = np.argsort(curvatures)
    return Spectrum(curvatures[order], directions[:, order])
