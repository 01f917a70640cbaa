"""Which steps, and whether the loss, each statement of a loop feeds. Scaling its value shows it."""

import ast
from typing import Any, NamedTuple

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.check import Match
from gdtui.debug.evidence.held import Read, hold
from gdtui.debug.evidence.source import Edits

_MOST_STATEMENTS = 120


class Influence(NamedTuple):
    steps: dict[int, float] | None  # how much each variable's step changes, if that could be told
    feeds_loss: bool


def read_edited(case: Case, match: Match, edits: Edits, count: int | None = None) -> list[Read]:
    """The measurement's points, or the first few, in the program with edits."""
    measurement = match.measurement
    with hold(case.loop.edited(edits), case.descent.target, is_brief=True) as held:
        return held.read_at(measurement.points[:count], measurement.span, measurement.entries)


def influences(case: Case, match: Match) -> dict[ast.stmt, Influence]:
    loop, measurement, gauge = case.loop, match.measurement, match.loss.gauge
    statements = [
        each
        for each in dict.fromkeys(
            loop.statements + (loop.after[:20] if match.loss.is_after else [])
        )
        if getattr(each, "value", None) and _computes(case, each)
    ][-_MOST_STATEMENTS:]
    (base,) = read_edited(case, match, (), 1)

    # An adaptive step does not change with the size of the gradient.
    factor = -1.37 if any(fit.is_adaptive for fit in match.fits.values()) else 1.37

    def influence(statement: ast.stmt) -> Influence:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant):
            # Any multiple of 0 would be the same.
            scaled: dict[ast.expr, str] = {statement.value: repr(factor)}
        else:
            scaled = {
                each: f"{case.source.enclosed(each)} * {factor}" for each in _numbers(statement)
            }
        if not scaled:
            return Influence(None, False)
        (reading,) = read_edited(case, match, case.source.replace(scaled), 1)
        if not np.isfinite(reading.steps).any():
            return Influence(None, False)
        changes = {}
        for number in dict(measurement.entries):
            old, new = (each.steps[measurement.owners == number] for each in (base, reading))
            if not np.allclose(new, old, rtol=1e-6, atol=0):
                changes[number] = float(np.linalg.norm(new - old) / np.linalg.norm([old, new]))
        return Influence(changes, reading.mean(gauge) != base.mean(gauge))

    return dict(zip(statements, loop.version.session.each(influence, statements), strict=True))


def _computes(case: Case, statement: ast.stmt) -> bool:
    text = case.source.text(statement)
    return not text.startswith(("print", "plt.", "assert"))


def _numbers(statement: ast.stmt) -> list[ast.expr]:
    """The parts of its value that may be multiplied."""
    value: Any = getattr(statement, "value", None)
    if isinstance(statement, ast.Expr):
        is_collecting = getattr(getattr(value, "func", None), "attr", "") in ("append", "insert")
        return list(value.args[-1:]) if is_collecting else []
    while isinstance(value, ast.ListComp):
        value = value.elt
    return list(getattr(value, "elts", None) or getattr(value, "values", None) or [value])
