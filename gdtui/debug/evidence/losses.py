"""The numbers in a loop that may be its loss. The likeliest is the one that is reported."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from gdtui.debug.evidence.loops import Loop, calls, expressions, is_product
from gdtui.debug.evidence.source import (
    FUNCTIONS,
    LOOPS,
    is_operation,
    last_name,
    names_in,
    names_read,
    span,
    targets,
)
from gdtui.debug.probe.gauges import MEASURES
from gdtui.debug.probe.records import Gauge, Site

LOSS_WORD = re.compile(
    r"loss|cost|err|mse|mae|nll|objective|entropy|criterion|损失|误差"
    r"|(?<![a-z\[])(?<!, )(j|sse|rss)(?![a-z\]])",
    re.I,
)
_DERIVATIVE = re.compile(r"deriv|prime|grad|_d$|^d_", re.I)
_HELD_OUT = re.compile(r"(?<![a-z])(val(?!ue)|test|dev(?![a-z]))", re.I)
_REPORTING = re.compile(r"print|append|log$|info|debug|write|add_scalar|plot|format|^set_|display")
_PLACEHOLDER = re.compile(r"%[-+ .\d]*[a-z]|\{[^{}]*\}")
_MOST_NUMBERS, _MOST_DIFFERENCES, _MOST_LATER = 14, 10, 3


@dataclass(frozen=True)
class Candidate:
    gauge: Gauge
    node: ast.AST
    is_reported: bool = False
    is_named: bool = False  # like a loss
    is_held_out: bool = False
    is_after: bool = False  # the loop
    name: str = ""  # of the variable that it is given to

    @property
    def is_implied(self) -> bool:
        return self.gauge.measure in MEASURES

    @property
    def is_sure(self) -> bool:
        """Whether it is known to be a loss, and so is meant to fall."""
        return self.is_named or self.is_implied

    @property
    def is_unusual(self) -> bool:
        return self.gauge.measure in ("absolute", "left hinge") or not self.is_sure

    @property
    def rank(self) -> tuple[bool, ...]:
        """The lowest is the likeliest."""
        return self.is_held_out, not self.is_named, not self.is_reported, self.is_after


def candidates(loop: Loop) -> list[Candidate]:
    reported = {
        last_name(node)
        for statement in (*loop.statements, *loop.after)
        for argument in _reported(loop, statement)
        for node in ast.walk(argument)
    }
    inside = sorted(_numbers(loop, loop.statements, reported, False), key=lambda each: each.rank)
    later = sorted(_numbers(loop, loop.after[:60], reported, True), key=lambda each: each.rank)
    return [*inside[:_MOST_NUMBERS], *_differences(loop), *later[:_MOST_LATER], *_functions(loop)]


def _is_signed_error(node: ast.AST, name: str) -> bool:
    """A difference or a product of slopes is often called an error too."""
    called = [last_name(e.func) for e in ast.walk(node) if isinstance(e, ast.Call)]
    is_plain = not called and not any(is_operation(e, ast.Pow) for e in ast.walk(node))
    is_plain |= any(map(_DERIVATIVE.search, called))
    return "err" in name.lower() and is_plain and is_operation(node, ast.Sub, ast.Mult, ast.USub)


def _reported(loop: Loop, statement: ast.stmt) -> Iterator[ast.expr]:
    """The whole numbers that a statement prints, collects or plots."""
    roots = [
        part
        for node in expressions(statement)
        if isinstance(node, ast.Call) and _REPORTING.search(last_name(node.func))
        if not loop.summary(node)  # np.log and np.append give a number or an array.
        for part in (*node.args, *(keyword.value for keyword in node.keywords))
    ]
    value = getattr(statement, "value", None)
    counters = names_in(getattr(loop.node, "target", loop.node))
    indices = (each.slice for each in targets(statement) if isinstance(each, ast.Subscript))
    is_stored = any(counters & names_in(each) for each in indices)
    is_stored &= statement not in (loop.source.statement(each.node) for each in loop.updates)
    is_added = isinstance(statement, ast.AugAssign) and isinstance(value, ast.List)
    if isinstance(value, ast.JoinedStr) or is_added or (is_stored and loop.is_scalar(value)):
        roots.append(value)  # type: ignore[arg-type]
    while roots:
        node = roots.pop(0)
        if loop.is_scalar(node) and last_name(node) not in ("round", "around", "int"):
            yield node
        elif not loop.summary(node) or loop.is_scalar(node):
            roots += [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]


def _numbers(
    loop: Loop, statements: list[ast.stmt], reported: set[str], is_after: bool
) -> Iterator[Candidate]:
    source, survey = loop.source, loop.version.survey
    sites = {loop.version.node(s): s for s in survey.ran if s.role in ("value", "part")}
    for statement in statements:
        shown = list(_reported(loop, statement))
        names = [last_name(each) for each in targets(statement)]
        if isinstance(statement, ast.Return):
            names = [getattr(source.scope(statement), "name", "")]
        found = {node: (source.text(node) + " " + "".join(names), True) for node in shown}
        value = getattr(statement, "value", None)
        if value and len(names) == 1 and LOSS_WORD.search(names[0]):
            is_whole = names[0] in reported and not isinstance(statement, ast.AugAssign)
            if is_whole or not _is_signed_error(value, names[0]):
                found.setdefault(value, (names[0], is_whole))
        if isinstance(value, ast.Call) and last_name(value.func) == "backward":
            found.setdefault(getattr(value.func, "value", value), ("loss", False))
        for node, (words, is_reported) in found.items():
            summary = loop.summary(node)
            # A first loss may be a whole number, but a count of errors is no loss.
            is_count = summary and summary.is_integer and not re.search("loss|cost", words)
            if node in sites and loop.is_scalar(node) and not is_count:
                label = _label(loop, statement, node) if node in shown else ""
                is_named = bool(LOSS_WORD.search(f"{words} {label}"))
                told = re.sub(r"_val\b", "", f"{words} {label}")  # loss_val is often a "value".
                is_held_out = bool(_HELD_OUT.search(told)) or _is_held_out(loop, node)
                yield Candidate(
                    Gauge(sites[node]),
                    node,
                    is_reported,
                    is_named,
                    is_held_out,
                    is_after,
                    "".join(names),
                )


def _is_held_out(loop: Loop, node: ast.AST) -> bool:
    """Whether it is computed from an array that is named for validation or for a test."""
    source, statement = loop.source, loop.source.statement(node)
    parts = list(ast.walk(node))
    names = names_in(node) - loop.moving
    for earlier in reversed(loop.statements):
        made = names & set(map(last_name, targets(earlier)))
        is_near = source.scope(earlier) is source.scope(node) and earlier.lineno < statement.lineno
        if made and is_near and isinstance(earlier, ast.Assign):
            names = (names - made) | (names_in(earlier.value) - loop.moving)
            parts += ast.walk(earlier.value)
    arrays = (each for each in parts if loop.shape(each) and not loop.is_scalar(each))
    return any(_HELD_OUT.search(last_name(each)) for each in arrays)


def _label(loop: Loop, statement: ast.stmt, node: ast.AST) -> str:
    """The text that is printed just before a number, or the name of the list that it joins."""
    texts = [
        each
        for each in expressions(statement)
        if isinstance(each, ast.Constant) and isinstance(each.value, str)
        if not isinstance(loop.source.parents.get(loop.source.parents[each]), ast.FormattedValue)
    ]
    holder = next((e for e in loop.source.ancestors(node) if isinstance(e, ast.JoinedStr)), None)
    if holder:  # Before Python 3.12, the parts of an f-string have no positions of their own.
        at = next(n for n, part in enumerate(holder.values) if node in ast.walk(part))
        return str(getattr(holder.values[at - 1], "value", "")) if at else ""
    earlier = sorted((each for each in texts if span(each) < span(node)), key=span)
    receiver = getattr(getattr(getattr(statement, "value", None), "func", None), "value", None)
    if not earlier:
        return last_name(receiver)
    # The text of a format is split among its values.
    pieces = _PLACEHOLDER.split(str(earlier[-1].value))
    parts = (
        each.args if isinstance(each, ast.Call) else getattr(each, "elts", [])
        for each in loop.source.ancestors(node)
    )
    given = next((each for each in parts if len(each) == len(pieces) - 1 > 1), [])
    labels = (text for text, part in zip(pieces, given, strict=False) if node in ast.walk(part))
    return next(labels, "".join(pieces))


def _differences(loop: Loop) -> Iterator[Candidate]:
    """A prediction minus its target implies a loss. Which differences those are is measured."""
    statements = {statement: order for order, statement in enumerate(loop.statements)}
    found: list[tuple[int, Site, ast.AST]] = []
    for site in loop.version.survey.spans:
        node = loop.version.node(site) if site.role == "difference" else None
        statement = loop.source.statement(node) if node else None
        if isinstance(node, ast.Compare) and statement in statements:
            found.append((statements[statement], site, node))
        elif node and statement in statements:
            minuend = getattr(node, "left", None) or getattr(node, "target", node)
            subtrahend = getattr(node, "right", None) or getattr(node, "value", node)
            renewed = set(map(last_name, targets(statement))) | {last_name(minuend)}
            is_step = (is_product(subtrahend) or _is_velocity(loop, subtrahend)) and (
                isinstance(node, ast.AugAssign)
                or loop.source.text(minuend) in map(loop.source.text, targets(statement))
                or bool(renewed & loop.moving & names_read(minuend))
            )
            parent = loop.source.parents[node]
            is_part = is_operation(parent, ast.Sub) and getattr(parent, "left", None) is node
            is_other = any(
                isinstance(e, ast.Constant) or _is_penalty(loop, e) for e in (minuend, subtrahend)
            )
            if not (is_step or is_part or is_other):
                found.append((statements[statement], site, node))
    for _, site, node in sorted(found, key=lambda each: each[0])[:_MOST_DIFFERENCES]:
        is_held_out = _is_held_out(loop, node)
        for measure in MEASURES:
            if measure in ("left", "right") or isinstance(node, ast.Compare) == (
                "hinge" in measure
            ):
                yield Candidate(Gauge(site, measure), node, is_held_out=is_held_out)


def _is_velocity(loop: Loop, node: ast.AST) -> bool:
    """A variable that is worked out from its own last value, with a product."""
    name = last_name(node) if isinstance(node, ast.Name | ast.Attribute) else "?"
    made = (e for e in loop.statements if name in map(last_name, targets(e)))
    return any(
        is_product(each) and name in names_read(getattr(each, "value", each)) for each in made
    )


def _is_penalty(loop: Loop, node: ast.AST) -> bool:
    """A multiple of an array of parameters."""
    factors = [node.left, node.right] if isinstance(node, ast.BinOp) else []
    arrays = [each for each in factors if not loop.is_scalar(each) and loop.summary(each)]
    updated = {loop.source.text(each.place) for each in loop.updates}
    return len(arrays) == 1 and loop.source.text(arrays[0]) in updated


def _functions(loop: Loop) -> Iterator[Candidate]:
    """A formula that is minimised is often defined, and called only to draw it."""
    for node in loop.source.trees[loop.execution.name.site.file].body:
        if isinstance(node, ast.FunctionDef) and 1 <= len(node.args.args) <= 3:
            inner = list(ast.walk(node))
            is_formula = any(is_operation(each, ast.Pow, ast.Mult) for each in inner)
            given = (e for call in calls(loop.statements, node.name) for e in call.args)
            is_formula &= all(names_read(each) & loop.moving for each in given)
            if is_formula and not any(isinstance(e, (*LOOPS, *FUNCTIONS)) for e in inner[1:]):
                gauge = Gauge(Site("", node.lineno, "function", 0), "called", node.name)
                yield Candidate(gauge, node, is_named=bool(LOSS_WORD.search(node.name)))
