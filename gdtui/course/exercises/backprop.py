"""The exercise `backprop`: a network with one hidden layer, forwards and then backwards."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gdtui.common.learner_code import COLUMN_AND_ROW
from gdtui.course.exercises.grader import Curves
from gdtui.course.exercises.linear_models import LINE, TALL, WIDE
from gdtui.course.exercises.loops import descent_curves
from gdtui.course.exercises.run_trial import run_trial
from gdtui.course.exercises.submission import Array, Submission
from gdtui.course.exercises.trial import Arguments, Behaviour, Suspect, Trial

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


def _mean(formula: Callable[[_Pass], Any], scale: float = 1) -> Behaviour:
    """`formula` gives a sum over the rows."""

    def behaviour(case: Arguments, factor: float) -> Any:
        X, y, W, v = case.values()
        H = np.tanh(X @ W.T)
        return factor * scale * formula(_Pass(X, y, v, X @ W.T, H, H @ v - y)) / len(y)

    return behaviour


def _layer(activation: Callable[[Array], Any]) -> Behaviour:
    return lambda case, factor: factor * activation(case["X"] @ case["W"].T)


_HIDDEN = Trial(
    "hidden",
    [{"X": case["X"], "W": case["W"]} for case in _PROBLEMS],
    _layer(np.tanh),
    [
        Suspect("other", text, _layer(activation))
        for text, activation in {
            "hidden leaves out tanh. Without it, the network is only a straight line.": lambda Z: Z,
            "hidden uses np.tan. Use np.tanh.": lambda Z: np.tan(Z),
            "hidden uses the sigmoid. This network uses tanh.": lambda Z: 1 / (1 + np.exp(-Z)),
            "hidden uses ReLU. This network uses tanh.": lambda Z: np.maximum(Z, 0),
            "hidden is transposed. It needs a row for each row of X.": lambda Z: np.tanh(Z.T),
        }.items()
    ],
    {
        "sign": "hidden has the wrong sign. There is no minus in tanh(X @ W.T).",
        "factor-two": "hidden is {size} what it should be. Look for an extra 2.",
    },
    shape="X has shape (m, n) and W has shape (h, n), so X @ W.T has shape (m, h).",
)

_squared_error = _mean(lambda at: at.error @ at.error)

_LOSS = Trial(
    "loss",
    _PROBLEMS,
    _squared_error,
    [
        Suspect(
            "broadcast",
            COLUMN_AND_ROW,
            _mean(lambda at: (((at.H @ at.v)[:, None] - at.y) ** 2).mean(1).sum()),
        ),
        Suspect("other", "loss does not square the errors.", _mean(lambda at: at.error.sum())),
        Suspect(
            "other",
            "loss puts the output through tanh. Only the hidden layer has tanh.",
            _mean(lambda at: ((np.tanh(at.H @ at.v) - at.y) ** 2).sum()),
        ),
        Suspect(
            "other",
            "loss leaves out tanh. Use your function hidden.",
            _mean(lambda at: ((at.Z @ at.v - at.y) ** 2).sum()),
        ),
    ],
    {
        "sign": "loss has the wrong sign: a loss is never negative.",
        "sum-not-mean": "loss adds up the rows. Take their mean: divide by m, the number of rows.",
        "factor-two": "loss is {size} what it should be. Look for an extra 2.",
    },
    conventions=(1, 0.5),
    shape="The predictions are hidden(X, W) @ v, of shape (m,), and the loss is a single number.",
)


def _slips(function: str) -> dict[str, str]:
    return {
        "sign": f"{function} has the wrong sign. Each row's error is prediction − y.",
        "sum-not-mean": f"{function} adds up the rows, but the loss is their mean. Divide by m.",
        "factor-two": f"{function} is {{size}} the slope of your loss. The slope of e² is 2e.",
    }


def _output_trial(convention: float) -> Trial:
    mistakes: dict[str, Callable[[_Pass], Any]] = {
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
    }
    return Trial(
        "output_gradient",
        _PROBLEMS,
        _mean(lambda at: at.error @ at.H, 2 * convention),
        [Suspect("other", text, _mean(each, 2 * convention)) for text, each in mistakes.items()],
        _slips("output_gradient"),
        shape="It has the shape of v, (h,). What v multiplies is H, of shape (m, h), and not X.",
    )


def _back(at: _Pass, through_tanh: Any) -> Any:
    return (np.outer(at.error, at.v) * through_tanh).T @ at.X


def _hidden_trial(convention: float) -> Trial:
    of_tanh = "The slope of tanh is 1 − H², where H is the value after tanh."
    mistakes: dict[str, Callable[[_Pass], Any]] = {
        f"The chain has a link missing: the slope of tanh. {of_tanh}": lambda at: _back(at, 1),
        f"H(1 − H) is the slope of the sigmoid. {of_tanh}": lambda at: _back(at, at.H * (1 - at.H)),
        f"1 − Z² uses the value before tanh. {of_tanh}": lambda at: _back(at, 1 - at.Z**2),
        f"tanh is applied twice. {of_tanh}": lambda at: _back(at, 1 - np.tanh(at.H) ** 2),
        f"The square is missing. {of_tanh}": lambda at: _back(at, 1 - at.H),
        f"The square is on the whole bracket. {of_tanh}": lambda at: _back(at, (1 - at.H) ** 2),
        f"It multiplies by tanh itself. {of_tanh}": lambda at: _back(at, at.H),
        "The chain has a link missing: each error goes back to hidden unit j through v[j].": (
            lambda at: (at.error[:, None] * (1 - at.H**2)).T @ at.X
        ),
        "hidden_gradient is transposed. It needs a row for each hidden unit, as W has.": (
            lambda at: _back(at, 1 - at.H**2).T
        ),
    }
    return Trial(
        "hidden_gradient",
        _PROBLEMS,
        _mean(lambda at: _back(at, 1 - at.H**2), 2 * convention),
        [Suspect("other", text, _mean(each, 2 * convention)) for text, each in mistakes.items()],
        _slips("hidden_gradient"),
        shape="It has the shape of W, (h, n). np.outer(errors, v) has the shape of H, (m, h), "
        "and the last link multiplies by X.",
    )


def check(submission: Submission) -> None:
    run_trial(submission, _HIDDEN)
    convention = run_trial(submission, _LOSS)
    run_trial(submission, _output_trial(convention))
    run_trial(submission, _hidden_trial(convention))


def curves(submission: Submission) -> Curves:
    convention = run_trial(submission, _LOSS)
    gradients = {"v": _output_trial(convention), "W": _hidden_trial(convention)}
    return descent_curves(submission, gradients, _squared_error, 0.02, convention)
