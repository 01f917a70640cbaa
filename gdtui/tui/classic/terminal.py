"""The terminal device: its modes, its size and the frame it shows. It needs no Textual."""

import os
import select
import termios
import time
import tty
from contextlib import suppress

from gdtui.text import ascii_only
from gdtui.text.lines import Line
from gdtui.tui.classic.capabilities import CLEAR, capabilities
from gdtui.tui.classic.link import Link
from gdtui.tui.classic.painter import changes

KEYBOARD, DISPLAY = 0, 1
GONE = (OSError, termios.error)


class Terminal:
    def __init__(self) -> None:
        # A job started in the background stops here, or it would save the shell's own modes.
        termios.tcdrain(KEYBOARD)
        self._modes = termios.tcgetattr(KEYBOARD)
        self._can = capabilities(os.environ)
        self._shown: list[Line] = []
        self.link = Link()
        self.unsent = b""
        self.is_taken = False

    def size(self) -> tuple[int, int]:
        """COLUMNS and LINES go stale, and a serial line reports 0×0."""
        columns, rows = os.get_terminal_size(DISPLAY)
        return columns or 80, rows or 24

    def take(self) -> None:
        # Keys typed ahead are kept.
        tty.setraw(KEYBOARD, termios.TCSANOW)
        raw = termios.tcgetattr(KEYBOARD)
        raw[tty.CFLAG] = self._modes[tty.CFLAG]  # A serial line keeps its parity.
        termios.tcsetattr(KEYBOARD, termios.TCSANOW, raw)
        self.is_taken = True
        self.forget()
        self.write(self.link.send(self._can.opening, time.monotonic()))

    def forget(self) -> None:
        """The next frame is drawn afresh."""
        self._shown = []

    def has_room(self) -> bool:
        return self.is_taken and not self.unsent and self.link.has_room(time.monotonic())

    def show(self, frame: list[Line]) -> None:
        is_fresh = len(self._shown) != len(frame)
        before = [[] for _ in frame] if is_fresh else self._shown
        update = CLEAR * is_fresh + changes(before, frame, self._can.colours)
        self._shown = frame
        if update:
            self.write(self.link.send(update, time.monotonic()))

    def write(self, text: str = "") -> None:
        """Never blocks: what the terminal cannot take yet stays in `unsent`."""
        self.unsent += text.encode("ascii" if ascii_only() else "utf-8", "replace")
        # The shell shares this flag, so it is set for no longer than the write.
        os.set_blocking(DISPLAY, False)
        try:
            with suppress(BlockingIOError):
                self.unsent = self.unsent[os.write(DISPLAY, self.unsent) :]
        finally:
            os.set_blocking(DISPLAY, True)

    def give_back(self, seconds: float = 10) -> None:
        if not self.is_taken:
            return
        self.is_taken = False
        with suppress(*GONE):
            self.write(self._can.closing)
            self._settle(time.monotonic() + seconds)
        with suppress(*GONE):
            termios.tcsetattr(KEYBOARD, termios.TCSANOW, self._modes)

    def _settle(self, deadline: float) -> None:
        """Finishes writing, and swallows answers on their way, which the shell would print."""
        while self.unsent or self.link.owed:
            now = time.monotonic()
            wait = deadline - now if self.unsent else min(self.link.patience(now), deadline - now)
            if wait <= 0:
                return
            ready = select.select([KEYBOARD], [DISPLAY] if self.unsent else [], [], wait)
            if ready[1]:
                self.write()
            if ready[0]:
                for _ in range(self.read().count(b"R")):
                    self.link.answered(time.monotonic())

    def read(self) -> bytes:
        if data := os.read(KEYBOARD, 1 << 16):
            return data
        raise ConnectionError("The terminal has hung up.")
