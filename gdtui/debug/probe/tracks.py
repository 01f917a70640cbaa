"""Finds the chains at one update: values whose new form comes back as the old one."""

from __future__ import annotations

import math
from collections.abc import Callable

from .records import Chain, Loop, Move, RecordedStep, RecordedUpdate

_MOST_NUMBERS_IN_HEAD = 4096
_MOST_ARRAYS_IN_HEAD = 128
_MOST_RESTARTS = 64
_STEPS_KEPT_WHOLE = 64
_STEPS_BEFORE_RESTING = 1000
_ROUNDING = 3e-7
_LARGEST_SINGLE = 3e38

Link = Callable[[Move, Move], bool]


def _follows(before: Move, after: Move) -> bool:
    for old, delta, seen in zip(before.old, before.delta, after.old):
        if not abs(old + delta) < _LARGEST_SINGLE:
            if abs(seen) < _LARGEST_SINGLE:
                return False
        elif not abs(old + delta - seen) <= 1e-3 * abs(delta) + _ROUNDING * abs(seen) < math.inf:
            return False
    return True


def _truncated(before: Move, after: Move) -> bool:
    news = [old + delta for old, delta in zip(before.old, before.delta)]
    return all(
        seen % 1 == 0 and abs(new - seen) < 1 and (abs(seen) <= abs(new) or seen == round(new))
        for new, seen in zip(news, after.old)
    )


def _stuck(before: Move, after: Move) -> bool:
    return before.old == after.old


def _nearly_follows(before: Move, after: Move) -> bool:
    """Allows for clipping, rounding, or a second small update between the two."""
    gap = sum(abs(o + d - seen) for o, d, seen in zip(before.old, before.delta, after.old))
    return gap <= sum(map(abs, before.delta)) + 0.02 * sum(map(abs, after.old))


def _common(first: Loop | None, second: Loop | None) -> Loop | None:
    while first is not second and first and second:
        if first.serial > second.serial:
            first = first.parent
        else:
            second = second.parent
    return first if first is second else None


class Track:
    """One site may update several values in turn. Its first calls show how many: the period."""

    def __init__(self, site: int, update: RecordedUpdate, kind: str) -> None:
        """`kind` is "sum" for `p ± step`, "update" if p is given the result, and "sums" if one
        run of its statement may pass through it many times."""
        self.site, self.update, self.kind = site, update, kind
        self.calls = 0
        self.alive = True
        self.chain: Chain | None = None
        self._head: list[tuple[Move, int, Loop | None]] = []
        self._moves: list[Move] = []
        self._last: RecordedStep | None = None
        self._due = 0
        self._continues = False  # Steps were skipped, so a jump is no restart.

    def add(self, move: Move, tick: int, loop: Loop | None) -> None:
        self.calls += 1
        if self.chain:
            self._extend(self.chain, move, tick, loop, self.calls - 1)
            return
        self._head.append((move, tick, loop))
        if self.calls >= 8 and not self.calls & (self.calls - 1):
            limit = _MOST_ARRAYS_IN_HEAD if move.shape else _MOST_NUMBERS_IN_HEAD
            self._settle(last_chance=self.calls >= limit)

    def rest(self) -> int:
        """How many calls may now go unwatched."""
        chain = self.chain
        if not chain or chain.count < _STEPS_BEFORE_RESTING or self._moves or self.kind == "sums":
            return 0
        return (self._due - chain.count) * chain.period

    def skip(self, calls: int, same_loop: bool) -> None:
        self.calls += calls
        self._continues = same_loop
        if self.chain:
            self.chain.count += calls // self.chain.period

    def finish(self) -> None:
        if self.alive and not self.chain and self._head:
            self._settle(last_chance=True, ended=True)
        self._close()

    def _settle(self, last_chance: bool, ended: bool = False) -> None:
        links: list[tuple[str, Link]] = [("chain", _follows)]
        if last_chance:
            links += [("stuck", _stuck), ("truncated", _truncated)]
            if self.kind not in ("sum", "sums"):
                links.append(("chain", _nearly_follows))
        for name, link in links:
            found = self._period(link, last_chance, ended)
            if found:
                self._begin(name, *found)
                return
        if ended and self.calls <= 64:
            self._begin("once", 0, self.calls)
        self.alive = bool(self.chain) or not last_chance

    def _period(self, link: Link, last_chance: bool, ended: bool) -> tuple[int, int] | None:
        moves = [move for move, _, _ in self._head]
        # The update may have been tried a few times before the descent began.
        for start in range(min(len(moves), 8) if last_chance and link is _follows else 1):
            if start and not math.isfinite(sum(moves[start].old)):
                break
            for period in range(1, min((len(moves) - start) // 2, 1024) + 1):
                needed = max(period, 3)
                needed = min(needed, len(moves) - period) if ended and not start else needed
                for index in range(start, len(moves) - period):
                    before, after = moves[index], moves[index + period]
                    if before.shape != after.shape or not link(before, after):
                        break
                    # A step of zero would follow from anything.
                    needed -= any(before.delta) or (needed > 1 and period > 1)
                    if (
                        (link is _follows and not needed)
                        or (link is not _follows and needed <= -8)
                        or (last_chance and index == len(moves) - period - 1 >= 3)
                    ):
                        return start, period
        return None

    def _begin(self, link: str, start: int, period: int) -> None:
        self._open(Chain(self.site, link, start, period, self._head[start][2]))
        for call, (move, tick, loop) in enumerate(self._head):
            if call >= start and self.chain and self.alive:
                self._extend(self.chain, move, tick, loop, call)
        self._head = []

    def _open(self, chain: Chain) -> None:
        self._close()
        self.chain, self._last, self._due = chain, None, 0
        self.update.chains.append(chain)

    def _close(self) -> None:
        if self.chain and self._last and self.chain.steps[-1] is not self._last:
            self.chain.steps.append(self._last)

    def _extend(self, chain: Chain, move: Move, tick: int, loop: Loop | None, call: int) -> None:
        may_restart, self._continues = not (self._moves or self._continues), False
        if may_restart and self._last and self._restarts(chain, self._last.moves[0], move):
            if len(self.update.chains) >= _MOST_RESTARTS:
                self.alive = False
                return
            chain = Chain(self.site, chain.link, call, chain.period, loop)
            self._open(chain)
        self._moves.append(move)
        if loop is not chain.loop:
            chain.loop = _common(chain.loop, loop)
        if len(self._moves) == chain.period:
            self._last, self._moves = RecordedStep(chain.count, tick, self._moves), []
            if chain.count >= self._due:
                chain.steps.append(self._last)
                self._due = chain.count + 1 + chain.count // _STEPS_KEPT_WHOLE
            chain.count += 1

    @staticmethod
    def _restarts(chain: Chain, before: Move, move: Move) -> bool:
        """Whether the value jumped by more than clipping or rounding can explain."""
        if chain.link != "chain":
            return chain.link == "truncated" and not _truncated(before, move)
        if move.shape != before.shape:
            return True
        news = [old + delta for old, delta in zip(before.old, before.delta)]
        if news == move.old:
            return False
        if not math.isfinite(sum(news)):
            return math.isfinite(sum(move.old))
        start = chain.steps[0].moves[0].old
        jump = sum(abs(new - seen) for new, seen in zip(news, move.old))
        travelled = sum(abs(new - first) for new, first in zip(news, start))
        return math.inf > jump > 0.5 * travelled + 3 * _ROUNDING * sum(map(abs, news))
