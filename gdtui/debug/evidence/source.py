"""Joins the record of a run to the program's source: what ran when, and what each update reads."""

import ast
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from gdtui.debug.evidence.flow import Flow, called_name, reached
from gdtui.debug.probe.records import Excerpt, Recording
from gdtui.debug.probe.rewrite import moved_place
from gdtui.debug.program import LearnerProgram, Place


@dataclass(frozen=True)
class UpdateCode:
    """The parts of `place ± step`."""

    node: ast.AST
    place: ast.expr
    step: ast.expr
    adds: bool
    decays: bool = False  # it has the form `c * place ± step`


class Source:
    def __init__(self, program: LearnerProgram, run: Recording) -> None:
        self.program, self.run = program, run
        self.files = list(dict.fromkeys([program.file, *(s.file for s in run.sites if s.span[2])]))
        self.flow = Flow({file: program.source(file) for file in self.files})

    def node(self, site: int) -> ast.AST | None:
        return self.flow.node(self.run.sites[site])

    def place(self, site: int) -> Place:
        return Place(self.run.sites[site].file, self.run.sites[site].line)

    def words(self, site: int) -> str:
        return self.program.words(self.place(site))

    @cached_property
    def _sites(self) -> dict[tuple[ast.AST | None, str], int]:
        sites = enumerate(self.run.sites)
        return {(self.node(n), site.kind): n for n, site in sites if site.span[2]}

    def site(self, node: ast.AST, *kinds: str) -> int | None:
        return next(
            (self._sites[node, kind] for kind in kinds if (node, kind) in self._sites), None
        )

    def ran(self, node: ast.AST) -> tuple[int, int] | None:
        """The first and last ticks of the statement that holds `node`, if it is a simple one."""
        site = self.site(self.flow.statement(node), "statement")
        return None if site is None else self.run.ran.get(site)

    def array(self, node: ast.AST) -> Excerpt | None:
        site = self.site(node, "value")
        return None if site is None else self.run.arrays.get(site)

    def operand(self, node: ast.AST) -> list[Excerpt]:
        """The values that `node` had as one side of +, -, * or /."""
        parent = self.flow.parents.get(node)
        site = self.site(parent, "*", "/", "+", "-") if parent else None
        if site is None or not isinstance(parent, ast.BinOp):
            return []
        return [pair[node is parent.right] for pair in self.run.operands.get(site, [])]

    def update(self, site: int) -> UpdateCode | None:
        match node := self.node(site):
            case ast.AugAssign(target=place, op=op, value=step):
                return UpdateCode(node, place, step, isinstance(op, ast.Add))
            case ast.BinOp(op=op, right=step) if moved := moved_place(node, self._target(node)):
                decays = moved_place(node, None) is None
                return UpdateCode(node, moved, step, isinstance(op, ast.Add), decays)
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=[first, *rest]):
                if name.endswith("_"):
                    return UpdateCode(node, owner, node, name.startswith("add"))
                return UpdateCode(node, first, rest[0], name == "add")
        return None

    def _target(self, node: ast.expr) -> ast.expr | None:
        statement = self.flow.statement(node)
        if not isinstance(statement, ast.Assign):
            return None
        target, value = statement.targets[0], statement.value
        pairs = zip(
            getattr(value, "elts", [value]), getattr(target, "elts", [target]), strict=False
        )
        return next((each for part, each in pairs if part is node), None)

    def reads(
        self, node: ast.AST, update: UpdateCode, avoiding: Set[ast.AST] = frozenset()
    ) -> bool:
        """Whether `node` may depend on the value that `update` moves."""
        flow = self.flow
        own = {flow.variable(each) for each in flow.aliases(update.place)} - {None}
        own -= {flow.variable(each) for each in flow.aliases(update.step)[1:]}
        own.add(flow.variable(update.place))
        nodes = (
            reached([node], lambda n: set(flow.inputs(n)) - avoiding)
            if avoiding
            else flow.slice(node)
        )
        stored = (each for each in nodes if isinstance(each, ast.Subscript))
        return any(each is update.node or flow.variable(each) in own for each in nodes) or any(
            update.step in flow.inputs(each) for each in stored
        )


def factors(node: ast.AST, below: bool = False) -> Iterator[tuple[ast.AST, bool]]:
    """The factors of a product, each with whether it divides."""
    match node:
        case ast.BinOp(op=ast.Mult() | ast.MatMult() | ast.Div() | ast.FloorDiv() as op):
            yield from factors(node.left, below)
            yield from factors(node.right, below != isinstance(op, ast.Div | ast.FloorDiv))
        case ast.UnaryOp(operand=inner):
            yield from factors(inner, below)
        case ast.BinOp(op=ast.Add() | ast.Pow()) if below:
            yield from factors(node.left, below)
            yield from factors(node.right, below)
        case ast.Call(args=[inner]) if below and called_name(node) == "sqrt":
            yield from factors(inner, below)
        case _:
            yield node, below


def terms(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        yield from terms(node.left)
        yield from terms(node.right)
    else:
        yield node
