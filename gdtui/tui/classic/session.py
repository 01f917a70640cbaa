"""The whole state of the app, and what keys, clicks and time do to it. It needs no terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from gdtui.course.study import Study
from gdtui.errors import InputError
from gdtui.lab.lab import Lab
from gdtui.progress_callback import ProgressCallback
from gdtui.text import num
from gdtui.text.lines import Line
from gdtui.text.palette import BRAILLE
from gdtui.tui.classic import answers, keys
from gdtui.tui.classic.chore import Chore, Finish
from gdtui.tui.classic.overlays import Menu, Overlay, Prompt, Sheet
from gdtui.tui.classic.reader import Reader
from gdtui.tui.classic.screen import Screen

_MOST_FRAMES_A_SECOND = 20


class Session:
    def __init__(self, lab: Lab, study: Study | None = None, is_demo: bool = False) -> None:
        self.lab: Lab = lab
        self.study: Study | None = study
        self.is_demo = is_demo
        self.reader: Reader | None = Reader(study) if study else None
        self.screen: Screen = Screen(self)
        self.size = (80, 24)
        self.overlay: Overlay | None = None
        self.notice = ""
        self.zoom: str | None = None
        self.dots = BRAILLE
        self.chore: Chore | None = None
        self.has_quit = False
        self.parting_words: list[str] = []
        self.clock: Callable[[], float] = time.monotonic
        # When the demo's page was turned; None once someone has taken over.
        self.demo_clock: float | None = self.clock() if is_demo else None
        # When the last step of play was due.
        self._play_clock: float | None = None
        self._typed_ahead: list[str] = []
        self.lead: answers.Lead | None = None
        # The task that the last key warned of skipping.
        self._warned_of: str | None = None
        with self._acting():
            pass

    def frame(self) -> list[Line]:
        return self.screen.frame()

    @property
    def progress(self) -> tuple[str, float] | None:
        if self.chore:
            return self.chore.progress
        if not self.lab.worker.busy:
            return None
        doing, fraction = self.lab.worker.progress or ("Working", 0.0)
        # The panel still shows the run before, so the rate that the keys have reached is told here.
        alpha, scene = self.lab.setup.settings.alpha, self.lab.scene
        if alpha and scene and alpha != scene.setup.settings.alpha:
            doing += f", with α {num(alpha)}"
        return doing, fraction

    @contextmanager
    def _acting(self) -> Iterator[None]:
        """Bad input becomes a notice, and the open task is judged on whatever came of it."""
        try:
            yield
            if self.study:
                self.study.judge()
        except InputError as error:
            self.notice = str(error)
        if self.study and not self.notice:
            self.notice = self.study.progress.take_notice() or ""
        playing = self.lab.playing and not self.overlay and not self._awaits_prediction
        self._play_clock = (self._play_clock or self.clock()) if playing else None

    @property
    def _awaits_prediction(self) -> bool:
        return bool(self.study and self.study.awaits_prediction)

    # What comes in

    def press(self, key: str) -> None:
        """`key` is a character, or a name such as 'enter' or 'ctrl+c'."""
        if self._must_wait(key):
            self._typed_ahead.append(key)
            return
        self._typed_ahead = []
        self.notice = ""
        self._warned_of = self._warned_of if key == "enter" else None
        with self._acting():
            self.lab.collect()
            if key == "ctrl+c" or (key == "q" and not isinstance(self.overlay, Prompt)):
                self.quit()
            elif self.study and self.screen.is_too_small:
                pass  # An answer given blind would stay on the record.
            elif overlay := self.overlay:
                self.overlay = None
                if overlay.press(key):
                    self.overlay = overlay
            else:
                self._dispatch(key)

    def _must_wait(self, key: str) -> bool:
        """While a page's first run is being made, keys for it are kept, and those after them."""
        if self._typed_ahead:
            return key not in ("escape", "q", "ctrl+c")
        is_for_the_run = key in keys.BY_KEY and keys.BY_KEY[key].moves_lab and not self.overlay
        return is_for_the_run and self.lab.scene is None and self.lab.worker.busy

    def _dispatch(self, key: str) -> None:
        binding = keys.BY_KEY.get(key)
        if self.demo_clock is not None:
            self.demo_clock, self.lab.playing = None, False
            if key in (" ", "enter"):
                return
        if not (self.study and answers.take_key(self, key)) and binding:
            if binding.moves_lab:
                self._permit(binding.needs)
            binding.act(self)

    def _permit(self, readout: str | None = None) -> None:
        if self._awaits_prediction:
            raise InputError(
                "Predict first: Enter answers, and then the panel is yours. (. skips.)"
            )
        if readout in self.lab.setup.hide:
            raise InputError("That key comes later in the course.")

    def paste(self, text: str) -> None:
        if isinstance(self.overlay, Prompt):
            self.overlay.insert(text.strip("\r\n"))

    def click(self, column: int, row: int) -> None:
        panel, (left, top) = self.screen.panel, self.screen.panel_corner
        point = panel.point_at(column - left, row - top) if panel and not self.overlay else None
        if point and panel and panel.scene is self.lab.scene:
            self.notice, self.demo_clock = "", None
            with self._acting():
                self._permit()
                self.lab.start_at(np.array([float(f"{value:.4g}") for value in point]))

    def wheel(self, direction: int) -> None:
        if isinstance(self.overlay, Menu | Sheet):
            self.press("down" if direction > 0 else "up")
        elif self.reader:
            self.reader.scroll(3 * direction)

    def wait(self) -> float | None:
        """Seconds until `tick` has something to do; None when only a key can change anything."""
        due = []
        if self._play_clock is not None and not self.lab.worker.busy:
            due.append(self._play_clock + 1 / min(self.lab.setup.speed, _MOST_FRAMES_A_SECOND))
        if self.demo_clock is not None and self.study:
            due.append(self.demo_clock + self.study.page.setup.seconds)
        return max(min(due) - self.clock(), 0) if due else None

    def tick(self) -> None:
        """Takes in finished work, and plays the steps that have fallen due."""
        with self._acting():
            self.lab.collect()
            if self.chore and (finish := self.chore.finish):
                self.chore = None
                finish()
            self._play()
            self._run_demo()
        if not self.lab.worker.busy:
            waiting, self._typed_ahead = self._typed_ahead, []
            for key in waiting:
                self.press(key)

    def _play(self) -> None:
        if self._play_clock is None or not self.lab.playing or self.lab.worker.busy:
            return
        speed, now = self.lab.setup.speed, self.clock()
        # A late frame takes several steps, so play keeps its pace; a long stall is forgiven.
        self._play_clock = max(self._play_clock, now - max(1.0, 1 / speed))
        if steps := int((now - self._play_clock) * speed + 1e-6):
            self._play_clock += steps / speed
            self.lab.advance(steps)

    def _run_demo(self) -> None:
        if self.demo_clock is None or not self.study:
            return
        if self.clock() >= self.demo_clock + self.study.page.setup.seconds:
            self.demo_clock = self.clock() if self.study.turn_page(1) else None
            self._play_clock = None

    # What keys do, beyond the lab's own actions

    def quit(self) -> None:
        self.has_quit = True
        self.cancel()
        if self.study:
            self.study.progress.flush()

    def cancel(self) -> None:
        if self.chore:
            self.chore.cancel()
            self.chore = None
        elif self.lab.worker.busy:
            self.lab.cancel()

    def start_chore(self, doing: str, work: Callable[[ProgressCallback], Finish]) -> None:
        if self.chore:
            raise InputError(f"{self.chore.progress[0]}: wait for it, or press Esc to cancel.")
        if wake := self.lab.worker.wake:
            self.chore = Chore(doing, work, wake)
        else:
            work(lambda doing, fraction: None)()

    @property
    def in_course(self) -> Study:
        if self.study is None:
            raise InputError("That key is for lessons. Run gdtui on its own to take the course.")
        return self.study

    def laid_out(self) -> Reader:
        """The reader as it will next be drawn, since several keys can come before a frame."""
        assert self.in_course and self.reader
        self.reader.lay_out(self.screen.text_width(), self.size[1] - 2)
        return self.reader

    def enter(self) -> None:
        study, item = self.in_course, self.in_course.card
        if item and (item.options or item.entry):
            self.zoom = None if self.zoom == "panel" else self.zoom
            if not item.options:
                self.laid_out().show_active()
                answers.ask_number(self, item)
            elif item.many:
                study.submit()
            elif self.laid_out().show_active():
                study.pick(self.laid_out().cursor)
        elif item and study.task_is_open and item.id != self._warned_of:
            self._warned_of = item.id
            self.laid_out().show_active()
            self.notice = "The task is still open: h gives a hint, and Enter again skips it."
        elif not item and self.zoom != "panel" and self.laid_out().has_more:
            self.laid_out().scroll(self.size[1] - 5)
        else:
            keys.turn_page(self, 1)
