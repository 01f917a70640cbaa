"""The minimum of a quadratic loss, to nearly every digit."""

from dataclasses import dataclass

import numpy as np

from gdtui.engine.linalg.arrays import EPSILON, Vector, length, lengths
from gdtui.engine.linalg.double_double import normal_residual
from gdtui.engine.linalg.symmetric import Balanced, null_space, without
from gdtui.engine.objectives.data_fit import DataFit
from gdtui.engine.objectives.minimum import Minimum
from gdtui.engine.objectives.objective import Objective
from gdtui.progress_callback import ProgressCallback

CHEAP_TO_REFINE = 200_000  # feature values


@dataclass(frozen=True, eq=False)
class Columns:
    """The singular value decomposition of X, with every column scaled to length 1."""

    sizes: Vector
    left: Vector
    whitener: Vector  # X @ whitener has orthonormal columns
    level: Vector | None
    condition: float


def columns_of(problem: DataFit) -> Columns:
    def decompose() -> Columns:
        x, _ = problem.compressed
        sizes = lengths(x, axis=0)
        sizes[sizes == 0] = 1
        left, values, right = np.linalg.svd(x / sizes, full_matrices=len(x) < len(sizes))
        rank = int((values > values[0] * EPSILON * max(len(sizes), 32)).sum())
        condition = float(values[0] / values[rank - 1]) if rank else 1.0
        level = null_space(right[rank:].T, sizes, min(64 * EPSILON * condition, 1e-6))
        whitener = right[:rank].T / values[:rank] / sizes[:, None]
        return Columns(sizes, left[:, :rank], whitener, level, condition)

    return problem.remember("columns", decompose)


def fit(problem: DataFit, on_progress: ProgressCallback) -> Minimum:
    """The least-squares parameters; where there are many, the shortest."""
    x, y = problem.compressed
    columns = columns_of(problem)
    whitener, level = columns.whitener, columns.level

    any_best = whitener @ (y @ columns.left)
    w = without(level, any_best)
    if not length(x @ (w - any_best)) <= 1e-3 * length(y):
        w = any_best  # in units far enough apart, rounding makes the shortest no minimum at all
    reach = lengths(whitener)  # how far each parameter moves for a unit change in y
    blur = 4 * EPSILON * reach * length(w * columns.sizes)
    error = blur + EPSILON * reach * columns.condition * length(x @ w - y)
    doubt = (1e-12 if columns.condition > 100 else 1e-8) * np.abs(w) < error
    if problem.rows * len(w) <= CHEAP_TO_REFINE or doubt.any():
        w = _refine(problem, columns, w, on_progress)
    parts = np.abs(w) * columns.sizes
    w = np.where(parts < EPSILON / 4 * parts.max(), 0, w)  # a 0, but for rounding

    no_effect = 1e-9 * problem.summary.deviations[-1] * np.sqrt(problem.rows) / columns.sizes
    negligible = np.maximum(blur, no_effect)
    return Minimum("minimum", w, problem.loss(w), negligible, level, unique=level is None)


def _refine(problem: DataFit, columns: Columns, w: Vector, on_progress: ProgressCallback) -> Vector:
    """Newton's steps, on a gradient that is free of rounding."""
    last = np.inf
    for _ in range(8):
        change = normal_residual(problem, w, on_progress) @ columns.whitener
        if not length(change) < last / 2:  # no longer gaining, or beyond the range of floats
            break
        correction, last = without(columns.level, columns.whitener @ change), length(change)
        w = w + correction
        if (np.abs(correction) * columns.condition <= 0.01 * np.abs(w)).all():
            break  # the next would be smaller by about ε × the condition number
    return w


def vertex(problem: Objective) -> Minimum:
    """The bottom of a quadratic formula."""
    w = np.zeros(len(problem.names))
    hessian = Balanced.of(problem.hessian(w))
    if hessian is None:
        return Minimum("unknown", w, problem.loss(w))
    if hessian.values[0] < -hessian.rounding or not hessian.can_solve(problem.gradient(w), w):
        return Minimum("endless", w, -np.inf)
    for _ in range(2):  # the second pass mends the rounding of the first
        w = w - hessian.shortest_solution(problem.gradient(w))
    level = hessian.level
    return Minimum("minimum", w, problem.loss(w), hessian.blur(w), level, unique=level is None)
