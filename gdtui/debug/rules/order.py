"""One parameter moves before the slope of another is found."""

import ast
import math
from collections.abc import Iterator

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.check import Check
from gdtui.debug.evidence.held import Span, hold
from gdtui.debug.evidence.loops import Loop
from gdtui.debug.evidence.source import Edits, names_read
from gdtui.debug.evidence.version import Version
from gdtui.debug.rules.change import Change

_VISIBLE = 1e-3  # a change of the loss, as a share of it
_SEEN = "A parameter has already moved when this slope is found, so the step is not the gradient."
_TRIED = "gdtui replayed your program with every slope found first."


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if not case or case.has_optimiser or not case.check.agreeing or case.descent.target.inner:
        return
    if case.descent.target.has_lag:
        return
    if not case.is_sequential and not _depends_on_order(case, loop.version):
        return
    # On a bowl with one rate it is a slip if it changes the run. Elsewhere it must do harm.
    is_slip = case.check.stiffness is not None and case.check.agreeing.unevenness < 1.01
    for blamed, edits in _reorderings(loop, case):
        version = loop.edited(edits)
        if not _depends_on_order(case, version) and Check.of(case.descent, version).is_exact:
            least_gain = 0.0 if is_slip and _changes_the_run(case, edits) else 0.1
            yield Change("not-simultaneous", blamed, edits, _SEEN, _TRIED, least_gain)
            return


def _changes_the_run(case: Case, edits: Edits) -> bool:
    trial = case.trial(edits)
    pairs = zip(trial.curve.values, case.outcome.curve.values, strict=False) if trial else ()
    return not all(math.isclose(new, old, rel_tol=_VISIBLE) for new, old in pairs)


def _depends_on_order(case: Case, version: Version) -> bool:
    with hold(version, case.descent.target) as held:
        point = case.check.points[0]
        together, in_turn = held.read([held.query(point, e, Span()) for e in (list(point), [])])
    return not np.allclose(together.steps, in_turn.steps, rtol=1e-5, atol=1e-12)


def _reorderings(loop: Loop, case: Case) -> Iterator[tuple[ast.AST, Edits]]:
    source = loop.source
    updates = [source.statement(each.node) for each in case.updates]
    for first in updates[:1]:
        block = source.block(first)
        later = [e for e in block[block.index(first) + 1 :] if e not in updates]
        lasts = [e for e in block if e in updates]
        reading = [
            e
            for e in later
            if e.lineno < lasts[-1].lineno or len(lasts) == 1 or isinstance(e, ast.Return)
        ]
        early = [e for e in lasts if reading and e.lineno < reading[-1].lineno]
        if early:
            slope = next((e for e in reading if names_read(e) & loop.moving), reading[0])
            is_last = lasts[-1] in early
            yield (
                slope,
                source.move(early, reading[-1], is_last and not isinstance(reading[-1], ast.Return))
                if is_last
                else source.move(early, lasts[-1]),
            )
        for around in source.loops_around(first)[:1]:
            inside = [e for e in around.body if e not in updates and names_read(e) & loop.moving]
            if inside and around is not loop.node:
                yield (
                    inside[0],
                    source.move(around.body[: around.body.index(inside[0]) + 1], around),
                )
    assigned = [each for each in updates if isinstance(each, ast.Assign)]
    if len(assigned) == len(updates) > 1 and len({source.parents[e] for e in updates}) == 1:
        places = ", ".join(source.text(each.targets[0]) for each in assigned)
        values = ", ".join(source.text(each.value) for each in assigned)
        together = source.replace({updates[-1]: f"{places} = {values}"})
        yield updates[1], together + source.delete(*updates[:-1])
