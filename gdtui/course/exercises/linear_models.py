"""The exercises `linear` and `logistic`: their cases, and the mistakes particular to each."""

from collections.abc import Sequence

import numpy as np

from gdtui.common.learner_code import WHOLE_NUMBERS
from gdtui.course.exercises.regression import RegressionExaminer
from gdtui.course.exercises.submission import Array
from gdtui.course.exercises.trial import Arguments, Extremes

LINE = np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]])
# Awkward numbers, and more weights, so that no two mistakes give the same answer.
WIDE = np.array(
    [
        [1, 0.537, -1.219],
        [1, 1.843, 0.471],
        [1, -0.762, 2.113],
        [1, 2.391, 1.657],
        [1, 1.129, -0.383],
    ]
)
TALL = np.column_stack([np.ones(7), np.sin(np.outer(range(1, 8), (1.0, 2.3, 4.1))) + 0.4]).round(3)


def _problem(X: Array, y: Sequence[float], w: list[float]) -> Arguments:
    return {"X": X, "y": np.array(y, dtype=float), "w": np.array(w, dtype=float)}


_CUT = f"The predictions lose their fractions. {WHOLE_NUMBERS}"

LINEAR = RegressionExaminer(
    predict=lambda scores: scores,
    row_loss=lambda scores, y: (scores - y) ** 2,
    slope=2,
    conventions=(1, 0.5),
    factor_two="A loss with 1/m in front has 2/m in its gradient; one with 1/(2m) has 1/m.",
    wrong_losses=[
        ("sign", "loss adds y to the prediction. Subtract it.", lambda s, y: (s + y) ** 2),
        ("integer", _CUT, lambda s, y: (np.trunc(s) - y) ** 2),
        ("other", "loss does not square the errors.", lambda s, y: s - y),
        (
            "other",
            "loss takes each error's absolute value. Square it instead.",
            lambda s, y: abs(s - y),
        ),
        (
            "other",
            "loss squares the total, in which errors cancel. Square each error, then add.",
            lambda s, y: np.mean(s - y) ** 2,
        ),
        (
            "other",
            "loss takes a square root. The mean squared error has none.",
            lambda s, y: np.sqrt(np.mean((s - y) ** 2)),
        ),
    ],
    wrong_errors=[
        ("integer", _CUT, lambda s, y: np.trunc(s) - y),
        (
            "integer",
            f"The errors lose their fractions. {WHOLE_NUMBERS}",
            lambda s, y: np.trunc(s - y),
        ),
        ("sign", "gradient adds y to the prediction. Subtract it.", lambda s, y: s + y),
        (
            "other",
            "The gradient uses squared errors. Do not square them here.",
            lambda s, y: (s - y) ** 2,
        ),
        ("sign", "The gradient drops the errors' signs. Keep them.", lambda s, y: abs(s - y)),
    ],
    problems=[
        _problem(LINE, [3, 5, 6, 9], [0.5, 1.5]),
        _problem(WIDE[:, :2], [31.417, -12.093, 57.731, 8.269, 44.903], [3.613, -7.291]),
        _problem(TALL[:, :2], [2.71, 4.13, 0.59, -1.87, -0.23, 1.41, 3.67], [-2.171, 0.893]),
        _problem(WIDE, [2.113, 3.371, -1.049, 4.283, 0.917], [0.731, -1.427, 2.159]),
        _problem(TALL, [6.1, -2.3, 0.7, 9.2, -4.9, 3.3, 1.6], [-1.313, 0.577, 2.449, -0.618]),
    ],
    alpha=0.02,
)


def _sigmoid(scores: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-scores)))


def _cross_entropy(scores: Array, y: Array) -> Array:
    return np.asarray(np.logaddexp(0, scores) - y * scores)


_BACKWARDS = (
    "The probabilities are the wrong way round. The sigmoid is 1 / (1 + e^(−z)), with a minus."
)
_ROUNDED = "The probabilities are rounded to 0 or 1. Use them as they are."

LOGISTIC = RegressionExaminer(
    predict=_sigmoid,
    row_loss=_cross_entropy,
    slope=1,
    conventions=(1,),
    factor_two="Cross-entropy has no square, so its gradient has no 2.",
    wrong_losses=[
        ("sign", _BACKWARDS, lambda s, y: _cross_entropy(-s, y)),
        (
            "sign",
            "One of the two logs has the wrong sign. Both −log(p) and −log(1 − p) are positive.",
            lambda s, y: (2 * y - 1) * _cross_entropy(s, y),
        ),
        (
            "other",
            "loss leaves out the rows labelled 0. Each of them costs −log(1 − p).",
            lambda s, y: y * _cross_entropy(s, y),
        ),
        (
            "other",
            "loss is a squared error. Use cross-entropy.",
            lambda s, y: (_sigmoid(s) - y) ** 2,
        ),
        ("other", "loss uses log10. Use np.log.", lambda s, y: _cross_entropy(s, y) / np.log(10)),
        ("other", "loss uses log2. Use np.log.", lambda s, y: _cross_entropy(s, y) / np.log(2)),
    ],
    wrong_errors=[
        ("sign", _BACKWARDS, lambda s, y: _sigmoid(-s) - y),
        ("other", "The gradient leaves out the sigmoid: p = sigmoid(X @ w).", lambda s, y: s - y),
        (
            "other",
            "The gradient has an extra factor p(1 − p). With cross-entropy, that cancels.",
            lambda s, y: (_sigmoid(s) - y) * _sigmoid(s) * _sigmoid(-s),
        ),
        ("other", _ROUNDED, lambda s, y: (s > 0) - y),
    ],
    problems=[
        _problem(LINE, [0, 1, 0, 1], [-0.5, 0.75]),
        _problem(WIDE[:, :2] * (1, 37), [1, 0, 0, 1, 1], [1.213, -0.029]),
        _problem(TALL[:, :2], [1, 0, 1, 0, 0, 1, 1], [-1.171, 0.893]),
        _problem(WIDE, [1, 0, 0, 1, 1], [0.731, -1.127, 0.459]),
        _problem(TALL, [1, 0, 0, 1, 0, 1, 1], [-1.313, 0.577, 1.149, -0.618]),
    ],
    alpha=0.4,
    extremes=Extremes(
        [_problem(LINE, labels, [-100, 40]) for labels in ([0, 0, 1, 1], [1, 0, 1, 0])],
        "On a row that the model is sure of, p rounds to exactly 1, and log(1 − p) is log(0). "
        "Work from the score z = X @ w: a row costs np.logaddexp(0, z) - y * z. "
        "Or keep p away from 0 and 1, with np.clip(p, 1e-12, 1 - 1e-12).",
    ),
)
