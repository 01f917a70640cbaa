"""Whole numbers that cut the fractions off a step."""

import ast
import math
from collections.abc import Iterator
from typing import TypeVar

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls, expressions
from gdtui.debug.evidence.source import is_operation, last_name, targets
from gdtui.debug.rules.change import Change

_Item = TypeVar("_Item")
_MOST_ALONE = 3
_MAKERS = ("array", "asarray", "matrix", "full", "zeros", "ones", "randint", "arange", "tensor")


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    yield from _divisions(loop)
    yield from _arrays(loop)


def _each_then_all(found: list[_Item]) -> list[list[_Item]]:
    return [[each] for each in found[:_MOST_ALONE]] + ([found] if len(found) > 1 else [])


def _divisions(loop: Loop) -> Iterator[Change]:
    source, found = loop.source, []
    for statement in (*loop.statements, *loop.before):
        for node in (statement, *expressions(statement)):
            if is_operation(node, ast.FloorDiv):
                left = getattr(node, "left", None) or targets(node)[0]
                result, dividend = loop.summary(node), loop.summary_of_place(left)
                is_zero = result is not None and result.low == result.high == 0
                is_fraction = dividend is not None and not dividend.is_integer
                is_in_loop = statement in loop.statements
                if (is_zero and (not is_in_loop or isinstance(left, ast.Constant))) or (
                    is_fraction and is_in_loop
                ):
                    found.append((node, source.with_operator(node, left, "//", "/")))
    for call in calls(loop.statements, "int", "round"):
        given = loop.summary(call.args[0]) if len(call.args) == 1 else None
        if (
            given
            and not given.is_integer
            and isinstance(source.statement(call), ast.Assign | ast.AugAssign)
        ):
            found.append((call, source.enclosed(call.args[0])))
    for chosen in _each_then_all(found)[::-1]:
        yield Change(
            "integer",
            chosen[0][0],
            source.replace(dict(chosen)),
            f"{source.text(chosen[0][0])} gives a whole number, so the fraction is lost.",
            "gdtui replayed your program with the fraction kept.",
            0.02,
        )


def _arrays(loop: Loop) -> Iterator[Change]:
    """An array of integers that is given fractions, entry by entry."""
    source = loop.source
    stored = [
        _whole(target)
        for statement in loop.statements
        for target in targets(statement)
        if isinstance(target, ast.Subscript)
        if not ((given := loop.summary(getattr(statement, "value", None))) and given.is_integer)
    ]

    def receiver(call: ast.Call) -> str | None:
        """The array that is given fractions, if the call may have made it."""
        made, names = loop.summary(call), map(source.text, targets(source.statement(call)))
        if not made or not made.is_integer:
            return None
        known = ((source.text(each), loop.summary_of_place(each)) for each in stored)
        alike = [
            t
            for t, e in known
            if e and e.is_integer and math.prod(e.shape) == math.prod(made.shape)
        ]
        return next((e for e in names if e in map(source.text, stored)), next(iter(alike), None))

    makers = calls([*loop.before, *loop.statements], *_MAKERS, "zeros_like", "astype")
    made = list(filter(receiver, makers))
    for chosen in _each_then_all(made[::-1]):
        yield Change(
            "integer",
            chosen[0],
            source.replace(dict(_as_floats(loop, call) for call in chosen)),
            f"{receiver(chosen[0])} is an array of integers, so each value that is stored "
            "in it loses its fraction.",
            "gdtui replayed your program with an array of floats.",
            0.02,
        )


def _whole(item: ast.expr) -> ast.expr:
    return (
        _whole(item.value)
        if isinstance(item, ast.Subscript) and not isinstance(getattr(item.slice, "value", 0), str)
        else item
    )


def _as_floats(loop: Loop, call: ast.Call) -> tuple[ast.AST, str]:
    given = (*call.args, *(each.value for each in call.keywords))
    if kind := next((each for each in given if last_name(each).startswith("int")), None):
        return kind, "float"
    if len(given) == 1 and last_name(call.func) in ("array", "zeros_like", "matrix"):
        return call, f"{loop.source.text(call)[:-1].rstrip().rstrip(',')}, dtype=float)"
    return call, f"{loop.source.text(call)}.astype(float)"
