"""A small neural network, and backpropagation.

The hidden layers turn the features into new ones. The last layer is then a linear, logistic or
softmax model of those, whichever suits the target.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.data import Data
from gdtui.engine.core.fitting import Backward
from gdtui.engine.core.losses.squared import SquaredError
from gdtui.engine.core.models.logistic import CrossEntropy, sigmoid
from gdtui.engine.core.models.model import HiddenLayer, Model, layers_in
from gdtui.engine.core.models.softmax import SoftmaxCrossEntropy
from gdtui.settings import Settings
from gdtui.settings.parts import Setting
from gdtui.settings.readers import as_numbers, one_of, whole

MAX_UNITS = 1_024  # in a hidden layer
MOST_CODES = 10  # a column of 0, 1, 2 … with more values than this is read as a number

Function = Callable[[Vector], Vector]


def network(
    w: Vector, x: Vector, *, shapes: Sequence[tuple[int, int]], apply: Function, slope: Function
) -> tuple[Vector, Backward]:
    layers = layers_in(w, shapes)
    inputs = layer_inputs(layers, x, apply)

    def backward(slopes: Vector) -> Vector:
        """A weight's slope is its unit's slope times its input, summed over the examples."""
        parts = [slopes.dot(inputs[-1].T)]
        for k in range(len(layers) - 1, 0, -1):  # the chain rule, from the last layer to the first
            slopes = layers[k][:, 1:].T.dot(slopes) * slope(inputs[k][1:])
            parts.insert(0, slopes.dot(inputs[k - 1].T))
        if layers[0][0, 0] == layers[0][-1, 0]:  # a quick sign that the units started equal
            keep_equal(layers, parts)
        return np.concatenate(parts, axis=None)

    return layers[-1].dot(inputs[-1]), backward


def layer_inputs(layers: list[Vector], x: Vector, apply: Function) -> list[Vector]:
    """The forward pass: what each layer takes in. Each column is one example."""
    inputs = [x.T]
    for layer in layers[:-1]:
        outputs = np.empty((1 + len(layer), len(x)))
        outputs[0] = 1  # what the next layer's biases multiply
        outputs[1:] = apply(layer.dot(inputs[-1]))
        inputs.append(outputs)
    return inputs


def keep_equal(layers: list[Vector], gradients: list[Vector]) -> None:
    """Where all of a layer's units have the same weights, in and out, give them one gradient.

    Their gradients are equal in exact arithmetic, but a matrix product rounds its rows
    differently. Descent would magnify that, and the units would part on some machines only.
    """
    for k, (layer, following) in enumerate(pairwise(layers)):
        if (layer == layer[0]).all() and (following[:, 1:] == following[:, 1:2]).all():
            gradients[k][:] = gradients[k][0]
            gradients[k + 1][:, 1:] = gradients[k + 1][:, 1:2]


def relu(z: Vector) -> Vector:
    return np.maximum(z, 0.0)


def tanh_slope(a: Vector) -> Vector:
    return 1 - a * a


def sigmoid_slope(a: Vector) -> Vector:
    return a * (1 - a)


class Activation(NamedTuple):
    apply: Function
    slope: Function  # from the unit's output a, which is already at hand
    steepest: float = 1.0
    bounded: bool = True
    gain: float = 1.0  # the size of the starting weights that keeps a signal's size through it
    rate: float = 1.0  # a learning rate that suits a small classifier


ACTIVATIONS = {
    "tanh": Activation(np.tanh, tanh_slope),
    "relu": Activation(relu, np.sign, bounded=False, gain=2**0.5, rate=0.5),
    "sigmoid": Activation(sigmoid, sigmoid_slope, steepest=0.25, gain=4.0, rate=4.0),
}


def _as_layers(value: object) -> tuple[int, ...]:
    layers = tuple(map(whole(1, MAX_UNITS), as_numbers(value)))
    if len(layers) > 2:
        raise InputError("a network has one or two hidden layers, such as 8 or 8,8.")
    return layers


class Network(Model):
    scores_and_backward = staticmethod(network)
    losses = (SquaredError, CrossEntropy, SoftmaxCrossEntropy)
    predicted = "a number or a class"
    weight_size = 0.3
    declares = (
        Setting(
            "hidden",
            (8,),
            _as_layers,
            "N",
            "The units in a network's hidden layers, such as 8 or 8,8.",
        ),
        Setting("activation", "tanh", one_of(*ACTIVATIONS), "NAME", "tanh, relu or sigmoid."),
    )

    def __init__(self, data: Data, terms: Sequence[str], settings: Settings) -> None:
        if settings.intercept is False:
            raise InputError("Every unit of a network has a bias. Leave out --no-intercept.")
        self.hidden, self.activation = settings.hidden, ACTIVATIONS[settings.activation]
        self.apply, self.slope = self.activation.apply, self.activation.slope
        # A squared error curves several times as much as a cross-entropy.
        self.usual_rate = self.activation.rate if data.labels else 0.2
        super().__init__(data, terms, settings)

    @classmethod
    def reads_as_labels(cls, values: Vector) -> bool:
        found = np.unique_counts(values).values  # np.unique would take 15 ms to import numpy.ma
        are_codes = np.array_equal(np.sort(found), np.arange(len(found)))
        return len(found) == 2 or (2 < len(found) <= MOST_CODES and are_codes)

    def starts(self, seed: int) -> Vector:
        """Random weights, so that the units differ, of a size that leaves them responsive."""
        w = np.random.default_rng(seed).standard_normal(self.size)
        *hidden, last = self.layers(w)
        for layer in hidden:
            layer *= self.activation.gain / np.sqrt(max(layer.shape[1] - 1, 1))
        last /= np.sqrt(self.hidden[-1])
        return w[None]

    def inside(self, w: Vector, x: Vector) -> list[HiddenLayer]:
        steepest, bounded = self.activation.steepest, self.activation.bounded
        outputs = (each[1:] for each in layer_inputs(self.layers(w), x, self.apply)[1:])
        return [HiddenLayer(each, self.slope(each), steepest, bounded) for each in outputs]
