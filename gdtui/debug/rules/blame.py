"""Chooses the line to show, once a rule has found a fault."""

import ast
from collections.abc import Callable, Iterable

from gdtui.debug.evidence.flow import called_name, reached
from gdtui.debug.evidence.observed import ProgramEvidence
from gdtui.debug.evidence.source import factors
from gdtui.debug.probe.records import Excerpt, Slot
from gdtui.debug.program import Place

_PRODUCTS = {"dot", "matmul", "multiply", "mm", "mv", "inner"}
_LARGE_FEATURE = 20


def update_line(evidence: ProgramEvidence, slots: Iterable[Slot] = ()) -> Place:
    return evidence.source.place(next((site for site, _ in slots), evidence.descent.sites[0]))


def is_arithmetic(evidence: ProgramEvidence, node: ast.AST) -> bool:
    is_library_call = isinstance(node, ast.Call) and not evidence.flow.copies(node)
    return isinstance(node, ast.BinOp | ast.UnaryOp) or is_library_call


def gradient_nodes(
    evidence: ProgramEvidence, site: int, root: ast.AST | None = None
) -> list[ast.AST]:
    """The arithmetic between the parameters and one step, nearest the step first."""
    flow, code = evidence.flow, evidence.codes.get(site)
    if code is None:
        return []
    places = {flow.variable(n) for c in evidence.codes.values() for n in flow.aliases(c.place)[:1]}
    updates = evidence.update_nodes - {code.step}

    def inputs(node: ast.AST) -> list[ast.AST]:
        return [] if flow.variable(node) in places or node in updates else flow.inputs(node)

    found = reached([root or code.step], inputs)
    return [
        node
        for node in found
        if (is_arithmetic(evidence, node) and evidence.depends(node))
        or (isinstance(flow.parents[node], ast.AugAssign) and evidence.in_loop(node))
    ]


def reading_line(evidence: ProgramEvidence, late: Slot, early: list[Slot]) -> Place:
    """Where the loop reads parameters that have just moved, for the slope of a later one."""
    flow, code = evidence.flow, evidence.codes.get(late[0])
    moved = {
        flow.variable(evidence.codes[site].place) for site, _ in early if site in evidence.codes
    }
    for node in evidence.feeding_step(late[0]):
        if code and flow.variable(node) in moved and flow.scope(node) is flow.scope(code.node):
            return flow.place(node)
    return update_line(evidence, [late])


def gradient_line(evidence: ProgramEvidence, wrong: set[Slot]) -> Place:
    """A line that feeds the wrong slopes, but neither the right ones nor the loss."""
    flow, checked = evidence.flow, dict.fromkeys([*evidence.measured_slots, *sorted(wrong)])
    roots = {slot: (slot[0], _own_part(evidence, slot)) for slot in checked}
    feeds = {root: gradient_nodes(evidence, *root) for root in roots.values()}
    bad = list(dict.fromkeys(root for slot, root in roots.items() if slot in wrong))
    right = {node for root, nodes in feeds.items() if root not in bad for node in nodes}
    forward = forward_pass(evidence)
    suspects = [node for root in bad for node in feeds[root]]
    # Each test narrows the suspects, unless it would leave none.
    everyone = list(suspects)
    tests: tuple[Callable[[ast.AST], bool], ...] = (
        lambda node: node not in right,
        lambda node: node not in forward,
        lambda node: not _only_carries(evidence, node),
        # Dividing by the number of rows, or multiplying by the rate, is seldom the mistake.
        lambda node: not _only_rescales(evidence, node),
        lambda node: all(node in feeds[root] for root in bad),
        lambda node: _is_in_helper(evidence, node, everyone),
    )
    for test in tests:
        suspects = [node for node in suspects if test(node)] or suspects
    return flow.place(suspects[0]) if suspects else update_line(evidence, wrong)


def _only_carries(evidence: ProgramEvidence, node: ast.AST) -> bool:
    """Whether it belongs to the optimiser, as the update of a velocity does."""
    flow = evidence.flow
    kept = (evidence.source.update(site) for site in evidence.descent.memories)
    sums = [code for code in kept if code and code.decays]
    names = {flow.variable(code.place) for code in sums}
    return any(flow.variable(each) in names for each in ast.walk(flow.statement(node)))


def forward_pass(evidence: ProgramEvidence) -> set[ast.AST]:
    """What reaches the loss without first changing a parameter."""
    flow, loss = evidence.flow, evidence.measured.loss
    node = loss and evidence.source.node(loss.site)
    ends = evidence.update_nodes
    return set(reached([node] if node else [], lambda each: set(flow.inputs(each)) - ends))


def _is_in_helper(evidence: ProgramEvidence, node: ast.AST, suspects: list[ast.AST]) -> bool:
    """Whether another suspect calls the function that holds it, such as an activation's slope."""
    flow = evidence.flow
    products = (each for each in suspects if isinstance(each, ast.BinOp))
    calls = (factor for each in products for factor, _ in factors(each))
    function = flow.scope(node)
    return any(function in flow.callees(call) for call in calls) and _is_one_line(function)


def _is_one_line(function: ast.AST) -> bool:
    body = getattr(function, "body", None)
    return not isinstance(body, list) or sum(not isinstance(each, ast.Expr) for each in body) <= 2


