"""Each fault is planted in a sound program, and each sound method must be left alone."""

import numpy as np
import pytest
from debugging import (
    LINE,
    POINTS,
    TORCH_PYTHON,
    WRONG_LINE,
    diagnose,
    edited,
    marked_lines,
    needs_torch,
)

BOWL = """\
def f(x):
    return (x - 3) ** 2 + 5
x = 10.0
for i in range(80):
    slope = 2 * (x - 3)
    x = x - 0.1 * slope
    print(f(x))
"""
MATRIX = """\
import numpy as np
rng = np.random.default_rng(0)
X = np.c_[np.ones(40), rng.normal(size=(40, 2))]
y = X @ [1.0, 2.0, -1.0] + rng.normal(0, 0.2, 40)
w = np.zeros(3)
rate = 0.1
for k in range(1, 201):
    error = X @ w - y
    g = 2 * X.T @ error / 40
    w = w - rate * g
    loss = np.mean(error**2)
"""
LOGISTIC = edited(
    MATRIX,
    *(
        "y = X @ [1.0, 2.0, -1.0] + rng.normal(0, 0.2, 40)",
        "y = 1.0 * (X[:, 1] > rng.normal(size=40))",
    ),
    *("error = X @ w - y", "p = 1 / (1 + np.exp(-X @ w))\n    error = p - y"),
    *("np.mean(error**2)", "-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))"),
    *("rate = 0.1", "rate = 0.5"),
)
BATCHES = edited(
    MATRIX,
    *("    error = X @ w - y", "    rows = rng.choice(40, 8)\n    error = X[rows] @ w - y[rows]"),
    *("X.T @ error / 40", "X[rows].T @ error / 8"),
)
MOMENTUM = edited(
    MATRIX,
    "w = w - rate * g",
    "v = 0.9 * v - rate * g\n    w = w + v",
    "rate = 0.1",
    "v = 0\nrate = 0.02",
)
ADAM = edited(
    MATRIX,
    "w = w - rate * g",
    """m = 0.9 * m + 0.1 * g
    s = 0.999 * s + 0.001 * g**2
    m_hat = m / (1 - 0.9**k)
    s_hat = s / (1 - 0.999**k)
    w = w - rate * m_hat / (np.sqrt(s_hat) + 1e-8)""",
    *("w = np.zeros(3)", "w, m, s = np.zeros(3), np.zeros(3), np.zeros(3)"),
)
NETWORK = """\
import numpy as np
rng = np.random.default_rng(1)
X = rng.uniform(-1, 1, (30, 2))
y = X[:, :1] * X[:, 1:]
net = {"W1": rng.normal(size=(2, 4)), "b1": np.ones(4), "W2": rng.normal(size=(4, 1))}
for epoch in range(400):
    h = np.tanh(X @ net["W1"] + net["b1"])
    miss = h @ net["W2"] - y
    back = miss @ net["W2"].T * (1 - h**2)
    grads = {"W1": X.T @ back, "b1": back.sum(0), "W2": h.T @ miss}
    for key in net:
        net[key] -= 0.01 * grads[key]
    if epoch % 50 == 0:
        print(f"{np.mean(miss**2):.4f}")
"""
NO_LOSS = ("    print(cost(m, b))\n", "")
UPDATE = "w = w - rate * g"

