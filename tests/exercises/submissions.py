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
    p = np.clip(sigmoid(X @ w), 1e-12, 1 - 1e-12)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
def gradient(X, y, w):
    return X.T @ (sigmoid(X @ w) - y) / len(y)"""
    + _DESCEND,
    "adam": """\
import numpy as np
def running_average(old, new, beta):
    return beta * old + (1 - beta) * new
def corrected(average, beta, t):
    return average / (1 - beta**t)
def adam(gradient, w, alpha, steps):
    m = v = np.zeros(len(w))
    for t in range(1, steps + 1):
        g = gradient(w)
        m = running_average(m, g, 0.9)
        v = running_average(v, g**2, 0.999)
        m_hat, v_hat = corrected(m, 0.9, t), corrected(v, 0.999, t)
        w = w - alpha * m_hat / (np.sqrt(v_hat) + 1e-8)
    return w
""",
    "softmax": """\
import numpy as np
def softmax(scores):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
def loss(X, y, W):
    P = softmax(X @ W.T)
    return -np.mean(np.log(P[np.arange(len(y)), y]))
def gradient(X, y, W):
    errors = softmax(X @ W.T) - np.eye(len(W))[y]
    return errors.T @ X / len(y)
""",
    "backprop": """\
import numpy as np
def hidden(X, W):
    return np.tanh(X @ W.T)
def loss(X, y, W, v):
    return np.mean((hidden(X, W) @ v - y) ** 2)
def output_gradient(X, y, W, v):
    H = hidden(X, W)
    return 2 * H.T @ (H @ v - y) / len(y)
def hidden_gradient(X, y, W, v):
    H = hidden(X, W)
    back = np.outer(H @ v - y, v) * (1 - H**2)
    return 2 * back.T @ X / len(y)
""",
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
