"""Whether a formula is a quadratic, however it is written."""

from collections import defaultdict
from fractions import Fraction
from functools import reduce
from math import isfinite

from gdtui.inputs.formula.tree import Node, as_power, bottom_up, is_whole
from gdtui.inputs.formula.values import constant_values

# Coefficients by their variables' names, in order and with repeats: x²y is ("x", "x", "y").
Polynomial = dict[tuple[str, ...], Fraction]

# Enough for higher terms that cancel, as in (x + 1)³ − x³, and for any product of two sums.
_HIGHEST_DEGREE = 6
_MOST_PRODUCTS = 1000
_MOST_BITS = 200_000


class _NotQuadratic(Exception):
    pass


def is_quadratic(typed: Node, simple: Node) -> bool:
    """`simple` is `typed` simplified, which can hide holes in the domain: x³/x has one."""
    if not all(map(_has_no_holes, bottom_up(typed))):
        return False
    expanded: dict[Node, Polynomial] = {}
    try:
        for part in bottom_up(simple):
            if part.varies:
                args = [expanded[arg] if arg.varies else _constant(arg) for arg in part.args]
                expanded[part] = _expand(part, args)
    except _NotQuadratic:
        return False
    return all(len(names) <= 2 for names in expanded.get(simple, {}))


def _has_no_holes(part: Node) -> bool:
    if part.kind == "^" and part.varies:
        return is_whole(part.args[1]) and part.args[1].value >= 0
    return not part.varies or part.kind in ("variable", "+", "*", "abs")


def _constant(part: Node) -> Polynomial:
    if part.kind == "number":
        return {(): part.value}
    if not isfinite(value := constant_values([part])[0]):
        raise _NotQuadratic
    return {(): Fraction(value)}


def _expand(part: Node, args: list[Polynomial]) -> Polynomial:
    exponent = as_power(part)[1]
    match part.kind:
        case "variable":
            return {(part.name,): Fraction(1)}
        case "+":
            return _collected([term for arg in args for term in arg.items()])
        case "*":
            return reduce(_product, args)
        case "^" if exponent <= _HIGHEST_DEGREE:
            return reduce(_product, [args[0]] * int(exponent))
        case _:
            raise _NotQuadratic


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    degree = sum(max(map(len, side), default=0) for side in (left, right))
    bits = sum(
        each.numerator.bit_length() + each.denominator.bit_length() for each in left.values()
    )
    if degree > _HIGHEST_DEGREE or len(left) * len(right) > _MOST_PRODUCTS or bits > _MOST_BITS:
        raise _NotQuadratic
    return _collected(
        [(tuple(sorted(p + q)), a * b) for p, a in left.items() for q, b in right.items()]
    )


def _collected(terms: list[tuple[tuple[str, ...], Fraction]]) -> Polynomial:
    totals: Polynomial = defaultdict(Fraction)
    for names, coefficient in terms:
        totals[names] += coefficient
    return {names: total for names, total in totals.items() if total}
