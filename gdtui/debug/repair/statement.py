"""A statement that may hold a slip, and the values that an edit to it could use."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from gdtui.debug.evidence.loops import Loop, expressions
from gdtui.debug.evidence.source import (
    is_operation,
    last_name,
    targets,
)

Texts = Iterator[tuple[ast.AST, str]]  # a node, and its new text


class Statement:
    def __init__(self, loop: Loop, statement: ast.stmt) -> None:
        self.loop, self.source, self.statement = loop, loop.source, statement
        self.text, self.enclosed = self.source.text, self.source.enclosed
        value = getattr(statement, "value", None) or getattr(statement, "test", statement)
        inner = set(ast.walk(value))
        inner |= {
            e
            for target in targets(statement)
            if isinstance(target, ast.Subscript)
            for e in ast.walk(target.slice)
        }
        self.nodes = [each for each in expressions(statement) if each in inner]
        self.terms = self._terms(value)
        known = loop.known(self.source.scope(statement))
        self.known = {
            text: each
            for text, each in known.items()
            if len(text) < 40 and not re.search(r"\.T$|\.shape", text)
        }

    def _terms(self, value: ast.AST) -> list[ast.AST]:
        """The parts that a missing factor could belong to."""
        if isinstance(value, ast.Tuple | ast.List | ast.Dict):
            return [
                e
                for part in getattr(value, "elts", None) or getattr(value, "values", [])
                for e in self._terms(part)
            ]
        found = [value] if self.loop.summary(value) else []
        for node in self.nodes:
            parent = self.source.parents[node]
            is_argument = isinstance(parent, ast.Call) and (node in parent.args[:2])
            is_summed = last_name(parent) in ("sum", "mean") and isinstance(parent, ast.Attribute)
            is_term = (
                is_operation(parent, ast.Add, ast.Sub, ast.MatMult)
                or getattr(parent, "elt", None) is node
            )
            if (
                (is_argument or is_summed or is_term)
                and node is not value
                and self.loop.summary(node)
            ):
                found.append(node)
        return found

    def operand(self, node: ast.AST) -> str:
        return (
            self.text(node)
            if is_operation(node, ast.Mult, ast.Div, ast.Pow, ast.MatMult)
            else self.enclosed(node)
        )

    def fitting(self, node: ast.AST) -> list[str]:
        """The variables that can multiply a node. Arrays of its own shape come first."""
        shape = self.loop.shape(node)
        found = [
            text
            for text, each in self.known.items()
            if each.shape == shape and (each.shape or not each.is_integer or "[" in text)
        ]
        others = [
            text
            for text, each in self.known.items()
            if each.shape and shape and each.shape != shape and _broadcasts(each.shape, shape)
        ]
        wanted = [self.loop.summary_of_place(each) for each in targets(self.statement)[:1]]
        if not shape and wanted and wanted[0] and wanted[0].shape:  # A number stands for an array.
            others += [text for text, each in self.known.items() if each.shape == wanted[0].shape]
        return [*found[::-1], *others]

    @cached_property
    def fields(self) -> list[str]:
        """What the other methods of its class store in `self`."""
        owner = self.source.parents.get(self.source.scope(self.statement))
        nodes = ast.walk(owner) if isinstance(owner, ast.ClassDef) else ()
        stored = (self.text(target) for each in nodes for target in targets(each))
        return [each for each in dict.fromkeys(stored) if re.fullmatch(r"self\.\w+", each)]

    def siblings(self, node: ast.AST) -> list[str]:
        """The other fields of the same record that the loop reads, and that have its shape."""
        fields = (e for e in self.loop.sites if isinstance(e, ast.Attribute))
        owner = self.text(node.value) if isinstance(node, ast.Attribute) else None
        own = (e for e in fields if self.text(e.value) == owner != "self")
        alike = (e for e in own if self.loop.shape(e) == self.loop.shape(node))
        return list(dict.fromkeys(map(self.text, alike)))

    @cached_property
    def counters(self) -> list[str]:
        """The variables of the loops around the statement, innermost first."""
        loops = [e for e in self.source.loops_around(self.statement) if isinstance(e, ast.For)]
        loops += [e for node in self.nodes for e in getattr(node, "generators", [])]
        return [e.id for each in loops for e in ast.walk(each.target) if isinstance(e, ast.Name)]

    def indexed(self) -> list[str]:
        """The items of the arrays, at the indices of the loops around the statement."""
        indices = self.counters
        arrays = [text for text, each in self.known.items() if each.shape]
        found = [f"{text}[{index}]" for index in indices[:2] for text in arrays]
        return [*indices[:3], *(each for each in found if each not in self.known)]


def _broadcasts(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    try:
        return np.broadcast_shapes(first, second) == second
    except ValueError:
        return False
