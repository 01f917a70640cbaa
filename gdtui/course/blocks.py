"""The fenced blocks of a lesson: TOML in, questions, tasks and exercises out."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from gdtui.course.grading.catalogue import EXERCISES
from gdtui.course.model import Choice, Condition, Exercise, Item, Question, Slip, Task
from gdtui.errors import InputError, suggest
from gdtui.lab.setup import Setup, as_table, as_text, list_of
from gdtui.settings import DEFINITIONS, Reader, as_number, as_switch, number_where, one_of

_CONDITION = re.compile(r"\s*(.+?)\s*(<=|>=|!=|==?|<|>|~)\s*(\S.*?)\s*")


def _fields(values: object, needed: Mapping[str, Reader], **optional: Reader) -> dict[str, Any]:
    readers = {**needed, **optional}
    read = {}
    for name, value in as_table(values).items():
        if name not in readers:
            raise InputError(f"'{name}' does not belong here.{suggest(name, readers)}")
        try:
            read[name] = readers[name](value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    if missing := [name for name in needed if name not in read]:
        raise InputError(f"'{missing[0]}' is missing.")
    return read


def _as_choice(value: object) -> Choice:
    return Choice(**_fields(value, {"text": as_text, "why": as_text}, right=as_switch))


def _as_slip(value: object) -> Slip:
    return Slip(**_fields(value, {"value": as_number, "why": as_text}))


def _as_condition(value: object) -> Condition:
    if not (match := _CONDITION.fullmatch(as_text(value))):
        raise InputError(f"'{value}' is not a comparison, such as 'step <= 3'.")
    condition = Condition(match[1], match[2].replace("==", "="), match[3])
    if condition.comparison not in ("=", "!="):
        as_number(condition.value)
    return condition


def read_lab(values: Mapping[str, Any], before: Setup) -> Setup:
    """A block that names a problem starts afresh; any other changes the block before it."""
    values = dict(values)
    for name in ("intercept", "scale"):  # as the flags spell them
        if f"no-{name}" in values:
            values[name] = not as_switch(values.pop(f"no-{name}"))
    return (Setup(base=before.base) if "problem" in values else before).changed(values)


def read_question(values: Mapping[str, Any], line: int, setup: Setup) -> Question:
    read = _fields(
        values,
        {"id": as_text, "ask": as_text},
        predict=as_switch,
        choice=list_of(_as_choice),
        answer=as_number,
        within=number_where(lambda within: within >= 0, "0 or more"),
        reading=as_text,
        why=as_text,
        wrong=list_of(_as_slip),
        otherwise=as_text,
        hints=list_of(as_text),
    )
    choices = read.pop("choice", ())
    if bool(choices) == ("answer" in read):
        raise InputError("A question needs either [[choice]] tables or a number in 'answer'.")
    if choices and not any(choice.right for choice in choices):
        raise InputError("No choice has 'right = true'.")
    prompt, slips = read.pop("ask"), read.pop("wrong", ())
    return Question(line=line, prompt=prompt, choices=choices, slips=slips, **read)


def read_task(values: Mapping[str, Any], line: int, setup: Setup) -> Task:
    read = _fields(
        values,
        {"id": as_text, "do": as_text, "goal": list_of(_as_condition), "solution": as_table},
        free=list_of(one_of("problem", *DEFINITIONS)),
        why=as_text,
        hints=list_of(as_text),
    )
    if not read["goal"]:
        raise InputError("goal: it needs at least one comparison.")
    setup.changed(read["solution"], "solution.")
    return Task(line=line, prompt=read.pop("do"), free=read.pop("free", ()), **read)


def read_exercise(values: Mapping[str, Any], line: int, setup: Setup) -> Exercise:
    read = _fields(values, {"name": one_of(*EXERCISES)}, do=as_text)
    chosen = EXERCISES[read["name"]]
    return Exercise(chosen.item, line, read.get("do", chosen.summary), chosen.name)


ITEM_READERS: dict[str, Callable[[Mapping[str, Any], int, Setup], Item]] = {
    "question": read_question,
    "task": read_task,
    "exercise": read_exercise,
}
