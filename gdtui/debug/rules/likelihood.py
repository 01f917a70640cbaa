"""A log-likelihood that is minimised, because its minus sign is missing."""

import ast
import math
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.loops import Loop, calls
from gdtui.debug.evidence.source import last_name, targets
from gdtui.debug.rules.change import Change

_SEEN = "This loss is a log-likelihood with no minus sign, so lowering it makes the fit worse."
_TRIED = "gdtui replayed your program with its sign changed."


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if not case or case.sense < 0 or case.outcome.start >= 0:
        return
    # A density or an entropy can be rightly negative. It has no labels, and it does not run away.
    runs_away = not 2 * case.outcome.start < case.outcome.end < math.inf
    has_labels = any(e and e.shape and e.is_whole for e in map(loop.summary, loop.sites))
    logs = calls(loop.statements, "log", "log_softmax", "logsigmoid")
    if not (runs_away and has_labels and any(e and e.high <= 0 for e in map(loop.summary, logs))):
        return
    losses = {last_name(getattr(e.func, "value", None)) for e in calls(loop.statements, "backward")}
    for statement in loop.statements:
        if isinstance(statement, ast.Assign) and losses & set(map(last_name, targets(statement))):
            edits = loop.source.replace(
                {statement.value: f"-{loop.source.enclosed(statement.value)}"}
            )
            yield Change("sign", statement, edits, _SEEN, _TRIED, 0.2, redefines_loss=True)
