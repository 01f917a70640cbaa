"""What the grader and the debugger share: how a learner's code is run, and its common errors."""

import os
import re
import signal
import subprocess
from contextlib import suppress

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
# numpy's two ways to refuse `w -= table`.
_TABLE_INTO_VECTOR = re.compile(r"non-broadcastable output|shapes \(\d+,\) \(\d+,\d+\) \(\d+,\)")


def mistake_behind(error_text: str) -> tuple[str, str] | None:
    """The diagnosis and advice for an error of numpy's that has only one usual cause."""
    if error_text.startswith("Cannot cast") and "to dtype('int" in error_text:
        return "integer", WHOLE_NUMBERS
    if _TABLE_INTO_VECTOR.search(error_text):
        return "broadcast", COLUMN_AND_ROW
    return None


def end_with_children(process: "subprocess.Popen[bytes]") -> None:
    """Ends a process that was started with start_new_session, and the rest of its group."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
