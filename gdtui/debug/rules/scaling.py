"""Features that differ so much in size that no rate suits them all."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gdtui.debug.evidence.case import Case, Outcome
from gdtui.debug.evidence.held import Span, hold
from gdtui.debug.evidence.loops import Loop, expressions
from gdtui.debug.evidence.source import last_name, names_read, targets
from gdtui.debug.evidence.version import Version
from gdtui.debug.finding import short
from gdtui.debug.probe.records import Gauge
from gdtui.debug.rules.change import Change, discarded
from gdtui.debug.rules.rates import best_factor, ladder

_LARGE = 6  # times the spread of the narrowest feature, or the 1 of an intercept
_LEAST_SIZE = 8
_IN_A_BOWL, _ELSEWHERE = 0.3, 0.5  # the shares of the possible fall that scaling must win
_FAR_LOWER = 2e-3  # times the rate
_MOST_TRIED = 4
_CLEARLY_LOWER = 0.75  # as a share of the loss at the best rate without scaling


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if not case or not case.meter.loss:
        return
    least_gain = _IN_A_BOWL if case.check.stiffness or case.outcome.is_unstable else _ELSEWHERE
    if not case.has_room(least_gain**2):
        return
    texts = discarded(loop, loop.before)
    if texts := {e: text for e, text in texts.items() if re.search("transform|scal|norm", text)}:
        seen = "This line scales the features, but its result is not kept."
        tried = "gdtui replayed your program with the result kept."
        edits = loop.source.replace(texts)
        yield Change("needs-scaling", next(iter(texts)), edits, seen, tried, redefines_loss=True)
    found = [e for e in _large_arrays(loop) if e[1] not in case.descent.names][:_MOST_TRIED]
    if not found or not (knob := case.knob):
        return
    source, unscaled = loop.source, _at_zero(case, loop.version)
    for statement, target, node in found:
        edits = source.insert(
            statement, [f"{target} = _gd.standardised({target})"], after=statement is not loop.node
        )
        # Smaller targets would lower any loss. With every weight at 0, only they count.
        if not np.allclose(_at_zero(case, loop.edited(edits)), unscaled, 1e-4, equal_nan=True):
            continue
        scaled, plain = ladder(case, knob, edits), ladder(case, knob)
        factor = best_factor(case.outcome, scaled)
        plain_factor = best_factor(case.outcome, plain)
        best, rival = scaled[factor], plain[plain_factor]
        if best is None or best.start == case.outcome.start == best.end:
            continue
        # The rate that is written may have been chosen for features that were meant to be scaled.
        is_meant = plain_factor < _FAR_LOWER < factor and (not rival or best.end <= rival.end)
        if is_meant or _beats(best, rival):
            yield Change(
                "needs-scaling",
                node,
                edits + (knob.times(factor) if factor != 1 else ()),
                f"{target} holds features of a large size, so the loss is a narrow valley, and no "
                "rate that was tried suits it.",
                f"gdtui replayed your program with each feature standardised, at a rate of "
                f"{short(factor * (knob.value or 1))}.",
                least_gain,
                label="scaled",
                is_fix=False,  # Later predictions would need the same scaling.
            )
            return


def _beats(scaled: Outcome, rival: Outcome | None) -> bool:
    return (
        rival is None or 0 <= scaled.end < _CLEARLY_LOWER * rival.end or rival.gain(scaled) > 0.15
    )


def _large_arrays(loop: Loop) -> list[tuple[ast.stmt, str, ast.AST]]:
    """The statement after which to scale, the name to scale, and where it got its value."""

    def is_large(node: ast.AST | None) -> bool:
        summary = loop.summary(node)
        return bool(
            summary
            and summary.shape
            and summary.sizes[1] > _LARGE * min(summary.sizes[0], 1)
            and summary.sizes[1] > _LEAST_SIZE
        )

    source = loop.source
    found: list[tuple[ast.stmt, str, ast.AST]] = []
    made = [e for e in loop.assigned_before if len(targets(e)) == 1 and is_large(e.value)]
    assigned = {
        source.text(target)
        for each in loop.statements
        for target in targets(each)
        if source.scope(each) is source.scope(loop.node)
    }
    for node in loop.sites:
        is_outer = isinstance(node, ast.Name | ast.Attribute) and source.scope(
            node
        ) is source.scope(loop.node)
        if (
            is_outer
            and is_large(node)
            and source.text(node) not in assigned
            and not source.text(node).endswith(".T")
        ):
            origins = [e for e in made if loop.summary(e.value) == loop.summary(node)]
            origins += [
                e
                for e in loop.assigned_before[::-1]
                if last_name(node) in map(last_name, targets(e))
            ]
            found.append((loop.node, source.text(node), origins[0] if origins else node))
    for each in made[::-1] if any(map(is_large, loop.sites)) else ():
        # Labels that are worked out from an array would change with it.
        tests = (e for later in loop.before[loop.before.index(each) :] for e in expressions(later))
        compared = (names_read(e) for e in tests if isinstance(e, ast.Compare) and loop.shape(e))
        if not any(last_name(each.targets[0]) in names for names in compared):
            found.append((each, source.text(each.targets[0]), each.value))
    return list(
        {(statement, text): (statement, text, node) for statement, text, node in found}.values()
    )


def _at_zero(case: Case, version: Version) -> list[float]:
    """The loss, and a fingerprint of the targets."""
    assert case.meter.loss
    gauges = [case.meter.loss.gauge]
    for site, side in case.descent.predictions.items():
        gauges.append(Gauge(site, "left" if side == "right" else "right"))
    with hold(version, replace(case.descent.target, gauges=gauges)) as held:
        zero = {number: 0 * values for number, values in held.start.items()}
        readings = [held.read_at([zero], span)[0] for span in {Span(), case.meter.span}]
    return [reading.mean(gauge) for reading in readings for gauge in gauges]
