"""The sentences and tables of a conclusion."""

import math

import numpy as np

from gdtui.debug.evidence.case import Case, Outcome
from gdtui.debug.evidence.check import Match
from gdtui.debug.evidence.held import hold
from gdtui.debug.evidence.runs import entry_name
from gdtui.debug.evidence.slopes import measure
from gdtui.debug.finding import Comparison, Conclusion, Cure, Row, short
from gdtui.debug.rules.change import Change
from gdtui.text import as_list, count

HEADLINES = {
    "sign": "the steps go uphill",
    "wrong-gradient": "the gradient is wrong",
    "not-simultaneous": "the parameters are not updated together",
    "broadcast": "two shapes are broadcast into a table",
    "integer": "whole numbers cut off the steps",
    "not-reset": "the gradient piles up",
    "stale-gradient": "the gradient is not worked out again",
    "no-update": "the update does not reach the parameters",
    "symmetric-start": "the hidden units start equal",
    "overflow": "a number stops being finite",
    "stops-early": "the loop ends too soon",
    "rate-too-high": "the learning rate is too high",
    "rate-too-low": "the learning rate is too low",
    "needs-scaling": "the features need scaling",
    "labels": "the targets do not fit their rows or the loss",
    "model": "the model cannot fit",
    "wrong-loss": "the reported loss is miscalculated",
}
_ROWS_SHOWN = 12


def _value(case: Case, number: float) -> str:
    return short(case.sense * number if math.isfinite(number) else math.nan)


def course(case: Case) -> str:
    """How the run went, and by which number that was judged."""
    outcome, loss = case.outcome, case.meter.loss
    start, end = _value(case, outcome.start), _value(case, outcome.end)
    if loss is None:
        return (
            "gdtui found no loss in your program. "
            f"The squared length of its step goes from {start} to {end}."
        )
    if case.sense < 0:
        return f"The number that it maximises goes from {start} to {end}."
    if case.meter.is_theirs:
        return f"Your loss goes from {start} to {end}."
    where = case.loop.version.session.program.words(case.source.place(loss.node))
    return (
        f"gdtui measured a loss of its own from the difference on {where}, and it goes from "
        f"{start} to {end}."
    )


def agreement(case: Case, match: Match) -> str:
    """The loss that was checked may not be the one that `course` quotes."""
    quoted = [each for each in case.check.matches if each.loss == case.meter.loss]
    if not (case.meter.is_theirs and match.loss.is_implied) or any(e.sense for e in quoted):
        return "Its steps agree with the measured slopes."
    where = case.loop.version.session.program.words(case.source.place(match.loss.node))
    return (
        f"Its steps agree with the measured slopes of the error on {where}, but gdtui did not "
        "confirm that your own loss measures the same error."
    )


def updates(case: Case) -> str:
    shown = as_list(case.descent.names)
    return f"Your program updates {shown} in {count(case.outcome.run.steps, 'step')}."


def concluded(
    case: Case, change: Change, trial: Outcome | None, table: Comparison | None = None
) -> Conclusion:
    sentences, cure = [change.seen, course(case), change.tried], None
    if trial:
        sentences.append(f"It then ends at {_value(case, trial.end)}.")
        cure = Cure(change.label, trial.curve.times(case.sense))
    place = case.source.place(change.blamed)
    return Conclusion(
        change.code, HEADLINES[change.code], " ".join(sentences), place, cure, change.table or table
    )


def slopes_table(case: Case, match: Match, wrong: set[int] | None = None) -> Comparison | None:
    """The program's slopes beside the true ones, at its first step if that shows the difference."""
    measurement, gauge = match.measurement, match.loss.gauge
    with hold(case.loop.version, case.descent.target) as held:
        if not held.start:
            return None
        first = measure(
            held, case.descent.target, [held.start], measurement.span, measurement.entries
        )
    is_wrong = np.isin(measurement.owners, list(wrong or ()))
    is_telling = (
        gauge in first.slopes
        and np.isfinite(first.slopes[gauge]).all()
        and first.slopes[gauge].all()
    )
    shown = first if is_telling else measurement
    scale = case.meter.scale if case.meter.loss == match.loss else 1.0
    slopes = scale * shown.slopes[gauge][0] / shown.readings[0].counts.get(gauge, 1)
    name, theirs = "your step", shown.steps[0]
    rates = [
        fit.ratio
        for n, fit in match.fits.items()
        if fit.agrees and not fit.is_adaptive and n not in (wrong or ())
    ]
    if rates:  # A factor that the right slopes share is the rate, and no fault.
        name, theirs = (
            "your slope",
            theirs * scale / (rates[0] * shown.readings[0].counts.get(gauge, 1)),
        )
    variables = case.descent.target.variables
    rows = [
        Row(
            [entry_name(variables[n], index), short(own), short(true)],
            None if wrong is None else not is_off,
        )
        for (n, index), own, true, is_off in zip(
            shown.entries, theirs, slopes, is_wrong, strict=True
        )
    ]
    rows.sort(key=lambda row: len(rows) > 4 and row.is_right is not False)
    title = "The first step, checked" if is_telling else "A step near the start, checked"
    return Comparison(title, ["", name, "true slope"], rows[:_ROWS_SHOWN])
