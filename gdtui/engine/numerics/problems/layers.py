"""The inside of a model at one point: what flows forward through each layer, and what back."""

from dataclasses import dataclass, replace

from gdtui.engine.core.arrays import Mask, Vector, quiet
from gdtui.engine.numerics.problems.data_fit import DataFit
from gdtui.engine.numerics.problems.unit_health import unit_health

MOST_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Layer:
    inputs: tuple[str, ...]
    units: tuple[str, ...]
    weights: Vector  # a row for each unit
    biases: Vector
    activations: Vector  # a row for each unit, a column for each example; at the end, the scores
    # The slopes of the loss, less the penalty. They need targets, so only training rows have them.
    slopes: Vector | None = None  # against each unit's weighted sum, for each example
    weight_slopes: Vector | None = None
    bias_slopes: Vector | None = None
    # Of a hidden layer on the training rows. `UnitHealth` explains the last three.
    steepness: Vector | None = None  # the activation function's slope, for each example
    dead: Mask | None = None
    saturated: Mask | None = None
    twin: tuple[int, ...] | None = None


@quiet
def layers_of(fit: DataFit, w: Vector, features: Vector | None = None) -> list[Layer]:
    model, first = fit.model, int(fit.intercept)
    few, units = fit.sample(MOST_ROWS), model.unit_names()
    x = few.whole[0] if features is None else fit.design(features)
    inside, (scores, backward) = model.inside(w, x), few.forward(w, x)
    outputs = [*(layer.outputs for layer in inside), scores]
    layers = [
        Layer(inputs, names, matrix[:, first:], first * matrix[:, 0], activations)
        for inputs, names, matrix, activations in zip(
            [fit.term_names, *units], units, model.layers(w), outputs, strict=False
        )
    ]
    if features is not None:
        return layers
    slopes = few.weight * model.loss.of_rows(scores, few.whole[1])[1]
    gradients = model.layers(backward(slopes))
    flows = [slopes * fit.target_scaling.spread if fit.target_scaling else slopes]
    for k, health in reversed(list(enumerate(unit_health(few, w)))):
        layers[k] = replace(layers[k], steepness=inside[k].steepness, **vars(health))
        flows.insert(0, layers[k + 1].weights.T @ flows[0] * inside[k].steepness)
    return [
        replace(layer, slopes=flow, weight_slopes=each[:, first:], bias_slopes=first * each[:, 0])
        for layer, flow, each in zip(layers, flows, gradients, strict=True)
    ]
