"""The state of the live board. A thread reads the folder, so a hanging one never holds up a key."""

import threading
import time
from functools import partial

from gdtui.common.errors import InputError
from gdtui.course.classroom.board import Board, board_of
from gdtui.course.classroom.cohort import Cohort, gather
from gdtui.course.classroom.folder import FolderReader
from gdtui.course.classroom.handed_in import Key
from gdtui.text.lines import paragraphs
from gdtui.tui.screens.actions import Action
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.dialogs import Menu, Option, Sheet

SECONDS_BETWEEN_LOOKS = 1.0
_HANGING_AFTER = 5.0
_GROUP = "The board"


class Classroom(Controller):
    screen = "gdtui.tui.screens.classroom.screen:ClassScreen"

    def __init__(self, reader: FolderReader, hide_names: bool = False) -> None:
        super().__init__()
        self.folder, self.hide_names = reader.folder.absolute(), hide_names
        self.set_aside = reader.set_aside
        self.chosen: Key | None = None  # the item in hand, if it does not follow the class
        self.board = Board(None, [], [], None)
        self._reader, self._cohorts = reader, gather(reader.records)[0]
        self._course: str | None = None
        self._error, self._answered = "", time.monotonic()
        self._closed = threading.Event()

    @property
    def cohort(self) -> Cohort | None:
        cohorts = self._cohorts
        largest = cohorts[0] if cohorts else None
        return next((cohort for cohort in cohorts if cohort.course == self._course), largest)

    @property
    def trouble(self) -> str:
        """Why the board may be out of date, or ''."""
        is_hanging = time.monotonic() - self._answered > _HANGING_AFTER
        return "the folder does not answer" if is_hanging else self._error

    def start(self) -> None:
        threading.Thread(target=self._keep_reading, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def tick(self) -> None:
        self.board = board_of(self.cohort, time.time(), self.chosen, self.hide_names)

    def wait(self) -> float:
        """The thread asks for a frame after each look. This is in case it hangs."""
        return _HANGING_AFTER

    def _keep_reading(self) -> None:
        while not self._closed.wait(SECONDS_BETWEEN_LOOKS):
            try:
                if self._reader.refresh():
                    self._cohorts = gather(self._reader.records)[0]
                    self.set_aside = self._reader.set_aside
                self._error = ""
            except OSError as error:
                self._error = f"cannot read the folder: {error.strerror}"
            self._answered = time.monotonic()
            self.wake()

    def actions(self) -> list[Action]:
        names = "show names" if self.hide_names else "hide names"
        page = max(self.size[1] // 3, 1)
        actions = [
            Action("h", "Hide or show the names", self._switch_names, names),
            Action("left", "The previous item", partial(self._turn, -1), "item", label="←/→"),
            Action("right", "The next item", partial(self._turn, 1)),
            Action("f", "Follow the class", self._follow, "follow" if self.chosen else ""),
            Action("up", "Scroll the learners up", partial(self.scroll, -1), "scroll", label="↑/↓"),
            Action("down", "Scroll the learners down", partial(self.scroll, 1)),
            Action("pageup", "Scroll a page up", partial(self.scroll, -page)),
            Action("pagedown space", "Scroll a page down", partial(self.scroll, page)),
        ]
        if self.set_aside:
            actions.append(Action("s", "The files set aside", self._show_set_aside, "set aside"))
        if len(self._cohorts) > 1:
            actions.append(Action("c", "Another course", self._choose_course, "course"))
        return [action._replace(group=_GROUP) for action in actions]

    def _switch_names(self) -> None:
        self.hide_names = not self.hide_names
        self.tick()

    def _turn(self, by: int) -> None:
        items, question = self.cohort.items if self.cohort else [], self.board.question
        if not items:
            raise InputError("Nobody has reached a question yet.")
        key = question and (question.lesson, question.item)
        index = items.index(key) + by if key and key in items else 0
        self.chosen = items[min(max(index, 0), len(items) - 1)]
        self.tick()

    def _follow(self) -> None:
        self.chosen = None
        self.tick()

    def _show_set_aside(self) -> None:
        if self.hide_names:
            raise InputError("The names of these files may name learners. Press h first.")

        self.dialog = Sheet("Files set aside", lambda width: paragraphs(self.set_aside, width))

    def _choose_course(self) -> None:
        def pick(course: str) -> None:
            self._course = course
            self._follow()

        options = [
            Option([(f"{each.course} ({len(each.records)})", "")], partial(pick, each.course))
            for each in self._cohorts
        ]
        self.dialog = Menu("Courses in this folder", options)
