"""Faults of order: parameters that move one at a time, and rows shuffled without their targets."""

import ast
import math

import numpy as np

from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Conclusion, short
from gdtui.debug.program import Place
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import cure, entry_table, names_of, tried

_FITTED = 0.02  # how near to 1 each pull of coordinate descent is
_ELSEWHERE = 0.1  # the share of its way by which an unshuffled replay must end apart
_SCORE_GAIN = 0.4  # the share by which it must raise a score
_LAST_LOSS = 0.5  # the most that its last loss may be, as a share of the run's
_LATE_LOSS = 0.6  # the same, for the mean of the later half


def not_simultaneous(evidence: ProgramEvidence) -> Conclusion | None:
    """A later step changes when the earlier parameters of the same pass are kept still."""
    descent = evidence.descent
    if (
        len(descent.shapes) < 2
        or evidence.uses_optimiser
        or evidence.is_incomplete
        or _is_coordinate_descent(evidence)
    ):
        return None
    # Two names for one array show only from the second step.
    for step, taken in enumerate(descent.deltas[:2]):
        held = evidence.steps_when_held([0 * taken], step=step)
        if held is None:
            return None
        together = held[0, 0]
        differs = np.abs(together - taken) > evidence.precision.same_step * np.abs(taken).max()
        if differs[descent.masks[descent.owners[0]]].any():
            return None  # The replay does not repeat the run.
        if differs.any():
            index = int(differs.argmax())
            late = descent.owners[index]
            early = [*descent.shapes][: [*descent.shapes].index(late)]
            message = (
                f"The slope for {evidence.names[late]} is found after {names_of(evidence, early)} "
                f"has already moved. So step {step + 1} changes {evidence.entry_names[index]} by "
                f"{short(taken[index])}, where gradient descent changes it by "
                f"{short(together[index])}. Work out every slope first, and only then update."
            )
            columns = {"your step": taken, "all at once": together}
            table = entry_table(evidence, f"Step {step + 1}, checked", columns, [*~differs])
            place = blame.reading_line(evidence, late, early)
            return Conclusion(
                "not-simultaneous", "one parameter moves too soon", message, place, None, table
            )
    return None


def _is_coordinate_descent(evidence: ProgramEvidence) -> bool:
    """Each step is fitted to its own parameter's curvature, which no accident does."""
    surveys, rate = evidence.measured.surveys, evidence.rate
    if rate is None or not surveys:
        return rate is None and not any(evidence.descent.shapes.values())
    pulls = -np.diag(surveys[2].jacobian)
    varies = evidence.varies_within_step(rate)
    return varies or (bool(np.abs(pulls - 1).max() < _FITTED) and rate.value != 1)


def parted_labels(evidence: ProgramEvidence) -> Conclusion | None:
    """The fit is far better with nothing shuffled, which cannot be if rows keep their targets."""
    ticks = evidence.run.events.get("reorder", {})
    sites = [site for site, tick in ticks.items() if tick <= evidence.descent.window[1]]
    if not sites or not evidence.loss_curve:
        return None
    trial = evidence.trial(min(ticks[site] for site in sites), unshuffle=True)
    changed = [site for site in sites if trial and site in trial.run.events.get("unshuffled", {})]
    if trial is None or not changed or not _fits_far_better(evidence, trial):
        return None
    message = (
        "The rows and their targets are put in different orders, so each row is trained towards "
        "another row's target. Use one order for both, as in X, y = X[order], y[order]. "
        f"{tried(evidence, trial, 'with the order left alone')}"
    )
    place, cured = _where_applied(evidence, changed[-1]), cure(evidence, trial, "not shuffled")
    return Conclusion("labels", "the targets are parted from their rows", message, place, cured)


def _fits_far_better(evidence: ProgramEvidence, trial: Rerun) -> bool:
    """A lucky last batch lowers the loss too, but leaves the parameters where they were."""
    own, other = (d.points[-1] - d.points[0] for d in (evidence.descent, trial.descent))
    moved = math.dist(own, other) > _ELSEWHERE * math.hypot(*other)
    if evidence.sense < 0:  # a score, such as R² or a likelihood
        return moved and trial.end < evidence.end - _SCORE_GAIN * max(
            abs(evidence.end), abs(trial.end)
        )
    late, other_late = (
        c.values[len(c.values) // 2 :].mean() for c in (evidence.curve, trial.curve)
    )
    return moved and 0 <= trial.end < _LAST_LOSS * evidence.end and other_late < _LATE_LOSS * late


def _where_applied(evidence: ProgramEvidence, site: int) -> Place:
    """The line that uses a random order as an index, or else the line that reorders."""
    flow, node = evidence.flow, evidence.source.node(site)
    users = {
        flow.place(each)
        for each in evidence.feeding
        if isinstance(each, ast.Subscript) and node in flow.slice(each.slice)
    }
    return users.pop() if len(users) == 1 else evidence.source.place(site)