SOUND = {
    "plain lists": LINE,
    "no loss": edited(LINE, *NO_LOSS),
    "a folded factor of 2": edited(LINE, "2 * sum", "sum"),
    "a rate for each parameter": edited(LINE, "b -= rate * db", "b -= 0.3 * db"),
    "unseeded data": edited(BATCHES, "default_rng(0)", "default_rng()"),
    "fresh randomness at each step": edited(
        BATCHES, "rng.choice", "np.random.default_rng().choice"
    ),
    "momentum": MOMENTUM,
    "Nesterov": edited(MOMENTUM, "error = X @ w - y", "error = X @ (w + 0.9 * v) - y"),
    "Adam": ADAM,
    "AdaGrad": edited(
        MATRIX,
        UPDATE,
        "seen += g**2\n    w -= g / (np.sqrt(seen) + 1e-8)",
        "rate = 0.1",
        "seen = np.zeros(3)",
    ),
    "weight decay": edited(MATRIX, UPDATE, "w = w * (1 - rate * 0.5) - rate * g"),
    "an L1 penalty that the loss omits": edited(
        MATRIX, "rate * g", "rate * (g + 0.5 * np.sign(w))"
    ),
    "another loss printed": edited(MATRIX, "np.mean(error**2)", "np.mean(np.abs(error))"),
    "the root of the loss printed": edited(MATRIX, "np.mean(error**2)", "np.sqrt(error @ error)"),
    "absolute errors": edited(
        MATRIX, "2 * X.T @ error", "X.T @ np.sign(error)", "error**2", "abs(error)"
    ),
    "clipping": edited(MATRIX, "rate * g", "rate * np.clip(g, -0.5, 0.5)"),
    "a normalised step": edited(MATRIX, "rate * g", "0.02 * g / np.linalg.norm(g)"),
    "a projection": edited(MATRIX, UPDATE, "w = np.maximum(w - rate * g, 0)"),
    "a warm-up": edited(MATRIX, "rate * g", "rate * min(1, k / 20) * g"),
    "a line search": edited(
        MATRIX,
        UPDATE,
        "t, now = 4.0, np.mean(error**2) + 1e-12\n"
        "    while np.mean((X @ (w - t * g) - y) ** 2) > now - t * g @ g / 4:\n"
        "        t /= 2\n    w = w - t * g",
    ),
    "Newton's method": edited(
        LOGISTIC, "rate * g", "np.linalg.solve(X.T * (p * (1 - p)) @ X / 20, g)", "201", "9"
    ),
    "a likelihood climbed": edited(
        LOGISTIC, "loss = -np", "fit = np", UPDATE, "w += rate * X.T @ (y - p) / 20"
    ),
    "a peak climbed": edited(
        BOWL,
        "(x - 3) ** 2 + 5",
        "99 - (x - 3) ** 2",
        "2 * (x - 3)",
        "-2 * (x - 3)",
        "x - 0.1",
        "x + 0.1",
    ),
    "a perceptron": edited(
        LOGISTIC,
        "1 / (1 + np.exp(-X @ w))",
        "X @ w > 0",
        "loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))",
        "pass",
    ),
    "a validation loss": edited(
        MATRIX,
        "w = np.zeros(3)",
        "Xv, yv = X[:5], y[:5] + 1\nw = np.zeros(3)",
        "np.mean(error**2)",
        "np.mean((Xv @ w - yv) ** 2)",
    ),
    "early stopping": edited(
        MATRIX, "rate = 0.1", "rate = 0.01\nXv, yv = X[:20], y[:20] / 2\nbest = 99"
    )
    + """\
    check = np.mean((Xv @ w - yv) ** 2)
    if check > best:
        break
    best = check
""",
    "separable classes": edited(
        LOGISTIC, "rng.normal(size=40))", "0)", "rate = 0.5", "rate = 0.05"
    ),
    "a target reached": MATRIX + "    if loss < 0.1:\n        break\n",
    "numerical slopes": edited(BOWL, "2 * (x - 3)\n", "(f(x + 1e-6) - f(x)) / 1e-6\n"),
    "a network": NETWORK,
    "32-bit floats": edited(
        MATRIX, "w = np.zeros(3)", "X, y, w = np.float32(X), np.float32(y), np.zeros(3, 'f')"
    ),
    "a sweep": POINTS
    + """\
for rate in (1e-6, 0.05, 0.5):
    m = 0.0
    for step in range(60):
        m -= rate * sum(2 * (m * x - y) * x for x, y in zip(xs, ys)) / 6
    print(sum((m * x - y) ** 2 for x, y in zip(xs, ys)))
""",
    "a narrow peak climbed": """\
import math
x = 1.5
for i in range(60):
    x += 0.1 * -2 * x * math.exp(-x * x)
    print(math.exp(-x * x))
""",
    "a root found": "x = 5.0\nfor i in range(8):\n    x -= (x*x - 2) / (2*x)\n    print(x*x - 2)",
    "a factorisation, entry by entry": """\
import numpy as np
rng = np.random.default_rng(0)
R, P, Q = rng.random((6, 2)) @ rng.random((2, 5)), rng.random((6, 2)), rng.random((5, 2))
for epoch in range(60):
    for i in range(6):
        for j in range(5):
            e, p = R[i, j] - P[i] @ Q[j], P[i].copy()
            P[i] += 0.05 * e * Q[j]
            Q[j] += 0.05 * e * p
    print(((R - P @ Q.T) ** 2).sum())
""",
    "the best of several starts": """\
import math
f = lambda x: 0.1 * x * x + math.sin(2 * x)
def descend(x):
    for _ in range(100):
        x -= 0.1 * (0.2 * x + 2 * math.cos(2 * x))
    return x
best = min([descend(start) for start in (-7.1, -4.1, -1.1, 2.1, 5.1)], key=f)
print(f(best))
""",
    "a generator": """\
def descend(x):
    while True:
        x = x - 0.1 * 2 * (x - 3)
        yield x
for step, x in zip(range(60), descend(9.0)):
    print((x - 3) ** 2)
""",
}

