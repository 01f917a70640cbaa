"""One execution of a loop: the statements that ran in it and before it, and what they gave."""

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from gdtui.debug.evidence.source import (
    FUNCTIONS,
    PLACES,
    Edits,
    Source,
    is_operation,
    last_name,
    names_in,
    names_read,
    number_in,
    span,
    targets,
)
from gdtui.debug.evidence.version import Version
from gdtui.debug.probe.records import Ending, Execution, Site, ValueSummary

RATE_WORD = re.compile(r"rate|alpha|step_?size|learn|(?<![a-z])(lr|eta|step|gamma)(?![a-z])", re.I)
_BOUNDING = re.compile(r"sign$|clip|clamp|proj|m(ax|in)(imum)?$|where")
_ADAPTING = re.compile(rf"{_BOUNDING.pattern}|sqrt|norm|^step$|apply_updates")
_STEP_METHODS = ("step", "sub_", "add_", "apply_updates", "addcdiv_")


class WrittenUpdate(NamedTuple):
    """An expression of the form `place ± step`, or such an augmented assignment."""

    node: ast.BinOp | ast.AugAssign
    place: ast.expr
    step: ast.expr


def as_update(node: ast.AST) -> WrittenUpdate | None:
    if not is_operation(node, ast.Add, ast.Sub):
        return None
    if isinstance(node, ast.AugAssign):
        return WrittenUpdate(node, node.target, node.value)
    if isinstance(node, ast.BinOp) and isinstance(node.left, PLACES):
        return WrittenUpdate(node, node.left, node.right)
    return None


def is_product(node: ast.AST) -> bool:
    return any(is_operation(each, ast.Mult, ast.Div) for each in ast.walk(node))


def expressions(statement: ast.stmt) -> Iterator[ast.expr]:
    """Those of the statement itself, and not of the statements that it holds."""
    for child in ast.iter_child_nodes(statement):
        if isinstance(child, ast.expr):
            yield from (each for each in ast.walk(child) if isinstance(each, ast.expr))


def calls(statements: list[ast.stmt], *names: str) -> list[ast.Call]:
    """The calls of functions or methods with these names."""
    found = (node for statement in statements for node in expressions(statement))
    return [node for node in found if isinstance(node, ast.Call) and last_name(node.func) in names]


