"""Finds what is wrong with lessons, by running every setup, task and quoted number."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

from gdtui.course.judging import holds, is_close, meets, unpinned
from gdtui.course.lesson import parse_lesson
from gdtui.course.model import Claim, Fault, Page, Question, Task
from gdtui.errors import InputError
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.readings import reading
from gdtui.lab.setup import END, Setup
from gdtui.text import num

_STEPS_TRIED = (*range(12), 20, 50, 100, 1000, END)
_SWITCHES = {"true": True, "false": False}


def check_lessons(paths: list[Path]) -> Iterator[str]:
    stage = SceneBuilder()
    first: dict[str, Path] = {}
    for path in paths:
        try:
            lesson, faults = parse_lesson(path)
        except InputError as error:
            yield str(error)
            continue
        if (other := first.setdefault(lesson.id, path)) != path:
            faults.append(Fault(path, 1, f"The id '{lesson.id}' is already that of {other.name}."))
        for page in lesson.pages:
            if page.is_sound:
                faults += [Fault(path, *found) for found in _check_page(page, stage)]
        yield from map(str, sorted(faults, key=lambda fault: fault.line))


def _check_page(page: Page, stage: SceneBuilder) -> Iterator[tuple[int, str]]:
    try:
        stage.build_as_asked(page.setup)
    except InputError as error:
        yield from [(page.lab_line, str(error))] if page.lab_line else []
        return
    checks = [(claim.line, partial(_check_claim, claim)) for claim in page.claims]
    for item in page.items:
        if isinstance(item, Task):
            checks.append((item.line, partial(_check_task, item)))
        elif isinstance(item, Question):
            checks.append((item.line, partial(_check_question, item)))
    for line, check in checks:
        try:
            check(page.setup, stage)
        except InputError as error:
            yield line, str(error)


def _engine_gives(request: str, setup: Setup, stage: SceneBuilder) -> float:
    """`request` is a reading's name, then any changes to the page's setup: 'w step=3'."""
    try:
        name, *changes = shlex.split(request)
    except ValueError:
        raise InputError(f"'{request}' should be like 'loss step=3 alpha=0.1'.") from None
    pairs = (change.partition("=") for change in changes)
    values = {
        key: _SWITCHES.get(text, None if text == "default" else text) for key, _, text in pairs
    }
    setup = Setup(base=setup.base) if "problem" in values else setup
    value = reading(stage.build(setup.changed(values)), name)
    if value is None or isinstance(value, str):
        raise InputError(f"'{name}' is not a number on this run.")
    return value


def _check_claim(claim: Claim, setup: Setup, stage: SceneBuilder) -> None:
    if not claim.quoted:
        raise InputError("A <!--= … --> comment must come straight after the number it checks.")
    quoted = Decimal(claim.quoted.replace(",", "").replace("−", "-"))
    actual = _engine_gives(claim.reading, setup, stage)
    half_a_digit = float(Decimal(5).scaleb(int(quoted.as_tuple().exponent) - 1))
    if not is_close(actual, float(quoted), half_a_digit):
        raise InputError(f"The text says {claim.quoted}, but the engine gives {num(actual, 9)}.")


def _check_question(question: Question, setup: Setup, stage: SceneBuilder) -> None:
    if question.answer is None:
        return
    for slip in question.slips:
        if is_close(slip.value, question.answer, question.within):
            raise InputError(f"The wrong answer {num(slip.value)} would be taken as right.")
    if question.reading:
        actual = _engine_gives(question.reading, setup, stage)
        if not is_close(actual, question.answer, question.within):
            raise InputError(
                f"The answer is {num(question.answer)}, but the engine gives {num(actual, 9)}."
            )


def _check_task(task: Task, setup: Setup, stage: SceneBuilder) -> None:
    solved = stage.build(setup.changed(task.solution))
    if pinned := unpinned(task, setup, solved):
        raise InputError(f"The solution changes {pinned}, which is not listed in 'free'.")
    for condition in task.goal:
        if not holds(condition, solved):
            value = reading(solved, condition.reading)
            got = "undefined" if value is None else value if isinstance(value, str) else num(value)
            goal = f"{condition.reading} {condition.comparison} {condition.value}"
            stepping = "" if solved.step else ' It takes no step: add step = "end" to it.'
            raise InputError(
                f"The solution fails '{goal}': {condition.reading} is {got}.{stepping}"
            )
    if meets(task, setup, stage.build(setup)):
        raise InputError("The task passes untouched.")
    if solved.setup.settings != setup.settings:
        for step in _STEPS_TRIED:
            if meets(task, setup, stage.build(replace(setup, step=step))):
                raise InputError("The task passes by stepping alone, with no setting changed.")
