"""Programs that did not run to their end: they raised, died or were stopped."""

import signal
from dataclasses import replace

from gdtui.common.learner_code import explain_error, traced_calls
from gdtui.debug.finding import Conclusion, capitalised
from gdtui.debug.probe.records import Crash, Recording
from gdtui.debug.program import Place
from gdtui.debug.session import ProbeSession


def with_ending(session: ProbeSession, run: Recording, found: Conclusion) -> Conclusion:
    """What was `found` in the steps that ran, together with whatever cut them short."""
    if run.crash:
        error = _raised(session, run.crash)
        if not found.is_fault or not found.place or found.code == "stops-early":
            return error
        where = session.program.words(found.place)
        message = f"{error.message} Before that, on {where}, {found.headline}. {found.message}"
        return replace(error, message=message, cure=found.cure, table=found.table)
    if not run.timed_out:
        return found
    place = Place(*run.stopped_at) if run.stopped_at else None
    where = f" on {session.program.words(place)}" if place else ""
    note = (
        f"Your program was still running after {session.launch.timeout:g} seconds, and was "
        f"stopped{where}."
    )
    if not found.is_fault:
        note += (
            " If it should have ended, check the test that ends its loop. Otherwise, raise "
            "--timeout."
        )
    return replace(found, message=f"{note} {found.message}", place=found.place or place)


def _raised(session: ProbeSession, crash: Crash) -> Conclusion:
    place = Place(crash.file, crash.line) if crash.file and crash.line else None
    who = capitalised(session.program.words(place)) if place else "Your program"
    python = session.launch.python
    if crash.module:
        message = (
            f"{who} imports {crash.module}, which is not installed for the interpreter that was "
            f"used, {python}. Install it there, or name your own interpreter with --python PATH."
        )
        return Conclusion("error", "a package is missing", message, place)
    happened, advice, _ = explain_error(who, crash.kind, crash.text)
    if crash.kind == "EOFError":
        advice = "It asks for input. Give the answers through a pipe: echo 0.1 | gdtui debug FILE."
    message = f"{happened} {advice}".strip()
    return Conclusion("error", f"the program raised {crash.kind}", message, place)


def without_report(session: ProbeSession) -> Conclusion:
    """The program died, or would not stop, before the probe could report."""
    if session.timed_out:
        message = (
            f"Your program was stopped after {session.launch.timeout:g} seconds, inside one long "
            "call, so nothing could be read from it. Give it longer with --timeout."
        )
        return Conclusion("unknown", "the program did not finish", message)
    calls = traced_calls(session.output.rpartition("Fatal Python")[2], session.program.file)
    place = Place(session.program.file, calls[0][0]) if calls else None
    reason = signal.strsignal(-(session.status or 0)) or "unknown signal"
    message = f"Python itself was ended while it ran your program ({reason})."
    return Conclusion("error", "Python crashed", message, place)
