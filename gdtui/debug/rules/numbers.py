"""Faults of number types: whole numbers that lose fractions, and floats that overflow."""

import ast
import math

import numpy as np

from gdtui.common.learner_code import WHOLE_NUMBERS
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Conclusion
from gdtui.debug.program import Place
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, second_point_table, tried

_ARITHMETIC_ERRORS = ("OverflowError", "ValueError", "ZeroDivisionError")
# What goes wrong and how to mend it, and what the replay did.
_OVERFLOWS = {
    "log": (
        "a probability is rounded to exactly 0 or 1, and log(0) is infinite. "
        "Clip the probabilities first, for example to between 1e-12 and 1 - 1e-12.",
        "with 0 kept out of log",
    ),
    "exp": (
        "exp is given a number so large that its result is infinite. In a softmax, first subtract "
        "the largest score of each row. Elsewhere, clip the number.",
        "with large numbers kept out of exp",
    ),
    "division": (
        "this line divides by exactly 0. Add a tiny number, such as 1e-12, to the divisor.",
        "with 0 kept out of the divisor",
    ),
}
_GAIN_FROM_FLOATS = 0.01  # the share of the fall that whole numbers must have cost
_GAIN_FROM_DIVISION = 0.05  # the same, for //
_SAFE_FALL = 0.1  # the share by which a guarded replay must lower the loss


def integer(evidence: ProgramEvidence) -> Conclusion | None:
    source, run, flow = evidence.source, evidence.run, evidence.flow
    stores = [source.node(site) for site in run.events.get("truncation", {})]
    stored = [_container(node) for node in stores if node and evidence.in_loop(node)]
    relevant = {flow.variable(node) for node in evidence.feeding}
    holders = [node for node in stored if flow.variable(node) in relevant]
    # Steps of less than 1 leave a whole number exactly where it was.
    links = ("truncated", "stuck") if holders else ("truncated",)
    cut = [chain.site for chain in evidence.descent.chains if chain.link in links]
    holders += [_container(evidence.codes[site].place) for site in cut if site in evidence.codes]
    if not holders:
        return _floor_division(evidence)
    whole = run.events.get("integers", {})
    nodes = [node for each in holders for node in blame.made_before(evidence, each)]
    made = [site for node in nodes if (site := source.site(node, "value")) in whole and site]
    before = min(map(whole.__getitem__, made), default=math.inf)
    trial = evidence.trial(before, floats_at=frozenset(made)) if made else None
    if not cut and not evidence.is_better(trial, _GAIN_FROM_FLOATS):
        return None
    message = (
        f"{ast.unparse(holders[0])} holds only whole numbers, so the fractions of each step are "
        f"lost. {tried(evidence, trial, 'with floats')} {WHOLE_NUMBERS}"
    )
    place = source.place(made[0]) if made else flow.place(holders[0])
    table = second_point_table(evidence) if cut else None
    cured = cure(evidence, trial, "with floats")
    return Conclusion("integer", "whole numbers cut off the update", message, place, cured, table)


def _container(node: ast.AST) -> ast.AST:
    target = getattr(node, "targets", [getattr(node, "target", node)])[0]
    target = getattr(target, "elts", [target])[0]
    return target.value if isinstance(target, ast.Subscript) else target


def _floor_division(evidence: ProgramEvidence) -> Conclusion | None:
    source, ticks = evidence.source, evidence.run.events.get("floor", {})
    for site in [site for site in ticks if source.node(site) in evidence.feeding][:3]:
        trial = evidence.trial(ticks[site], floats_at=frozenset([site]))
        if evidence.is_better(trial, _GAIN_FROM_DIVISION):
            message = (
                "The operator // rounds its result down to a whole number, and that changes each "
                f"step. {tried(evidence, trial, 'with / in its place')}"
            )
            cured = cure(evidence, trial, "with /")
            return Conclusion(
                "integer", "// cuts off the update", message, source.place(site), cured
            )
    return None


def overflow(evidence: ProgramEvidence) -> Conclusion | None:
    """The descent is good once log and exp are kept within what floats can hold."""
    raised = evidence.run.crash and evidence.run.crash.kind
    steps_fail = not np.isfinite(evidence.descent.points).all()
    if evidence.curve.is_finite and not steps_fail and raised not in _ARITHMETIC_ERRORS:
        return None
    divisions, before = _divisions(evidence)
    for style in ("clip", "shift"):
        trial = evidence.trial(before, guard=style, divisors_at=frozenset(divisions))
        guarded = {kind: trial.run.events.get(kind) for kind in _OVERFLOWS} if trial else {}
        if trial is None or not any(guarded.values()):
            return None
        start = evidence.start if np.isfinite(evidence.start) else trial.curve.values[0]
        if trial.curve.is_finite and trial.end < start - _SAFE_FALL * abs(start):
            # A sigmoid survives an overflow of exp. A softmax does not, and spoils the steps.
            order = ("exp", "log") if steps_fail or raised == "OverflowError" else ("log", "exp")
            kind = next(each for each in _in_order(trial, order) if guarded[each])
            site = trial.run.sites[next(iter(trial.run.events[kind]))]
            cause, change = _OVERFLOWS[kind]
            return Conclusion(
                "overflow",
                "the numbers become NaN or infinite",
                f"Your descent works, but {cause} {tried(evidence, trial, change)}",
                Place(site.file, site.line),
                cure(evidence, trial, f"with a safe {kind}"),
            )
    return None


def missing_data(evidence: ProgramEvidence) -> Conclusion | None:
    """The very first step is NaN, and so is some of the data that it reads."""
    source = evidence.source
    if not np.isnan(evidence.descent.deltas[:64]).any():
        return None
    for site in evidence.run.events.get("nan", {}):
        node = source.node(site)
        if node and node in evidence.feeding and not evidence.in_loop(node):
            message = (
                "The data on this line already holds NaN, and one NaN makes every slope NaN. "
                "Look for empty cells, and drop or fill those rows before you train."
            )
            return Conclusion("overflow", "the data holds NaN", message, source.place(site))
    return None


def _divisions(evidence: ProgramEvidence) -> tuple[list[int], float]:
    """The divisions that may meet a 0, and the tick of the first one before the loop."""
    source, run = evidence.source, evidence.run
    sites, before = [], math.inf
    for site, pairs in run.operands.items():
        node = source.node(site) if run.sites[site].kind == "/" else None
        ran = source.ran(node) if node else None
        if node and evidence.in_loop(node):
            sites.append(site)
        elif ran and 0 in pairs[0][1].values:
            sites.append(site)
            before = min(before, ran[0])
    return sites, before


def _in_order(trial: Rerun, functions: tuple[str, str]) -> list[str]:
    """A division by 0 is the cause only if no exp overflowed first."""
    first = {kind: min(ticks.values()) for kind, ticks in trial.run.events.items()}
    is_cause = first.get("division", math.inf) < first.get("exp", math.inf)
    return ["division", *functions] if is_cause else [*functions, "division"]
