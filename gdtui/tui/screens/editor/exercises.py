"""The exercises that the learner has met since the app started."""

from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.common.errors import InputError
from gdtui.course.exercises.catalogue import EXERCISES
from gdtui.course.study import Study
from gdtui.tui.screens.controller import Controller

if TYPE_CHECKING:
    from gdtui.tui.screens.editor.editing import Editing


class Exercises:
    def __init__(self, controller: Controller, study: Study | None) -> None:
        self._controller, self._study = controller, study
        self._opened: dict[tuple[str, str], Editing] = {}

    @property
    def files(self) -> list[Path]:
        """The open page's, which is graded whenever it is saved."""
        exercise = self._study and self._study.exercise
        return [Path(EXERCISES[exercise.name].filename)] if exercise else []

    def _editing(self) -> "Editing":
        from gdtui.tui.screens.editor.editing import Editing

        study = self._study
        if not study or not study.exercise:
            raise InputError("This page has no exercise. 'gdtui exercise' lists them.")
        key = (study.lesson.id, study.exercise.name)
        if key not in self._opened:
            self._opened[key] = Editing(self._controller, study, *key, self.files[0])
        return self._opened[key]

    def edit(self) -> None:
        self._editing().edit()

    def grade(self) -> None:
        self._editing().grade()

    def on_save(self) -> None:
        if any(path.is_file() for path in self.files):
            self._editing().on_save()

    def close(self) -> None:
        for editing in self._opened.values():
            if (draft := editing.draft) and not draft.is_saved and not draft.save():
                self._controller.parting_words.append(draft.rescue())
