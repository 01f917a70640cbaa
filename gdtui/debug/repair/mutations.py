"""Small general edits to one statement, the likeliest slips first."""

import ast
import re
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gdtui.debug.evidence.loops import Loop, calls, expressions
from gdtui.debug.evidence.source import (
    PLACES,
    Edits,
    is_operation,
    last_name,
    module_of,
    number_in,
    targets,
)

Texts = Iterator[tuple[ast.AST, str]]  # a node, and its new text
_OPERATORS = {
    ast.Add: ("+", "-*"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "/+@"),
    ast.Div: ("/", "*"),
    ast.Pow: ("**", "*"),
    ast.MatMult: ("@", "*"),
}
_COMPARISONS = {ast.Lt: ("<", ">"), ast.LtE: ("<", ">"), ast.Gt: (">", "<"), ast.GtE: (">", "<")}
_DERIVATIVES = ("{0} * (1 - {0})", "(1 - {0} ** 2)", "({0} > 0)", "(1 - {0})")
_DERIVATIVE_NAME = re.compile(r"(?i)deriv|prime|grad|diff|back|^_*d|_d$")
_OTHER_FUNCTIONS = {
    "sum": "mean",
    "mean": "sum",
    "abs": "square",
    "sin": "cos",
    "cos": "sin",
    "maximum": "minimum",
    "minimum": "maximum",
}


class Mutation(NamedTuple):
    kind: str
    cost: int  # the less likely, the higher
    node: ast.AST
    edits: Edits


class _Statement:
    def __init__(self, loop: Loop, statement: ast.stmt) -> None:
        self.loop, self.source, self.statement = loop, loop.source, statement
        self.text, self.enclosed = self.source.text, self.source.enclosed
        value = getattr(statement, "value", None) or getattr(statement, "test", statement)
        inner = set(ast.walk(value))
        inner |= {
            e
            for target in targets(statement)
            if isinstance(target, ast.Subscript)
            for e in ast.walk(target.slice)
        }
        self.nodes = [each for each in expressions(statement) if each in inner]
        self.terms = self._terms(value)
        known = loop.known(self.source.scope(statement))
        self.known = {
            text: each
            for text, each in known.items()
            if len(text) < 40 and not re.search(r"\.T$|\.shape", text)
        }

    def _terms(self, value: ast.AST) -> list[ast.AST]:
        """The parts that a missing factor could belong to."""
        if isinstance(value, ast.Tuple | ast.List | ast.Dict):
            return [
                e
                for part in getattr(value, "elts", None) or getattr(value, "values", [])
                for e in self._terms(part)
            ]
        found = [value] if self.loop.summary(value) else []
        for node in self.nodes:
            parent = self.source.parents[node]
            is_argument = isinstance(parent, ast.Call) and (node in parent.args[:2])
            is_summed = last_name(parent) in ("sum", "mean") and isinstance(parent, ast.Attribute)
            is_term = (
                is_operation(parent, ast.Add, ast.Sub, ast.MatMult)
                or getattr(parent, "elt", None) is node
            )
            if (
                (is_argument or is_summed or is_term)
                and node is not value
                and self.loop.summary(node)
            ):
                found.append(node)
        return found

    def operand(self, node: ast.AST) -> str:
        return (
            self.text(node)
            if is_operation(node, ast.Mult, ast.Div, ast.Pow, ast.MatMult)
            else self.enclosed(node)
        )

    def fitting(self, node: ast.AST) -> list[str]:
        """The variables that can multiply a node. Arrays of its own shape come first."""
        shape = self.loop.shape(node)
        found = [
            text
            for text, each in self.known.items()
            if each.shape == shape and (each.shape or not each.is_integer or "[" in text)
        ]
        others = [
            text
            for text, each in self.known.items()
            if each.shape and shape and each.shape != shape and _broadcasts(each.shape, shape)
        ]
        wanted = [self.loop.summary_of_place(each) for each in targets(self.statement)[:1]]
        if not shape and wanted and wanted[0] and wanted[0].shape:  # A number stands for an array.
            others += [text for text, each in self.known.items() if each.shape == wanted[0].shape]
        return [*found[::-1], *others]

    def indexed(self) -> list[str]:
        """The items of the arrays, at the indices of the loops around the statement."""
        loops = [e for e in self.source.loops_around(self.statement) if isinstance(e, ast.For)]
        loops += [e for node in self.nodes for e in getattr(node, "generators", [])]
        indices = [e.id for each in loops for e in ast.walk(each.target) if isinstance(e, ast.Name)]
        arrays = [text for text, each in self.known.items() if each.shape]
        found = [f"{text}[{index}]" for index in indices[:2] for text in arrays]
        return [*indices[:3], *(each for each in found if each not in self.known)]


