"""Textual's driver for this app. It has no threads and no timers, so an idle app never wakes."""

import asyncio
import errno
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.message import Message

from gdtui.text import avoid_ambiguous
from gdtui.tui.terminal.decoder import Decoder
from gdtui.tui.terminal.device import AMBIGUOUS, DISPLAY, GONE, KEYBOARD, Terminal
from gdtui.tui.terminal.signals import ENDING, Signals, stop_job

# Seconds: how long after asking the first frame waits to hear what the terminal is like, here and
# over SSH, and how late the rest of a broken sequence may come.
_FIRST_ANSWER, _FIRST_REMOTE_ANSWER, _LATEST_REST = 0.05, 0.4, 5.0


class Room(Message):
    """The terminal can take a frame that it could not take before, or needs a different one."""


class Cleared(Message):
    """What the terminal shows is unknown, so the next frame must be drawn afresh."""


class TerminalDriver(Driver):
    """The terminal is taken before Textual is imported, and given back by whoever took it."""

    def __init__(self, app: App[Any], terminal: Terminal, signals: Signals, **options: Any) -> None:
        super().__init__(app, **options)
        self._receiver, self._event_loop = app, asyncio.get_running_loop()
        self._terminal, self._signals = terminal, signals
        self._decoder = Decoder()
        self._giving_up: asyncio.TimerHandle | None = None
        self._frame_is_waiting = False
        self._read_at = 0.0
        self.link, self.can = terminal.link, terminal.can

    def start_application_mode(self) -> None:
        self._event_loop.add_reader(KEYBOARD, self._read)
        self._event_loop.add_reader(self._signals.pipe, self._obey_signals)
        self._write_when_possible()

    def disable_input(self) -> None:
        self._event_loop.remove_reader(KEYBOARD)
        self._event_loop.remove_writer(DISPLAY)

    def stop_application_mode(self) -> None:
        self.disable_input()
        self._event_loop.remove_reader(self._signals.pipe)

    def write(self, data: str) -> None:
        """Drops Textual's own output: whole lines, and escapes that old terminals print.

        Frames go through `show`, which sends only the cells that changed.
        """

    def has_room(self) -> bool:
        """If not, `Room` follows when there may be."""
        self._frame_is_waiting = bool(self._first_wait()) or not self._terminal.has_room()
        return not self._frame_is_waiting

    def _first_wait(self) -> float:
        patience = _FIRST_REMOTE_ANSWER if self.link.is_remote else _FIRST_ANSWER
        left = self._terminal.asked_at + patience - time.monotonic()
        return 0 if self.link.answers else max(left, 0)

    def patience(self) -> float | None:
        """Seconds after which a waiting frame should be tried again, even without `Room`."""
        if not self._frame_is_waiting or self._terminal.unsent or not self._terminal.is_taken:
            return None
        return self.link.patience(time.monotonic()) if self.link.answers else self._first_wait()

    def show(self, update: str, is_moving: bool) -> None:
        with self._or_hang_up():
            self._terminal.send(update, is_moving)
            self._write_when_possible()

    def redraw(self) -> None:
        with self._or_hang_up():
            self._receiver.post_message(events.Resize.from_dimensions(self._terminal.size(), None))
            self._receiver.post_message(Cleared())

    def suspend(self) -> None:
        self.disable_input()
        self._terminal.give_back()
        stop_job()

    def run_outside(self, work: Callable[[], object]) -> None:
        """Lends the terminal to another program, such as an editor."""
        self.disable_input()
        self._terminal.give_back()
        try:
            work()
        finally:
            # Ctrl+C was meant for that program.
            self._signals.drop({signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP})
            self._resume()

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
        self._receiver.exit(return_code=128 + number)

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
            self._event_loop.add_writer(DISPLAY, self._write_more)

    def _write_more(self) -> None:
        self._event_loop.remove_writer(DISPLAY)
        with self._or_hang_up():
            self._terminal.write()
            self._write_when_possible()
        self._announce_room()

    def _announce_room(self) -> None:
        if self._frame_is_waiting and not self._terminal.unsent:
            self._receiver.post_message(Room())

    def _read(self) -> None:
        if self._giving_up:
            self._giving_up.cancel()
        if time.monotonic() - self._read_at > _LATEST_REST:
            self._decoder.forget()
        self._read_at = time.monotonic()
        with self._or_hang_up():
            self._deliver(self._decoder.feed(self._terminal.read()))
        is_new = self._read_at - self._terminal.asked_at < 1
        if seconds := self._decoder.patience(self.link.owed > 0 and (self.link.answers or is_new)):
            self._giving_up = self._event_loop.call_later(
                seconds, self._deliver, self._decoder.give_up()
            )

    def _deliver(self, arrivals: Iterable[Message]) -> None:
        for event in arrivals:
            if isinstance(event, events.CursorPosition):
                self._heard(event.x)
            else:
                self._receiver.post_message(event)

    def _heard(self, column: int) -> None:
        before = self.link.is_slow, self.link.is_very_slow
        if not self.link.answers and len(AMBIGUOUS) < column <= 2 * len(AMBIGUOUS):
            avoid_ambiguous(True)
            self.redraw()
        self.link.answered(time.monotonic())
        self._frame_is_waiting |= (self.link.is_slow, self.link.is_very_slow) != before
        self._announce_room()