def _only_rescales(evidence: ProgramEvidence, node: ast.AST) -> bool:
    holder = evidence.flow.parents[node]
    if isinstance(holder, ast.AugAssign) and isinstance(holder.op, ast.Div):
        return True
    parts = [factor for factor, _ in factors(node)]
    varying = [part for part in parts if evidence.depends(part)]
    if len(varying) != 1 or evidence.flow.variable(varying[0]) is None:
        return False
    data = [
        part
        for part in parts
        if isinstance(part, ast.Subscript) or _is_data(evidence.source.operand(part))
    ]
    return set(data) <= set(varying)


def _is_data(seen: list[Excerpt]) -> bool:
    """An array, or a number that jumps about."""
    numbers = [each.values[0] for each in seen[:16]]
    is_steady = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    return any(each.shape for each in seen) or not is_steady


def _own_part(evidence: ProgramEvidence, slot: Slot) -> ast.AST | None:
    """Where one update serves several slots: the slope that goes under this one's index or key."""
    flow, code = evidence.flow, evidence.codes.get(slot[0])
    if code is None or (slot[0], 1) not in evidence.descent.shapes:
        return None
    own_key = evidence.keys.get(slot) if isinstance(code.place, ast.Subscript) else None
    label = own_key.strip("'") if own_key else str(slot[1])
    for node in gradient_nodes(evidence, slot[0]):
        holder = flow.parents[node]
        parts: list[ast.AST] = getattr(holder, "elts", [])
        key = parts.index(node) if parts else flow.key(node)
        if key is not None and str(key).endswith(label):
            return node
    return None


def sign_line(evidence: ProgramEvidence, wrong: set[Slot]) -> Place:
    """Of the signs on the way to the step, the one that differs from the usual convention."""
    flow = evidence.flow
    if wrong != set(evidence.descent.shapes):
        code = evidence.codes.get(min(wrong)[0])
        if code and len({each.adds for each in evidence.codes.values()}) > 1 and code.adds:
            return update_line(evidence, wrong)
        return gradient_line(evidence, wrong) if code else update_line(evidence, wrong)
    if evidence.uses_optimiser and evidence.run.backwards:
        called = evidence.source.node(evidence.run.backwards[0].site)
        nodes = [n for n in flow.slice(called) if is_arithmetic(evidence, n)] if called else []
        negations: list[ast.AST] = [node for node in nodes if isinstance(node, ast.UnaryOp)]
        return flow.place((negations or nodes[1:])[0]) if nodes[1:] else update_line(evidence)
    site = evidence.descent.sites[0]
    code, nodes = evidence.codes.get(site), gradient_nodes(evidence, site)
    negations = [n for n in nodes if any(isinstance(p, ast.UnaryOp) for p in _product_parts(n))]
    if code is None or (code.adds and not negations and not evidence.descent.memories):
        return update_line(evidence)
    reversed_errors = [
        node
        for node in nodes
        if isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Sub)
        and not evidence.depends(node.left)
        and not isinstance(node.left, ast.Constant)
    ]
    if code.adds and (reversed_errors or not evidence.descent.memories):
        return update_line(evidence)
    first = next(iter(reversed_errors + negations[:1]), None)
    return flow.place(first) if first else update_line(evidence)


def _product_parts(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.BinOp(op=ast.Mult() | ast.Div() | ast.MatMult()):
            return _product_parts(node.left) + _product_parts(node.right)
    return [node]


def made_before(evidence: ProgramEvidence, node: ast.AST) -> list[ast.AST]:
    """The expressions that gave `node` its value before the first update, the latest first."""
    source, first = evidence.source, evidence.descent.ticks[0]
    found = [each for each in evidence.flow.origins(node) if each not in evidence.update_nodes]
    timed = [(ran[0], each) for each in found if (ran := source.ran(each)) and ran[0] <= first]
    return [each for _, each in sorted(timed, key=lambda pair: -pair[0])]


def large_features(evidence: ProgramEvidence) -> list[ast.AST]:
    """Where data with large numbers, which the parameters multiply, was last made."""
    roots: list[ast.AST] = []
    for node in evidence.feeding:
        parts: list[ast.AST] = []
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult):
            parts = [node.left, node.right]
        elif isinstance(node, ast.Call) and called_name(node) in _PRODUCTS:
            parts = [*node.args, getattr(node.func, "value", node.func)]
        elif isinstance(node, ast.Call) and evidence.uses_optimiser and len(node.args) == 1:
            roots += node.args
        if any(map(evidence.depends, parts)):
            roots += [part for part in parts if not evidence.depends(part)]
    made = (stored_data(evidence, root, _is_large) for root in roots)
    return list(dict.fromkeys(filter(None, made)))


def _is_large(array: Excerpt) -> bool:
    return max(map(abs, array.values)) >= _LARGE_FEATURE


def stored_data(
    evidence: ProgramEvidence, node: ast.AST, wanted: Callable[[Excerpt], bool]
) -> ast.AST | None:
    """The nearest array that reaches `node` and was assigned outside the loop, if it is wanted."""
    flow, source = evidence.flow, evidence.source
    for each in flow.slice(node):
        array, statement = source.array(each), flow.statement(each)
        is_stored = isinstance(statement, ast.Assign) and each in (
            statement.value,
            *getattr(statement.value, "elts", ()),
        )
        if array and is_stored and not evidence.in_loop(each):
            return each if wanted(array) else None
    return None
