"""All that is known of one descent, and replays of it with a change."""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gdtui.common.curves import is_unstable, reversals
from gdtui.debug.evidence.check import Check, Match
from gdtui.debug.evidence.curves import LossCurve, shortfall
from gdtui.debug.evidence.descents import LoopDescent
from gdtui.debug.evidence.knobs import Knob, find_knob
from gdtui.debug.evidence.loops import WrittenUpdate, calls, last_word
from gdtui.debug.evidence.meter import Meter, choose_meter
from gdtui.debug.evidence.runs import FollowedRun, follow
from gdtui.debug.evidence.source import Edits, is_operation, last_name
from gdtui.debug.evidence.version import Version

_SETTLING = 0.5  # the most that the last steps of a climb may be, as a share of its longest
_LEAST_PROGRESS = 0.08  # of the first loss
_FIRST_STEPS = 64
_SMALL_RATE = 1e-5  # a factor that makes the order of the updates too small to see


@dataclass(eq=False)
class Outcome:
    """How a run ended. Lower is better, also for a number that the program maximises."""

    run: FollowedRun
    curve: LossCurve
    start: float
    # A fall from a wild start counts for nothing if a model of zeros does as well.
    has_learnt: bool = True

    @property
    def end(self) -> float:
        is_finite = all(np.isfinite(each).all() for each in self.run.end.values())
        return self.curve.end if is_finite else math.inf

    @property
    def share_left(self) -> float:
        """Of a loss that cannot be negative, and otherwise 1."""
        share = self.end / self.start if self.start > 0 and self.end >= 0 else 1.0
        return share if self.has_learnt else max(share, 1.0)

    @property
    def has_progress(self) -> bool:
        """A small fall is real only if the run then comes to rest at a loss far from 0."""
        fall = self.start - self.end
        is_small_model = len(self.run.entries) <= 3 and self.run.slowing < 0.01
        return fall > _LEAST_PROGRESS * abs(self.start) or (
            fall > 0 and is_small_model and self.run.is_smooth
        )

    @property
    def is_unstable(self) -> bool:
        bounces = reversals(self.run.deltas[:_FIRST_STEPS]) > 0.9 and self.run.slowing > 0.05
        return bounces or is_unstable(self.curve.values, self.start, self.end)

    @property
    def may_overshoot(self) -> bool:
        """Whether it ever rises, or ends high after steps that have died away."""
        rises = bool((np.diff(self.curve.values) > 1e-3 * abs(self.start)).any())
        return self.share_left > 0.25 and (rises or self.run.slowing < 1e-3)

    @property
    def has_passed_its_best(self) -> bool:
        """Whether it comes to rest well above a loss that it had. Its steps then serve another."""
        least = float(self.curve.values.min())
        is_at_rest = self.run.slowing < 0.01 and not self.curve.is_noisy
        return is_at_rest and self.end < self.start and shortfall(self.start, self.end, least) > 0.2

    def gain(self, other: "Outcome") -> float:
        """The share of the other's fall that this run leaves out."""
        if not self.has_learnt and 0 <= other.end < self.end < math.inf:
            return 1 - other.end / self.end
        return shortfall(min(self.start, other.start), self.end, other.end)


