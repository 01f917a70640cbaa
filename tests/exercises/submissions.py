"""Solutions to the exercises. A test appends its own version of a function to replace one."""

from textwrap import dedent

_DESCEND = """
def descend(X, y, w, alpha, steps):
    for _ in range(steps):
        w = w - alpha * gradient(X, y, w)
    return w
"""

SOLUTIONS = {
    "step": """\
def slope(w):
    return 20 * w - 15.9
def step(w, alpha):
    return w - alpha * slope(w)
""",
    "linear": """\
import numpy as np
def loss(X, y, w):
    return np.mean((X @ w - y) ** 2)
def gradient(X, y, w):
    return 2 * X.T @ (X @ w - y) / len(y)"""
    + _DESCEND,
    "normal-equation": """\
import numpy as np
def fit(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)
""",
    "newton": """\
import numpy as np
def newton_step(w, g, H):
    return w - np.linalg.solve(H, g)
def newton(gradient, hessian, w, steps):
    for _ in range(steps):
        w = newton_step(w, gradient(w), hessian(w))
    return w
""",
    "logistic": """\
import numpy as np
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
def loss(X, y, w):
    p = sigmoid(X @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
def gradient(X, y, w):
    return X.T @ (sigmoid(X @ w) - y) / len(y)"""
    + _DESCEND,
}

HALVED = """
def loss(X, y, w):
    return np.sum((X @ w - y) ** 2) / (2 * len(y))
def gradient(X, y, w):
    return X.T @ (X @ w - y) / len(y)
"""


def written(folder, name, *changes):
    path = folder / "mine.py"
    path.write_text("\n".join([SOLUTIONS[name], *map(dedent, changes)]), encoding="utf-8")
    return path
