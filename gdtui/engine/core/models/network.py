"""A small neural network, and backpropagation.

The hidden layers turn the features into new ones. The last layer is then a linear, logistic or
softmax model of those, whichever suits the target.
"""

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.models.activations import ACTIVATIONS
from gdtui.engine.core.models.linear import Linear
from gdtui.engine.core.models.logistic import Logistic
from gdtui.engine.core.models.model import Model, Targets
from gdtui.engine.core.models.softmax import Softmax
from gdtui.engine.core.models.symmetry import keep_equal
from gdtui.settings import Settings

MOST_CODES = 10  # a column of 0, 1, 2 … with more values than this is read as a number

CODE = """
SHAPES = {shapes}  # each layer's (units, 1 + inputs): a unit's bias comes first


def mean_loss(w, X, y):
    parts = np.split(w, np.cumsum([units * inputs for units, inputs in SHAPES])[:-1])
    layers = [part.reshape(shape) for part, shape in zip(parts, SHAPES)]
    inputs = [X.T]
    for layer in layers[:-1]:  # forward
        z = layer @ inputs[-1]
        inputs.append(np.vstack([np.ones(len(X)), {apply}]))
    loss, slopes = loss_and_slopes(layers[-1] @ inputs[-1], y)
    gradient = [slopes @ inputs[-1].T]
    for k in range(len(layers) - 1, 0, -1):  # backward
        a = inputs[k][1:]
        slopes = (layers[k][:, 1:].T @ slopes) * ({slope})
        gradient.insert(0, slopes @ inputs[k - 1].T)
    return loss, np.concatenate([part.ravel() for part in gradient])
"""


class Network(Model):
    name = "network"
    predicted = "a number or a class"
    options = ("hidden", "activation")

    def __init__(self, columns: int, labels: tuple[str, ...], settings: Settings) -> None:
        if settings.intercept is False:
            raise InputError("Every unit of a network has a bias. Leave out --no-intercept.")
        self.hidden = settings.hidden or (8,)
        self.activation = ACTIVATIONS[settings.activation or "tanh"]
        # A squared error curves several times as much as a cross-entropy.
        self.usual_rate = self.activation.rate if labels else 0.2
        last = next(kind for kind in (Linear, Logistic, Softmax) if kind.predicts(len(labels)))
        self.last = last(self.hidden[-1] + 1, labels, settings)
        super().__init__(columns, labels, settings)

    def forward(self, layers: list[Vector], x: Vector) -> list[Vector]:
        """What each layer takes in, and then the scores. Each column is one example."""
        signals = [x.T]
        for layer in layers[:-1]:
            outputs = np.empty((1 + len(layer), len(x)))
            outputs[0] = 1  # what the next layer's biases multiply
            outputs[1:] = self.activation.apply(layer.dot(signals[-1]))
            signals.append(outputs)
        return [*signals, layers[-1].dot(signals[-1])]

    def backward(self, layers: list[Vector], signals: list[Vector], last: Vector) -> list[Vector]:
        """The chain rule, from the slopes at the last layer back to those at the first."""
        slopes = [last]
        for k in range(len(layers) - 1, 0, -1):
            passed_back = layers[k][:, 1:].T.dot(slopes[0])
            slopes.insert(0, passed_back * self.activation.slope(signals[k][1:]))
        return slopes

    def loss_and_gradient(
        self, w: Vector, x: Vector, targets: Targets, weight: float
    ) -> tuple[float, Vector]:
        layers = self.layers(w)
        signals = self.forward(layers, x)
        loss, last = self.last.loss_and_slopes(signals[-1], targets)
        slopes = self.backward(layers, signals, last)
        # A weight's slope is its unit's slope times its input, summed over the examples.
        parts = [slopes[k].dot(signals[k].T) for k in range(len(layers))]
        if layers[0][0, 0] == layers[0][-1, 0]:  # a quick sign that the units started equal
            keep_equal(layers, parts)
        return weight * loss, weight * np.concatenate(parts, axis=None)

    def start(self, seed: int) -> Vector:
        """Random weights, so that the units differ, of a size that leaves them responsive."""
        w = np.random.default_rng(seed).standard_normal(self.size)
        *hidden, last = self.layers(w)
        for layer in hidden:
            layer *= self.activation.gain / np.sqrt(max(layer.shape[1] - 1, 1))
        last /= np.sqrt(self.hidden[-1])
        return w

    @staticmethod
    def reads_as_labels(values: Vector) -> bool:
        found = np.unique_counts(values).values  # np.unique would take 15 ms to import numpy.ma
        codes = 2 < len(found) <= MOST_CODES and np.array_equal(
            np.sort(found), np.arange(len(found))
        )
        return len(found) == 2 or codes

    @staticmethod
    def predicts(classes: int) -> bool:
        return classes != 1

    def targets(self, y: Vector) -> Targets:
        return self.last.targets(y)

    def scores(self, w: Vector, x: Vector) -> Vector:
        return self.forward(self.layers(w), x)[-1]

    def chances(self, scores: Vector) -> Vector:
        return self.last.chances(scores)

    def total_losses(self, points: Vector, x: Vector, targets: Targets) -> Vector:
        return np.array([self.last.row_losses(self.scores(w, x), targets).sum() for w in points])

    def activations(self, w: Vector, x: Vector) -> list[Vector]:
        _, *hidden, scores = self.forward(self.layers(w), x)
        return [*(outputs[1:] for outputs in hidden), scores]

    def slopes(self, w: Vector, x: Vector, targets: Targets) -> list[Vector]:
        layers = self.layers(w)
        signals = self.forward(layers, x)
        return self.backward(layers, signals, self.last.loss_and_slopes(signals[-1], targets)[1])

    def code(self) -> str:
        apply, slope = self.activation.code
        own = CODE.format(shapes=self.shapes, apply=apply, slope=slope)
        return self.last.loss_code + "\n" + own
