"""Programs that did not run to their end, and parts of them that could not be run or replayed."""

import signal
from dataclasses import replace

from gdtui.common.learner_code import LONGEST_QUOTE, explain_error
from gdtui.debug.finding import Conclusion, capitalised
from gdtui.debug.probe.records import Crash, Ending
from gdtui.debug.program import Place
from gdtui.debug.session import ProbeSession

_REFUSALS = {
    "network": "A replay may not use the network, and your program does.",
    "process": "A replay may not start other processes, and your program does.",
    "write": "A replay may not write outside its own copy of your files, and your program does.",
    "changed-file": "Your program reads a file that it then changes, so a replay cannot repeat it.",
    "mapped-file": "Your program has a file mapped for writing, which a replay cannot copy.",
}


def place_of(session: ProbeSession, ending: Ending) -> Place | None:
    """The innermost line of the learner's own."""
    files = (session.program.file, *session.report.modules)
    folder = str(session.program.path.absolute().parent)
    own = [
        Place(*e)
        for e in ending.stack
        if e[0] in files or (e[0].startswith(folder) and "-packages" not in e[0])
    ]
    return own[-1] if own else None


def with_ending(session: ProbeSession, found: Conclusion, is_mended: bool = False) -> Conclusion:
    """What was `found` in the steps that ran, together with whatever cut them short."""
    ending, program = session.report.ending, session.program
    place = place_of(session, ending)
    if session.killed_by:
        reason = signal.strsignal(session.killed_by)
        message = f"Python itself was ended while it ran your program ({reason})."
        found = Conclusion("error", "Python crashed", message, place)
    elif ending.crash:
        error = _raised(session, ending.crash, place)
        if is_mended:
            gone = "With the change, that error does not happen."
            error = replace(found, message=f"{found.message} {error.message} {gone}")
        elif found.is_fault and found.place and found.code != "stops-early":
            before = f"Before that, on {program.words(found.place)}, {found.headline}."
            message = f"{error.message} {before} {found.message}"
            error = replace(error, message=message, cure=found.cure, table=found.table)
        found = error
    elif ending.failure is not None:
        note = f"Your program exited with a failure: {ending.failure[:LONGEST_QUOTE]}."
        failed = Conclusion("error", "the program reported a failure", note, place)
        found = replace(found, message=f"{found.message} {note}") if found.is_fault else failed
    elif ending.timed_out:
        notes = [f"Your program was stopped after {session.launch.timeout:g} seconds."]
        if place:
            notes.append(f"It was then on {program.words(place)}.")
        if not found.is_fault:
            notes.append(
                "If it should have ended, check the test that ends its loop. "
                "Otherwise, raise --timeout."
            )
        found = replace(
            found, message=" ".join([*notes, found.message]), place=found.place or place
        )
    if skipped := [program.words(Place(program.file, line)) for line in session.started.skipped]:
        lines = "; ".join(skipped[:6])
        note = f"Your interpreter has no IPython, so these lines were skipped: {lines}."
        found = replace(found, message=f"{found.message} {note}")
    return found


def _raised(session: ProbeSession, crash: Crash, place: Place | None) -> Conclusion:
    who = capitalised(session.program.words(place)) if place else "Your program"
    if crash.module:
        message = (
            f"{who} imports {crash.module}, which is not installed for the interpreter that was "
            f"used, {session.launch.python}. Install it there, or name your own interpreter with "
            "--python PATH."
        )
        return Conclusion("error", "a package is missing", message, place)
    happened, advice, _ = explain_error(who, crash.kind, crash.text)
    if crash.kind == "EOFError":
        advice = "It asks for input. Give the answers through a pipe: echo 0.1 | gdtui debug FILE."
    message = f"{happened} {advice}".strip()
    return Conclusion("error", f"the program raised {crash.kind}", message, place)


def why_not_replayed(session: ProbeSession, failure: Ending) -> str:
    if reasons := [_REFUSALS[each] for each in dict.fromkeys(failure.refusals)]:
        return " ".join(reasons)
    if failure.crash and (place := place_of(session, failure)):
        where = session.program.words(place)
        return f"A replay raised {failure.crash.kind} on {where}, though your own run did not."
    return "A replay did not finish. It may have been too slow, or waited for an earlier thread."
