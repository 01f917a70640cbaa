"""Ways of writing a descent that hide a parameter, a loss or a step from a simpler reading."""

from debugging import TORCH_PYTHON, diagnose, edited, needs_torch

DATA = """\
import numpy as np
x = np.linspace(0, 1, 30)
y = 2 * x + 1 + 0.1 * np.sin(9 * x)
X = np.c_[np.ones(30), x]
"""
BEST_THETA = "np.allclose(theta.ravel(), np.polyfit(x, y, 1)[::-1], atol=0.05)"
TRANSPOSED = f"""{DATA}\
theta = np.zeros((2, 1))
for step in range(400):
    residual = theta.T @ X.T - y  # here
    theta = theta.T - 0.5 * residual @ X / 30  # here
    theta = theta.T
    print("cost", np.mean((theta.T @ X.T - y) ** 2))
"""
RECORDS = f"""{DATA}\
class Car:
    def __init__(self, age, price):
        self.age, self.price = age, price
cars = [Car(*each) for each in zip(x.tolist(), y.tolist())]
def error(a, b, car):
    return a + b * car.age - car.price
def moved(a, b):
    da = sum(error(a, b, car) for car in cars) / 30
    db = sum(error(a, b, car) * car.age for car in cars) / 30  # here
    new_a = a - 1.0 * da
    new_b = b - 1.0 * db
    return new_a, new_b
def train(a, b):
    new_a = new_b = 0.0
    for step in range(150):
        new_a, new_b = moved(new_a, new_b)
    return np.array([new_a, new_b])
theta = train(0.0, 0.0)
"""
LAYERS = """\
import numpy as np
np.random.seed(0)
X = np.random.randn(40, 2)
Y = np.abs(X[:, :1]) - np.abs(X[:, 1:])
W, b = 0.05 * np.random.randn(2, 8), np.zeros((1, 8))
W2, b2 = 0.05 * np.random.randn(8, 1), np.zeros((1, 1))
for step in range(400):
    H = np.maximum(X @ W + b, 0)
    E = H @ W2 + b2 - Y
    loss = np.mean(E**2) / 2
    dH = E @ W2.T * (H > 0) / 40
    dW2, db2 = H.T @ E / 40, E.mean(axis=0, keepdims=True)
    dW = X.T @ dH
    db = dH.sum(axis=0, keepdims=True)
    dW += 1e-5 * W
    W2 -= 0.3 * dW2  # here
    b2 -= 0.3 * db2
print(loss)
"""
OWN_AUTOGRAD = """\
class Value:
    def __init__(self, data, parts=()):
        self.data, self.parts, self.grad = data, parts, 0.0
    def __add__(self, other):
        return Value(self.data + other.data, ((self, 1.0), (other, 1.0)))
    def __mul__(self, other):
        return Value(self.data * other.data, ((self, other.data), (other, self.data)))
    def backward(self, slope=1.0):
        self.grad += slope
        for part, factor in self.parts:
            part.backward(slope * factor)
weights = [Value(0.3), Value(-0.2)]
for step in range(60):
    loss = Value(0.0)
    for a, t in ((0.0, 1.0), (1.0, 3.0), (-1.0, -1.0)):
        miss = weights[0] * Value(a) + weights[1] + Value(-t)
        loss = loss + miss * miss
    loss.backward()
    for p in weights:
        p.data -= 0.1 * p.grad
    for p in weights:
        p.grad = 0.0  # here
    print("loss", loss.data)
"""
STEP, CLEARING = "p.data -= 0.1 * p.grad", "p.grad = 0.0  # here"
IN_LISTS = """\
import math
rows = [[-1.2, 0.3], [-0.7, -0.5], [-0.1, 0.2], [0.2, 0.1], [0.8, -0.4], [1.3, 0.6]]
labels = [0, 0, 1, 0, 1, 1]
w, b = [0.0, 0.0], 0.0
for epoch in range(60):
    loss = 0.0
    for row, t in zip(rows, labels):
        p = 1 / (1 + math.exp(-(w[0] * row[0] + w[1] * row[1] + b)))
        loss += -t * math.log(p + 1e-12) - (1 - t) * math.log(1 - p + 1e-12)
        for n, a in enumerate(row):
            w[n] = w[n] - 0.1 * (p - t) * a
        b = b - 0.1 * (p - t)
    print("loss", loss)
"""
SCORE = "z = w[0] * row[0] + w[1] * row[1] + b\n        p = 1 / (1 + math.exp(-z))"
NESTED = """\
import torch
from torch import nn
torch.manual_seed(0)
X = torch.randn(64, 2)
y = (X[:, :1] * X[:, 1:] > 0).float()
class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = nn.Sequential(nn.Linear(8, 8, bias=False), nn.ReLU())
    def forward(self, x):
        return self.inner(x)
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(2, 8), nn.Linear(8, 1, bias=False)
        self.blocks = nn.Sequential(Block(), Block())
    def forward(self, x):
        return self.last(self.blocks(self.first(x)))
model = Net()
opt = torch.optim.Adam(model.parameters(), lr=0.03)  # here
for epoch in range(80):
    opt.zero_grad()
    loss = nn.functional.binary_cross_entropy_with_logits(model(X), y)
    loss.backward()
    opt.step()
print(loss.item())
"""


