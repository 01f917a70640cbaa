"""Progress as a set of events, and the text that holds them.

Sets merge by union, in any order and any number of times. That is what lets two logins share
progress without a lock.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, NamedTuple

# Format 2 added kinds of event and changed none, so a file of format 1 is read as it is.
FORMAT = 2
WORK = ("wrong", "right", "try", "hint", "reveal", "solve")  # the kinds that concern an item
KINDS = (*WORK, "draw", "drill", "visit", "route", "reset")

State = Literal["open", "solved", "shown"]


class Event(NamedTuple):
    time: int
    kind: str
    lesson: str = ""
    subject: str = ""  # the page of a visit, the topic of a drill, otherwise the item
    answer: str = ""
    stage: int = 0


@dataclass(frozen=True)
class ItemRecord:
    first_answer: str | None = None
    attempts: int = 0
    wrong: tuple[str, ...] = ()  # each different wrong answer, earliest first
    hints: int = 0
    state: State = "open"
    revealed: bool = False  # a hint gave the solution away
    draw: str = ""  # the numbers that this learner was given, where they vary
    last_answer: str | None = field(default=None, compare=False)
    since: int | None = field(default=None, compare=False)  # the time of the first work on it

    @property
    def done(self) -> bool:
        return self.state != "open"

    @property
    def touched(self) -> bool:
        return self.done or bool(self.attempts or self.hints)

    def after(self, event: Event) -> "ItemRecord":
        if self.done:
            return self
        if event.kind == "draw":
            return replace(self, draw=event.answer)
        record = self if self.since is not None else replace(self, since=event.time)
        if event.kind in ("hint", "reveal"):
            revealed = self.revealed or event.kind == "reveal"
            return replace(record, hints=max(self.hints, event.stage), revealed=revealed)
        if event.kind != "solve":
            first = event.answer if self.first_answer is None else self.first_answer
            record = replace(
                record, first_answer=first, last_answer=event.answer, attempts=self.attempts + 1
            )
        if event.kind == "try":
            return record
        if event.kind == "wrong":
            return replace(record, wrong=tuple(dict.fromkeys((*self.wrong, event.answer))))
        return replace(record, state="shown" if self.revealed else "solved")


def current(events: Iterable[Event]) -> list[Event]:
    """In order, less what a reset or a later visit to the same lesson has made obsolete."""
    kept: list[Event] = []
    visited, erased = set(), set()
    for event in sorted(set(events), reverse=True):
        if event.lesson in erased:
            continue
        if event.kind == "visit":
            if event.lesson in visited:
                continue
            visited.add(event.lesson)
        kept.append(event)
        if event.kind == "reset":
            if not event.lesson:
                break
            erased.add(event.lesson)
    return kept[::-1]


def encode(events: Collection[Event]) -> bytes:
    header = json.dumps({"format": FORMAT, "events": len(events)})
    return "\n".join([header, *map(_line, events), ""]).encode()


@cache
def _line(event: Event) -> str:
    return json.dumps(event)


def decode(content: bytes) -> tuple[list[Event], Literal["whole", "damaged", "newer"]]:
    """Each line stands alone, so damage costs only the lines that it touches."""
    lines = [_parsed(line) for line in content.splitlines()]
    header = lines[0] if lines else None
    match header:
        case {"format": int(version)} if version > FORMAT:
            return [], "newer"
    events = [event for event in map(_event, lines) if event]
    headers = [{"format": known, "events": len(events)} for known in range(1, FORMAT + 1)]
    whole = header in headers and len(lines) == len(events) + 1
    return events, "whole" if whole else "damaged"


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line.decode())
    except (ValueError, RecursionError):
        return None


def _event(fields: object) -> Event | None:
    if isinstance(fields, list) and list(map(type, fields)) == [int, str, str, str, str, int]:
        return Event(*fields) if fields[1] in KINDS else None
    return None
