"""A gradient is accused when it is wrong, and only then."""

import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

import gdtui

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(200, 3)) * [1, 1, 1e4], RANDOM.normal(size=200)


def squares(w):
    return np.mean((X @ w - Y) ** 2)


def slopes(w):
    return 2 * X.T @ (X @ w - Y) / len(Y)


def single(w):
    return 7 + np.sum((w.astype(np.float32) - 1) ** 2)


RIGHT = {
    "at a corner": (lambda w: abs(w).sum(), np.sign, [0, 1], 0.25),
    "at a hinge": (lambda w: np.maximum(w, 0).sum(), lambda w: 1.0 * (w > 0), [0, 1], 0.5),
    "on a crease": (np.max, lambda w: np.eye(3)[w.argmax()], [1, 1, 1], 0.1),
    "many corners": (
        lambda w: abs(X @ w - Y).mean(),
        lambda w: np.sign(X @ w - Y) @ X / 200,
        [0] * 3,
        1e-8,
    ),
    "at the minimum": (rosen, rosen_der, [1, 1, 1], 1e-3),
    "flat": (lambda w: np.sum(w**6), lambda w: 6 * w**5, [0, 1e-3], 0.1),
    "large loss": (lambda w: 1e15 + w @ w, lambda w: 2 * w, [1, 2], 0.1),
    "cancelling": (lambda w: (1e12 + w @ w) - 1e12, lambda w: 2 * w, [1, 2], 0.1),
    "large point": (lambda w: w[0] + np.sin(w[0]), lambda w: 1 + np.cos(w), [1e9], 0.1),
    "small point": (lambda w: -np.log(w).sum(), lambda w: -1 / w, [1e-9, 1e-3], 1e-20),
    "unscaled": (squares, slopes, [0, 0, 0], 1e-9),
    "saturated": (lambda w: np.log(1 + np.exp(-w[0])), lambda w: -1 / (1 + np.exp(w)), [50], 1),
    "steep": (lambda w: np.tanh(1e6 * w[0]), lambda w: 1e6 / np.cosh(1e6 * w) ** 2, [0], 1e-13),
    "single precision": (single, lambda w: 2 * (w - 1), [0.3, 5], 0.1),
    "noisy": (lambda w: w @ w + 1e-3 * RANDOM.normal(), lambda w: 2 * w, [1, 2], 0.1),
    "diverging": (lambda w: np.sum(w**4), lambda w: 4 * w**3, [3, 2], 1),
}
WRONG = {
    "sign": (rosen, lambda w: -rosen_der(w), [-1.2, 1], 1e-3),
    "factor": (lambda w: w @ w, lambda w: w, [1, 2], 0.1),
    "zero": (lambda w: w @ w, lambda w: 0 * w, [1, 2], 0.1),
    "not a number": (lambda w: w @ w, lambda w: w * np.nan, [1, 2], 0.1),
    "unused parameter": (lambda w: w[0] ** 2, lambda w: 2 * w, [1, 2], 0.1),
    "beside a steep slope": (squares, lambda w: slopes(w) * [0.5, 1, 1], [1, 1, 1], 1e-9),
    "forgotten penalty": (
        lambda w: (w - 1) @ (w - 1) + 1e-4 * w @ w,
        lambda w: 2 * w - 2,
        [0],
        0.4,
    ),
    "right at the start": (lambda w: np.sum(w**3 / 3 - w / 4), lambda w: w - 0.25, [1], 0.1),
    "wrong past a corner": (lambda w: abs(w[0]), lambda w: [1], [1], 0.1),
    "one of many": (lambda w: w @ w, lambda w: 2 * w + (np.arange(500) == 321), np.ones(500), 0.1),
    "single precision": (single, lambda w: w - 1, [0.3, 5], 0.1),
    "small loss": (lambda w: 1e-20 * w @ w, lambda w: 1e-20 * w, [1, 2], 1e19),
    "large point": (lambda w: w @ w, lambda w: w, [1e12, 2e12], 0.1),
}


def run(f, gradient, start, alpha, steps):
    return gdtui.descend(f, start, gradient, alpha=alpha, steps=steps)


@pytest.mark.parametrize("steps", [0, 4, 150])
@pytest.mark.parametrize("case", RIGHT)
def test_a_right_gradient_is_not_accused(case, steps):
    assert run(*RIGHT[case], steps).finding != "wrong-gradient"


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_gradient_is_found(case):
    result = run(*WRONG[case], 50)
    assert result.finding == "wrong-gradient"
    assert result.outcome != "converged"
    assert (result.fix, result.remedy) == (None, {})


def test_the_verdict_names_the_parameter_and_both_slopes():
    assert "slope of 3 along w[321], but differences of your function give 2." in str(
        run(*WRONG["one of many"], 5)
    )
