"""Reads one learner's record. Nothing in it is trusted."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar, get_origin

from gdtui.course.progress.report import FORMAT

LARGEST_FILE = 5_000_000
_MOST_LESSONS = 1000
_LARGEST_COUNT = 10**9
_STATES = ("open", "solved", "shown")
_ITEM = itemgetter("id", "prompt", "state", "attempts", "hints", "wrong")

Key = tuple[str, str]  # lesson id, item id
Kind = TypeVar("Kind")


class BadRecord(Exception):
    """`code` is one of the keys of `REASONS`."""

    def __init__(self, code: str) -> None:
        self.code = code


REASONS = {
    "huge": "is over the limit of 5 MB, so it is not a record",
    "newer": "is from a newer version of gdtui. Upgrade to read it",
    "damaged": "is damaged, or is not a record. Ask for the output of 'gdtui report --json'",
    "linked": "is a link, and not a file of its own",
    "not-a-file": "is not an ordinary file",
    "escapes": "has control characters in its name, or in the learner's name",
    "too-many": "is past the limit of 100 MB or 2,000 files from one login",
    "unreadable": "cannot be read",
}


class Entry(NamedTuple):
    prompt: str
    state: str
    attempts: int
    hints: int
    wrong: list[str]  # each different wrong answer, in words
    given: list[str]  # the same answers as they are stored, and then the right one if it is known
    draw: str


class Position(NamedTuple):
    """Where the learner was when the record was written."""

    lesson: str
    page: int
    title: str
    items: list[str]  # those on the page
    item: str  # the open one, or ""
    seconds_on_page: int
    seconds_on_item: int  # since the first answer, try or hint


class Drills(NamedTuple):
    title: str
    right: int
    asked: int


@dataclass(frozen=True)
class HandIn:
    file: str  # as messages name it
    who: str
    began: int | None
    course: str
    course_id: str | None
    lessons: dict[str, str]  # titles by id
    totals: dict[str, int]  # how many items each lesson has
    entries: dict[Key, Entry]  # a class folder's records leave out what has not been touched
    practice: list[Drills]
    position: Position | None
    has_left: bool  # the learner has closed gdtui
    modified: float = 0
    # What marking again found: answers that are not what the record says, or cannot be marked.
    disputed: frozenset[Key] = frozenset()
    unchecked: frozenset[Key] | None = None  # None if it has not been marked again

    @cached_property
    def done(self) -> Counter[str]:
        """By lesson."""
        return Counter([key[0] for key, entry in self.entries.items() if entry.state != "open"])

    @cached_property
    def missed(self) -> list[Key]:
        return [key for key, entry in self.entries.items() if entry.wrong]

    @cached_property
    def advancement(self) -> tuple[int, int, float]:
        """Never falls as a learner works on, so it orders their records without a clock."""
        effort = sum([entry.attempts + entry.hints for entry in self.entries.values()])
        return self.done.total(), effort + sum(each.asked for each in self.practice), self.modified


def parse(content: bytes, file: str, login: str | None = None, modified: float = 0) -> HandIn:
    """A `login` goes before the name that the record gives, so nobody can pose as another."""
    if len(content) > LARGEST_FILE:
        raise BadRecord("huge")
    try:
        # Given bytes, json reads the UTF-16 and the byte-order marks that PowerShell writes.
        fields = json.loads(content)
        if _field(fields, "format", int) > FORMAT:
            raise BadRecord("newer")
        who = _field(fields, "who", str)
        titles, totals, entries = _lessons(_field(fields, "lessons", list))
        position = fields.get("position")
        return HandIn(
            file=file,
            who=who if login in (None, who) else f"{login}/{who}",
            began=_optional(fields, "began", int),
            course=_field(fields, "course", str),
            course_id=_optional(fields, "course_id", str),
            lessons=titles,
            totals=totals,
            entries=entries,
            practice=[_whole(Drills, each) for each in _optional(fields, "practice", list) or []],
            position=None if position is None else _whole(Position, position),
            has_left=fields.get("has_left") is True,
            modified=modified,
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BadRecord("damaged") from None


def _lessons(lessons: list[Any]) -> tuple[dict[str, str], dict[str, int], dict[Key, Entry]]:
    if len(lessons) > _MOST_LESSONS:
        raise ValueError
    titles, totals, entries = {}, {}, {}
    for lesson in lessons:
        name = _field(lesson, "id", str)
        titles[name], totals[name] = _field(lesson, "title", str), _checked(lesson, "total", int)
        for item in _field(lesson, "items", list):
            # The live board reads thousands of items a second, so these checks are kept cheap.
            item_id, prompt, state, attempts, hints, wrong = _ITEM(item)
            given = item["given"] if "given" in item else _given_in_words(item)
            draw = item.get("draw", "")
            "".join([item_id, prompt, draw] + wrong + given)  # noqa: RUF005  only lists of text pass
            counts = type(attempts) is type(hints) is int and 0 <= attempts | hints < _LARGEST_COUNT
            if not counts or state not in _STATES:
                raise ValueError
            entries[name, item_id] = Entry(prompt, state, attempts, hints, wrong, given, draw)
    return titles, totals, entries


def _given_in_words(item: dict[str, Any]) -> Any:
    """The first records had no stored answers, and held a right answer only if it came first."""
    first = item.get("first_answer")
    return item["wrong"] or ([] if first is None else [first])


def _whole(shape: type[Kind], fields: object) -> Kind:
    return shape(*(_checked(fields, name, kind) for name, kind in shape.__annotations__.items()))


def _checked(fields: object, name: str, kind: Any) -> Any:
    """A field that is text, a count or a list of texts."""
    value = _field(fields, name, get_origin(kind) or kind)
    if kind is int and not 0 <= value < _LARGEST_COUNT:
        raise ValueError
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        raise ValueError
    return value


def _optional(fields: dict[str, Any], name: str, kind: type[Kind]) -> Kind | None:
    return None if fields.get(name) is None else _field(fields, name, kind)


def _field(fields: object, name: str, kind: type[Kind]) -> Kind:
    value = fields.get(name) if isinstance(fields, dict) else None
    if not isinstance(value, kind):
        raise ValueError
    return value
