"""Edits that put in something that a statement lacks."""

import ast
import re

from gdtui.debug.evidence.loops import calls
from gdtui.debug.evidence.source import (
    PLACES,
    is_operation,
    last_name,
)
from gdtui.debug.repair.statement import Statement, Texts

_DERIVATIVES = ("{0} * (1 - {0})", "(1 - {0} ** 2)", "({0} > 0)", "(1 - {0})")
_DERIVATIVE_NAME = re.compile(r"(?i)deriv|prime|grad|diff|back|^_*d|_d$")


def factors(at: Statement) -> Texts:
    for node in at.terms:
        for factor in (*at.fitting(node), *(at.indexed() if not at.loop.shape(node) else ())):
            yield node, f"{at.operand(node)} * {factor}"


def paired(at: Statement) -> Texts:
    """A sum over a list, each of whose items lacks a factor from another list."""
    for node in at.nodes:
        summary = at.loop.summary(node)
        if summary and summary.kind == "list" and last_name(at.source.parents[node]) == "sum":
            for other in at.fitting(node):
                yield node, f"a * c for a, c in zip({at.text(node)}, {other})"


def scalings(at: Statement) -> Texts:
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


def derivatives(at: Statement) -> Texts:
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


def complements(at: Statement) -> Texts:
    """A chance stands where one minus that chance belongs."""
    for node in at.nodes:
        summary, parent = at.loop.summary(node), at.source.parents[node]
        if isinstance(node, PLACES) and summary and 0 <= summary.low <= summary.high <= 1:
            yield node, f"1 - {at.text(node)}"
        is_taken = is_operation(parent, ast.Sub) and at.text(parent).startswith("1")
        if isinstance(node, ast.Call) and len(node.args) == 1 and is_taken:
            yield parent, f"{at.text(node.func)}(1 - {at.operand(node.args[0])})"


def wrappings(at: Statement) -> Texts:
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


def added_terms(at: Statement) -> Texts:
    for node in at.terms:
        for other in at.fitting(node):
            yield from ((node, f"{at.text(node)} {sign} {other}") for sign in "-+")
