"""From a file to a diagnosis."""

import math
import re
from dataclasses import dataclass, field, replace

import numpy as np

from gdtui.debug.evidence.curves import LossCurve, curve_of_steps
from gdtui.debug.evidence.descents import WatchedDescent
from gdtui.debug.evidence.find_descents import find_descents
from gdtui.debug.evidence.observed import ProgramEvidence
from gdtui.debug.evidence.source import Source
from gdtui.debug.finding import Conclusion, short
from gdtui.debug.probe.records import Edit
from gdtui.debug.program import LearnerProgram, Place
from gdtui.debug.rules import RULES, SHOWN_ON_PURPOSE
from gdtui.debug.rules.cut_short import with_ending, without_report
from gdtui.debug.rules.no_descent import backward_losses, idle_tensors, no_steps
from gdtui.debug.rules.outcome import ending, first_step_table, names_of, steps_made
from gdtui.debug.session import ProbeSession

_MOST_DESCENTS = 4
_LOSSES_IN_JSON = 200
# The factors by which noise alone can make the end of a run look worse than its start.
_NOISE_IN_A_STEP, _NOISE_IN_A_LOSS = 3, 1.3
_EARLY_BATCHES = 20
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


@dataclass(frozen=True, eq=False)
class Diagnosis:
    finding: Conclusion
    program: LearnerProgram | None = None  # None for a log of losses
    parameters: list[str] = field(default_factory=list)
    steps: int = 0
    losses: LossCurve | None = None
    descent: WatchedDescent | None = None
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
    def curve(self) -> LossCurve | None:
        """The losses or, if the program has none, its squared steps."""
        return self.losses or (curve_of_steps(self.descent) if self.descent else None)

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
def diagnose(session: ProbeSession) -> Diagnosis:
    program, run = session.program, session.wait()
    if run is None:
        return Diagnosis(without_report(session), program)
    source = Source(program, run)
    found = _judge(session, source)
    finding = with_ending(session, run, found.finding)
    return replace(found, finding=finding, program=program, modules=source.files[1:])


def _judge(session: ProbeSession, source: Source) -> Diagnosis:
    if idle := idle_tensors(session, source):
        return Diagnosis(idle, losses=backward_losses(source.run))
    descents = find_descents(source)[:_MOST_DESCENTS]
    if not descents and (unstarted := no_steps(session, source)):
        return Diagnosis(unstarted)
    judged = [_apply_rules(ProgramEvidence(session, source, descent)) for descent in descents]
    sound = [each for each in judged if each.finding.code is None]
    faults = [
        each
        for each in judged
        if each.is_fault and not (sound and each.finding.code in SHOWN_ON_PURPOSE)
    ]
    message = (
        "gdtui looks for a value that a loop updates again and again, as in w = w - rate * slope, "
        "or for a PyTorch optimiser. It saw neither. Check that the program calls its training "
        "code."
    )
    return next(
        iter(faults + sound + judged),
        Diagnosis(Conclusion("unknown", "no descent was found", message)),
    )


def _apply_rules(evidence: ProgramEvidence) -> Diagnosis:
    found = (rule(evidence) for rule in RULES)
    finding = next(filter(None, found), None) or _no_fault(evidence)
    descent = evidence.descent
    curve = evidence.drawn(evidence.loss_curve, descent) if evidence.loss_curve else None
    return Diagnosis(
        finding,
        parameters=list(dict.fromkeys(evidence.names.values())),
        steps=descent.count,
        losses=curve if curve and len(curve.values) > 1 else None,
        descent=descent,
        entry_names=evidence.entry_names,
        update=evidence.source.place(descent.sites[0]),
    )


def _no_fault(evidence: ProgramEvidence) -> Conclusion:
    """Sound only if the run made progress, and could be checked."""
    names, curve = names_of(evidence, evidence.names), evidence.loss_curve
    seen = f"Your program updates {names} in {steps_made(evidence)}."
    table = first_step_table(evidence)
    improves = evidence.end < evidence.start
    progress = evidence.curve.is_finite and improves
    if not curve and not evidence.measured.is_steady:  # The size of a noisy step says little.
        progress = evidence.descent.slowing < _NOISE_IN_A_STEP
    elif evidence.uses_batches:  # The loss of one batch says little too.
        early = max(evidence.start, np.median(evidence.curve.values[:_EARLY_BATCHES]))
        progress = evidence.end < _NOISE_IN_A_LOSS * early
    if not progress or evidence.descent.count < 2:
        message = (
            f"{seen} {ending(evidence)}, which shows no progress. No change that gdtui tried "
            "explains it."
        )
        return Conclusion("unknown", "the cause was not found", message, table=table)
    if curve:
        start, end = (short(evidence.sense * each) for each in (evidence.start, evidence.end))
        if evidence.sense < 0 and improves:
            seen += f" The number that it maximises rises from {start} to {end}."
        elif evidence.sense < 0:
            seen += f" The number that it maximises goes from {start} to {end}."
        elif improves:
            seen += f" Its loss falls from {start} to {end}."
        else:
            seen += f" Its loss goes from {start} to {end}."
    else:
        seen += f" It never computes a loss, so gdtui checked the steps alone. {ending(evidence)}."
    if not evidence.measured.surveys:
        seen += " Its steps could not be repeated in a replay, so its gradient was not checked."
    return Conclusion(None, "no fault was found", seen, table=table)
