"""Looks for a change under which the whole program is sound, and its loss ends lower."""

import time
from itertools import islice

from gdtui.debug import words
from gdtui.debug.evidence.source import Edits
from gdtui.debug.examine import examine
from gdtui.debug.finding import Conclusion
from gdtui.debug.judge import Judgement
from gdtui.debug.rules.change import Change

SEARCHING = "Looking for a fix"
_LEAST_SECONDS, _TIMES_THE_RUN = 15.0, 10
_KEPT_FOR_THE_PROOF = 0.4  # of the time that is left
_MOST_PROOFS = 4


def find_fix(verdict: Judgement) -> tuple[Conclusion, Edits]:
    """The fix, if there is one, and the conclusion as the search has refined it."""
    session, case = verdict.loop.version.session, verdict.case
    seconds = _LEAST_SECONDS + _TIMES_THE_RUN * session.report.ending.seconds
    seconds, began = (
        min(seconds, (1 - _KEPT_FOR_THE_PROOF) * session.seconds_left),
        time.monotonic(),
    )
    session.doing, session.fraction = SEARCHING, 0.0

    def goes_on(share: float) -> bool:
        used = (time.monotonic() - began) / seconds
        session.fraction = min(max(session.fraction, share, used), 1.0)
        return used < 1

    def helps(change: Change) -> bool:
        return (
            not case
            or change.code == "wrong-loss"
            or change.helps(case.outcome, case.trial(change.edits))
        )

    assert verdict.changes
    usable = (
        each for each in verdict.changes(goes_on) if each.is_fix and _is_written(verdict, each)
    )
    conclusion = None
    for change in islice(filter(helps, usable), _MOST_PROOFS):
        refined = _refined(verdict, change)
        if edits := _proved(verdict, change):
            return refined, edits
        conclusion = conclusion or refined
    return conclusion or verdict.conclusion, ()


def _is_written(verdict: Judgement, change: Change) -> bool:
    """False if it changes a line of a notebook that IPython rewrote."""
    version = verdict.loop.version
    return all(
        list(version.texts[e.file].lines[e.first - 1 : e.last])
        == version.session.program.lines(e.file)[e.first - 1 : e.last]
        for e in change.edits
    )


def _proved(verdict: Judgement, change: Change) -> Edits:
    """The edits, if the program is sound with them. The same slip may stand elsewhere too."""
    original, edits = verdict.loop.version, change.edits
    for _ in range(_MOST_PROOFS):
        version = original.edited(edits)
        version.may_run_longer = True
        found = examine(version)
        if not found or len(version.failures) > len(original.failures):
            break
        if found.conclusion.code is None:
            return edits if original.session.seconds_left > 0 else ()
        keeps_lines = all(len(each.lines) == each.last - each.first + 1 for each in edits)
        if found.conclusion.code != change.code or not found.changes or not keeps_lines:
            break
        more = next(found.changes(lambda share: False), None)
        if not more or not {e[:2] for e in edits}.isdisjoint(e[:2] for e in more.edits):
            break
        edits += more.edits
    return ()


def _refined(verdict: Judgement, change: Change) -> Conclusion:
    case, first = verdict.case, verdict.conclusion
    place = verdict.loop.source.place(change.blamed)
    if case is None or (change.code, place) == (first.code, first.place):
        return first
    trial = None if change.code == "wrong-loss" else case.trial(change.edits)
    return words.concluded(case, change, trial, first.table if change.code != "model" else None)
