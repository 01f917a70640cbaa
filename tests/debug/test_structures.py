"""A descent is found and mended however the program holds its parameters."""

import pytest
from debugging import POINTS, edited

AUTOGRAD = (
    POINTS
    + """\
class Node:
    def __init__(self, value, links=()):
        self.value, self.links, self.slope = value, links, 0.0
    def __add__(self, other):
        return Node(self.value + other.value, [(self, 1.0), (other, 1.0)])
    def __mul__(self, other):
        return Node(self.value * other.value, [(self, other.value), (other, self.value)])
    def send(self, amount):
        self.slope += amount
        for source, factor in self.links:
            source.send(amount * factor)
tilt, lift = Node(0.0), Node(0.0)
for step in range(80):
    loss = Node(0.0)
    for x, y in zip(xs, ys):
        miss = tilt * Node(x) + lift + Node(-y)
        loss = loss + miss * miss
    for knob in (tilt, lift):
        knob.slope = 0.0
    loss.send(1.0)
    for knob in (tilt, lift):
        knob.value -= 0.02 * knob.slope
    print(loss.value)
"""
)
DICTIONARY = (
    POINTS
    + """\
import numpy as np
x, y = np.array(xs), np.array(ys)
line = {"tilt": 0.0, "lift": 0.0}
def slopes(line):
    miss = line["tilt"] * x + line["lift"] - y
    found = {}
    found["tilt"] = 2 * np.mean(miss * x)
    found["lift"] = 2 * np.mean(miss)
    return np.mean(miss**2), found
for step in range(200):
    loss, found = slopes(line)
    for key in line:
        line[key] -= 0.1 * found[key]
    print(loss)
"""
)
LAYERS = """\
import numpy as np
rng = np.random.default_rng(1)
X = rng.uniform(-1, 1, (40, 2))
y = 2 * X[:, :1] * X[:, 1:]
class Dense:
    def __init__(self, inputs, outputs):
        self.weights = rng.normal(size=(inputs, outputs))
        self.shift = rng.normal(size=outputs)
    def forward(self, x):
        self.seen = x
        return x @ self.weights + self.shift
    def backward(self, above):
        below = above @ self.weights.T
        self.weights -= 0.1 * self.seen.T @ above
        self.shift -= 0.1 * above.sum(axis=0)
        return below
class Bend:
    def forward(self, x):
        self.out = np.tanh(x)
        return self.out
    def backward(self, above):
        return above * (1 - self.out**2)
stack = [Dense(2, 6), Bend(), Dense(6, 1)]
for epoch in range(600):
    out = X
    for layer in stack:
        out = layer.forward(out)
    loss = np.mean((out - y) ** 2)
    signal = 2 * (out - y) / 40
    for layer in reversed(stack):
        signal = layer.backward(signal)
    if epoch % 50 == 0:
        print(loss)
"""
EMBEDDINGS = """\
import numpy as np
rng = np.random.default_rng(0)
scores = rng.random((5, 2)) @ rng.random((2, 4)) * 3
ratings = [(i, j, scores[i, j]) for i in range(5) for j in range(4)]
readers, books = rng.random((5, 2)), rng.random((4, 2))
for epoch in range(60):
    loss = 0.0
    for reader, book, score in ratings:
        miss = readers[reader] @ books[book] - score
        for_reader = miss * books[book]
        for_book = miss * readers[reader]
        readers[reader] -= 0.05 * for_reader
        books[book] -= 0.05 * for_book
        loss += miss**2
    print(loss)
"""
JAX = (
    POINTS
    + """\
import jax
import jax.numpy as jnp
x, y = jnp.array(xs), jnp.array(ys)
def cost(line):
    return jnp.mean((line[0] * x + line[1] - y) ** 2)
line = jnp.zeros(2)
for step in range(40):
    loss, slope = jax.value_and_grad(cost)(line)
    line = line - 0.1 * slope
    print(loss)
"""
)
# The least-squares line through the points is y = 1.9829 x + 1.0467.
BEST_LINE = "abs({} - 1.9829) + abs({} - 1.0467) < 0.1"
FITS_THE_SADDLE = (
    "np.mean((np.tanh(X @ stack[0].weights + stack[0].shift) @ stack[2].weights"
    " + stack[2].shift - y) ** 2) < 0.1 * y.var()"
)

