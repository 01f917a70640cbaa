"""A Python function as a problem."""

import math
from collections.abc import Callable
from reprlib import repr as brief
from time import perf_counter
from typing import Any

import numpy as np

from gdtui.common.errors import InputError
from gdtui.engine import EPSILON, Problem, Vector, quiet
from gdtui.engine.core.arrays import length
from gdtui.settings import Settings
from gdtui.settings.parts import METHODS

OfVector = Callable[[Vector], Any]

# Shares of a parameter's size that balance rounding against bending, in each kind of difference.
_FOR_SLOPES, _FOR_CURVATURES = EPSILON ** (1 / 3), EPSILON ** (1 / 4)
_WORK_OF_A_CALL = 5_000  # the same for every function, so that no run depends on timing
# A search for the minimum takes 10,000 calls or more: too many beside a short run.
_MOST_PARAMETERS_SEARCHED, _FEWEST_STEPS_SEARCHED = 4, 100
_MOST_SURVEYED = 300_000  # calls, after which no further search begins
_MOST_FOR_A_HESSIAN = 800  # calls, unless the method itself needs one
_MOST_UNITS_MEASURED = 20  # parameters, if their slopes are given
_SMALL_START = 0.01
# Seconds for a call, above which gdtui leaves out pictures of the loss, and then advice too.
_SLOW_TO_DRAW, _SLOW_TO_ADVISE = 2e-4, 1e-3
_MOST_SLOW_POINTS = 64  # without a search, only a picture needs more at once


class Function(Problem):
    """gdtui also looks at points far from the run, so an error there only means 'undefined'.

    The functions get copies, and their answers are copied, since they may write to either.
    """

    start: Vector

    def __init__(self, f: OfVector, gradient: OfVector | None, settings: Settings) -> None:
        if not callable(f):
            raise InputError(f"f must be a function or a formula, not {brief(f)}.")
        if not (gradient is None or callable(gradient)):
            raise InputError(f"gradient must be a function like f, not {brief(gradient)}.")
        if not isinstance(settings.start, tuple):
            raise InputError("A function needs a start: a number for each parameter, as in [0, 0].")
        start = np.array(settings.start)
        n = len(start)
        calls = 1 if gradient else 2 * n + 1  # for one gradient
        super().__init__([f"w[{axis}]" for axis in range(n)], False, calls * _WORK_OF_A_CALL)
        self.f, self.given_gradient, self.start = f, gradient, start
        self.forgiven: set[type[Exception]] = set()
        self.failure: Exception | None = None  # kept, since the verdict survives any error

        self.surveyed, self._calls_for_a_hessian = 0, 2 * n * calls
        affordable = self._calls_for_a_hessian <= _MOST_FOR_A_HESSIAN
        self.has_hessian = affordable or METHODS[settings.method].uses_curvature
        is_long = settings.steps >= _FEWEST_STEPS_SEARCHED
        self.worth_searching = is_long and n <= _MOST_PARAMETERS_SEARCHED
        # The first call may load or compile something.
        seconds = min(self._seconds_for_a_call() for _ in range(3))
        self.slow_to_draw, self.slow_to_advise = seconds > _SLOW_TO_DRAW, seconds > _SLOW_TO_ADVISE

        self.units = np.ones(n)  # the size of each parameter while it is near 0
        if not gradient or n <= _MOST_UNITS_MEASURED:
            self.units = np.array([self._unit_of(axis) for axis in range(n)])

    def _seconds_for_a_call(self) -> float:
        began = perf_counter()
        self.call(self.start)
        return perf_counter() - began

    def _unit_of(self, axis: int) -> float:
        """A small start may mean small units. Then finer differences disagree, beyond rounding."""
        if not 0 < (size := float(abs(self.start[axis]))) < _SMALL_START:
            return 1.0
        usual, fine, finer = (
            difference(self.loss, self.start, axis, _FOR_SLOPES * each)
            for each in (1, size, size / 3)
        )
        return size if fine and not abs(usual - fine) <= 100 * abs(finer - fine) else 1.0

    @property
    def searchable(self) -> bool:
        return self.worth_searching and self.surveyed < _MOST_SURVEYED

    @property
    def usual_rate(self) -> float:
        """From the curvature along the first slope, with room for steeper ground ahead."""
        slopes = self.gradient(self.start)
        nudge = slopes * (_FOR_CURVATURES * length(self.sizes(self.start)) / (length(slopes) or 1))
        bend = length(self.gradient(self.start - nudge) - slopes)
        return 0.2 * length(nudge) / bend if bend > 0 else 1.0

    def evaluate(self, w: Vector) -> tuple[float, Vector]:
        try:
            value = self.f(w.copy())
            loss = float(value) if isinstance(value, float) else _as_loss(value)
            if not math.isfinite(loss):
                return loss, w * math.nan
            if self.given_gradient is None:
                return loss, self._differences(self.loss, w, _FOR_SLOPES)
            slopes = self.given_gradient(w.copy())
            if type(slopes) is np.ndarray and slopes.shape == w.shape and slopes.dtype is w.dtype:
                return loss, slopes.copy()
            return loss, _as_gradient(slopes, len(w))
        except Exception as error:
            self._forgive(error, w)
            return math.nan, w * math.nan

    @quiet
    def loss(self, w: Vector) -> float:
        try:
            return _as_loss(self.f(w.copy()))
        except Exception as error:
            self._forgive(error, w)
            return math.nan

    def call(self, w: Vector) -> None:
        """Lets any error through."""
        if math.isfinite(_as_loss(self.f(w.copy()))) and self.given_gradient:
            _as_gradient(self.given_gradient(w.copy()), len(w))

    def _forgive(self, error: Exception, w: Vector) -> None:
        if isinstance(error, FloatingPointError) and "raise" in np.geterr().values():
            raise error  # The verdict asked for it, to tell an overflow from a hole in the domain.
        # The point is to blame only if it fails again, while the start still works.
        if type(error) not in self.forgiven and (self._works(w) or not self._works(self.start)):
            self.failure = self.failure or error
            raise self.failure
        self.forgiven.add(type(error))

    def _works(self, w: Vector) -> bool:
        try:
            self.call(w)
        except Exception:
            return False
        return True

    def losses(self, points: Vector) -> Vector:
        self.surveyed += len(points)
        losses = np.full(len(points), math.nan)
        if self.worth_searching or not self.slow_to_draw or len(points) <= _MOST_SLOW_POINTS:
            finite = np.isfinite(points).all(axis=1)
            losses[finite] = list(map(self.loss, points[finite]))
        return losses

    @quiet
    def hessian(self, w: Vector) -> Vector:
        self.surveyed += self._calls_for_a_hessian
        nudge = _FOR_SLOPES if self.given_gradient else _FOR_CURVATURES
        rows = self._differences(self.gradient, w, nudge)
        return (rows + rows.T) / 2

    def sizes(self, w: Vector) -> Vector:
        return np.maximum(np.abs(w), self.units)

    def _differences(self, function: OfVector, w: Vector, nudge: float) -> Vector:
        nudges = enumerate((nudge * self.sizes(w)).tolist())
        return np.array([difference(function, w, axis, each) for axis, each in nudges])


