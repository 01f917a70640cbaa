"""Targets that are parted from their rows, or that do not suit the loss."""

import ast
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls, expressions
from gdtui.debug.evidence.source import PLACES, last_name, names_read, targets
from gdtui.debug.rules.change import Change

_LEAST_GAIN = 0.3
_MOST_OF_A_KIND = 3
_TOGETHER = "gdtui replayed your program with the rows and their targets kept together."
# For the least and the greatest of two labels, the other ways to write them.
_RECODINGS = {
    (-1, 1): "({} + 1) / 2",
    (1, 2): "{} - 1",
    (0, 1): "2 * {} - 1",
}


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if case and case.has_room(_LEAST_GAIN):
        for kind in (_indexed_apart, _in_old_order, _shuffled):
            yield from list(kind(loop))[:_MOST_OF_A_KIND]
    if case and case.has_room(0.1):
        yield from list(_recoded(loop, case))[:_MOST_OF_A_KIND]


def _rows(node: ast.Subscript) -> ast.expr:
    return getattr(node.slice, "elts", [node.slice])[0]  # type: ignore[no-any-return]


def _indexed_apart(loop: Loop) -> Iterator[Change]:
    source, statements = loop.source, [*loop.statements, *loop.before[::-1]]
    seen = (
        "The rows are taken in one order here and their targets in another, so they do not match."
    )
    picks = [
        e
        for s in statements
        for e in expressions(s)
        if isinstance(e, ast.Subscript) and loop.summary(e) and loop.shape(e.value)
    ]
    for pick in picks:
        index, count = loop.summary(_rows(pick)), (loop.shape(pick.value) or (0,))[0]
        statement, scope, rows = (
            source.statement(pick),
            source.scope(pick),
            source.text(_rows(pick)),
        )
        alike = [
            e
            for e in picks
            if source.scope(e) is scope
            and (loop.shape(e.value) or (0,))[0] == count
            and source.text(e.value) != source.text(pick.value)
        ]
        if count < 4 or rows == ":" or any(source.text(_rows(e)) == rows for e in alike):
            continue
        for other in alike:
            if (
                abs(other.lineno - pick.lineno) < 4
                and source.text(_rows(other)) != ":"
                and other.lineno >= pick.lineno
            ):
                yield Change(
                    "labels",
                    other,
                    source.replace({_rows(other): rows}),
                    seen,
                    _TOGETHER,
                    _LEAST_GAIN,
                )
        if index and index.shape == (count,) and index.is_integer and not alike:
            near = [
                e
                for s in source.block(statement)
                if 0 <= s.lineno - statement.lineno < 3
                for e in getattr(getattr(s, "value", None), "elts", [getattr(s, "value", None)])
            ]
            for other in near:
                if (
                    isinstance(other, PLACES)
                    and other is not pick
                    and (loop.shape(other) or (0,))[0] == count
                ):
                    yield Change(
                        "labels",
                        other,
                        source.replace({other: f"{source.text(other)}[{rows}]"}),
                        seen,
                        _TOGETHER,
                        _LEAST_GAIN,
                    )
            yield Change(
                "labels",
                pick,
                source.replace({pick: source.text(pick.value)}),
                seen,
                _TOGETHER,
                _LEAST_GAIN,
            )


def _in_old_order(loop: Loop) -> Iterator[Change]:
    """A shuffled copy of an array is made, and the array itself is used."""
    source, seen = loop.source, "This array is in its old order, and its partner is in a new one."
    read = set().union(*map(names_read, loop.statements))
    for statement in (*loop.statements, *loop.before[::-1]):
        value = getattr(statement, "value", None)
        for target, copy in zip(targets(statement), getattr(value, "elts", [value]), strict=False):
            is_unused = isinstance(target, ast.Name) and target.id not in read
            if (
                is_unused
                and isinstance(copy, ast.Subscript)
                and loop.shape(copy) == loop.shape(copy.value)
            ):
                old = source.text(copy.value)
                uses = [
                    e
                    for e in loop.expressions
                    if isinstance(e, PLACES)
                    and source.text(e) == old
                    and source.statement(e) is not statement
                ]
                if uses and source.scope(uses[0]) is source.scope(statement):
                    edits = source.replace(dict.fromkeys(uses, source.text(target)))
                    yield Change("labels", uses[0], edits, seen, _TOGETHER, _LEAST_GAIN)


def _shuffled(loop: Loop) -> Iterator[Change]:
    source, edits, found = loop.source, (), []
    for call in calls(
        [*loop.before, *loop.statements], "shuffle", "permutation", "sample", "sort", "sorted"
    ):
        given = call.args[0] if call.args else getattr(call.func, "value", call)
        summary, statement = loop.summary(given), source.statement(call)
        is_order = (
            summary
            and summary.is_integer
            and (summary.low, summary.high + 1) == (0, *summary.shape)
        )
        if summary and summary.shape and not is_order and len(targets(statement)) < 2:
            found.append(call)
            is_alone = getattr(statement, "value", None) is call and isinstance(statement, ast.Expr)
            edits += (
                source.delete(statement) if is_alone else source.replace({call: source.text(given)})
            )
    if found:
        seen = "This line puts one array in a new order, so the rows no longer match their targets."
        yield Change("labels", found[0], edits, seen, _TOGETHER, _LEAST_GAIN)


def _recoded(loop: Loop, case: Case) -> Iterator[Change]:
    source = loop.source
    used = {summary for node in loop.sites if (summary := loop.summary(node))}
    words = set(map(last_name, loop.expressions))
    has_chances = bool(words & {"exp", "expit", "sigmoid"}) or bool(loop.execution.graph)
    for statement in loop.before[::-1]:
        value = getattr(statement, "value", None)
        summary = loop.summary(value) if isinstance(statement, ast.Assign) else None
        if (
            not value
            or not summary
            or not summary.is_whole
            or summary.kind == "list"
            or not summary.shape
        ):
            continue
        recoding = _RECODINGS.get((summary.low, summary.high))  # type: ignore[arg-type]
        if summary.low == 1 and summary.high > 2 and case.outcome.end < 0:
            recoding = _RECODINGS[1, 2]
        is_alone = sorted(summary.shape)[:-1] in ([], [1])
        if recoding and is_alone and (summary.low != 0) == has_chances and used:
            yield Change(
                "labels",
                value,
                source.replace({value: recoding.format(source.enclosed(value))}),
                f"The targets run from {summary.low:g} to {summary.high:g}, which does not suit this loss.",
                f"gdtui replayed your program with the targets {recoding.format(source.text(targets(statement)[0]))}.",
                0.2 if has_chances else _LEAST_GAIN,
                redefines_loss=True,
            )
