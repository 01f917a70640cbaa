"""Loops that end before their work is done."""

import ast
import math

from gdtui.debug.evidence.observed import ProgramEvidence, Rerun
from gdtui.debug.evidence.source import Source
from gdtui.debug.finding import Conclusion
from gdtui.debug.probe.records import Loop
from gdtui.debug.rules.outcome import cure, steps_made, tried

_STEPS_TRIED = 2000
_FEW_STEPS = 30
_HANDFUL = 10  # steps: too few to have stopped on purpose
_AT_REST = 0.02  # the most drift of a replay that has found a minimum
_SLOWED = 0.2  # the most that its last steps may be, as a share of its first
_MUCH = 0.1  # a share of the loss, of its fall or of the way that is too much to leave
_MUCH_IF_PLANNED = 0.25  # of the fall, where the learner chose more than a handful of steps
_MUCH_IF_ENDLESS = 0.45  # of the fall, where the replay finds no minimum either


def leaves_early(evidence: ProgramEvidence) -> Conclusion | None:
    """A break, a return or a test ends the loop, and going on would have done much better."""
    loop, count = _left_early(evidence), evidence.descent.count
    if loop is None or loop.exit is None:
        return None
    test = exit_test(evidence.source, loop)
    if test and count > _HANDFUL and _watches_held_out(evidence, test):
        return None  # Early stopping, on purpose.
    if (
        test
        and count > _HANDFUL
        and _is_target(evidence, test)
        and evidence.end < _MUCH * evidence.start
    ):
        return None
    planned = loop.planned if loop is evidence.descent.loop else None
    steps = min(planned or max(_STEPS_TRIED, 20 * count), 10**6)
    trial = evidence.trial(keep_going=True, loop=loop.serial, steps=steps)
    if trial is None or trial.descent.count <= count or not _is_far_off(evidence, trial):
        return None
    advice = (
        "Check this test. It should compare the size of a change, with abs(), to a small number."
    )
    if test is None:
        advice = "No test guards this line, so it runs on the first pass. Check its indentation."
    allowed = f" of the {planned:,} that it allows" if planned else ""
    message = (
        f"The loop ends after {steps_made(evidence)}{allowed}, while it is still making progress. "
        f"{_carried_on(evidence, trial)} {advice}"
    )
    place = evidence.flow.place(test) if test else evidence.source.place(loop.exit)
    return Conclusion(
        "stops-early", "the loop ends too soon", message, place, cure(evidence, trial, "carried on")
    )


def too_few_steps(evidence: ProgramEvidence) -> Conclusion | None:
    loop, count = evidence.descent.loop, evidence.descent.count
    if loop is None or count > _FEW_STEPS or evidence.run.timed_out or evidence.run.crash:
        return None
    if _left_early(evidence):
        return None
    trial = evidence.trial(keep_going=True, steps=50 * count)
    if trial is None or not trial.descent.slowing < _SLOWED:
        return None
    if not _leaves_out(evidence, trial, _MUCH if count <= _HANDFUL else _MUCH_IF_PLANNED):
        return None
    message = (
        f"The loop makes only {steps_made(evidence)}, and the descent is far from finished. "
        f"{_carried_on(evidence, trial)} Let it run for longer."
    )
    flow, header = evidence.flow, getattr(evidence.source.node(loop.site), "iter", None)
    given = [node for argument in getattr(header, "args", []) for node in flow.origins(argument)]
    written = [node for node in given if isinstance(node, ast.Constant) and node.value == count]
    place = flow.place(written[0]) if written else evidence.source.place(loop.site)
    return Conclusion(
        "stops-early", "the loop is too short", message, place, cure(evidence, trial, "carried on")
    )


def _is_target(evidence: ProgramEvidence, test: ast.AST) -> bool:
    """Whether the test waits for the loss itself to reach a level that the learner chose."""
    flow, loss = evidence.flow, evidence.measured.loss
    made = set(flow.origins(node)) if loss and (node := evidence.source.node(loss.site)) else set()
    comparisons = [each for each in ast.walk(test) if isinstance(each, ast.Compare)]
    return any(
        made & set(flow.origins(each.left)) and not evidence.depends(each.comparators[0])
        for each in comparisons
    )


def _watches_held_out(evidence: ProgramEvidence, test: ast.AST) -> bool:
    """The test may read only a count of bad steps, which other tests in the loop keep."""
    flow = evidence.flow
    guards = [
        around.test
        for node in flow.slice(test)
        for around in flow.ancestors(node)
        if isinstance(around, ast.If)
    ]
    return evidence.reads_held_out(node for each in (test, *guards) for node in flow.slice(each))


def _carried_on(evidence: ProgramEvidence, trial: Rerun) -> str:
    return tried(evidence, trial, f"with {trial.descent.count:,} steps")


def _leaves_out(evidence: ProgramEvidence, trial: Rerun, share: float) -> bool:
    """A loss with no minimum, such as that of separable classes, can always be lowered further."""
    return evidence.shortfall(trial) > (
        share if trial.descent.drift < _AT_REST else _MUCH_IF_ENDLESS
    )


def _is_far_off(evidence: ProgramEvidence, trial: Rerun) -> bool:
    if _leaves_out(evidence, trial, _MUCH):
        return True
    # Otherwise the loss must be several times too high, with a long way still to go.
    start, stop = evidence.descent.points[[0, -1]]
    rest = trial.descent.points[-1]
    far = trial.descent.drift < _AT_REST and math.dist(rest, stop) > _MUCH * math.dist(rest, start)
    return (far or evidence.descent.count <= _HANDFUL) and evidence.is_better(trial, _MUCH)


def _left_early(evidence: ProgramEvidence) -> Loop | None:
    found, loop = None, evidence.descent.loop
    while loop:
        found = loop if loop.exit is not None and not _used_its_steps(evidence, loop) else found
        loop = loop.parent
    return found


def _used_its_steps(evidence: ProgramEvidence, loop: Loop) -> bool:
    """Whether a count ended it, as `while i < 1000` does, and not a test of progress."""
    test, count = exit_test(evidence.source, loop), evidence.descent.count
    if test is None or count <= 2:
        return False
    numbers = [node.value for node in evidence.flow.slice(test) if isinstance(node, ast.Constant)]
    is_limit = any(
        isinstance(n, int | float) and n >= _HANDFUL and abs(n - count) <= 2 for n in numbers
    )
    return is_limit or not evidence.depends(test)


def exit_test(source: Source, loop: Loop) -> ast.AST | None:
    node = source.node(loop.exit) if loop.exit is not None else None
    if node is None or isinstance(node, ast.expr):
        return node
    parent = source.flow.parents[node]
    return parent.test if isinstance(parent, ast.If) else None
