"""A change to the program that would cure one fault, if the fault is there."""

import ast
import math
from dataclasses import dataclass

from gdtui.debug.evidence.case import Outcome
from gdtui.debug.evidence.loops import Loop
from gdtui.debug.evidence.source import PLACES, Edits
from gdtui.debug.finding import Comparison

CLEAR_RATIO, NO_RATIO = 3.0, math.inf


@dataclass(frozen=True)
class Change:
    code: str
    blamed: ast.AST
    edits: Edits
    seen: str  # a sentence that says what is wrong
    tried: str  # and one that says what the replay did
    least_gain: float = 0.05  # the share of the possible fall that it must win
    ratio: float = CLEAR_RATIO  # A loss that is this many times lower needs a smaller share.
    label: str = "with the change"  # of its curve
    redefines_loss: bool = False  # so that only the shares of the losses that fall can be compared
    is_fix: bool = True  # False if it only tests the cause, and must not be offered
    is_forward: bool = False  # It counts only if the first loss changes, and keeps its sign.
    table: Comparison | None = None

    def helps(self, before: Outcome, after: Outcome | None) -> bool:
        if after is None or not after.has_progress:
            return False
        if self.code != "stops-early" and after.run.only_carries_on(before.run):
            return False
        if self.is_forward and (after.start == before.start or after.end < 0 < before.start):
            return False
        if self.redefines_loss:
            left = after.share_left
            is_far_lower = before.share_left > self.ratio * left
            return is_far_lower or before.share_left - left > self.least_gain
        gain = before.gain(after)
        is_far_lower = 0 <= self.ratio * after.end < before.end
        return gain >= self.least_gain or (is_far_lower and gain >= self.least_gain**2)


def discarded(loop: Loop, statements: list[ast.stmt]) -> dict[ast.stmt, str]:
    """Calls that make a new version of an array and do not keep it, each with an assignment."""
    found = {}
    for statement in statements:
        call = statement.value if isinstance(statement, ast.Expr) else None
        given = call.args[0] if isinstance(call, ast.Call) and len(call.args) == 1 else None
        if (
            isinstance(given, PLACES)
            and loop.shape(given)
            and loop.shape(given) == loop.shape(call)
        ):
            found[statement] = f"{loop.source.text(given)} = {loop.source.text(statement)}"
    return found
