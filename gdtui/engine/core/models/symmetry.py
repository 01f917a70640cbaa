"""Keeping equal units equal."""

from itertools import pairwise

from gdtui.engine.core.arrays import Vector


def keep_equal(layers: list[Vector], gradients: list[Vector]) -> None:
    """Where all of a layer's units have the same weights, in and out, give them one gradient.

    Their gradients are equal in exact arithmetic, but a matrix product rounds its rows
    differently. Descent would magnify that, and the units would part on some machines only.
    """
    for k, (layer, following) in enumerate(pairwise(layers)):
        if (layer == layer[0]).all() and (following[:, 1:] == following[:, 1:2]).all():
            gradients[k][:] = gradients[k][0]
            gradients[k + 1][:, 1:] = gradients[k + 1][:, 1:2]
