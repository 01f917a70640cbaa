"""The exercise `backprop`: a network with one hidden layer, forwards and then backwards."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gdtui.common.learner_code import COLUMN_AND_ROW
from gdtui.course.exercises.grading.loops import losses_of_gradients
from gdtui.course.exercises.grading.submission import Array
from gdtui.course.exercises.grading.trial import Arguments, Behaviour, Examiner, Suspect, Trial
from gdtui.course.exercises.shipped.regression import LINE, LOSS_SLIPS, TALL, WIDE

# No two of m, n and h are equal, so that a missing transpose cannot pass.
_PROBLEMS: list[Arguments] = [
    {"X": X, "y": np.array(y), "W": np.reshape(W, (len(v), -1)), "v": np.array(v)}
    for X, y, W, v in (
        (LINE, [0.0, 1, 1, 0], [-1, 0.5, 1, -0.25, 0.5, -0.5], [1.0, 2, -1]),
        (WIDE, [2.113, 0.371, -1.049, 1.283, 0.917], np.sin(np.arange(1, 7)), [0.731, -1.427]),
        (TALL, np.sin(np.arange(7) * 2.9), np.cos(np.arange(12)) / 2, [-1.313, 0.577, 2.449]),
    )
]


class _Pass(NamedTuple):
    """The values of a forward pass."""

    X: Array
    y: Array
    v: Array
    Z: Array
    H: Array
    error: Array


_Formula = Callable[[_Pass], Any]


def _mean(formula: _Formula, scale: float = 1) -> Behaviour:
    """`formula` gives a sum over the rows."""

    def behaviour(X: Array, y: Array, W: Array, v: Array) -> Any:
        H = np.tanh(X @ W.T)
        return scale * formula(_Pass(X, y, v, X @ W.T, H, H @ v - y)) / len(y)

    return behaviour


_HIDDEN = Trial(
    "hidden",
    [{"X": case["X"], "W": case["W"]} for case in _PROBLEMS],
    lambda X, W: np.tanh(X @ W.T),
    [
        Suspect(
            "hidden leaves out tanh. Without it, the network is only a straight line.",
            lambda X, W: X @ W.T,
        ),
        Suspect("hidden uses np.tan. Use np.tanh.", lambda X, W: np.tan(X @ W.T)),
        Suspect(
            "hidden uses the sigmoid. This network uses tanh.",
            lambda X, W: 1 / (1 + np.exp(-X @ W.T)),
        ),
        Suspect("hidden uses ReLU. This network uses tanh.", lambda X, W: np.maximum(X @ W.T, 0)),
        Suspect(
            "hidden is transposed. It needs a row for each row of X.", lambda X, W: np.tanh(W @ X.T)
        ),
    ],
    {
        "sign": "hidden has the wrong sign. There is no minus in tanh(X @ W.T).",
        "factor-two": "hidden is {size} what it should be. Look for an extra 2.",
    },
    shape="X has shape (m, n) and W has shape (h, n), so X @ W.T has shape (m, h).",
)

_LOSS = Trial(
    "loss",
    _PROBLEMS,
    _mean(lambda at: at.error @ at.error),
    [
        Suspect(
            COLUMN_AND_ROW,
            _mean(lambda at: (((at.H @ at.v)[:, None] - at.y) ** 2).mean(1).sum()),
            "broadcast",
        ),
        Suspect("loss does not square the errors.", _mean(lambda at: at.error.sum())),
        Suspect(
            "loss puts the output through tanh. Only the hidden layer has tanh.",
            _mean(lambda at: ((np.tanh(at.H @ at.v) - at.y) ** 2).sum()),
        ),
        Suspect(
            "loss leaves out tanh. Use your function hidden.",
            _mean(lambda at: ((at.Z @ at.v - at.y) ** 2).sum()),
        ),
    ],
    LOSS_SLIPS,
    conventions=(1, 0.5),
    shape="The predictions are hidden(X, W) @ v, of shape (m,), and the loss is a single number.",
)


def _gradient_trial(
    function: str, correct: _Formula, mistakes: dict[str, _Formula], shape: str
) -> Trial:
    slips = {
        "sign": f"{function} has the wrong sign. Each row's error is prediction − y.",
        "sum-not-mean": f"{function} adds up the rows, but the loss is their mean. Divide by m.",
        "factor-two": f"{function} is {{size}} the slope of your loss. The slope of e² is 2e.",
    }
    wrong = [Suspect(text, _mean(formula, 2)) for text, formula in mistakes.items()]
    return Trial(function, _PROBLEMS, _mean(correct, 2), wrong, slips, shape=shape)


_OUTPUT_GRADIENT = _gradient_trial(
    "output_gradient",
    lambda at: at.error @ at.H,
    {
        "output_gradient uses the values before tanh. v multiplies the values after it.": (
            lambda at: at.error @ at.Z
        ),
        "output_gradient has the slope of tanh in it. No tanh lies between v and the loss.": (
            lambda at: at.error @ (at.H * (1 - at.H**2))
        ),
        "output_gradient uses squared errors. The slope of e² is 2e.": (
            lambda at: at.error**2 @ at.H
        ),
        "output_gradient uses the predictions. Use the errors, prediction − y.": (
            lambda at: at.H @ at.v @ at.H
        ),
    },
    shape="It has the shape of v, (h,). What v multiplies is H, of shape (m, h), and not X.",
)


def _back(at: _Pass, through_tanh: Any) -> Any:
    return (np.outer(at.error, at.v) * through_tanh).T @ at.X


_OF_TANH = "The slope of tanh is 1 − H², where H is the value after tanh."
_HIDDEN_GRADIENT = _gradient_trial(
    "hidden_gradient",
    lambda at: _back(at, 1 - at.H**2),
    {
        f"The chain has a link missing: the slope of tanh. {_OF_TANH}": lambda at: _back(at, 1),
        f"H(1 − H) is the slope of the sigmoid. {_OF_TANH}": lambda at: _back(
            at, at.H * (1 - at.H)
        ),
        f"1 − Z² uses the value before tanh. {_OF_TANH}": lambda at: _back(at, 1 - at.Z**2),
        f"tanh is applied twice. {_OF_TANH}": lambda at: _back(at, 1 - np.tanh(at.H) ** 2),
        f"The square is missing. {_OF_TANH}": lambda at: _back(at, 1 - at.H),
        f"The square is on the whole bracket. {_OF_TANH}": lambda at: _back(at, (1 - at.H) ** 2),
        f"It multiplies by tanh itself. {_OF_TANH}": lambda at: _back(at, at.H),
        "The chain has a link missing: each error goes back to hidden unit j through v[j].": (
            lambda at: (at.error[:, None] * (1 - at.H**2)).T @ at.X
        ),
        "hidden_gradient is transposed. It needs a row for each hidden unit, as W has.": (
            lambda at: _back(at, 1 - at.H**2).T
        ),
    },
    shape="It has the shape of W, (h, n). np.outer(errors, v) has the shape of H, (m, h), "
    "and the last link multiplies by X.",
)

EXAMINER = Examiner(
    [_HIDDEN, _LOSS, _OUTPUT_GRADIENT, _HIDDEN_GRADIENT],
    losses_of_gradients({"v": _OUTPUT_GRADIENT, "W": _HIDDEN_GRADIENT}, _LOSS, 0.02),
)
