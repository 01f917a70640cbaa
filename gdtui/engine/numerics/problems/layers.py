"""The inside of a model at one point: what flows forward through each layer, and what back."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gdtui.engine.core.arrays import Mask, Vector, quiet
from gdtui.engine.numerics.problems.names import unit_names
from gdtui.engine.numerics.problems.unit_health import unit_health

if TYPE_CHECKING:
    from gdtui.engine.numerics.problems.data_fit import DataFit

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
def layers_of(fit: "DataFit", w: Vector, features: Vector | None) -> list[Layer]:
    model, first = fit.model, int(fit.intercept)
    few = fit.sample(MOST_ROWS)
    x = few.whole[0] if features is None else fit.design(features)
    units = unit_names(model, fit.data.target_name)
    layers = [
        Layer(inputs, names, matrix[:, first:], first * matrix[:, 0], activations)
        for inputs, names, matrix, activations in zip(
            [fit.term_names, *units], units, model.layers(w), model.activations(w, x), strict=False
        )
    ]
    if features is not None:
        return layers
    for k, health in enumerate(unit_health(few, w)):
        steepness = model.activation.slope(layers[k].activations)
        layers[k] = replace(layers[k], steepness=steepness, **vars(health))
    targets, weight = few.whole[1], few.weight * few.loss_units
    gradients = model.layers(model.loss_and_gradient(w, x, targets, weight)[1])
    return [
        replace(
            layer,
            slopes=weight * slopes,
            weight_slopes=gradient[:, first:],
            bias_slopes=first * gradient[:, 0],
        )
        for layer, slopes, gradient in zip(
            layers, model.slopes(w, x, targets), gradients, strict=True
        )
    ]
