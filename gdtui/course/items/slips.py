"""Names the slip in a wrong derivative, by making each usual slip and comparing the results."""

from collections.abc import Iterator

import numpy as np

from gdtui.course.items.expressions import (
    SamplePoints,
    agree,
    as_written,
    substituted,
    variables_of,
)
from gdtui.engine import Vector, quiet
from gdtui.inputs.formula.calculus import gradient
from gdtui.inputs.formula.tree import (
    MINUS_ONE,
    ONE,
    Node,
    add,
    bottom_up,
    factors_of,
    multiply,
    node,
    power,
    simplified,
    terms_of,
)

# No typed variable can have this name.
_HOLE = node("variable", name="□")


def derivative(tree: Node, by: Node) -> Node:
    return gradient(simplified(tree), [by])[0]


def name_slip(
    given: Node, wanted: Node, sample: SamplePoints, derivative_of: tuple[Node, Node] | None
) -> tuple[str, str] | None:
    """A code and a reply. `derivative_of` is the function and the variable, if they are known."""
    values = sample.values(given)
    if derivative_of:
        function, by = derivative_of
        for code, slipped, reply in _derivative_slips(simplified(function), by):
            if agree(values, sample.values(slipped)):
                return code, reply
    return _difference(values, wanted, sample)


def _derivative_slips(function: Node, by: Node) -> Iterator[tuple[str, Node, str]]:
    """What each usual slip would give, the most telling first."""
    parts = [part for part in bottom_up(function) if part.args and by in variables_of(part)]

    def with_slopes(slopes: dict[Node, Node]) -> Node:
        """The derivative, if these parts had these derivatives."""
        done = {by: ONE}
        for part in parts:
            links = [(i, arg) for i, arg in enumerate(part.args) if arg in done]
            terms = (multiply(_outer(part, i), done[arg]) for i, arg in links)
            done[part] = slopes.get(part) or add(*terms)
        return done.get(function, add())

    inner_of = {part: inner for part in parts if (inner := _only_inner(part, by))}
    chained = {part: inner for part, inner in inner_of.items() if derivative(inner, by) is not ONE}
    outer = {part: _outer(part, part.args.index(inner)) for part, inner in inner_of.items()}
    for part, inner in chained.items():
        reply = f"The inner derivative is missing. Multiply by the derivative of {_code(inner)}."
        yield "inner-missing", with_slopes({part: outer[part]}), reply
    if len(chained) > 1:
        reply = "The inner derivatives are missing. The chain rule multiplies by each of them."
        yield "inner-missing", with_slopes({part: outer[part] for part in chained}), reply
    yield (
        "unchanged",
        function,
        "That is the function itself. The question asks for its derivative.",
    )
    for other in variables_of(function):
        if other is not by:
            reply = f"That is the derivative with respect to {other.name}. Use {by.name}."
            yield "other-variable", derivative(function, other), reply
    for part, inner in inner_of.items():
        slope = derivative(inner, by)
        if part.kind == "^" and inner is part.args[0]:
            exponent = part.args[1]
            reply = f"In the derivative of {_code(part)}, the power must go down by 1."
            yield "power-kept", with_slopes({part: multiply(exponent, part, slope)}), reply
            lowered = multiply(part, power(inner, MINUS_ONE), slope)
            reply = f"In the derivative of {_code(part)}, the power also becomes a factor."
            yield "power-factor", with_slopes({part: lowered}), reply
        reply = f"The outer function in {_code(part)} must be differentiated too."
        yield "outer-kept", with_slopes({part: multiply(part, slope)}), reply
        if part in chained:
            reply = f"That uses only the inner derivative of {_code(part)}. Multiply by the outer."
            yield "outer-missing", with_slopes({part: slope}), reply
    for part in parts:
        moving = [arg for arg in part.args if by in variables_of(arg)]
        fixed = [arg for arg in part.args if arg not in moving]
        if part.kind == "*" and len(moving) > 1:
            rule = "The derivative of u·v is u′·v + u·v′."
            slopes = [derivative(arg, by) for arg in moving]
            reply = f"The derivative of a product is not the product of the derivatives. {rule}"
            yield "product-rule", with_slopes({part: multiply(*fixed, *slopes)}), reply
            for arg, slope in zip(moving, slopes, strict=True):
                half = multiply(slope, *(other for other in part.args if other is not arg))
                reply = f"One part of the product rule is missing. {rule}"
                yield "product-rule", with_slopes({part: half}), reply
        elif part.kind == "+" and fixed:
            reply = f"{_code(add(*fixed))} does not change with {by.name}, so its derivative is 0."
            yield "constant-kept", with_slopes({part: add(derivative(part, by), *fixed)}), reply


def _only_inner(part: Node, by: Node) -> Node | None:
    """The one argument through which a function or a power depends on `by`."""
    moving = [arg for arg in part.args if by in variables_of(arg)]
    return moving[0] if len(moving) == 1 and part.kind not in ("+", "*") else None


def _outer(part: Node, index: int) -> Node:
    """The derivative of `part` by one of its own arguments."""
    args = (*part.args[:index], _HOLE, *part.args[index + 1 :])
    return substituted(derivative(node(part.kind, *args), _HOLE), {_HOLE: part.args[index]})


@quiet
def _difference(values: Vector, wanted: Node, sample: SamplePoints) -> tuple[str, str] | None:
    right, simple = sample.values(wanted), simplified(wanted)
    if agree(-values, right):
        return "sign", "The size is right, but check the sign."
    terms = terms_of(simple)
    for term in terms if len(terms) > 1 else ():
        if agree(values + sample.values(term), right):
            return "term-missing", "Every term here is right, but one term is missing."
        if agree(values + 2 * sample.values(term), right):
            return "term-sign", "One term has the wrong sign."
    if not simple.varies or not np.any(np.isfinite(right / values)):
        return None
    for factor in factors_of(simple):
        if factor.varies and factor is not simple and agree(values * sample.values(factor), right):
            return "factor-missing", "This is part of the answer, but one factor is missing."
    if agree(values * np.nanmedian(right / values), right):
        return "constant-factor", "The form is right, but the number in front is wrong."
    if agree(values + np.nanmedian(right - values), right):
        return "constant-term", "The form is right, but the constant term is wrong."
    return None


def _code(tree: Node) -> str:
    return f"`{as_written(tree)}`"
