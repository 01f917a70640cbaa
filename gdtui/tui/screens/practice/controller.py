"""What the keys do in practice."""

from functools import partial
from typing import TYPE_CHECKING

from gdtui.course.practice.drills import TOPICS
from gdtui.course.practice.schedule import kinds_named, lesson_of
from gdtui.course.practice.session import Practice
from gdtui.tui.screens.actions import ROWS_A_KEY, WHILE_TYPING, Action, action_for
from gdtui.tui.screens.controller import Controller
from gdtui.tui.screens.dialogs import Menu, Option, Prompt

if TYPE_CHECKING:
    from gdtui.course.classroom.membership import Membership


class PracticeController(Controller):
    screen = "gdtui.tui.screens.practice.screen:PracticeScreen"

    def __init__(self, practice: Practice, membership: "Membership | None" = None) -> None:
        super().__init__()
        self.practice, self.membership = practice, membership
        self.cursor = 0
        # The lesson to open once practice has closed.
        self.lesson_wanted: str | None = None
        self._chosen_at = -WHILE_TYPING

    def actions(self) -> list[Action]:
        card, action = self.practice.card, partial(Action, group="Practice")
        if self.practice.done:
            own = [
                action("enter tab space", "The next drill", self._next, "next drill"),
                action("l", "Open the lesson that teaches this", self._open_lesson, "lesson"),
            ]
        else:
            own = [
                action("enter", "Answer", self._answer, "answer"),
                action("h", "A hint; after the last one, the answer", self.practice.hint, "hint"),
                action("tab", "Skip this drill", self._next, "skip"),
            ]
        moves = "choose" if card.options else ""
        return [
            *own,
            action("up", "Move up", partial(self._move, -1), moves, label="↑/↓"),
            action("down", "Move down", partial(self._move, 1)),
            action("t", "Choose a topic", self._choose_topic, "topics"),
        ]

    def commands(self) -> list[Action]:
        return [
            Action("", "Practise", partial(self._practise, name), meaning=title)
            for name, title in _topics().items()
        ]

    def take_key(self, key: str) -> bool:
        """A key that has no action begins a typed answer, and a number gives a choice."""
        card = self.practice.card
        if key == "enter" and self.clock() - self._chosen_at < WHILE_TYPING:
            # It belongs to the choice, and must not skip the reply.
            self._chosen_at = -WHILE_TYPING
        elif card.options and key.isdecimal() and 1 <= int(key) <= len(card.options):
            self._chosen_at = self.clock()
            self.pick(int(key) - 1)
        elif card.entry and len(key) == 1 and not action_for(key, self.all_actions()):
            self._answer(key.strip())
        else:
            return False
        return True

    def pick(self, index: int) -> None:
        self.cursor = index
        self.practice.pick(index)

    def _answer(self, typed: str = "") -> None:
        if entry := self.practice.card.entry:
            self.dialog = Prompt(entry, self.practice.give, text=typed)
        else:
            self.pick(self.cursor)

    def _move(self, by: int) -> None:
        if 0 <= self.cursor + by < len(self.practice.card.options):
            self.cursor += by
        else:
            self.scroll(by * ROWS_A_KEY)

    def _next(self) -> None:
        self.cursor = 0
        self.practice.next()

    def _choose_topic(self) -> None:
        options = [
            Option([(title, "")], partial(self._practise, name))
            for name, title in _topics().items()
        ]
        self.dialog = Menu("Practise", options, closers="t")

    def _practise(self, topic: str) -> None:
        self.practice.kinds = kinds_named(topic)
        self._next()

    def _open_lesson(self) -> None:
        self.lesson_wanted = lesson_of(self.practice.kind)
        self.quit()

    def start(self) -> None:
        if self.membership:
            self.membership.on_change = self.wake

    def after_acting(self) -> None:
        self.notice = self.notice or self.practice.progress.take_notice() or ""

    def close(self) -> None:
        self.practice.progress.flush()
        if self.practice.results:
            self.parting_words = [f"Practice: {self.practice.summary}."]


def _topics() -> dict[str, str]:
    return {"": "Every topic"} | {name: TOPICS.title(name) for name in TOPICS}
