"""The way in: from a path to a diagnosis."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.debug.program import is_program, open_program
from gdtui.debug.session import Launch, ProbeSession

if TYPE_CHECKING:
    from gdtui.debug.diagnose import Diagnosis


def debug_file(
    path: Path,
    launch: Launch,
    on_progress: ProgressCallback = ignore_progress,
    on_diagnosis: Callable[["Diagnosis"], None] = lambda diagnosis: None,
) -> "Diagnosis":
    """`on_diagnosis` gets the first answer if a search for a fix follows, which may refine it."""
    if not is_program(path):
        from gdtui.debug.logs import diagnose_log

        return diagnose_log(path)
    session = ProbeSession(open_program(path), launch, on_progress)
    try:
        # numpy loads while the program runs.
        from gdtui.debug.diagnose import diagnose

        found = diagnose(session, on_diagnosis)
    finally:
        session.close()
    return found.with_output(session.output)
