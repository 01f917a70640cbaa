"""One learner's progress, set against the course."""

from typing import Any

from gdtui.course.items import Item
from gdtui.course.library import Course
from gdtui.course.model import Lesson, Page
from gdtui.course.progress import Progress, Record
from gdtui.text.lines import columns

FORMAT = 1


def to_revisit(course: Course, progress: Progress) -> list[tuple[Lesson, Page, Item, str]]:
    return [
        (lesson, page, item, why)
        for lesson in course.lessons
        for page in lesson.pages
        for item in page.items
        if (why := _why_revisit(item, progress.record(lesson.id, item.id)))
    ]


def _why_revisit(item: Item, record: Record) -> str | None:
    if record.revealed:
        return "shown"
    if not record.done:
        return "not done"
    # Code that failed and was then mended is just how code gets written.
    return "wrong at first" if record.wrong and item.kind != "exercise" else None


def learner(progress: Progress) -> str:
    import getpass

    try:
        return progress.profile or getpass.getuser()
    except (KeyError, OSError):  # a user id with no name, as in some containers
        return "unknown"


def hand_in(course: Course, progress: Progress) -> dict[str, Any]:
    """A record that can be read without the course. It holds no path of the learner's."""
    lessons: list[dict[str, Any]] = []
    for lesson in course.lessons:
        done, total = progress.tally(lesson.outline)
        items = [_item(item, progress.record(lesson.id, item.id)) for item in lesson.items]
        lessons.append(
            {"id": lesson.id, "title": lesson.title, "visited": progress.visited(lesson.id)}
            | {"done": done, "total": total, "items": items}
        )
    return {
        "format": FORMAT,
        "who": learner(progress),
        "began": progress.began,
        "course": course.title,
        "done": sum(lesson["done"] for lesson in lessons),
        "total": sum(lesson["total"] for lesson in lessons),
        "lessons": lessons,
    }


def _item(item: Item, record: Record) -> dict[str, Any]:
    return {
        "id": item.id,
        "kind": item.kind,
        "prompt": item.prompt,
        "state": record.state,
        "first_answer": record.first_answer,
        "attempts": record.attempts,
        "wrong": list(record.wrong),
        "hints": record.hints,
    }


def describe(course: Course, progress: Progress) -> list[str]:
    rows = [("", "lesson", "done", "shown", "hints")]
    done = total = 0
    for number, lesson in enumerate(course.lessons, 1):
        records = [progress.record(lesson.id, item.id) for item in lesson.items]
        here, of = progress.tally(lesson.outline)
        done, total = done + here, total + of
        shown = sum(record.state == "shown" for record in records)
        hints = sum(record.hints for record in records)
        rows.append(
            (f"{number:>2}", lesson.title, f"{here}/{of}", str(shown or ""), str(hints or ""))
        )
    lines = [f"{learner(progress)}: {done} of {total} done in {course.title}", ""]
    lines += columns(rows, left=2)
    revisit = [
        (f"{lesson.id}:{lesson.pages.index(page) + 1}", item.id, why)
        for lesson, page, item, why in to_revisit(course, progress)
        if progress.record(lesson.id, item.id) != Record()
    ]
    if revisit:
        lines += ["", f"To revisit, as in 'gdtui learn {revisit[0][0]}':"]
        lines += ["  " + line for line in columns(revisit, left=3)]
    return lines
