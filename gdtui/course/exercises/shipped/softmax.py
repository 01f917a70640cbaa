"""The exercise `softmax`: probabilities for several classes, their loss and its gradient."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdtui.course.exercises.grading.loops import losses_of_gradients
from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import (
    Arguments,
    Behaviour,
    Examiner,
    Extremes,
    Suspect,
    Trial,
)
from gdtui.course.exercises.shipped.regression import LINE, LOSS_SLIPS, TALL, WIDE

# No two of m, n and k are equal, so that a wrong axis or a missing transpose cannot pass.
_PROBLEMS: list[Arguments] = [
    {"X": LINE, "y": np.array([0, 1, 2, 2]), "W": np.array([[1.0, -1], [0, 0], [-1, 0.5]])},
    {"X": WIDE, "y": np.array([3, 0, 2, 1, 3]), "W": np.sin(np.arange(1.0, 13)).reshape(4, 3)},
    {"X": TALL, "y": np.array([1, 0, 2, 2, 0, 1, 2]), "W": np.cos(np.arange(12.0)).reshape(3, 4)},
]


def _softmax(scores: Array, axis: int | None = 1) -> Array:
    powers = np.exp(scores - scores.max(axis, keepdims=True))
    return np.asarray(powers / powers.sum(axis, keepdims=True))


def _powers(scores: Array) -> Array:
    return np.asarray(np.exp(scores - scores.max(1, keepdims=True)))


def _shared_out(scores: Array, axis: int | None) -> Array:
    """Each row's largest score is subtracted, but the sum is taken along `axis`."""
    return np.asarray(_powers(scores) / _powers(scores).sum(axis, keepdims=True))


def _of_rows(formula: Callable[[Array, Array, Array], Any]) -> Behaviour:
    """`formula` takes X, the scores, and the labels as a table of 0s and 1s."""
    return lambda X, y, W: formula(X, X @ W.T, np.eye(len(W))[y.astype(int)]) / len(X)


_EACH_ROW = "Each row must add up to 1: use .sum(axis=1, keepdims=True)."

_SOFTMAX = Trial(
    "softmax",
    [
        {"scores": np.array([[0.0, 0, 0], [2, 1, 0]])},
        *({"scores": case["X"] @ case["W"].T} for case in _PROBLEMS[1:]),
    ],
    _softmax,
    [
        Suspect(f"{problem} {_EACH_ROW}", formula)
        for problem, formula in {
            "softmax makes each column add up to 1.": lambda scores: _softmax(scores, 0),
            "softmax makes the whole table add up to 1.": lambda scores: _softmax(scores, None),
            "softmax divides by the sum of each column.": lambda scores: _shared_out(scores, 0),
            "softmax divides by the sum of the whole table.": lambda scores: _shared_out(
                scores, None
            ),
            "softmax does not divide by the sum.": lambda scores: np.exp(scores),
            "softmax never divides by the sum.": _powers,
            "softmax takes a sigmoid of each score alone.": lambda scores: (
                1 / (1 + np.exp(-scores))
            ),
        }.items()
    ]
    + [
        Suspect(
            "softmax gives the highest score the lowest probability. Use e^score, with no minus.",
            lambda scores: _softmax(-scores),
            "sign",
        )
    ],
    {
        "sign": "softmax has the wrong sign: a probability is never negative.",
        "factor-two": "softmax is {size} what it should be. " + _EACH_ROW,
    },
    shape="The result has the shape of scores. For one number in each row, in a shape that "
    "combines with the table, use axis=1, keepdims=True.",
    extremes=Extremes(
        [{"scores": np.array([[1000.0, 999, 0], [-1000, -1001, -1002]])}],
        "A computer cannot hold e^1000, and it rounds e^(−1000) to 0. Subtract each row's own "
        "largest score from that row first. The probabilities stay the same.",
    ),
)

