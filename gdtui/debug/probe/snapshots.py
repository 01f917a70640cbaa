"""Forked copies of the program, asleep between its top-level statements, from which replays start.

A replay therefore has the very same data and random numbers as the run, and loads little again.
"""

from __future__ import annotations

import ast
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from . import guards, parts
from .channel import POSITION, Channel
from .forks import fork, is_first_process, share_entropy
from .records import ProbeJob

_MOST = 24  # that save time, and as many that get past a refusal
_WORTH_SKIPPING = 0.004  # seconds; it grows with each snapshot, so that they last
_GROWTH = 1.3
_ONLY_DEFINING = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


def _apart(work: Callable[[], None]) -> None:
    """In a grandchild, so that the program never finds it among its own children."""
    child = fork()
    if not child:
        try:
            if not fork():
                work()
        finally:
            os._exit(0)
    with suppress(ChildProcessError):
        os.waitpid(child, 0)


def end_with_gdtui(job: ProbeJob) -> None:
    """If gdtui is killed, nobody is left to stop an endless loop. Its sockets close then."""

    def watch() -> None:
        os.closerange(0, job.snapshots)
        os.closerange(job.snapshots + 1, 1024)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with suppress(ConnectionResetError):  # It had not yet read all that was sent to it.
            if os.read(job.snapshots, 1):
                return
        os.killpg(0, signal.SIGKILL)

    _apart(watch)


class Snapshots:
    def __init__(self, job: ProbeJob, answers: list[str]) -> None:
        self.job, self.answers = job, answers
        self._taken, self._forced = 1, 0  # The first is taken before any statement.
        self._time = 0.0
        self._is_cut_off = False  # whether a replay from the last snapshot could not get here
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        # Every call of id() comes here, so the quick test is first.
        if event in guards.OUTWARD_EVENTS and guards.reaches_out(event, arguments):
            self._is_cut_off = True

    def before(self, node: ast.stmt) -> None:
        share_entropy()
        if isinstance(node, _ONLY_DEFINING):
            return
        is_due = time.monotonic() - self._time > _WORTH_SKIPPING * _GROWTH**self._taken
        if self._is_cut_off and self._forced < _MOST:
            self._forced += 1
            self.take(parts.first_line(node))
        elif is_due and self._taken < _MOST:
            self._taken += 1
            self.take(parts.first_line(node))

    def take(self, position: int) -> None:
        # Once JAX has computed something it needs its threads, which a fork does not have.
        has_threads = getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None)
        if has_threads or not is_first_process():
            return
        with suppress(OSError):
            files = guards.open_files()
            ours, theirs = socket.socketpair()
            with ours, theirs, socket.socket(fileno=os.dup(self.job.snapshots)) as gdtui:
                socket.send_fds(gdtui, [POSITION.pack(position)], [theirs.fileno()])
                _apart(lambda: self._serve(ours, (theirs, gdtui), position, files))
        self._time, self._is_cut_off = time.monotonic(), False

    def _serve(
        self,
        requests: socket.socket,
        unused: tuple[socket.socket, ...],
        position: int,
        files: guards.OpenFiles,
    ) -> NoReturn:
        """Each request is a socket, which a new replay reads its plan from and answers through."""
        os.setpgid(0, 0)
        for each in unused:
            each.close()
        guards.let_go(files, keep={requests.fileno()})
        requests.setblocking(True)
        from .replay import Replayer

        replayer, replays = None, []
        while descriptors := socket.recv_fds(requests, 1, 1)[1]:
            channel = Channel(descriptors[0])
            if plan := channel.receive():
                replayer = replayer or Replayer(self.job, position, plan, len(self.answers))
                signal.signal(signal.SIGCHLD, signal.SIG_IGN)
                replays.append(fork())
                if not replays[-1]:
                    requests.close()
                    replayer.run(plan, channel, files)
            os.close(channel.descriptor)
        for replay in replays:  # If gdtui was killed, one of them may still be waiting.
            with suppress(OSError):
                if os.getsid(replay) == os.getsid(0):
                    os.killpg(replay, signal.SIGKILL)
        os._exit(0)
