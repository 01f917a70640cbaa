"""A column and a row that are broadcast into a table."""

import ast
import math
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, last_word
from gdtui.debug.evidence.source import is_operation, last_name, number_in
from gdtui.debug.rules.change import Change

_MOST_ORIGINS = 3


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    source = loop.source
    pairs = [(node, sides) for node in loop.sites if (sides := _clashing(loop, node))]
    if not pairs:
        return
    node, (left, right) = pairs[0]
    size = math.prod(loop.shape(left) or ())
    seen = (
        f"{source.text(left)} has the shape {loop.shape(left)}, and {source.text(right)} has the "
        f"shape {loop.shape(right)}. Together they give a table of {size} × {size} numbers, and "
        "not one number for each row."
    )
    tried = "gdtui replayed your program with one shape for both."
    # Parameters that grow into a table can fit any targets, so their low loss proves nothing.
    gain = (
        -1.0 if any(e.first_pass and len(e.shape) > 1 for e in loop.execution.variables) else 0.05
    )
    here, earlier = [], []
    for changed, kept in ((right, left), (left, right)):
        here.append((node, {changed: _reshaped(loop, changed, kept)}))
        earlier += [(e, {e: _reshaped(loop, e, kept)}) for e in _origins(loop, changed)]
    is_repeated = len(pairs) > 1 and any(
        loop.summary(right) in map(loop.summary, e) for _, e in pairs[1:]
    )
    everywhere = {second: _reshaped(loop, second, first) for _, (first, second) in pairs}
    ordered = [*earlier, *here] if is_repeated else [*here, *earlier]
    for blamed, texts in (
        *((node, e) for e in _flattened(loop)),
        *ordered,
        *([(node, everywhere)] if len(pairs) > 1 else []),
    ):
        yield Change(
            "broadcast", blamed, source.replace(texts), seen, tried, gain, redefines_loss=True
        )


def _flattened(loop: Loop) -> Iterator[dict[ast.expr, str]]:
    """Parameters that start as a column, and that grow into a table."""
    grown = {last_word(each.name) for each in loop.execution.variables if each.first_pass}
    for statement in loop.assigned_before[::-1]:
        given = statement.value.args[:1] if isinstance(statement.value, ast.Call) else []
        sizes = getattr(given[0], "elts", []) if given else []
        if (
            last_name(statement.targets[0]) in grown
            and len(sizes) == 2
            and number_in(sizes[1]) == 1
        ):
            yield {given[0]: loop.source.text(sizes[0])}


def _clashing(loop: Loop, node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    if isinstance(node, ast.BinOp) and is_operation(node, ast.Add, ast.Sub, ast.Mult, ast.Div):
        left, right = node.left, node.right
    elif isinstance(node, ast.Call) and len(node.args) == 2 and _is_elementwise(loop, node):
        left, right = node.args
    else:
        return None
    first, second = loop.shape(left), loop.shape(right)
    if not first or not second or first == second:
        return None
    size = math.prod(first)
    is_table = {first, second} in ({(size, 1), (size,)}, {(size, 1), (1, size)})
    return (
        (left, right)
        if size > 1
        and is_table
        and not loop.is_scalar(node if isinstance(node, ast.BinOp) else None)
        else None
    )


def _is_elementwise(loop: Loop, call: ast.Call) -> bool:
    """As are numpy's functions for arithmetic, and PyTorch's losses."""
    summary, name = loop.summary(call), last_name(call.func)
    is_loss = summary is not None and summary.kind == "tensor" and name not in loop.source.functions
    return name in ("subtract", "multiply", "add") or (is_loss and loop.is_scalar(call))


def _reshaped(loop: Loop, node: ast.expr, like: ast.expr) -> str:
    summary, shape = loop.summary(node), loop.shape(like) or ()
    text = loop.source.enclosed(node) + (".values" if summary and summary.kind == "frame" else "")
    return f"{text}.reshape({', '.join('1' if each == 1 else '-1' for each in shape)})"


def _origins(loop: Loop, operand: ast.expr) -> list[ast.expr]:
    """The values, latest first, that were assigned before the loop and hold the same numbers."""
    values = [each.value for each in loop.assigned_before]
    parts = [part for value in values for part in getattr(value, "elts", [value])]
    return [each for each in parts[::-1] if loop.summary(each) == loop.summary(operand)][
        :_MOST_ORIGINS
    ]
