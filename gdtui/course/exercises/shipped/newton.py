"""The exercise `newton`."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gdtui.course.exercises.grading.loops import loop_suspects, looped, losses_of_loop, miscounted
from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import Arguments, Examiner, Mistake, Suspect, Trial

_COUPLING = np.array([[1.0, 0.5, -0.3], [0.2, 1.0, 0.6], [-0.4, 0.3, 1.0]])


# The docstrings of these four describe them to the learner.
def _valley_gradient(w: ArrayLike) -> Array:
    """the gradient of (1 − x)² + 100(y − x²)²"""
    x, y = np.ravel(w)
    return np.array([2 * (x - 1) - 400 * x * (y - x**2), 200 * (y - x**2)], dtype=float)


def _valley_hessian(w: ArrayLike) -> Array:
    """its Hessian"""
    x, y = np.ravel(w)
    return np.array([[2 - 400 * y + 1200 * x**2, -400 * x], [-400 * x, 200]], dtype=float)


def _flat_gradient(w: ArrayLike) -> Array:
    """the gradient of a bowl with three weights and a flat bottom"""
    return np.asarray(_COUPLING.T @ (4 * (_COUPLING @ np.ravel(w) - 1) ** 3))


def _flat_hessian(w: ArrayLike) -> Array:
    """its Hessian"""
    return np.asarray(_COUPLING.T * 12 * (_COUPLING @ np.ravel(w) - 1) ** 2 @ _COUPLING)


def _valley_loss(w: Array) -> ArrayLike:
    return np.asarray((1 - w[0]) ** 2 + 100 * (w[1] - w[0] ** 2) ** 2)


def _move(case: Arguments, w: Array) -> Array:
    return _solve(case["hessian"](w), case["gradient"](w))


def _solve(H: Array, g: Array) -> Array:
    """NaN where a wrong method has wandered to a singular Hessian."""
    try:
        return np.linalg.solve(H, g).astype(float)
    except np.linalg.LinAlgError:
        return g * np.nan


def _with_every_gradient(gradient: Any, hessian: Any, w: Array, steps: int) -> Array:
    total = np.zeros_like(w)
    for _ in range(steps):
        total += gradient(w)
        w = w - _solve(hessian(w), total)
    return w


_VALLEY = {"gradient": _valley_gradient, "hessian": _valley_hessian, "w": np.array([-1.2, 1.0])}
_FLAT = {
    "gradient": _flat_gradient,
    "hessian": _flat_hessian,
    "w": np.array([7.313, -9.127, 4.459]),
}
_SLIPS = {
    "sign": "The step goes the wrong way. Solve H d = g, then subtract d from w.",
    "factor-two": "The step is {size} its right size. It is exactly d, where H d = g.",
}
_EACH_ENTRY = (
    "newton_step divides by entries of H, which is not solving H d = g: / and **-1 work entry by "
    "entry. Use np.linalg.solve."
)

_STEP = Trial(
    "newton_step",
    [
        {"w": np.array([3.0, 2]), "g": np.array([4.0, 5.5]), "H": np.array([[2.0, 1], [1, 2]])},
        {"w": np.array([1.713]), "g": np.array([-9.291]), "H": np.array([[2.837]])},
        {"w": np.array([0.731, -1.427, 2.159]), "g": np.array([5.113, -3.371, 8.049])}
        | {"H": _COUPLING.T @ _COUPLING},
    ],
    lambda w, g, H: w - _solve(H, g),
    [
        Suspect(_EACH_ENTRY, lambda w, g, H: w - g / np.diag(H)),
        Suspect(_EACH_ENTRY, lambda w, g, H: w - (1 / H) @ g),
        Suspect(
            "newton_step multiplies g by H, where it should solve H d = g.",
            lambda w, g, H: w - H @ g,
        ),
        Suspect(
            "newton_step returns the move. Return the new w: the old one, less d.",
            lambda w, g, H: _solve(H, g),
        ),
    ],
    _SLIPS,
    moves_by="g",
    table=Mistake("other", _EACH_ENTRY),
)

_LOOP = Trial(
    "newton",
    [_VALLEY | {"steps": 1}, _VALLEY | {"steps": 2}, _FLAT | {"steps": 1}, _FLAT | {"steps": 7}],
    looped(_move),
    [
        *loop_suspects(_move),
        Suspect(
            "newton keeps its first Hessian. Find it again, at the new w, inside the loop.",
            looped(lambda case, w: _solve(case["hessian"](case["w"]), case["gradient"](w))),
        ),
        Suspect(
            "newton keeps its first gradient. Find it again, at the new w, inside the loop.",
            looped(lambda case, w: _solve(case["hessian"](w), case["gradient"](case["w"]))),
        ),
        Suspect(
            "The gradient builds up from step to step. Use only the one at the current w.",
            _with_every_gradient,
            "not-reset",
        ),
    ],
    _SLIPS,
    moves_by="gradient",
    probes=[partial(miscounted, _move)],
)

EXAMINER = Examiner([_STEP, _LOOP], losses_of_loop(_LOOP, _VALLEY | {"steps": 5}, _valley_loss))
