"""A learning rate that is too high or too low."""

import ast
import math
from collections.abc import Iterator

from gdtui.debug.evidence.case import Case, Outcome
from gdtui.debug.evidence.knobs import Knob
from gdtui.debug.evidence.loops import RATE_WORD, Loop, calls
from gdtui.debug.evidence.source import Edits, last_name, names_read, targets
from gdtui.debug.finding import Comparison, Row, short
from gdtui.debug.rules.change import CLEAR_RATIO, NO_RATIO, Change

# The shares of the possible fall that a better rate must win. The less is known, the more it takes.
_IF_TOO_HIGH, _IN_A_BOWL, _ELSEWHERE = 0.25, 0.3, 0.55
_IF_CRAWLING, _ANY_GAIN = 0.07, 0.02
_STILL_MOVING = 0.15  # the last steps, as a share of the longest
_FAR_TOO_LOW, _SURELY_TOO_LOW, _CRAWLING = 8, 30, 300  # times
_LITTLE_DONE = 0.6  # the share of the loss that is left
_MOST_RUNGS = 9


def changes(loop: Loop, case: Case | None) -> Iterator[Change]:
    if not case:
        return
    is_switched_off = case.has_optimiser and not case.outcome.has_progress
    if case.meter.loss and case.outcome.has_passed_its_best and not is_switched_off:
        return  # A lower rate would only stop on the way.
    least_gain = _IN_A_BOWL if case.check.stiffness else _ELSEWHERE
    is_crawling = (case.check.stiffness or 1) < 1 / _CRAWLING
    least_gain = _IF_CRAWLING if is_crawling else least_gain
    yield from _schedule_in_batches(loop, case)
    if not case.has_room((_IF_TOO_HIGH if case.outcome.is_unstable else least_gain) ** 2):
        return
    yield from _schedules(loop, case)
    if not (knob := case.knob):
        return
    tried = ladder(case, knob)
    factor = best_factor(case.outcome, tried)
    stiffness, name = case.check.stiffness, knob.name or "The rate"
    limit = 2 / stiffness * knob.value if stiffness and knob.value else None
    seen = f"{name} is {short(knob.value)}." if knob.value else ""
    best = tried[factor]
    if factor < 1 and not stiffness and best and best.share_left > 0.75 and best.run.slowing > 0.1:
        return  # Shorter steps do less harm, whatever is wrong with them.
    if factor < 1:
        code, least_gain = "rate-too-high", _IF_TOO_HIGH
        seen += " The steps overshoot the minimum."
    elif _is_too_low(case, factor):
        code = "rate-too-low"
        if factor >= _CRAWLING and case.has_room(0.5):
            least_gain = min(least_gain, _IN_A_BOWL)
        seen += " The steps are so short that they cover only a part of the way."
    else:
        return
    if limit and (factor > 1 or stiffness > 1.99):  # type: ignore[operator]
        seen += f" This loss needs a rate below {short(limit)}."
    # In any run, a lower rate lessens the noise of batches, and a higher one drives a loss
    # with no minimum nearer to 0.
    is_plain = case.outcome.run.is_smooth or case.has_room(0.25) if factor < 1 else stiffness
    new = short(factor * (knob.value or 1))
    yield Change(
        code,
        knob.nodes[0],
        knob.times(factor),
        seen.strip(),
        f"gdtui replayed your program with a rate of {new}."
        if knob.value
        else f"gdtui replayed your program with each step multiplied by {new}.",
        least_gain,
        ratio=CLEAR_RATIO if is_plain else NO_RATIO,
        label=f"with {new}",
        is_fix=knob.is_written,
        table=_table(case, knob, tried, factor),
    )


def _is_too_low(case: Case, factor: float) -> bool:
    """Many programs that train well would do better with a higher rate."""
    if case.meter.loss and case.has_room(_LITTLE_DONE):
        return factor >= _FAR_TOO_LOW
    if not case.meter.loss and case.outcome.end > case.outcome.start:
        return False  # Steps that grow may belong to a simulation.
    is_on_its_way = case.outcome.run.slowing > _STILL_MOVING
    if case.check.stiffness:
        return factor >= _FAR_TOO_LOW and (is_on_its_way or case.meter.loss is not None)
    return factor >= _SURELY_TOO_LOW and is_on_its_way


