"""The verdict on a run: its outcome, the cause and the fix."""

from collections.abc import Mapping
from dataclasses import dataclass

from gdtui.engine.diagnose.advice import advise
from gdtui.engine.diagnose.evidence import Evidence
from gdtui.engine.diagnose.outcome import find_outcome
from gdtui.engine.diagnose.wording import explain
from gdtui.engine.linalg.arrays import quiet
from gdtui.engine.runs.descent import Descent
from gdtui.progress_callback import ProgressCallback, ignore_progress

OUTCOMES = (
    "undefined",
    "converged",
    "saddle-or-maximum",
    "diverged",
    "unbounded",
    "oscillating",
    "stopped-early",
    "unfinished",
)


@dataclass(frozen=True)
class Verdict:
    outcome: str
    cause: str  # never gives the remedy away
    advice: str
    fix: Mapping[str, object]  # the advice as settings, for Settings.changed
    final: bool
    reason: str = ""  # finer than the outcome: "timid", "valley", "cycle", …

    @property
    def text(self) -> str:
        return f"{self.cause} {self.advice}".strip()


@quiet
def judge(
    trace: Descent, step: int | None = None, on_progress: ProgressCallback = ignore_progress
) -> Verdict:
    """Looks only at the steps up to `step`, by default the latest."""
    case = Evidence(trace, trace.steps if step is None else min(step, trace.steps), on_progress)

    def reach() -> Verdict:
        outcome, reason = find_outcome(case)
        cause = explain(case, outcome, reason)
        advice, fix = advise(case, outcome, reason, cause)
        return Verdict(outcome, cause, advice, fix, case.final, reason)

    return case.space.remember(("verdict", case.plan, case.step, case.ending), reach)
