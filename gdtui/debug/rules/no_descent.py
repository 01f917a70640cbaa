"""Faults that may leave no descent to look at: a loop that ends at once, and idle tensors."""

import ast

import numpy as np

from gdtui.debug.evidence.curves import LossCurve
from gdtui.debug.evidence.find_descents import find_descents
from gdtui.debug.evidence.source import Source
from gdtui.debug.finding import Conclusion, Cure, short
from gdtui.debug.probe.records import Recording, ReplayPlan
from gdtui.debug.program import Place
from gdtui.debug.rules.ending import exit_test
from gdtui.debug.session import ProbeSession

_HEADLINE = "the parameters never move"
_SECONDS_FOR_A_LOOP = 0.1
_MOST_LOOPS = 4
_SLOWED = 0.5  # the most that a replay's last steps may be, as a share of its first
_LOWERED = 0.9  # the most that a replay's last loss may be, as a share of its first


def no_steps(session: ProbeSession, source: Source) -> Conclusion | None:
    for loop in list(source.run.exited.values())[-_MOST_LOOPS:]:
        plan = ReplayPlan(_SECONDS_FOR_A_LOOP, loop=loop.serial, keep_going=True)
        run = session.replay(loop.entered, plan)
        descents = find_descents(Source(source.program, run)) if run else []
        if loop.exit is not None and any(d.count > 3 and d.slowing < _SLOWED for d in descents):
            message = (
                "This ends the loop before its first update. In a replay that ignores it, the "
                "descent runs and its steps shrink. The test should compare the size of a change, "
                "with abs(), to a small number. Check its direction, and its starting values."
            )
            test = exit_test(source, loop)
            place = source.flow.place(test) if test else source.place(loop.exit)
            return Conclusion("stops-early", "the loop ends before its first step", message, place)
    return None


def idle_tensors(session: ProbeSession, source: Source) -> Conclusion | None:
    run = source.run
    steps = [site for site in run.updates if run.sites[site].kind == "optimiser"]
    chains = [chain for site in steps for chain in run.updates[site].chains]
    moves = any(any(move.delta) for chain in chains for step in chain.steps for move in step.moves)
    if not run.backwards and chains and not moves and chains[0].count >= 3:
        message = (
            "step() is called, but backward() never is, so there is no gradient to follow. "
            "Call loss.backward() before each step()."
        )
        return Conclusion("no-update", _HEADLINE, message, source.place(steps[0]))
    calls = [each for each in run.backwards if each.loop]
    if len(calls) < 3 or any(each.values != calls[0].values for each in calls):
        return None
    if steps and calls[0].values and not any(any(each.reached) for each in calls):
        return None  # The gradient itself is zero, as it is from some symmetric starts.
    cause, place = _cause(source, steps)
    message = f"backward() works out gradients, but the parameters never change. {cause}"
    if cured := _with_steps(session, run):
        message += (
            f" In a replay with a step after each backward(), the loss falls from "
            f"{short(cured.curve.values[0])} to {short(cured.curve.end)}."
        )
    return Conclusion("no-update", _HEADLINE, message, place, cured)


def backward_losses(run: Recording | None) -> LossCurve | None:
    series = run.series.get(run.backwards[0].site) if run and run.backwards else None
    return (
        LossCurve(np.arange(len(series), dtype=float), np.array(series)[:, 1]) if series else None
    )


def _cause(source: Source, steps: list[int]) -> tuple[str, Place]:
    run, flow = source.run, source.flow
    if steps and (wiped := run.events.get("wiped")):
        cause = "zero_grad() wipes them before step() can use them. Call it before backward()."
        return cause, source.place(min(wiped))
    if not run.backwards[0].values:
        called = source.node(run.backwards[0].site) or ast.Pass()
        given = [
            n for each in ast.walk(called) if isinstance(each, ast.Name) for n in flow.given(each)
        ]
        cause = "The loss is a new tensor with no link to them. Do not copy or detach it."
        return cause, flow.place(given[-1]) if given else source.place(run.backwards[0].site)
    if steps and not any(chain.loop for chain in run.updates[steps[0]].chains):
        return "step() is outside the loop. Indent it.", source.place(steps[0])
    if steps:
        statement = source.node(steps[0]) or ast.Pass()
        owners = [node.value for node in ast.walk(statement) if isinstance(node, ast.Attribute)]
        made = flow.origins(owners[0]) if owners else []
        cause = "Give the optimiser the parameters of the model that is used, and a rate above 0."
        return cause, flow.place(made[0]) if made else source.place(steps[0])
    for site, update in run.updates.items():
        code = source.update(site)
        if update.chains and code and source.reads(code.step, code):
            cause = "This line makes a new tensor. Change the old one, with -= in torch.no_grad()."
            return cause, source.place(site)
    backward = source.node(run.backwards[0].site)
    block = getattr(flow.parents[backward], "body", []) if backward else []
    # A method that is named but not called stands just where the call belongs.
    named = [n for n in block if isinstance(n, ast.Expr) and isinstance(n.value, ast.Attribute)]
    place = flow.place(named[0]) if named else source.place(run.backwards[0].site)
    return "No step is taken. Call optimizer.step(), with its brackets, after backward().", place


def _with_steps(session: ProbeSession, run: Recording) -> Cure | None:
    first = run.backwards[0]
    loop = first.loop
    while loop and loop.parent:
        loop = loop.parent
    plan = ReplayPlan(
        min(0.6 + run.seconds, 3), loop=loop.serial if loop else None, force_step=True
    )
    curve = backward_losses(session.replay(first.tick, plan))
    return Cure("with step()", curve) if curve and curve.end < _LOWERED * curve.values[0] else None
