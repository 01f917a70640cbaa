"""The engine's own functions as the text of a script, with everything that they need."""

import ast
import inspect
import re
from functools import partial
from textwrap import dedent, fill
from types import ModuleType
from typing import Any

import numpy as np

from gdtui.text.safe import ascii_form

WIDTH = 96


class Code(str):
    """Text that stands for itself, where a value would be written out."""


class Sources:
    """Collects what a script must define, while it writes the values that use those things."""

    def __init__(self) -> None:
        self.imports = {"import numpy as np"}
        self.constants: dict[str, str] = {}
        self.definitions: dict[str, str] = {}
        self.methods: set[str] = set()  # of the objective; the script must supply these itself

    def value(self, value: Any) -> str:
        """An expression that gives `value`."""
        match value:
            case Code():
                return value
            case partial():
                return self.call(partial, value.func, *value.args, **value.keywords)
            case np.ndarray():
                zeros = f"np.zeros({len(value)})"
                return f"np.array({value.tolist()})" if value.any() else zeros
            case tuple() | list():
                return f"[{', '.join(map(self.value, value))}]"
            case np.ufunc():
                return f"np.{value.__name__}"
        if inspect.ismethod(value):
            self.methods.add(value.__name__)
        elif callable(value):
            self.define(value)
        else:
            return ascii(value.item() if isinstance(value, np.generic) else value)
        return str(value.__name__)

    def call(self, function: Any, *args: Any, **keywords: Any) -> str:
        named = [f"{name}={self.value(value)}" for name, value in keywords.items()]
        return f"{self.value(function)}({', '.join([*map(self.value, args), *named])})"

    def define(self, part: Any) -> None:
        name = part.__name__
        if name in self.definitions:
            return
        if hasattr(part, "definitions"):  # a formula that was typed, which writes its own source
            self.definitions |= part.definitions()
        elif not part.__module__.startswith("gdtui"):
            self.imports.add(f"from {part.__module__} import {name}")
        else:
            self.definitions[name] = source = _without_types(dedent(inspect.getsource(part)))
            known = vars(inspect.getmodule(part))
            for used in _global_names(source):
                if used in known:
                    self._bind(used, known[used])

    def _bind(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType):
            renamed = "" if name == value.__name__ else f" as {name}"
            self.imports.add(f"import {value.__name__}{renamed}")
        elif (written := self.value(value)) != name:
            self.constants[name] = written

    def parts(self) -> list[str]:
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), line))
        constants = [assigned(name, value) for name, value in self.constants.items()]
        top = "\n\n".join(filter(None, ["\n".join(imports), "\n".join(constants)]))
        return [top, *self.definitions.values()]


def assigned(name: str, expression: str) -> str:
    """Only spaces inside brackets are broken, so the expression must have no text in it."""
    return fill(
        f"{name} = {expression}",
        WIDTH,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _global_names(source: str) -> list[str]:
    import symtable

    tables, names = [symtable.symtable(source, "script", "exec")], []
    for table in tables:
        tables += table.get_children()
        symbols = table.get_symbols()
        names += [each.get_name() for each in symbols if each.is_global() and each.is_referenced()]
    return names


def _without_types(source: str) -> str:
    """Annotations would need gdtui's own names. The comments stay."""
    lines = source.splitlines()
    for node in sorted(ast.walk(ast.parse(source)), key=lambda node: -getattr(node, "lineno", 0)):
        if isinstance(node, ast.FunctionDef):
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            last = node.returns.end_lineno if node.returns else node.body[0].lineno - 1
            header = f"{' ' * node.col_offset}def {node.name}({ast.unparse(node.args)}):"
            lines[node.lineno - 1 : last] = [header]
        elif isinstance(node, ast.AnnAssign):
            plain = " =" if node.value else ": object"
            lines[node.lineno - 1] = re.sub(
                r": [^=#]*[^=#\s]( =)?", plain, lines[node.lineno - 1], count=1
            )
    return ascii_form("\n".join(lines))