BROKEN = {
    "sign": [
        edited(BOWL, "x - 0.1 * slope", "x + 0.1 * slope  # here"),
        edited(LINE, "db = 2 * sum(errors) / 6", "db = -2 * sum(errors) / 6  # here", *NO_LOSS),
        edited(ADAM, "X @ w - y", "y - X @ w  # here"),
        edited(BATCHES, "X[rows] @ w - y[rows]", "y[rows] - X[rows] @ w  # here"),
    ],
    "wrong-gradient": [
        edited(BOWL, "2 * (x - 3)\n", "2 * x - 3  # here\n"),
        edited(
            LINE, "sum(e * x for e, x in zip(errors, xs)) / 6", "sum(errors) / 6  # here", *NO_LOSS
        ),
        edited(LOGISTIC, "X.T @ error / 40", "X.T @ error**2 / 40  # here"),
        edited(MATRIX, "error / 40", "error / 40 - 0.6 * w  # here", "**2)", "**2) + 0.3 * w @ w"),
        edited(NETWORK, "(1 - h**2)", "h * (1 - h)  # here"),
        edited(MOMENTUM, "2 * X.T @ error / 40", "2 * X.mean(0) * error.mean()  # here"),
    ],
    "not-simultaneous": [
        edited(
            LINE,
            "    db = 2 * sum(errors) / 6\n",
            "",
            "    b -= rate * db",
            "    db = sum(m * x + b - y for x, y in zip(xs, ys)) / 3  # here\n    b -= rate * db",
        ),
    ],
    "broadcast": [
        edited(MATRIX, "np.zeros(3)", "np.zeros((3, 1))", "X @ w - y", "X @ w - y  # here")
    ],
    "integer": [
        edited(MATRIX, "np.zeros(3)", "np.array([0, 0, 0])  # here", UPDATE, "w[:] = w - rate * g"),
        edited(MATRIX, "2 * X.T @ error / 40", "2 // 40 * X.T @ error  # here"),
    ],
    "not-reset": [
        edited(MATRIX, "rate = 0.1", "rate = 0.1\ng = np.zeros(3)  # here", "g = 2", "g += 2"),
        edited(BATCHES, "rate = 0.1", "rate = 0.1\ng = np.zeros(3)  # here", "g = 2", "g += 2"),
    ],
    "stale-gradient": [
        edited(
            BOWL,
            "for i in range(80):\n    slope = 2 * (x - 3)",
            "slope = 2 * (x - 3)  # here\nfor i in range(80):",
        ),
    ],
    "no-update": [
        edited(BOWL, "    x = x - 0.1 * slope\n    print", "x = x - 0.1 * slope  # here\nprint"),
        edited(MATRIX, UPDATE, "better = w - rate * g  # here"),
        edited(LINE, "    errors =", "    m, b = 0.0, 0.0  # here\n    errors ="),
    ],
    "symmetric-start": [
        edited(
            NETWORK,
            "rng.normal(size=(2, 4))",
            "np.ones((2, 4))",
            "rng.normal(size=(4, 1))}",
            "np.ones((4, 1))}  # here",
            "400",
            "1500",
        ),
    ],
    "overflow": [
        edited(MATRIX, "w = np.zeros(3)", "y = np.r_[np.nan, y[1:]]  # here\nw = np.zeros(3)"),
        edited(
            MATRIX, "w = np.zeros(3)", "X = (X - X.mean(0)) / X.std(0)  # here\nw = np.zeros(3)"
        ),
        edited(
            LOGISTIC,
            "np.zeros(3)",
            "np.array([0, 30.0, 0])",
            "np.log(1 - p))",
            "np.log(1 - p))  # here",
            "rate = 0.5",
            "rate = 2",
        ),
        edited(
            LOGISTIC,
            "rng.normal(size=40))",
            "0)",
            "rate = 0.5",
            "rate = 30",
            "np.log(1 - p))",
            "np.log(1 - p))  # here",
        ),
    ],
    "stops-early": [
        edited(BOWL, "    x = x -", "    if -slope < 1e-6:  # here\n        break\n    x = x -"),
        MATRIX + "    break  # here\n",
        edited(BOWL, "    print(f(x))", "    if -0.1 * slope < 1e-6:  # here\n        break"),
        edited(LINE, "range(200):", "range(3):  # here", "rate = 0.1", "rate = 0.025"),
    ],
    "rate-too-high": [
        edited(LINE, "rate = 0.1", "rate = 0.25  # here"),
        edited(BOWL, "x - 0.1 * slope", "x - 1.0 * slope  # here"),
        edited(MOMENTUM, "rate = 0.02", "rate = 3  # here"),
        edited(BATCHES, "rate = 0.1", "rate = 1.2  # here"),
        MATRIX + "    rate *= 1.02  # here\n",
    ],
    "rate-too-low": [
        edited(LINE, "rate = 0.1", "rate = 1e-5  # here", *NO_LOSS),
        edited(ADAM, "rate = 0.1", "rate = 1e-4  # here"),
    ],
    "needs-scaling": [
        edited(
            LINE,
            "xs = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0]",
            "xs = [1990, 1995, 2000, 2005, 2010, 2015]  # here",
            "rate = 0.1",
            "rate = 1e-7",
        ),
    ],
    "labels": [
        edited(BATCHES, "- y[rows]", "- y[rng.choice(40, 8)]  # here", "rate = 0.1", "rate = 0.05"),
        edited(
            LOGISTIC,
            "y = 1.0 * (X[:, 1] > rng.normal(size=40))",
            "y = np.sign(X[:, 1] + rng.normal(size=40))  # here",
            "rate = 0.5",
            "rate = 0.05",
        ),
        edited(MATRIX, "w = np.zeros(3)", "rng.shuffle(X)  # here\nw = np.zeros(3)"),
    ],
}

