"""Hidden units that start equal, and so stay equal."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls, expressions, last_word
from gdtui.debug.evidence.source import is_operation, last_name, module_of, targets
from gdtui.debug.rules.change import Change

_LEAST_GAIN = 0.2
_NO_WEIGHT = re.compile(
    r"(?i)^_*(b(\d|_|$|[a-z]$)|d([a-z]\d*$|weight)|[mv](_|[wd]))|bias|grad|diff|nabla|delta|mom|vel|cache"
)
_SEEN = (
    "These weights all start with one value, so the hidden units get the same steps and stay alike."
)
_TRIED = "gdtui replayed your program with random first weights."


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if not (case or loop.updates or calls(loop.statements, "step")):
        return
    source = loop.source
    setters = calls(loop.before, "constant_", "zeros_", "ones_", "fill_", "zero_")
    if setters := [
        each
        for each in setters
        if "bias" not in source.text(each) and "grad" not in source.text(each)
    ]:
        edits = source.delete(*(_with_its_loop(loop, each) for each in setters))
        yield Change(
            "symmetric-start", setters[0], edits, _SEEN, _TRIED, _LEAST_GAIN, is_forward=True
        )
    constant = [node for statement in loop.before for node in _constant_weights(loop, statement)]
    # Weights that all start at 0 may never move at all.
    stuck = [e for e in case.descent.idle if not e.start and len(e.shape) > 1] if case else []
    variables = [*case.descent.target.variables, *stuck] if case else loop.execution.variables
    tables = [each.shape for each in variables if len(each.shape) > 1 or len(each.routes) > 1]
    constant = [e for e in constant if isinstance(e, ast.Constant) or loop.shape(e) in tables]
    is_varied = (
        case
        and not stuck
        and all(np.ptp(e) for n, e in case.check.start.items() if variables[n].shape in tables)
    )
    layers = [
        e
        for e in variables
        if len(e.routes) > 1 or (e.shape in tables and not _NO_WEIGHT.search(last_word(e.name)))
    ]
    has_units = sum(min(len(e.routes), 2) for e in layers) > 1 or (case and _has_twins(case))
    if not has_units or not tables or not constant or is_varied:
        return
    for scale in (0.5, 1.0, 0.1):
        edits = source.replace({each: _random(loop, each, scale) for each in constant})
        if any(isinstance(each, ast.Constant) for each in constant):
            edits += source.insert(source.statement(constant[0]), ["import random"])
        yield Change(
            "symmetric-start", constant[0], edits, _SEEN, _TRIED, _LEAST_GAIN, is_forward=True
        )


def _with_its_loop(loop: Loop, call: ast.Call) -> ast.stmt:
    statement = loop.source.statement(call)
    around = loop.source.parents[statement]
    return around if isinstance(around, ast.For) and around.body == [statement] else statement


def _has_twins(case: Case) -> bool:
    """Whether a table of parameters ends with all its rows, or all its columns, equal."""
    shapes = (each.shape for each in case.descent.target.variables)
    ends = zip(shapes, case.runs[0].end.values(), strict=False)
    tables = [end.reshape(shape) for shape, end in ends if len(shape) == 2 and min(shape) > 1]
    return any(np.allclose(each, each[0]) for table in tables for each in (table, table.T))


def _constant_weights(loop: Loop, statement: ast.stmt) -> Iterator[ast.expr]:
    source = loop.source
    for node in expressions(statement):
        parent = source.parents[node]
        names = [source.text(each).rpartition(".")[2] for each in targets(statement)[:1]]
        if isinstance(parent, ast.Dict) and node in parent.values:
            names = [str(getattr(parent.keys[parent.values.index(node)], "value", ""))]
        elif isinstance(parent, ast.Tuple) and len(parent.elts) == len(targets(statement)):
            names = [last_name(targets(statement)[parent.elts.index(node)])]
        keys = [
            e.value
            for t in targets(statement)
            for e in ast.walk(t)
            if isinstance(e, ast.Constant) and isinstance(e.value, str)
        ]
        if any(
            map(
                _NO_WEIGHT.search,
                [*keys, *names]
                or [
                    source.text(statement)
                    .rpartition("append")[0]
                    .rpartition(".")[0]
                    .rpartition(".")[2]
                ],
            )
        ):
            continue
        summary = loop.summary(node)
        is_made = isinstance(node, ast.Call) and last_name(node.func) in ("zeros", "ones", "full")
        if (
            is_made
            and summary
            and len(summary.shape) == 2
            and not isinstance(parent, ast.Tuple | ast.List)
        ) or (
            is_made
            and summary
            and len(summary.shape) == 2
            and names
            and len(targets(statement)) > 1
        ):
            if not re.match(r"(?i)[xy]|ones", "".join(names)):
                yield (
                    parent
                    if is_operation(parent, ast.Mult) and isinstance(parent, ast.BinOp)
                    else node
                )
        elif (
            isinstance(parent, ast.ListComp)
            and isinstance(node, ast.Constant)
            and parent.elt is node
        ):
            yield node


def _random(loop: Loop, node: ast.expr, scale: float) -> str:
    source = loop.source
    call = next(
        (
            each
            for each in ast.walk(node)
            if isinstance(each, ast.Call) and last_name(each.func) in ("zeros", "ones", "full")
        ),
        None,
    )
    if call is None:
        return f"random.gauss(0, {scale})"
    if module_of(call) == "torch.":
        return source.text(call).replace(last_name(call.func), "randn", 1)
    shape = call.args[0] if call.args else call.keywords[0].value
    return f"{module_of(call)}random.normal(0, {scale}, {source.text(shape)})"
