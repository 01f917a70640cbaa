"""Words for how a run ended, and for how a trial compares with it."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from gdtui.debug.evidence.descents import Array
from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.finding import Comparison, Cure, Row, short
from gdtui.debug.probe.records import Slot
from gdtui.text import as_list, count

_ROWS_SHOWN = 12


def ending(evidence: ProgramEvidence) -> str:
    """For example, "The loss ends at 0.258"."""
    if not evidence.loss_curve:
        slowing = evidence.descent.slowing
        if not evidence.descent.deltas.any():
            return "Every step is 0"
        if not math.isfinite(slowing) or slowing > 2:
            return "Your steps keep growing"
        return f"Your last step is {short(100 * slowing)}% of the size of your first"
    end = evidence.sense * evidence.end
    return (
        f"Your loss ends at {short(end if math.isfinite(end) else evidence.loss_curve.values[-1])}"
    )


def tried(evidence: ProgramEvidence, trial: Rerun | None, change: str) -> str:
    """The run's ending, and the trial's if that was better. `change` begins with "with"."""
    if trial is None or not trial.end < evidence.end:
        return f"{ending(evidence)}."
    if not evidence.loss_curve:
        share = short(100 * trial.descent.slowing)
        return (
            f"{ending(evidence)}. In a replay {change}, the steps shrink to {share}% of the first."
        )
    return (
        f"{ending(evidence)}. In a replay {change}, it reaches {short(evidence.sense * trial.end)}."
    )


def cure(evidence: ProgramEvidence, trial: Rerun | None, label: str) -> Cure | None:
    if trial is None or not math.isfinite(trial.end):
        return None
    curve = evidence.drawn(trial.curve.times(evidence.sense), trial.descent)
    return Cure(label, curve, bool(evidence.loss_curve))


def names_of(evidence: ProgramEvidence, slots: Collection[Slot]) -> str:
    return as_list(dict.fromkeys(name for slot, name in evidence.names.items() if slot in slots))


def entry_table(
    evidence: ProgramEvidence,
    title: str,
    columns: dict[str, Array],
    right: Sequence[bool] | None = None,
    entries: Sequence[int] | None = None,
) -> Comparison:
    """A row for each watched entry, or each of `entries`. In a long one, wrong rows come first."""
    rows = [
        Row(
            [evidence.entry_names[entry], *(short(column[index]) for column in columns.values())],
            None if right is None else bool(right[index]),
        )
        for index, entry in enumerate(entries or range(len(evidence.entry_names)))
    ]
    rows = sorted(rows, key=lambda row: len(rows) > 4 and row.is_right is not False)
    return Comparison(title, ["", *columns], rows[:_ROWS_SHOWN])


def second_point_table(evidence: ProgramEvidence) -> Comparison | None:
    points, deltas = evidence.descent.points, evidence.descent.deltas
    if len(points) < 2:
        return None
    wanted = points[0] + deltas[0]
    right = np.abs(wanted - points[1]) <= 0.01 * np.abs(deltas[0])
    columns = {"should be": wanted, "is": points[1]}
    return entry_table(evidence, "After the first step", columns, [*right])


def first_step_table(
    evidence: ProgramEvidence,
    wrong: set[int] | None = None,
    at: int = 0,
    sense: float | None = None,
) -> Comparison | None:
    """The program's slopes beside those of its loss. `wrong` holds indices among the entries."""
    measured, slopes = evidence.measured, evidence.measured.slopes
    if slopes is None:
        return None
    steps = evidence.descent.deltas[0][measured.entries] if at == 0 else measured.steps[at]
    rate = evidence.rate.value if evidence.rate else None
    is_plain = bool(rate) and measured.is_steady and not evidence.descent.memories
    theirs = -(sense or evidence.sense) * steps / rate if rate and is_plain else steps
    name = "your slope" if is_plain else "your step"
    # A factor that all the right slopes share is no fault, and must not look like one.
    known = [i for i, slope in enumerate(theirs) if slope and i not in (wrong or ())]
    factors = slopes[at][known] / theirs[known]
    if is_plain and known and np.ptp(factors) < 0.01 * factors[0] and abs(factors[0] - 1) > 0.02:
        name, theirs = f"your slope × {short(factors[0])}", theirs * factors[0]
    columns = {name: theirs, "true slope": slopes[at]}
    right = None if wrong is None else [index not in wrong for index in range(len(theirs))]
    title = "The first step, checked" if at == 0 else "A step near the start, checked"
    return entry_table(evidence, title, columns, right, measured.entries)


def steps_made(evidence: ProgramEvidence) -> str:
    return count(evidence.descent.count, "step")
