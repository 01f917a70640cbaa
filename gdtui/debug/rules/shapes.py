"""Shapes that combine into a table."""

import math

from gdtui.common.learner_code import COLUMN_AND_ROW
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Comparison, Conclusion, Row
from gdtui.debug.probe.records import Excerpt
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, tried

_OTHER_LOSS = 0.05  # the share by which the loss must change when the shapes are made one
_GAIN = 0.1, 1.3  # what the crossing must have cost: a share of the fall, or a ratio
_FEWEST_ROWS = 5  # a shorter length may be that of the features


def broadcast(evidence: ProgramEvidence) -> Conclusion | None:
    source, run = evidence.source, evidence.run
    crossings = [
        site
        for site, pairs in run.operands.items()
        if _crossed(*pairs[0]) and (node := source.node(site)) and evidence.in_loop(node)
    ]
    grown = [site for site in evidence.descent.sites if _grew_wrongly(evidence, site)]
    # A product of a column and a row is also how an outer product is written on purpose.
    sums = [site for site in crossings if run.sites[site].kind in "+-"]
    for sites in dict.fromkeys(each for each in (tuple(crossings), tuple(sums)) if each):
        trial = evidence.trial(align=frozenset(sites))
        differs = trial is not None and abs(trial.end - evidence.end) > _OTHER_LOSS * abs(
            evidence.end
        )
        learns = trial is not None and 0 <= trial.end < trial.curve.values[0]
        if grown or evidence.is_better(trial, *_GAIN) or (differs and learns and sums):
            return _table_made(evidence, _first_cause(evidence, sums or crossings), grown, trial)
    if not grown:
        return None
    message = (
        f"{_growth(evidence, grown)}Its gradient must have the same shape as it has. "
        "Check the axis of each sum, and each transpose."
    )
    place = blame.gradient_line(evidence, {(grown[0], 0)})
    return Conclusion("broadcast", "the update changes a parameter's shape", message, place)


def _first_cause(evidence: ProgramEvidence, sites: list[int]) -> int:
    """One that feeds the steps, if any does."""
    return next((s for s in sites if evidence.source.node(s) in evidence.feeding), sites[0])


def _crossed(left: Excerpt, right: Excerpt) -> bool:
    """Two different lists of k numbers, laid out so that they give k × k."""
    size = math.prod(left.shape)
    if (
        size < 2
        or size != math.prod(right.shape)
        or (left.values == right.values and any(left.values))
    ):
        return False
    if size not in left.shape or size not in right.shape:
        return False
    return left.shape[::-1].index(size) != right.shape[::-1].index(size)


def _grew_wrongly(evidence: ProgramEvidence, site: int) -> bool:
    """A plain 0 may be the start of a whole vector, but not of one with an entry for each row."""
    before, after = evidence.run.updates[site].grown or ((), ())
    if math.prod(after) == math.prod(before):
        return False
    rows = max(
        (max(array.shape) for array in evidence.run.arrays.values() if array.shape), default=0
    )
    lengths = {n for (s, _), shape in evidence.descent.shapes.items() if s != site for n in shape}
    sampled = [pair for pairs in evidence.run.operands.values() for pair in pairs[0]]
    lengths_of_data = {max(each.shape) for each in sampled if each.shape} | {rows}
    return math.prod(before) > 1 or max(after) in {
        n for n in lengths_of_data - lengths if n >= _FEWEST_ROWS
    }


def _table_made(
    evidence: ProgramEvidence, site: int, grown: list[int], trial: Rerun | None
) -> Conclusion:
    left, right = evidence.run.operands[site][0]
    size = math.prod(left.shape)
    message = (
        f"Here an array of shape {left.shape} meets one of shape {right.shape}, which gives "
        f"{size}×{size} numbers instead of {size}. {_growth(evidence, grown)}"
        f"{tried(evidence, trial, 'with one shape for both')} {COLUMN_AND_ROW}"
    )
    rows = [
        Row(["left side", str(left.shape)]),
        Row(["right side", str(right.shape)]),
        Row(["result", str((size, size))], is_right=False),
    ]
    return Conclusion(
        "broadcast",
        "two shapes combine into a table",
        message,
        evidence.source.place(site),
        cure(evidence, trial, "with one shape"),
        Comparison("The shapes on this line", ["", "shape"], rows),
    )


def _growth(evidence: ProgramEvidence, grown: list[int]) -> str:
    change = evidence.run.updates[grown[0]].grown if grown else None
    if not change:
        return ""
    name = evidence.names[grown[0], 0]
    return f"The first update changes the shape of {name} from {change[0]} to {change[1]}. "
