"""Gradients that are never set back to zero."""

import ast
from itertools import pairwise

import numpy as np

from gdtui.debug.evidence.observed import ProgramEvidence
from gdtui.debug.finding import Conclusion
from gdtui.debug.probe.records import Backward
from gdtui.debug.program import Place
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, entry_table, names_of, tried

_HEADLINE = "the gradient piles up"
_REPEATS = 5
_SAME_GROWTH = 1e-4  # as a share of the first step
_GAIN = 0.05  # the share of the fall that piling must have cost, if no sum shows it


def not_reset(evidence: ProgramEvidence) -> Conclusion | None:
    """With the parameters held, the step grows by the same amount each time."""
    descent, backwards = evidence.descent, evidence.backwards
    if len(backwards) >= 3:
        return _in_torch(evidence, backwards[0]) if _never_cleared(backwards[:40]) else None
    if descent.count < 3 or evidence.measured.is_steady:
        return None
    held = evidence.steps_when_held([0 * descent.points[0]], _REPEATS)
    if held is None:
        return None
    steps, first = held[0], held[0, 0]
    grows = np.abs(np.diff(steps, axis=0) - first) <= _SAME_GROWTH * np.abs(first)
    piles = grows.all(axis=0) & (first != 0)
    sums = [
        site
        for site, divides in descent.memories.items()
        if not divides and _runs_on(evidence, site)
    ]
    if not piles.any() and not sums:
        return None
    slots = [slot for slot, own in descent.masks.items() if piles[own].any() or not piles.any()]
    trial = evidence.trial(difference=frozenset(slots))
    # A rate that warms up makes the step grow too, but then no sum does.
    if not (sums and piles.any()) and not evidence.is_better(trial, _GAIN):
        return None
    message = (
        f"Each step for {names_of(evidence, slots)} also contains the earlier gradients. Set the "
        f"gradient to zero at the start of every step. "
        f"{tried(evidence, trial, 'with only the newest gradient')}"
    )
    columns = dict(zip(("first", "second", "third"), steps, strict=False))
    right = [owner not in slots for owner in descent.owners]
    table = entry_table(evidence, "Three steps from the same point", columns, right)
    place = _where_summed(evidence, sums) or blame.update_line(evidence, slots)
    return Conclusion(
        "not-reset", _HEADLINE, message, place, cure(evidence, trial, "with a reset"), table
    )


def _runs_on(evidence: ProgramEvidence, site: int) -> bool:
    """Whether a plain sum lasts for many steps without starting again."""
    code, update = evidence.source.update(site), evidence.run.updates[site]
    within = [c for c in update.chains if c.steps and evidence.descent.covers(c.steps[0].tick)]
    if code is None or code.decays or any(chain.link != "chain" for chain in within):
        return False
    marks = evidence.descent.ticks[:3]
    return any(c.steps[0].tick <= marks[0] and marks[-2] < c.steps[-1].tick for c in within[:1])


def _where_summed(evidence: ProgramEvidence, sums: list[int]) -> Place | None:
    """Where the sum is set to zero, which is too far out, or else where it is added to."""
    flow = evidence.flow
    if not sums:
        steps = {code.step for code in evidence.codes.values()}
        added = [n for n in evidence.feeding if isinstance(flow.parents[n], ast.AugAssign)]
        return next((flow.place(node) for node in added if node not in steps), None)
    code = evidence.source.update(sums[0])
    starts = [node for node in flow.given(code.place) if not evidence.depends(node)] if code else []
    starts = [node for node in starts if code and flow.scope(node) is flow.scope(code.node)]
    return flow.place(starts[0]) if starts else evidence.source.place(sums[0])


def _never_cleared(calls: list[Backward]) -> bool:
    """Some tensor usually still has its gradient at a backward() that follows a move."""
    calls = [c for c in calls if c.site == calls[0].site and len(c.values) == len(calls[0].values)]
    for index in range(len(calls[0].values)):
        after_move = [
            later.leftover[index]
            for earlier, later in pairwise(calls)
            if repr(earlier.values[index]) != repr(later.values[index])
        ]
        if len(after_move) >= 2 and np.mean(after_move) >= 0.5:
            return True
    return False


def _in_torch(evidence: ProgramEvidence, backward: Backward) -> Conclusion:
    trial = evidence.trial(clear_gradients=True)
    call = "optimizer.zero_grad()" if evidence.uses_optimiser else ".grad.zero_() on each parameter"
    message = (
        "backward() adds to .grad, and .grad still holds the gradient of the step before. Call "
        f"{call} before each backward(). {tried(evidence, trial, 'with the gradients cleared')}"
    )
    place = evidence.source.place(backward.site)
    return Conclusion("not-reset", _HEADLINE, message, place, cure(evidence, trial, "with a reset"))
