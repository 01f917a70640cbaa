"""Finds what is wrong with lessons, by running every setup, task, quoted number and draw."""

import random
from collections.abc import Iterator
from pathlib import Path

from gdtui.common.errors import InputError, suggest
from gdtui.course.lessons.draws import DrawnLesson
from gdtui.course.lessons.library import Course
from gdtui.course.lessons.manifest import FILE_NAME
from gdtui.course.lessons.model import Lesson, LessonFault, Page
from gdtui.course.lessons.quoted import PageRun
from gdtui.course.lessons.variation import in_words
from gdtui.lab.builder import SceneBuilder

# Where several items vary, this many learners are imagined besides each item's own draws.
_MIXED_DRAWS = 20


def check_course(course: Course) -> Iterator[LessonFault]:
    for first, _ in course.manifest.parts if not course.alone else ():
        if first not in course.ids:
            message = f"{FILE_NAME}: There is no lesson '{first}'.{suggest(first, course.ids)}"
            yield LessonFault(Path(FILE_NAME), 0, message)
    builder = SceneBuilder(advises=False)
    for index in range(len(course.paths)):
        yield from check_lesson(course.lesson(index), builder)


def check_lesson(lesson: Lesson, builder: SceneBuilder) -> list[LessonFault]:
    faults = list(lesson.faults)
    for page in lesson.pages:
        faults += [LessonFault(lesson.path, *found) for found in _check_page(page, builder)]
    # A line is reported once, for the first draw that fails.
    lines = {fault.line for fault in faults}
    checked = list(lesson.pages)
    for draws in _draws_to_try(lesson):
        numbers = ", ".join(map(in_words, draws.values()))
        for line, message in _check_drawn(DrawnLesson(lesson, draws, builder), checked, builder):
            if line not in lines:
                lines.add(line)
                faults.append(LessonFault(lesson.path, line, f"With {numbers}: {message}"))
    return sorted(faults)


def _draws_to_try(lesson: Lesson) -> Iterator[dict[str, str]]:
    for item, draws in lesson.draws.items():
        yield from ({item: draw} for draw in draws[1:])
    choose = random.Random(0).choice
    for _ in range(_MIXED_DRAWS if len(lesson.draws) > 1 else 0):
        yield {item: choose(draws) for item, draws in lesson.draws.items()}


def _check_drawn(
    drawn: DrawnLesson, checked: list[Page], builder: SceneBuilder
) -> Iterator[tuple[int, str]]:
    yield from ((fault.line, fault.message) for fault in drawn.lesson.faults)
    for index, page in enumerate(drawn.lesson.pages):
        if page.is_sound and page not in checked:
            checked.append(page)
            try:
                yield from _check_page(drawn.page(index), builder)
            except InputError as error:
                yield page.line, str(error)


def _check_page(page: Page, builder: SceneBuilder) -> Iterator[tuple[int, str]]:
    if not page.is_sound:
        return
    try:
        builder.build_as_asked(page.setup)
    except InputError as error:
        yield from [(page.lab_line, str(error))] if page.lab_line else []
        return
    checks = [(claim.line, claim.check) for claim in page.claims]
    for line, check in checks + [(item.line, item.check) for item in page.items]:
        try:
            check(PageRun(page.setup, builder))
        except InputError as error:
            yield line, str(error)
