"""A table of examples, and the features made from it."""

from dataclasses import dataclass

import numpy as np

from gdtui.engine.linalg.arrays import Vector


@dataclass(frozen=True, eq=False)
class Data:
    features: Vector  # one row an example, in the file's own units
    feature_names: tuple[str, ...]
    target: Vector
    target_name: str
    labels: tuple[str, ...] | None = None  # what 0, 1, 2 … stand for, if the target is a class


def powers(features: Vector, degree: int) -> Vector:
    """Each column followed by its powers: x, x², …, y, y², …"""
    if degree == 1:
        return features
    rows, columns = features.shape
    raised = features[:, :, None] ** np.arange(1.0, degree + 1)
    return raised.reshape(rows, columns * degree)


def parameter_names(data: Data, degree: int, intercept: bool) -> list[str]:
    names = [
        name if power == 1 else f"{name}^{power}"
        for name in data.feature_names
        for power in range(1, degree + 1)
    ]
    if not intercept:
        return names
    constant = "intercept" if "b" in names else "b"
    while constant in names:
        constant += "_"
    return [constant, *names]
