"""Loops that end before their work is done."""

import ast
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, expressions
from gdtui.debug.evidence.source import Edits, is_operation, last_name, names_in, number_in, targets
from gdtui.debug.rules.change import NO_RATIO, Change
from gdtui.text import count

_HANDFUL, _FEW = 10, 30  # steps
_OPPOSITES = {
    ast.Lt: ("<", ">"),
    ast.LtE: ("<", ">"),
    ast.Gt: (">", "<"),
    ast.GtE: (">", "<"),
    ast.NotEq: ("!=", "=="),
}
_LABEL = "carried on"
_TRIED = "gdtui replayed your program with the loop carrying on."


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    steps = case.outcome.run.steps if case else loop.execution.passes
    inner = [
        e for e in loop.children if case and e.execution.name.site in case.descent.target.inner
    ]
    passes = min(
        each.execution.passes for each in (loop, *(e for e in inner[:1] if any(_exits(e))))
    )
    least_gain = 0.03 if passes <= 2 else 0.1 if steps <= _HANDFUL else 0.25
    chosen_gain = 0.2 if steps <= _HANDFUL / 2 else 0.45  # where the learner chose the limit
    if (case and not case.has_room(least_gain**2)) or (not case and steps > 2):
        return
    seen = f"The loop ends after {count(steps, 'step')}, while it could still make progress."
    for each in filter(None, (loop, *inner[:1], loop.parent)):
        tests, exits = _exits(each)
        mended = [(test, edits) for test in tests for edits in _other_tests(each, test)]
        for blamed, edits in (*exits, *mended):
            yield Change("stops-early", blamed, edits, seen, _TRIED, least_gain, label=_LABEL)
        for blamed, edits in (found for test in tests for found in _tolerances(each, test)):
            yield Change("stops-early", blamed, edits, seen, _TRIED, chosen_gain, NO_RATIO, _LABEL)
    header = getattr(loop.node, "iter", None)
    if (
        case
        and header
        and case.has_room(chosen_gain)
        and (steps <= _FEW or loop.execution.passes < 3)
    ):
        limits = [summary.low for e in getattr(header, "args", []) if (summary := loop.summary(e))]
        for node in (*ast.walk(header), *(e for s in loop.before[::-1] for e in expressions(s))):
            limit = number_in(node)
            is_its_own = limit in limits or loop.source.parents[node] is header
            if (
                limit
                and is_its_own
                and not isinstance(loop.source.parents[node], ast.Tuple)
                and loop.source.text(node).isdigit()
            ):
                edits = loop.source.replace({node: str(100 * int(limit))})
                if (trial := case.trial(edits)) and trial.run.steps > steps:
                    yield Change(
                        "stops-early", node, edits, seen, _TRIED, chosen_gain, NO_RATIO, _LABEL
                    )
                    break


def _exits(loop: Loop) -> tuple[list[ast.expr], list[tuple[ast.AST, Edits]]]:
    """The tests that can end the loop, and edits for the exits that no test of progress guards."""
    source = loop.source
    tests = [loop.node.test] if isinstance(loop.node, ast.While) else []
    exits: list[tuple[ast.AST, Edits]] = []
    for statement in loop.statements:
        around = source.loops_around(statement)
        is_break = isinstance(statement, ast.Break) and around[0] is loop.node
        if not (is_break or (isinstance(statement, ast.Return) and loop.node in around)):
            continue
        guard = getattr(source.parents[statement], "test", None)
        if (
            guard
            and guard not in tests
            and not any(is_operation(e, ast.Mod) for e in ast.walk(guard))
        ):
            helpers = loop.called_by(source.statement(guard))
            tests += [guard, *(e.value for e in helpers if isinstance(e, ast.Return) and e.value)]
        elif isinstance(statement, ast.Return):
            exits.append((statement, source.move([statement], loop.node, after=True)))
        else:
            exits.append((statement, source.delete(statement)))
    # A flag or a count of bad steps may stand between the real test and the exit.
    flags = {name for each in tests for name in names_in(each)}
    for statement in (each for each in loop.statements if isinstance(each, ast.If)):
        setting = (e for e in statement.body if isinstance(getattr(e, "value", 0), ast.Constant))
        if flags & {last_name(target) for each in setting for target in targets(each)}:
            tests.append(statement.test)
    return list(dict.fromkeys(tests)), exits


def _other_tests(loop: Loop, test: ast.expr) -> Iterator[Edits]:
    source = loop.source
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield source.replace({test: source.text(test.operand)})
    elif isinstance(test, ast.Call | ast.Name) and loop.execution.passes <= 1:
        yield source.replace({test: f"not {source.text(test)}"})
    for node in ast.walk(test):
        if isinstance(node, ast.BoolOp):
            words = ("or", "and") if is_operation(node, ast.Or) else ("and", "or")
            yield source.replace({node: source.with_operator(node, node.values[0], *words)})
        if isinstance(node, ast.Compare) and type(node.ops[0]) in _OPPOSITES:
            changes = [
                each
                for each in ast.walk(node.left)
                if is_operation(each, ast.Sub, ast.Mult, ast.USub)
            ]
            known = loop.known(source.scope(node))
            summary = known.get(source.text(node.left)) or loop.summary(node.left)
            if summary and summary.is_integer and loop.execution.passes > 2:
                continue  # a count of the steps
            if "abs" not in source.text(node.left) and not (summary and summary.is_integer):
                sized = changes[0] if changes else node.left
                yield source.replace({sized: f"abs({source.text(sized)})"})
            opposite = source.with_operator(node, node.left, *_OPPOSITES[type(node.ops[0])])
            yield source.replace({node: opposite})


def _tolerances(loop: Loop, test: ast.expr) -> Iterator[tuple[ast.AST, Edits]]:
    bounds = [each.comparators[0] for each in ast.walk(test) if isinstance(each, ast.Compare)]
    values = [summary.low for each in bounds if (summary := loop.summary(each))]
    scopes = (loop.source.scope(each) for each in (test, *loop.before))
    defaults = [
        node
        for e in dict.fromkeys(scopes)
        if isinstance(e, ast.FunctionDef)
        for node in e.args.defaults
    ]
    earlier = [node for statement in loop.before[::-1] for node in expressions(statement)]
    written = [e for e in bounds if number_in(e)] + [
        e for e in (*earlier, *defaults) if number_in(e) in values
    ]
    for node in (e for e in earlier if number_in(e) == 0 and 0 in values):
        if set(map(last_name, targets(loop.source.statement(node)))) & set(map(last_name, bounds)):
            yield node, loop.source.replace({node: 'float("inf")'})  # the best loss so far
    for node in [each for each in written if isinstance(each.value, float)][:2]:  # type: ignore[attr-defined]
        yield node, loop.source.replace({node: f"{1e-5 * (number_in(node) or 0):.0e}"})
