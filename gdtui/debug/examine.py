"""Goes through the loops of one version of a program, and judges each descent."""

import ast
import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice

from gdtui.debug import words
from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.descents import LoopDescent, identify
from gdtui.debug.evidence.loops import Loop, as_update, calls, is_product
from gdtui.debug.evidence.losses import candidates
from gdtui.debug.evidence.source import last_name, targets
from gdtui.debug.evidence.version import Version
from gdtui.debug.finding import Conclusion, Cure
from gdtui.debug.judge import Judgement, judge
from gdtui.debug.rules import MISTAKES, SETTINGS
from gdtui.debug.rules.change import Change

_MOST_DESCENTS = 8
_MOST_OF_ONE_LOOP = 4
_MOST_REVIVALS = 8
_COMPILED = (
    "Your loss is computed inside a function that jit compiles, where gdtui cannot read it. "
    "Return the loss from that function, and print it."
)
_IDLE = "This loop computes gradients and takes steps, but gdtui saw no parameter change in it."
# A program may show these on purpose, beside a run of the same code that works.
_SHOWN_ON_PURPOSE = (
    "rate-too-high",
    "rate-too-low",
    "needs-scaling",
    "stops-early",
    "symmetric-start",
    "overflow",
    "unknown",
)


def examine(version: Version) -> Judgement | None:
    """The verdict that matters most. None if there is no descent."""
    verdicts: list[Judgement] = []
    for verdict in islice(_verdicts(_outermost(version), Counter()), _MOST_DESCENTS):
        if verdict.conclusion.is_fault and verdict.conclusion.code not in _SHOWN_ON_PURPOSE:
            return verdict
        verdicts.append(verdict)
    sound = [each for each in verdicts if each.conclusion.code is None]
    working = {_method(each) for each in sound}
    others = [each for each in verdicts if each not in sound and _method(each) not in working]
    faults = [each for each in others if each.conclusion.is_fault]
    doubts = [
        each
        for each in others
        if not each.case
        or (each.case.descent.has_feedback and (each.case.meter.is_theirs or each.changes))
    ]
    return next(chain(faults, doubts, sound, verdicts), None)


def _method(verdict: Judgement) -> frozenset[str]:
    loop = verdict.loop
    steps = [each.node for each in loop.updates] + [*calls(loop.statements, "step")]
    return frozenset("".join(loop.source.text(each).split()) for each in steps)


def _outermost(version: Version) -> list[Loop]:
    loops = [Loop(version, each) for each in version.survey.executions if each.parent is None]
    ending = version.session.report.ending
    if not ending.timed_out or any(each.edited for each in version.texts.values()):
        return loops
    # Only what was running can have taken the time.
    return [loop for loop in loops if loop.was_running(ending)]


def _verdicts(loops: list[Loop], seen: Counter[object]) -> Iterator[Judgement]:
    for loop in loops:
        if loop.execution.name.number and (loop.node, loop.position) in seen:
            continue
        seen.update([loop.node, (loop.node, loop.position)])
        if seen[loop.node] > _MOST_OF_ONE_LOOP or not loop.may_step:
            continue
        revive = cache(partial(_revived, loop))
        if _starts_at_nan(loop) and (revived := revive()):
            yield revived
            continue
        descent = (
            identify(loop) if loop.execution.passes > 3 or _looks_like_training(loop) else None
        )
        case = Case.of(descent) if descent and _is_training(descent) else None
        if case:
            verdict = judge(case)
            # A fault can cut the loss off from the parameters, so that no trial can be scored.
            is_blind = verdict.conclusion.code == "unknown" and not case.descent.losses
            yield (revive() if is_blind else None) or verdict
            continue
        if descent and not descent.losses and _is_compiled(loop):
            yield Judgement(
                Conclusion("unknown", "the gradient was not checked", _COMPILED), loop, None
            )
            continue
        inner = list(_verdicts(loop.children, seen))
        is_stuck = all(not each.case or each.conclusion.code == "unknown" for each in inner)
        if is_stuck and (revived := revive()):
            yield revived
        elif not inner and not loop.moving and (still := _still(loop)):
            yield judge(still)
        elif not inner and not loop.parent and _has_training_calls(loop):
            place = loop.source.place(loop.node)
            yield Judgement(Conclusion("unknown", "no descent was found", _IDLE, place), loop, None)
        else:
            yield from inner


