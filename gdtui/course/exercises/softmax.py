"""The exercise `softmax`: probabilities for several classes, their loss and its gradient."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.linear_models import TALL, WIDE
from gdtui.course.exercises.loops import descent_curves
from gdtui.course.exercises.run_trial import run_trial
from gdtui.course.exercises.submission import Array, Submission
from gdtui.course.exercises.trial import Arguments, Behaviour, Extremes, Suspect, Trial

# No two of m, n and k are equal, so that a wrong axis or a missing transpose cannot pass.
_PROBLEMS: list[Arguments] = [
    {
        "X": np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]]),
        "y": np.array([0, 1, 2, 2]),
        "W": np.array([[1.0, -1], [0, 0], [-1, 0.5]]),
    },
    {"X": WIDE, "y": np.array([3, 0, 2, 1, 3]), "W": np.sin(np.arange(1.0, 13)).reshape(4, 3)},
    {"X": TALL, "y": np.array([1, 0, 2, 2, 0, 1, 2]), "W": np.cos(np.arange(12.0)).reshape(3, 4)},
]


def _softmax(scores: Array, axis: int | None = 1) -> Array:
    powers = np.exp(scores - scores.max(axis, keepdims=True))
    return np.asarray(powers / powers.sum(axis, keepdims=True))


def _shared_out(scores: Array, axis: int | None) -> Array:
    """Each row's largest score is subtracted, but the sum is taken along `axis`."""
    powers = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(powers / powers.sum(axis, keepdims=True))


def _of_scores(formula: Callable[[Array], Any]) -> Behaviour:
    return lambda case, factor: factor * formula(case["scores"])


def _of_rows(formula: Callable[[Array, Array, Array], Any]) -> Behaviour:
    """`formula` takes X, the scores, and the labels as a table of 0s and 1s."""

    def behaviour(case: Arguments, factor: float) -> Any:
        X, W = case["X"], case["W"]
        return factor * formula(X, X @ W.T, np.eye(len(W))[case["y"].astype(int)]) / len(X)

    return behaviour


_EACH_ROW = "Each row must add up to 1: use .sum(axis=1, keepdims=True)."

_SOFTMAX = Trial(
    "softmax",
    [
        {"scores": np.array([[0.0, 0, 0], [2, 1, 0]])},
        *({"scores": case["X"] @ case["W"].T} for case in _PROBLEMS[1:]),
    ],
    _of_scores(_softmax),
    [
        Suspect("other", f"{problem} {_EACH_ROW}", _of_scores(formula))
        for problem, formula in {
            "softmax makes each column add up to 1.": lambda s: _softmax(s, 0),
            "softmax makes the whole table add up to 1.": lambda s: _softmax(s, None),
            "softmax divides by the sum of each column.": lambda s: _shared_out(s, 0),
            "softmax divides by the sum of the whole table.": lambda s: _shared_out(s, None),
            "softmax does not divide by the sum.": lambda s: np.exp(s),
            "softmax never divides by the sum.": lambda s: np.exp(s - s.max(1, keepdims=True)),
            "softmax takes a sigmoid of each score alone.": lambda s: 1 / (1 + np.exp(-s)),
        }.items()
    ]
    + [
        Suspect(
            "sign",
            "softmax gives the highest score the lowest probability. Use e^score, with no minus.",
            _of_scores(lambda s: _softmax(-s)),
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

_cross_entropy = _of_rows(lambda X, s, Y: -np.log(_softmax(s)[Y == 1]).sum())

_LOSS = Trial(
    "loss",
    _PROBLEMS,
    _cross_entropy,
    [
        Suspect("other", text, _of_rows(formula))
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
        "sum-not-mean": "loss adds up the rows. Take their mean: divide by m, the number of rows.",
        "factor-two": "loss is {size} what it should be. Cross-entropy has no 2 in it.",
    },
    shape="The scores are X @ W.T, of shape (m, k), and the loss is a single number.",
    extremes=Extremes(
        [_PROBLEMS[0] | {"W": np.array([[1e3, -1e3], [0, 0], [-2e3, 1e3]])}],
        "On a row that the model is sure of, another class's probability rounds to 0, and "
        "0 × log(0) is nan. Take the log of the true class's probability only.",
    ),
)

_gradient = _of_rows(lambda X, s, Y: (_softmax(s) - Y).T @ X)

_GRADIENT = Trial(
    "gradient",
    _PROBLEMS,
    _gradient,
    [
        Suspect("other", text, _of_rows(formula))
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


def check(submission: Submission) -> None:
    for trial in (_SOFTMAX, _LOSS, _GRADIENT):
        run_trial(submission, trial)


def curves(submission: Submission) -> Curves:
    return descent_curves(submission, {"W": _GRADIENT}, _cross_entropy, 0.5)
