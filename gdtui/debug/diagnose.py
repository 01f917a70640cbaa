"""From a file to a diagnosis."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.evidence.runs import FollowedRun, entry_name
from gdtui.debug.evidence.version import Version
from gdtui.debug.examine import examine
from gdtui.debug.finding import Conclusion
from gdtui.debug.probe.records import Edit, Ending
from gdtui.debug.program import LearnerProgram, Place
from gdtui.debug.repair.search import find_fix
from gdtui.debug.rules.ending import why_not_replayed, with_ending
from gdtui.debug.session import ProbeSession

_LOSSES_IN_JSON = 200
_THEIR_LOSS = "Your loss"
_NO_DESCENT = (
    "gdtui looks for a loop that moves some values again and again, by steps that depend on "
    "those values. It saw none. Check that the program calls its training code."
)
_NOT_THEN = "gdtui saw no descent running at that time, and did not check earlier loops."
_SLIPS = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, StopIteration)
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


@dataclass(frozen=True, eq=False)
class Diagnosis:
    finding: Conclusion
    program: LearnerProgram | None = None  # None for a log of losses
    parameters: list[str] = field(default_factory=list)
    steps: int = 0
    curve: LossCurve | None = None
    curve_title: str = _THEIR_LOSS
    descent: FollowedRun | None = None
    entry_names: list[str] = field(default_factory=list)
    update: Place | None = None
    modules: list[str] = field(default_factory=list)  # the learner's other files that ran
    output_lines: list[str] = field(default_factory=list)
    fix: tuple[Edit, ...] = ()  # It was run, and the program with it was found sound.

    def with_output(self, output: str) -> "Diagnosis":
        # A progress bar redraws its line, so only what follows the last return is kept.
        lines = [line.rstrip("\r").rpartition("\r")[2] for line in output.rstrip("\n").split("\n")]
        return replace(self, output_lines=[_COLOURS.sub("", line) for line in lines if output])

    @property
    def is_fault(self) -> bool:
        return self.finding.is_fault

    @property
    def losses(self) -> LossCurve | None:
        """The curve, if it is of a loss that the program itself computes."""
        return self.curve if self.curve_title == _THEIR_LOSS else None

    @property
    def line(self) -> int | str | None:
        place = self.finding.place
        return self.program.label(place) if self.program and place else None

    def thinned_losses(self) -> list[float | None] | None:
        if self.losses is None:
            return None
        steps, values = self.losses.steps, self.losses.values
        if len(values) > _LOSSES_IN_JSON:
            wanted = np.searchsorted(steps, np.linspace(steps[0], steps[-1], _LOSSES_IN_JSON)[:-1])
            values = values[[*dict.fromkeys(wanted.tolist()), -1]]
        return [value if math.isfinite(value) else None for value in values.tolist()]


@np.errstate(all="ignore")
def diagnose(session: ProbeSession, on_diagnosis: Callable[[Diagnosis], None]) -> Diagnosis:
    session.wait()
    try:
        return _diagnosed(session, on_diagnosis)
    except _SLIPS as error:  # The rules meet every kind of syntax, and may not expect one.
        message = (
            f"gdtui could not analyse this program, because of its own {type(error).__name__}."
        )
        failed = with_ending(session, Conclusion("unknown", "the analysis failed", message))
        return Diagnosis(failed, session.program, modules=session.report.modules)


def _why_no_verdict(version: Version) -> Conclusion:
    session = version.session
    failures = version.failures if session.snapshots and not session.killed_by else []
    if failures or session.has_stalled:
        reason = why_not_replayed(session, failures[0] if failures else Ending(timed_out=True))
        return Conclusion("unknown", "the program could not be replayed", reason)
    is_cut_short = session.report.ending.timed_out
    return Conclusion("unknown", "no descent was found", _NOT_THEN if is_cut_short else _NO_DESCENT)


def _diagnosed(session: ProbeSession, on_diagnosis: Callable[[Diagnosis], None]) -> Diagnosis:
    version, ending = Version.of(session), session.report.ending
    verdict = examine(version) if session.snapshots and not session.killed_by else None
    finding = verdict.conclusion if verdict else _why_no_verdict(version)
    is_earlier = bool(ending.crash and verdict and not verdict.loop.was_running(ending))
    first = with_ending(session, Conclusion("unknown", "", "") if is_earlier else finding)
    found = Diagnosis(first, session.program, modules=session.report.modules)
    found = _with_run(found, verdict.case) if verdict and verdict.case else found
    if verdict is None or verdict.changes is None:
        return found
    on_diagnosis(found.with_output(session.output))
    finding, fix = find_fix(verdict)
    if ending.crash and not fix:
        return found  # Nothing shows that the fault led to the error.
    return replace(found, finding=with_ending(session, finding, is_mended=bool(fix)), fix=fix)


def _with_run(found: Diagnosis, case: Case) -> Diagnosis:
    run, meter, variables = case.outcome.run, case.meter, case.descent.target.variables
    is_read = meter.loss is None or meter.loss.is_after or meter.loss.gauge.function
    curve = case.outcome.curve.times(case.sense)
    if not is_read:
        curve = meter.curve(case.loop.version, run, averaged=curve.is_noisy)
    title = "Measured loss" if meter.loss else "Step size²"
    return replace(
        found,
        parameters=case.descent.names,
        steps=run.steps,
        curve=curve,
        curve_title=_THEIR_LOSS if meter.is_theirs else title,
        descent=run,
        entry_names=[entry_name(variables[n], index) for n, index in run.entries],
        update=case.source.place(case.step_statement),
    )
