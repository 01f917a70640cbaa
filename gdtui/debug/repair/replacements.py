"""Edits that change or take out a part of a statement."""

import ast
import re
from itertools import combinations, permutations

from gdtui.debug.evidence.loops import Loop, expressions
from gdtui.debug.evidence.source import (
    PLACES,
    is_operation,
    last_name,
    module_of,
    names_in,
    number_in,
    targets,
)
from gdtui.debug.repair.statement import Statement, Texts

_OPERATORS = {
    ast.Add: ("+", "-*"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "/+@"),
    ast.Div: ("/", "*"),
    ast.Pow: ("**", "*"),
    ast.MatMult: ("@", "*"),
}
_COMPARISONS = {ast.Lt: ("<", ">"), ast.LtE: ("<", ">"), ast.Gt: (">", "<"), ast.GtE: (">", "<")}
_OTHER_FUNCTIONS = {
    "sum": "mean",
    "mean": "sum",
    "abs": "square",
    "sin": "cos",
    "cos": "sin",
    "maximum": "minimum",
    "minimum": "maximum",
}


def signs(at: Statement) -> Texts:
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


def negations(at: Statement) -> Texts:
    return ((node, f"-{at.operand(node)}") for node in at.terms[:2])


def operators(at: Statement) -> Texts:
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


def brackets(at: Statement) -> Texts:
    for node in at.nodes:
        if isinstance(node, ast.BinOp) and is_operation(node, ast.Add, ast.Sub):
            sign = "+" if is_operation(node, ast.Add) else "-"
            left, right = node.left, node.right
            if isinstance(left, ast.BinOp) and is_operation(left, ast.Mult, ast.Div, ast.MatMult):
                inside = f"{at.operand(left.right)} {sign} {at.operand(right)}"
                yield node, f"{at.operand(left.left)} {_OPERATORS[type(left.op)][0]} ({inside})"
            if isinstance(right, ast.BinOp) and type(right.op) in _OPERATORS:
                inside = f"{at.text(left)} {sign} {at.operand(right.left)}"
                yield node, f"({inside}) {_OPERATORS[type(right.op)][0]} {at.enclosed(right.right)}"
        elif (
            isinstance(node, ast.BinOp)
            and is_operation(node, ast.Pow)
            and is_operation(node.left, ast.Sub)
        ):
            yield node, f"{at.text(node.left)} ** {at.enclosed(node.right)}"


def call_brackets(at: Statement) -> Texts:
    """The closing bracket of a call stands one operation too early, or one too late."""
    for node in at.nodes:
        call = node.left if isinstance(node, ast.BinOp) else node
        if not isinstance(call, ast.Call) or len(call.args) != 1 or call.keywords:
            continue
        function, given = at.text(call.func), call.args[0]
        if isinstance(node, ast.BinOp) and is_operation(node, ast.Add, ast.Sub, ast.Pow):
            sign = _OPERATORS[type(node.op)][0]
            yield node, f"{function}({at.enclosed(given)} {sign} {at.enclosed(node.right)})"
        elif call is node and isinstance(given, ast.BinOp) and type(given.op) in _OPERATORS:
            sign = _OPERATORS[type(given.op)][0]
            yield node, f"{function}({at.text(given.left)}) {sign} {at.enclosed(given.right)}"


def drops(at: Statement) -> Texts:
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


def gradients(at: Statement) -> Texts:
    for node in at.nodes:
        summary = at.loop.summary(node)
        if isinstance(node, PLACES) and summary and summary.kind == "tensor":
            owners = (node, *targets(at.statement)[:1])
            yield from ((node, f"{at.text(each)}.grad") for each in owners)


def dropped_terms(at: Statement) -> Texts:
    for node in at.nodes:
        if isinstance(node, ast.BinOp) and is_operation(node, ast.Add, ast.Sub):
            yield from ((node, at.operand(side)) for side in (node.left, node.right))


def other_calls(at: Statement) -> Texts:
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
        others += [e.removeprefix("self.") for e in at.fields if e.startswith(at.text(node.func))]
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
            if isinstance(product := node.args[0], ast.BinOp) and is_operation(product, ast.Mult):
                for rows, errors in permutations((product.left, product.right)):
                    yield node, f"{at.enclosed(rows)}.T @ {at.enclosed(errors)}"
            for other in at.known:
                if len(at.known[other].shape) == 2 and not at.loop.is_scalar(node.args[0]):
                    yield node, f"{other}.T @ {at.enclosed(node.args[0])}"


def numbers(at: Statement) -> Texts:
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


def variables(at: Statement) -> Texts:
    for node in at.nodes:
        summary = at.loop.summary_of_place(node)
        if isinstance(node, PLACES) and summary:
            # A constant in the place of an index would drop rows.
            is_counter = at.text(node) in at.counters and summary.is_integer
            for text, other in reversed(at.known.items()):
                is_like = other.shape == summary.shape and (
                    other.shape or other.is_integer == summary.is_integer or "[" in text
                )
                if is_like and text != at.text(node) and (text in at.counters or not is_counter):
                    yield node, text
            # Each layer has other shapes, so those that were seen first say little.
            yield from ((node, e) for e in at.fields[:8] if summary.shape and e not in at.known)
            yield from ((node, each) for each in at.siblings(node) if each not in at.known)
        elif isinstance(node, ast.Name) and node.id not in ("np", "math", "torch"):
            scope, field = at.source.scope(node), getattr(at.source.parents[node], "attr", None)
            others = sorted(names_in(scope) - {node.id}) if field else []
            yield from ((node, name) for name in others if f"{name}.{field}" in at.text(scope))


def exchanges(at: Statement) -> Texts:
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


def renamings(at: Statement) -> Texts:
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
