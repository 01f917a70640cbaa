"""A gradient that is added to in each step, and is never set back to 0."""

import ast
import re
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls, expressions, last_word
from gdtui.debug.evidence.source import PLACES, Edits, is_operation, last_name, names_read, targets
from gdtui.debug.rules.change import Change

_NOT_CLEARED = "backward() adds to .grad, and .grad is not cleared after each step, so it piles up."
_SLOPE = re.compile(r"(?i)grad|slope|deriv|sum|total|^d|^g$")


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if case and any(each.has_autograd for each in case.descent.target.variables):
        yield from _in_pytorch(loop)
    elif case and case.descent.accumulators:
        yield from _accumulators(loop, case)
    elif case:
        yield from _in_own_autograd(loop, case)


def _change(blamed: ast.AST, edits: Edits, seen: str) -> Change:
    tried = "gdtui replayed your program with it set to 0 in each step."
    return Change("not-reset", blamed, edits, seen, tried, least_gain=0.02, ratio=1.1)


def _in_pytorch(loop: Loop) -> Iterator[Change]:
    source = loop.source
    for backward in calls(loop.statements, "backward")[:1]:
        clearing = calls(loop.statements, "zero_grad")
        for step in calls(loop.statements, "step")[:3]:
            around = source.loops_around(step)[:1]
            outside = [
                e
                for e in clearing
                if source.scope(e) is source.scope(step) and source.loops_around(e)[:1] != around
            ]
            if len(outside) == len(clearing) and isinstance(step.func, ast.Attribute):
                line = f"{source.text(step.func.value)}.zero_grad()"
                edits = source.insert(source.statement(backward), [line])
                stepping = source.statement(step)
                is_guarded = isinstance(source.parents[stepping], ast.If)
                is_nested = (
                    source.scope(backward) is source.scope(step)
                    and source.loops_around(backward)[:1] != around
                )
                if is_nested or (
                    is_guarded and source.statement(backward) not in source.block(stepping)
                ):
                    edits = source.insert(stepping, [line], after=True)  # Batches share a step.
                blamed = outside[0] if outside else backward
                yield _change(blamed, edits, _NOT_CLEARED)
        cleared = [
            source.text(node)
            for node in (
                *calls(loop.statements, "zero_", "fill_"),
                *(t for e in loop.statements for t in targets(e)),
            )
        ]
        edits = ()
        for node in loop.expressions[::-1]:
            is_read = isinstance(node, ast.Attribute) and node.attr == "grad" and loop.summary(node)
            if (
                is_read
                and not clearing
                and not any(e.startswith(source.text(node)) for e in cleared)
            ):
                cleared.append(source.text(node))
                edits += source.insert(source.statement(node), [f"{cleared[-1]}.zero_()"], True)
        if edits:
            yield _change(backward, edits, _NOT_CLEARED)


def _in_own_autograd(loop: Loop, case: Case) -> Iterator[Change]:
    """Its slopes may not exist before the first backward(), so that they are no variables."""
    source = loop.source
    edits: Edits = ()
    for update in case.updates:
        slopes = (e for e in ast.walk(update.step) if getattr(e, "attr", "") == "grad")
        if lines := [f"{source.text(each)} = 0 * {source.text(each)}" for each in slopes]:
            edits += source.insert(source.statement(update.node), lines[:1], after=True)
    for backward in calls(loop.statements, "backward")[:1] if edits else ():
        yield _change(backward, edits, _NOT_CLEARED)


def _accumulators(loop: Loop, case: Case) -> Iterator[Change]:
    source = loop.source
    words = {last_word(each.name) for each in case.descent.accumulators}
    adding = [
        each
        for each in loop.statements
        if last_name(next(iter(targets(each)), None)) in words and _adds(each)
    ]
    if any(map(_squares, adding)):  # AdaGrad's sum is meant to grow.
        adding = [each for each in adding if not _squares(each)]
        words = {last_name(targets(each)[0]) for each in adding}
    if not adding or not (case.meter.loss or any(map(_SLOPE.search, words))):
        return  # With no loss, it may be the velocity in a simulation.
    name = next(e.name for e in case.descent.accumulators if last_word(e.name) in words)
    seen = f"{name} is added to in each step, and is never set back to 0, so it piles up."
    blamed = next(iter(calls(loop.statements, "backward")), None) if "grad" in words else None
    options: list[tuple[ast.AST, Edits]] = []
    for around in dict.fromkeys([*source.loops_around(case.step_statement)[::-1], loop.node]):
        starts = [
            e
            for e in source.block(around)
            if e.lineno < around.lineno and words & set(map(last_name, targets(e)))
        ]
        if starts:
            options.insert(0, (starts[0], source.move(starts, around.body[0])))
    resets: Edits = ()
    for statement in loop.statements:
        if statement not in adding and (
            statement in map(source.statement, (e.node for e in loop.updates))
        ):
            used = {
                source.text(e): e
                for e in expressions(statement)
                if isinstance(e, PLACES)
                and last_name(e) in words
                and not isinstance(source.parents[e], ast.Subscript)
            }
            lines = [
                f"{text} = 0" if loop.shape(node) == () else f"{text} *= 0"
                for text, node in used.items()
            ]
            resets += source.insert(statement, lines, after=True) if lines else ()
    plain = {
        e: source.with_operator(e, e.target, "+=", "=")
        for e in adding
        if isinstance(e, ast.AugAssign)
    }
    is_shared = any(not isinstance(each.target, ast.Name) for each in plain)  # as in an autograd
    in_place = [resets, source.replace(plain)] if is_shared else [source.replace(plain), resets]
    options += [(blamed or adding[0], each) for each in ([resets] if blamed else in_place)]
    for node, edits in options:
        if edits:
            yield _change(node, edits, seen)


def _adds(statement: ast.stmt) -> bool:
    own = last_name(targets(statement)[0])
    return isinstance(statement, ast.AugAssign) or own in names_read(statement)


def _squares(statement: ast.stmt) -> bool:
    return any(
        is_operation(node, ast.Pow)
        or last_name(node) in ("square", "power")
        or (isinstance(node, ast.BinOp) and ast.dump(node.left) == ast.dump(node.right))
        for node in expressions(statement)
    )
