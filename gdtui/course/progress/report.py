"""One learner's progress, set against the course."""

import time
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from gdtui.course.lessons.library import Course
from gdtui.course.progress import ItemRecord, Ledger, Progress
from gdtui.course.progress.ledger import SECONDS_OF_A_BREAK
from gdtui.text.lines import columns

if TYPE_CHECKING:
    from gdtui.course.items import Item
    from gdtui.course.lessons.model import Lesson, Page

# Fields have been added since the first version, and none has changed its meaning.
FORMAT = 1

Revisit = tuple["Lesson", "Page", "Item", str]


def to_revisit(lessons: Iterable["Lesson"], progress: Progress) -> list[Revisit]:
    return [
        (lesson, page, item, why)
        for lesson in lessons
        for page in lesson.pages
        for item in page.items
        if (why := _why_revisit(item, progress.record(lesson.id, item.id)))
    ]


def _why_revisit(item: "Item", record: ItemRecord) -> str | None:
    if record.revealed:
        return "shown"
    if not record.done:
        return "not done"
    return "wrong at first" if record.wrong and item.takes_answers else None


def learner(progress: Progress) -> str:
    import getpass

    try:
        return progress.profile or getpass.getuser()
    except (KeyError, OSError):  # a user id with no name, as in some containers
        return "unknown"


def hand_in(course: Course, progress: Ledger, who: str) -> dict[str, Any]:
    """A record that can be read without the course. It holds no path of the learner's."""
    keys = {(lesson.id, item.id) for lesson in course.lessons for item in lesson.items}
    removed = [
        {"lesson": lesson} | _item(item, None, progress.record(lesson, item))
        for lesson, item in _removed(course, progress)
    ]
    return _record(course, progress, who, keys) | {"removed": removed}


def class_record(course: Course, progress: Ledger, who: str) -> dict[str, Any]:
    """As `hand_in`, with the learner's position, and without the items that are still ahead."""
    position = _position(course, progress)
    here = {(position["lesson"], item) for item in position["items"]} if position else set()
    return _record(course, progress, who, here | progress.records.keys()) | {"position": position}


def _record(
    course: Course, progress: Ledger, who: str, keys: Collection[tuple[str, str]]
) -> dict[str, Any]:
    lessons: list[dict[str, Any]] = []
    wanted = {lesson for lesson, _ in keys}
    for index, outline in enumerate(course.outlines):
        done, total = progress.tally(outline)
        items = [
            _item(item.id, item, progress.record(outline.id, item.id))
            for item in (course.lesson(index).items if outline.id in wanted else ())
            if (outline.id, item.id) in keys
        ]
        lessons.append(
            {"id": outline.id, "title": outline.title, "visited": progress.visited(outline.id)}
            | {"done": done, "total": total, "items": items}
        )
    return {
        "format": FORMAT,
        "who": who,
        "began": progress.began,
        "course": course.title,
        "course_id": course.key if course.is_shipped or course.key != course.path_key else None,
        "done": sum(lesson["done"] for lesson in lessons),
        "total": sum(lesson["total"] for lesson in lessons),
        "lessons": lessons,
        "practice": _practice(progress),
    }


def _item(item_id: str, item: "Item | None", record: ItemRecord) -> dict[str, Any]:
    identify, text = (item.identify, item.answer_text) if item else (str, str)
    wrong = list(dict.fromkeys(map(identify, record.wrong)))
    ended_with = [record.last_answer] if record.done and record.last_answer is not None else []
    return {
        "id": item_id,
        "kind": item and item.kind,
        "prompt": item and item.prompt,
        "state": record.state,
        "first_answer": record.first_answer and text(identify(record.first_answer)),
        "attempts": record.attempts,
        "wrong": list(map(text, wrong)),
        "hints": record.hints,
        "given": list(dict.fromkeys([*wrong, *map(identify, ended_with)])),
    } | ({"draw": record.draw} if record.draw else {})


def _removed(course: Course, progress: Ledger) -> list[tuple[str, str]]:
    """The items that the learner worked on, and that the course no longer has."""
    kept = {(outline.id, item) for outline in course.outlines for item in outline.item_ids}
    return [
        key
        for key, record in progress.records.items()
        if record.touched and key not in kept and course.alone in (None, key[0])
    ]


def _practice(progress: Ledger) -> list[dict[str, Any]]:
    if not progress.practice:
        return []
    from gdtui.course.practice.standing import standings

    return [each._asdict() for each in standings(progress.practice)]


def _position(course: Course, progress: Ledger) -> dict[str, Any] | None:
    lesson, page_id = progress.place or ("", "")
    pages = course.lesson(course.ids.index(lesson)).pages if lesson in course.ids else ()
    page = next((page for page in pages if page.id == page_id), None)
    if page is None or progress.is_practising:
        return None
    waiting = [item.id for item in page.items if not progress.record(lesson, item.id).done]
    now = time.time_ns() // 1000
    is_back = now - progress.latest > SECONDS_OF_A_BREAK * 10**6
    arrived = now if is_back else progress.arrived
    first_try = progress.record(lesson, waiting[0]).since if waiting else None
    return {
        "lesson": lesson,
        "page": pages.index(page) + 1,
        "title": page.title,
        "items": [item.id for item in page.items],
        "item": waiting[0] if waiting else "",
        "seconds_on_page": max(now - arrived, 0) // 10**6,
        "seconds_on_item": max(now - max(arrived, first_try or now), 0) // 10**6,
    }


def describe(course: Course, progress: Progress) -> list[str]:
    rows = [("", "lesson", "done", "shown", "hints")]
    done = total = 0
    # A lesson is read in full only if it may hold something to revisit.
    troubled = []
    for number, lesson in enumerate(course.outlines, 1):
        records = [progress.record(lesson.id, item) for item in lesson.item_ids]
        if any(r.wrong or r.revealed or (r.touched and not r.done) for r in records):
            troubled.append(course.lesson(number - 1))
        here, of = progress.tally(lesson)
        done, total = done + here, total + of
        shown = sum(record.state == "shown" for record in records)
        hints = sum(record.hints for record in records)
        rows.append(
            (f"{number:>2}", lesson.title, f"{here}/{of}", str(shown or ""), str(hints or ""))
        )
    lines = [f"{learner(progress)}: {done} of {total} done in {course.title}", ""]
    lines += columns(rows, left=2)
    if removed := sum(progress.record(*key).done for key in _removed(course, progress)):
        lines += ["", f"You also did {removed} that the course no longer has."]
    drills = [
        (each["title"], f"{each['right']}/{each['asked']}", "yes" if each["owed"] else "")
        for each in _practice(progress)
    ]
    if drills:
        lines += ["", *columns([("Practice", "right", "comes back"), *drills], left=1)]
    revisit = [
        (f"{lesson.id}:{lesson.pages.index(page) + 1}", item.id, why)
        for lesson, page, item, why in to_revisit(troubled, progress)
        if progress.record(lesson.id, item.id).touched
    ]
    if revisit:
        lines += ["", f"To revisit, as in 'gdtui learn {revisit[0][0]}':"]
        lines += ["  " + line for line in columns(revisit, left=3)]
    return lines
