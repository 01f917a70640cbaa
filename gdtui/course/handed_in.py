"""Reads the records that learners hand in. Nothing in them is trusted."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gdtui.course.report import FORMAT
from gdtui.errors import InputError
from gdtui.files import read_start

_LARGEST_FILE = 5_000_000
_STATES = ("open", "solved", "shown")

Kind = TypeVar("Kind")


class Entry(NamedTuple):
    prompt: str
    state: str
    wrong: tuple[str, ...]
    effort: int  # attempts and hints


@dataclass(frozen=True)
class HandIn:
    path: Path
    who: str
    began: int | None
    course: str
    lessons: dict[str, str]  # titles by id
    entries: dict[tuple[str, str], Entry]  # by lesson id and item id

    @property
    def advancement(self) -> tuple[int, int]:
        """Never falls as a learner works on, so it orders their records without a clock."""
        entries = self.entries.values()
        return sum(e.state != "open" for e in entries), sum(e.effort for e in entries)


def read_all(paths: Iterable[Path]) -> tuple[list[HandIn], list[str]]:
    """The records that can be read, and why each of the others cannot."""
    records, troubles = [], []
    for path in paths:
        try:
            records.append(_read(path))
        except InputError as error:
            troubles.append(str(error))
    return records, troubles


def _read(path: Path) -> HandIn:
    content = read_start(path, _LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise InputError(f"{path} is over the limit of 5 MB, so it is not a record.")
    try:
        # Given bytes, json reads the UTF-16 and the byte-order marks that PowerShell writes.
        fields = json.loads(content)
        if _field(fields, "format", int) > FORMAT:
            raise InputError(f"{path} is from a newer version of gdtui. Upgrade to read it.")
        return _hand_in(path, fields)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is damaged, or is not a record. Ask for the output of 'gdtui report --json'."
        ) from None


def _hand_in(path: Path, fields: dict[str, Any]) -> HandIn:
    titles, entries = {}, {}
    for lesson in _field(fields, "lessons", list):
        titles[_field(lesson, "id", str)] = _field(lesson, "title", str)
        for item in _field(lesson, "items", list):
            entries[lesson["id"], _field(item, "id", str)] = _entry(item)
    began = None if fields.get("began") is None else _field(fields, "began", int)
    who, course = _field(fields, "who", str), _field(fields, "course", str)
    return HandIn(path, who, began, course, titles, entries)


def _entry(item: dict[str, Any]) -> Entry:
    wrong = _field(item, "wrong", list)
    if item.get("state") not in _STATES or not all(isinstance(answer, str) for answer in wrong):
        raise ValueError
    effort = _field(item, "attempts", int) + _field(item, "hints", int)
    return Entry(_field(item, "prompt", str), item["state"], tuple(dict.fromkeys(wrong)), effort)


def _field(fields: object, name: str, kind: type[Kind]) -> Kind:
    value = fields.get(name) if isinstance(fields, dict) else None
    if not isinstance(value, kind):
        raise ValueError
    return value