TORCH = """\
import torch
torch.manual_seed(0)
X = torch.randn(40, 2)
y = X @ torch.tensor([[2.0], [-1.0]]) + 0.1 * torch.randn(40, 1)
model = torch.nn.Linear(2, 1)
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
for step in range(60):
    loss = torch.nn.functional.mse_loss(model(X), y)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
"""
TORCH_CASES = [
    (
        None,
        edited(
            TORCH,
            "import torch",
            "late = True\nimport torch",
            "for step",
            "schedule = torch.optim.lr_scheduler.StepLR(optimiser, 9)\nfor step",
        ),
    ),
    (
        None,
        edited(
            TORCH,
            "    optimiser.step()",
            "    with torch.no_grad():\n"
            "        for p in model.parameters():\n            p.sub_(p.grad, alpha=0.1)",
        ),
    ),
    (
        "not-reset",
        edited(TORCH, "    optimiser.zero_grad()\n", "", "backward()", "backward()  # here"),
    ),
    (
        "no-update",
        edited(
            TORCH,
            "    optimiser.zero_grad()\n",
            "",
            "backward()",
            "backward()\n    optimiser.zero_grad()  # here",
        ),
    ),
    ("broadcast", edited(TORCH, "(model(X), y)", "(model(X), y.flatten())  # here")),
    ("rate-too-high", edited(TORCH, "lr=0.1)", "lr=2.0)  # here")),
]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_descent_is_not_accused(tmp_path, name):
    finding = diagnose(tmp_path, SOUND[name]).finding
    assert finding.code is None, finding.message


