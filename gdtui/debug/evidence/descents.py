"""Tells which of the values that a loop carries are parameters, by moving each and watching."""

import ast
from dataclasses import dataclass, replace

import numpy as np

from gdtui.debug.evidence.held import Array, Held, Point, Read, Span, hold
from gdtui.debug.evidence.loops import Loop, WrittenUpdate, calls, is_product, last_word
from gdtui.debug.evidence.losses import LOSS_WORD, Candidate, candidates
from gdtui.debug.evidence.source import is_operation, last_name, targets
from gdtui.debug.probe.records import Gauge, LoopVariable, Site, Target

_MOST_VARIABLES = 48
_NUDGES = (0.01, 1.0)  # of a variable's size; the second is for outputs that move only in jumps
_ROUNDING = 1e-3  # of a nudge
_NOISE = 1e-12  # Smaller values are 0 but for rounding.
_MOST_LATE = 3


@dataclass(eq=False)
class LoopDescent:
    loop: Loop
    target: Target  # Its variables are the parameters, and its gauges depend on them.
    losses: dict[Candidate, Span]  # with the least that must run to compute each
    has_feedback: bool  # whether the steps depend on the parameters
    accumulators: list[LoopVariable]  # They join the steps, and keep all that is added to them.
    idle: list[LoopVariable]  # arrays that never change
    predictions: dict[Site, str]  # the side, "left" or "right", of each difference from a target

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.target.variables]

    @property
    def is_sure(self) -> bool:
        """Otherwise it may be a mere running total."""
        return self.has_feedback or any(each.is_implied for each in self.losses)


def identify(loop: Loop, may_be_still: bool = False) -> LoopDescent | None:
    """`may_be_still` is for a loop whose steps are all 0 where it starts."""
    execution = loop.execution
    # A parameter whose every step is 0 has an update all the same.
    updated = {last_name(each.place) for each in loop.updates}
    variables = [e for e in execution.variables if e.changes or last_word(e.name) in updated]
    variables = [each for each in variables if each.name not in loop.work_tables]
    variables.sort(key=lambda each: not each.has_autograd)
    del variables[_MOST_VARIABLES:]
    if not any(each.changes or may_be_still for each in variables) or not loop.may_step:
        return None
    has_model = any(each.has_autograd for each in execution.variables)
    has_model &= any(each.kind == "tensor" for each in execution.summaries.values())
    if has_model and not variables[0].has_autograd and calls(loop.statements, "backward"):
        return None  # What changes is only a state, such as that of a recurrent network.
    losses = candidates(loop)
    gauges = [each.gauge for each in losses]
    inner = _inner_loops(loop, variables, losses)
    target = Target(
        execution.name,
        inner,
        variables,
        gauges,
        may_adapt=loop.may_adapt,
        has_many_rates=loop.has_many_rates,
        has_signs=loop.may_project,
    )
    found = _experimented(loop, target, losses)
    # An inner loop that only adds up the gradient makes no steps of its own.
    inner = _inner_loops(loop, found.target.variables, losses) if found else []
    return (
        found
        if inner == target.inner
        else _experimented(loop, replace(target, inner=inner), losses)
    )


def _experimented(loop: Loop, target: Target, losses: list[Candidate]) -> LoopDescent | None:
    found = None
    with hold(loop.version, target) as held:
        if lagging := _Experiment(loop, target, held, losses, _NUDGES[0]).lagging():
            kept = [each for n, each in enumerate(target.variables) if n not in lagging]
            return _experimented(loop, replace(target, variables=kept, has_lag=True), losses)
        for size in _NUDGES if held.start else ():
            found = _Experiment(loop, target, held, losses, size).descent()
            if found is None or found.is_sure:
                break
    return found


def _inner_loops(loop: Loop, variables: list[LoopVariable], losses: list[Candidate]) -> list[Site]:
    """Those that both compute a loss and change the outer loop's own variables."""

    def is_shared(variable: LoopVariable) -> bool:
        return variable.changes and any(
            (each.start, each.shape) == (variable.start, variable.shape)
            and (each.start or last_word(each.name) == last_word(variable.name))
            for each in variables
        )

    measuring = {
        loop.source.statement(e.node) for e in losses if e.is_sure and not e.gauge.function
    }
    for child in loop.children:
        is_measuring = (
            not measuring.isdisjoint(child.statements) and not child.goes_through_parameters
        )
        if is_measuring and any(map(is_shared, child.execution.variables)):
            return [child.execution.name.site, *_inner_loops(child, variables, losses)]
    return []


