"""The course as a whole: its contents, its ending, and its exercises."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.course.library import SHIPPED, SHORT_CLASS
from gdtui.errors import InputError
from gdtui.progress_callback import ProgressCallback
from gdtui.text.lines import Line, columns, wrap
from gdtui.text.markdown import one_line
from gdtui.text.palette import BAD, FAINT, GOOD
from gdtui.tui.classic.chore import Finish
from gdtui.tui.classic.overlays import Menu, Option, Sheet

if TYPE_CHECKING:
    from gdtui.course.grading.grader import Grade
    from gdtui.tui.classic.session import Session


def show_contents(session: "Session") -> None:
    study = session.in_course
    study.progress.refresh()
    shipped = study.course.key == SHIPPED
    marks, table = [], []
    for index, lesson in enumerate(study.course.outlines):
        done, total = study.progress.tally(lesson)
        begun = done or study.progress.visited(lesson.id)
        marks.append(("✓ ", GOOD) if begun and done == total else ("◐ " if begun else "○ ", FAINT))
        star = "*" if shipped and lesson.id in SHORT_CLASS else " "
        score = f"{done}/{total}" if total else ""
        table.append([f"{index + 1:2}{star} {one_line(lesson.title)[:48]}", score])
    options = [
        Option([mark, (row, "")], partial(study.open, index))
        for index, (mark, row) in enumerate(zip(marks, columns(table, left=1), strict=True))
    ]
    options.append(Option([]))
    if shipped:
        label = "The 40-minute class: only the lessons marked *"
        label = "The whole course again" if study.route else label
        options.append(Option([(label, "")], study.toggle_short_class))
    options.append(Option([("What to revisit", "")], partial(show_ending, session)))
    options.append(Option([("Start over…", "")], partial(_confirm_start_over, session)))
    session.overlay = Menu("Contents", lambda: options, study.lesson_index, closers="t")


def _confirm_start_over(session: "Session") -> None:
    study = session.in_course

    def start_over() -> None:
        study.progress.start_over()
        study.open(0)

    options = [
        Option([("No, keep my progress", "")], lambda: None),
        Option([("Yes, forget every answer in this course", "")], start_over),
    ]
    session.overlay = Menu("Start over?", lambda: options)


def show_ending(session: "Session") -> None:
    from gdtui.course.report import to_revisit

    study = session.in_course
    places = [
        place for place in to_revisit(study.course, study.progress) if study.on_route(place[0].id)
    ]
    options, table = [], []
    for lesson, page, _, why in places:
        index = study.course.ids.index(lesson.id)
        table.append([f"{index + 1:2} {lesson.id[:16]}", one_line(page.title)[:30], why])
        options.append(Option([], partial(study.open, index, lesson.pages.index(page))))
    for option, row in zip(options, columns(table, left=3), strict=True):
        option.label = [(row, "")]
    finished = "Nothing: you did it all, unaided. Now try gdtui lab on your own problem."
    options = options or [Option([(finished, GOOD)])]
    session.overlay = Menu("What to revisit", lambda: options)


def grade_exercise(session: "Session") -> None:
    from gdtui.course.grading.catalogue import EXERCISES, write_starter

    study = session.in_course
    if (exercise := study.exercise) is None:
        raise InputError("This page has no exercise. 'gdtui exercise' lists them.")
    lesson, path = study.lesson, Path(EXERCISES[exercise.name].filename)
    if not path.exists():
        write_starter(exercise.name, path)
        session.notice = (
            f"Wrote {path.resolve()}. Edit it in another window, or press Ctrl+Z and come back "
            "with fg. Then press g to grade it."
        )
        return

    def work(on_progress: ProgressCallback) -> Finish:
        from gdtui.course.grading.grader import grade

        result = grade(exercise.name, path, on_progress)

        def finish() -> None:
            study.progress.answer(
                lesson.id, exercise.id, result.diagnosis or "passed", result.passed
            )
            session.overlay = Sheet(str(path), partial(_graded, session, result))

        return finish

    session.start_chore("Grading", work)


def _graded(session: "Session", result: "Grade", width: int) -> list[Line]:
    from gdtui.plots.printed import comparison

    lines: list[Line] = [[("✓ Passed", GOOD) if result.passed else ("✗ Not yet", BAD)]]
    for row in result.message.split("\n"):
        lines += wrap([(row, "")], width, hanging=len(row) - len(row.lstrip()))
    if result.curves:
        rows = min(max(session.size[1] - 4 - len(lines), 9), 18)
        lines += [[], *([(row, "")] for row in comparison(*result.curves, width, rows))]
    return lines
