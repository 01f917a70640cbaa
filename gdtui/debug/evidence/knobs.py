"""Finds the number in the source that sets the size of the steps, by halving it in a replay."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gdtui.debug.evidence.descents import LoopDescent
from gdtui.debug.evidence.held import Read, Span, hold
from gdtui.debug.evidence.loops import RATE_WORD, Loop, WrittenUpdate, expressions
from gdtui.debug.evidence.source import Edits, Source, is_operation, last_name, number_in, targets
from gdtui.debug.evidence.version import Version

_MOST_TRIED = 8


@dataclass
class Knob:
    source: Source
    nodes: list[ast.expr]
    name: str  # as the learner wrote it, if it has one
    value: float | None

    @property
    def is_written(self) -> bool:
        """False if the rate comes from outside, so that a diff cannot set it."""
        if self.value is None:
            return bool(self.name)  # an array of rates
        parts = (part for node in self.nodes for part in ast.walk(node))
        return bool(self.value) and not any(isinstance(e, ast.Call | ast.Subscript) for e in parts)

    def times(self, factor: float) -> Edits:
        if number_in(self.nodes[0]) and self.value:
            return self.source.replace(
                dict.fromkeys(self.nodes, repr(float(f"{factor * self.value:.6g}")))
            )
        return self.source.replace(
            {e: f"{factor!r} * {self.source.enclosed(e)}" for e in self.nodes}
        )

    def rounded(self, factor: float) -> float:
        """A factor, at most a little smaller, that gives the rate one digit."""
        rate = abs(self.value or 1.0)
        power = 10.0 ** math.floor(math.log10(factor * rate) + 1e-6)
        return math.floor(factor * rate / power + 1e-4) * power / rate


def find_knob(descent: LoopDescent, updates: list[WrittenUpdate]) -> Knob | None:
    loop = descent.loop

    def read(version: Version) -> Read:
        with hold(version, descent.target) as held:
            point = {
                n: each + 0.01 * np.cos(np.arange(len(each))) for n, each in held.start.items()
            }
            for span in (Span(), Span(short=False)):
                (reading,) = held.read_at([point], span, None)
                if reading.steps.any():
                    break
        return reading

    whole = read(loop.version)
    named = {each.gauge for each in descent.losses if each.is_named}

    def is_rate(knob: Knob) -> bool:
        """A factor in the loss halves the steps too."""
        half = read(loop.edited(knob.times(0.5)))
        share = float(np.linalg.norm(half.steps) / np.linalg.norm(whole.steps))
        ratios = (
            half.gauges.get(gauge, 0) / (value or 1)
            for gauge, value in whole.gauges.items()
            if gauge in named
        )
        return 0.2 < share < 0.8 and not any(
            math.isclose(each, 0.5, rel_tol=1e-4) for each in ratios
        )

    knobs = list(_candidates(loop, updates))
    found = zip(knobs, loop.version.session.each(is_rate, knobs), strict=True)
    return next((knob for knob, is_found in found if is_found), None)


def _candidates(loop: Loop, updates: list[WrittenUpdate]) -> Iterator[Knob]:
    source = loop.source
    factors = [
        node for each in updates for node in ast.walk(each.step) if isinstance(node, ast.expr)
    ]
    seen = {
        summary.low: node
        for node in factors[::-1]
        if (summary := loop.summary(node)) and loop.is_scalar(node)
    }
    statements = [*reversed(loop.before), *loop.statements]
    scopes = dict.fromkeys(map(source.scope, statements))
    defaults = [node for e in scopes if isinstance(e, ast.FunctionDef) for node in e.args.defaults]
    nodes = [*(node for each in statements for node in expressions(each)), *defaults]
    literals = [
        e
        for e in nodes
        if number_in(e) and not is_operation(source.parents[e], ast.Add, ast.Sub, ast.Pow)
    ]

    def is_named(node: ast.AST) -> bool:
        return bool(RATE_WORD.search(_name(source, node)))

    def is_factor(node: ast.AST) -> bool:
        is_fraction = isinstance(getattr(node, "value", 0), float)
        return (number_in(node) in seen and (is_fraction or is_named(node))) or (
            is_fraction and node in factors
        )

    chosen = [node for node in literals if is_named(node) or is_factor(node)]
    chosen.sort(key=lambda node: (not is_factor(node), not is_named(node)))
    for node in chosen[:_MOST_TRIED]:
        value = number_in(node)
        twins = [each for each in literals if each in factors and number_in(each) == value]
        parent = source.parents[node]
        if not isinstance(parent, ast.List | ast.Tuple) or not isinstance(
            source.parents[parent], ast.For
        ):
            yield Knob(
                source,
                twins if node in twins else [node],
                _name(source, node) or last_name(seen.get(value or 0)),
                value,
            )
    for node in nodes:
        if (
            is_named(node)
            and not number_in(node)
            and (summary := loop.summary(node))
            and (loop.is_scalar(node) or loop.has_many_rates)
        ):
            yield Knob(source, [node], _name(source, node), None if summary.shape else summary.low)
    if updates:
        yield Knob(source, [each.step for each in updates], "", None)


def _name(source: Source, node: ast.AST) -> str:
    """Of the variable, argument, key or option that an expression is the value of."""
    parent = source.parents[node]
    if isinstance(parent, ast.keyword):
        call = source.parents[parent]
        options = [e.value for e in getattr(call, "args", []) if isinstance(e, ast.Constant)]
        return str(options[-1] if parent.arg == "default" and options else parent.arg or "")
    if isinstance(parent, ast.Dict) and node in parent.values:
        return str(getattr(parent.keys[parent.values.index(node)], "value", ""))
    if isinstance(parent, ast.arguments):
        return parent.args[parent.defaults.index(node) - len(parent.defaults)].arg  # type: ignore[arg-type]
    if isinstance(parent, ast.Call) and node in parent.args:
        function = source.functions.get(last_name(parent.func))
        names = [each.arg for each in function.args.args if each.arg != "self"] if function else []
        is_optimiser = "optim" in source.text(parent.func)
        return dict(zip(parent.args, names, strict=False)).get(node, "lr" if is_optimiser else "")
    if isinstance(parent, ast.Tuple):
        pairs = zip(parent.elts, targets(source.parents[parent]), strict=False)
        return next((last_name(target) for value, target in pairs if value is node), "")
    is_value = isinstance(parent, ast.Assign | ast.AnnAssign) and parent.value is node
    return last_name(targets(parent)[0]) if is_value else ""
