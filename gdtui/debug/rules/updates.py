"""Updates that are lost, and gradients that do not follow the parameters."""

import ast

import numpy as np

from gdtui.debug.evidence.find_descents import is_after_loop
from gdtui.debug.evidence.observed import ProgramEvidence
from gdtui.debug.finding import Conclusion
from gdtui.debug.probe.records import Chain, Slot
from gdtui.debug.program import Place
from gdtui.debug.rules import blame
from gdtui.debug.rules.outcome import entry_table, names_of, second_point_table, steps_made


def not_a_descent(evidence: ProgramEvidence) -> Conclusion | None:
    """Values that drive one another, and not themselves, as a position and a speed do."""
    surveys = evidence.measured.surveys
    if not surveys or evidence.descent.memories or evidence.uses_optimiser:
        return None
    if any(np.diag(s.jacobian).any() or not (s.jacobian * s.jacobian.T < 0).any() for s in surveys):
        return None
    names = names_of(evidence, evidence.descent.shapes)
    message = f"Your loop changes {names}, but as a simulation does, and not as a descent does."
    return Conclusion("unknown", "no descent was found", message)


def no_update(evidence: ProgramEvidence) -> Conclusion | None:
    descent, rate = evidence.descent, evidence.rate
    stuck = [
        chain
        for chain in descent.chains
        if chain.link == "stuck" and any(any(move.delta) for move in chain.steps[0].moves)
    ]
    if stuck and descent.count >= 3:
        slots = [slot for slot in descent.shapes if slot[0] in {chain.site for chain in stuck}]
        message = (
            f"A new value is worked out for {names_of(evidence, slots)} on "
            f"{evidence.source.words(stuck[0].site)}, but each of the {steps_made(evidence)} "
            "starts from the old value again. Store the result where the next step reads it, and "
            "do not set the value again inside the loop."
        )
        place, table = _where_lost(evidence, stuck[0]), second_point_table(evidence)
        return Conclusion("no-update", "the new value is never kept", message, place, None, table)
    if not descent.deltas.any() and rate and rate.value == 0:
        message = (
            f"{rate.name or 'The rate'} is 0, so every step is 0 and the parameters never move."
        )
        return Conclusion("no-update", "the learning rate is 0", message, rate.place)
    return None


def outside_loop(evidence: ProgramEvidence) -> Conclusion | None:
    """The slopes are worked out many times, and the update runs once, after the loop."""
    descent = evidence.descent
    if descent.count > 1 or descent.loop or not is_after_loop(evidence.source, descent.sites[0]):
        return None
    message = (
        f"The update of {names_of(evidence, descent.shapes)} runs only once, after the loop that "
        "works out the slopes. Indent the update, so that it is inside that loop."
    )
    return Conclusion(
        "no-update", "the update is outside the loop", message, blame.update_line(evidence)
    )


def _where_lost(evidence: ProgramEvidence, chain: Chain) -> Place:
    """Where the loop sets the value again, or else the call whose result is dropped."""
    flow, code = evidence.flow, evidence.codes.get(chain.site)
    loop = evidence.source.node(chain.loop.site) if chain.loop else None
    if code is None or loop is None:
        return evidence.source.place(chain.site)
    in_loop = set(ast.walk(loop))
    resets = [
        node
        for node in flow.origins(code.place)
        if node in in_loop and node not in (code.node, code.step) and not evidence.depends(node)
    ]
    calls = [call for call in flow.calls_of(flow.scope(code.node)) if call in in_loop]
    return flow.place(next(iter([*resets, *calls]), code.node))


def stale_gradient(evidence: ProgramEvidence) -> Conclusion | None:
    """The step is the same however far the parameters are moved."""
    descent, surveys = evidence.descent, evidence.measured.surveys
    if descent.count < 3 or not descent.deltas.any():
        return None
    if surveys and np.any([survey.jacobian for survey in surveys], axis=(0, 2)).all():
        return None
    reach = 1 + np.abs(descent.points[0]) + np.abs(descent.deltas[0])
    away = np.random.default_rng(0).normal(size=(3, len(reach))) * reach * [[0.1], [3], [1e4]]
    offsets = np.vstack([0 * reach, away, -away])
    held = evidence.steps_when_held([*offsets])
    if held is None:
        return None
    steps = held[:, 1]
    # A step that is read as a difference of two large numbers loses digits.
    slack = evidence.precision.same_step * (np.abs(steps[0]) + 1e-3 * np.abs(offsets))
    same = (np.abs(steps - steps[0]) <= slack).all(axis=0)
    slots = [slot for slot, own in descent.masks.items() if same[own].all() and steps[0, own].any()]
    if not slots:
        return None
    once = _worked_out_once(evidence, slots[0])
    if not once and len(slots) < len(descent.shapes):
        return None  # One slope that ignores the parameters is a wrong formula.
    message = (
        f"The step for {names_of(evidence, slots)} stays the same wherever the parameters are, so "
        "it comes from a gradient that was worked out once, or from old values. Work the gradient "
        "out inside the loop, from the current parameters, before each step."
    )
    columns = {"at the start": steps[0], "far away": steps[2]}
    right = [owner not in slots for owner in descent.owners]
    table = entry_table(evidence, "The step, checked at two points", columns, right)
    place = once or _first_call(evidence, slots[0]) or blame.gradient_line(evidence, set(slots))
    return Conclusion(
        "stale-gradient", "the gradient is not worked out again", message, place, None, table
    )


def _first_call(evidence: ProgramEvidence, slot: Slot) -> Place | None:
    """The call that should be given the current parameters."""
    calls = filter(evidence.flow.callees, evidence.feeding_step(slot[0]))
    return next(map(evidence.flow.place, calls), None)


def _worked_out_once(evidence: ProgramEvidence, slot: Slot) -> Place | None:
    for node in evidence.feeding_step(slot[0]):
        is_computed = isinstance(node, ast.Call | ast.BinOp) and evidence.depends(node)
        if is_computed and evidence.source.ran(node) and not evidence.in_loop(node):
            return evidence.flow.place(node)
    return evidence.source.place(evidence.run.backwards[0].site) if evidence.run.backwards else None
