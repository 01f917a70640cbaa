"""Where each value in a program may come from, read from its syntax trees.

This only tells parameters from other sums, and finds the line to show. It proves no fault.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from gdtui.debug.probe.records import Site
from gdtui.debug.program import Place

Variable = tuple[object, str]
Function = ast.FunctionDef | ast.Lambda

_ATTRIBUTE, _KEY = ".", "["
_SIZES = {"shape", "size", "ndim", "dtype", "len", "range", "zeros_like", "ones_like"}
# Calls and attributes that give the same numbers in another form.
_SAME_NUMBERS = {"T", "values", "data", "copy", "deepcopy", "to_numpy", "float", "item", "items"}
_SAME_NUMBERS |= {"reshape", "ravel", "flatten", "transpose", "list", "reversed", "get", "tolist"}
_PASSING_ON = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.IfExp)
_CONTAINERS = (ast.List, ast.Tuple, ast.ListComp)
_ADDING = {"append", "extend", "insert"}


def called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _constant(node: ast.AST | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None


class Flow:
    def __init__(self, sources: dict[str, str]) -> None:
        self.parents: dict[ast.AST, ast.AST] = {}
        self._files: dict[ast.AST, str] = {}
        self._spans: dict[tuple[str, tuple[int, ...]], list[ast.AST]] = defaultdict(list)
        self._functions: dict[str, list[Function]] = defaultdict(list)
        self._locals: dict[ast.AST, set[str]] = defaultdict(set)
        self._given: dict[Variable, list[ast.expr]] = defaultdict(list)
        self._keys: dict[ast.AST, object] = {}  # of each value put in a container; None if unknown
        self._keyed: dict[ast.AST, list[ast.AST]] = {}
        self._slices: dict[ast.AST, list[ast.AST]] = {}
        self._returns: dict[ast.AST, list[ast.expr]] = defaultdict(list)
        for file, source in sources.items():
            try:
                self._index(ast.parse(source), file)
            except (SyntaxError, ValueError, RecursionError):
                continue  # Written for a newer Python than gdtui's own.
        for node in self._files:
            self._declare(node)
        for node in self._files:
            self._connect(node)

    def _index(self, tree: ast.AST, file: str) -> None:
        for node in ast.walk(tree):
            for child in ast.iter_child_nodes(node):
                self.parents[child] = node
            if isinstance(node, ast.expr | ast.stmt):
                span = (
                    node.lineno,
                    node.col_offset,
                    node.end_lineno or 0,
                    node.end_col_offset or 0,
                )
                self._spans[file, span].append(node)
            self._files[node] = file

    def _declare(self, node: ast.AST) -> None:
        match node:
            case ast.FunctionDef(name=name):
                self._functions[name].append(node)
                owner = self.parents[node]
                if isinstance(owner, ast.ClassDef) and name == "__init__":
                    self._functions[owner.name].append(node)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
                self._functions[name].append(function)
            case ast.Lambda(body=value):
                self._returns[node].append(value)
            case ast.Return(value=ast.expr() as value) | ast.Yield(value=ast.expr() as value):
                self._returns[self.scope(node)].append(value)
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                scope = self.scope(node)
                shared = (
                    isinstance(each, ast.Global | ast.Nonlocal) and name in each.names
                    for each in (scope.body if isinstance(scope, ast.FunctionDef) else ())
                )
                if not any(shared):
                    self._locals[scope].add(name)

    def _connect(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                for each in targets:
                    self._assign(each, value)
            case ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr() if node.value:
                self._assign(node.target, node.value)
            case ast.For(target=target, iter=value) | ast.comprehension(target=target, iter=value):
                self._assign(target, value)
            case ast.Dict(keys=keys, values=entries):
                for key, value in zip(keys, entries, strict=True):
                    self._keys[value] = _constant(key)
            case ast.FunctionDef(args=arguments) | ast.Lambda(args=arguments):
                for name, value in zip(
                    arguments.args[::-1], arguments.defaults[::-1], strict=False
                ):
                    self._given[node, name.arg].append(value)
            case ast.Call():
                self._pass_arguments(node)

    def _assign(self, target: ast.expr, value: ast.expr, depth: int = 0) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for whole in self._results(value) if depth < 4 and self.callees(value) else [value]:
                parts = getattr(whole, "elts", [])
                if isinstance(whole, ast.Call) and called_name(whole) == "zip":
                    parts = whole.args
                elif isinstance(whole, ast.Call) and called_name(whole) == "enumerate":
                    parts = [None, *whole.args]  # The count comes from no expression.
                parts = parts if len(parts) == len(target.elts) else [whole for _ in target.elts]
                for each, part in zip(target.elts, parts, strict=True):
                    if part:
                        self._assign(each, part, depth + 1)
        elif variable := self.variable(target):
            self._given[variable].append(value)
            if isinstance(target, ast.Subscript):
                self._keys[value] = _constant(target.slice)
                if variable[0] == _KEY:
                    self._assign(target.value, value)

    def _pass_arguments(self, call: ast.Call) -> None:
        if isinstance(call.func, ast.Attribute) and call.func.attr in _ADDING and call.args:
            self._assign(call.func.value, call.args[-1])
        for keyword in call.keywords:
            if keyword.arg == "default" and call.args and isinstance(call.args[-1], ast.Constant):
                option = str(call.args[-1].value).lstrip("-").replace("-", "_")
                self._given[_ATTRIBUTE, option].append(keyword.value)
        for function in self.callees(call):
            names = [each.arg for each in function.args.args]
            is_method = isinstance(self.parents[function], ast.ClassDef)
            is_method &= not any(
                "static" in ast.unparse(d) for d in getattr(function, "decorator_list", ())
            )
            for name, value in zip(names[is_method:], call.args, strict=False):
                self._given[function, name].append(value)
                if isinstance(value, ast.Name) and name != value.id:
                    self._functions[name] += self._functions.get(value.id, [])
            for keyword in call.keywords:
                self._given[function, keyword.arg or ""].append(keyword.value)

    # Places

    def node(self, site: Site) -> ast.AST | None:
        """For a site that has only a line: the smallest statement that covers it."""
        if not site.span[2]:
            around = [
                (span[2] - span[0], span, nodes[0])
                for (file, span), nodes in self._spans.items()
                if file == site.file
                and span[0] <= site.line <= span[2]
                and isinstance(nodes[0], ast.stmt)
            ]
            return min(around, key=lambda each: each[:2])[2] if around else None
        found = self._spans.get((site.file, site.span))
        return found[0 if site.kind == "statement" else -1] if found else None

    def place(self, node: ast.AST) -> Place:
        return Place(self._files[node], getattr(node, "lineno", 1))

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope(self, node: ast.AST) -> ast.AST:
        scopes = (each for each in self.ancestors(node) if isinstance(each, Function | ast.Module))
        return next(scopes, node)

    def statement(self, node: ast.AST) -> ast.AST:
        return next((n for n in (node, *self.ancestors(node)) if isinstance(n, ast.stmt)), node)

    def calls_of(self, function: ast.AST) -> list[ast.Call]:
        return [n for n in self._files if isinstance(n, ast.Call) and function in self.callees(n)]

    # Values

    def variable(self, node: ast.AST) -> Variable | None:
        """Attributes go by their names alone, whoever owns them."""
        match node:
            case ast.Name(id=name):
                owners = (
                    each for each in self.ancestors(node) if name in self._locals.get(each, ())
                )
                owner = next(owners, None)
                return (None if isinstance(owner, ast.Module) else owner, name)
            case ast.Attribute(attr="data", value=owner) if self.variable(owner):
                return self.variable(owner)
            case ast.Attribute(attr=name):
                return _ATTRIBUTE, name
            case ast.Subscript(slice=ast.Constant(value=str(key)), value=owner):
                return _KEY, f"{ast.unparse(owner)}[{key}]"
            case ast.Subscript(value=owner):
                return self.variable(owner)
        return None

    def given(self, node: ast.AST) -> list[ast.expr]:
        """Each value that the variable read by `node` is ever given."""
        variable = self.variable(node)
        return self._given.get(variable, []) if variable else []

    def key(self, value: ast.AST) -> object:
        """The constant key or index that `value` is stored under, if there is one."""
        return self._keys.get(value)

    def callees(self, node: ast.AST) -> list[Function]:
        if not isinstance(node, ast.Call):
            return []
        if getattr(getattr(node.func, "value", None), "id", "") in ("np", "numpy", "math", "torch"):
            return []
        return self._functions.get(called_name(node), [])

    def _results(self, call: ast.AST) -> list[ast.expr]:
        return [value for function in self.callees(call) for value in self._returns[function]]

    def inputs(self, node: ast.AST) -> list[ast.AST]:
        match node:
            case ast.Attribute(attr=name) if name in _SIZES:
                return []
            case ast.Call() if called_name(node) in _SIZES:
                return []
            case ast.Call() if self._results(node):
                return [*self._results(node)]
            case ast.Name():
                return [*self.given(node)]
            case ast.Attribute(value=owner):
                return [*self.given(node)] or [owner]
            case ast.Subscript(value=owner, slice=ast.Constant(value=str(key))):
                return self._under_key(node, owner, key) or [owner]
            case ast.Subscript(value=owner):
                return [owner]
            case ast.ListComp(elt=value) | ast.GeneratorExp(elt=value) | ast.DictComp(value=value):
                return [value]
            case ast.Call(func=function):
                return [function, *node.args, *(keyword.value for keyword in node.keywords)]
        return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]

    def _under_key(self, node: ast.AST, owner: ast.expr, key: str) -> list[ast.AST]:
        """What was stored in `owner` under this key, or under one that is worked out."""
        if node not in self._keyed:
            self._keyed[node] = []  # It may be reached again from its own values.
            holders = reached([owner], lambda n: [] if n in self._keys else self.copies(n))
            self._keyed[node] = [n for n in holders if self._keys.get(n, "") in (key, None)]
        return self._keyed[node]

    def copies(self, node: ast.AST) -> list[ast.AST]:
        """The inputs that `node` only passes on, unchanged."""
        match node:
            case ast.Call() if not self._results(node):
                if called_name(node) not in _SAME_NUMBERS:
                    return []
                owner = getattr(node.func, "value", None)
                return [owner] if owner and self.given(owner) else [*node.args[:1]]
            case ast.Attribute(attr=name) if not self.given(node) and name not in _SAME_NUMBERS:
                return []
            case ast.Dict(values=entries):
                return [*entries]
        return self.inputs(node) if isinstance(node, _PASSING_ON + _CONTAINERS) else []

    def slice(self, node: ast.AST) -> list[ast.AST]:
        """Every expression that may reach `node`, nearest first."""
        if node not in self._slices:
            self._slices[node] = reached([node], self.inputs)
        return self._slices[node]

    def aliases(self, node: ast.AST) -> list[ast.AST]:
        return reached([node], self.copies)

    def origins(self, node: ast.AST) -> list[ast.AST]:
        """The expressions that made the value which `node` reads."""
        return [each for each in self.aliases(node) if not self.copies(each)]


def reached(
    starts: Iterable[ast.AST], following: Callable[[ast.AST], Iterable[ast.AST]]
) -> list[ast.AST]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        for each in following(node):
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found
