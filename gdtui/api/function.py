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
from gdtui.inputs.sources import InMemory
from gdtui.settings import Settings
from gdtui.settings.parts import METHODS

OfVector = Callable[[Vector], Any]

# Shares of a parameter's size that balance rounding against bending, in each kind of difference.
_FOR_SLOPES, _FOR_CURVATURES = EPSILON ** (1 / 3), EPSILON ** (1 / 4)
# Seconds for a call. All quick functions count the same, so timing changes none of their runs.
_QUICK, _SLOW = 5e-5, 2e-4
_QUICK_WORK, _WORK_IN_A_SECOND = 5_000, 1e9
# Parameters. A search takes tens of thousands of calls, and is worth more if α is left to gdtui.
_ALWAYS_SEARCHED, _MOST_SEARCHED = 4, 20
_MOST_SURVEYED = 300_000  # points, after which no further search begins
_MOST_FOR_A_HESSIAN = 4_000_000  # work, unless the method itself needs one
_MOST_SLOW_POINTS = 64  # more are for a picture or a survey, which a slow function cannot afford


def in_memory(f: OfVector, gradient: OfVector | None, settings: Settings) -> InMemory:
    if not callable(f):
        raise InputError(f"f must be a function or a formula, not {brief(f)}.")
    if not (gradient is None or callable(gradient)):
        raise InputError(f"gradient must be a function like f, not {brief(gradient)}.")
    if not isinstance(settings.start, tuple):
        raise InputError("A function needs a start: a number for each parameter, as in [0, 0].")
    function = Function(f, gradient, np.array(settings.start))
    function.size_up(settings)
    notes = [] if gradient else ["No gradient was given, so finite differences were used."]
    name = getattr(f, "__name__", "")
    return InMemory.of(f"{name if name.isidentifier() else 'f'}(w)", function, *notes)


class Function(Problem):
    """gdtui also looks at points far from the run, so an error there only means 'undefined'.

    The functions get copies, and their answers are copied, since they may write to either.
    """

    start: Vector

    def __init__(self, f: OfVector, gradient: OfVector | None, start: Vector) -> None:
        super().__init__([f"w[{axis}]" for axis in range(len(start))], False, _QUICK_WORK)
        self.f, self.given_gradient, self.start = f, gradient, start
        self.units = np.ones(len(start))  # the size of each parameter while it is near 0
        self.quick, self.slow, self.worth_searching = True, False, False
        self.surveyed = 0
        self.forgiven: set[type[Exception]] = set()
        self.failure: Exception | None = None  # kept, since the verdict survives any error

    def size_up(self, settings: Settings) -> None:
        """Finds what the function costs, and so how much gdtui can afford to ask of it."""
        n, seconds = len(self.names), math.inf
        for _ in range(3):  # The first call may load or compile something.
            began = perf_counter()
            self.call(self.start)
            seconds = min(seconds, perf_counter() - began)
        self.quick, self.slow = seconds < _QUICK, seconds > _SLOW
        self.work = _QUICK_WORK if self.quick else int(seconds * _WORK_IN_A_SECOND)
        self.work *= 1 if self.given_gradient else 2 * n + 1
        affordable = 2 * n * self.work <= _MOST_FOR_A_HESSIAN
        self.has_hessian = affordable or METHODS[settings.method].uses_curvature
        most = _ALWAYS_SEARCHED if settings.alpha else _MOST_SEARCHED
        self.worth_searching = self.quick and affordable and n <= most
        # A small start may mean small units. Then finer differences disagree, beyond rounding.
        small = (self.start != 0) & (np.abs(self.start) < 0.01)
        for axis in [] if self.given_gradient and n > _MOST_SEARCHED else small.nonzero()[0]:
            size = abs(self.start[axis])
            usual, fine, finer = (
                difference(self.loss, self.start, int(axis), _FOR_SLOPES * each)
                for each in (1, size, size / 3)
            )
            if fine and not abs(usual - fine) <= 100 * abs(finer - fine):
                self.units[axis] = size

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
        if not (self.slow and len(points) > _MOST_SLOW_POINTS):
            finite = np.isfinite(points).all(axis=1)
            losses[finite] = list(map(self.loss, points[finite]))
        return losses

    @quiet
    def hessian(self, w: Vector) -> Vector:
        self.surveyed += 2 * len(w) * self.work // _QUICK_WORK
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