@dataclass(eq=False)
class Loop:
    version: Version
    execution: Execution

    @property
    def source(self) -> Source:
        return self.version.source

    @property
    def position(self) -> int:
        return self.execution.name.position

    @cached_property
    def node(self) -> ast.For | ast.While:
        node: ast.For | ast.While = self.version.node(self.execution.name.site)
        return node

    @cached_property
    def children(self) -> list["Loop"]:
        executions = self.version.survey.executions
        return [Loop(self.version, each) for each in executions if each.parent is self.execution]

    @cached_property
    def parent(self) -> "Loop | None":
        return Loop(self.version, self.execution.parent) if self.execution.parent else None

    def edited(self, edits: Edits) -> Version:
        """Edits to what the loop itself runs need not take effect in earlier statements."""
        functions = {self.source.scope(each) for each in self.statements}
        spans = [(self.source.files[e], span(e)) for e in functions if isinstance(e, FUNCTIONS)]
        is_inside = all(
            any(edit.file == file and at[0] < edit.first <= at[2] + 1 for file, at in spans)
            for edit in edits
        )
        return self.version.edited(edits, self.position if is_inside else 0)

    @cached_property
    def expressions(self) -> list[ast.expr]:
        return [node for statement in self.statements for node in expressions(statement)]

    @cached_property
    def called(self) -> set[str]:
        return {last_name(each.func) for each in self.expressions if isinstance(each, ast.Call)}

    @cached_property
    def moving(self) -> set[str]:
        """The last words of the names of the variables that change."""
        return {last_word(each.name) for each in self.execution.variables if each.changes}

    @property
    def may_end_early(self) -> bool:
        exits = (e for e in self.statements if isinstance(e, ast.Break | ast.Return))
        has_exit = any(self.source.loops_around(each)[:1] == [self.node] for each in exits)
        return has_exit or isinstance(self.node, ast.While)

    @property
    def fills_table(self) -> bool:
        """Whether each pass writes another part of an array, and does nothing else."""
        counters = names_in(getattr(self.node, "target", ast.Pass()))
        changed = [t for e in self.statements for t in targets(e) if last_name(t) in self.moving]
        return bool(changed) and all(counters & names_in(each) for each in changed)

    @cached_property
    def work_tables(self) -> set[str]:
        """The data frames in which it fills a named column, such as one of predictions."""
        items = (t for e in self.statements for t in targets(e) if isinstance(t, ast.Subscript))
        owners = (e.value for e in items if last_name(e) != last_name(e.value))
        return {
            self.source.text(each)
            for each in owners
            if (summary := self.summary_of_place(each)) and summary.kind == "frame"
        }

    def was_running(self, ending: Ending) -> bool:
        file, (first, _, last, _) = self.source.files[self.node], span(self.node)
        is_inside = any(each == file and first <= line <= last for each, line in ending.stack)
        return is_inside and self.position >= self.version.statement_at(ending.position)

    @cached_property
    def sites(self) -> dict[ast.AST, Site]:
        """Of the expressions that ran in it, in the order in which they first gave a value."""
        ran = (site for site in self.execution.ran if site.role in ("value", "part"))
        return {self.version.node(site): site for site in ran}

    def _statements(self, sites: list[Site]) -> list[ast.stmt]:
        nodes = (self.version.node(site) for site in sites if site.role in ("value", "exit"))
        return list(dict.fromkeys(map(self.source.statement, nodes)))

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """In the order in which they first began."""
        return self._statements(list(self.execution.ran))

    @cached_property
    def before(self) -> list[ast.stmt]:
        """The statements that first ran before it, in that order."""
        ran, began = self.version.survey.ran, (self.position, self.execution.entered)
        earlier = [site for site in ran if ran[site][::-1] < began]
        return self._statements(sorted(earlier, key=lambda site: ran[site][::-1]))

    @cached_property
    def assigned_before(self) -> list[ast.Assign]:
        """Without those that are still waiting for the loop's own function to return."""
        own = getattr(self.source.scope(self.node), "name", "")
        return [e for e in self.before if isinstance(e, ast.Assign) and not calls([e], own or "?")]

    @cached_property
    def after(self) -> list[ast.stmt]:
        ran, ended = self.version.survey.ran, (self.position, self.execution.left or math.inf)
        later = [site for site in ran if ran[site][::-1] > ended]
        return self._statements(sorted(later, key=lambda site: ran[site][::-1]))

    @cached_property
    def _summaries(self) -> dict[ast.AST, ValueSummary]:
        chain: list[dict[Site, ValueSummary]] = []
        execution: Execution | None = self.execution
        while execution:
            chain, execution = [execution.summaries, *chain], execution.parent
        known = (
            each for found in (self.version.survey.summaries, *chain) for each in found.items()
        )
        return {self.version.node(site): summary for site, summary in known}

    def summary(self, node: ast.AST | None) -> ValueSummary | None:
        return self._summaries.get(node) if node else None

    def shape(self, node: ast.AST | None) -> tuple[int, ...] | None:
        summary = self.summary(node)
        return summary.shape if summary else None

    def is_scalar(self, node: ast.AST | None) -> bool:
        summary = self.summary(node)
        return summary is not None and math.prod(summary.shape) == 1 and summary.kind != "list"

    def known(self, scope: ast.AST) -> dict[str, ValueSummary]:
        """What the variables, fields and items of a function or a module held, by their text."""
        return self._known.get(scope, {})

    @cached_property
    def _known(self) -> dict[ast.AST, dict[str, ValueSummary]]:
        found: dict[ast.AST, dict[str, ValueSummary]] = {}
        for statement in (*self.before, *self.statements):
            known = found.setdefault(self.source.scope(statement), {})
            pairs = [(node, node) for node in expressions(statement) if isinstance(node, PLACES)]
            if isinstance(statement, ast.Assign) and len(targets(statement)) == 1:
                pairs.append((statement.targets[0], statement.value))  # type: ignore[arg-type]
            for place, value in pairs:
                if summary := self.summary(value):
                    known[self.source.text(place)] = summary
        return found

    def summary_of_place(self, node: ast.AST) -> ValueSummary | None:
        """Also for a place that is only assigned to here."""
        return self.summary(node) or self.known(self.source.scope(node)).get(self.source.text(node))

    @cached_property
    def updates(self) -> list[WrittenUpdate]:
        """What looks like a step: a value changed by a product, or one named like a variable."""
        found = []
        for statement in self.statements:
            value = getattr(statement, "value", None)
            for node in (statement, *getattr(value, "elts", [getattr(value, "elt", value)])):
                update = as_update(node) if node else None
                if update and (is_product(update.step) or last_name(update.place) in self.moving):
                    found.append(update)
        return found

    @property
    def has_many_rates(self) -> bool:
        factors = (e for each in self.updates for e in ast.walk(each.step) if isinstance(e, PLACES))
        rates = (e for e in factors if re.search(r"rate|^(lr|eta|alpha)s?$", last_name(e)))
        return any(self.summary(each) and not self.is_scalar(each) for each in rates)

    @property
    def may_adapt(self) -> bool:
        """Whether anything in it could give each step the same size, as Adam and clipping do."""
        powers = [getattr(e, "right", e) for e in self.expressions if is_operation(e, ast.Pow)]
        powers += [e for call in calls(self.statements, "pow", "power") for e in call.args]
        has_root = any(number_in(e) == 0.5 or is_operation(e, ast.Div, ast.USub) for e in powers)
        return has_root or any(map(_ADAPTING.search, self.called))

    @cached_property
    def may_decay(self) -> bool:
        """Whether a parameter is multiplied by a single number, as it is in a penalty."""
        updated = {last_name(each.place) for each in self.updates}
        for each in self.statements:  # A penalty may use a copy that has no intercept.
            value = getattr(each, "value", None) or each
            arrays = (e for e in ast.walk(value) if isinstance(e, PLACES) and self.shape(e))
            if (read := set(map(last_name, arrays))) and read <= updated:
                updated |= set(map(last_name, targets(each)))
        products = (e for e in self.expressions if isinstance(e, ast.BinOp) and is_product(e))
        pairs = [pair for each in products for pair in permutations((each.left, each.right))]
        in_place = (e for e in self.statements if isinstance(e, ast.AugAssign))
        pairs += [(e.target, e.value) for e in in_place if is_operation(e, ast.Mult, ast.Div)]
        is_written = any(last_name(a) in updated and self.shape(b) in ((), None) for a, b in pairs)
        return is_written or not updated or self.may_project

    @property
    def may_project(self) -> bool:
        """Whether anything in it could keep a parameter within bounds."""
        return bool(self.projections) or any(map(_BOUNDING.search, self.called))

    @cached_property
    def projections(self) -> list[ast.stmt]:
        """The statements that only put a parameter back within bounds after its step."""
        updated = {last_name(each.place) for each in self.updates}
        stepping = {self.source.statement(each.node) for each in self.updates}

        def is_bounding(node: ast.AST) -> bool:
            if isinstance(node, ast.Call):
                return (
                    bool(_BOUNDING.search(last_name(node.func))) or last_name(node.func) == "norm"
                )
            return isinstance(node, ast.Compare) and bool(names_in(node) & updated)

        return [
            each
            for each in self.statements
            if each not in stepping and updated.intersection(map(last_name, targets(each)))
            if any(
                map(
                    is_bounding, (*ast.walk(each), getattr(self.source.parents[each], "test", each))
                )
            )
        ]

    @cached_property
    def built(self) -> list[ast.Call]:
        """The calls before it that look as if they build an object, such as a layer."""
        found = (node for statement in self.before for node in expressions(statement))
        return sorted(
            (e for e in found if isinstance(e, ast.Call) and last_name(e.func)[:1].isupper()),
            key=span,
        )

    @property
    def has_nan(self) -> bool:
        found = filter(None, map(self.summary, self.sites))
        return any(each.has_nan or math.isinf(each.high - each.low) for each in found)

    def bounded_outputs(self, least: float) -> list[ValueSummary]:
        """The values from `least` to 1 that are compared with values outside that range."""
        found = []
        for node in self.sites:
            if isinstance(node, ast.BinOp) and is_operation(node, ast.Sub):
                sides = [e for e in map(self.summary, (node.left, node.right)) if e and e.shape]
                within = [each for each in sides if each.low >= least and each.high <= 1]
                if len(sides) == 2 and len(within) == 1 and sides[0].shape == sides[1].shape:
                    found += within
        return found

    def called_by(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statements that have run in the functions that a statement calls."""
        names = {last_name(e.func) for e in expressions(statement) if isinstance(e, ast.Call)}
        ran = (*self.before, *self.statements, *self.after)
        return [e for e in dict.fromkeys(ran) if getattr(self.source.scope(e), "name", "") in names]

    @property
    def goes_through_parameters(self) -> bool:
        """Whether each pass moves another entry, so that all of them together are one step."""
        target = getattr(self.node, "target", None)
        is_numbered = (
            last_name(getattr(getattr(self.node, "iter", None), "func", None)) == "enumerate"
        )
        counter = getattr(
            getattr(target, "elts", [target])[0] if is_numbered else target, "id", None
        )
        own = [e for e in self.updates if self.source.loops_around(e.node)[:1] == [self.node]]
        given = names_in(getattr(self.node, "target", ast.Pass()))
        if any(given & names_in(e.place) and not isinstance(e.place, ast.Subscript) for e in own):
            return True  # as in `for parameter in parameters`
        stepping = (getattr(self.source.scope(each.node), "name", "") for each in self.updates)
        owners = (getattr(each.func, "value", None) for each in calls(self.node.body, *stepping))
        if given & set(map(last_name, owners)):
            return True  # as in `for layer in layers: layer.backward(error)`
        items = [e.place for e in own if isinstance(e.place, ast.Subscript)]
        items = [each for each in items if counter in names_read(each)]
        is_scalar = all(self.shape(each.step) in ((), (1,), (1, 1)) for each in self.updates)
        # A row of a table is moved by a step of its own, but an array in a list is not.
        return any(is_scalar or not self.summary_of_place(each.value) for each in items)

    @property
    def may_step(self) -> bool:
        nodes = (*self.statements, *self.expressions)
        has_sum = any(is_operation(node, ast.Add, ast.Sub) for node in nodes)
        return has_sum or bool(calls(self.statements, "subtract", "backward", *_STEP_METHODS))


def last_word(name: str) -> str:
    """Of a variable's name, as `last_name` gives it for a node."""
    try:
        return last_name(ast.parse(name.replace("…", "0"), mode="eval").body)
    except SyntaxError:
        return name
