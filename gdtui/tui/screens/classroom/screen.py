"""The board's layout."""

import shlex

from textual.app import ComposeResult
from textual.containers import Horizontal

from gdtui.text import count
from gdtui.text.lines import Line, wrap
from gdtui.text.palette import BAD, FAINT, GOOD, KEY
from gdtui.tui.screens.classroom import panes
from gdtui.tui.screens.classroom.controller import Classroom
from gdtui.tui.screens.screen import BaseScreen
from gdtui.tui.widgets.pane import TextPane


class ClassScreen(BaseScreen[Classroom]):
    DEFAULT_CSS = """
    ClassScreen Horizontal { height: 1fr; }
    ClassScreen Horizontal > TextPane { width: 1fr; }
    """

    def compose_body(self) -> ComposeResult:
        self._lessons, self._question = TextPane(id="lessons"), TextPane(id="question")
        self._learners, self._stuck = TextPane(id="learners"), TextPane(id="stuck")
        self._rows = [
            Horizontal(self._lessons, self._question),
            Horizontal(self._learners, self._stuck),
        ]
        self._invitation = TextPane(id="invitation")
        yield from (*self._rows, self._invitation)

    def heading(self) -> tuple[Line, Line]:
        room = self.controller
        left: Line = [(f"class {room.folder.name}  ", FAINT), (room.board.course or "", "bold")]
        right: Line = [(f" {len(room.set_aside)} set aside ", BAD)] if room.set_aside else []
        return left, [*right, (f" ✗ {room.trouble} ", BAD) if room.trouble else (" ● live ", GOOD)]

    def arrange_panes(self) -> None:
        self._invitation.display = is_empty = self.controller.board.course is None
        for row in self._rows:
            row.display = not is_empty

    def update_panes(self) -> None:
        room = self.controller
        board, cohort = room.board, room.cohort
        if board.course is None or cohort is None:
            self._invite()
            return
        away = sum(row.is_away for row in board.learners)
        self._lessons.show(
            panes.lesson_lines(cohort.lessons, board.learners, *self._lessons.room),
            "Where the class is",
            foot=[(f"{away} away", FAINT)] if away else [],
        )
        question = board.question
        number = question and cohort.number_of(question.lesson)
        self._question.show(
            panes.question_lines(question, *self._question.room),
            "Chosen item" if room.chosen else "Question in hand",
            [(f"lesson {number}", FAINT)] if number else [],
            tone="accent",
        )
        self._show_learners()
        self._stuck.show(
            panes.stuck_lines(board.stuck, *self._stuck.room),
            "Stuck longest",
            [(count(len(board.stuck), "learner"), FAINT)] if board.stuck else [],
            tone="bad" if board.stuck else "good",
        )

    def _show_learners(self) -> None:
        room, pane = self.controller, self._learners
        learners, (width, height) = room.board.learners, pane.room
        pane.top = max(min(pane.top + room.take_scroll(), len(learners) - height), 0)
        pane.show(
            panes.learner_lines(learners, width, range(pane.top, pane.top + height)),
            count(len(learners), "learner"),
            [("done, last active", FAINT)],
        )

    def _invite(self) -> None:
        command = f"gdtui --class {shlex.quote(str(self.controller.folder))}"
        lines = wrap(
            [("To join, each learner runs:\n\n", ""), (command, KEY)], self._invitation.room[0]
        )
        self._invitation.show([[], *lines], "Nobody has joined yet")
