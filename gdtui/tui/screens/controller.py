"""The state behind a screen, and what keys and time do to it. It needs no Textual."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path
from typing import ClassVar

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback
from gdtui.text.palette import BLOCKS, BRAILLE, Look
from gdtui.tui.screens.actions import ANYWHERE, Action, action_for
from gdtui.tui.screens.background import BackgroundJob, Finish, SaveWatch
from gdtui.tui.screens.dialogs import Dialog
from gdtui.tui.screens.help import help_sheet, palette

LEAST_SIZE = (60, 18)
_MOST_AT_ONCE = 200


class Controller:
    # The class of its screen. It is named and not imported, since it needs Textual.
    screen: ClassVar[str]

    def __init__(self) -> None:
        self.size = (80, 24)
        self.look = Look()
        # The theme that the learner chose; None follows the terminal.
        self.wants_light: bool | None = None
        self.notice = ""
        self.rows_to_scroll = 0  # that the keys have asked for, and the screen has yet to take
        self.dialog: Dialog | None = None
        self.job: BackgroundJob | None = None
        self.watched: SaveWatch | None = None
        self.has_quit = False
        self.status = 0
        self.parting_words: list[str] = []
        self.clock: Callable[[], float] = time.monotonic
        # The app replaces these once it runs. `wake` may be called from any thread.
        self.wake: Callable[[], None] = lambda: None
        self.run_outside: Callable[[Callable[[], object]], object] = lambda work: work()
        self.redraw: Callable[[], None] = lambda: None
        self.suspend: Callable[[], None] = lambda: None

    # What a screen's own controller may define

    def actions(self) -> list[Action]:
        """What applies now. The first action that has a key gets it."""
        return []

    def commands(self) -> list[Action]:
        """What only the palette offers."""
        return []

    def take_key(self, key: str) -> bool:
        """Sees each key before the actions do, and says whether it has dealt with it."""
        return False

    def must_wait(self, key: str) -> bool:
        """Whether this key, and those after it, should be kept until slow work has finished."""
        return False

    def start(self) -> None:
        """The app has started, so `wake` works."""

    def tick(self) -> None:
        """Called before each frame."""

    def wait(self) -> float | None:
        """Seconds until `tick` has something to do; None when only a key can change anything."""
        return None

    def after_acting(self) -> None:
        """Called after every key, click and tick."""

    def close(self) -> None:
        """The app is ending, by a key, a signal or a crash."""

    # What every screen has

    @property
    def is_too_small(self) -> bool:
        return self.size[0] < LEAST_SIZE[0] or self.size[1] < LEAST_SIZE[1]

    @property
    def text_edge(self) -> int:
        """Columns on the left that hold text which a notice or a prompt should not cover."""
        return 0

    @property
    def progress(self) -> tuple[str, float] | None:
        return self.job.progress if self.job else None

    def all_actions(self) -> list[Action]:
        group = ANYWHERE
        return [
            *self.actions(),
            Action(":", "Find any command", self._show_palette, "commands", group),
            Action("?", "All keys", self._show_help, "keys", group),
            Action("u", "Braille or block dots", self._switch_dots, "", group),
            Action("T", "Dark or light theme", self._switch_theme, "", group),
            Action("escape", "Cancel", self.cancel, "", group),
            Action("ctrl+l", "Redraw the screen", self.redraw, "", group),
            Action("ctrl+z", "Suspend; fg returns", self.suspend, "", group),
            Action("q ctrl+c", "Quit", self.quit, "quit", group),
        ]

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Bad input becomes the notice."""
        try:
            yield
        except InputError as error:
            self.notice = str(error)
        self.after_acting()

    def press(self, key: str, waiting: deque[str] | None = None) -> None:
        """`key` is a character, or a name such as 'enter' or 'ctrl+c'.

        Repeats of it at the front of `waiting` may be taken along with it.
        """
        if self.take_key(key) or not (action := action_for(key, self.all_actions())):
            return
        if waiting and action.run_many:
            repeats = len([*takewhile(key.__eq__, islice(waiting, _MOST_AT_ONCE))])
            for _ in range(repeats if repeats and action.run_many(repeats) else 0):
                waiting.popleft()
        action.run()

    def advance(self) -> None:
        """Takes in finished work, and does what has fallen due."""
        with self.acting():
            if self.job and (finish := self.job.finish):
                self.job = None
                finish()
            self.tick()

    def start_job(self, doing: str, work: Callable[[ProgressCallback], Finish]) -> None:
        if self.job:
            raise InputError(f"{self.job.progress[0]}: wait for it, or press Esc to cancel.")
        self.job = BackgroundJob(doing, work, lambda: self.wake())

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self.job = None

    def watch(self, paths: Iterable[Path], on_save: Callable[[], object]) -> None:
        watch = SaveWatch(paths, on_save)
        self.watched = watch if watch.paths else None

    def scroll(self, rows: int) -> None:
        self.rows_to_scroll += rows

    def take_scroll(self) -> int:
        rows, self.rows_to_scroll = self.rows_to_scroll, 0
        return rows

    def quit(self) -> None:
        self.has_quit = True

    def _show_help(self) -> None:
        self.dialog = help_sheet(self.all_actions())

    def _show_palette(self) -> None:
        offered = [action for action in self.all_actions() if action.keys not in (":", "escape")]
        self.dialog = palette([*offered, *self.commands()])

    def _switch_dots(self) -> None:
        self.look = replace(self.look, dots=BLOCKS if self.look.dots == BRAILLE else BRAILLE)

    def _switch_theme(self) -> None:
        self.wants_light = not self.look.light
