"""Ranks the statements that feed the wrong steps, by how likely each is to hold the slip."""

import ast
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdtui.debug.evidence.case import Case
from gdtui.debug.evidence.check import Match
from gdtui.debug.evidence.influence import Influence, influences
from gdtui.debug.evidence.loops import RATE_WORD, calls, expressions
from gdtui.debug.evidence.source import PLACES, is_operation, last_name, names_read, targets
from gdtui.debug.repair.replacements import cuts

_MOST_STATEMENTS, _MOST_TESTS = 20, 2
_UNLIKELY, _UNTOLD = 3, 4  # costs


@dataclass
class Suspects:
    case: Case
    match: Match
    wrong: set[int]  # the variables whose steps are wrong
    is_sign: bool  # whether only their signs are

    def ranked(self) -> list[tuple[int, ast.stmt]]:
        """Each statement with a cost. The likeliest have the least, and come first."""
        found = self._influences
        order = {statement: number for number, statement in enumerate(found)}

        def rank(each: tuple[int, ast.stmt]) -> tuple[int, bool, int]:
            cost, statement = each
            if self.is_sign:
                return cost, not _holds(statement, ast.Sub, ast.USub), order[statement]
            return cost, _is_copy(statement), -order[statement]

        costs = [(cost, e) for e in found if (cost := self._cost(e, found[e])) is not None]
        tests = [
            (_UNLIKELY, each)
            for each in self.case.loop.statements
            if isinstance(each, ast.If) and not _holds(each.test, ast.Mod)
        ]
        return [*sorted(costs, key=rank)[:_MOST_STATEMENTS], *tests[:_MOST_TESTS]]

    @property
    def has_variant(self) -> bool:
        """Whether the errors are clipped, or the rows weighted, for the steps alone."""
        loop, found = self.case.loop, self._influences
        own = [e for e in found if found[e].steps and not found[e].feeds_loss]
        others = {last_name(e) for s in loop.statements if s not in own for e in expressions(s)}
        others |= {last_name(target) for each in loop.statements for target in targets(each)}
        factors = (
            e for s in own for e in expressions(s) if is_operation(loop.source.parents[e], ast.Mult)
        )
        fixed = (
            loop.summary(e) for e in factors if isinstance(e, PLACES) and last_name(e) not in others
        )
        is_weighted = any(each and each.shape and 0 < each.low < each.high for each in fixed)
        return is_weighted or bool(calls(own, "clip", "clamp"))

    @cached_property
    def _influences(self) -> dict[ast.stmt, Influence]:
        return influences(self.case, self.match)

    @cached_property
    def _updates(self) -> dict[ast.stmt, ast.AST]:
        return {self.case.source.statement(each.node): each.node for each in self.case.updates}

    def _cost(self, statement: ast.stmt, influence: Influence) -> int | None:
        if influence.steps is None:
            return _UNTOLD
        if influence.feeds_loss and not self.is_sign and any(cuts(self.case.loop, [statement])):
            return 0
        fed = set(self.match.fits) & set(influence.steps)
        if not fed & self.wrong:
            is_cut_off = any(self.match.fits[n].ratio == 0 for n in self.wrong)
            return _UNLIKELY if is_cut_off and not fed else None
        cost = self._unlikeness(influence.steps, fed)
        if self.is_sign:
            return self._cost_of_sign(statement, cost, fed)
        return cost + 2 * (influence.feeds_loss + self._only_steps(statement)) + _is_copy(statement)

    def _unlikeness(self, changes: dict[int, float], fed: set[int]) -> int:
        """A slip changes the steps in the same pattern as a change to its statement does."""
        fits, tolerance = self.match.fits, self.match.measurement.precision.tolerance
        errors = [
            (n in self.wrong) * (1 if fit.agrees else min(fit.error * tolerance, 1))
            for n, fit in fits.items()
        ]
        felt = np.nan_to_num([changes.get(n, 0) for n in fits], nan=1)
        likeness = felt @ errors / np.linalg.norm(felt) / np.linalg.norm(errors)
        is_alike = likeness > (0.75 if fed == self.wrong else 0.9)
        if is_alike and len(fed - self.wrong) <= len(fed) // 4:
            return 0
        return 1 if fed <= self.wrong else _UNLIKELY

    def _cost_of_sign(self, statement: ast.stmt, cost: int, fed: set[int]) -> int:
        case, updates = self.case, self._updates
        adding = sum(is_operation(each, ast.Add) for each in updates.values())
        usually_adds = len(updates) / 2 < adding < len(updates) or case.sense < 0
        if is_operation(updates.get(statement), ast.Sub if usually_adds else ast.Add):
            return cost if len(updates) > 1 and fed > self.wrong else 0
        sides = {
            side
            for site, side in case.descent.predictions.items()
            if case.source.statement(case.loop.version.node(site)) is statement
        }
        if "right" in sides:  # The prediction usually stands on the left.
            return cost + 1
        if _holds(statement, ast.USub):
            return cost + 2
        return cost + _UNLIKELY + bool(sides or statement in updates)

    def _only_steps(self, statement: ast.stmt) -> bool:
        has_rate = any(map(RATE_WORD.search, names_read(statement)))
        is_short = sum(isinstance(e, ast.BinOp | ast.Call) for e in ast.walk(statement)) < 4
        return is_short and (has_rate or statement in self._updates)


def _is_copy(statement: ast.stmt) -> bool:
    computing = (ast.BinOp, ast.Compare, ast.Call, ast.AugAssign)
    return not any(isinstance(each, computing) for each in ast.walk(statement))


def _holds(node: ast.AST, *operators: type[ast.AST]) -> bool:
    return any(is_operation(each, *operators) for each in ast.walk(node))