# Each sound program has a goal that it meets.
SOUND = {
    "autograd": (AUTOGRAD, BEST_LINE.format("tilt.value", "lift.value")),
    "dictionary": (DICTIONARY, BEST_LINE.format("line['tilt']", "line['lift']")),
    "layers": (LAYERS, FITS_THE_SADDLE),
    "embeddings": (EMBEDDINGS, "np.mean((readers @ books.T - scores) ** 2) < 0.02"),
}
BROKEN = {
    "autograd stepping uphill": (
        *("autograd", "sign"),
        *("-= 0.02 * knob.slope", "+= 0.02 * knob.slope  # here"),
    ),
    "autograd never cleared": (
        *("autograd", "not-reset"),
        *("    for knob in (tilt, lift):\n        knob.slope = 0.0\n", ""),
        *("send(1.0)", "send(1.0)  # here", "+= amount", "+= amount  # here"),
        *("* knob.slope", "* knob.slope  # here"),
    ),
    "dictionary with a factor missing": (
        *("dictionary", "wrong-gradient"),
        *("np.mean(miss * x)", "np.mean(miss)  # here"),
    ),
    "dictionary with a sum among means": (
        *("dictionary", "wrong-gradient"),
        *("np.mean(miss * x)", "np.sum(miss * x)  # here"),
    ),
    "layers with a wrong derivative": (
        *("layers", "wrong-gradient"),
        *("(1 - self.out**2)", "(1 - self.out)  # here"),
    ),
    "layers of which one is never updated": (
        *("layers", "no-update"),
        *("reversed(stack):", "reversed(stack[1:]):  # here"),
    ),
    "layers built again in each epoch": (
        *("layers", "no-update"),
        "stack = [Dense(2, 6), Bend(), Dense(6, 1)]\nfor epoch in range(600):",
        "for epoch in range(600):\n    stack = [Dense(2, 6), Bend(), Dense(6, 1)]  # here",
    ),
    "embeddings with the score for the miss": (
        *("embeddings", "wrong-gradient"),
        *("miss * readers[reader]", "score * readers[reader]  # here"),
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_descent_is_not_accused(assert_sound, reaches, name):
    source, goal = SOUND[name]
    assert reaches(source, goal)
    assert_sound(source)


@pytest.mark.parametrize("name", BROKEN)
def test_a_fault_is_named_and_mended(assert_mended, name):
    twin, code, *changes = BROKEN[name]
    source, goal = SOUND[twin]
    assert_mended(edited(source, *changes), code, goal)


def test_a_sound_descent_in_jax_is_not_accused(assert_sound):
    pytest.importorskip("jaxlib")
    found = assert_sound(JAX)
    assert found.losses, found.finding.message


def test_a_fault_in_jax_is_named_and_mended(assert_mended):
    pytest.importorskip("jaxlib")
    source = edited(JAX, "line - 0.1 * slope", "line + 0.1 * slope  # here")
    assert_mended(source, "sign", BEST_LINE.format("line[0]", "line[1]"))


@pytest.mark.parametrize(
    ("name", "own_names"),
    [
        ("autograd", ["tilt", "lift"]),
        ("dictionary", ["line['tilt']", "line['lift']"]),
        ("layers", ["stack[0].weights", "stack[2].shift"]),
    ],
)
def test_a_message_uses_the_learners_names(assert_sound, name, own_names):
    message = assert_sound(SOUND[name][0]).finding.message.replace('"', "'")
    assert all(each in message for each in own_names), message
    assert "#" not in message
