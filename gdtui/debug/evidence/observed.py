"""All that the rules may ask about one descent. Each thing is measured once, when needed."""

import ast
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gdtui.debug.evidence.curves import LossCurve, curve_of, curve_of_steps, shortfall
from gdtui.debug.evidence.descents import Array, WatchedDescent
from gdtui.debug.evidence.loss import Measurements, measure
from gdtui.debug.evidence.measure import DOUBLE, SINGLE, Surveyor
from gdtui.debug.evidence.rate import Rate, rate_at
from gdtui.debug.evidence.source import Source, UpdateCode, factors
from gdtui.debug.probe.records import Recording, ReplayPlan, Slot
from gdtui.debug.probe.values import watched
from gdtui.debug.session import ProbeSession

_SHORTEST_REPLAY, _LONGEST_REPLAY = 0.25, 3.0
_POINTS_DRAWN = 20
_EQUAL_STEPS = 0.02  # Adam's first steps are within this share of each other…
_MOST_OF_THEM = 0.8  # …for at least this share of the parameters
_FOLLOWS_SLOPES = 0.99  # the least fit of steps that climb a number on purpose
_EXPLODED = 20  # early losses that grow by this factor are not averaged
_LONGEST_DRAWN = 5  # seconds: a longer run is not read again only for its picture


@dataclass(frozen=True)
class Rerun:
    """A replay with one thing changed."""

    run: Recording
    descent: WatchedDescent
    curve: LossCurve  # of the loss to be lowered, or of what stands in for it

    @property
    def end(self) -> float:
        return self.curve.end