def test_parameters_that_are_transposed_for_a_moment(assert_sound, assert_mended):
    assert_sound(TRANSPOSED)
    uphill = edited(TRANSPOSED, "residual = theta.T @ X.T - y", "residual = y - theta.T @ X.T")
    assert_mended(uphill, "sign", BEST_THETA)


def test_a_parameter_with_two_names_is_not_taken_for_an_idle_one(assert_sound, assert_mended):
    assert assert_sound(RECORDS).parameters == ["new_a", "new_b"]
    wrong = edited(RECORDS, "car) * car.age", "car) * car.price")
    assert_mended(wrong, "wrong-gradient", BEST_THETA)


def test_a_test_that_ends_the_loop_before_its_first_step(assert_mended):
    source = f"""{DATA}\
theta = np.zeros(2)
for step in range(900):
    increment = 0.5 * (y - X @ theta) @ X / 30
    is_large = np.abs(increment) > 1e-7
    if is_large.any():  # here
        break
    theta = theta + increment
    print("cost", np.mean((X @ theta - y) ** 2))
"""
    assert_mended(source, "stops-early", BEST_THETA)


def test_a_wrong_loss_that_is_only_stored(assert_mended):
    source = f"""{DATA}\
t = (y + 0.4 * np.sin(40 * x) > 2) * 1.0
def measure(theta):
    p = 1 / (1 + np.exp(-X @ theta))
    J = -(t @ np.log(p) - (1 - t) @ np.log(1 - p)) / 30  # here
    return J.item(), X.T @ (p - t) / 30
theta, history = np.zeros(2), np.zeros(300)
for k in range(300):
    history[k], slope = measure(theta)
    theta = theta - 1.0 * slope
"""
    assert_mended(source, "wrong-loss", "np.isclose(history[0], np.log(2))")


def test_a_forward_pass_that_is_left_before_the_loop(assert_mended):
    source = f"""{DATA}\
def forward(parameters):
    return X @ parameters["theta"]
def train():
    parameters = {{"theta": np.zeros(2)}}
    guess = forward(parameters)  # here
    for step in range(400):
        cost = np.mean((guess - y) ** 2)
        parameters["theta"] = parameters["theta"] - 0.5 * X.T @ (guess - y) / 30
    return parameters["theta"]
theta = train()
"""
    assert_mended(source, "stale-gradient", BEST_THETA)


def test_a_layer_whose_slopes_are_found_and_never_used(assert_mended):
    found = assert_mended(LAYERS, "no-update", "loss < 0.02 and b.any()")
    assert "Nothing updates W," in found.finding.message


def test_targets_in_a_list_and_an_error_that_is_a_slope(assert_sound):
    source = """\
import numpy as np
X = np.array([[1.0, 0.2], [0.1, 1.0], [-1.0, -0.8]])
def tanh_d(out):
    return 1 - out * out
W = np.full((2, 3), 0.1)
for epoch in range(60):
    for label, row in enumerate(X):
        out = np.tanh(row @ W)
        miss = [n == label for n in range(3)] - out
        for n in range(3):
            error = miss[n] * tanh_d(out[n])
            W[:, n] += 0.1 * error * row
"""
    assert "agree with the measured slopes" in assert_sound(source).finding.message