_LOSS = Trial(
    "loss",
    _PROBLEMS,
    _of_rows(lambda X, s, Y: -np.log(_softmax(s)[Y == 1]).sum()),
    [
        Suspect(text, _of_rows(formula))
        for text, formula in {
            "loss counts every class. Each row costs −log of its own class's probability only.": (
                lambda X, s, Y: -np.log(_softmax(s)).mean(1).sum()
            ),
            "loss divides by m·k, the size of the whole table. Divide by m, the number of rows.": (
                lambda X, s, Y: -(Y * np.log(_softmax(s))).mean(1).sum()
            ),
            "P[:, y] takes whole columns. For one number from each row, use P[np.arange(m), y].": (
                lambda X, s, Y: -np.log(_softmax(s)[:, Y.argmax(1)]).mean(1).sum()
            ),
            "loss uses the most likely class. Use the true class, y.": (
                lambda X, s, Y: -np.log(_softmax(s).max(1)).sum()
            ),
            "loss leaves out the log.": lambda X, s, Y: -(Y * _softmax(s)).sum(),
            "loss is a squared error. Use cross-entropy.": (
                lambda X, s, Y: ((_softmax(s) - Y) ** 2).sum()
            ),
        }.items()
    ],
    {
        "sign": "loss has the wrong sign. log(p) is negative, so a row costs −log(p).",
        "sum-not-mean": LOSS_SLIPS["sum-not-mean"],
        "factor-two": "loss is {size} what it should be. Cross-entropy has no 2 in it.",
    },
    shape="The scores are X @ W.T, of shape (m, k), and the loss is a single number.",
    extremes=Extremes(
        [_PROBLEMS[0] | {"W": np.array([[1e3, -1e3], [0, 0], [-2e3, 1e3]])}],
        "On a row that the model is sure of, another class's probability rounds to 0, and "
        "0 × log(0) is nan. Take the log of the true class's probability only.",
    ),
)

_GRADIENT = Trial(
    "gradient",
    _PROBLEMS,
    _of_rows(lambda X, s, Y: (_softmax(s) - Y).T @ X),
    [
        Suspect(text, _of_rows(formula))
        for text, formula in {
            "gradient is transposed. It needs a row for each class, as W has: errors.T @ X.": (
                lambda X, s, Y: X.T @ (_softmax(s) - Y)
            ),
            "gradient uses the scores. Use the probabilities, softmax(scores).": (
                lambda X, s, Y: (s - Y).T @ X
            ),
            "gradient leaves out the labels. Subtract 1 from each row's true class.": (
                lambda X, s, Y: _softmax(s).T @ X
            ),
            "gradient subtracts the class's number. Subtract 1, from the true class only.": (
                lambda X, s, Y: (_softmax(s) - Y.argmax(1)[:, None]).T @ X
            ),
            "P[:, y] takes whole columns. For one number in each row, use P[np.arange(m), y].": (
                lambda X, s, Y: (_softmax(s) - Y.max(0)).T @ X
            ),
            "gradient moves only the true class. Every other class has an error too: its p.": (
                lambda X, s, Y: (Y * (_softmax(s) - 1)).T @ X
            ),
            "gradient has an extra factor p(1 − p). With cross-entropy, that cancels.": (
                lambda X, s, Y: ((_softmax(s) - Y) * _softmax(s) * (1 - _softmax(s))).T @ X
            ),
        }.items()
    ],
    {
        "sign": "gradient has the wrong sign. Each error is probability − label.",
        "sum-not-mean": "gradient adds up the rows, but the loss takes their mean. Divide by m.",
        "factor-two": "gradient is {size} the slope of the loss. Cross-entropy has no 2 in it.",
    },
    shape="The errors have shape (m, k), and the gradient has the shape of W, (k, n). "
    "np.eye(k)[y] turns the labels into an (m, k) table of 0s and 1s.",
)

EXAMINER = Examiner([_SOFTMAX, _LOSS, _GRADIENT], losses_of_gradients({"W": _GRADIENT}, _LOSS, 0.5))
