"""A right descent whose reported loss is miscalculated."""

import ast
import re
from collections.abc import Callable, Iterator

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.check import Match
from gdtui.debug.evidence.held import hold
from gdtui.debug.evidence.influence import influences, read_edited
from gdtui.debug.evidence.loops import calls
from gdtui.debug.evidence.runs import follow
from gdtui.debug.evidence.slopes import measure
from gdtui.debug.evidence.source import is_operation, last_name, names_read, targets
from gdtui.debug.repair.mutations import Mutation, mutations
from gdtui.debug.rules import shapes
from gdtui.debug.rules.change import Change

_QUICK_PASS = 0.01  # seconds
_SEEN = "The steps are right, but the loss that your program reports is not the one they descend."
_TRIED = (
    "gdtui replayed your program with this line changed, and the reported loss then agrees with "
    "the steps."
)
_KINDS = (
    "indentation",
    "sign",
    "negation",
    "operator",
    "call",
    "brackets",
    "call brackets",
    "complement",
    "variable",
    "renaming",
    "wrapping",
    "number",
)


def disputed(case: Case) -> Match | None:
    """The reported loss, if it is neither what the steps descend nor a usual measure of that."""
    check, agreeing = case.check, case.check.agreeing
    reported = [e for e in case.descent.losses if e.is_reported and not e.is_held_out]
    if not reported and not case.meter.is_theirs:  # Their loss is only stored, and does not fall.
        reported = [e for e in case.descent.losses if e.is_named and not e.is_held_out]
    implied = [each for each in check.matches if each.loss.is_implied]
    named = [e for e in reported if e.is_named] or [
        e.loss for e in check.matches if e.loss in reported and any(map(e.is_parallel_to, implied))
    ]
    if not agreeing or not named or case.sense < 0:
        return None
    loss, run = min(named, key=lambda each: each.rank), case.runs[0]
    if not any(each.loss == loss for each in check.matches):
        curve = run.curve(loss.gauge)
        # A loss that follows many steps may cover only the last batch, or be slow to read.
        is_apart = case.descent.target.inner or (
            curve and run.seconds > _QUICK_PASS * len(curve.values)
        )
        if curve and is_apart and 0 <= curve.end < curve.start:
            return None
        check.cover(case.descent.losses[loss])
    theirs = [each for each in check.matches if each.loss in named]
    if not theirs or any(each.sense > 0 for each in theirs):
        return None
    own = min(theirs, key=lambda each: each.loss.rank)
    is_noisy = bool(case.descent.target.inner) or case.outcome.curve.is_noisy or not run.is_smooth
    descending = {e.loss.gauge.site for e in check.matches if e.sense > 0}
    usual = [
        e
        for e in check.matches
        if e.loss.is_implied and (is_noisy or e.loss.gauge.site in descending)
    ]
    return None if any(map(own.is_parallel_to, usual)) else own


def running_totals(case: Case) -> Iterator[Change]:
    """A total of the loss that is not set back to 0 for each epoch, and so only grows."""
    loop, source = case.loop, case.source
    added = {last_name(each.target) for each in loop.statements if isinstance(each, ast.AugAssign)}
    for loss in case.descent.losses:
        curve = case.runs[0].curve(loss.gauge)
        if not (
            loss.is_reported
            and curve
            and len(curve.values) > 1
            and np.all(np.diff(curve.values) >= 0)
        ):
            continue
        for start in source.block(loop.node):
            names = set(map(last_name, targets(start)))
            if (
                start.lineno < loop.node.lineno
                and names & added & names_read(loss.node)
                and loss.is_named
            ):
                edits = source.move([start], loop.node.body[0])
                curves = [
                    run.curve(loss.gauge) for run in follow(loop.edited(edits), case.descent.target)
                ]
                if curves and curves[0] and curves[0].end < curves[0].start:
                    seen = f"{min(names)} is never set back to 0, so the reported loss only grows."
                    tried = "gdtui replayed your program with this line inside the loop."
                    yield Change("wrong-loss", start, edits, seen, tried)


