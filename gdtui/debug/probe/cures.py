"""The changes to a program's values that a replay can try."""

from __future__ import annotations

import math
import numbers
import random
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import values

if TYPE_CHECKING:
    from .recorder import Recorder

_NEARLY_ZERO = 1e-12


def noise(source: random.Random, shape: tuple[int, ...]) -> Any:
    if not shape:
        return source.gauss(0, 1)
    array = sys.modules["numpy"].random.RandomState(source.getrandbits(32)).standard_normal(shape)
    return array / max(1.0, (max(shape) / 8) ** 0.5)  # A wide layer needs small weights.


def as_floats(value: Any) -> Any:
    if not values.holds_integers(value):
        return value
    return value.float() if values.is_tensor(value) else value.astype(float)


def aligned(left: Any, right: Any) -> Any:
    """`right` in the shape of `left`, where both have the same number of entries."""
    first, second = values.plain(left), values.plain(right)
    if getattr(first, "size", -1) != getattr(second, "size", -2) or first.shape == second.shape:
        return right
    return right.reshape(first.shape) if values.is_tensor(right) else second.reshape(first.shape)


def relabelled(value: Any, labels: dict[float, float]) -> Any:
    """`value` with each label replaced, if it holds nothing but labels."""
    seen = values.plain(value)
    if type(seen) is float:
        return labels.get(seen, value)
    found = values.sample(value)
    if found is None or not set(found.values) <= set(labels):
        return value
    return values.like(value, sum((seen == old) * float(new) for old, new in labels.items()))


def standardised(value: Any) -> Any:
    """Each column that varies gets mean 0 and standard deviation 1."""
    if type(value) is list:
        if type(value[0]) in (list, tuple):
            return [list(row) for row in zip(*(standardised(list(c)) for c in zip(*value)))]
        mean = sum(value) / len(value)
        spread = math.sqrt(sum((entry - mean) ** 2 for entry in value) / len(value))
        return [(entry - mean) / spread for entry in value] if spread else value
    seen = values.plain(value)
    axis = int(seen.ndim == 2 and seen.shape[0] <= 20 and seen.shape[0] < seen.shape[1] / 4)
    mean, spread = seen.mean(axis, keepdims=True), seen.std(axis, keepdims=True)
    varies = spread > 0
    value = as_floats(value)
    mean, spread = mean * varies, spread + ~varies
    if hasattr(value, "iloc"):
        mean, spread = mean[0], spread[0]
    return (value - values.like(value, mean)) / values.like(value, spread)


class Reorderings:
    """Leaves rows in their order, and gives a second random draw the rows of the first."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._draw: tuple[int, str, Any] | None = None

    def undone(self, site: int, function: Any) -> Any:
        name = getattr(function, "__name__", "")
        owner: Any = getattr(function, "__self__", None)

        def instead(*arguments: Any, **options: Any) -> Any:
            if name not in ("choice", "randint", "integers"):
                self._recorder.event("unshuffled", site)
            if name == "shuffle":  # scikit-learn's returns its arguments, and the others nothing.
                return arguments[0] if len(arguments) == 1 else list(arguments)
            if name == "sort" and (type(owner) is list or not arguments):
                return None
            result = function(*arguments, **options)
            if name in ("sample", "sort_values") and hasattr(owner, "iloc"):
                return owner.copy() if result is not None and len(result) == len(owner) else result
            if name in ("permutation", "randperm") and isinstance(arguments[0], numbers.Integral):
                return result[result.argsort()]
            if name in ("permutation", "sort"):
                return sys.modules["numpy"].array(arguments[0])
            if name == "sorted":
                return list(arguments[0]) if type(arguments[0]) is list else result
            return self._repeated(site, repr((arguments, options)), result)

        return instead

    def _repeated(self, site: int, request: str, result: Any) -> Any:
        earlier, self._draw = self._draw, (site, request, result)
        if earlier and earlier[0] != site and earlier[1] == request:
            self._draw = None
            self._recorder.event("unshuffled", site)
            return earlier[2]
        return result


def without_zeros(value: Any, on_zero: Callable[[], None]) -> Any:
    zero = value == 0
    if not (zero.any() if hasattr(zero, "any") else zero):
        return value
    on_zero()
    return value + zero * _NEARLY_ZERO


def guard_log_and_exp(recorder: Recorder, style: str) -> None:
    """Keeps 0 out of log and huge numbers out of exp, and records where that was needed.

    "clip" limits the argument of exp. "shift" subtracts each row's largest, as softmax allows.
    """

    def safe_log(value: Any) -> Any:
        return without_zeros(value, lambda: recorder.event("log", recorder.caller("guard")))

    def safe_exp(value: Any) -> Any:
        seen, limit = values.plain(value), 80 if values.is_single(value) else 700
        if seen is None or not (seen > limit if type(seen) is float else abs(seen).max() > limit):
            return value
        recorder.event("exp", recorder.caller("guard"))
        if type(seen) is float:
            return value - (seen - limit)
        if style == "clip":
            return value - values.like(value, seen - seen.clip(-limit, limit))
        axis = seen.shape.index(min(seen.shape))
        return value - values.like(value, seen.max(axis, keepdims=True))

    guards = {"log": safe_log, "log2": safe_log, "log10": safe_log, "exp": safe_exp}
    libraries = [sys.modules.get(name) for name in ("math", "numpy", "torch")]
    libraries.append(getattr(libraries[-1], "Tensor", None))
    theirs = [m for m in list(sys.modules.values()) if vars(m).get("__file__") in recorder.files]
    for library in filter(None, libraries):
        for name, guard in guards.items():
            original = getattr(library, name)

            def guarded(value: Any, *rest: Any, call: Any = original, guard: Any = guard) -> Any:
                return call(guard(value), *rest)

            setattr(library, name, guarded)
            for module in theirs:
                vars(module).update({k: guarded for k, v in vars(module).items() if v is original})