def _broadcasts(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    try:
        return np.broadcast_shapes(first, second) == second
    except ValueError:
        return False


def _signs(at: _Statement) -> Texts:
    statement = at.statement
    if isinstance(statement, ast.AugAssign) and is_operation(statement, ast.Add, ast.Sub):
        signs = ("+=", "-=") if is_operation(statement, ast.Add) else ("-=", "+=")
        yield statement, at.source.with_operator(statement, statement.target, *signs)
    for node in at.nodes:
        if isinstance(node, ast.UnaryOp) and is_operation(node, ast.USub):
            yield node, at.text(node)[1:].lstrip()
        elif isinstance(node, ast.BinOp) and is_operation(node, ast.Add, ast.Sub):
            signs = ("+", "-") if is_operation(node, ast.Add) else ("-", "+")
            if is_operation(node, ast.Sub):
                yield node, f"{at.operand(node.right)} - {at.operand(node.left)}"
            yield node, at.source.with_operator(node, node.left, *signs)
        elif isinstance(node, ast.keyword | ast.Constant) and at.text(node) in ("True", "False"):
            yield node, str(at.text(node) != "True")


def _negations(at: _Statement) -> Texts:
    return ((node, f"-{at.operand(node)}") for node in at.terms[:2])


def _operators(at: _Statement) -> Texts:
    statement = at.statement
    if isinstance(statement, ast.AugAssign) and is_operation(statement, ast.Add):
        yield statement, at.source.with_operator(statement, statement.target, "+=", "=")
    elif isinstance(statement, ast.Assign):
        yield statement, at.source.with_operator(statement, statement.targets[0], "=", "+=")
    for node in at.nodes:
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            old, others = _OPERATORS[type(node.op)]
            yield from ((node, at.source.with_operator(node, node.left, old, e)) for e in others)
        elif isinstance(node, ast.Compare) and type(node.ops[0]) in _COMPARISONS:
            yield node, at.source.with_operator(node, node.left, *_COMPARISONS[type(node.ops[0])])
            for old, new in ((">=", ">"), ("<", "<=")) if "<=" not in at.text(node) else ():
                yield node, at.source.with_operator(node, node.left, old, new)


def _brackets(at: _Statement) -> Texts:
    for node in at.nodes:
        if isinstance(node, ast.BinOp) and is_operation(node, ast.Add, ast.Sub):
            sign = "+" if is_operation(node, ast.Add) else "-"
            if isinstance(left := node.left, ast.BinOp) and is_operation(
                left, ast.Mult, ast.MatMult
            ):
                yield (
                    node,
                    f"{at.operand(left.left)} {_OPERATORS[type(left.op)][0]} ({at.operand(left.right)} {sign} {at.operand(node.right)})",
                )
            if isinstance(right := node.right, ast.BinOp) and type(right.op) in _OPERATORS:
                yield (
                    node,
                    f"({at.text(node.left)} {sign} {at.operand(right.left)}) {_OPERATORS[type(right.op)][0]} {at.enclosed(right.right)}",
                )
        elif (
            isinstance(node, ast.BinOp)
            and is_operation(node, ast.Pow)
            and is_operation(node.left, ast.Sub)
        ):
            yield node, f"{at.text(node.left)} ** {at.enclosed(node.right)}"


def _drops(at: _Statement) -> Texts:
    for node in at.nodes:
        if isinstance(node, ast.BinOp) and not is_operation(node, ast.Add, ast.Sub):
            yield node, at.operand(node.left)
            yield node, at.operand(node.right)
        elif (
            isinstance(node, ast.Call)
            and node.args
            and at.loop.shape(node) == at.loop.shape(node.args[0])
        ):
            yield node, at.enclosed(node.args[0])
        elif isinstance(node, ast.Call) and last_name(node.func) in ("reshape", "view"):
            owner = at.enclosed(getattr(node.func, "value", node))
            yield from ((node, owner), (node, f"{owner}.T"))
        elif isinstance(node, ast.Attribute) and node.attr == "T":
            yield node, at.enclosed(node.value)


def cuts(loop: Loop, statements: list[ast.stmt]) -> Texts:
    """Where PyTorch is told to pass no gradient through an array."""
    for node in (each for statement in statements for each in expressions(statement)):
        field = node.func if isinstance(node, ast.Call) else node
        is_cut = last_name(field) == ("detach" if isinstance(node, ast.Call) else "data")
        summary = loop.summary(getattr(field, "value", None))
        if is_cut and summary and summary.kind == "tensor" and summary.shape:
            yield node, loop.source.text(getattr(field, "value", field))


def _gradients(at: _Statement) -> Texts:
    for node in at.nodes:
        summary = at.loop.summary(node)
        if isinstance(node, ast.Name) and summary and summary.kind == "tensor":
            owners = (node, *targets(at.statement)[:1])
            yield from ((node, f"{at.text(each)}.grad") for each in owners)


def _dropped_terms(at: _Statement) -> Texts:
    for node in at.nodes:
        if isinstance(node, ast.BinOp) and is_operation(node, ast.Add, ast.Sub):
            yield from ((node, at.operand(side)) for side in (node.left, node.right))


def _calls(at: _Statement) -> Texts:
    functions = at.source.functions
    for node in at.nodes:
        if not isinstance(node, ast.Call):
            continue
        name, given = last_name(node.func), [at.text(each) for each in node.args]
        others = [_OTHER_FUNCTIONS[name]] if name in _OTHER_FUNCTIONS else []
        if name in functions:
            others += [
                e
                for e in functions
                if len(functions[e].args.args) == len(functions[name].args.args) and e != name
            ]
        for other in others:
            yield node.func, at.text(node.func).removesuffix(name) + other
        if len(given) >= 2 and not node.keywords:
            yield node, f"{at.text(node.func)}({', '.join([given[1], given[0], *given[2:]])})"
        if name in ("sum", "mean") and not node.keywords:
            for axis in ("0", "1", "0, keepdims=True", "1, keepdims=True"):
                yield node, f"{at.text(node.func)}({', '.join([*given, f'axis={axis}'])})"
        if name in functions and functions[name].args.defaults:
            yield node, f"{at.text(node)[:-1]}, True)"
        if (
            name in ("sum", "mean")
            and given
            and module_of(node)
            and len(at.loop.shape(node.args[0]) or ()) < 3
        ):
            for other in at.known:
                if len(at.known[other].shape) == 2 and not at.loop.is_scalar(node.args[0]):
                    yield node, f"{other}.T @ {at.enclosed(node.args[0])}"


def _numbers(at: _Statement) -> Texts:
    for target in targets(at.statement)[:1]:
        if isinstance(target, ast.Name) and len(at.source.loops_around(target)) > 1:
            yield from ((target, f"{target.id}[{index}]") for index in at.indexed()[:1])
    for node in at.nodes:
        if (number := number_in(node)) is not None and number % 1 == 0 and number < 9:
            yield from ((node, str(int(e))) for e in (number - 1, number + 1) if e >= 0)
        is_index = (
            isinstance(parent := at.source.parents[node], ast.Subscript) and parent.slice is node
        )
        if (is_index or isinstance(parent, ast.Tuple)) and isinstance(
            node, ast.Name | ast.BinOp | ast.UnaryOp
        ):
            yield from ((node, at.source.shifted(node, move)) for move in (-1, 1))
        shape = at.loop.shape(node)
        if shape and len(shape) == 2 and shape[0] == shape[1] > 1 and isinstance(node, PLACES):
            yield node, f"{at.text(node)}.T"


def _variables(at: _Statement) -> Texts:
    for node in at.nodes:
        summary = at.loop.summary_of_place(node)
        if isinstance(node, PLACES) and summary:
            for text, other in reversed(at.known.items()):
                is_like = other.shape == summary.shape and (
                    other.shape or other.is_integer == summary.is_integer or "[" in text
                )
                if is_like and text != at.text(node):
                    yield node, text
        elif isinstance(node, ast.Name) and isinstance(at.source.parents[node], ast.Attribute):
            names = {e.id for e in ast.walk(at.source.scope(node)) if isinstance(e, ast.Name)}
            yield from (
                (node, name)
                for name in sorted(names - {node.id})
                if node.id not in ("np", "math", "torch")
                and f"{name}.{at.source.parents[node].attr}"
                in at.source.text(at.source.scope(node))
            )  # type: ignore[attr-defined]


def _exchanges(at: _Statement) -> Texts:
    found = (e for e in at.nodes if not isinstance(at.source.parents[e], PLACES))
    untransposed = (e.value if isinstance(e, ast.Attribute) and e.attr == "T" else e for e in found)
    places = [each for each in untransposed if isinstance(each, PLACES) and at.loop.summary(each)]
    value = getattr(at.statement, "value", None)
    if value and len(parts := getattr(value, "elts", [])) == 2:
        pair = f"{at.text(parts[1])}, {at.text(parts[0])}"
        yield value, f"[{pair}]" if isinstance(value, ast.List) else pair
    for first, second in combinations(places[:6], 2):
        if value and at.loop.shape(first) == at.loop.shape(second):
            swap = {at.text(first): at.text(second), at.text(second): at.text(first)}
            pattern = "|".join(rf"(?<![\w.]){re.escape(each)}(?!\w)" for each in swap)
            yield value, re.sub(pattern, lambda found: swap[found[0]], at.text(value))  # noqa: B023


def _renamings(at: _Statement) -> Texts:
    """One wrong name that is used several times in the statement."""
    names = [each.id for each in at.nodes if isinstance(each, ast.Name)]
    for name in dict.fromkeys(each for each in names if names.count(each) > 1):
        summary = at.known.get(name)
        others = [
            text for text, each in at.known.items() if summary and each.shape == summary.shape
        ]
        for other in dict.fromkeys([*at.indexed()[:3], *others]):
            value = at.statement.value if hasattr(at.statement, "value") else at.statement
            yield value, re.sub(rf"(?<![\w.]){name}\b", other, at.text(value))


def _factors(at: _Statement) -> Texts:
    for node in at.terms:
        for factor in (*at.fitting(node), *(at.indexed() if not at.loop.shape(node) else ())):
            yield node, f"{at.operand(node)} * {factor}"


def _paired(at: _Statement) -> Texts:
    """A sum over a list, each of whose items lacks a factor from another list."""
    for node in at.nodes:
        summary = at.loop.summary(node)
        if summary and summary.kind == "list" and last_name(at.source.parents[node]) == "sum":
            for other in at.fitting(node):
                yield node, f"a * c for a, c in zip({at.text(node)}, {other})"


def _scalings(at: _Statement) -> Texts:
    counts = [
        text
        for text, each in at.known.items()
        if each.is_integer and not each.shape and each.low > 2
    ]
    counts += [
        f"len({text})" for text, each in at.known.items() if each.shape and each.shape[0] > 2
    ][:2]
    rates = [text for text, each in at.known.items() if not each.shape and 0 < each.low < 1][:3]
    for node in at.terms[:3]:
        yield from ((node, f"{at.operand(node)} / {each}") for each in counts)
        yield from ((node, f"{each} * {at.operand(node)}") for each in (*rates, "2", "0.5"))


def _derivatives(at: _Statement) -> Texts:
    functions = [
        ("self." if node.args.args[0].arg == "self" else "") + name
        for name, node in at.source.functions.items()
        if 0 < len([e for e in node.args.args if e.arg != "self"]) - len(node.args.defaults) < 2
    ]
    forms = [f"{name}({{0}})" for name in functions if _DERIVATIVE_NAME.search(name)]
    products = [
        e
        for e in at.nodes
        if is_operation(at.source.parents[e], ast.Mult) and not isinstance(e, ast.Constant)
    ]
    for node in dict.fromkeys([*at.terms[:1], *products]):
        for given in at.fitting(node):
            inner = [
                given,
                *(
                    f"{name}({given})"
                    for name in functions
                    if node in at.terms and isinstance(at.statement, ast.Return)
                ),
            ]
            yield from (
                (node, form.format(each))
                for each in inner
                for form in (*forms, *_DERIVATIVES)
                if given in at.text(node)
            )
    for node in at.nodes:  # A derivative that was written as two factors.
        if (
            isinstance(node, ast.BinOp)
            and is_operation(node, ast.Mult)
            and is_operation(node.left, ast.Mult)
        ):
            for kept in (node.left.left, node.right):  # type: ignore[attr-defined]
                for given in (each for each in at.fitting(node) if each in at.text(node)):
                    yield from (
                        (node, f"{at.operand(kept)} * {e.format(given)}")
                        for e in (*forms, *_DERIVATIVES)
                    )
    for node in at.terms:
        for given in at.fitting(node):
            yield from (
                (node, f"{at.operand(node)} * {form.format(given)}")
                for form in (*forms, *_DERIVATIVES)
            )


def _wrappings(at: _Statement) -> Texts:
    functions = [
        ("self." if node.args.args[0].arg == "self" else "") + name
        for name, node in at.source.functions.items()
        if len([e for e in node.args.args if e.arg != "self"]) == 1
    ]
    borrowed = dict.fromkeys(at.text(e.func) for e in calls(at.loop.statements, "tanh") if e.args)
    for node in dict.fromkeys(
        [*at.terms, *(e for e in at.nodes if isinstance(e, PLACES) and at.loop.summary(e))]
    ):
        yield from ((node, f"{name}({at.text(node)})") for name in functions)
        yield from ((node, f"{name}({at.text(node)})") for name in borrowed)
        yield node, f"{at.enclosed(node)} ** 2"


def _added_terms(at: _Statement) -> Texts:
    for node in at.terms:
        for other in at.fitting(node):
            yield from ((node, f"{at.text(node)} {sign} {other}") for sign in "-+")


KINDS: dict[str, tuple[int, Callable[[_Statement], Texts]]] = {
    "sign": (0, _signs),
    "cut": (0, lambda at: cuts(at.loop, [at.statement])),
    "operator": (1, _operators),
    "drop": (1, _drops),
    "call": (1, _calls),
    "number": (1, _numbers),
    "variable": (1, _variables),
    "gradient": (2, _gradients),
    "exchange": (2, _exchanges),
    "renaming": (2, _renamings),
    "brackets": (2, _brackets),
    "negation": (2, _negations),
    "factor": (2, _factors),
    "pairing": (2, _paired),
    "derivative": (2, _derivatives),
    "scaling": (3, _scalings),
    "wrapping": (3, _wrappings),
    "dropped term": (3, _dropped_terms),
    "added term": (4, _added_terms),
}


def mutations(loop: Loop, statement: ast.stmt) -> list[Mutation]:
    at = _Statement(loop, statement)
    source, found = loop.source, {}
    for kind, (cost, make) in KINDS.items():
        for node, text in make(at):
            if text != source.text(node):
                edits = source.replace({node: source.fitted(node, text)})
                found.setdefault(edits, Mutation(kind, cost, node, edits))
    return [*_indentations(loop, statement), *found.values()]


def _indentations(loop: Loop, statement: ast.stmt) -> Iterator[Mutation]:
    """The last line of an inner loop belongs after it, or the line after it belongs inside."""
    source = loop.source
    block, parent = source.block(statement), source.parents[statement]
    if isinstance(parent, ast.For) and parent is not loop.node and statement in block[1:][-1:]:
        yield Mutation("indentation", 1, statement, source.move([statement], parent, after=True))
    for earlier in block[: block.index(statement)][-1:]:
        if isinstance(earlier, ast.For) and not isinstance(statement, ast.Return):
            edits = source.move([statement], earlier.body[-1], after=True)
            yield Mutation("indentation", 2, statement, edits)