def multiplied_by_rows(case: Case) -> Iterator[Change]:
    """A sum that is multiplied by the number of rows, as in 1/2*m, where 1/(2*m) was meant."""
    loop, source, match = case.loop, case.source, case.check.agreeing
    squares = [e for e in case.check.matches if e.loss.gauge.measure == "squares" and e.sense > 0]
    if not match or not match.loss.is_named or not squares:
        return
    for node in loop.expressions:
        if not (isinstance(node, ast.BinOp) and is_operation(node, ast.Mult)):
            continue
        rows, half = loop.summary(node.right), source.text(node.left).replace(" ", "")
        if not re.fullmatch(r"1(\.0?)?/2(\.0?)?", half) or not rows or rows.shape or rows.low < 3:
            continue
        edits = source.replace({node: f"1 / (2 * {source.enclosed(node.right)})"})
        mended = read_edited(case, match, edits, 1)[0]
        own, total = match.measurement.readings[0], squares[0].loss.gauge
        ratios = [each.mean(match.loss.gauge) / each.mean(total) for each in (own, mended)]
        is_mean = np.allclose(ratios, [rows.low / 2, 1 / (2 * rows.low)], atol=0)
        if is_mean and np.array_equal(mended.steps, match.measurement.steps[0]):
            seen = "This line multiplies the sum of the squared errors by the number of rows."
            tried = (
                "gdtui replayed your program with brackets, and the loss is then half their mean."
            )
            yield Change("wrong-loss", node, edits, seen, tried)


def _parts_targets_from_loss(case: Case, mutation: Mutation) -> bool:
    """Once a target is only added to a logarithm, wrong steps can match the slopes by chance."""
    is_weighted_log = is_operation(mutation.node, ast.Mult) and "log" in case.source.text(
        mutation.node
    )
    return mutation.kind == "operator" and is_weighted_log


def changes(case: Case, own: Match, goes_on: Callable[[float], bool]) -> Iterator[Change]:
    """Edits, to what feeds the loss alone, under which the steps descend it."""
    loop, measurement = case.loop, own.measurement
    feeding = [
        e for e, found in influences(case, own).items() if found.feeds_loss and not found.steps
    ]
    printed = case.source.statement(own.loss.node)
    feeding += [printed, *loop.called_by(printed)]
    # What backward() is called on is the loss that they meant.
    meant = {last_name(getattr(e.func, "value", None)) for e in calls(loop.statements, "backward")}
    found = [
        e
        for statement in dict.fromkeys(feeding)
        if meant.isdisjoint(map(last_name, targets(statement)))
        for e in mutations(loop, statement)
        if e.kind in _KINDS and not isinstance(e.node, ast.Expr)
        if not _parts_targets_from_loss(case, e)
    ]
    found = sorted(found, key=lambda each: each.cost)
    reshaped = [Mutation("shape", 0, e.blamed, e.edits) for e in shapes.changes(loop, case)]
    found = reshaped + found
    agreeing = [e for e in case.check.matches if e.sense > 0 and e.measurement is measurement]
    usual = [
        e
        for e in case.check.matches
        if e.measurement is measurement
        and e.loss.is_implied
        and e.loss.gauge.site in {a.loss.gauge.site for a in agreeing}
    ]

    def mends(mutation: Mutation) -> bool:
        version = loop.edited(mutation.edits)
        with hold(version, case.descent.target, is_brief=True) as held:
            readings = held.read_at(measurement.points, measurement.span, measurement.entries)
            values = np.array([each.mean(own.loss.gauge) for each in readings])
            is_same = np.array_equal([each.steps for each in readings], measurement.steps)
            if not is_same or not (values > 0).all() or np.allclose(values, own.values):
                return False
            again = measure(
                held, case.descent.target, measurement.points, measurement.span, measurement.entries
            )
        match = Match(own.loss, again, again.fits(own.loss.gauge))
        return bool(match.fits) and (match.sense > 0 or any(map(match.is_parallel_to, usual)))

    results = zip(found, loop.version.session.each(mends, found), strict=True)
    for number, (mutation, is_mended) in enumerate(results):
        if not goes_on(number / len(found)):
            return
        if is_mended:
            yield Change("wrong-loss", mutation.node, mutation.edits, _SEEN, _TRIED)
