"""The ways in which the three calls of a PyTorch step fail to reach the parameters."""

import ast
import re
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls
from gdtui.debug.evidence.source import Edits, names_read, targets
from gdtui.debug.repair.replacements import cuts

_OPTIMISER = re.compile(r"optim\.[A-Z]|^(SGD|Adam|RMSprop)")


def _given(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(each.value for each in call.keywords if each.arg == "params")]


def proposals(loop: Loop, case: Case | None) -> Iterator[tuple[ast.AST, Edits, str]]:
    source = loop.source
    for statement in loop.statements:
        value = getattr(statement, "value", None)
        if (
            isinstance(statement, ast.Expr)
            and isinstance(value, ast.Attribute)
            and value.attr != "zero_grad"
        ):
            seen = f"{source.text(value)} has no brackets, so it is never called."
            yield statement, source.replace({value: f"{source.text(value)}()"}), seen
    idle = [e for e in loop.execution.variables if e.has_autograd and not e.changes]
    if not idle:
        return
    backwards, steps, clearings = (
        [source.statement(call) for call in calls(loop.statements, name)]
        for name in ("backward", "step", "zero_grad")
    )
    builders = [
        each
        for each in (*loop.expressions, *loop.built[::-1])
        if isinstance(each, ast.Call) and _given(each) and _OPTIMISER.search(source.text(each.func))
        if isinstance(source.statement(each), ast.Assign)
    ]
    if not case and backwards:
        order = [each for each in loop.statements if each in (*backwards, *steps, *clearings)]
        owners = [getattr(each.func, "value", each) for each in calls(clearings, "zero_grad")]
        owners += [target for each in builders for target in targets(source.statement(each))]
        for line in dict.fromkeys(f"{source.text(each)}.step()" for each in owners):
            if line not in map(source.text, steps):
                seen = f"The gradient is computed, but {line} is never called after it."
                edits = source.insert(backwards[0], [line], after=True)
                if order[-1] in clearings:  # Several batches may share a step.
                    edits = source.insert(order[-1], [line])
                yield backwards[0], edits, seen
        for clearing in clearings[:1]:
            if steps and order.index(backwards[0]) < order.index(clearing) < order.index(steps[0]):
                seen = "This line clears the gradient before the step can use it."
                yield clearing, source.move([clearing], backwards[0]), seen
        if steps and order.index(steps[0]) < order.index(backwards[0]):
            seen = "The step comes before backward(), so it has no gradient to use."
            yield steps[0], source.move(steps[:1], backwards[0], after=True), seen
    if not case and steps and not backwards:
        for each in loop.statements:
            if len(targets(each)) == 1 and loop.is_scalar(getattr(each, "value", None)):
                line = f"{source.text(targets(each)[0])}.backward()"
                yield steps[0], source.insert(steps[0], [line]), f"{line} is never called."
    roots = {str(e.routes[0][0]) for e in idle if len(e.routes[0]) > 1}
    moving = {str(e.routes[0][0]) for e in loop.execution.variables if e.changes}
    models = sorted(roots & loop.called)
    for builder in builders[:2]:
        given = _given(builder)[0]
        for model in models or ([] if names_read(given) & moving else sorted(roots - moving)[:2]):
            if source.text(given) != f"{model}.parameters()":
                seen = f"The optimiser is not given all the parameters of {model}."
                yield given, source.replace({given: f"{model}.parameters()"}), seen
    for node, text in cuts(loop, loop.statements) if models or not case else ():
        if isinstance(node, ast.Call) and isinstance(
            source.statement(node), ast.Assign | ast.Return
        ):
            seen = "detach() stops the gradient here, so the earlier layers are never updated."
            yield node, source.replace({node: text}), seen
