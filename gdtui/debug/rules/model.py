"""A model that cannot fit: a squashing function too many or too few, or over the wrong axis."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls, expressions
from gdtui.debug.evidence.source import (
    Edits,
    is_operation,
    last_name,
    module_of,
    targets,
)
from gdtui.debug.rules.change import Change, discarded

ACTIVATION = re.compile(
    r"(?i)^_*(?!.*(deriv|prime|grad|back|_d$))(sig|soft_?max|relu|tanh|logistic)"
)
_LINEAR = re.compile(r"(?i)lin|fc|layer|dense|hidden")
_BARE = "Two linear layers follow each other with no activation, so together they cannot bend."
Proposal = tuple[ast.AST, Edits, str]


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if case and not case.has_room(0.05):
        return
    for kind in (_wrong_axis, _applied_twice, _squashed_output, _bare_layers, _no_activation):
        for blamed, edits, seen in kind(loop):
            tried = "gdtui replayed your program with that mended."
            yield Change("model", blamed, edits, seen, tried, 0.15, is_forward=True)


def _wrong_axis(loop: Loop) -> Iterator[Proposal]:
    source = loop.source
    seen = (
        "This softmax is taken over the wrong axis, so the chances of one row do not add up to 1."
    )
    found = [
        each
        for each in calls(loop.statements, "sum")
        if _divides_array(loop, each) and "exp" in source.text(source.scope(each))
    ]
    if "softmax down the rows" in loop.execution.graph:
        found += calls(
            [*loop.statements, *loop.before], "softmax", "log_softmax", "Softmax", "LogSoftmax"
        )
    for call in found:
        given = [*(each.value for each in call.keywords if each.arg in ("axis", "dim")), *call.args]
        axis = next((each for each in given if source.text(each) in ("0", "1", "-1")), None)
        shape = loop.shape(call.args[0] if call.args else getattr(call.func, "value", None)) or ()
        rows = int(len(shape) == 2 and shape[1] > shape[0])  # A table has more rows than classes.
        if axis and (int(source.text(axis) != "0") == rows or last_name(call.func) != "sum"):
            yield call, source.replace({axis: str(1 - rows)}), seen
        elif not axis and len(shape) == 2 and min(shape) > 1:
            comma = ", " if call.args else ""
            text = f"{source.text(call)[:-1]}{comma}axis={1 - rows}, keepdims=True)"
            yield call, source.replace({call: text}), seen


def _divides_array(loop: Loop, call: ast.Call) -> bool:
    names = set(map(last_name, targets(loop.source.statement(call))))
    divisions = (e for e in (*loop.statements, *loop.expressions) if is_operation(e, ast.Div))
    divisors = (getattr(each, "right", None) or getattr(each, "value", None) for each in divisions)
    return any(call in ast.walk(each) or last_name(each) in names for each in divisors if each)


def _activations(loop: Loop) -> list[ast.Call]:
    found = (each for each in loop.sites if isinstance(each, ast.Call) and each.args)
    return [
        each for each in found if ACTIVATION.search(last_name(each.func)) or _squashes(loop, each)
    ]


def _squashes(loop: Loop, call: ast.Call) -> bool:
    """A function of the learner's own that takes any numbers to numbers from 0 to 1."""
    function, result = loop.source.functions.get(last_name(call.func)), loop.summary(call)
    is_bounded = (
        result and result.shape == loop.shape(call.args[0]) and 0 <= result.low <= result.high <= 1
    )
    return bool(function and is_bounded and "exp(" in loop.source.text(function))


def _unwrapped(loop: Loop, call: ast.Call) -> Edits:
    return loop.source.replace({call: loop.source.text(call.args[0])})


def _applied_twice(loop: Loop) -> Iterator[Proposal]:
    found = _activations(loop)
    for call in found:
        given = loop.summary(call.args[0])
        if given and any(e is not call and loop.summary(e) == given for e in found):
            seen = f"{last_name(call.func)} is given values that have already been squashed."
            yield call, _unwrapped(loop, call), seen


