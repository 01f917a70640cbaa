"""Rules about the package's source that the linters do not know."""

import ast
import inspect
import re
from collections import Counter, defaultdict
from functools import cache
from importlib import import_module
from itertools import chain, permutations
from pathlib import Path

import gdtui

PACKAGE = Path(gdtui.__file__).parent
NODES = {
    path.relative_to(PACKAGE).as_posix(): list(ast.walk(ast.parse(path.read_bytes())))
    for path in PACKAGE.rglob("*.py")
    if not path.is_relative_to(PACKAGE / "assets")
}


@cache
def private_names(kind):
    """Those that one of Textual's classes defines or uses."""
    if not kind.__module__.startswith("textual"):
        return set()
    used = re.findall(r"self\.(_[a-z]\w*)", inspect.getsource(inspect.getmodule(kind)))
    return {*used, *(name for name in vars(kind) if re.match("_[a-z]", name))}


def uses_private_part(file, node):
    match node:
        case ast.ImportFrom(module, names):
            return any(re.match(r"textual.*\._", f"{module}.{each.name}") for each in names)
        case ast.Attribute(owner, name) if re.match("_[a-z]", name):
            return ast.unparse(owner) != "self" and name not in ("_replace", "_make", "_asdict")
        case ast.ClassDef(name):
            module = import_module("gdtui." + file.removesuffix(".py").replace("/", "."))
            own = {getattr(each, "attr", getattr(each, "name", "")) for each in ast.walk(node)}
            return any(own & private_names(base) for base in getattr(module, name).__mro__)
    return False


def test_only_one_file_uses_private_parts_of_textual():
    files = [file for file in NODES if file.startswith("tui/")]
    found = {file for file in files for node in NODES[file] if uses_private_part(file, node)}
    assert found == {"tui/textual_private.py"}


def test_no_two_classes_share_a_name():
    names = Counter(
        n.name for nodes in NODES.values() for n in nodes if isinstance(n, ast.ClassDef)
    )
    assert [name for name, times in names.items() if times > 1] == []


def names_typed(pattern):
    """The variables, fields and functions whose annotation always matches."""
    matches = defaultdict(set)
    for node in chain(*NODES.values()):
        match node:
            case (
                ast.arg(name, ast.expr() as kind)
                | ast.AnnAssign(ast.Name(name), kind)
                | ast.FunctionDef(name, returns=ast.expr() as kind)
            ):
                matches[name].add(bool(re.fullmatch(pattern, ast.unparse(kind))))
    return {name for name, seen in matches.items() if seen == {True}}


def test_no_text_or_list_is_multiplied_by_a_boolean():
    """Telling the types from the source alone takes a moment, where mypy takes half a minute."""
    booleans = {
        "bool",
        "any",
        "all",
        "startswith",
        "endswith",
        *names_typed(r"(ClassVar\[)?bool]?"),
    }

    def is_boolean(node):
        node = node.func if isinstance(node, ast.Call) else node
        name = getattr(node, "id", getattr(node, "attr", ""))
        is_test = isinstance(node, ast.Compare | ast.BoolOp) or ast.unparse(node).startswith("not ")
        return is_test or name in booleans or name.startswith(("is_", "has_"))

    def is_text_or_list(node):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return is_text or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple | ast.ListComp)

    found = [
        f"{file}:{node.lineno}"
        for file, nodes in NODES.items()
        for node in nodes
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        for a, b in permutations((node.left, node.right))
        if is_text_or_list(a) and is_boolean(b)
    ]
    assert not found, " ".join(found)
