"""Trees as numbers: each becomes a flat list of numpy operations, and never Python source."""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gdtui.engine import quiet
from gdtui.inputs.formula import operations
from gdtui.inputs.formula.tree import HALF, E, Node, as_power, bottom_up

_CONSTANTS = {"e": math.e, "π": math.pi}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "sech": operations.sech,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "abs": abs,
    "sign": np.sign,
    "sigmoid": operations.sigmoid,
    "softplus": operations.softplus,
    "relu": operations.relu,
    "step": operations.step,
    "max": np.maximum,
    "min": np.minimum,
}
OF_SEVERAL = ("max", "min")  # in a tree they have two arguments, and nest for more


def _as_float(value: Fraction) -> float:
    if abs(value) > sys.float_info.max:
        return math.inf if value > 0 else -math.inf
    return float(value)


class Program:
    """Works out `outputs` at a point. Parts that they share are worked out once."""

    @quiet
    def __init__(self, outputs: Sequence[Node], variables: Sequence[Node] = ()) -> None:
        # A slot for each variable, constant and result. Only the constants are known by now.
        self.slots: list[Any] = [None] * len(variables)
        self.steps: list[tuple[int, Callable[..., Any], int, int | None]] = []
        self._known: dict[object, int] = {variable: i for i, variable in enumerate(variables)}
        for part in bottom_up(*outputs):
            if part not in self._known:
                self._known[part] = self._compile(part)
        self.outputs = [self._known[output] for output in outputs]
        self._prune()

    def __len__(self) -> int:
        """How much work it is. The check for zero is too slight to count."""
        return sum(step[1] is not operations.nonzero for step in self.steps)

    def at_point(self, w: Any) -> list[Any]:
        results = self.run(w)
        if all(map(math.isfinite, results)):
            return results
        # Only a part may have overflowed, as in log(1 + exp(800)), or ∞ − ∞ may hide an overflow.
        return [np.float64(each) for each in self.run(np.asarray(w, dtype=np.longdouble))]

    def first_at(self, w: Any) -> Any:
        """The first output, at one point or at arrays of coordinates."""
        if not w[0].ndim:
            return self.at_point(w)[0]
        result = np.full(w[0].shape, self.run(w)[0])
        if (doubtful := ~np.isfinite(result)).any():
            result[doubtful] = self.run([axis[doubtful].astype(np.longdouble) for axis in w])[0]
        return result

    def run(self, w: Any) -> list[Any]:
        """Every output, with no second try. Each variable may be a numpy number or an array."""
        slots = self.slots.copy()
        for index in range(len(w)):
            slots[index] = w[index]
        for slot, operation, a, b in self.steps:
            slots[slot] = operation(slots[a]) if b is None else operation(slots[a], slots[b])
        return [slots[output] for output in self.outputs]

    def _prune(self) -> None:
        needed: set[int | None] = set(self.outputs)
        for slot, _, a, b in reversed(self.steps):
            if slot in needed:
                needed.update((a, b))
        self.steps = [step for step in self.steps if step[0] in needed]

    def _constant(self, value: float) -> int:
        if value not in self._known:
            self._known[value] = len(self.slots)
            self.slots.append(np.float64(value))
        return self._known[value]

    def _apply(self, operation: Callable[..., Any], a: int, b: int | None = None) -> int:
        key = (operation, a, b)
        if key not in self._known:
            self._known[key] = slot = len(self.slots)
            operands = [self.slots[a]] if b is None else [self.slots[a], self.slots[b]]
            varies = any(operand is None for operand in operands)
            self.slots.append(None if varies else operation(*operands))
            if varies:
                self.steps.append((slot, *key))
        return self._known[key]

    def _compile(self, part: Node) -> int:
        args = [self._known[arg] for arg in part.args]
        match part.kind:
            case "number":
                return self._constant(_as_float(part.value))
            case "constant":
                return self._constant(_CONSTANTS[part.name])
            case "+":
                total = args[0]
                for arg in args[1:]:
                    total = self._apply(operator.add, total, arg)
                return total
            case "*":
                product = args[0]
                for factor in part.args[1:]:
                    product = self._times(product, factor)
                return product
            case "^" if part.args[0] is E:
                return self._apply(np.exp, args[1])
            case "^" if part.args[1].value < 0:
                return self._times(self._constant(1), part)
            case "^" if part.args[1].value > 0:
                return self._power(*as_power(part))
            case "^":
                return self._apply(operations.any_power, *args)
            case "log" | "ln" | "log2" | "log10":
                return self._apply(FUNCTIONS[part.kind], self._apply(operations.nonzero, *args))
            case function:
                return self._apply(FUNCTIONS[function], *args)

    def _times(self, product: int, factor: Node) -> int:
        base, exponent = as_power(factor)
        if exponent < 0:
            divisor = self._apply(operations.nonzero, self._power(base, -exponent))
            return self._apply(operator.truediv, product, divisor)
        return self._apply(operator.mul, product, self._known[factor])

    def _power(self, base: Node, exponent: Fraction) -> int:
        """For a positive exponent. Odd roots of negative numbers are real: (−8)^(1/3) is −2."""
        slot = self._known[base]
        if exponent == 1:
            return slot
        if exponent == HALF.value:
            return self._apply(np.sqrt, slot)
        operation: Callable[[Any, Any], Any] = operator.pow
        if exponent.denominator % 2 and (exponent.denominator > 1 or exponent > 2**53):
            operation = operations.odd_power if exponent.numerator % 2 else operations.even_power
        return self._apply(operation, slot, self._constant(_as_float(exponent)))


@quiet
def constant_values(constants: Sequence[Node]) -> list[float]:
    return [float(value) for value in Program(constants).at_point(())]
