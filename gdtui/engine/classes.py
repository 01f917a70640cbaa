"""The minimum of a logistic loss, or proof that the classes separate and there is none."""

import numpy as np

from gdtui.engine.arrays import Vector, row_blocks
from gdtui.engine.bottom import Bottom, Kind
from gdtui.engine.least_squares import columns_of
from gdtui.engine.models import Logistic, sigmoid, softplus
from gdtui.engine.solve import Balanced, without
from gdtui.watch import Watch

DOING = "Finding the best fit"


def best_boundary(problem: Logistic, watch: Watch) -> Bottom:
    """Newton's method, with each step halved until the loss falls. Give it scaled features."""
    x, columns = problem.signed, columns_of(problem)
    w, margins, loss = np.zeros(x.shape[1]), np.zeros(len(x)), float(np.log(2))
    for _ in range(100):
        step = -logistic_step(problem, margins, watch)[0]
        change = x @ step
        largest = np.abs(change).max()
        if largest <= 1e-7:  # the error after this step is about its square
            raw = columns_of(problem.original)
            negligible = 1e-9 * np.sqrt(problem.rows) / raw.sizes
            settled = _is_stiff(x, margins, columns.whitener, watch)
            kind: Kind = "minimum" if settled else "endless"
            return Bottom(kind, w + step, loss, negligible, columns.level, columns.level is None)
        # A direction that harms no row lowers the loss for ever.
        if change.min() >= -1e-9 * largest or (margins + change).min() > 0:
            return Bottom("endless", w + step, 0.0)
        for _ in range(40):
            if (lower := _mean_loss(margins + change)) <= loss * (1 + 1e-12):
                break
            step, change = step / 2, change / 2
        w, margins, loss = w + step, margins + change, lower
    return Bottom("endless", w, loss)


def _mean_loss(margins: Vector) -> float:
    blocks = row_blocks(len(margins), 1)
    return sum(float(softplus(-margins[which]).sum()) for which in blocks) / len(margins)


def logistic_step(problem: Logistic, margins: Vector, watch: Watch) -> tuple[Vector, bool]:
    """Newton's step given each row·w, and whether it truly solves H·d = g.

    It is found on uncorrelated features, where the Hessian keeps its digits.
    """
    x, columns = problem.signed, columns_of(problem)
    rank = columns.whitener.shape[1]
    gradient, hessian = np.zeros(rank), np.zeros((rank, rank))
    for which in row_blocks(len(x), x.shape[1], watch, DOING, at_least=512):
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


def _is_stiff(x: Vector, margins: Vector, whitener: Vector, watch: Watch) -> bool:
    """Whether rows that are still in doubt pin down every parameter.

    If not, the steps ended only because the others' losses have faded into rounding.
    """
    if margins.max() < 25:
        return True
    gram = np.zeros((whitener.shape[1],) * 2)
    for which in row_blocks(len(x), x.shape[1], watch, DOING, at_least=512):
        white = x[which][margins[which] < 25] @ whitener
        gram += white.T @ white
    values = np.linalg.eigvalsh(gram)
    return bool(values[0] > 1e-14 * values[-1])
