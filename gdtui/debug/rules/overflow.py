"""Right mathematics that gives NaN or infinity."""

import ast
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls
from gdtui.debug.evidence.source import is_operation, last_name, module_of
from gdtui.debug.rules.change import Change

Texts = dict[ast.expr, str]


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    is_finite = case.outcome.curve.is_finite if case else not loop.has_nan
    if is_finite:
        return
    source = loop.source
    for value in (each.value for each in loop.assigned_before):
        if (summary := loop.summary(value)) and summary.has_nan:
            cleaned = (
                f"{source.enclosed(value)}.fillna(0)"
                if summary.kind == "frame"
                else f"__import__('numpy').nan_to_num({source.text(value)})"
            )
            seen = "This value holds NaN before the descent begins, and NaN spreads to every step."
            tried = "gdtui replayed your program with 0 in place of each NaN."
            yield Change(
                "overflow", value, source.replace({value: cleaned}), seen, tried, is_fix=False
            )
            break
    kinds = [
        (_exponentials(loop), "exp is given a number that is too large, so it gives infinity."),
        (_logarithms(loop), "A chance reaches 0, and its logarithm is not a finite number."),
        (_divisors(loop), "This line divides by a number that reaches 0."),
    ]
    kinds = [each for each in kinds if each[0]]
    if len(kinds) > 1:
        kinds.append((kinds[0][0] | kinds[1][0], kinds[0][1]))
    for texts, seen in kinds:
        tried = "gdtui replayed your program with that number kept within bounds."
        yield Change("overflow", next(iter(texts)), source.replace(texts), seen, tried)


def _exponentials(loop: Loop) -> Texts:
    source, found = loop.source, {}
    for call in (each for each in calls(loop.statements, "exp") if each.args):
        given, scope = call.args[0], source.scope(call)
        near = [
            e
            for e in loop.statements
            if source.scope(e) is scope and 0 <= e.lineno - call.lineno < 4
        ]
        sums = [
            e
            for e in calls(near, "sum")
            if getattr(source.parents[e], "right", None) is e
            or isinstance(source.parents[e], ast.Assign)
        ]
        text = source.enclosed(given)
        if sums and loop.shape(given) and "max" not in source.text(source.statement(call)):
            axis = [
                source.text(each.value) for each in sums[0].keywords if each.arg in ("axis", "dim")
            ]
            greatest = f"{text}.max(axis={axis[0]}, keepdims=True)" if axis else f"{text}.max()"
            found[given] = f"{text} - {greatest}"
        elif not isinstance(given, ast.UnaryOp) and module_of(call) == "np." and "-" not in text:
            found[given] = f"np.clip({source.text(given)}, -300, 300)"
    return found


def _logarithms(loop: Loop) -> Texts:
    found = [e.args[0] for e in calls(loop.statements, "log", "log2", "log10") if len(e.args) == 1]
    return {each: f"{loop.source.text(each)} + 1e-12" for each in found if loop.summary(each)}


def _divisors(loop: Loop) -> Texts:
    divisions = [
        e for e in loop.expressions if isinstance(e, ast.BinOp) and is_operation(e, ast.Div)
    ]
    found = [e.right for e in divisions if loop.shape(e.right) or last_name(e.right) == "sqrt"]
    return {e: f"({loop.source.text(e)} + 1e-8)" for e in found if "exp" not in loop.source.text(e)}
