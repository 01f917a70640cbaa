"""A problem is an objective, with what gdtui can find out about it."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import Vector, quiet
from gdtui.engine.core.objective import Objective
from gdtui.engine.core.spectrum import Spectrum
from gdtui.engine.numerics.linalg.symmetric import Balanced, spectrum_of
from gdtui.engine.numerics.minima.minimum import Minimum
from gdtui.settings import Settings

Fact = TypeVar("Fact")
MOST_PASSING_FACTS = 4_000
_UNKNOWN: Any = object()


class Problem(Objective):
    """Whatever is not known here makes the verdict say less."""

    scaling_matters = False  # whether `standardised` has a different answer
    can_scale = False
    width = 0  # the columns of X, for a fit

    def __init__(self, names: Sequence[str], quadratic: bool, work: int) -> None:
        self.names = tuple(names)
        self.symbols = self.names  # the same parameters, written for reading
        self.quadratic = quadratic
        self.work = work  # rough multiply-adds for one gradient, as really computed
        self.start: Vector | None = None
        self.rate: float | None = None  # a built-in's rate, slow enough to follow on screen
        self._facts: dict[object, Any] = {}
        self._passing_facts: dict[object, Any] = {}

    @abstractmethod
    def losses(self, points: Vector) -> Vector:
        """The loss at each row of `points`."""

    @quiet
    def loss(self, w: Vector) -> float:
        return self.evaluate(np.asarray(w, dtype=float))[0]

    @quiet
    def gradient(self, w: Vector) -> Vector:
        return self.evaluate(np.asarray(w, dtype=float))[1]

    def evaluate_rows(self, w: Vector, rows: NDArray[np.int64]) -> tuple[float, Vector]:
        """An estimate of the loss and the gradient from these rows alone."""
        return self.evaluate(w)

    @quiet
    def newton_step(self, w: Vector, gradient: Vector) -> Vector:
        """The shortest d for which H·d = g. With kinks, w − d minimises the parabola plus them."""
        if self.quadratic and (best := self.known_minimum()) and best.exists:
            return w - best.nearest(w)  # the same d, without the rounding in H = XᵀX
        return self._solve_newton(w, gradient)

    def _solve_newton(self, w: Vector, gradient: Vector) -> Vector:
        return super().newton_step(w, gradient)

    def solution(self) -> Vector:
        best = self.known_minimum()
        assert best
        return best.point

    def normal_equations(self) -> tuple[Vector, Vector] | None:
        """XᵀX and Xᵀy, if those give the `solution`."""
        return None

    @property
    def solvable(self) -> bool:
        """Whether `known_minimum` has an answer."""
        return self.quadratic

    @property
    def searchable(self) -> bool:
        """Whether the minimum below a point can be found by a search, if it is not known."""
        return self.has_hessian and not self.solvable

    @property
    def convex(self) -> bool:
        """For a formula, that is known only of a quadratic bowl."""
        best = self.known_minimum()
        return best is not None and best.exists

    @quiet
    def known_minimum(self, on_progress: ProgressCallback = ignore_progress) -> Minimum | None:
        """The global minimum, or the fact that there is none; None if that is not known."""
        if not self.solvable:
            return None
        return self.remember("minimum", lambda: self._solve(on_progress))

    def _solve(self, on_progress: ProgressCallback) -> Minimum:
        w = np.zeros(len(self.names))
        hessian = Balanced.of(self.hessian(w))
        if hessian is None:
            return Minimum("unknown", w, self.loss(w))
        if hessian.values[0] < -hessian.rounding or not hessian.can_solve(self.gradient(w), w):
            return Minimum("endless", w, -np.inf)
        for _ in range(2):  # the second pass corrects the rounding of the first
            w = w - hessian.shortest_solution(self.gradient(w))
        level = hessian.level
        return Minimum("minimum", w, self.loss(w), hessian.blur(w), level, unique=level is None)

    def steepest_spectrum(self, on_progress: ProgressCallback = ignore_progress) -> Spectrum | None:
        """Curvatures that the loss nowhere exceeds, if any are known. A quadratic's are exact."""
        if not self.quadratic:
            return None
        zero = np.zeros(len(self.names))
        return self.remember("spectrum", lambda: spectrum_of(self.hessian(zero)))

    def spectrum_at(self, w: Vector) -> Spectrum:
        if self.quadratic and (everywhere := self.steepest_spectrum()):
            return everywhere
        return self.remember(("spectrum", w.tobytes()), lambda: spectrum_of(self.hessian(w)))

    def steepest_row(self, on_progress: ProgressCallback = ignore_progress) -> float | None:
        """The most that the loss estimated from one row can curve, if that is known."""
        return None

    @property
    def usual_rate(self) -> float:
        """A first guess at a learning rate, for when there is no curvature to go by."""
        return 1.0

    @property
    def usual_distance(self) -> float:
        """A guess at how far a parameter must move, for when the minimum cannot be found."""
        return 1.0

    @property
    def least_loss(self) -> float:
        """A loss that no parameters can go below: that of predicting every row exactly."""
        return 0.0

    @property
    def guessing_loss(self) -> float:
        """The loss of the best prediction that ignores the features. It needs rows."""
        return math.nan

    @property
    def small_gain(self) -> float:
        """A fall in the loss that would hardly improve a good fit's predictions."""
        return 0.0

    @property
    def standardised(self) -> Self:
        """The loss as a function of the weights of standardised features."""
        return self

    def refit(
        self, settings: Settings, on_progress: ProgressCallback = ignore_progress
    ) -> "Problem":
        """The same rows, in the data's own units, under another model, degree or penalty."""
        return self

    def sample(self, rows: int) -> Self:
        """An estimate of the same loss from at most this many rows."""
        return self

    def starts(self, seed: int) -> Vector | None:
        """Seeded starts to choose among, in this problem's coordinates, if it needs its own."""
        return None

    def to_units(self, points: Vector) -> Vector:
        """Points as parameters in the data's own units. Only a scaled objective's differ."""
        return points

    def from_units(self, params: Vector) -> Vector:
        return params

    def remember(self, key: object, find: Callable[[], Fact]) -> Fact:
        """A costly fact about this objective, worked out once."""
        # Facts about one point have a tuple for a key. There is no end to those, so few are kept.
        facts = self._passing_facts if isinstance(key, tuple) else self._facts
        fact: Fact = facts.get(key, _UNKNOWN)
        if fact is _UNKNOWN:
            if len(self._passing_facts) > MOST_PASSING_FACTS // len(self.names) + 8:
                self._passing_facts.clear()
            fact = facts[key] = find()
        return fact


class Formula(Problem):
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
