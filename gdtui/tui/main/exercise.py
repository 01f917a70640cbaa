"""Writing a page's exercise to a file, and grading it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.errors import InputError
from gdtui.progress_callback import ProgressCallback
from gdtui.text.lines import Line, wrap
from gdtui.text.palette import BAD, GOOD
from gdtui.tui.background_job import Finish
from gdtui.tui.dialogs import Sheet
from gdtui.tui.main.state import State

if TYPE_CHECKING:
    from gdtui.course.grading.grader import Grade


def grade_exercise(state: State) -> None:
    from gdtui.course.grading.catalogue import EXERCISES, write_starter

    study = state.in_course
    if (exercise := study.exercise) is None:
        raise InputError("This page has no exercise. 'gdtui exercise' lists them.")
    lesson, path = study.lesson, Path(EXERCISES[exercise.name].filename)
    if not path.exists():
        write_starter(exercise.name, path)
        state.notice = (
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
            state.dialog = Sheet(str(path), partial(_graded, state, result))

        return finish

    state.start_job("Grading", work)


def _graded(state: State, result: "Grade", width: int) -> list[Line]:
    from gdtui.plots.printed import comparison

    lines: list[Line] = [[("✓ Passed", GOOD) if result.passed else ("✗ Not yet", BAD)]]
    for row in result.message.split("\n"):
        lines += wrap([(row, "")], width, hanging=len(row) - len(row.lstrip()))
    if result.curves:
        rows = min(max(state.size[1] - 4 - len(lines), 9), 18)
        lines += [[], *([(row, "")] for row in comparison(*result.curves, width, rows))]
    return lines
