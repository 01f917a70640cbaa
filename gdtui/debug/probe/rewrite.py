"""Rewrites a syntax tree so that it reports to the recorder, `_gd`, and computes the same values.

Each simple statement gets two forms, and a gate in `_gd_due` chooses the watched one ever more
rarely. Operators stay in the learner's own frame, so errors and warnings name their lines.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable
from itertools import takewhile
from typing import Any

# Library functions that reorder rows or draw them at random.
_REORDERING = {"shuffle", "permutation", "randperm", "sample", "choice", "randint", "integers"}
_REORDERING |= {"sort", "sorted", "sort_values"}
_IN_PLACE = {"add_", "sub_", "addcdiv_", "addcmul_"}
_SIGNS = {ast.Add: 1, ast.Sub: -1}
_SIGNED_FUNCTIONS = {"add": 1, "subtract": -1}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_REPEATING = (ast.ListComp, ast.DictComp, ast.GeneratorExp, ast.Lambda, ast.IfExp)

NewSite = Callable[[str, Any], int]


def _hook(name: str, *arguments: Any) -> ast.Call:
    function = ast.Attribute(ast.Name("_gd", ast.Load()), name, ast.Load())
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(function, given, [])


def _is_due(gate: int) -> ast.Call:
    due = ast.Subscript(ast.Name("_gd_due", ast.Load()), ast.Constant(gate), ast.Load())
    return ast.Call(due, [], [])


def _is_place(node: ast.expr) -> bool:
    """A variable, attribute or item that can be read twice with no side effect."""
    impure = (ast.Call, ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom, ast.Starred)
    return isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)) and not any(
        isinstance(each, impure) for each in ast.walk(node)
    )


def _read(place: ast.expr) -> ast.expr:
    place = copy.deepcopy(place)
    place.ctx = ast.Load()  # type: ignore[attr-defined]
    return place


def _label(place: ast.expr) -> ast.expr | None:
    if not isinstance(place, ast.Subscript):
        return None
    sliced = any(isinstance(each, ast.Slice) for each in ast.walk(place.slice))
    return None if sliced else copy.deepcopy(place.slice)


def moved_place(node: ast.BinOp, target: ast.expr | None) -> ast.expr | None:
    """The p of `p ± step`, of `p ± a ± b`, or of `p = c * p ± step`."""
    first = node.left
    while isinstance(first, ast.BinOp) and type(first.op) in _SIGNS:
        first = first.left
    if _is_place(first):
        return first
    if target is not None and _is_place(target):
        parts = [first.left, first.right] if isinstance(first, ast.BinOp) else []
        parts += [first.func.value] if isinstance(getattr(first, "func", 0), ast.Attribute) else []  # type: ignore[attr-defined]
        return next((part for part in parts if ast.unparse(part) == ast.unparse(target)), None)
    return None


class _Watched(ast.NodeTransformer):
    """Makes the watched form of one statement."""

    def __init__(self, new_site: NewSite, gate: int) -> None:
        self.new_site, self.gate = new_site, gate
        self.inner: set[ast.AST] = set()  # parts of a larger sum or product
        self.repeats = False
        self.noted: set[ast.AST] = set()
        self.targets: dict[ast.AST, ast.expr] = {}

    def visit(self, node: ast.AST) -> Any:
        outer = self.repeats
        self.repeats |= isinstance(node, _REPEATING)
        result = super().visit(node)
        self.repeats = outer
        if node in self.noted:
            result = _hook("note", self.new_site("value", node), result)
        return ast.copy_location(result, node)

    def _note(self, node: ast.AST | None, deep: bool = False) -> None:
        """Marks what may be a loss or data: a result and, if `deep`, what a call is given."""
        if isinstance(node, (ast.Tuple, ast.Dict)):
            for part in node.elts if isinstance(node, ast.Tuple) else node.values:
                self._note(part, deep)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            self._note(node.right, deep)
        elif node is not None and not isinstance(node, (ast.Constant, ast.Starred, ast.Lambda)):
            self.noted.add(node)
            if deep and isinstance(node, ast.Call):
                for argument in node.args:
                    self._note(argument, deep)

    def _step(self, node: Any, place: ast.expr, sign: int, right: ast.expr, own: bool) -> ast.Call:
        site = self.new_site("sums" if self.repeats else "update" if own else "sum", node)
        return _hook("step", site, self.gate, _read(place), sign, right, _label(place))

    def _stored(self, node: ast.stmt, target: ast.expr, value: ast.expr) -> ast.expr:
        target = target.elts[0] if isinstance(target, ast.Tuple) and target.elts else target
        if isinstance(target, ast.Subscript) and _is_place(target.value):
            return _hook("stored", self.new_site("store", node), _read(target.value), value)
        return value

    def visit_Expr(self, node: ast.Expr) -> Any:
        self._note(node.value, deep=True)
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> Any:
        self._note(node.value)
        return self.generic_visit(node)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        self._note(node.value)
        node.value = self.visit(node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        target = node.targets[0]
        self._note(node.value, deep=True)
        self.targets[node.value] = target
        if isinstance(node.value, ast.Call) and node.value.args:  # as in w = clip(w - step)
            self.targets[node.value.args[0]] = target
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            self.targets.update(zip(node.value.elts, target.elts))
        node.value = self._stored(node, target, self.visit(node.value))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        self._note(node.value)
        node.value = node.value and self.visit(node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self._note(node.value)
        self.inner.add(node.value)
        constant = isinstance(node.value, ast.Constant)
        value = self.visit(node.value)
        if type(node.op) in _SIGNS and _is_place(node.target) and not constant:
            value = self._step(node, node.target, _SIGNS[type(node.op)], value, True)
        node.value = self._stored(node, node.target, value)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        node.value = self.visit(node.value)
        # Arithmetic on indices is of no interest, but a random order is.
        if isinstance(node.slice, ast.Call):
            node.slice = self.visit(node.slice)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        kind, target = type(node.op), self.targets.get(node)
        place = None
        if kind in _SIGNS and node not in self.inner and not isinstance(node.right, ast.Constant):
            place = copy.deepcopy(moved_place(node, target))
        simple = _is_place(node.left)
        self.inner.update((node.left, node.right))
        self.generic_visit(node)
        if kind is ast.FloorDiv:
            return _hook("floor", self.new_site("//", node), node.left, node.right)
        if kind in _OPERATORS:
            site = self.new_site(_OPERATORS[kind], node)
            node.left, node.right = _hook("left", site, node.left), _hook("right", site, node.right)
            if place is not None:
                own = target is not None and ast.unparse(target) == ast.unparse(place)
                step = self._step(node, place, _SIGNS[kind], node.right, own)
                step.args += [] if simple else [ast.Constant(site)]
                node.right = step
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        function = node.func
        name = getattr(function, "attr", None) or getattr(function, "id", None)
        receiver = copy.deepcopy(getattr(function, "value", None)) if name in _IN_PLACE else None
        self.generic_visit(node)
        if name in _REORDERING:
            node.func = _hook("reordering", self.new_site("reorder", node), node.func)
        elif receiver is not None and _is_place(receiver):
            node.func = _hook("in_place", self.new_site("update", node), self.gate, node.func)
        elif name in _SIGNED_FUNCTIONS and len(node.args) == 2 and _is_place(node.args[0]):
            sign = _SIGNED_FUNCTIONS[name]
            if not isinstance(node.args[1], ast.Starred):
                node.args[1] = self._step(node, node.args[0], sign, node.args[1], False)
        return node


class Rewriter(ast.NodeTransformer):
    def __init__(self, new_site: NewSite) -> None:
        self.new_site = new_site
        self.loop: int | None = None  # the site of the innermost loop

    def _statement(self, node: ast.stmt) -> Any:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return node  # A docstring must stay one.
        gate = self.new_site("statement", node)
        watched = _Watched(self.new_site, gate).visit(copy.deepcopy(node))
        return ast.copy_location(ast.If(_is_due(gate), [watched], [node]), node)

    visit_Assign = visit_AugAssign = visit_AnnAssign = visit_Expr = _statement

    def _import(self, node: ast.Import | ast.ImportFrom) -> Any:
        if getattr(node, "module", None) == "__future__":
            return node
        return [node, ast.copy_location(ast.Expr(_hook("install_hooks")), node)]

    visit_Import = visit_ImportFrom = _import

    def _exit(self, node: ast.stmt, body: ast.stmt) -> ast.stmt:
        if self.loop is None:
            return body
        test = _hook("exits", self.new_site("exit", node), self.loop, isinstance(node, ast.Return))
        return ast.copy_location(ast.If(test, [body], []), node)

    def visit_Return(self, node: ast.Return) -> Any:
        return self._exit(node, self._statement(node))

    def visit_Break(self, node: ast.Break) -> Any:
        return self._exit(node, node)

    def _body(self, node: ast.AST, loop: int | None) -> Any:
        outer, self.loop = self.loop, loop
        self.generic_visit(node)
        self.loop = outer
        return node

    def _function(self, node: ast.AST) -> Any:
        return self._body(node, None)

    visit_FunctionDef = visit_AsyncFunctionDef = visit_AsyncFor = _function

    def _loop(self, node: ast.For | ast.While) -> Any:
        # A loop that yields is left and entered again at any time, so it cannot be followed.
        if any(isinstance(each, (ast.Yield, ast.YieldFrom, ast.Await)) for each in ast.walk(node)):
            return self._body(node, None)
        site = self.new_site("loop", node)
        self._body(node, site)
        if isinstance(node, ast.For):
            node.iter = _hook("items", site, node.iter)
        else:
            leaves = _hook("exits", self.new_site("exit", node.test), site, False)
            node.test = ast.BoolOp(ast.Or(), [node.test, ast.UnaryOp(ast.Not(), leaves)])
        unwatched = ast.Attribute(ast.Name("_gd", ast.Load()), "unwatched", ast.Load())
        manager = ast.IfExp(_is_due(site), _hook("loop", site), unwatched)
        return ast.copy_location(ast.With([ast.withitem(manager)], [node]), node)

    visit_For = visit_While = _loop


def rewritten(tree: ast.Module, new_site: NewSite, is_main: bool) -> ast.Module:
    body, rewriter = tree.body, Rewriter(new_site)
    imports = list(takewhile(_is_preamble, body))
    tree.body = rewriter.visit(ast.Module(body[: len(imports)], [])).body
    if is_main:
        tree.body.append(ast.Expr(_hook("begin")))
    tree.body += rewriter.visit(ast.Module(body[len(imports) :], [])).body
    return ast.fix_missing_locations(tree)


def _is_preamble(statement: ast.stmt) -> bool:
    """An import, a docstring, a constant, or the `pass` that a notebook's magic has become."""
    is_constant = isinstance(getattr(statement, "value", None), ast.Constant)
    return is_constant or isinstance(statement, (ast.Import, ast.ImportFrom, ast.Pass))
