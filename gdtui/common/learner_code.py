"""What the grader and the debugger share: how a learner's code is run, and its common errors."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from typing import NamedTuple

COLUMN_AND_ROW = (
    "When a column, of shape (k, 1), meets a flat array, of shape (k,), numpy pairs every number "
    "with every other and makes a k×k table. Give both one shape: .ravel() flattens a column."
)
WHOLE_NUMBERS = (
    "An array made from whole numbers, like np.array([0, 0]), cannot hold fractions. "
    "Use floats, and look for int(), dtype=int and //."
)
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MPLBACKEND": "Agg",  # so that plt.show() does not wait for a window to close
    "PYTHONBREAKPOINT": "0",
}
LONGEST_QUOTE = 300
# The errors of Python, numpy, pandas and PyTorch that have one usual cause. The first match counts.
_CAUSES = (
    (r"^MemoryError:", "error", "Look for a huge array, or a list that grows for ever."),
    (r"^RecursionError:", "error", "The chain of calls goes too deep. Use a loop instead."),
    (r"Cannot cast.*to dtype\('int", "integer", WHOLE_NUMBERS),
    (r"non-broadcastable output|shapes \(\d+,\) \(\d+,\d+\) \(\d+,\)", "broadcast", COLUMN_AND_ROW),
    (
        r"not aligned|core dimension|cannot be multiplied|size mismatch|Dot product shape",
        "error",
        "A matrix product needs the last size of the left side to equal the first size of the "
        "right side, as in (m, n) @ (n, k). Print both shapes: one may need a transpose, or the "
        "other order.",
    ),
    (
        r"not be broadcast|not broadcast|must match the size|Unable to coerce|match the broadcast",
        "error",
        "The operators +, -, * and / work entry by entry, so both sides need the same shape. Print "
        "both shapes: you may want a matrix product (@), a transpose or a reshape.",
    ),
    (
        r"[Tt]arget size|batch_size",
        "error",
        "The predictions and the targets must have the same shape. Print both, and reshape one.",
    ),
    (
        r"with a sequence|arrays can be converted|cannot be converted to Scalar",
        "error",
        "An array is used where one number is needed. Check its shape: a sum or a mean may be "
        "missing.",
    ),
)


class ExplainedError(NamedTuple):
    happened: str
    advice: str = ""
    diagnosis: str = "error"


def explain_error(who: str, kind: str, text: str) -> ExplainedError:
    """`who` names the line that raised, and `kind` is the name of the exception's class."""
    error = f"{kind}: {' '.join(text.split())[:LONGEST_QUOTE]}"
    happened = f"{who} raised {error}".rstrip(": .") + "."
    for pattern, diagnosis, advice in _CAUSES:
        if re.search(pattern, error):
            return ExplainedError(happened, advice, diagnosis)
    return ExplainedError(happened)


def traced_calls(output: str) -> list[tuple[str, int, str]]:
    """The files, lines and functions in a traceback from faulthandler, innermost first."""
    calls = re.findall(r'File "(.+)", line (\d+) in (\S+)', output)
    # It writes each character that is not ASCII as an escape.
    return [(e.encode().decode("unicode_escape", "replace"), int(n), name) for e, n, name in calls]


def end_with_children(process: "subprocess.Popen[bytes]") -> None:
    """Ends a process that was started with start_new_session, and the rest of its group."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
