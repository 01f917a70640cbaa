"""Rewrites statements so that they report to a watcher, `_gd`, and compute the same values.

Only replays run rewritten code.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from .records import Site

if TYPE_CHECKING:
    from .watcher import Watcher

# The field of each statement that holds its expression.
_VALUES = {
    ast.Assign: "value", ast.AugAssign: "value", ast.AnnAssign: "value", ast.Return: "value",
    ast.Expr: "value", ast.If: "test", ast.While: "test", ast.For: "iter",
}  # fmt: skip
_PARTS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare)
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def _hook(name: str, *arguments: Any) -> ast.Call:
    function = ast.Attribute(ast.Name("_gd", ast.Load()), name, ast.Load())
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(function, given, [])


def _is_open(gate: int) -> ast.expr:
    return ast.Subscript(ast.Name("_gd_open", ast.Load()), ast.Constant(gate), ast.Load())


def _copy(node: Any) -> Any:
    """Several times as quick as copy.deepcopy."""
    if isinstance(node, list):
        return [*map(_copy, node)]
    if not isinstance(node, ast.AST) or not node._fields:
        return node
    new = type(node)(*(_copy(getattr(node, name, None)) for name in node._fields))
    return ast.copy_location(new, node)


def _sides(node: ast.AST) -> list[ast.expr] | None:
    """Of `a - b`, of subtract(a, b), or of a margin that is compared with 1."""
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], _ORDERS):
        is_margin = getattr(node.comparators[0], "value", None) == 1 and len(node.ops) == 1
        return [node.left, node.comparators[0]] if is_margin else None
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        return [node.left, node.right]
    if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in ("subtract", "sub"):
        is_plain = len(node.args) == 2 and not any(isinstance(a, ast.Starred) for a in node.args)
        return node.args if is_plain else None
    return None


class Instrumenter:
    """Changes the statements of one file in place."""

    def __init__(self, watcher: Watcher, file: str, origins: tuple[int, ...]) -> None:
        self.watcher, self.file, self.origins = watcher, file, origins
        self.wanted: Collection[Site] | None = watcher.wanted  # None for every site
        self.lines = {site.origin for site in self.wanted or () if site.file == file}
        self._counts: Counter[tuple[int, str]] = Counter()

    def is_wanted(self, first: int, last: int) -> bool:
        return self.wanted is None or not self.lines.isdisjoint(self.origins[first - 1 : last])

    def _site(self, role: str, node: Any) -> int | None:
        """The watcher's number for the node, if it wants it."""
        key = (self.origins[node.lineno - 1], role)
        site = Site(self.file, *key, self._counts[key])
        self._counts[key] += 1
        if self.wanted is not None and site not in self.wanted:
            return None
        span = (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
        return self.watcher.numbered(site, span)

    def statement(self, node: Any) -> ast.stmt:
        if hasattr(node, "lineno") and not self.is_wanted(node.lineno, node.end_lineno):
            return node  # type: ignore[no-any-return]
        loop = self._site("loop", node) if isinstance(node, (ast.For, ast.While)) else None
        field = _VALUES.get(type(node), "")
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if getattr(node, field, None) and not is_text:
            setattr(node, field, self._value(node, getattr(node, field)))
        for block in _BLOCKS:
            if isinstance(getattr(node, block, None), list):
                setattr(node, block, [*map(self.statement, getattr(node, block))])
        if loop is not None:
            return self._loop(node, loop)
        if isinstance(node, (ast.Break, ast.Return)):
            site = self._site("exit", node)
            if site is not None:
                ran = ast.If(_is_open(site), [ast.Expr(_hook("ran", site))], [])
                return ast.copy_location(ast.If(ast.Constant(True), [ran, node], []), node)
        return node  # type: ignore[no-any-return]

    def _loop(self, node: Any, site: int) -> ast.stmt:
        targets = ast.walk(node.target) if isinstance(node, ast.For) else ()
        names = tuple(each.id for each in targets if isinstance(each, ast.Name))
        body: list[ast.stmt] = [ast.If(_is_open(site), [ast.Expr(_hook("top", site))], [])]
        for statement in node.body:
            body += [statement, ast.Expr(_hook("settle"))][: 1 + self.watcher.holds]
        node.body = body
        return ast.copy_location(ast.With([ast.withitem(_hook("loop", site, names))], [node]), node)

    def _value(self, statement: ast.stmt, node: ast.expr) -> ast.expr:
        site = self._site("value", node)
        watched = self._parts(node if self.wanted is not None else _copy(node), is_root=True)
        if site is not None:
            watched = _hook("note", site, watched)
        if isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Sub):
            difference, target = self._site("difference", statement), _copy(statement.target)
            target.ctx = ast.Load()
            if difference is not None and self.wanted is not None:
                watched = _hook("subtrahend", difference, target, watched)
        if self.wanted is None and site is not None:
            ran = ast.BoolOp(ast.Or(), [_hook("ran", site), watched])
            watched = ast.IfExp(_is_open(site), ran, node)
        located: ast.expr = ast.copy_location(watched, node)
        return located

    def _parts(self, node: Any, is_root: bool = False) -> Any:
        """`is_root` leaves the node itself unwrapped."""
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        part = None
        if isinstance(node, _PARTS) and is_read and not is_root:
            part = self._site("part", node)
        difference = self._site("difference", node) if _sides(node) else None
        for name, child in ast.iter_fields(node):
            if isinstance(child, list):
                child[:] = [self._parts(e) if isinstance(e, ast.AST) else e for e in child]
            elif isinstance(child, ast.AST) and child._fields:
                setattr(node, name, self._parts(child, is_root=name == "func"))
        new = node
        if difference is not None and self.wanted is not None:
            if isinstance(node, ast.Call):
                node.args = [ast.Starred(_hook("sides", difference, *node.args), ast.Load())]
            elif isinstance(node, ast.Compare):
                node.left = _hook("margin", difference, node.left)
            else:
                new = _hook("minus", difference, node.left, node.right)
        if part is not None:
            new = _hook("note", part, new)
        return new if new is node else ast.copy_location(new, node)
