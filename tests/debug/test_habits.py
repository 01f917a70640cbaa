"""An unusual way to write a descent is no fault, and does not hide one."""

import pytest
from debugging import diagnose, edited

PLAIN = """\
import numpy as np
rng = np.random.default_rng(0)
X = rng.normal(size=(40, 2))
y = X @ [2.0, -1.0] + rng.normal(0, 0.2, 40)
w = np.zeros(2)
for step in range(100):
    e = X @ w - y
    g = 2 * X.T @ e / len(X)
    w = w - 0.1 * g
    print(np.mean(e**2))
"""
SCALARS = """\
import numpy as np
x = np.linspace(-1, 2, 20)
y = 2 * x + 1 + 0.1 * np.sin(9 * x)
w, b = 0.0, 0.0
for step in range(150):
    e = y - w*x - b
    dw = -2 * (e * x).mean()
    db = -2 * e.mean()
    w -= 0.1 * dw
    b -= 0.1 * db
    print((e**2).mean())
"""
HINGE = """\
import numpy as np
rng = np.random.default_rng(0)
X = rng.normal(size=(40, 2))
y = np.sign(X @ [2.0, -1.0] + rng.normal(0, 0.3, 40))
w = np.zeros(2)
for step in range(150):
    margins = y * (X @ w)
    loss = np.mean(np.maximum(0, 1 - margins)) + 0.01 * w @ w
    inside = margins < 1
    g = 0.02 * w - X.T @ (y * inside) / 40
    w = w - 0.2 * g
    print(loss)
"""
LIKELIHOOD = """\
import numpy as np
rng = np.random.default_rng(0)
X = rng.normal(size=(40, 2))
y = 1.0 * (X @ [2.0, -1.0] > rng.normal(size=40))
w = np.zeros(2)
for step in range(200):
    p = 1 / (1 + np.exp(-X @ w))
    cost = np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))
    g = X.T @ (y - p)
    w = w + 0.02 * g
    print(cost)
"""
METHOD = (
    PLAIN.partition("w = np.zeros")[0]
    + """\
class Fitter:
    def fit(self, X, y):
        self.w = np.zeros(2)
        for step in range(100):
            e = X @ self.w - y
            g = 2 * X.T @ e / len(X)
            self.w = self.w - 0.1 * g
            if step % 10 == 0:
                print("%d: rate %.2f, loss %.5f, size %.3f" % (step, 0.1, np.mean(e**2), g @ g))
        return self.w
w = Fitter().fit(X, y)
"""
)
START, LOOP = "w = np.zeros(2)\n", "for step in range(100):\n"
ERRORS, GRADIENT = "    e = X @ w - y\n", "    g = 2 * X.T @ e / len(X)\n"
STEP = "    w = w - 0.1 * g\n"
SPLIT = (
    "def most(rows, order):\n    return rows[order[:30]]\n"
    "order = rng.permutation(40)\nX = most(X, order)\ny = most(y, order)\n"
)
LEAST_SQUARES = "np.allclose(w, np.linalg.lstsq(X, y, rcond=None)[0], atol=0.02)"

