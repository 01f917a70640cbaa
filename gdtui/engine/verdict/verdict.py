"""From a run to its verdict: the first rule that finds something, then advice, then words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.engine.core.arrays import quiet
from gdtui.engine.core.trace import Trace
from gdtui.engine.numerics.faults import faults_of, guarded
from gdtui.engine.numerics.runs.descent import Descent
from gdtui.engine.verdict.advice.choose import advise
from gdtui.engine.verdict.evidence import Evidence
from gdtui.engine.verdict.experiments.overfit import Overfit, can_overfit, find_overfit
from gdtui.engine.verdict.finding import Advice, Finding
from gdtui.engine.verdict.observations import Observations
from gdtui.engine.verdict.rules import RULES
from gdtui.engine.verdict.rules.loss_curve import described
from gdtui.engine.verdict.wording import advice_in_words, cause_in_words, remark_in_words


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
    wording: str = ""  # the code of its first sentence; one finding may have several
    remarks: tuple[str, ...] = ()  # the codes of its further sentences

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
    tests_overfit: bool = True,
) -> Verdict:
    """The verdict at `step`, by default the latest. Advice and forecasts take most of its time."""
    at, problem = descent.steps if step is None else step, descent.plan.problem
    trace = descent.trace_until(at)

    def analysed(watch: ProgressCallback) -> Verdict:
        return _judge(Evidence(descent, at, watch), advises, tests_overfit)

    def judged() -> Verdict:
        verdict, faults = guarded(problem, analysed, on_progress), faults_of(problem)
        return verdict if verdict and not faults else _after_a_fault(trace, faults.pop())

    key = ("verdict", descent.plan, len(trace.losses), trace.ending, advises, tests_overfit)
    return descent.plan.space.remember(key, judged)


@quiet
def judge_trace(trace: Trace) -> Verdict:
    """What can be told from a record alone, which may hold nothing but losses."""
    seen = Observations.while_finite(trace)
    return _in_words(described(seen), seen)


def _after_a_fault(trace: Trace, fault: Exception) -> Verdict:
    seen = Observations(trace)
    curve = described(seen)
    facts = {**curve.facts, "fault": fault, "error": type(fault).__name__}
    remarks = (*curve.remarks, "analysis-failed")
    failed = Finding(curve.outcome, "analysis-failed", facts, remarks=remarks, wording=curve.code)
    return _in_words(failed, seen)


def _judge(seen: Evidence, advises: bool, tests_overfit: bool) -> Verdict:
    finding = next(finding for rule in RULES if (finding := rule(seen)))
    overfit = False if tests_overfit and can_overfit(seen) else None
    failed = finding.outcome in ("diverged", "undefined")
    if overfit is not None and not failed and (found := find_overfit(seen)):
        return _overfitted(seen, finding, found)
    if not advises:
        return replace(_in_words(finding, seen), overfit=overfit)
    to_go = seen.steps_to_go if finding.forecasts and seen.final else None
    if to_go is not None:
        to_go = float(f"{to_go:.2g}")
        remark = "forecast" if to_go > 1 else "one-more-step"
        finding = replace(finding, remarks=(*finding.remarks, remark))
    verdict = replace(_in_words(finding, seen, to_go=to_go), steps_to_go=to_go, overfit=overfit)
    if (advice := advise(seen, finding)).fix:
        return _advised(verdict, seen, advice, "reaches")
    owed = seen.final and finding.outcome != "converged" and seen.knows_minima
    return replace(verdict, advice=remark_in_words("no-advice")) if owed else verdict


def _advised(verdict: Verdict, seen: Evidence, advice: Advice, remark: str) -> Verdict:
    """`remark` quotes the loss that the advice gave, if there is one."""
    remarks = () if advice.loss is None else (remark,)
    result = (remark_in_words(code, result=advice.loss) for code in remarks)
    return replace(
        verdict,
        advice=" ".join([advice_in_words(seen, advice.fix), *result]),
        fix=advice.fix,
        facts={**verdict.facts, "result": advice.loss},
        remarks=(*verdict.remarks, *remarks),
    )


def _overfitted(seen: Evidence, finding: Finding, found: Overfit) -> Verdict:
    """It matters more than how the run ended, so its words and remedy replace the finding's."""
    wording = "converged-overfit" if finding.outcome == "converged" else "overfit"
    wording = "penalised-overfit" if seen.space.scaling_matters else wording
    said = replace(finding, wording=wording, remarks=())
    words = _in_words(said, seen, train=found.train, test=found.test)
    return _advised(replace(words, overfit=True), seen, found.advice, "tests")


def _in_words(finding: Finding, seen: Observations, **more: object) -> Verdict:
    facts = {**seen.facts, **finding.facts, **more}
    words = cause_in_words(finding, facts)
    return Verdict(
        finding.outcome,
        finding.code,
        *words,
        final=seen.final,
        facts=facts,
        wording=finding.wording or finding.code,
        remarks=finding.remarks,
    )
