"""From a run to its verdict: the first rule that finds something, then advice, then words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import quiet
from gdtui.engine.core.trace import Trace
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.verdict.advice import advise
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.finding import Finding
from gdtui.engine.verdict.overfit import Overfit, can_overfit, find_overfit
from gdtui.engine.verdict.rules import RULES, TRACE_RULES
from gdtui.engine.verdict.trace_evidence import TraceEvidence
from gdtui.engine.verdict.trials import lowering_fix
from gdtui.engine.verdict.wording import (
    advice_in_words,
    cause_in_words,
    headline_of,
    result_in_words,
)

Seen = TypeVar("Seen", bound=TraceEvidence)


@dataclass(frozen=True)
class Verdict:
    outcome: str
    finding: str  # a stable code for the cause
    headline: str  # the state of the run, in a word or two
    detail: str  # the cause in this run's numbers; it never gives the remedy away
    advice: str = ""
    fix: Mapping[str, object] = field(default_factory=dict)  # the advice, for Settings.changed
    final: bool = False
    steps_to_go: float | None = None
    overfit: bool | None = None
    # What its sentences may quote, by the names in sentences.py. Points are in the data's units.
    facts: Mapping[str, object] = field(default_factory=dict)

    @property
    def cause(self) -> str:
        return f"{self.headline}. {self.detail}"

    @property
    def text(self) -> str:
        return f"{self.cause} {self.advice}".strip()


@quiet
def judge(
    descent: Descent,
    step: int | None = None,
    on_progress: ProgressCallback = ignore_progress,
    advises: bool = True,
) -> Verdict:
    """The verdict at `step`, by default the latest. Advice and forecasts take most of its time."""
    seen = Evidence(descent, descent.steps if step is None else step, on_progress)
    key = ("verdict", seen.plan, seen.step, seen.ending, advises)
    return seen.space.remember(key, lambda: _judge(seen, advises))


def _judge(seen: Evidence, advises: bool) -> Verdict:
    finding = _first(RULES, seen)
    overfit = False if can_overfit(seen) else None
    failed = finding.outcome in ("diverged", "undefined")
    if overfit is not None and not failed and (found := find_overfit(seen)):
        return _overfitted(seen, finding, found)
    if not advises:
        return replace(_in_words(finding, seen), overfit=overfit)
    to_go = seen.steps_to_go if finding.forecasts and seen.final else None
    if to_go is not None:
        to_go = float(f"{to_go:.2g}")
        facts = {**finding.facts, "to_go": to_go}
        finding = replace(finding, facts=facts, remarks=(*finding.remarks, "forecast"))
    fix, reaches = (
        (advise(seen, finding), None) if seen.space.has_hessian else lowering_fix(seen, finding)
    )
    return replace(
        _in_words(replace(finding, facts={**finding.facts, "result": reaches}), seen),
        advice=advice_in_words(seen, finding, fix) + result_in_words("reaches", reaches),
        fix=fix,
        steps_to_go=to_go,
        overfit=overfit,
    )


def _overfitted(seen: Evidence, finding: Finding, found: Overfit) -> Verdict:
    """It matters more than how the run ended, so its words and remedy replace the finding's."""
    facts: dict[str, object] = {
        "train": found.train,
        "test": found.test,
        "converged": finding.outcome == "converged",
    }
    facts |= {**finding.facts, "result": found.better}
    words = _in_words(Finding(finding.outcome, "overfit", facts), seen)
    advice = advice_in_words(seen, finding, found.fix) + result_in_words("tests", found.better)
    return replace(words, finding=finding.code, advice=advice, fix=found.fix, overfit=True)


@quiet
def judge_trace(trace: Trace) -> Verdict:
    """What can be told from a record alone, which may hold nothing but losses."""
    seen = TraceEvidence(trace)
    return _in_words(_first(TRACE_RULES, seen), seen)


def _first(rules: Iterable[Callable[[Seen], Finding | None]], seen: Seen) -> Finding:
    return next(finding for rule in rules if (finding := rule(seen)))


def _in_words(finding: Finding, seen: TraceEvidence) -> Verdict:
    facts = {**seen.facts, **finding.facts}
    words = headline_of(finding), cause_in_words(finding, facts)
    return Verdict(finding.outcome, finding.code, *words, final=seen.final, facts=facts)
