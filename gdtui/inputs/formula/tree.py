"""Expression trees, and the algebra that keeps derivatives as tidy as a person's.

Equal trees are one object, so a derivative shares its parts and stays small. Nothing here or in
the modules beside it recurses over a tree: a formula may be nested a thousand deep.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from weakref import WeakValueDictionary

# Longer products are nested, so that the product rule's cost stays in step with their length.
_MOST_FACTORS = 8
_MOST_TERMS = 32
# Powers of numbers are worked out exactly only while they are this small.
_MOST_BITS = 256


@dataclass(frozen=True, eq=False, repr=False, slots=True, weakref_slot=True)
class Node:
    kind: str  # "number", "constant", "variable", "+", "*", "^", or a function's name
    args: tuple["Node", ...]
    name: str
    value: Fraction
    varies: bool


_nodes: WeakValueDictionary[object, Node] = WeakValueDictionary()
_NO_VALUE = Fraction(0)


def node(kind: str, *args: Node, name: str = "", value: Fraction = _NO_VALUE) -> Node:
    """Exactly this node, with nothing simplified."""
    key = (kind, args, name, value.as_integer_ratio())
    found = _nodes.get(key)
    if found is None:
        varies = kind == "variable" or any(arg.varies for arg in args)
        found = _nodes[key] = Node(kind, args, name, value, varies)
    return found


def number(value: Fraction | int) -> Node:
    return node("number", value=Fraction(value))


ZERO, ONE, MINUS_ONE, TWO = map(number, (0, 1, -1, 2))
HALF = number(Fraction(1, 2))
E, PI = node("constant", name="e"), node("constant", name="π")


def is_whole(tree: Node) -> bool:
    return tree.kind == "number" and tree.value.denominator == 1


def bottom_up(*roots: Node) -> list[Node]:
    """Every node under `roots`, once, and after its arguments."""
    done: dict[Node, None] = {}
    waiting = list(reversed(roots))
    while waiting:
        missing = [arg for arg in reversed(waiting[-1].args) if arg not in done]
        if missing:
            waiting += missing
        else:
            done[waiting.pop()] = None
    return list(done)


def as_power(tree: Node) -> tuple[Node, Fraction]:
    if tree.kind == "^" and tree.args[1].kind == "number":
        return tree.args[0], tree.args[1].value
    return tree, ONE.value


def factors_of(tree: Node) -> tuple[Node, ...]:
    return tree.args if tree.kind == "*" else (tree,)


def terms_of(tree: Node) -> tuple[Node, ...]:
    return tree.args if tree.kind == "+" else (tree,)


def simplified(tree: Node) -> Node:
    """Equal to `tree` wherever that is defined. It may be defined elsewhere too, as x/x is."""
    simple: dict[Node, Node] = {}
    for part in bottom_up(tree):
        args = [simple[arg] for arg in part.args]
        match part.kind:
            case "+":
                simple[part] = add(*args)
            case "*":
                simple[part] = multiply(*args)
            case "^":
                simple[part] = power(*args)
            case _:
                simple[part] = call(part.kind, *args) if args else part
    return simple[tree]


def call(function: str, *args: Node) -> Node:
    return ONE if function in ("log", "ln") and args[0] is E else node(function, *args)


def add(*terms: Node) -> Node:
    """Like terms are collected."""
    terms = tuple(term for term in terms if term is not ZERO)
    if len(terms) == 1:
        return terms[0]
    alike: dict[object, list[tuple[Fraction | int, tuple[Node, ...], Node]]] = {}
    for term in _spliced("+", terms, _MOST_TERMS):
        factors = factors_of(term)
        scaled = factors[0].kind == "number"
        coefficient, rest = (factors[0].value, factors[1:]) if scaled else (1, factors)
        alike.setdefault(tuple(sorted(map(id, rest))), []).append((coefficient, rest, term))
    collected = [
        multiply(number(sum(each[0] for each in group)), *group[0][1]) if group[1:] else group[0][2]
        for group in alike.values()
    ]
    return _joined("+", [term for term in collected if term is not ZERO], ZERO)


def multiply(*factors: Node) -> Node:
    """One number, then constants, variables in order, and the rest; equal bases are joined."""
    factors = tuple(factor for factor in factors if factor is not ONE)
    if len(factors) == 1:
        return factors[0]
    by_base: dict[Node, list[Node]] = {}
    for factor in _spliced("*", factors, _MOST_FACTORS):
        by_base.setdefault(as_power(factor)[0], []).append(factor)
    joined = [
        power(base, number(sum(as_power(factor)[1] for factor in group))) if group[1:] else group[0]
        for base, group in sorted(by_base.items(), key=lambda item: _rank(item[0]))
    ]
    coefficient: Fraction | int = 1
    rest = []
    for factor in _spliced("*", joined, _MOST_FACTORS):
        if factor.kind == "number":
            coefficient *= factor.value
        else:
            rest.append(factor)
    if coefficient == 0:
        return ZERO
    while len(rest) > _MOST_FACTORS:
        rest = [
            _joined("*", rest[first : first + _MOST_FACTORS], ONE)
            for first in range(0, len(rest), _MOST_FACTORS)
        ]
    return _joined("*", rest if coefficient == 1 else [number(coefficient), *rest], ONE)


def power(base: Node, exponent: Node) -> Node:
    if exponent is ZERO or base is ONE:
        return ONE
    if exponent is ONE:
        return base
    inner, inner_exponent = as_power(base)
    if exponent is HALF and inner_exponent == 2:
        return node("abs", inner)
    if not is_whole(exponent):
        return node("^", base, exponent)
    times = exponent.value.numerator
    if base.kind == "number":
        bits = max(map(int.bit_length, base.value.as_integer_ratio())) * abs(times)
        if bits <= _MOST_BITS and (base.value or times > 0):
            return number(base.value**times)
    elif base.kind == "abs" and times % 2 == 0:
        return _shallow_power(base.args[0], exponent.value)
    elif base.kind == "*" and len(base.args) < _MOST_FACTORS:
        if not any(as_power(factor)[0].kind in ("*", "abs") for factor in base.args):
            return multiply(*(power(factor, exponent) for factor in base.args))
    elif inner is not base:
        return _shallow_power(inner, inner_exponent * exponent.value)
    return node("^", base, exponent)


def _shallow_power(base: Node, exponent: Fraction) -> Node:
    """Stops `power` from following a deep nest all the way down."""
    if any(arg.args for arg in base.args) and exponent != 1:
        return node("^", base, number(exponent))
    return power(base, number(exponent))


def _rank(base: Node) -> tuple[int, int, str]:
    group = 0 if not base.varies else 1 if base.kind == "variable" else 2 if base.kind == "+" else 3
    return group, len(base.name), base.name


def _spliced(kind: str, parts: Iterable[Node], most: int) -> Iterable[Node]:
    for part in parts:
        yield from part.args if part.kind == kind and len(part.args) < most else (part,)


def _joined(kind: str, parts: list[Node], empty: Node) -> Node:
    return node(kind, *parts) if len(parts) > 1 else parts[0] if parts else empty
