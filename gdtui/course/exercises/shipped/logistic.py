"""The exercise `logistic`: its cases, and the mistakes particular to it."""

import numpy as np

from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import Extremes, Suspect
from gdtui.course.exercises.shipped.regression import LINE, TALL, WIDE, Regression, problem


def _sigmoid(scores: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-scores)))


def _cross_entropy(scores: Array, y: Array) -> Array:
    return np.asarray(np.logaddexp(0, scores) - y * scores)


_BACKWARDS = (
    "The probabilities are the wrong way round. The sigmoid is 1 / (1 + e^(−z)), with a minus."
)
_ROUNDED = "The probabilities are rounded to 0 or 1. Use them as they are."

EXAMINER = Regression(
    predict=_sigmoid,
    row_loss=_cross_entropy,
    slope=1,
    conventions=(1,),
    factor_two="Cross-entropy has no square, so its gradient has no 2.",
    wrong_losses=[
        Suspect(_BACKWARDS, lambda s, y: _cross_entropy(-s, y), "sign"),
        Suspect(
            "One of the two logs has the wrong sign. Both −log(p) and −log(1 − p) are positive.",
            lambda s, y: (2 * y - 1) * _cross_entropy(s, y),
            "sign",
        ),
        Suspect(
            "loss leaves out the rows labelled 0. Each of them costs −log(1 − p).",
            lambda s, y: y * _cross_entropy(s, y),
        ),
        Suspect("loss is a squared error. Use cross-entropy.", lambda s, y: (_sigmoid(s) - y) ** 2),
        Suspect("loss uses log10. Use np.log.", lambda s, y: _cross_entropy(s, y) / np.log(10)),
        Suspect("loss uses log2. Use np.log.", lambda s, y: _cross_entropy(s, y) / np.log(2)),
    ],
    wrong_errors=[
        Suspect(_BACKWARDS, lambda s, y: _sigmoid(-s) - y, "sign"),
        Suspect("The gradient leaves out the sigmoid: p = sigmoid(X @ w).", lambda s, y: s - y),
        Suspect(
            "The gradient has an extra factor p(1 − p). With cross-entropy, that cancels.",
            lambda s, y: (_sigmoid(s) - y) * _sigmoid(s) * _sigmoid(-s),
        ),
        Suspect(_ROUNDED, lambda s, y: (s > 0) - y),
    ],
    problems=[
        problem(LINE, [0, 1, 0, 1], [-0.5, 0.75]),
        problem(WIDE[:, :2] * (1, 37), [1, 0, 0, 1, 1], [1.213, -0.029]),
        problem(TALL[:, :2], [1, 0, 1, 0, 0, 1, 1], [-1.171, 0.893]),
        problem(WIDE, [1, 0, 0, 1, 1], [0.731, -1.127, 0.459]),
        problem(TALL, [1, 0, 0, 1, 0, 1, 1], [-1.313, 0.577, 1.149, -0.618]),
    ],
    alpha=0.4,
    extremes=Extremes(
        [problem(LINE, labels, [-100, 40]) for labels in ([0, 0, 1, 1], [1, 0, 1, 0])],
        "On a row that the model is sure of, p rounds to exactly 1, and log(1 − p) is log(0). "
        "Work from the score z = X @ w: a row costs np.logaddexp(0, z) - y * z. "
        "Or keep p away from 0 and 1, with np.clip(p, 1e-12, 1 - 1e-12).",
    ),
).examiner()