class Case:
    def __init__(self, descent: LoopDescent, runs: list[FollowedRun], check: Check) -> None:
        self.descent, self.loop, self.source = descent, descent.loop, descent.loop.source
        self.runs, self.check = runs, check
        self.is_sequential = False  # whether the order of the updates hid a right gradient
        self._trials: dict[Edits, Outcome | None] = {}

    @classmethod
    def of(cls, descent: LoopDescent) -> "Case | None":
        version = descent.loop.version
        tasks: list[Callable[[], Any]] = [
            lambda: follow(version, descent.target),
            lambda: Check.of(descent),
        ]
        runs, check = version.session.each(lambda task: task(), tasks)
        if not runs or not len(runs[0].numbers):
            return None
        if check.nearest and not check.agreeing and (bounds := descent.loop.projections):
            free = Check.of(descent, descent.loop.edited(descent.loop.source.delete(*bounds)))
            check = free if free.nearest else check  # A bound is no part of the gradient.
        return cls(descent, runs, check)._in_any_order()

    def _in_any_order(self) -> "Case":
        """With very short steps, it makes no difference which parameter moves first."""
        is_double = not any(each.is_single for each in self.descent.target.variables)
        is_off = self.check.nearest and not self.check.agreeing
        if is_off and is_double and not self.has_optimiser and self.knob:
            slow = Check.of(self.descent, self.loop.edited(self.knob.times(_SMALL_RATE)))
            if slow.agreeing:
                self.check, self.is_sequential = slow, True
        return self

    def judged_by(self, match: Match) -> "Case":
        """The same descent, if this were the only loss."""
        descent = replace(self.descent, losses={match.loss: self.descent.losses[match.loss]})
        return Case(descent, self.runs, replace(self.check, descent=descent, matches=[match]))

    @cached_property
    def knob(self) -> Knob | None:
        return find_knob(self.descent, self.updates)

    @cached_property
    def updates(self) -> list[WrittenUpdate]:
        """Those that change a parameter, as far as their names tell."""
        words = set(map(last_word, self.descent.names))
        named = [each for each in self.loop.updates if last_name(each.place) in words]
        return named or self.loop.updates

    @property
    def has_optimiser(self) -> bool:
        """Whether PyTorch both computes the gradient and takes the step."""
        is_torch = all(each.has_autograd for each in self.descent.target.variables)
        is_manual = any(getattr(each, "attr", "") == "grad" for each in self.loop.expressions)
        is_manual |= any(
            getattr(self.source.scope(each), "name", "") == "backward"
            for each in self.loop.statements
        )
        return is_torch and not is_manual and bool(calls(self.loop.statements, "step"))

    @property
    def has_transform(self) -> bool:
        """Whether the gradient comes from the `grad` of JAX or of the autograd package."""
        made = calls([*self.loop.before, *self.loop.statements], "grad", "value_and_grad")
        return any(last_name(each.func) not in self.source.functions for each in made)

    @property
    def step_statement(self) -> ast.AST:
        steps = calls(self.loop.statements, "step") if self.has_optimiser else []
        return next(iter([*steps, *(each.node for each in self.updates)]), self.loop.node)

    @cached_property
    def meter(self) -> Meter:
        return choose_meter(self.check, self.runs[0])

    @cached_property
    def sense(self) -> int:
        """-1 if the program climbs on purpose: its number is no loss, and the climb settles."""
        match = self.check.agreeing or self.check.nearest
        if match is None:
            return 1
        adds = any(is_operation(each.node, ast.Add) for each in self.updates)
        climbs = any(each.loss.is_implied and each.sense < 0 for each in self.check.matches)
        is_negative = match.loss.is_named and (match.values < 0).all()
        if is_negative and ((adds and match.right(-1)) or (climbs and match.sense > 0)):
            return -1  # a log-likelihood that is called a cost
        is_climb = match.sense < 0 and not match.loss.is_sure
        return -1 if is_climb and self.runs[0].slowing < _SETTLING else 1

    @property
    def mismatch(self) -> Match | None:
        """The loss whose slopes the steps should follow, if they do not."""
        match = self.check.agreeing
        if match and match.sense != self.sense:
            descending = (e for e in self.check.matches if e.loss.is_implied and e.sense > 0)
            return None if any(descending) else match
        return None if match else self.check.nearest

    @cached_property
    def outcome(self) -> Outcome:
        best = self._best(self.loop.version, self.runs)
        first = self.meter.start(best.curve.times(self.sense)) * self.sense
        best.has_learnt = not self.meter.is_no_better_than_zero(best.run)
        return replace(best, start=first) if best.run is self.runs[0] else best

    def _best(self, version: Version, runs: list[FollowedRun]) -> Outcome:
        """A sweep over settings is as good as its best run."""
        curves = [self.meter.curve(version, run).times(self.sense) for run in runs]
        outcomes = (Outcome(run, each, each.start) for run, each in zip(runs, curves, strict=True))
        return min(outcomes, key=lambda each: each.end)

    def trial(self, edits: Edits, rate_factor: float = 1.0) -> Outcome | None:
        """The descent in a replay with edits. None if that failed."""
        if edits not in self._trials:
            version = self.loop.edited(edits)
            runs = [each for each in follow(version, self.meter.target) if each.steps]
            found = self._best(version, runs) if runs and not runs[-1].has_crashed else None
            if found and self.meter.loss is None:
                found.curve = found.curve.times(rate_factor**-2)
            if found and not math.isclose(found.start, self.outcome.start, rel_tol=1e-9):
                found.start = self._start_of(version, found)
            self._trials[edits] = found
        return self._trials[edits]

    def _start_of(self, version: Version, trial: Outcome) -> float:
        if self.meter.loss is None:
            return trial.curve.start
        fresh = replace(self.meter, check=Check(self.descent, version))
        return self.sense * fresh.start(trial.curve.times(self.sense))

    def is_right_with(self, edits: Edits) -> bool:
        """Whether the steps then descend a loss."""
        match = Check.of(self.descent, self.loop.edited(edits)).agreeing
        return match is not None and match.sense > 0

    def has_room(self, gain: float) -> bool:
        """Whether any change could win this share of the fall."""
        outcome = self.outcome
        has_jumped = 0 < gain * outcome.curve.values[0] < outcome.end  # `start` may be a peak.
        return not np.isfinite(outcome.end) or outcome.share_left >= gain or has_jumped
