"""Targets that are parted from their rows, or that do not suit the loss."""

import ast
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls, expressions
from gdtui.debug.evidence.source import PLACES, Edits, last_name, names_read, targets
from gdtui.debug.probe.records import ValueSummary
from gdtui.debug.rules.change import NO_RATIO, Change

_LEAST_GAIN = 0.12
_MOST_OF_A_KIND = 3
_TOGETHER = "gdtui replayed your program with the rows and their targets kept together."
# For the least and the greatest of two labels, the other ways to write them.
_RECODINGS = {
    (-1, 1): "({} + 1) / 2",
    (1, 2): "{} - 1",
    (0, 1): "2 * {} - 1",
}


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if case and case.meter.loss and case.has_room(_LEAST_GAIN**2):
        for kind in (_in_old_order, _indexed_apart, _shuffled, _split_apart):
            yield from list(kind(loop))[:_MOST_OF_A_KIND]
    if case and case.meter.loss and case.has_room(0.1):
        yield from list(_recoded(loop, case))[:_MOST_OF_A_KIND]


def _rows(node: ast.Subscript) -> ast.expr:
    return getattr(node.slice, "elts", [node.slice])[0]  # type: ignore[no-any-return]


def _is_order(summary: ValueSummary | None) -> bool:
    """Whether it holds each number of a row once."""
    return bool(
        summary and summary.is_whole and (summary.low, summary.high + 1) == (0, *summary.shape)
    )


def _count(loop: Loop, node: ast.AST) -> int:
    return (loop.shape(node) or (0,))[0]


def _has_partner(loop: Loop, statement: ast.stmt, array: ast.AST) -> bool:
    """Whether an older array of its length is used afterwards. A whole table may be shuffled."""
    source, ran = loop.source, list(dict.fromkeys([*loop.before, *loop.statements]))
    later = ran[ran.index(statement) :]
    later = [
        e for e in later if source.scope(e) is source.scope(statement) or "self." in source.text(e)
    ]
    new = {source.text(t) for e in later for t in targets(e) if last_name(t) not in names_read(e)}
    return any(
        _count(loop, each) == _count(loop, array) and not _is_order(loop.summary(each))
        for other in later
        for each in expressions(other)
        if isinstance(each, ast.Name | ast.Attribute)
        if source.text(each) not in (*new, source.text(array))
    )


def _indexed_apart(loop: Loop) -> Iterator[Change]:
    picks = [
        node
        for statement in (*loop.statements, *loop.before[::-1])
        for node in expressions(statement)
        if isinstance(node, ast.Subscript) and loop.summary(node) and _count(loop, node.value) > 3
        if not _is_order(loop.summary(node.value)) and loop.source.text(_rows(node)) != ":"
    ]
    for pick in picks:
        for blamed, edits in _rejoined(loop, pick, picks):
            seen = "The rows are taken in one order, and their targets in another."
            yield Change("labels", blamed, edits, seen, _TOGETHER, _LEAST_GAIN)


