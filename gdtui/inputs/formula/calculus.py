"""Exact derivatives of simplified trees."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from gdtui.inputs.formula.tree import (
    HALF,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Node,
    add,
    as_power,
    bottom_up,
    call,
    factors_of,
    multiply,
    number,
    power,
    terms_of,
)

_FEW_TERMS = 4


def _minus(*factors: Node) -> Node:
    return multiply(MINUS_ONE, *factors)


def _over(*factors: Node) -> Node:
    return multiply(*(power(factor, MINUS_ONE) for factor in factors))


_SLOPES: dict[str, Callable[[Node], Node]] = {
    "sin": lambda u: call("cos", u),
    "cos": lambda u: _minus(call("sin", u)),
    "tan": lambda u: _over(power(call("cos", u), TWO)),
    "asin": lambda u: _over(power(add(ONE, _minus(u, u)), HALF)),
    "acos": lambda u: _minus(_SLOPES["asin"](u)),
    "atan": lambda u: _over(add(ONE, power(u, TWO))),
    "sinh": lambda u: call("cosh", u),
    "cosh": lambda u: call("sinh", u),
    # 1 − tanh² would round to 0 long before the slope does.
    "tanh": lambda u: power(call("sech", u), TWO),
    "sech": lambda u: _minus(call("sech", u), call("tanh", u)),
    "exp": lambda u: call("exp", u),
    "log": _over,
    "ln": _over,
    "log2": lambda u: _over(u, call("ln", TWO)),
    "log10": lambda u: _over(u, call("ln", number(10))),
    "abs": lambda u: call("sign", u),
    "sign": lambda u: ZERO,
    # 1 − sigmoid(u) would round to 0 in the same way.
    "sigmoid": lambda u: multiply(call("sigmoid", u), call("sigmoid", _minus(u))),
    "softplus": lambda u: call("sigmoid", u),
    "relu": lambda u: call("step", u),
    "step": lambda u: ZERO,
}


def _partial(tree: Node, index: int) -> Node:
    """The derivative of `tree` by one of its own arguments."""
    args = tree.args
    match tree.kind:
        case "+":
            return ONE
        case "*":
            return multiply(*args[:index], *args[index + 1 :])
        case "^" if index == 0 and args[0] is args[1]:
            return tree
        case "^" if index == 0:
            return multiply(args[1], power(args[0], add(args[1], MINUS_ONE)))
        case "^":
            return multiply(tree, call("ln", args[0]))
        case "max" | "min":
            # 1 for the argument that is chosen and 0 for the other. A tie gives each a half.
            lead = call("sign", add(args[0], _minus(args[1])))
            chosen_if_ahead = (index == 0) == (tree.kind == "max")
            return multiply(HALF, add(ONE, lead if chosen_if_ahead else _minus(lead)))
        case function:
            return _SLOPES[function](args[0])


class _Partials(dict[Node, list[tuple[Node, Node]]]):
    """For each node, its arguments that vary and its derivative by each."""

    def __missing__(self, tree: Node) -> list[tuple[Node, Node]]:
        self[tree] = [(arg, _partial(tree, i)) for i, arg in enumerate(tree.args) if arg.varies]
        return self[tree]


def gradient(tree: Node, variables: Sequence[Node]) -> list[Node]:
    """The chain rule from the inside out, which leaves each slope in its textbook form."""
    partials = _Partials()
    parts = [part for part in bottom_up(tree) if part.varies and part.args]

    def slope(variable: Node) -> Node:
        slopes = {variable: ONE}
        for part in parts:
            terms = [multiply(by, slopes[arg]) for arg, by in partials[part] if arg in slopes]
            if terms:
                slopes[part] = _tidy_sum(terms)
        return slopes.get(tree, ZERO)

    return list(map(slope, variables))


def hessian(slopes: Sequence[Node], variables: Sequence[Node]) -> list[list[Node]]:
    """The chain rule from the outside in, which finds a whole row in one pass."""
    partials = _Partials()

    def row(slope: Node) -> list[Node]:
        shares = defaultdict(list, {slope: [ONE]})
        for part in reversed(bottom_up(slope)):
            if part.varies and part.args:
                share = _tidy_sum(shares.pop(part))
                for arg, by in partials[part]:
                    shares[arg].append(multiply(by, share))
        return [_tidy_sum(shares[variable]) for variable in variables]

    rows = list(map(row, slopes))
    size = range(len(rows))
    return [[rows[min(i, j)][max(i, j)] for j in size] for i in size]


def _tidy_sum(terms: Sequence[Node]) -> Node:
    """The sum, over one denominator if terms then cancel, as in the quotient rule.

    This is also for accuracy: far from 0, the curvature of √(1 + x²) is otherwise the difference
    of two terms that agree in every digit.
    """
    total = add(*terms)
    terms = terms_of(total)
    if not 2 <= len(terms) <= _FEW_TERMS:
        return total
    powers = [dict(map(as_power, factors_of(term))) for term in terms]
    for base in powers[0]:
        exponents = [each.get(base, 0) for each in powers]
        lowest = min(exponents)
        shared = max(exponents) < 0 and {each - lowest for each in exponents} == {0, 1}
        if shared and base.kind == "+" and len(base.args) <= _FEW_TERMS:
            pieces = [
                multiply(term, power(base, number(-exponent)), piece)
                for term, exponent in zip(terms, exponents, strict=True)
                for piece in (base.args if exponent > lowest else (ONE,))
            ]
            top = add(*pieces)
            if len(terms_of(top)) < len(pieces):
                return multiply(top, power(base, number(lowest)))
    return total
