"""The terminal device: its modes, its size and its bytes. It needs no Textual."""

import os
import select
import termios
import time
import tty
from contextlib import suppress

from gdtui.text import ascii_only
from gdtui.tui.terminal.capabilities import capabilities, tmux_features
from gdtui.tui.terminal.link import Link

KEYBOARD, DISPLAY = 0, 1
GONE = (OSError, termios.error)

_ASK_BACKGROUND = "\x1b]11;?\x1b\\"
# SSH does not pass COLORTERM on. So a colour is set, and the terminal asked what it made of it.
_ASK_DEPTH = "\x1b[8;48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m"
# Chinese and Japanese terminals may give each of these two cells. The cursor's place then tells.
AMBIGUOUS = "α●─"


class Terminal:
    def __init__(self) -> None:
        # A job started in the background stops here, or it would save the shell's own modes.
        termios.tcdrain(KEYBOARD)
        self._modes = termios.tcgetattr(KEYBOARD)
        self.can = capabilities(os.environ, tmux_features())
        self.link = Link(is_remote="SSH_CONNECTION" in os.environ)
        self.unsent = b""
        self.is_taken = False
        self.asked_at = 0.0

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
        self.send(self.can.opening + ("" if self.asked_at else self._first_questions()))
        self.asked_at = self.asked_at or time.monotonic()

    def _first_questions(self) -> str:
        background = _ASK_BACKGROUND if self.can.colours >= 256 else ""
        depth = _ASK_DEPTH if self.can.may_have_true_colour else ""
        # The sample is hidden where the terminal can hide it, and the first frame clears it.
        return (
            background + depth + ("\x1b[H" if ascii_only() else f"\x1b[H\x1b[8m{AMBIGUOUS}\x1b[m")
        )

    def has_room(self) -> bool:
        return self.is_taken and not self.unsent and self.link.has_room(time.monotonic())

    def send(self, text: str, is_moving: bool = False) -> None:
        self.write(self.link.send(text, time.monotonic(), is_moving))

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
            self.write(self.can.closing)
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
