"""A gradient that is worked out once, and used for every step."""

import ast
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls, last_word
from gdtui.debug.evidence.source import PLACES, last_name, names_read, targets
from gdtui.debug.rules.change import Change

_TRIED = "gdtui replayed your program with it worked out again in each step."


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if case and case.check.agreeing and case.descent.has_feedback and case.runs[0].has_turned:
        return
    source = loop.source
    yield from _misdirected(loop)
    yield from _at_the_start(loop)
    variables = case.descent.target.variables if case else loop.execution.variables
    names = {
        word for e in variables if e.changes for word in (last_word(e.name), str(e.routes[0][0]))
    }
    used = set().union(*map(names_read, loop.statements))
    block = source.block(loop.node)
    early: list[ast.stmt] = []
    for statement in block[: block.index(loop.node)]:
        made = set(map(last_name, targets(statement)))
        if not isinstance(statement, ast.Assign) or (
            statement.value in loop.built and not made & names
        ):
            continue
        if made & names and not any(made & set(map(last_name, targets(each))) for each in early):
            early = []  # The parameters get their first values here.
        elif names_read(statement) & names and not _takes_only_form(statement):
            early.append(statement)
            names |= made
    needed = [each for each in early if used & set(map(last_name, targets(each)))]
    options = [source.move(each, loop.node.body[0]) for each in (early, needed)]
    for update in loop.updates[:1]:  # The first value may be used before the loop too.
        lines = [line for each in needed for line in source.lines(each)]
        options.append(source.insert(source.statement(update.node), lines))
    for edits in dict.fromkeys(options) if needed else ():
        name = source.text(targets(needed[-1])[0])
        seen = f"{name} is worked out once, before the loop, so every step uses the same value."
        yield Change("stale-gradient", needed[-1], edits, seen, _TRIED)
    slopes = {name for each in loop.updates for name in names_read(each.step)}
    for statement in loop.statements if case and not case.runs[0].has_turned else ():
        if (
            isinstance(statement, ast.If)
            and not statement.orelse
            and all(map(targets, statement.body))
            and any(last_name(e) in slopes for each in statement.body for e in targets(each))
        ):
            first, *rest = (line for each in statement.body for line in source.lines(each))
            text = "\n".join([first, *(source.indent(statement) + line for line in rest)])
            seen = "This test lets the gradient be worked out only once."
            yield Change(
                "stale-gradient", statement, source.replace({statement: text}), seen, _TRIED
            )


def _takes_only_form(statement: ast.stmt) -> bool:
    """Whether it uses the parameters' shapes, or hands them to an optimiser."""
    return "shape" in names_read(statement) or bool(calls([statement], "parameters", "zeros_like"))


def _misdirected(loop: Loop) -> Iterator[Change]:
    """A new value is given to a name that the loop does not use, so the old value stays in use."""
    source, body = loop.source, loop.node.body
    stepped = {last_name(each.place) for each in loop.updates}
    assigned = {last_name(target) for each in loop.statements for target in targets(each)}
    own = (each for each in loop.sites if source.scope(each) is source.scope(loop.node))
    read = {source.text(e): loop.summary(e) for e in own if isinstance(e, ast.Name)}
    for statement in (e for e in body if isinstance(e, ast.Assign) and len(targets(e)) == 1):
        target, value = statement.targets[0], loop.summary(statement.value)
        later = (node for each in body[body.index(statement) + 1 :] for node in ast.walk(each))
        if not value or not value.shape or last_name(target) in (*map(last_name, later), *stepped):
            continue
        for name in sorted(set(read) - assigned):
            if (old := read[name]) and old.shape == value.shape and not old.is_whole:
                yield Change(
                    "no-update" if name in stepped else "stale-gradient",
                    statement,
                    source.replace({target: name}),
                    f"The new value is given to {source.text(target)}, so {name} never changes.",
                    f"gdtui replayed your program with the value given to {name}.",
                )


def _at_the_start(loop: Loop) -> Iterator[Change]:
    """The slope is found at the first value of a parameter, which has a name of its own."""
    source = loop.source
    for update in loop.updates:
        name, first = source.text(update.place), loop.summary_of_place(update.place)
        starts = [
            e.value
            for e in loop.assigned_before
            if source.text(e.targets[0]) in (name, name.removesuffix("[-1]"))
            if e not in loop.statements
        ]
        origins = {
            source.text(e) for each in starts for e in ast.walk(each) if isinstance(e, PLACES)
        }
        uses = [
            node
            for node in loop.sites
            if source.text(node) in origins - {name}
            and source.scope(node) is source.scope(update.node)
            if first and loop.shape(node) == first.shape
        ]
        if uses:
            seen = (
                f"This line uses {source.text(uses[0])}, which is only the first value of {name}."
            )
            edits = source.replace(dict.fromkeys(uses, name))
            yield Change("stale-gradient", uses[0], edits, seen, _TRIED)
