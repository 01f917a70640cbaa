"""Steps that do not follow the slopes of the loss, and the search for the edit that mends them."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.check import Check, Match
from gdtui.debug.evidence.held import Read, hold
from gdtui.debug.evidence.influence import read_edited
from gdtui.debug.evidence.loops import is_product
from gdtui.debug.evidence.source import Edits, last_name, targets
from gdtui.debug.probe.records import Gauge
from gdtui.debug.repair.mutations import Mutation, mutations
from gdtui.debug.rules.change import Change
from gdtui.debug.rules.suspects import Suspects
from gdtui.text import as_list

_MOST_EDITS = 4
_OF_A_SIGN = ("sign", "negation", "exchange", "call", "operator")


@dataclass
class Mismatch:
    case: Case
    match: Match
    usual_rate: float = 0.0  # If given, each variable descends, and only some do so at this rate.

    def _right(self, match: Match) -> set[int]:
        right = match.right(self.case.sense)
        if self.usual_rate:
            return {
                n for n in right if np.isclose(abs(match.fits[n].ratio), self.usual_rate, 0.1, 0)
            }
        return right

    @cached_property
    def wrong(self) -> set[int]:
        return set(self.match.fits) - self._right(self.match)

    @cached_property
    def code(self) -> str:
        if all(self.match.fits[n].agrees for n in self.wrong) and not self.usual_rate:
            return "sign"
        return "wrong-gradient" if self.case.descent.has_feedback else "stale-gradient"

    @property
    def seen(self) -> str:
        names = as_list([self.case.descent.names[n] for n in sorted(self.wrong)][:4])
        if self.usual_rate:
            times = abs(self.match.fits[min(self.wrong)].ratio) / self.usual_rate
            return (
                f"The step of {names} is {times:.3g} times as large, for its slope, as the other "
                "steps are."
            )
        return {
            "sign": f"The step of {names} has the same sign as its slope, so it goes uphill.",
            "stale-gradient": f"The step of {names} stays the same however the parameters move.",
            "wrong-gradient": f"The step of {names} does not follow the slope of the loss.",
        }[self.code]

    @cached_property
    def _suspects(self) -> Suspects:
        return Suspects(self.case, self.match, self.wrong, self.code == "sign")

    @cached_property
    def suspects(self) -> list[tuple[int, ast.stmt]]:
        return [e for e in self._suspects.ranked() if e[1] not in self.case.loop.projections]

    @property
    def may_be_meant(self) -> bool:
        """The steps may descend a robust or a weighted form of the loss that is reported."""
        case = self.case
        is_descent = case.check.has_potential and case.runs[0].slowing < 0.1
        return is_descent and self.code == "wrong-gradient" and self._suspects.has_variant

    @property
    def blamed(self) -> ast.AST:
        return self.suspects[0][1] if self.suspects else self.case.step_statement

    def changes(
        self,
        kinds: Sequence[str] | None = None,
        goes_on: Callable[[float], bool] = lambda share: True,
    ) -> Iterator[Change]:
        """Edits under which every step is right. One that puts only some right is built upon."""
        case = self.case
        if self._lacks_labels or self.may_be_meant:
            return
        if self.code == "sign":  # Any other edit that turned the steps round would do so by chance.
            kinds = [each for each in _OF_A_SIGN if kinds is None or each in kinds]
        ranked = [
            (
                1.5 * cost
                + each.cost
                + (2 if self.code == "sign" and each.kind not in ("sign", "negation") else 0),
                each,
            )
            for cost, statement in self.suspects
            for each in mutations(case.loop, statement)
            if (kinds is None or each.kind in kinds) and self._keeps_targets(each)
            if not self._drops_data(each)
        ]
        waiting = [each for _, each in sorted(ranked, key=lambda each: each[0])]
        kept: list[Mutation] = []
        right = self._right(self.match)
        while len(kept) < _MOST_EDITS:
            partial = None
            results = case.loop.version.session.each(
                lambda each: self._screened([*kept, each]), waiting
            )
            for number, (mutation, found) in enumerate(zip(waiting, results, strict=False)):
                if not goes_on(number / len(waiting)):
                    return
                if found is True:
                    yield self._change([*kept, mutation])
                elif found > right:
                    partial = mutation, found
                    break
            if partial is None:
                return
            kept.append(partial[0])
            right = partial[1]
            used = {case.source.statement(each.node) for each in kept}
            waiting = [each for each in waiting if case.source.statement(each.node) not in used]
            waiting.sort(key=lambda each: each.kind != kept[-1].kind)

    def _keeps_targets(self, mutation: Mutation) -> bool:
        """A loss that is itself wrong could otherwise be matched by a step that ignores them."""
        new = "\n".join(line for edit in mutation.edits for line in edit.lines)
        for site, side in self.case.descent.predictions.items():
            node = self.case.loop.version.node(site)
            wanted = getattr(node, "left" if side == "right" else "right", None)
            is_lost = isinstance(wanted, ast.Name) and wanted.id not in new
            if is_lost and node in ast.walk(mutation.node) and mutation.kind != "renaming":
                return False
        return True

    @property
    def _lacks_labels(self) -> bool:
        """A hinge whose margin is no product has no labels in it, so a fix would remove them."""
        margin = getattr(self.match.loss.node, "left", None)
        if not margin or "hinge" not in self.match.loss.gauge.measure:
            return False
        made = (
            e for e in self.case.loop.statements if last_name(margin) in map(last_name, targets(e))
        )
        return not any(map(is_product, (margin, *made)))

    def _drops_data(self, mutation: Mutation) -> bool:
        """Whether it takes out the only use of an array's items. Any step fits with no labels."""
        loop, inside = self.case.loop, set(ast.walk(mutation.node))
        new = "\n".join(line for edit in mutation.edits for line in edit.lines)
        items = (e for e in inside if isinstance(e, ast.Subscript) and loop.shape(e.value))
        lost = {name for each in items if (name := last_name(each)) not in new} - loop.moving
        return bool(lost and lost - {last_name(e) for e in loop.expressions if e not in inside})

    def _edits(self, chosen: list[Mutation]) -> Edits:
        return tuple(edit for each in chosen for edit in each.edits)

    def _screened(self, chosen: list[Mutation]) -> set[int] | Literal[True]:
        """True if the steps are then right, and otherwise the variables whose steps are."""
        case, match, edits = self.case, self.match, self._edits(chosen)
        measurement = match.measurement
        with hold(case.loop.edited(edits), case.descent.target, is_brief=True) as held:
            readings = held.read_at(measurement.points[:1], measurement.span, measurement.entries)
            if chosen[-1].kind != "wrapping" and not self._is_promising(readings[0]):
                return set()
            readings += held.read_at(measurement.points[1:], measurement.span, measurement.entries)
        steps = np.array([each.steps for each in readings])
        if steps.shape != match.measurement.steps.shape or not np.isfinite(steps).any():
            return set()
        if not self._keeps_loss(readings):
            if chosen[-1].kind != "wrapping" or np.allclose(steps, match.measurement.steps):
                return set()
            found = Check.of(case.descent, case.loop.edited(edits)).agreeing  # The model changed.
            return True if found and found.sense > 0 and found.loss == match.loss else set()
        rivals = [
            e
            for e in case.check.matches
            if e.measurement is match.measurement
            and e.loss.is_implied
            and not e.loss.is_unusual
            and case.sense > 0
        ]
        for each in (match, *rivals):
            if self._right(each.with_steps(steps)) >= set(each.fits):
                return True
        return self._right(match.with_steps(steps))

    def _is_promising(self, first: Read) -> bool:
        """The first point alone rules out most edits."""
        measurement, slopes = self.match.measurement, self.case.sense * self.match.slopes[0]
        if not np.isfinite(slopes).all() or not slopes.any():
            return True
        parts = (measurement.owners == number for number in self.wrong)
        is_downhill = any(first.steps[each] @ slopes[each] <= 0 for each in parts)
        return is_downhill and self._keeps_loss([first])

    def _keeps_loss(self, readings: list[Read]) -> bool:
        loss = self.match.loss
        gauge = Gauge(loss.gauge.site, "squares") if loss.is_implied else loss.gauge
        pairs = zip(readings, self.match.measurement.readings, strict=False)
        return all(
            np.isclose(new.mean(gauge), old.mean(gauge), equal_nan=True) for new, old in pairs
        )

    def _change(self, chosen: list[Mutation]) -> Change:
        edits, code, seen = self._edits(chosen), self.code, self.seen
        may_change_model = chosen[-1].kind == "wrapping"
        if may_change_model and not self._keeps_loss(read_edited(self.case, self.match, edits, 1)):
            code, seen = (
                "model",
                "The gradient is that of a model with an activation here, and this line has none.",
            )
        tried = (
            "gdtui replayed your program with this line changed, and the steps then agree with "
            "the slopes."
        )
        return Change(code, chosen[0].node, edits, seen, tried, 1e-4)
