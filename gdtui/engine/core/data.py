"""A table of examples."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gdtui.engine.core.arrays import Vector


@dataclass(frozen=True, eq=False)
class Data:
    features: Vector  # one row an example, in the file's own units
    feature_names: tuple[str, ...]
    target: Vector
    target_name: str
    labels: tuple[str, ...] | None = None  # what 0, 1, 2 … stand for, if the target is a class
    # For each feature: 0 for a number, or an id that the 0/1 columns of one text column share.
    groups: tuple[int, ...] = ()
    # For each of those ids: the value, such as island=Biscoe, for which all its columns are 0.
    first_values: tuple[tuple[int, str], ...] = ()

    def only(self, rows: NDArray[np.intp]) -> "Data":
        return replace(self, features=self.features[rows], target=self.target[rows])