def _has_training_calls(loop: Loop) -> bool:
    return "backward" in loop.called and ("step" in loop.called or bool(loop.updates))


def _still(loop: Loop) -> Case | None:
    """A wrong gradient may be 0 at the start, so that nothing ever moves."""
    descent = identify(loop, may_be_still=True) if loop.updates else None
    is_found = descent and descent.has_feedback and descent.losses and _is_training(descent)
    return Case.of(descent) if descent and is_found else None


def _is_training(descent: LoopDescent) -> bool:
    """Other loops carry values too: they add up, run a model forwards, or scale the columns."""
    loop = descent.loop
    if not descent.is_sure:
        return False
    if any(each.is_named and not each.is_after for each in descent.losses):
        return True
    has_steps = bool(loop.updates or calls(loop.statements, "step", "subtract", "apply_updates"))
    if loop.fills_table and not any(is_product(each.step) for each in loop.updates):
        return False
    if loop.execution.passes <= 3:
        return has_steps and (loop.may_end_early or bool(descent.losses and not loop.parent))
    return has_steps or any(each.is_implied for each in descent.losses)


def _is_compiled(loop: Loop) -> bool:
    functions = {loop.source.scope(each) for each in loop.statements}
    marks = (mark for each in functions for mark in getattr(each, "decorator_list", ()))
    return any("jit" in loop.source.text(each) for each in marks)


def _starts_at_nan(loop: Loop) -> bool:
    named = (each for each in candidates(loop) if each.is_named and not each.is_after)
    return any((first := loop.summary(e.node)) and not math.isfinite(first.low) for e in named)


def _looks_like_training(loop: Loop) -> bool:
    block = loop.source.block(loop.node)
    nearby = block[block.index(loop.node) :][:2]  # An update may be indented too little.
    written = (as_update(node) for each in nearby for node in ast.walk(each))
    steps = [each.step for each in written if each]
    return bool(
        loop.updates
        or any(map(is_product, steps))
        or (loop.may_end_early and any(_is_worked_out(loop, each) for each in steps))
        or calls(loop.statements, "step", "backward")
        or any(e.is_named and not e.is_after and not e.gauge.function for e in candidates(loop))
    )


def _is_worked_out(loop: Loop, step: ast.expr) -> bool:
    """Whether a step is a call, or is the name of a product."""
    made = (e for e in loop.statements if last_name(step) in map(last_name, targets(e)))
    return isinstance(step, ast.Call) or any(map(is_product, made))


def _revived(loop: Loop) -> Judgement | None:
    """A loop that looks like training holds no descent. A change that makes one is the cure."""
    if not _looks_like_training(loop):
        return None
    proposed = (each for rule in (*MISTAKES, *SETTINGS) for each in rule(loop, None))
    cures = (
        (e, case) for e in islice(proposed, _MOST_REVIVALS) if (case := _descent_with(loop, e))
    )
    change, case = next(cures, (None, None))
    if change is None or case is None:
        return None
    message = f"{change.seen} {change.tried} {words.course(case)}"
    place, cure = loop.source.place(change.blamed), Cure(change.label, case.outcome.curve)
    conclusion = Conclusion(change.code, words.HEADLINES[change.code], message, place, cure)
    return Judgement(conclusion, loop, None, lambda _: chain([change], (each for each, _ in cures)))


def _descent_with(loop: Loop, change: Change) -> Case | None:
    version = loop.edited(change.edits)
    version.may_run_longer = True
    name = loop.execution.name
    loops = (Loop(version, e) for e in version.survey.executions if e.name[:2] == name[:2])
    descent = next(filter(None, map(identify, loops)), None)
    case = Case.of(descent) if descent and _is_training(descent) else None
    if not case or not (case.check.agreeing or case.has_optimiser or case.check.has_potential):
        return None
    outcome = case.outcome
    return case if outcome.share_left < 0.9 or outcome.end < min(outcome.start, 0) else None
