"""Finds the learning rate: the plain number that multiplies a step, and where it was written."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gdtui.debug.evidence.source import UpdateCode, factors, terms
from gdtui.debug.program import Place

if TYPE_CHECKING:
    from gdtui.debug.evidence.observed import ProgramEvidence

_DEEPEST = 4


@dataclass(frozen=True)
class Rate:
    name: str  # empty if it is written as a number
    value: float
    place: Place
    values: tuple[float, ...] = ()
    text: str = ""  # as the update writes it
    changed_at: Place | None = None  # where a schedule changes it

    @property
    def last(self) -> float | None:
        return self.values[-1] if self.values else None


def rate_at(evidence: "ProgramEvidence", site: int) -> Rate | None:
    node = evidence.source.node(site)
    if node is not None and evidence.run.sites[site].kind == "optimiser":
        rates = evidence.run.series.get(site, [])
        started = [value for tick, value in rates if tick <= evidence.descent.ticks[0]]
        return Rate("lr", started[-1], _written(evidence, node, started[-1])) if started else None
    code = evidence.codes.get(site)
    if code is None:
        return None
    level = [*terms(code.node)][1:] if isinstance(code.node, ast.BinOp) else [code.step]
    if isinstance(code.step, ast.Call) and code.step is code.node:
        level = [*code.step.args, *(keyword.value for keyword in code.step.keywords)]
    for _ in range(_DEEPEST):
        found = [rate for each in level for rate in _multipliers(evidence, each, code)]
        if found:
            return min(found, key=lambda each: (each[0], each[1].value))[1]
        level = [
            term
            for each in level
            for factor, below in factors(each)
            if not below
            for given in evidence.flow.copies(factor) or ([factor] if factor is not each else [])
            for term in terms(given)
        ]
    return None


def _multipliers(
    evidence: "ProgramEvidence", term: ast.AST, code: UpdateCode
) -> Iterator[tuple[tuple[bool, ...], Rate]]:
    """Each candidate, after a rank that puts named numbers first and data last."""
    source, flow = evidence.source, evidence.flow
    parts = [factor for factor, below in factors(term) if not below]
    carried = [source.update(site) for site in evidence.descent.memories]
    kept = {flow.variable(each.place) for each in (*carried, code) if each and each.decays}
    is_decay = any(flow.variable(part) in kept for part in parts) and term is not code.step
    if is_decay and any(term in ast.walk(each.node) for each in carried if each):
        return  # The β of βv is no rate.
    for part in parts:
        signed = flow.parents.get(part)
        seen = source.operand(signed if isinstance(signed, ast.UnaryOp) else part)
        literals = [n.value for n in flow.origins(part) if isinstance(n, ast.Constant)]
        if seen and not seen[0].shape:
            value = abs(seen[0].values[0])
        elif not seen and len(literals) == 1 and isinstance(literals[0], int | float):
            value = abs(literals[0])
        else:
            continue
        is_named = flow.variable(part) is not None
        if not (is_named or isinstance(part, ast.Constant)) or evidence.depends(part):
            continue
        if is_named or value not in (0.5, 1, 2) or len(parts) == 2:
            name = ast.unparse(part) if is_named else ""
            changes = np.diff([each.values[0] for each in seen[:8]])
            is_data = bool(len(changes) and changes.max() > 0 > changes.min())
            rank = (is_data, not is_named, is_named and value not in literals)
            values = tuple(abs(each.values[0]) for each in seen)
            changed = (n for n in flow.aliases(part)[1:] if evidence.in_loop(n))
            schedule = next((flow.place(n) for n in changed if _is_change(evidence, n)), None)
            place = _written(evidence, part, value)
            yield rank, Rate(name, value, place, values, ast.unparse(part), schedule)


def _is_change(evidence: "ProgramEvidence", node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) or isinstance(evidence.flow.parents[node], ast.AugAssign)


def _written(evidence: "ProgramEvidence", node: ast.AST, value: float) -> Place:
    """The line that has this number, or else the one that works it out."""
    flow = evidence.flow
    same = [
        each
        for each in (*flow.slice(node), *flow.parents)
        if isinstance(each, ast.Constant)
        and type(each.value) in (int, float)
        and math.isclose(each.value, value, rel_tol=1e-6)  # type: ignore[arg-type]
    ]
    # A default counts only if no caller gives the same number.
    near = set(flow.slice(node))
    same.sort(key=lambda each: (each not in near, isinstance(flow.parents[each], ast.arguments)))
    receivers = [
        each.func.value
        for each in ast.walk(node)
        if isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute)
    ]
    made = [
        each
        for each in flow.origins(receivers[0] if receivers else node)
        if hasattr(each, "lineno")
    ]
    return flow.place(next(iter(same + made), node))