def _squashed_output(loop: Loop) -> Iterator[Proposal]:
    source, graph = loop.source, loop.execution.graph
    layers = [e for e in loop.built if ACTIVATION.search(last_name(e.func))]
    if "no logarithm" in graph:
        for call in (*_activations(loop)[-1:], *layers[-1:]):
            name = re.sub("^Softmax", "LogSoftmax", last_name(call.func)).replace(
                "softmax", "log_softmax"
            )
            seen = "This loss needs the logarithms of the chances, and it is given the chances."
            yield (
                call,
                source.replace(
                    {call.func: source.text(call.func).replace(last_name(call.func), name)}
                ),
                seen,
            )
    if "squashed scores" in graph:
        seen = "The scores are squashed here, and are then squashed again, so they cannot grow."
    elif any(each.startswith("ends in") for each in graph) or not graph:
        seen = "This function limits the output, so it cannot reach the targets."
    else:
        return
    if graph or loop.bounded_outputs(0) or loop.bounded_outputs(-1):
        outer = [
            e
            for e in _activations(loop)
            if source.scope(e) is not source.functions.get(last_name(e.func))
            if graph or loop.summary(e) in loop.bounded_outputs(-1 if "tanh" in last_name(e) else 0)
        ]
        for call in outer[:-3:-1]:
            yield call, _unwrapped(loop, call), seen
            for edits in _without_derivative(loop) if not graph else ():
                yield call, _unwrapped(loop, call) + edits, seen
        for layer in layers[-1:]:
            others = [e for e in getattr(source.parents[layer], "elts", ()) if e is not layer]
            identity = {layer: f"{module_of(layer)}Identity()"}
            yield layer, source.without_item(layer) if others else source.replace(identity), seen


def _without_derivative(loop: Loop) -> Iterator[Edits]:
    """A gradient that is written by hand has a factor for the function that limits the output."""
    source = loop.source
    products = [e for e in loop.sites if isinstance(e, ast.BinOp) and is_operation(e, ast.Mult)]
    for node in (e for e in products if loop.shape(e.left) == loop.shape(e.right) != ()):
        whole = next(
            e for e in (node, *source.ancestors(node)) if source.parents[e] not in products
        )
        for kept in (node.left, node.right):
            yield source.replace({whole: source.enclosed(kept)})
        return


def _bare_layers(loop: Loop) -> Iterator[Proposal]:
    """In a list of layers, PyTorch's or the learner's own."""
    source = loop.source
    linear = [each for each in loop.built if _LINEAR.search(last_name(each.func))]
    own = [
        e.name for e in source.files if isinstance(e, ast.ClassDef) and ACTIVATION.search(e.name)
    ]
    is_seen = "linear twice" in loop.execution.graph
    for stack in dict.fromkeys(source.parents[each] for each in linear):
        items = stack.args if isinstance(stack, ast.Call) else getattr(stack, "elts", [])
        bare = [first for first, second in pairwise(items) if first in linear and second in linear]
        for name in (("ReLU", "Tanh", "Sigmoid") if is_seen else own) if bare else ():
            layer = f"{source.text(bare[0].func).removesuffix(last_name(bare[0]))}{name}()"
            yield bare[0], source.replace({e: f"{source.text(e)}, {layer}" for e in bare}), _BARE


def _no_activation(loop: Loop) -> Iterator[Proposal]:
    if "linear twice" not in loop.execution.graph:
        return
    source = loop.source
    if texts := discarded(loop, loop.statements):
        yield next(iter(texts)), source.replace(texts), _BARE
    forward = [
        e
        for e in loop.statements
        if getattr(source.scope(e), "name", "") in ("forward", "__call__")
    ]
    layers = [
        e
        for e in loop.sites
        if isinstance(e, ast.Call)
        and any(e in expressions(s) for s in forward)
        and source.text(e).startswith("self.")
    ]
    layers = [e for e in layers if not ACTIVATION.search(last_name(e.func))]
    for call in layers[:-1][:3]:
        for name in ("relu", "tanh"):
            yield call, source.replace({call: f"{source.text(call)}.{name}()"}), _BARE
