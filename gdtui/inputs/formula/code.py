"""A formula as numpy source: the steps of its `Program`, and so the same numbers to the last bit.

It is written from the tree, never from text.
"""

import inspect
import keyword
import operator
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdtui.inputs.formula import operations
from gdtui.inputs.formula.calculus import gradient, hessian
from gdtui.inputs.formula.read import parse
from gdtui.inputs.formula.tokens import plainly
from gdtui.inputs.formula.tree import Node, simplified
from gdtui.inputs.formula.values import Program
from gdtui.text.safe import GREEK

# How tightly a piece of source holds together.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LONGEST = 70  # a longer part gets a line of its own
_OPERATIONS = dict(inspect.getmembers(operations, inspect.isfunction))
_TAKEN = re.compile(
    "|".join([*keyword.kwlist, *_OPERATIONS, r"np|abs|float|(part|variable)\d+|__\w+"])
)

_GUARDS = '''\
def without_overflow(function):
    """Only a part may overflow, as in log(1 + exp(800)). Longer numbers then give the answer."""

    def guarded(point):
        result = function(np.asarray(point, float))
        if np.isfinite(result).all():
            return result
        return np.float64(function(np.asarray(point, np.longdouble)))

    return guarded


def where_loss_is_defined(derivative):
    return lambda point: derivative(point) * (np.nan if np.isnan(loss(point)) else 1)'''


class _Source(NamedTuple):
    text: str
    holds: int

    def at_least(self, holds: int) -> str:
        return self.text if self.holds >= holds else f"({self.text})"


def formula_code(text: str, with_hessian: bool) -> str:
    """Defines loss and gradient, and hessian if asked.

    Give the text as it was typed: the form that is shown may order a product differently.
    """
    typed, variables = parse(plainly(text))
    slopes = gradient(simplified(typed), variables)
    derivatives = [function_code("gradient", variables, slopes, "np.array([{}], float)")]
    if with_hessian:
        entries, size = [each for row in hessian(slopes, variables) for each in row], len(slopes)
        shaped = f"np.array([{{}}], float).reshape({size}, {size})"
        derivatives.append(function_code("hessian", variables, entries, shaped))
    return with_operations(
        _GUARDS,
        "@without_overflow\n" + function_code("loss", variables, [typed]),
        *(f"@where_loss_is_defined\n@without_overflow\n{each}" for each in derivatives),
    )


def with_operations(*functions: str) -> str:
    """The source of `functions`, after that of the operations which they call."""
    called = set(re.findall(r"(?<![\w.])(\w+)\(", "\n".join(functions)))
    needed = [inspect.getsource(each) for name, each in _OPERATIONS.items() if name in called]
    return "\n\n\n".join([*(re.sub(r"(:| ->) Any", "", s).strip() for s in needed), *functions])


def function_code(
    name: str, variables: Sequence[Node], outputs: Sequence[Node], result: str = "{}"
) -> str:
    """Defines `name(point)`, which returns `result` with the outputs in its braces."""
    program = Program(outputs, variables)
    names = [_name(variable.name, at) for at, variable in enumerate(variables)]
    sources = {at: _number(value) for at, value in enumerate(program.slots) if value is not None}
    sources |= {at: _Source(each, _ATOM) for at, each in enumerate(names)}
    lines = [f"{', '.join(names)} = point" if len(names) > 1 else f"{names[0]} = point[0]"]
    uses = Counter(slot for _, _, a, b in program.steps for slot in (a, b))
    for slot, operation, a, b in program.steps:
        source = _applied(operation, [sources[each] for each in (a, b) if each is not None])
        if len(source.text) * uses[slot] > _LONGEST:
            part = f"part{len(lines)}"
            lines.append(f"{part} = {source.text}")
            source = _Source(part, _ATOM)
        sources[slot] = source
    returned = ", ".join(sources[slot].text for slot in program.outputs)
    return "\n    ".join([f"def {name}(point):", *lines, f"return {result.format(returned)}"])


def _name(name: str, index: int) -> str:
    name = GREEK.get(name[0], name[0]) + name[1:]
    is_free = name.isascii() and name.isidentifier() and not _TAKEN.fullmatch(name)
    return name if is_free else f"variable{index + 1}"


def _number(value: float) -> _Source:
    text = re.sub(r"inf|nan", r"np.\g<0>", repr(float(value)))
    if text != "-0.0":  # the whole number 0 has no sign
        text = text.removesuffix(".0")
    return _Source(text, _PRODUCT if text[0] == "-" else _ATOM)


def _applied(operation: Callable[..., Any], operands: list[_Source]) -> _Source:
    """Brackets keep the order of the steps. Only a change of sign, which is exact, is moved."""
    left, right = operands[0], operands[-1]
    match operation:
        case operator.add if right.holds == _PRODUCT and right.text[0] == "-":
            return _Source(f"{left.text} - {right.text[1:]}", _SUM)
        case operator.add:
            return _Source(f"{left.text} + {right.at_least(_PRODUCT)}", _SUM)
        case operator.mul if left.text == "-1":
            return _Source(f"-{right.at_least(_POWER)}", _PRODUCT)
        case operator.mul | operator.truediv:
            sign = "*" if operation is operator.mul else "/"
            return _Source(f"{left.at_least(_PRODUCT)} {sign} {right.at_least(_POWER)}", _PRODUCT)
        case operator.pow:
            return _Source(f"{left.at_least(_ATOM)} ** {right.at_least(_ATOM)}", _POWER)
    name = f"np.{operation.__name__}" if isinstance(operation, np.ufunc) else operation.__name__
    return _Source(f"{name}({', '.join(each.text for each in operands)})", _ATOM)