def test_slopes_that_are_cleared_before_the_step(assert_mended):
    source = edited(OWN_AUTOGRAD, STEP, "SWAP", CLEARING, STEP, "SWAP", CLEARING)
    assert_mended(source, "no-update", "abs(weights[0].data - 2) < 1e-3")


def test_a_training_loop_in_which_nothing_moves_is_not_called_missing(tmp_path):
    found = diagnose(tmp_path, edited(OWN_AUTOGRAD, "part.backward(slope * factor)", "pass"))
    assert (found.finding.code, found.line) == ("unknown", 13)
    assert "no parameter change" in found.finding.message


def test_a_sum_that_is_multiplied_by_the_number_of_rows(assert_sound, assert_mended):
    source = f"""{DATA}\
theta, m = np.zeros(2), len(y)
for step in range(400):
    theta = theta - 0.5 / m * X.T @ (X @ theta - y)
    cost = 1 / 2 * m * np.sum((X @ theta - y) ** 2)  # here
    print(cost)
"""
    assert_sound(edited(source, "1 / 2 * m * np", "1 / 2 * np"))
    assert_mended(source, "wrong-loss", "np.isclose(cost, np.mean((X @ theta - y) ** 2) / 2)")


def test_a_step_that_changes_only_the_name_of_an_item(assert_mended):
    source = edited(IN_LISTS, "for n, a in enumerate(row)", "for v, a in zip(w, row)")
    source = edited(source, "w[n] = w[n] - 0.1 * (p - t) * a", "v = v - 0.1 * (p - t) * a  # here")
    assert_mended(source, "no-update", "w[0] > 1")


def test_labels_in_a_plain_list(assert_sound, assert_mended):
    assert_sound(IN_LISTS)
    source = edited(IN_LISTS, "[0, 0, 1, 0, 1, 1]", "[-1, -1, 1, -1, 1, 1]  # here")
    assert_mended(source, "labels", "0 < loss < 3")


def test_a_right_log_loss_is_not_bent_to_suit_a_wrong_gradient(tmp_path):
    source = edited(IN_LISTS, "p = 1 / (1 + math.exp(-(w[0] * row[0] + w[1] * row[1] + b)))", SCORE)
    found = diagnose(tmp_path, source.replace("(p - t)", "(z - t)"))
    assert found.finding.code not in (None, "wrong-loss")
    assert not any("log" in line for edit in found.fix for line in edit.lines)


def test_a_broken_method_with_momentum_beside_a_sound_one(assert_mended):
    source = f"""{DATA}\
def plain():
    theta = np.zeros(2)
    for step in range(400):
        theta = theta - 0.5 * X.T @ (X @ theta - y) / 30
def heavy():
    theta, velocity = np.zeros(2), np.zeros(2)
    guess = X @ theta  # here
    for step in range(200):
        cost = np.mean((guess - y) ** 2)
        velocity = 0.9 * velocity + 0.1 * X.T @ (guess - y) / 30
        theta = theta - velocity
    return theta
plain()
theta = heavy()
"""
    assert_mended(source, "stale-gradient", BEST_THETA)


@needs_torch
def test_a_tensor_from_earlier_work_does_not_hide_a_descent(assert_sound):
    earlier = "import torch\nshown = torch.ones(1, requires_grad=True)\n"
    assert_sound(earlier + OWN_AUTOGRAD, TORCH_PYTHON)


@needs_torch
def test_layers_deep_inside_a_model(assert_sound):
    assert "model.blocks[1].inner[0].weight" in assert_sound(NESTED, TORCH_PYTHON).parameters


@needs_torch
def test_a_rate_so_high_that_a_tenth_of_it_still_switches_the_units_off(assert_mended):
    source = edited(NESTED, "lr=0.03", "lr=10.0")
    assert_mended(source, "rate-too-high", "loss < 0.3", TORCH_PYTHON)