def _rejoined(
    loop: Loop, pick: ast.Subscript, picks: list[ast.Subscript]
) -> Iterator[tuple[ast.AST, Edits]]:
    """For rows that are picked from one array, and from no other of its length."""
    source, count = loop.source, _count(loop, pick.value)
    statement, rows = source.statement(pick), source.text(_rows(pick))
    alike = [
        each
        for each in picks
        if source.scope(each) is source.scope(pick) and _count(loop, each.value) == count
        if source.text(each.value) != source.text(pick.value)
    ]
    if any(source.text(_rows(each)) == rows for each in alike):
        return
    for other in (each for each in alike if 0 <= each.lineno - pick.lineno < 4):
        is_same_size = loop.shape(other) and _count(loop, other) == _count(loop, pick)
        if is_same_size or not _is_order(loop.summary(_rows(pick))):
            yield other, source.replace({_rows(other): rows})
    if not _is_order(loop.summary(_rows(pick))):
        return
    near = [
        getattr(e, "value", None)
        for e in source.block(statement)
        if 0 <= e.lineno - pick.lineno < 3
    ]
    for value in (part for each in near for part in getattr(each, "elts", [each])):
        if isinstance(value, PLACES) and value is not pick and _count(loop, value) == count:
            yield value, source.replace({value: f"{source.text(value)}[{rows}]"})
    if isinstance(_rows(pick), ast.Name):
        for name in (source.text(each.value) for each in alike[:1]):
            yield pick, source.insert(statement, [f"{name} = {name}[{rows}]"], after=True)
    if _has_partner(loop, statement, pick.value):
        yield pick, source.replace({pick: source.text(pick.value)})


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
    source, found = loop.source, []
    edits: Edits = ()
    for call in calls(
        [*loop.before, *loop.statements], "shuffle", "permutation", "sample", "sort", "sorted"
    ):
        given = call.args[0] if call.args else getattr(call.func, "value", call)
        summary, statement = loop.summary(given), source.statement(call)
        is_one = summary and summary.shape and len(targets(statement)) < 2
        if is_one and not _is_order(summary) and _has_partner(loop, statement, given):
            found.append(call)
            is_alone = getattr(statement, "value", None) is call and isinstance(statement, ast.Expr)
            edits += (
                source.delete(statement) if is_alone else source.replace({call: source.text(given)})
            )
    if found:
        seen = "This line puts one array in a new order, so the rows no longer match their targets."
        yield Change("labels", found[0], edits, seen, _TOGETHER, _LEAST_GAIN)


def _split_apart(loop: Loop) -> Iterator[Change]:
    source = loop.source
    alone = [each for each in calls(loop.before, "train_test_split") if len(each.args) == 1]
    if len(alone) > 1:
        texts = {}
        for call in alone:
            kept = [source.text(each) for each in call.keywords if each.arg != "random_state"]
            given = ", ".join([source.text(call.args[0]), *kept, "random_state=0"])
            texts[call] = f"{source.text(call.func)}({given})"
        seen = "The rows and their targets are each split at random, so they no longer match."
        yield Change("labels", alone[-1], source.replace(texts), seen, _TOGETHER, _LEAST_GAIN)


def _recoded(loop: Loop, case: Case) -> Iterator[Change]:
    source = loop.source
    words = set(map(last_name, loop.expressions))
    has_chances = bool(words & {"exp", "expit", "sigmoid"}) or case.has_optimiser
    has_sides = (
        "tanh" in words
        or loop.may_project
        or any(isinstance(e, ast.Compare) for e in loop.expressions)
    )
    for statement, target in ((e, t) for e in loop.assigned_before for t in targets(e)):
        is_alone, name = len(targets(statement)) == 1, source.text(target)
        summary = loop.summary(statement.value) if is_alone else loop.summary_of_place(target)
        if not summary or not summary.is_whole or not summary.shape:
            continue
        recoding = _RECODINGS.get((int(summary.low), int(summary.high)))
        if summary.low == 1 and summary.high > 2 and case.outcome.end < 0:
            recoding = _RECODINGS[1, 2]
        is_column = sorted(summary.shape)[:-1] in ([[]] if summary.kind == "list" else [[], [1]])
        if not recoding or not is_column or (summary.low != 0) != has_chances:
            continue
        later = loop.assigned_before[loop.assigned_before.index(statement) + 1 :]
        sums = (
            e
            for e in later
            if isinstance(e.value, ast.BinOp) and name not in map(source.text, targets(e))
        )
        if any(last_name(target) in names_read(each) for each in sums) or (
            summary.low == 0 and not has_sides
        ):
            continue  # It is a feature, or other data is made from it.
        if summary.kind == "list":
            recoding = f"[{recoding.format('label')} for label in {{}}]"
        edits = source.insert(statement, [f"{name} = {recoding.format(name)}"], after=True)
        if is_alone:
            edits = source.replace(
                {statement.value: recoding.format(source.enclosed(statement.value))}
            )
        yield Change(
            "labels",
            statement,
            edits,
            f"The targets run from {summary.low:g} to {summary.high:g}, which does not suit "
            "this loss.",
            f"gdtui replayed your program with the targets {recoding.format(name)}.",
            0.2 if has_chances else 0.3,
            ratio=NO_RATIO,
            redefines_loss=True,
        )
