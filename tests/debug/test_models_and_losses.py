"""Faults outside the step: a model that cannot fit, and a loss that is miscalculated."""

import pytest
from debugging import POINTS, diagnose, edited

SOFTMAX = """\
import numpy as np
rng = np.random.default_rng(0)
kinds = np.arange(45) % 3
X = np.array([[2, 0], [-1, 2], [-1, -2]])[kinds] + rng.normal(size=(45, 2))
Y = np.eye(3)[kinds]
def softmax(z):
    raised = np.exp(z)
    return raised / raised.sum(axis=1, keepdims=True)
W = np.zeros((2, 3))
for epoch in range(150):
    p = softmax(X @ W)
    loss = -np.mean(np.sum(Y * np.log(p), axis=1))
    W -= 0.3 * X.T @ (p - Y) / 45
    print(loss)
"""
SIGMOID = """\
import numpy as np
rng = np.random.default_rng(0)
X = rng.normal(size=(50, 2))
y = 1.0 * (X @ [2, -1] > rng.normal(0, 0.5, 50))
def squash(z):
    return 1 / (1 + np.exp(-z))
def predict(w):
    return squash(X @ w)
w = np.zeros(2)
for epoch in range(200):
    p = predict(w)
    loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
    w -= 0.5 * X.T @ (p - y) / 50
    print(loss)
"""
HIDDEN = """\
import numpy as np
rng = np.random.default_rng(1)
X = rng.uniform(-1, 1, (40, 2))
y = abs(X[:, :1]) - abs(X[:, 1:])
first, second = rng.normal(size=(2, 8)), rng.normal(0, 0.3, (8, 1))
for epoch in range(400):
    hidden = np.maximum(X @ first, 0)
    out = hidden @ second
    loss = np.mean((out - y) ** 2)
    above = 2 * (out - y) / 40
    below = above @ second.T * (hidden > 0)
    first -= 0.1 * X.T @ below
    second -= 0.1 * hidden.T @ above
    print(loss)
"""
TOTAL = (
    POINTS
    + """\
m, b = 0.0, 0.0
for epoch in range(80):
    total = 0.0
    for x, y in zip(xs, ys):
        miss = m * x + b - y
        m -= 0.02 * miss * x
        b -= 0.02 * miss
        total += miss**2
    loss = total / 6
    print("loss", loss)
"""
)
SUMMED = (
    POINTS
    + """\
def cost(m, b):
    total = 0.0
    for x, y in zip(xs, ys):
        total += (m * x + b - y) ** 2
    return total / 6
m, b = 0.0, 0.0
for step in range(200):
    misses = [m * x + b - y for x, y in zip(xs, ys)]
    m -= 0.1 * 2 * sum(e * x for e, x in zip(misses, xs)) / 6
    b -= 0.1 * 2 * sum(misses) / 6
    loss = cost(m, b)
    print(loss)
"""
)
# The mean squared error of the least-squares line through the points is 0.01784.
SOUND = {
    "softmax": (SOFTMAX, "-np.log(p[Y == 1]).mean() < 0.3 and np.allclose(p.sum(axis=1), 1)"),
    "sigmoid": (SIGMOID, "-np.log(np.where(y, p, 1 - p)).mean() < 0.3"),
    "hidden": (HIDDEN, "np.mean((out - y) ** 2) < 0.2 * y.var()"),
    "total": (TOTAL, "0.0178 < loss < 0.022"),
    "summed": (SUMMED, "abs(loss - 0.01784) < 1e-4"),
}
BROKEN = {
    "softmax over the wrong axis": (
        *("softmax", "model"),
        *("axis=1, keepdims=True)", "axis=0, keepdims=True)  # here"),
    ),
    "squashed twice": ("sigmoid", "model", "p = predict(w)", "p = squash(predict(w))  # here"),
    "a total never reset": (
        *("total", "wrong-loss"),
        *(
            "for epoch in range(80):\n    total = 0.0",
            "total = 0.0  # here\nfor epoch in range(80):",
        ),
        *("total += miss**2", "total += miss**2  # here"),
    ),
    "a return inside the loop": (
        *("summed", "wrong-loss"),
        *("    return total / 6", "        return total / 6  # here"),
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_program_is_not_accused(assert_sound, reaches, name):
    source, goal = SOUND[name]
    assert reaches(source, goal)
    assert_sound(source)


@pytest.mark.parametrize("name", BROKEN)
def test_a_fault_is_named_and_mended(assert_mended, name):
    twin, code, *changes = BROKEN[name]
    source, goal = SOUND[twin]
    assert_mended(edited(source, *changes), code, goal)


def test_a_linear_network_with_a_right_gradient_is_not_called_sound(tmp_path):
    # An activation would also need its derivative, so no small change can test the cause.
    linear = edited(HIDDEN, "np.maximum(X @ first, 0)", "X @ first", " * (hidden > 0)", "")
    found = diagnose(tmp_path, linear)
    assert found.finding.code == "unknown"
    assert "every weight at 0" in found.finding.message
