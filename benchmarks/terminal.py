"""Drives a program on a real pseudo-terminal and reads its screen back. The tests use it too."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
import pyte

GDTUI = str(Path(sys.executable).with_name("gdtui"))
QUESTION, ANSWER = b"\x1b[6n", b"\x1b[1;1R"
_NOT_INHERITED = {"COLUMNS", "LINES", "COLORTERM", "NO_COLOR", "TMUX", "STY"}

Chunks = list[tuple[float, bytes]]


class Terminal:
    """A running program, the bytes it wrote, and the screen they make.

    Like a real terminal it answers when asked for the cursor's position, unless told not to.
    A variable set to None in `env` is left out.
    """

    def __init__(
        self,
        command: Sequence[str],
        size: tuple[int, int] = (120, 36),
        env: Mapping[str, str | None] | None = None,
        answers: bool = True,
        cwd: Path | None = None,
    ) -> None:
        self.screen = pyte.Screen(size[0] or 80, size[1] or 24)
        self.stream = pyte.ByteStream(self.screen)
        self.output = bytearray()
        self.answers = answers
        self.master, slave = pty.openpty()
        self._set_size(*size)
        self.first_modes = termios.tcgetattr(self.master)
        inherited = {name: os.environ[name] for name in os.environ.keys() - _NOT_INHERITED}
        wanted = {**inherited, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **(env or {})}
        self.sent_at = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=cwd,
            env={name: value for name, value in wanted.items() if value is not None},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            for member in self.family():
                with suppress(psutil.NoSuchProcess):
                    member.send_signal(signal.SIGKILL)
        self.hang_up()
        self.process.wait()

    def fileno(self) -> int:
        return self.master

    @property
    def text(self) -> str:
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        return "\n".join("".join(self.screen.buffer[y][x].data for x in columns) for y in rows)

    @property
    def step(self) -> int:
        return int(re.findall(r"\bstep (\d+)", self.text)[0])

    def send(self, keys: str | bytes) -> None:
        self.sent_at = time.perf_counter()
        os.write(self.master, keys.encode() if isinstance(keys, str) else keys)

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)

    def hang_up(self) -> None:
        """Drops the connection, as a lost SSH link does."""
        if self.master >= 0:
            os.close(self.master)
            self.master = -1

    def read(self) -> bytes:
        """What is waiting; nothing once the program has gone."""
        try:
            chunk = os.read(self.master, 1 << 16)
        except OSError:
            return b""
        unsearched = max(len(self.output) - len(QUESTION) + 1, 0)
        self.output += chunk
        if self.answers and (questions := self.output.count(QUESTION, unsearched)):
            os.write(self.master, ANSWER * questions)
        return chunk

    def listen(self, seconds: float, quiet: float | None = None) -> Chunks:
        """Collects timed output for `seconds`, or until it has paused for `quiet` seconds."""
        chunks: Chunks = []
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            wait = min(left, quiet) if quiet and chunks else left
            if not select.select([self], [], [], wait)[0]:
                break
            arrived_at = time.perf_counter()
            if not (chunk := self.read()):
                break
            chunks.append((arrived_at, chunk))
        return chunks

    def on_progress(self, seconds: float, quiet: float | None = None) -> None:
        self.show(self.listen(seconds, quiet))

    def show(self, chunks: Chunks) -> float | None:
        """Puts the output on the screen, and says when the text last changed."""
        text, changed_at = self.text, None
        for arrived_at, chunk in chunks:
            self.stream.feed(chunk)
            if (now := self.text) != text:
                text, changed_at = now, arrived_at
        return changed_at

    def settle(self, pattern: str, timeout: float = 20, quiet: float = 0.02) -> float:
        """Waits for `pattern`; returns seconds from the last key to the last change of text.

        Output is timed as it arrives and parsed afterwards, so parsing is not in the figure.
        """
        end = time.perf_counter() + timeout
        changed_at = self.sent_at
        while time.perf_counter() < end:
            chunks = self.listen(min(1.0, end - time.perf_counter()), quiet)
            changed_at = self.show(chunks) or changed_at
            if re.search(pattern, self.text):
                return changed_at - self.sent_at
            if not chunks and self.process.poll() is not None:
                break
        raise TimeoutError(f"{pattern!r} never appeared on:\n{self.text}")

    def finish(self, timeout: float = 20) -> int:
        """Reads to the end, and returns the exit status."""
        self.on_progress(timeout)
        return self.process.wait(timeout)

    def cpu_seconds(self) -> float:
        return sum(sum(member.cpu_times()[:2]) for member in self.family())

    def memory_mb(self) -> float:
        return sum(member.memory_info().rss for member in self.family()) / 2**20

    def family(self) -> list[psutil.Process]:
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def _set_size(self, columns: int, rows: int) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