class ProgramEvidence:
    def __init__(self, session: ProbeSession, source: Source, descent: WatchedDescent) -> None:
        self.session, self.source, self.descent = session, source, descent
        self.run, self.flow = source.run, source.flow
        self.scaled_trials: dict[float, Rerun | None] = {}
        self._seconds_left = 2 + self.run.seconds  # of processor time, for all the trials
        self._depends: dict[ast.AST, bool] = {}
        self.codes = {site: code for site in descent.sites if (code := source.update(site))}
        self.update_nodes = {n for code in self.codes.values() for n in (code.node, code.step)}
        self.uses_optimiser = any(self.run.sites[s].kind == "optimiser" for s in descent.sites)
        self.backwards = [each for each in self.run.backwards if descent.covers(each.tick)]
        self.is_single = any(self.run.updates[site].single for site in descent.sites)
        self.precision = SINGLE if self.is_single else DOUBLE

    # The program's own terms

    @cached_property
    def keys(self) -> dict[Slot, str]:
        """The index or key of each slot, where the program gives each its own."""
        keys: dict[Slot, str] = {}
        for chain in self.descent.chains:
            labels = self.run.updates[chain.site].labels
            labels = labels[chain.first_call % chain.period :][: chain.period]
            if len(set(labels) - {""}) == chain.period:
                keys |= {(chain.site, index): label for index, label in enumerate(labels)}
        return keys

    @cached_property
    def names(self) -> dict[Slot, str]:
        return {slot: self._name(slot) for slot in self.descent.shapes}

    def _name(self, slot: Slot) -> str:
        (site, index), key = slot, self.keys.get(slot)
        if (code := self.codes.get(site)) is None:
            return key.strip("'") if key else f"parameter {index + 1}"
        if key and isinstance(code.place, ast.Subscript):
            return f"{ast.unparse(code.place.value)}[{key}]"
        if listed := self._list_built_by(code):
            return f"{listed}[{index}]"
        name = ast.unparse(code.place).removesuffix(".data")
        return f"{name} #{index + 1}" if (site, 1) in self.descent.shapes else name

    def _list_built_by(self, code: UpdateCode) -> str | None:
        """The w of `w = [old - rate * g for old, g in ...]`."""
        match self.flow.statement(code.node):
            case ast.Assign(targets=[target], value=ast.ListComp(elt=value)) if value is code.node:
                return ast.unparse(target)
        return None

    @cached_property
    def entry_names(self) -> list[str]:
        return [
            f"{self.names[slot]}{np.array(np.unravel_index(index, shape)).tolist()}"
            if math.prod(shape) > 1
            else self.names[slot]
            for slot, shape in self.descent.shapes.items()
            for index in watched(shape)
        ]

    @cached_property
    def rates(self) -> dict[int, Rate | None]:
        return {site: rate_at(self, site) for site in self.descent.sites}

    @property
    def rate(self) -> Rate | None:
        return next(filter(None, self.rates.values()), None)

    def varies_within_step(self, rate: Rate) -> bool:
        """Whether the slots of one update each have a rate of their own."""
        period = self.descent.chains[0].period
        return len(set(rate.values[:period])) > 1

    @cached_property
    def is_adaptive(self) -> bool:
        """Whether it divides each slope by its own size, as Adam does."""
        first = np.abs(self.descent.deltas[0])
        first = first[first > 0]
        equal = (
            len(first) > 1
            and np.mean(np.abs(first / np.median(first) - 1) < _EQUAL_STEPS) > _MOST_OF_THEM
        )
        return any(self.descent.memories.values()) or (self.uses_optimiser and bool(equal))

    def depends(self, node: ast.AST) -> bool:
        """Whether `node` may depend on the parameters."""
        if node not in self._depends:
            self._depends[node] = any(self.source.reads(node, code) for code in self.codes.values())
        return self._depends[node]

    def in_loop(self, node: ast.AST) -> bool:
        ran, (began, ended) = self.source.ran(node), self.descent.window
        return ran is not None and ran[0] <= ended and ran[1] >= began

    @cached_property
    def feeding(self) -> list[ast.AST]:
        """Every expression that may reach a step, or a loss that backward() is called on."""
        roots: list[ast.AST | None] = [code.step for code in self.codes.values()]
        roots += map(self.source.node, {each.site for each in self.run.backwards})
        return list(dict.fromkeys(n for root in roots if root for n in self.flow.slice(root)))

    def feeding_step(self, site: int) -> list[ast.AST]:
        """Every expression that may reach the step of one update, nearest first."""
        return self.flow.slice(self.codes[site].step) if site in self.codes else []

    def reads_held_out(self, nodes: Iterable[ast.AST]) -> bool:
        """Whether `nodes` read data that no step reads, as a validation loss does."""
        flow = self.flow
        used = {flow.variable(node) for node in self.feeding}
        return any(
            isinstance(given, ast.Subscript | ast.Call)
            and isinstance(flow.statement(given), ast.Assign)
            and self.source.site(given, "value") not in self.run.series
            and not (self.depends(given) or self.in_loop(given))
            for node in nodes
            if isinstance(node, ast.Name) and flow.variable(node) not in used
            for given in flow.given(node)
        )

    @cached_property
    def is_incomplete(self) -> bool:
        """Whether the loop has another update at the same rate, which the replays cannot hold."""
        known = {*self.descent.sites, *self.descent.memories}
        for site in self.run.updates.keys() - known:
            code = self.source.update(site) if self.run.sites[site].kind == "update" else None
            parts = factors(code.step) if code and self.in_loop(code.node) else ()
            if self.rate and any(ast.unparse(part) == self.rate.text for part, _ in parts):
                return True
        return False

    # Measurements

    @cached_property
    def measured(self) -> Measurements:
        return measure(self)

    @cached_property
    def measured_slots(self) -> list[Slot]:
        """The slot of each surveyed entry."""
        return [self.descent.owners[index] for index in self.measured.entries]

    @property
    def is_fully_surveyed(self) -> bool:
        covered = len(self.measured.entries) == len(self.descent.owners)
        return covered and self.descent.is_whole and bool(self.measured.surveys)

    @property
    def uses_batches(self) -> bool:
        """Whether the step changes by itself, and not only by a common factor or a memory."""
        return self.measured.wanders

    @property
    def has_loss(self) -> bool:
        return self.measured.loss is not None

    @cached_property
    def loss_curve(self) -> LossCurve | None:
        """The program's own numbers, whether it lowers them or raises them."""
        loss = self.measured.loss
        return curve_of(self.run, self.descent, loss.site, loss.after_loop) if loss else None

    @cached_property
    def sense(self) -> float:
        """-1 if the steps climb the program's number, as they would a likelihood."""
        # A wrong gradient may climb too, but then it neither follows the slopes nor settles.
        is_meant = self.measured.fit > _FOLLOWS_SLOPES or self.descent.slowing < 1
        return -1.0 if self.measured.climbs and is_meant else 1.0

    @cached_property
    def curve(self) -> LossCurve:
        """What the descent should lower."""
        own = self.loss_curve
        return own.times(self.sense) if own else curve_of_steps(self.descent)

    @cached_property
    def start(self) -> float:
        loss, curve = self.measured.loss, self.curve
        if loss and loss.first is not None and self.loss_curve and not curve.is_noisy:
            return self.sense * loss.first
        early = curve.values[: 3 if curve.is_noisy and not self.measured.is_steady else 1]
        return float(early.mean() if early.max() < _EXPLODED * abs(early[0]) else early[0])

    @property
    def end(self) -> float:
        return self.curve.end

    def shortfall(self, trial: Rerun | None) -> float:
        """The share of the trial's fall that the program's own run did not make."""
        if trial is None or not trial.end < self.start:
            return 0.0
        return shortfall(self.start, self.end, trial.end)

    def is_better(self, trial: Rerun | None, share: float = 0.2, ratio: float = 2.0) -> bool:
        """Whether a trial ends clearly lower: by a share of the whole fall, or by a ratio."""
        left_out = self.shortfall(trial)
        by_ratio = trial is not None and self.has_loss and 0 <= ratio * trial.end < self.end
        return left_out > share or (by_ratio and left_out > share / 100)

    # Replays

    def _plan(self, changes: dict[str, Any]) -> ReplayPlan:
        descent = self.descent
        plan = ReplayPlan(
            seconds=min(0.6 + 0.5 * self.run.seconds, _LONGEST_REPLAY),
            chains={chain.site: (chain.first_call, chain.period) for chain in descent.chains},
            loop=descent.loop.serial if descent.loop else None,
            steps=max(descent.count, 1000 if descent.loop and descent.loop.exit else 0) + 1,
        )
        return replace(plan, **changes)

    def replay(self, before: float = math.inf, **changes: Any) -> Recording | None:
        """`before` is the tick of the earliest thing that the changes touch."""
        plan = self._plan(changes)
        plan.seconds = min(plan.seconds, max(self._seconds_left, _SHORTEST_REPLAY))
        run = self.session.replay(min(before, self.descent.ticks[0]), plan)
        self._seconds_left -= run.seconds if run else 0
        return run

    def trial(self, before: float = math.inf, **changes: Any) -> Rerun | None:
        """None if the change made the program raise, or there is nothing to compare."""
        loss = self.measured.loss if self.loss_curve else None
        run = self.replay(before, until=loss.site if loss and loss.after_loop else None, **changes)
        descent = self.descent.in_replay(run) if run and not run.crash else None
        if run is None or descent is None:
            return None
        if loss is None:
            factor = max(map(abs, changes.get("scale", {}).values()), default=1.0)
            return Rerun(run, descent, curve_of_steps(descent, factor))
        curve = curve_of(run, descent, loss.site, loss.after_loop)
        return Rerun(run, descent, curve.times(self.sense)) if curve else None

    def scaled(self, factor: float) -> Rerun | None:
        """A trial with the learning rate multiplied by `factor`."""
        if factor not in self.scaled_trials:
            self.scaled_trials[factor] = self.trial(
                scale=dict.fromkeys(self.descent.shapes, factor)
            )
        return self.scaled_trials[factor]

    def drawn(self, curve: LossCurve, descent: WatchedDescent) -> LossCurve:
        """A loss that is computed only after the loop, read at points along the way as well."""
        loss = self.measured.loss
        if len(curve.values) > 1 or not (loss and loss.gauge and loss.after_loop):
            return curve
        last = len(descent.numbers) - 1
        chosen = np.unique((np.linspace(0, 1, _POINTS_DRAWN) ** 2 * last).round().astype(int))
        if (
            not descent.is_whole
            or descent.shapes != self.descent.shapes
            or self.run.seconds > _LONGEST_DRAWN
        ):
            return curve
        with self.held(after_loop=True) as surveyor:
            offsets = descent.points[chosen] - self.descent.points[0]
            readings = surveyor.read([*offsets], [loss.gauge])
        values = [each.gauges.get(loss.gauge, math.nan) for each in readings]
        # A cure that changes the loss itself cannot be read through the program's own.
        if descent is not self.descent and not math.isclose(
            values[-1], curve.end, rel_tol=0.1, abs_tol=1e-9
        ):
            return curve
        return LossCurve(np.r_[descent.numbers[chosen], curve.steps], np.r_[values, curve.values])

    @contextmanager
    def held(
        self, step: int = 0, after_loop: bool = False, patience: int = 1
    ) -> Iterator[Surveyor]:
        # No site has the number -1, so the replay runs on until the gauges are read.
        plan = self._plan({"hold": step, "until": -1 if after_loop else None, "steps": None})
        with self.session.held(self.descent.ticks[0], plan) as ask:
            yield Surveyor(ask, self.descent, self.precision, patience)

    def steps_when_held(
        self, offsets: list[Array], repeats: int = 1, step: int = 0
    ) -> Array | None:
        """For each offset: the step at the pause, and then each one with the parameters held."""
        with self.held(step) as surveyor:
            readings = surveyor.read(offsets, [], repeats)
        size = len(self.descent.owners)
        if any([*map(len, each.steps)] != [size] * (repeats + 1) for each in readings):
            return None
        return np.array([each.steps for each in readings])
