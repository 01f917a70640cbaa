"""The columns that a model sees: the features, their powers and their products."""

import math
from collections import Counter
from functools import cached_property

import numpy as np

from gdtui.engine.core.arrays import Vector
from gdtui.engine.core.data import Data
from gdtui.settings import Settings


def term_count(features: int, settings: Settings, groups: tuple[int, ...] = ()) -> int:
    """How many terms there would be, without listing them."""
    degree, sizes = settings.degree or 1, Counter(filter(None, groups)).values()
    numbers = features - sum(sizes)
    if not settings.cross:
        return numbers * degree + sum(sizes)
    ways = [1]  # to choose 0, 1, 2 … columns from different text columns
    for size in sizes:
        ways = [a + size * b for a, b in zip([*ways, 0], [0, *ways], strict=True)][: degree + 1]
    return sum(way * math.comb(numbers + degree - k, numbers) for k, way in enumerate(ways)) - 1


class Terms:
    """x, x², y, y²; or with `cross`, in scikit-learn's order, x, y, x², xy, y².

    A term has at most one of a text column's 0/1 columns: more would give a copy, or zeros.
    """

    def __init__(self, data: Data, degree: int, cross: bool) -> None:
        self.degree, self.cross = degree, cross
        feature_names, features = data.feature_names, len(data.feature_names)
        groups = data.groups or (0,) * features
        # Each term is the features that it multiplies together: x²y is (0, 0, 1).
        highest: list[tuple[int, ...]] = [(feature,) for feature in range(features)]
        self.factors = list(highest)
        for _ in range(1, degree):
            highest = [
                (*term, feature)
                for term in highest
                for feature in range(term[-1], features if cross else term[-1] + 1)
                if not groups[feature] or all(groups[old] != groups[feature] for old in term)
            ]
            self.factors += highest
        if not cross:
            self.factors.sort()
        self._bases = np.array([term[0] for term in self.factors], dtype=np.intp)
        self._powers = np.array([len(term) for term in self.factors], dtype=float)
        self.names = tuple(
            "*".join(
                feature_names[feature] + (f"^{power}" if power > 1 else "")
                for feature, power in Counter(term).items()
            )
            for term in self.factors
        )

    @cached_property
    def products(self) -> list[tuple[list[int], list[int], list[int]]]:
        """For each degree from 2: its terms, and the lower term and the feature that make each."""
        place = {term: index for index, term in enumerate(self.factors)}
        steps: list[tuple[list[int], list[int], list[int]]]
        steps = [([], [], []) for _ in range(2, self.degree + 1)]
        for term, index in place.items():
            if len(term) > 1:
                made, lower, features = steps[len(term) - 2]
                made.append(index)
                lower.append(place[term[:-1]])
                features.append(term[-1])
        return steps

    @cached_property
    def plain(self) -> list[int]:
        """Where the features themselves stand."""
        return [index for index, term in enumerate(self.factors) if len(term) == 1]

    def of(self, features: Vector) -> Vector:
        if self.degree == 1:
            return features
        if not self.cross:
            raised: Vector = features[:, self._bases] ** self._powers
            return raised
        columns = np.empty((len(features), len(self.factors)), order="F")
        columns[:, self.plain] = features
        for made, lower, factor in self.products:
            columns[:, made] = columns[:, lower] * features[:, factor]
        return columns
