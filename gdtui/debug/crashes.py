"""Puts into words whatever stopped a program."""

import re
import signal

from gdtui.common.learner_code import mistake_behind
from gdtui.debug.finding import Conclusion
from gdtui.debug.probe.records import Crash
from gdtui.debug.program import Place
from gdtui.debug.session import ProbeSession

_LONGEST_QUOTE = 300
_PRODUCT = (
    "A matrix product needs the last size of the left side to equal the first size of the right "
    "side, as in (m, n) @ (n, k). Print both shapes: one may need a transpose, or the other order."
)
_ENTRY_BY_ENTRY = (
    "The operators +, -, * and / work entry by entry, so both sides need the same shape. Print "
    "both shapes: you may want a matrix product (@), a transpose or a reshape."
)
# What numpy, pandas and PyTorch say, and what it means.
_EXPLANATIONS = (
    (r"not aligned|core dimension|cannot be multiplied|size mismatch|Dot product shape", _PRODUCT),
    (
        r"not be broadcast|not broadcast|must match the size|Unable to coerce|match the broadcast",
        _ENTRY_BY_ENTRY,
    ),
    (
        r"[Tt]arget size|batch_size",
        "The predictions and the targets must have the same shape. Print both, and reshape one.",
    ),
    (
        r"with a sequence|arrays can be converted|cannot be converted to Scalar",
        "An array is used where one number is needed. Check its shape: a sum or a mean may be "
        "missing.",
    ),
)


def explain(session: ProbeSession, crash: Crash) -> Conclusion:
    place = Place(crash.file, crash.line) if crash.file and crash.line else None
    who = session.program.words(place).capitalize() if place else "Your program"
    python = session.launch.python
    if crash.module:
        message = (
            f"{who} imports {crash.module}, which is not installed for the interpreter that was "
            f"used, {python}. Install it there, or name your own interpreter with --python PATH."
        )
        return Conclusion("error", "a package is missing", message, place)
    text = " ".join(crash.text.split())[:_LONGEST_QUOTE]
    message = f"{who} raised {crash.kind}: {text}".rstrip(": .") + "."
    advice = next((words for pattern, words in _EXPLANATIONS if re.search(pattern, text)), "")
    advice = (mistake_behind(text) or ("", advice))[1]
    if crash.kind == "EOFError":
        advice = "It asks for input. Give the answers through a pipe: echo 0.1 | gdtui debug FILE."
    elif crash.kind == "MemoryError":
        advice = "Look for a huge array, or a list that grows for ever."
    return Conclusion(
        "error", f"the program raised {crash.kind}", f"{message} {advice}".strip(), place
    )


def without_report(session: ProbeSession) -> Conclusion:
    """The program died, or would not stop, before the probe could report."""
    if session.timed_out:
        message = (
            f"Your program was stopped after {session.launch.timeout:g} seconds, inside one long "
            "call, so nothing could be read from it. Give it longer with --timeout."
        )
        return Conclusion("unknown", "the program did not finish", message)
    frames = re.findall(
        r'File "(.+)", line (\d+) in ', session.output.rpartition("Fatal Python")[2]
    )
    lines = [int(line) for file, line in frames if file == session.program.file]
    place = Place(session.program.file, lines[0]) if lines else None
    reason = signal.strsignal(-(session.status or 0)) or "unknown signal"
    return Conclusion(
        "error",
        "Python crashed",
        f"Python itself was ended while it ran your program ({reason}).",
        place,
    )
