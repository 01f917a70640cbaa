"""Marks the answers in a record again, against the course itself."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from gdtui.common.errors import InputError
from gdtui.course.classroom.cohort import Cohort, same_course
from gdtui.course.classroom.handed_in import Entry, HandIn, Key, parse
from gdtui.course.lessons.draws import mark_again
from gdtui.course.lessons.library import SHIPPED, Course, open_course
from gdtui.course.progress import Ledger
from gdtui.course.progress.report import hand_in


def marked_again(cohorts: list[Cohort], folder: Path | None) -> tuple[list[Cohort], list[str]]:
    """Against the course in `folder`, or else the shipped one. Also says which marks changed."""
    if not folder and not any(r.course_id == SHIPPED for each in cohorts for r in each.records):
        return cohorts, []
    course = open_course(folder)
    faults = [fault for lesson in course.lessons for fault in lesson.faults[:1]]
    marker = _Marker(course)
    cohorts = [
        Cohort([*map(marker.marked, each.records)])
        if any(map(marker.covers, each.records))
        else each
        for each in cohorts
    ]
    if all(cohort.records[0].unchecked is None for cohort in cohorts):
        raise InputError(f"None of these records is of the course in {folder}.")
    return cohorts, [f"Part of a lesson is not counted. {fault}" for fault in faults] + [
        f"Marking again changed the result of {name} in: "
        + ", ".join(f"{lesson}/{item}" for lesson, item in sorted(record.disputed))
        for cohort in cohorts
        for name, record in cohort.learners
        if record.disputed
    ]


class _Marker:
    def __init__(self, course: Course) -> None:
        self._blank = parse(json.dumps(hand_in(course, Ledger(), "")).encode(), "")
        self._lessons = {lesson.id: lesson for lesson in course.lessons}
        self._items = {(each.id, item.id): item for each in course.lessons for item in each.items}
        self._is_right = cache(self._mark)

    def covers(self, record: HandIn) -> bool:
        return same_course(self._blank, record)

    def marked(self, record: HandIn) -> HandIn:
        """The record with the course's items only, each in the state that its answers earn."""
        entries, disputed, unchecked = dict(self._blank.entries), set(), set()
        for key, entry in record.entries.items():
            if key not in entries:
                continue
            item = self._items[key]
            entry = entry._replace(prompt=item.prompt)
            if item.takes_answers:
                given = [item.identify(answer) for answer in entry.given]
                draws = self._draws(record, key[0]) if given else ()
                marks = [self._is_right(key, answer, draws) for answer in given]
                state = _earned(entry, marks)
                if state is None:
                    unchecked.add(key)
                elif state != entry.state:
                    disputed.add(key)
                # Only the answers before the first right one were wrong.
                wrong = len(given) if state == "open" else len(entry.wrong)
                wrong = marks.index(True) if True in marks else wrong
                texts = [item.answer_text(answer) for answer in given[:wrong]]
                entry = entry._replace(state=state or entry.state, wrong=texts, given=given)
            entries[key] = entry
        return replace(
            record,
            course=self._blank.course,
            course_id=self._blank.course_id,
            lessons=self._blank.lessons,
            totals=self._blank.totals,
            entries=entries,
            disputed=frozenset(disputed),
            unchecked=frozenset(unchecked),
        )

    def _draws(self, record: HandIn, lesson: str) -> tuple[tuple[str, str], ...]:
        varied = (
            (item, record.entries.get((lesson, item))) for item in self._lessons[lesson].draws
        )
        return tuple((item, entry.draw) for item, entry in varied if entry and entry.draw)

    def _mark(self, key: Key, answer: str, draws: tuple[tuple[str, str], ...]) -> bool | None:
        return mark_again(self._lessons[key[0]], key[1], answer, dict(draws))


def _earned(entry: Entry, marks: list[bool | None]) -> str | None:
    """The state that a question's answers earn; None if that cannot be told."""
    if entry.state == "shown":
        return entry.state
    if True in marks:
        return "solved"
    if entry.state == "open":
        return entry.state
    # The first records did not hold a right answer that came after a wrong one.
    lacks_last_answer = entry.given == entry.wrong and entry.attempts > len(entry.wrong) > 0
    return None if lacks_last_answer or marks[-1:] == [None] else "open"
