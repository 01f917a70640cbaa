"""A program's syntax trees, as its own interpreter parsed them, and edits to its text."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from gdtui.debug.probe.records import Edit, Text
from gdtui.debug.program import Place

Edits = tuple[Edit, ...]
Span = tuple[int, int, int, int]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LOOPS = (ast.For, ast.While)
PLACES = (ast.Name, ast.Attribute, ast.Subscript)
_BINDINGS: dict[type, int] = {ast.Add: 1, ast.Sub: 1, ast.USub: 2, ast.Pow: 3}


@cache
def _node_class(name: str) -> type[ast.AST]:
    """A newer Python has kinds of node that this one lacks."""
    found: type[ast.AST] = getattr(ast, name, None) or type(name, (ast.AST,), {"_fields": ()})
    return found


def _imported(data: Any) -> Any:
    if isinstance(data, list):
        return [*map(_imported, data)]
    if not isinstance(data, tuple):
        return data
    kind = _node_class(data[0])
    node = kind.__new__(kind)
    vars(node).update({name: _imported(part) for name, part in data[1].items()})
    return node


def span(node: Any) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def last_name(node: ast.AST | None) -> str:
    """The `c` of `a.c`, `a.c[i]`, `a["c"]` or `a.c(x)`."""
    while isinstance(node, ast.Subscript | ast.Call):
        key = getattr(getattr(node, "slice", None), "value", None)
        if isinstance(key, str):
            return key
        node = node.value if isinstance(node, ast.Subscript) else node.func
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def targets(statement: ast.AST) -> list[ast.expr]:
    """Each place that a statement assigns to."""
    found = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    return [part for each in found if each for part in getattr(each, "elts", [each])]


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def names_read(node: ast.AST) -> set[str]:
    places = (each for each in ast.walk(node) if isinstance(each, PLACES))
    return {last_name(each) for each in places if isinstance(each.ctx, ast.Load)}


def module_of(call: ast.Call) -> str:
    """The "np." of np.log(x), or nothing for log(x)."""
    return f"{last_name(call.func.value)}." if isinstance(call.func, ast.Attribute) else ""


def number_in(node: ast.AST) -> float | None:
    is_number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
    return float(node.value) if is_number else None  # type: ignore[attr-defined]


def is_operation(node: ast.AST | None, *operators: type[ast.AST]) -> bool:
    return isinstance(getattr(node, "op", None), operators)


def _binding(node: ast.AST) -> int:
    """How tightly an operation holds its operands."""
    is_operator = isinstance(node, ast.BinOp | ast.UnaryOp)
    return _BINDINGS.get(type(getattr(node, "op", None)), 2) if is_operator else 0


def _is_enclosed(text: str, parsed: ast.expr) -> bool:
    return text.startswith("(") and parsed.col_offset > 0


class Source:
    def __init__(self, texts: Mapping[str, Text], trees: Mapping[str, Any]) -> None:
        self.texts = texts
        self.trees: dict[str, ast.Module] = {file: _imported(tree) for file, tree in trees.items()}
        self.parents: dict[ast.AST, ast.AST] = {}
        self.files: dict[ast.AST, str] = {}
        self.nodes: dict[tuple[str, Span], ast.AST] = {}
        for file, tree in self.trees.items():
            for node in ast.walk(tree):
                self.parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
                self.files[node] = file
                if isinstance(node, ast.expr | ast.stmt):  # The inner of two with one span wins.
                    self.nodes[file, span(node)] = node

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    def scope(self, node: ast.AST) -> ast.AST:
        """The function or the module that holds a node."""
        return next(e for e in self.ancestors(node) if isinstance(e, (*FUNCTIONS, ast.Module)))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        fields = vars(self.parents[statement]).values()
        return next(each for each in fields if isinstance(each, list) and statement in each)

    def loops_around(self, node: ast.AST) -> list[ast.For | ast.While]:
        """Innermost first."""
        return [each for each in self.ancestors(node) if isinstance(each, LOOPS)]

    @cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        return {node.name: node for node in self.files if isinstance(node, ast.FunctionDef)}

    def place(self, node: Any) -> Place:
        return Place(self.files[node], node.lineno)

    def _around(self, node: ast.AST) -> tuple[str, str, str]:
        """The text of its lines before the node, in it and after it. Columns count bytes."""
        first, start, last, end = span(node)
        lines = self.texts[self.files[node]].lines[first - 1 : last]
        whole = "\n".join(lines).encode()
        end += len(whole) - len(lines[-1].encode())
        return whole[:start].decode(), whole[start:end].decode(), whole[end:].decode()

    def text(self, node: ast.AST) -> str:
        if isinstance(node, ast.Module):
            return "\n".join(self.texts[self.files[node]].lines)
        return self._around(node)[1]

    def enclosed(self, node: ast.AST) -> str:
        """Its text, in brackets unless it is one term."""
        is_whole = isinstance(node, (*PLACES, ast.Call, ast.Constant, ast.List))
        return self.text(node) if is_whole else f"({self.text(node)})"

    def is_bracketed(self, node: ast.AST) -> bool:
        before, _, after = self._around(node)
        return before.rstrip().endswith("(") and after.lstrip().startswith(")")

    def fitted(self, node: ast.AST, text: str) -> str:
        """New text for a node, in brackets if its place needs them."""
        parent = self.parents[node]
        try:
            new = ast.parse(text, mode="eval").body
        except SyntaxError:
            return text
        if not isinstance(new, ast.BinOp | ast.UnaryOp | ast.Compare) or self.is_bracketed(node):
            return text
        is_owner = isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is node
        is_right = getattr(parent, "right", None) is node
        is_tighter = _binding(parent) > _binding(new) or (
            _binding(parent) == _binding(new) > 0
            and is_right
            and not (is_operation(parent, ast.Add, ast.Mult) and not is_operation(new, ast.MatMult))
        )
        return f"({text})" if (is_owner or is_tighter) and not _is_enclosed(text, new) else text

    def shifted(self, node: ast.AST, move: int) -> str:
        """The text of an index, moved by a whole number."""
        if (number := number_in(node)) is not None:
            return str(int(number) + move)
        undone = ast.Sub if move > 0 else ast.Add
        if (
            isinstance(node, ast.BinOp)
            and is_operation(node, undone)
            and number_in(node.right) == abs(move)
        ):
            return self.text(node.left)
        return f"{self.text(node)} {'+' if move > 0 else '-'} {abs(move)}"

    def indent(self, statement: ast.stmt) -> str:
        before = self._around(statement)[0]
        return before[: len(before) - len(before.lstrip())]

    # Edits

    def replace(self, changes: Mapping[Any, str]) -> Edits:
        """New text for nodes that do not hold one another."""
        groups: list[list[ast.AST]] = []  # of nodes that share lines
        for node in sorted(changes, key=lambda each: (self.files[each], span(each))):
            earlier = groups[-1][-1] if groups else node
            shares = self.files[earlier] == self.files[node] and span(earlier)[2] >= span(node)[0]
            groups += [] if groups and shares else [[]]
            groups[-1].append(node)
        edits = []
        for group in groups:
            file, first, last = self.files[group[0]], span(group[0])[0], span(group[-1])[2]
            lines = [line.encode() for line in self.texts[file].lines[first - 1 : last]]
            for node in reversed(group):
                top, start, bottom, end = span(node)
                new = (
                    lines[top - first][:start]
                    + changes[node].encode()
                    + lines[bottom - first][end:]
                )
                lines[top - first : bottom - first + 1] = [new]
            edits.append(Edit(file, first, last, (*b"\n".join(lines).decode().split("\n"),)))
        return (*edits,)

    def with_operator(self, node: ast.AST, left: ast.AST, old: str, new: str) -> str:
        """The node's text, with another operator after its part `left`."""
        text = self.text(node)
        at = text.index(self.text(left)) + len(self.text(left))
        return text[:at] + text[at:].replace(old, new, 1)

    def insert(self, statement: ast.stmt, lines: Sequence[str], after: bool = False) -> Edits:
        at = span(statement)[2] + 1 if after else statement.lineno
        indented = (self.indent(statement) + line for line in lines)
        return (Edit(self.files[statement], at, at - 1, (*indented,)),)

    def _shares_line(self, statement: ast.stmt) -> bool:
        before, _, after = self._around(statement)
        return bool(before.strip() or after.partition("#")[0].strip(" \t;"))

    def lines(self, statement: ast.stmt) -> list[str]:
        """Its whole lines, without its own indentation."""
        lines = self.texts[self.files[statement]].lines[statement.lineno - 1 : statement.end_lineno]
        own = self.text(statement).split("\n") if self._shares_line(statement) else lines
        return [line.removeprefix(self.indent(statement)) for line in own]

    def delete(self, *statements: ast.stmt) -> Edits:
        edits = [*self.replace({each: "pass" for each in statements if self._shares_line(each)})]
        for each in (each for each in statements if not self._shares_line(each)):
            is_last = each is statements[-1] and set(self.block(each)) <= set(statements)
            left = (self.indent(each) + "pass",) if is_last else ()
            edits.append(Edit(self.files[each], each.lineno, span(each)[2], left))
        return (*edits,)

    def without_item(self, item: ast.AST) -> Edits:
        """Takes an item out of its list."""
        first, _, last, _ = span(item)
        before, _, after = self._around(item)
        is_last = not after.lstrip().startswith(",")
        rest = before.rstrip(", ") + after if is_last else before + after.lstrip(", ")
        return (Edit(self.files[item], first, last, (rest,) if rest.strip() else ()),)

    def move(self, statements: Sequence[ast.stmt], to: ast.stmt, after: bool = False) -> Edits:
        lines = [line for each in statements for line in self.lines(each)]
        return self.delete(*statements) + self.insert(to, lines, after)


def applied(text: Text, edits: Sequence[Edit]) -> Text:
    """A line that only moves keeps its origin, and so does one that is rewritten in place."""
    lines, origins = list(text.lines), list(text.origins)
    removed = {
        text.lines[n].strip(): text.origins[n]
        for edit in edits
        if not edit.lines
        for n in range(edit.first - 1, edit.last)
    }
    for edit in sorted(edits, key=lambda each: (each.first, each.last), reverse=True):
        kept = text.origins[edit.first - 1 : edit.last]
        following = text.origins[edit.last] if edit.last < len(text.origins) else edit.last + 1
        new = [removed.get(line.strip(), -abs(following)) for line in edit.lines]
        lines[edit.first - 1 : edit.last] = edit.lines
        origins[edit.first - 1 : edit.last] = [*kept, *new[len(kept) :]][: len(new)]
    return Text((*lines,), (*origins,), edited=True)
