"""A formula and its derivatives as numpy source. It is written from the tree, never from text."""

import keyword
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gdtui.inputs.formula.calculus import gradient, hessian
from gdtui.inputs.formula.read import parse
from gdtui.inputs.formula.tokens import plainly
from gdtui.inputs.formula.tree import (
    HALF,
    E,
    Node,
    as_power,
    bottom_up,
    factors_of,
    is_whole,
    simplified,
)
from gdtui.inputs.formula.values import as_float
from gdtui.text.safe import GREEK

# How tightly a piece of source holds together.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LONGEST = 70  # a longer part gets a line of its own
_CALLS = {
    "asin": "np.arcsin({})",
    "acos": "np.arccos({})",
    "atan": "np.arctan({})",
    "sech": "(1 / np.cosh({}))",
    "ln": "np.log({})",
    "sigmoid": "(1 / (1 + np.exp(-({}))))",
    "softplus": "np.logaddexp(0, {})",
    "relu": "np.maximum({}, 0)",
    "step": "np.heaviside({}, 0)",
    "max": "np.maximum({})",
    "min": "np.minimum({})",
}


class _Source(NamedTuple):
    text: str
    holds: int

    def at_least(self, holds: int) -> str:
        return self.text if self.holds >= holds else f"({self.text})"


def formula_code(text: str, with_hessian: bool) -> str:
    """Defines loss and gradient, and hessian if asked."""
    typed, variables = parse(plainly(text))
    slopes = gradient(simplified(typed), variables)
    parts = [
        _function("loss", variables, [typed], "{}"),
        _function("gradient", variables, slopes, "np.array([{}], float)"),
    ]
    if with_hessian:
        entries, size = [each for row in hessian(slopes, variables) for each in row], len(slopes)
        shaped = f"np.array([{{}}], float).reshape({size}, {size})"
        parts.append(_function("hessian", variables, entries, shaped))
    return "\n\n\n".join(parts)


def _function(name: str, variables: Sequence[Node], outputs: Sequence[Node], result: str) -> str:
    sources = {each: _Source(_name(each.name, at), _ATOM) for at, each in enumerate(variables)}
    names = ", ".join(source.text for source in sources.values())
    lines = [f"{names} = point" if len(variables) > 1 else f"{names} = point[0]"]
    parts = bottom_up(*outputs)
    uses = Counter(arg for part in parts for arg in part.args)
    for part in parts:
        source = sources.get(part) or _write(part, sources)
        if len(source.text) * uses[part] > _LONGEST and part.args:
            lines.append(f"part{len(lines)} = {source.text}")
            source = _Source(f"part{len(lines) - 1}", _ATOM)
        sources[part] = source
    lines.append("return " + result.format(", ".join(sources[each].text for each in outputs)))
    return "\n    ".join([f"def {name}(point):", *lines])


def _name(name: str, index: int) -> str:
    name = GREEK.get(name[0], name[0]) + name[1:]
    return name if name.isascii() and not keyword.iskeyword(name) else f"variable{index + 1}"


def _write(part: Node, sources: dict[Node, _Source]) -> _Source:
    args = [sources[arg] for arg in part.args]
    match part.kind:
        case "number":
            is_small = is_whole(part) and abs(part.value) < 2**53
            text = str(part.value) if is_small else repr(as_float(part.value))
            return _Source(text.replace("inf", "np.inf"), _PRODUCT if part.value < 0 else _ATOM)
        case "constant":
            return _Source("np.e" if part is E else "np.pi", _ATOM)
        case "+":
            signed = (f"- {a.text[1:]}" if _is_negated(a) else f"+ {a.text}" for a in args[1:])
            return _Source(" ".join([args[0].text, *signed]), _SUM)
        case "*":
            return _product(part, sources)
        case "^":
            return _power(part, args)
        case function:
            call = _CALLS.get(function, f"np.{function}({{}})")
            return _Source(call.format(", ".join(arg.text for arg in args)), _ATOM)


def _is_negated(source: _Source) -> bool:
    return source.text.startswith("-") and source.holds == _PRODUCT


def _product(part: Node, sources: dict[Node, _Source]) -> _Source:
    first, *rest = factors_of(part)
    text = sources[first].at_least(_PRODUCT)
    for factor in rest:
        base, exponent = as_power(factor)
        sign, operand = ("/", base) if exponent == -1 else ("*", factor)
        text += f" {sign} {sources[operand].at_least(_POWER)}"
    return _Source("-" + text[5:] if text.startswith("-1 * ") else text, _PRODUCT)


def _power(part: Node, args: list[_Source]) -> _Source:
    (base, exponent), times = args, as_power(part)[1]
    if part.args[0] is E:
        return _Source(f"np.exp({exponent.text})", _ATOM)
    if part.args[1] is HALF:
        return _Source(f"np.sqrt({base.text})", _ATOM)
    if times.denominator % 2 and times.denominator > 1:  # an odd root of a negative is real
        size = f"np.abs({base.text}) ** {exponent.at_least(_ATOM)}"
        signed = f"np.copysign({size}, {base.text})"
        return _Source(signed, _ATOM) if times.numerator % 2 else _Source(size, _POWER)
    return _Source(f"{base.at_least(_ATOM)} ** {exponent.at_least(_ATOM)}", _POWER)
