"""A problem is a loss, with its gradient and its Hessian."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from gdtui.engine.linalg.arrays import Vector, quiet

Fact = TypeVar("Fact")
MOST_PASSING_FACTS = 4_000
_UNKNOWN: Any = object()


class Objective(ABC):
    """Outside its domain, a problem answers NaN. It never raises or warns."""

    def __init__(self, names: Sequence[str], quadratic: bool, work: int) -> None:
        self.names = tuple(names)
        self.quadratic = quadratic
        self.work = work  # rough multiply-adds for one gradient, as really computed
        self.start: Vector | None = None
        self.rate: float | None = None  # a built-in's watchable rate for gradient descent
        self._facts: dict[object, Any] = {}
        self._passing_facts: dict[object, Any] = {}

    @abstractmethod
    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        """The loss and its gradient. For speed, the caller silences numpy's warnings."""

    @abstractmethod
    def hessian(self, w: Vector) -> Vector: ...

    @abstractmethod
    def losses(self, points: Vector) -> Vector:
        """The loss at each row of `points`."""

    @quiet
    def loss(self, w: Vector) -> float:
        return self.evaluate(np.asarray(w, dtype=float))[0]

    @quiet
    def gradient(self, w: Vector) -> Vector:
        return self.evaluate(np.asarray(w, dtype=float))[1]

    def curvature(self, w: Vector, axis: int) -> float:
        """One entry of the Hessian's diagonal."""
        return float(self.hessian(w)[axis, axis])

    def to_units(self, points: Vector) -> Vector:
        """Points as parameters in the data's own units. Only a scaled problem's differ."""
        return points

    def from_units(self, params: Vector) -> Vector:
        return params

    def remember(self, key: object, find: Callable[[], Fact]) -> Fact:
        """A costly fact about this problem, worked out once."""
        # Facts about one point have a tuple for a key. There is no end to those, so few are kept.
        facts = self._passing_facts if isinstance(key, tuple) else self._facts
        fact: Fact = facts.get(key, _UNKNOWN)
        if fact is _UNKNOWN:
            if len(self._passing_facts) > MOST_PASSING_FACTS // len(self.names) + 8:
                self._passing_facts.clear()
            fact = facts[key] = find()
        return fact


class Formula(Objective):
    """`value`, `gradient` and `hessian` take w with the parameters on its first axis."""

    def __init__(
        self,
        text: str,
        names: Sequence[str],
        derivatives: Sequence[str],
        value: Callable[[Vector], Any],
        gradient: Callable[[Vector], Any],
        hessian: Callable[[Vector], Any],
        quadratic: bool,
    ) -> None:
        super().__init__(names, quadratic, work=len(text) + sum(map(len, derivatives)))
        self.text = text
        self.derivatives = tuple(derivatives)
        self._value, self._gradient, self._hessian = value, gradient, hessian

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        loss = float(self._value(w))
        if math.isnan(loss):  # 1/x is finite below 0, but it is no slope of log(x) there
            return loss, np.full(len(w), np.nan)
        return loss, np.array(self._gradient(w), dtype=float)

    @quiet
    def hessian(self, w: Vector) -> Vector:
        w = np.asarray(w, dtype=float)
        if math.isnan(self._value(w)):
            return np.full((len(w), len(w)), np.nan)
        return np.array(self._hessian(w), dtype=float)

    @quiet
    def losses(self, points: Vector) -> Vector:
        points = np.asarray(points, dtype=float)
        return np.full(len(points), self._value(points.T), dtype=float)