@pytest.mark.parametrize(
    ("code", "index"), [(code, i) for code, sources in BROKEN.items() for i in range(len(sources))]
)
def test_a_fault_is_named_with_its_line(tmp_path, code, index):
    source = BROKEN[code][index]
    found = diagnose(tmp_path, source)
    assert (found.finding.code, [found.line]) == (code, marked_lines(source)), found.finding.message


@needs_torch
@pytest.mark.parametrize("index", range(len(TORCH_CASES)))
def test_pytorch(tmp_path, index):
    code, source = TORCH_CASES[index]
    found = diagnose(tmp_path, source, python=TORCH_PYTHON)
    assert found.finding.code == code, found.finding.message
    assert [found.line] == (marked_lines(source) or [None])


def test_a_descent_that_is_only_recursion_is_unknown_and_not_accused(tmp_path):
    source = """\
        def descend(x, left):
            return descend(x - 0.1 * 2 * (x - 3), left - 1) if left else x
        print(descend(9.0, 60))
        """
    found = diagnose(tmp_path, source)
    assert (found.finding.code, found.line, found.fix) == ("unknown", None, ())


def test_names_play_no_part(tmp_path):
    misleading = edited(BROKEN["rate-too-high"][0], "rate", "loss", "cost", "gradient", "dm", "lr")
    found = diagnose(tmp_path, misleading)
    assert (found.finding.code, [found.line]) == ("rate-too-high", marked_lines(misleading))


def test_the_limit_is_that_of_the_hessian_and_the_advised_rate_works(tmp_path):
    X = np.c_[np.arange(1, 7) / 2, np.ones(6)]
    limit = 2 / np.linalg.eigvalsh(2 * X.T @ X / 6).max()
    finding = diagnose(tmp_path, BROKEN["rate-too-high"][0]).finding
    assert f"{limit:.3g}" in finding.message
    (advised,) = (row.cells[0] for row in finding.table.rows if row.is_right)
    cured = diagnose(tmp_path, edited(LINE, "rate = 0.1", f"rate = {advised}"))
    assert cured.finding.code is None
    assert cured.losses.values[-1] == pytest.approx(finding.cure.curve.values[-1], rel=1e-3)


def test_the_table_holds_the_slopes_of_calculus(tmp_path):
    found = diagnose(tmp_path, edited(WRONG_LINE, "    print(cost", "print(cost"))
    xs, ys = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0], [2.1, 2.9, 4.2, 4.8, 6.1, 7.0]
    true_m, true_b = -sum(x * y for x, y in zip(xs, ys, strict=True)) / 3, -sum(ys) / 3
    m, b = found.finding.table.rows
    assert [*map(float, m.cells[1:])] == pytest.approx([true_b, true_m], rel=5e-3)
    assert (m.is_right, b.is_right) == (False, True)
    # The cost is printed only at the end, and still has a curve.
    assert found.losses.values[0] == pytest.approx(sum(y * y for y in ys) / 6)
    assert found.finding.cure.curve.values[-1] < found.losses.values[-1]


@pytest.mark.parametrize(
    "source",
    [
        "print('hello')",
        "x, v = 1.0, 0.0\nfor i in range(500):\n    v += -x * 0.01\n    x += v * 0.01",
        "total = 0\nfor n in range(100):\n    total += n * 0.5\nprint(total)",
        "money = 100.0\nfor year in range(30):\n    money = money + 0.05 * money\nprint(money)",
    ],
)
def test_a_program_with_no_descent_is_unknown(tmp_path, source):
    assert diagnose(tmp_path, source).finding.code == "unknown"
