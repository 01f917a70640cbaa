"""Small general edits to one statement, the likeliest slips first."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gdtui.debug.evidence.loops import Loop
from gdtui.debug.evidence.source import (
    Edits,
)
from gdtui.debug.repair import additions, replacements
from gdtui.debug.repair.statement import Statement, Texts


class Mutation(NamedTuple):
    kind: str
    cost: int  # the less likely, the higher
    node: ast.AST
    edits: Edits


KINDS: dict[str, tuple[int, Callable[[Statement], Texts]]] = {
    "sign": (0, replacements.signs),
    "cut": (0, lambda at: replacements.cuts(at.loop, [at.statement])),
    "operator": (1, replacements.operators),
    "drop": (1, replacements.drops),
    "call": (1, replacements.other_calls),
    "number": (1, replacements.numbers),
    "variable": (1, replacements.variables),
    "complement": (1, additions.complements),
    "gradient": (2, replacements.gradients),
    "exchange": (2, replacements.exchanges),
    "renaming": (2, replacements.renamings),
    "brackets": (2, replacements.brackets),
    "call brackets": (1, replacements.call_brackets),
    "negation": (1, replacements.negations),
    "factor": (2, additions.factors),
    "pairing": (2, additions.paired),
    "derivative": (2, additions.derivatives),
    "scaling": (3, additions.scalings),
    "wrapping": (3, additions.wrappings),
    "dropped term": (3, replacements.dropped_terms),
    "added term": (4, additions.added_terms),
}


def mutations(loop: Loop, statement: ast.stmt) -> list[Mutation]:
    at = Statement(loop, statement)
    source = loop.source
    found: dict[Edits, Mutation] = {}
    for kind, (cost, make) in KINDS.items():
        for node, text in make(at):
            if text != source.text(node):
                edits = source.replace({node: source.fitted(node, text)})
                found.setdefault(edits, Mutation(kind, cost, node, edits))
    return [*_indentations(loop, statement), *found.values()]


def _indentations(loop: Loop, statement: ast.stmt) -> Iterator[Mutation]:
    """The last line of an inner loop belongs after it, or the line after it belongs inside."""
    source = loop.source
    block, parent = source.block(statement), source.parents[statement]
    if isinstance(parent, ast.For) and parent is not loop.node and statement in block[1:][-1:]:
        yield Mutation("indentation", 1, statement, source.move([statement], parent, after=True))
    for earlier in block[: block.index(statement)][-1:]:
        if isinstance(earlier, ast.For) and not isinstance(statement, ast.Return):
            edits = source.move([statement], earlier.body[-1], after=True)
            yield Mutation("indentation", 2, statement, edits)
