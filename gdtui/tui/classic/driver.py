"""Textual's driver for this app. It has no threads and no timers, so an idle app never wakes."""

import asyncio
import errno
import signal
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.message import Message

from gdtui.text.lines import Line
from gdtui.tui.classic.decoder import Decoder
from gdtui.tui.classic.signals import ENDING, Signals, stop_job
from gdtui.tui.classic.terminal import DISPLAY, GONE, KEYBOARD, Terminal


class Room(Message):
    """The terminal can take a frame that it could not take before."""


class TerminalDriver(Driver):
    """The terminal is taken before Textual is imported, and given back by whoever took it."""

    def __init__(self, app: App[Any], terminal: Terminal, signals: Signals, **options: Any) -> None:
        super().__init__(app, **options)
        self._terminal, self._signals = terminal, signals
        self._decoder = Decoder()
        self._giving_up: asyncio.TimerHandle | None = None
        self._frame_is_waiting = False

    def start_application_mode(self) -> None:
        self._loop.add_reader(KEYBOARD, self._read)
        self._loop.add_reader(self._signals.pipe, self._obey_signals)
        self._write_when_possible()

    def disable_input(self) -> None:
        self._loop.remove_reader(KEYBOARD)
        self._loop.remove_writer(DISPLAY)

    def stop_application_mode(self) -> None:
        self.disable_input()
        self._loop.remove_reader(self._signals.pipe)

    def write(self, data: str) -> None:
        """Drops Textual's own output: whole lines, and escapes that old terminals print.

        Frames go through `show`, which sends only the cells that changed.
        """

    def has_room(self) -> bool:
        """If not, `Room` follows when there may be."""
        self._frame_is_waiting = not self._terminal.has_room()
        return not self._frame_is_waiting

    def patience(self) -> float | None:
        """Seconds after which a waiting frame should be tried again, even without `Room`."""
        waits_for_answer = self._frame_is_waiting and not self._terminal.unsent
        return (
            (self._terminal.link.patience(time.monotonic()) or None) if waits_for_answer else None
        )

    def show(self, frame: list[Line]) -> None:
        with self._or_hang_up():
            self._terminal.show(frame)
            self._write_when_possible()

    def redraw(self) -> None:
        with self._or_hang_up():
            self._terminal.forget()
            self._app.post_message(events.Resize.from_dimensions(self._terminal.size(), None))

    def suspend(self) -> None:
        self.disable_input()
        self._terminal.give_back()
        stop_job()

    def _resume(self) -> None:
        with self._or_hang_up():
            self._terminal.take()
            self.start_application_mode()
            self.redraw()

    @contextmanager
    def _or_hang_up(self) -> Iterator[None]:
        try:
            yield
        except GONE as error:
            # In the background, taking the terminal stops the job until a signal interrupts.
            if error.args[0] != errno.EINTR:
                self._end(signal.SIGHUP)

    def _end(self, number: int) -> None:
        self.stop_application_mode()
        self._app.exit(return_code=128 + number)

    def _obey_signals(self) -> None:
        caught = self._signals.take()
        if ending := caught & ENDING:
            self._end(min(ending))
        elif signal.SIGTSTP in caught:
            self.suspend()
        elif signal.SIGCONT in caught or not self._terminal.is_taken:
            self._resume()
        else:
            self.redraw()

    def _write_when_possible(self) -> None:
        if self._terminal.unsent:
            self._loop.add_writer(DISPLAY, self._write_more)

    def _write_more(self) -> None:
        self._loop.remove_writer(DISPLAY)
        with self._or_hang_up():
            self._terminal.write()
            self._write_when_possible()
        self._announce_room()

    def _announce_room(self) -> None:
        if self._frame_is_waiting and not self._terminal.unsent:
            self._app.post_message(Room())

    def _read(self) -> None:
        if self._giving_up:
            self._giving_up.cancel()
        with self._or_hang_up():
            self._deliver(self._decoder.feed(self._terminal.read()))
        if seconds := self._decoder.patience:
            self._giving_up = self._loop.call_later(seconds, self._deliver, self._decoder.give_up())

    def _deliver(self, arrivals: Iterable[events.Event]) -> None:
        for event in arrivals:
            if isinstance(event, events.CursorPosition):
                self._terminal.link.answered(time.monotonic())
                self._announce_room()
            else:
                self._app.post_message(event)
