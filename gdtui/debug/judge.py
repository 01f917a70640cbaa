"""From the evidence on one descent to a verdict. A fault is named only if its cure helped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice

import numpy as np

from gdtui.debug import words
from gdtui.debug.evidence.case import Case, Outcome
from gdtui.debug.evidence.check import Match
from gdtui.debug.evidence.curves import LossCurve, shortfall
from gdtui.debug.evidence.held import Span
from gdtui.debug.evidence.loops import Loop
from gdtui.debug.evidence.true_descent import descend_truly
from gdtui.debug.finding import Conclusion, Cure, short
from gdtui.debug.repair.replacements import cuts
from gdtui.debug.rules import MISTAKES, SETTINGS, reporting
from gdtui.debug.rules.change import Change
from gdtui.debug.rules.gradient import Mismatch

GoesOn = Callable[[float], bool]  # It is told the share of a search that is done.
_NEARLY_AS_GOOD = 0.1  # the share of the best change's fall that another may leave out
_OF_ANY_GRADIENT = ("integer", "broadcast", "not-reset", "no-update", "stale-gradient")
_WELL_DONE = 0.1  # of the first loss
_WELL_DONE_IN_BATCHES = 0.5  # True slopes can lower the loss of one batch in any program.
_FEW_EDITS, _MOST_LOSSES = 60, 150
_FEW_PARAMETERS = 8
_DISPUTED = "But the loss that it reports has other slopes, and gdtui could not tell why."
_UNEVEN = 2.5  # times


@dataclass
class Judgement:
    conclusion: Conclusion
    loop: Loop
    case: Case | None
    # The changes that may be its fix, the likeliest first.
    changes: Callable[[GoesOn], Iterator[Change]] | None = field(default=None)


def helping(case: Case, changes: Iterator[Change]) -> Iterator[tuple[Change, Outcome]]:
    for change in changes:
        may_win = (
            change.redefines_loss
            or change.is_forward
            or case.has_room(max(change.least_gain, 0) ** 2)
        )
        trial = case.trial(change.edits) if may_win else None
        if trial and change.helps(case.outcome, trial):
            yield change, trial


def judge(case: Case) -> Judgement:
    mistakes = helping(case, (each for rule in MISTAKES for each in rule(case.loop, case)))
    if case.mismatch and not (case.has_optimiser or case.has_transform):
        # A change that leaves the gradient wrong has helped by chance.
        mistakes = (
            e for e in mistakes if e[0].code in _OF_ANY_GRADIENT or case.is_right_with(e[0].edits)
        )
    if first := next(mistakes, None):
        return _accused(case, *first, (change for change, _ in mistakes))
    if (match := case.mismatch) and (verdict := _mismatched(case, Mismatch(case, match))):
        return verdict
    own = None if match else reporting.disputed(case)
    mended = reporting.changes(case, own, _for_a_few()) if own else ()
    found = chain(reporting.running_totals(case), reporting.multiplied_by_rows(case), mended)
    if change := next(found, None):
        conclusion = words.concluded(case, change, None)
        return Judgement(conclusion, case.loop, case, lambda _: chain([change], found))
    if own and (verdict := _against_own_loss(case.judged_by(own), own)):
        return verdict
    proposed = (each for rule in SETTINGS for each in rule(case.loop, case))
    rivals = list(helping(case, chain(_evened(case), proposed)))
    if rivals:
        best = min((trial for _, trial in rivals), key=lambda trial: trial.end)
        rivals.sort(key=lambda each: each[1].gain(best) > _NEARLY_AS_GOOD)
        others = (each for each, _ in rivals[1:] if each.code == rivals[0][0].code)
        return _accused(case, *rivals[0], others)
    verdict = _looked_at_again(case) or _where_it_rests(case) or _unaccused(case)
    # A loss that is reported afterwards, or beside batches, may be that of other rows.
    is_apart = own and (own.loss.is_after or (case.descent.target.inner and case.meter.is_theirs))
    is_doubtful = not is_apart and verdict.conclusion.code is None
    return _doubted(case, own, verdict) if own and is_doubtful else verdict


def _doubted(case: Case, own: Match, sound: Judgement) -> Judgement:
    """Either the steps or the reported loss may be wrong. Only a fix can tell which."""
    message, place = f"{sound.conclusion.message} {_DISPUTED}", case.source.place(own.loss.node)
    doubt = Conclusion("unknown", "the reported loss could not be confirmed", message, place)

    def changes(goes_on: GoesOn) -> Iterator[Change]:
        tries = count()
        yield from reporting.changes(case, own, lambda _: next(tries) < _MOST_LOSSES and goes_on(0))
        if alone.has_room(_WELL_DONE) and not case.has_optimiser:
            found = Mismatch(alone, own).changes(None, goes_on)
            yield from (replace(each, least_gain=_WELL_DONE) for each in found)

    alone = case.judged_by(own)
    return Judgement(doubt, case.loop, alone, changes)


def _where_it_rests(case: Case) -> Judgement | None:
    """Steep slopes at the start can hide a wrong term, which then moves the place of rest."""
    run, known, target = case.runs[0], case.check.agreeing, case.descent.target
    is_small = len(run.entries) <= _FEW_PARAMETERS and not target.variables[0].is_single
    is_at_rest = run.slowing < 1e-3 and run.is_smooth and case.outcome.share_left > 1e-9
    is_plain = not (target.inner or case.loop.may_project or case.is_sequential)
    if not (known and is_small and is_at_rest and is_plain):
        return None
    match = case.check.near(run.end, known)
    if (
        not match
        or match.sense
        or any(each.has_penalty or each.is_adaptive for each in known.fits.values())
    ):
        return None
    alone = case.judged_by(match)
    verdict = _mismatched(alone, Mismatch(alone, match)) if alone.mismatch else None
    return verdict if verdict and verdict.conclusion.is_fault else None


def _looked_at_again(case: Case) -> Judgement | None:
    """A run that ends badly may agree with the slopes only on its first row, or of another loss."""
    if not case.has_room(_WELL_DONE_IN_BATCHES) or case.has_optimiser or not case.check.agreeing:
        return None
    known = case.check.agreeing.loss
    if case.descent.target.inner:
        case.check.cover(Span(short=False))
    wrong = [e for e in case.check.matches if not e.sense and (e.loss.is_named or e.loss == known)]
    if not (match := min(wrong, key=lambda each: each.loss.rank, default=None)):
        return None
    mismatch = Mismatch(case.judged_by(match), match)
    conclusion = _unaccused(case).conclusion
    if conclusion.code is None:
        return _if_mended(mismatch, ("variable", "drop", "sign", "factor"))
    return Judgement(
        conclusion, case.loop, mismatch.case, lambda goes_on: mismatch.changes(None, goes_on)
    )


def _against_own_loss(case: Case, own: Match) -> Judgement | None:
    """The steps descend some loss, but one slip may keep them from descending the reported one."""
    if case.has_optimiser or not case.has_room(_WELL_DONE):
        return None
    return _if_mended(Mismatch(case, own), ("variable", "drop", "sign"))


def _for_a_few() -> GoesOn:
    """The diagnosis waits only for the likeliest edits."""
    tries = count()
    return lambda _: next(tries) < _FEW_EDITS


def _if_mended(mismatch: Mismatch, kinds: Sequence[str]) -> Judgement | None:
    changes = mismatch.changes(kinds, _for_a_few())
    found = helping(mismatch.case, (replace(each, least_gain=_WELL_DONE) for each in changes))
    first = next(found, None)
    return first and _accused(mismatch.case, *first, (change for change, _ in found))


def _accused(case: Case, change: Change, trial: Outcome, others: Iterator[Change]) -> Judgement:
    conclusion = words.concluded(case, change, trial)
    return Judgement(conclusion, case.loop, case, lambda _: chain([change], others))


def _evened(case: Case) -> Iterator[Change]:
    """One slope may be a sum while the others are means."""
    match = case.check.agreeing
    if match and match.unevenness > _UNEVEN and not case.has_optimiser:
        sizes = {size for node in case.loop.sites for size in case.loop.shape(node) or ()}
        is_count = any(np.isclose(match.unevenness, size, rtol=1e-3) for size in sizes)
        if is_count or case.outcome.is_unstable:
            rates = sorted(abs(each.ratio) for each in match.fits.values())
            # Steps that are too long make a run unstable, and steps that are too short do not.
            for usual in (rates[0], rates[-1])[:: 1 if case.outcome.share_left > 0.5 else -1]:
                found = Mismatch(case, match, usual).changes(("call", "scaling", "drop"))
                yield from islice(found, 2)


def _mismatched(case: Case, mismatch: Mismatch) -> Judgement | None:
    """None if the steps differ from the slopes, and yet lead to the minimum."""
    match = mismatch.match
    if case.has_optimiser and mismatch.code != "sign":
        has_cuts = any(cuts(case.loop, case.loop.statements)) and case.has_room(_WELL_DONE)
        return _if_mended(mismatch, ("cut",)) if has_cuts else None
    is_downhill = all(fit.ratio < 0 and not fit.agrees for fit in match.fits.values())
    has_root = abs(case.outcome.end) < 1e-9 * abs(case.outcome.start) and not match.loss.is_sure
    if (case.has_transform and is_downhill) or has_root:
        return None
    cure = descend_truly(case, match)
    gain = shortfall(cure.start, cure.end if np.isfinite(cure.end) else np.inf, cure.values[-1])
    is_sure = len(mismatch.wrong) < len(match.fits) or mismatch.code == "sign"
    is_far = gain > (0.001 if is_sure else 0.1 if match.loss.is_implied else 0.01)
    is_far |= is_sure and cure.values[-1] < 0.9 * cure.end
    is_done = gain < 0.001 and cure.end < cure.start and case.outcome.has_progress
    if is_done and not is_far and cure.is_at_rest and (cure.is_whole or not is_sure):
        return None
    # If no step at all agrees, this may be the wrong loss, so the run itself must have done badly.
    most_left = _WELL_DONE if case.runs[0].is_smooth else _WELL_DONE_IN_BATCHES
    is_plain = (
        is_sure or case.outcome.share_left > most_left or (case.meter.is_theirs and cure.is_whole)
    )
    is_bounded = cure.values[-1] >= 0 if match.loss.is_sure else cure.is_at_rest
    table = words.slopes_table(case, match, mismatch.wrong)
    if (
        is_far
        and is_plain
        and len(cure.values) > 1
        and (is_bounded or cure.is_at_rest)
        and mismatch.code != "stale-gradient"
        and not mismatch.may_be_meant
    ):
        digits = 3 if short(cure.values[-1]) != short(cure.end) else 6
        first, last, own = (
            short(case.sense * e, digits) for e in (*cure.values[[0, -1]], cure.end)
        )
        reached = (
            f"On the rows of the first step, the true slopes take the loss from {first} to {last}, "
            f"where your own steps reach {own}."
            if match.measurement.span.short and case.descent.target.inner
            else f"Steps along the true slopes take it from {first} to {last}, where your own "
            f"steps reach {own}."
        )
        skipped = 0 if cure.is_from_start else case.runs[0].steps
        curve = LossCurve(skipped + np.arange(len(cure.values), dtype=float), cure.values)
        scale = case.meter.scale if case.meter.loss == match.loss else 1.0
        conclusion = Conclusion(
            mismatch.code,
            words.HEADLINES[mismatch.code],
            f"{mismatch.seen} {words.course(case)} {reached}",
            case.source.place(mismatch.blamed),
            Cure("true slopes", curve.times(case.sense * scale)),
            table,
        )
    else:
        message = f"{mismatch.seen} {words.course(case)} gdtui could not show that this does harm."
        conclusion = Conclusion(
            "unknown", "the gradient could not be confirmed", message, table=table
        )

    def changes(goes_on: GoesOn) -> Iterator[Change]:
        yield from mismatch.changes(goes_on=goes_on)
        if not is_sure and match.loss.is_reported and goes_on(1):
            yield from reporting.changes(case, match, goes_on)

    return Judgement(conclusion, case.loop, case, changes)


def _unaccused(case: Case) -> Judgement:
    """Sound only if the gradient was checked, and the run made real progress."""
    outcome, check = case.outcome, case.check
    match = check.agreeing
    if match:
        checked = words.agreement(case, match)
    elif case.has_optimiser or case.has_transform:
        checked = "A library computes its gradient from its loss." if case.meter.loss else ""
    elif check.nearest:
        checked = "Its steps are not plain gradient steps, but they end near the lowest loss."
    elif check.has_potential and outcome.run.slowing < 0.5:
        checked = "Its steps could be the slopes of a loss, and they shrink."
    else:
        checked = ""
    seen = f"{words.updates(case)} {words.course(case)}"
    table = words.slopes_table(case, match) if match else None
    if doubt := _doubt_about_progress(case):
        conclusion = Conclusion(
            "unknown", "the cause was not found", f"{seen} {doubt}", table=table
        )
    elif not checked:
        message = f"{seen} gdtui found no loss whose slopes it could compare with the steps."
        conclusion = Conclusion("unknown", "the gradient was not checked", message)
    else:
        conclusion = Conclusion(None, "no fault was found", f"{seen} {checked}", table=table)
    return Judgement(conclusion, case.loop, case)


def _doubt_about_progress(case: Case) -> str | None:
    outcome = case.outcome
    if not outcome.has_progress or not outcome.curve.is_finite:
        return "That is no real progress, and no change that gdtui tried explains it."
    if case.meter.loss and outcome.has_passed_its_best:
        return "It was much lower on the way, and gdtui could not tell why it rose again."
    if not outcome.has_learnt:
        return "A model with every weight at 0 does about as well, so it has learnt little."
    if not (outcome.run.has_turned or case.descent.has_feedback):
        return "Every step is the same, and gdtui could not tell why."
    called = case.loop.called
    idle = [e.name for e in case.descent.idle if e.has_autograd and e.routes[0][0] in called]
    if idle and case.has_room(0.02):
        return f"The parameter {idle[0]} never changes, and gdtui could not tell why."
    return None
