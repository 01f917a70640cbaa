"""The debugger's state: the latest diagnosis, and the step of the run that is shown."""

import subprocess
import sys
from enum import Enum, auto
from pathlib import Path

from gdtui.common.progress import ProgressCallback
from gdtui.debug import display
from gdtui.debug.diagnose import Diagnosis
from gdtui.debug.lessons import LessonPage, page_for
from gdtui.debug.logs import read_losses
from gdtui.debug.program import LearnerProgram, is_program, open_program
from gdtui.debug.repair.diff import Diff, diff_of
from gdtui.debug.session import Launch
from gdtui.debug.start import debug_file
from gdtui.text import ascii_only
from gdtui.text.lines import Line, wrap
from gdtui.text.palette import FAINT
from gdtui.tui.screens.actions import Action
from gdtui.tui.screens.background import Finish
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.dialogs import Sheet

_SECONDS_A_STEP = 0.08
_MOST_STEPS = 1000  # of a log of losses, that the keys go through


class FixSearch(Enum):
    NOT_BEGUN = auto()
    BEGUN = auto()  # With no job, it was stopped.
    FINISHED = auto()


class Debugger(Controller):
    screen = "gdtui.tui.screens.debugger.screen:DebuggerScreen"

    def __init__(self, path: Path, launch: Launch) -> None:
        """Raises InputError for a file that cannot be debugged, before any screen is shown."""
        super().__init__()
        self.path, self.launch = path, launch
        self.program: LearnerProgram | None = open_program(path) if is_program(path) else None
        if self.program is None:
            read_losses(path)
        self.diagnosis: Diagnosis | None = None
        self.page: LessonPage | None = None
        self.diff: Diff | None = None
        self.search = FixSearch.NOT_BEGUN
        # The job's thread leaves its first diagnosis here. Each job has a list of its own.
        self._early: list[Finish] = []
        # An index among the steps that were kept. None shows the whole run and the evidence.
        self.playhead: int | None = None
        self._next_step_at: float | None = None

    def start(self) -> None:
        self.watch([self.path], self.run_again)
        self.run_again()

    def run_again(self) -> None:
        early: list[Finish] = []

        def on_diagnosis(first: Diagnosis) -> None:
            page = page_for(first.finding.code)
            early.append(lambda: self._show(first, page, FixSearch.BEGUN))
            self.wake()

        def work(on_progress: ProgressCallback) -> Finish:
            diagnosis = debug_file(self.path, self.launch, on_progress, on_diagnosis)
            page = page_for(diagnosis.finding.code)
            diff = diff_of(diagnosis.program, diagnosis.fix)
            return lambda: self._show(diagnosis, page, FixSearch.FINISHED, diff)

        self.cancel()
        self._early, self.search, self.diff = early, FixSearch.NOT_BEGUN, None
        self.start_job("Running your program", work)

    def _show(
        self,
        diagnosis: Diagnosis,
        page: LessonPage | None,
        search: FixSearch,
        diff: Diff | None = None,
    ) -> None:
        self._early.clear()
        self.diagnosis, self.page, self.program = diagnosis, page, diagnosis.program
        self.status = int(diagnosis.is_fault)
        # The end of the search must not take the learner away from the step that they are at.
        if self.search is not FixSearch.BEGUN or (self.playhead or 0) >= len(self.step_numbers):
            self.show_whole_run()
        self.search, self.diff = search, diff
        files = [self.path, *map(Path, diagnosis.modules)]
        if self.watched is None or self.watched.paths != files:
            self.watch(files, self.run_again)

    @property
    def is_searching(self) -> bool:
        return self.search is FixSearch.BEGUN and self.job is not None

    @property
    def progress(self) -> tuple[str, float] | None:
        """The search has its bar beside the diagnosis, so that the footer can show the keys."""
        return None if self.is_searching else super().progress

    @property
    def step_numbers(self) -> list[int]:
        found = self.diagnosis
        if found and found.descent:
            return [int(number) for number in found.descent.numbers]
        if not (found and found.losses):
            return []
        steps = found.losses.steps
        return [int(step) for step in steps[:: len(steps) // _MOST_STEPS + 1]]

    def actions(self) -> list[Action]:
        found, run = [], "Your run"
        if self.diff:
            found.append(Action("d", "Show the tested fix", self._show_diff, "fix"))
        if self.step_numbers:
            play = "pause" if self._next_step_at is not None else "play"
            whole = "" if self.playhead is None else "whole run"
            found += [
                Action("n right", "One step forward", lambda: self._step(1), "step", run),
                Action("b left", "One step back", lambda: self._step(-1), "", run),
                Action("space", "Play or pause", self._toggle_play, play, run),
                Action("home", "The first step", lambda: self._go_to(0), "", run),
                Action("e end", "The whole run", self.show_whole_run, whole, run),
            ]
        if self.page:
            found.append(Action("enter", "Open the lesson that explains this", self._open_lesson))
        if self.program:
            found += [
                Action("o", "Your program's output", self._show_output, "your program's output"),
                Action("down j", "Scroll the code down", lambda: self.scroll(1)),
                Action("up k", "Scroll the code up", lambda: self.scroll(-1)),
                Action("pagedown", "Scroll the code down a page", lambda: self.scroll(10)),
                Action("pageup", "Scroll the code up a page", lambda: self.scroll(-10)),
            ]
        if self.diagnosis:
            found.append(Action("m", "The whole message and its evidence", self._show_message))
        return [*found, Action("r", "Run it again", self.run_again, "run again")]

    def _go_to(self, index: int) -> None:
        self.playhead = max(min(index, len(self.step_numbers) - 1), 0)

    def _step(self, by: int) -> None:
        self._next_step_at = None
        if self.playhead is None:
            self._go_to(0 if by > 0 else len(self.step_numbers))
        else:
            self._go_to(self.playhead + by)

    def show_whole_run(self) -> None:
        self.playhead = self._next_step_at = None

    def _toggle_play(self) -> None:
        self._next_step_at = self.clock() + _SECONDS_A_STEP if self._next_step_at is None else None
        self._go_to(self.playhead or 0)

    def wait(self) -> float | None:
        return None if self._next_step_at is None else max(self._next_step_at - self.clock(), 0)

    def tick(self) -> None:
        if self._early:
            self._early.pop()()
        if self._next_step_at is None or self.playhead is None or self.clock() < self._next_step_at:
            return
        self._next_step_at = self.clock() + _SECONDS_A_STEP
        self.playhead += 1
        if self.playhead >= len(self.step_numbers):
            self.show_whole_run()

    def _open_lesson(self) -> None:
        """The lesson is another gdtui, so quitting it comes back here without running anything."""
        if self.page:
            command = [sys.executable, "-P", "-m", "gdtui", "learn", self.page.target]
            command += ["--ascii"] if ascii_only() else []
            self.run_outside(lambda: subprocess.run(command, check=False))

    def _show_output(self) -> None:
        lines = self.diagnosis.output_lines if self.diagnosis else []

        def content(width: int) -> list[Line]:
            rows = [row for line in lines for row in wrap([(line[:2000], "")], width) or [[]]]
            return rows or [[("Your program has printed nothing.", "")]]

        self.dialog = Sheet("Your program's output", content)

    def _show_diff(self) -> None:
        if diff := self.diff:

            def content(width: int) -> list[Line]:
                words = f"{display.TESTED} {display.applying_words(diff)}"
                rows = display.folded(display.diff_lines(diff), width)
                return [*rows, [], *wrap([(words, FAINT)], width)]

            self.dialog = Sheet("A tested fix", content)

    def _show_message(self) -> None:
        if diagnosis := self.diagnosis:
            message, table = diagnosis.finding.message, diagnosis.finding.table
            evidence = [[], [(table.title, "bold")], *display.table_lines(table)] if table else []
            self.dialog = Sheet(
                display.title(diagnosis), lambda w: [*wrap([(message, "")], w), *evidence]
            )
