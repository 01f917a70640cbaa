"""The minimum of a logistic loss, or proof that the classes separate and there is none."""

import numpy as np

from gdtui.engine.linalg.arrays import Vector, row_blocks
from gdtui.engine.linalg.symmetric import Balanced, without
from gdtui.engine.objectives.data_fit import Logistic, sigmoid, softplus
from gdtui.engine.objectives.least_squares import columns_of
from gdtui.engine.objectives.minimum import Kind, Minimum
from gdtui.progress_callback import ProgressCallback

DOING = "Finding the best fit"


def best_boundary(problem: Logistic, on_progress: ProgressCallback) -> Minimum:
    """Newton's method, with each step halved until the loss falls. Give it scaled features."""
    x, columns = problem.signed, columns_of(problem)
    w, margins, loss = np.zeros(x.shape[1]), np.zeros(len(x)), float(np.log(2))
    for _ in range(100):
        step = -logistic_step(problem, margins, on_progress)[0]
        change = x @ step
        largest = np.abs(change).max()
        if largest <= 1e-7:  # the error after this step is about its square
            raw = columns_of(problem.original)
            negligible = 1e-9 * np.sqrt(problem.rows) / raw.sizes
            settled = _is_stiff(x, margins, columns.whitener, on_progress)
            kind: Kind = "minimum" if settled else "endless"
            return Minimum(kind, w + step, loss, negligible, columns.level, columns.level is None)
        # A direction that harms no row lowers the loss for ever.
        if change.min() >= -1e-9 * largest or (margins + change).min() > 0:
            return Minimum("endless", w + step, 0.0)
        for _ in range(40):
            if (lower := _mean_loss(margins + change)) <= loss * (1 + 1e-12):
                break
            step, change = step / 2, change / 2
        w, margins, loss = w + step, margins + change, lower
    return Minimum("endless", w, loss)


def _mean_loss(margins: Vector) -> float:
    blocks = row_blocks(len(margins), 1)
    return sum(float(softplus(-margins[which]).sum()) for which in blocks) / len(margins)


def logistic_step(
    problem: Logistic, margins: Vector, on_progress: ProgressCallback
) -> tuple[Vector, bool]:
    """Newton's step given each row·w, and whether it truly solves H·d = g.

    It is found on uncorrelated features, where the Hessian keeps its digits.
    """
    x, columns = problem.signed, columns_of(problem)
    rank = columns.whitener.shape[1]
    gradient, hessian = np.zeros(rank), np.zeros((rank, rank))
    for which in row_blocks(len(x), x.shape[1], on_progress, DOING, at_least=512):
        white = columns.whitener.T @ x[which].T
        wrong = sigmoid(-margins[which])
        gradient -= white @ wrong
        white *= np.sqrt(wrong * sigmoid(margins[which]))
        hessian += white @ white.T
    balanced = Balanced.of(hessian) if rank else None
    if balanced is None:
        return np.zeros(x.shape[1]), rank == 0
    step = columns.whitener @ balanced.shortest_solution(gradient)
    return without(columns.level, step), balanced.can_solve(gradient)


def _is_stiff(x: Vector, margins: Vector, whitener: Vector, on_progress: ProgressCallback) -> bool:
    """Whether rows that are still in doubt pin down every parameter.

    If not, the steps ended only because the others' losses have faded into rounding.
    """
    if margins.max() < 25:
        return True
    gram = np.zeros((whitener.shape[1],) * 2)
    for which in row_blocks(len(x), x.shape[1], on_progress, DOING, at_least=512):
        white = x[which][margins[which] < 25] @ whitener
        gram += white.T @ white
    values = np.linalg.eigvalsh(gram)
    return bool(values[0] > 1e-14 * values[-1])
