"""What the exercise keys do: open the file in an editor, and grade it when it is saved."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback
from gdtui.course.exercises.catalogue import EXERCISES, starter, write_starter
from gdtui.course.exercises.grader import Grade, grade, read_source
from gdtui.course.study import Study
from gdtui.text.lines import Line, wrap
from gdtui.text.palette import BAD, GOOD
from gdtui.tui.screens.background import Finish
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.dialogs import Sheet, Workspace
from gdtui.tui.screens.editor.draft import Draft

if TYPE_CHECKING:
    from gdtui.tui.screens.editor.box import EditorBox

_PLOT_ROWS = 12


@dataclass(eq=False)
class Editing(Workspace):
    """One exercise's file, and what the grader last said of it."""

    controller: Controller
    study: Study
    lesson: str
    name: str
    path: Path
    draft: Draft | None = None
    result: Grade | None = None
    _graded: bytes | None = None

    hints = (("ctrl+s", "save and grade"), ("esc", "save and leave"), ("ctrl+z", "undo"))

    def make_box(self) -> "EditorBox":
        from gdtui.tui.screens.editor.box import EditorBox

        return EditorBox(self, self._open_draft())

    def edit(self) -> None:
        if not os.path.lexists(self.path):
            write_starter(self.name, self.path)
        # Text that could not be saved is only in the built-in editor.
        if (self.draft and not self.draft.is_saved) or not self._edit_outside():
            self._open_draft().follow_disk()
            self.controller.dialog = self
        self.grade_if_changed()

    def _open_draft(self) -> Draft:
        self.draft = self.draft or Draft(self.path)
        return self.draft

    def _edit_outside(self) -> bool:
        if not (editor := (os.environ.get("VISUAL") or os.environ.get("EDITOR", "")).strip()):
            return False
        try:
            command = [*shlex.split(editor), str(self.path)]
            self.controller.run_outside(lambda: subprocess.run(command, check=False))
        except (OSError, ValueError):
            self.controller.notice = f"Your editor, {editor}, did not start. This one is built in."
            return False
        self.controller.notice = f"{self.path} is graded each time that you save it."
        return True

    def save_and_grade(self) -> None:
        if (draft := self._open_draft()).save():
            draft.follow_disk()
            self.grade()

    def leave(self) -> None:
        try:
            if not (draft := self._open_draft()).save():
                raise InputError(f"{draft.trouble} Press g to go back to it.")
            self.grade_if_changed()
        finally:
            self.controller.dialog = None

    def on_save(self) -> None:
        """The built-in editor also saves during typing, and that is not graded."""
        if self.controller.dialog is not self or self._open_draft().follow_disk():
            self.grade_if_changed()

    def grade_if_changed(self) -> None:
        if read_source(self.path) not in (self._graded, starter(self.name).encode()):
            self.grade()

    def grade(self) -> None:
        if not self.path.exists():
            raise InputError(f"There is no {self.path.name} yet. Press g to start it.")
        # Someone who has just left the editor is told the result in a line, not on a sheet.
        source, is_brief = read_source(self.path), self.controller.dialog is self

        def work(on_progress: ProgressCallback) -> Finish:
            return partial(self._finish, source, is_brief, grade(self.name, self.path, on_progress))

        self.controller.cancel()
        self.controller.start_job("Grading", work)

    def _finish(self, source: bytes, is_brief: bool, result: Grade) -> None:
        controller, item = self.controller, EXERCISES[self.name].item
        if source != self._graded:  # Grading the same file again is no new try.
            diagnosis = result.diagnosis or "passed"
            self.study.progress.answer(self.lesson, item, diagnosis, result.passed)
        self._graded, self.result = source, result
        if controller.dialog is self:
            return
        if is_brief or not isinstance(controller.dialog, Sheet | None):
            advice = "" if result.passed else " Press g to see why."
            controller.notice = f"{self.headline[0]}.{advice}"
        else:
            controller.notice = ""
            controller.dialog = Sheet(self.path.name, self._sheet_lines)

    def _sheet_lines(self, width: int) -> list[Line]:
        heading = [[self.headline], []]
        return heading + self.result_lines(width)

    @property
    def headline(self) -> tuple[str, str]:
        return ("✓ Passed", GOOD) if self.result and self.result.passed else ("✗ Not yet", BAD)

    def result_lines(self, width: int) -> list[Line]:
        from gdtui.plots.losses import loss_picture
        from gdtui.plots.picture import Space
        from gdtui.plots.printed import comparison_curves

        lines: list[Line] = []
        for row in self.result.message.split("\n") if self.result else ():
            lines += wrap([(row, "")], width, hanging=len(row) - len(row.lstrip()))
        if self.result and self.result.curves:
            space = Space(width - 2, _PLOT_ROWS, self.controller.look)
            lines += [[], *loss_picture(comparison_curves(*self.result.curves), space).framed()]
        return lines
