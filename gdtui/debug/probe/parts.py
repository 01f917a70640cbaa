"""Runs a main file one top-level statement at a time, so that it can be resumed at any of them."""

from __future__ import annotations
import __future__

import ast
import importlib
import sys
import traceback
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .records import Crash, Ending


def _is_main_guard(node: ast.stmt) -> bool:
    test = ast.unparse(node.test) if isinstance(node, ast.If) and not node.orelse else ""
    return test in ("__name__ == '__main__'", "'__main__' == __name__")


def parts(tree: ast.Module) -> Iterator[ast.stmt]:
    for node in tree.body:
        yield from node.body if _is_main_guard(node) else [node]  # type: ignore[attr-defined]


def first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def future_flags(tree: ast.Module) -> int:
    imports = [node for node in tree.body if getattr(node, "module", None) == "__future__"]
    names = {alias.name for node in imports for alias in node.names}  # type: ignore[attr-defined]
    return sum(getattr(__future__, name).compiler_flag for name in names)


def compiled(nodes: list[ast.stmt], path: str, flags: int) -> CodeType:
    # Only the file's first string is its docstring.
    is_text = isinstance(nodes[0], ast.Expr) and isinstance(nodes[0].value, ast.Constant)
    module = ast.Module([] if is_text and len(nodes) == 1 else nodes, [])
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # as in a notebook
    code: CodeType = compile(
        ast.fix_missing_locations(module), path, "exec", flags, dont_inherit=True
    )
    return code


def run(code: CodeType) -> None:
    if awaited := eval(code, vars(sys.modules["__main__"])):
        importlib.import_module("asyncio").run(awaited)


def ended_by(error: BaseException, position: int) -> Ending:
    stack = [(frame.f_code.co_filename, n) for frame, n in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SystemExit):
        is_success = str(error.code) in ("None", "0", "False")
        return Ending(position, stack=stack, failure=None if is_success else str(error.code))
    text: Any = str(error)
    if isinstance(error, SyntaxError):
        text, stack = error.msg, [*stack, (error.filename or "", error.lineno or 1)]
    kind = next(each.__name__ for each in type(error).__mro__ if each.__name__[0] != "_")
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    return Ending(position, Crash(kind, text, missing), stack=stack)