def ladder(case: Case, knob: Knob, edits: Edits = ()) -> dict[float, Outcome | None]:
    """Tries rates in steps of ten, for as long as that does better. `edits` are in each trial."""
    own = case.trial(edits) if edits else case.outcome
    tried: dict[float, Outcome | None] = {1.0: own}
    stiffness = None if edits else case.check.stiffness

    def attempt(factor: float) -> Outcome | None:
        tried[factor] = case.trial(edits + knob.times(factor), factor)
        return tried[factor]

    if stiffness and (stiffness > 1.9 or stiffness < 2 / _FAR_TOO_LOW):
        found = attempt(knob.rounded(0.9 / stiffness))
        if found and not found.is_unstable:
            return tried
    is_wild = own is None or own.is_unstable
    if own and own.run.steps < 2 and not case.meter.loss:
        return tried
    for ratio in (0.1, 10.0) if is_wild else (10.0, 0.1):
        if ratio < 1 and not is_wild and own and not own.may_overshoot:
            break
        last = own
        for rung in range(1, _MOST_RUNGS):
            found = attempt(knob.rounded(ratio**rung))
            is_lost = found is None or not found.end < found.start
            # Steps that are far too short change nothing. Far too long, they switch units off.
            is_still_flat = _is_flat(own) and _is_flat(found) and (ratio > 1 or rung < 2)
            if last and found and not is_lost and last.gain(found) > _ANY_GAIN:
                last = found
            elif last is not own or not (is_still_flat or (is_lost and ratio < 1 and is_wild)):
                break
        if last is not own:
            break
    return tried


def _is_flat(outcome: Outcome | None) -> bool:
    return outcome is not None and abs(outcome.share_left - 1) < 0.1


def best_factor(own: Outcome, tried: dict[float, Outcome | None]) -> float:
    """The nearest to 1 that does about as well as any."""
    found = {factor: each for factor, each in tried.items() if each}
    best = min(found.values(), key=lambda each: each.end, default=own)
    good = [
        factor
        for factor, each in found.items()
        if each.gain(best) <= _ANY_GAIN and each.end < math.inf
    ]
    return min(good, key=lambda factor: abs(math.log(factor)), default=1.0)


def _schedule_in_batches(loop: Loop, case: Case) -> Iterator[Change]:
    source = loop.source
    for call in calls(loop.statements, "step") if case.outcome.run.slowing < 1e-4 else ():
        statement, around = source.statement(call), source.loops_around(call)
        if "sched" in source.text(call).lower() and loop.node in around[1:]:
            yield Change(
                "rate-too-low",
                statement,
                source.move([statement], around[0], after=True),
                "This line lowers the rate after each batch, so the descent stops on the way.",
                "gdtui replayed your program with the rate lowered once in each epoch.",
                _IF_CRAWLING,
            )


def _schedules(loop: Loop, case: Case) -> Iterator[Change]:
    """A rate that the loop itself changes."""
    source = loop.source
    changing = [
        each
        for each in loop.statements
        if len(targets(each)) == 1
        and loop.is_scalar(getattr(each, "value", None)) | isinstance(each, ast.AugAssign)
        if RATE_WORD.search(name := last_name(targets(each)[0]))
        and name in loop.moving
        and "step" not in name
        if isinstance(each, ast.AugAssign) or name in names_read(each)
    ]
    changing += [
        source.statement(e)
        for e in calls(loop.statements, "step")
        if "sched" in source.text(e).lower()
    ]
    for statement in changing[:1]:
        is_high = case.outcome.is_unstable and not case.outcome.run.slowing < 0.01
        yield Change(
            "rate-too-high" if is_high else "rate-too-low",
            statement,
            source.delete(statement),
            "This line raises the rate until the steps overshoot."
            if is_high
            else "This line lowers the rate so quickly that the descent stops on the way.",
            "gdtui replayed your program with a constant rate.",
            _ELSEWHERE,
        )


def _table(case: Case, knob: Knob, tried: dict[float, Outcome | None], best: float) -> Comparison:
    rows = [
        Row(
            [
                short((knob.value or 1) * factor),
                short(case.sense * each.end) if each and math.isfinite(each.end) else "diverges",
            ],
            {1.0: False, best: True}.get(factor),
        )
        for factor, each in sorted(tried.items())
    ]
    heads = [knob.name or "rate", "loss at the end" if case.meter.loss else "last step², rescaled"]
    return Comparison("The rates that were tried", heads, rows)