def spread(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _differ(first: float | None, second: float | None) -> bool:
    return first is not None and second is not None and abs(first - second) > 0


class _Experiment:
    def __init__(
        self, loop: Loop, target: Target, held: Held, losses: list[Candidate], size: float
    ) -> None:
        self.loop, self.target, self.held, self.losses = loop, target, held, losses
        self.predictions: dict[Site, str] = {}
        noise = np.random.default_rng(0)

        def nudge(values: Array) -> Array:
            scale = size * (spread(values) if spread(values) > _NOISE else 0.1)
            sizes = noise.uniform(0.5, 1, len(values))
            return np.asarray(scale * sizes * noise.choice([-1, 1], len(values)))

        start = {n: np.nan_to_num(values) for n, values in held.start.items()}
        # Away from the start, where zeros can hide one layer from the loss. Averages of squares
        # must stay positive.
        self.base = {
            n: each + (np.abs(nudge(each)) if each.min() >= 0 else nudge(each))
            for n, each in start.items()
        }
        self.nudges = {
            n: np.abs(nudge(each)) if each.min() >= 0 else nudge(each) for n, each in start.items()
        }

    def _moved(self, numbers: list[int]) -> Point:
        return self.base | {n: self.base[n] + self.nudges[n] for n in numbers}

    def _read(self, moves: list[list[int]], held: list[int], span: Span) -> list[Read]:
        entries = [(0, 0)] if held else None
        return self.held.read([self.held.query(self._moved(m), held, span, entries) for m in moves])

    def lagging(self) -> list[int]:
        """The values that are computed afresh after one step, and are used for the next."""
        variables = self.target.variables
        updated = {last_name(each.place) for each in self.loop.updates}
        stepped = [n for n in self.base if last_word(variables[n].name) in updated]
        others = [n for n in self.base if n not in stepped]
        if self.target.has_lag or not stepped or not others or variables[0].has_autograd:
            return []
        moves: list[list[int]] = [[], *([n] for n in others)]
        queries = [self.held.query(self._moved(each), stepped, Span()) for each in moves]
        base, *moved = (self.held.split(each.steps) for each in self.held.read(queries))
        return [
            n
            for n, steps in zip(others, moved, strict=True)
            if spread(steps[n] - base[n] + self.nudges[n]) < _ROUNDING * spread(self.nudges[n])
            if any(not np.allclose(steps[each], base[each], 1e-6, 0) for each in stepped)
        ]

    def descent(self) -> LoopDescent | None:
        variables = self.target.variables
        # PyTorch's own records say which tensors are parameters.
        chosen = [n for n, each in enumerate(variables) if each.has_autograd]
        effects: dict[int, dict[int, Array]] = {}
        if not chosen:
            effects = self._effects()
            chosen = self._parameters(effects)
        if not chosen:
            return None
        losses = self._dependent(chosen)
        feeding = {n for n in effects if any(effects[n][p].any() for p in chosen)}
        # An adaptive step hardly changes with the size of its gradient.
        hidden = {n for n in effects if self.target.may_adapt and "grad" in variables[n].name}
        accumulators = [
            variables[n] for n in sorted((feeding | hidden) - {*chosen}) if not effects[n][n].any()
        ]
        gauges = [each.gauge for each in losses]
        return LoopDescent(
            self.loop,
            replace(self.target, variables=[variables[n] for n in chosen], gauges=gauges),
            losses,
            not effects or not feeding.isdisjoint(chosen),
            accumulators,
            [each for each in self.loop.execution.variables if not each.changes],
            self.predictions,
        )

    def _effects(self) -> dict[int, dict[int, Array]]:
        """For each variable whose value lasts to the next pass: how a nudge changes each step."""
        base, *moved = self._read([[], *([n] for n in self.base)], [], Span())
        before, found = self.held.split(base.steps), {}
        for number, reading in enumerate(moved):
            effects = {n: steps - before[n] for n, steps in self.held.split(reading.steps).items()}
            for n, effect in effects.items():
                precision = 1e-6 if self.target.variables[n].is_single else 1e-14
                effect[
                    ~(np.abs(effect) > precision * (np.abs(self.base[n]) + np.abs(before[n])))
                ] = 0
            # A table that is being filled keeps a nudge only where it has not been written.
            written = before[number] != 0 if before[number].any() else slice(None)
            nudge = self.nudges[number][written]
            is_lasting = spread(effects[number][written] + nudge) > _ROUNDING * spread(nudge)
            # A rate that reaches the minimum in one step leaves nothing of a nudge.
            is_read = any(_differ(e, reading.gauges.get(gauge)) for gauge, e in base.gauges.items())
            if is_lasting or (is_read and self._is_lowered(number)):
                found[number] = effects
        return found

    def _parameters(self, effects: dict[int, dict[int, Array]]) -> list[int]:
        lasting = [n for n in effects if not self._is_velocity(n, effects)]
        feeding = [n for n in lasting if any(effects[n][other].any() for other in lasting)]
        if not lasting:
            return []
        changed = self._changed(lasting, lasting, Span())
        if self.target.inner and (unseen := [n for n in lasting if not changed[n]]):
            changed |= self._changed(unseen, lasting, Span(short=False))  # The first row may be 0.
        residuals = self._residuals(set().union(*changed.values()))
        named = {each.gauge for each in self.losses if each.is_named}
        found = [
            n
            for n in lasting
            if any(gauge.site in residuals for gauge in changed[n])
            or (changed[n] & named and (n in feeding or self._is_lowered(n)))
        ]
        # With no loss in sight, a parameter is what its own step depends on.
        own = [n for n in feeding if effects[n][n].any() and self._keeps_most(n, effects)]
        own += [n for n in lasting if own and n not in own and self._is_lowered(n)]
        return found or sorted(own) or feeding or [n for n in lasting if changed[n]]

    def _is_lowered(self, number: int) -> bool:
        """Whether a product is taken from it, as a step is from a parameter."""
        word = last_word(self.target.variables[number].name)
        own = (each for each in self.loop.updates if word in self._names_of(each))
        is_lowered = any(is_operation(each.node, ast.Sub) and is_product(each.step) for each in own)
        return is_lowered and not LOSS_WORD.search(word)

    def _names_of(self, update: WrittenUpdate) -> set[str]:
        """The old value's, and the new one's."""
        new = targets(self.loop.source.statement(update.node))
        return set(map(last_name, [update.place, *(new if len(new) == 1 else ())]))

    def _changed(self, numbers: list[int], held: list[int], span: Span) -> dict[int, set[Gauge]]:
        """The gauges that depend on each of these variables."""
        updated = {last_name(each.place) for each in self.loop.updates if is_product(each.step)}
        names = {n: last_word(self.target.variables[n].name) for n in numbers}
        numbers = [n for n in numbers if span.short or names[n] in updated]
        base, *moved = self._read([[], *([n] for n in numbers)], held, span) if numbers else [None]
        return {
            n: {e for e in base.gauges if _differ(base.gauges[e], reading.gauges.get(e))}
            for n, reading in zip(numbers, moved, strict=True)
            if base and reading
        }

    def _keeps_most(self, number: int, effects: dict[int, dict[int, Array]]) -> bool:
        """False for a running average, which starts at 0 and loses a round share of itself."""
        shares = effects[number][number] / self.nudges[number]
        is_round = (
            np.allclose(shares, np.round(shares[0], 4), rtol=1e-7, atol=0) and -1 < shares[0] < 0
        )
        return not (is_round and not self.target.variables[number].start and len(effects) > 1)

    def _is_velocity(self, number: int, effects: dict[int, dict[int, Array]]) -> bool:
        """Nesterov's method computes the loss with the velocity added to the parameters."""
        nudge = self.nudges[number]
        return (
            len(nudge) > 1
            and not self.target.variables[number].start
            and any(
                len(effect) == len(nudge)
                and spread(np.abs(effect) - np.abs(nudge)) < 0.4 * spread(nudge)
                and spread(effects[other][number]) < 0.5 * spread(self.nudges[other])
                for other, effect in effects[number].items()
                if other != number and other in effects
            )
        )

    def _dependent(self, parameters: list[int]) -> dict[Candidate, Span]:
        found: dict[Candidate, Span] = {}
        seen: set[Gauge] = set()

        def read(span: Span) -> None:
            base, moved = (each.gauges for each in self._read([[], parameters], parameters, span))
            changed = {gauge for gauge in base if _differ(base[gauge], moved.get(gauge))}
            residuals = self._residuals(changed)
            signed = {e.node for e in self.losses if e.gauge.site in residuals}  # mere errors
            # Only one of the places that give a number may say that it is for held-out rows.
            held_out = {base.get(each.gauge) for each in self.losses if each.is_held_out}
            for each in self.losses:
                side, _, kind = each.gauge.measure.partition(" ")
                is_its_side = side not in ("left", "right") or (
                    kind and side == residuals.get(each.gauge.site)
                )
                is_loss = (
                    each.gauge.site in residuals and is_its_side
                    if each.is_implied
                    else each.node not in signed
                )
                if is_loss and each.gauge in changed and each.is_after == span.after_loop:
                    is_held_out = each.is_held_out or base[each.gauge] in held_out
                    if each.gauge not in (known.gauge for known in found):
                        found[replace(each, is_held_out=is_held_out)] = span
            seen.update(base)
            self.predictions |= residuals

        def has_loss() -> bool:
            return any(each.is_reported and each.is_named for each in found)

        read(Span())
        if self.target.inner and not has_loss():
            read(Span(short=False))
        late = [e for e in self.losses if e.is_reported and e.gauge not in seen]
        for each in sorted(late, key=lambda each: each.rank)[:_MOST_LATE]:
            if not has_loss() and each.gauge not in seen and (each.is_named or not found):
                read(Span(each.is_after, each.gauge.site, each.is_after))
        return found

    def _residuals(self, changed: set[Gauge]) -> dict[Site, str]:
        """The differences in which one side alone depends on the parameters, and that side."""
        sides = [gauge for gauge in changed if gauge.measure in ("left", "right")]
        found = {}
        for site in {gauge.site for gauge in sides}:
            moved = [gauge.measure for gauge in sides if gauge.site == site]
            if len(moved) == 1:
                found[site] = moved[0]
            elif is_operation(getattr(self.loop.version.node(site), "left", None), ast.Sub):
                found[site] = "right"  # as in y - w * x - b
        return found