def difference(function: OfVector, w: Vector, axis: int, nudge: float) -> Any:
    """A central difference, with a shorter nudge if that would leave the function's domain."""
    ahead, behind = w.copy(), w.copy()
    for shorter in (nudge, nudge / 1e3, nudge / 1e6):
        ahead[axis], behind[axis] = w[axis] + shorter, w[axis] - shorter
        high, low = function(ahead), function(behind)
        if np.isfinite(rise := high - low).all():
            break
    # A rise that is only rounding would keep a run from ever coming to rest.
    return np.where(abs(rise) < 2 * EPSILON * abs(high), 0, rise) / (ahead[axis] - behind[axis])


def _as_loss(answer: object) -> float:
    if isinstance(answer, float):
        return float(answer)
    if (numbers := _real(answer)).size != 1:
        raise InputError(f"f must return one real number, and it returned {brief(answer)}.")
    return numbers.item()


def _as_gradient(answer: object, size: int) -> Vector:
    if (numbers := _real(answer)).size != size:
        raise InputError(
            f"gradient must return one real number for each parameter, {size:,} in all, "
            f"and it returned {brief(answer)}."
        )
    return numbers


def _real(answer: object) -> Vector:
    """A copy of its numbers, or none if it holds anything else."""
    try:
        numbers = np.asarray(answer).ravel()
        if numbers.dtype == object:  # such as SymPy's numbers
            return np.array(list(map(float, numbers)))
        return numbers.astype(float, casting="same_kind")
    except (TypeError, ValueError):
        return np.empty(0)
