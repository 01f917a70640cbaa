"""Remembers which courses have set an exercise, so that `gdtui grade` can credit them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.course.exercises.catalogue import CodingExercise
from gdtui.course.lessons.library import SHIPPED, Course, open_course
from gdtui.course.progress import Progress
from gdtui.course.progress.store import notes_of


class Assignment(NamedTuple):
    progress: Progress
    lessons: list[str]
    course: Course | None  # None if its folder has moved since


def remember(course: Course, progress: Progress, lesson: str, exercise: str) -> None:
    if not course.is_shipped:
        note = {"key": course.key, "folder": str(course.folder), "lesson": lesson}
        progress.keep_note(f"{exercise}.exercise", json.dumps(note).encode())


def assignments(
    exercise: CodingExercise, profile: str | None, folder: Path | None
) -> list[Assignment]:
    """The course in `folder`, or else each one in which the learner has met the exercise."""
    if folder:
        course = open_course(folder)
        lessons = [each.id for each in course.outlines if exercise.item in each.item_ids]
        return [Assignment(course.progress(profile), lessons, course)]
    found = list(_remembered(exercise, profile))
    shipped = Progress(SHIPPED, profile)
    if not found or shipped.visited(exercise.lesson):
        found.append(Assignment(shipped, [exercise.lesson], open_course()))
    return found


def _remembered(exercise: CodingExercise, profile: str | None) -> Iterator[Assignment]:
    for content in notes_of(profile, f"{exercise.name}.exercise"):
        with suppress(ValueError, KeyError, TypeError):
            note = json.loads(content)
            progress, lessons = Progress(str(note["key"]), profile), [str(note["lesson"])]
            try:
                course = open_course(Path(note["folder"]))
            except InputError:
                yield Assignment(progress, lessons, None)
            else:
                yield Assignment(progress, lessons, course if course.key == note["key"] else None)