SOUND = {
    "errors for the next pass": (
        edited(PLAIN, LOOP + ERRORS, ERRORS.lstrip() + LOOP, STEP, STEP + ERRORS),
        LEAST_SQUARES,
    ),
    "a gradient for the next pass": (
        edited(
            PLAIN,
            *(LOOP + ERRORS + GRADIENT, "g = -2 * X.T @ y / len(X)\n" + LOOP),
            *(STEP, STEP + ERRORS + GRADIENT),
        ),
        LEAST_SQUARES,
    ),
    "a chain of differences": (SCALARS, "np.allclose([w, b], np.polyfit(x, y, 1), atol=0.01)"),
    "a first row of zeros": (
        edited(
            PLAIN,
            *(START, "X[0], y[0] = 0, 0\n" + START, "range(100)", "range(30)"),
            ERRORS + GRADIENT + STEP,
            "    for row, target in zip(X, y):\n"
            "        g = 2 * (row @ w - target) * row\n        w = w - 0.005 * g\n" + ERRORS,
        ),
        LEAST_SQUARES,
    ),
    "a hinge loss": (HINGE, "np.mean(np.maximum(0, 1 - y * (X @ w))) < 0.3"),
    "an array of rates": (
        edited(PLAIN, START, START + "rates = np.array([0.05, 0.2])\n", "0.1 * g", "rates * g"),
        LEAST_SQUARES,
    ),
    "a likelihood called cost": (
        LIKELIHOOD,
        "abs(X.T @ (y - 1 / (1 + np.exp(-X @ w)))).max() < 0.2",
    ),
    "columns scaled in a loop": (
        edited(
            PLAIN,
            START,
            "X = X * [30, 4] + 9\nfor j in range(2):\n    X[:, j] -= X[:, j].mean()\n"
            "    X[:, j] /= X[:, j].std()\n" + START,
        ),
        LEAST_SQUARES,
    ),
    "a growing array of past weights": (
        edited(
            PLAIN,
            *(START, START + "past = np.zeros((1, 2))\n"),
            *(STEP, STEP + "    past = np.concatenate([past, [w]])\n"),
        ),
        LEAST_SQUARES,
    ),
    "rows and targets split in two calls": (
        edited(PLAIN, START, SPLIT + START),
        "np.allclose(w, [2, -1], atol=0.15)",
    ),
    "a formatted log in a method": (METHOD, LEAST_SQUARES),
}
UPHILL = ("sign", "w - 0.1 * g", "w + 0.1 * g  # here")
BROKEN = {
    "errors for the next pass": UPHILL,
    "a gradient for the next pass": UPHILL,
    "a chain of differences": ("sign", "db = -2 * e.mean()", "db = 2 * e.mean()  # here"),
    "a first row of zeros": ("sign", "w - 0.005 * g", "w + 0.005 * g  # here"),
    "a hinge loss": ("wrong-gradient", "(y * inside) / 40", "inside / 40  # here"),
    "an array of rates": ("rate-too-high", "[0.05, 0.2])", "[0.5, 2.0])  # here"),
    "a likelihood called cost": ("sign", "w + 0.02 * g", "w - 0.02 * g  # here"),
    "columns scaled in a loop": UPHILL,
    "a growing array of past weights": UPHILL,
    "a formatted log in a method": UPHILL,
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_descent_is_not_accused(assert_sound, reaches, name):
    source, goal = SOUND[name]
    assert reaches(source, goal)
    assert_sound(source)


@pytest.mark.parametrize("name", BROKEN)
def test_a_fault_is_named_and_mended(assert_mended, name):
    (source, goal), (code, *changes) = SOUND[name], BROKEN[name]
    assert_mended(edited(source, *changes), code, goal)


def test_the_loss_is_picked_out_of_a_formatted_log(assert_sound):
    found = assert_sound(METHOD)
    printed = float(found.output_lines[0].split()[4].rstrip(","))
    assert found.losses.values[0] == pytest.approx(printed, abs=1e-4)


def test_a_fix_adds_the_brackets_that_it_needs(assert_mended):
    source, goal = SOUND["a chain of differences"]
    assert_mended(edited(source, "(e * x).mean()", "e.mean()  # here"), "wrong-gradient", goal)


def test_rows_and_targets_that_are_split_apart_are_joined_again(assert_mended):
    pytest.importorskip("sklearn")
    split = (
        "from sklearn.model_selection import train_test_split\n"
        "X, _ = train_test_split(X, random_state=1)\n"
        "y, _ = train_test_split(y, random_state=2)  # here\n"
    )
    assert_mended(
        edited(PLAIN, START, split + START), "labels", "np.allclose(w, [2, -1], atol=0.15)"
    )


def test_a_model_that_learns_nothing_is_not_called_sound(tmp_path):
    parted = SPLIT.replace("(y, order)", "(y, order[::-1])")
    found = diagnose(tmp_path, edited(PLAIN, START, parted + START))
    assert (found.finding.code, found.fix) == ("unknown", ())
