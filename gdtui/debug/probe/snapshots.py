"""Forked copies of the program, asleep just before its loops, from which replays start.

A replay therefore has the very same data, random numbers and answers to input() as the run, and
loads nothing again.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections import Counter

from . import isolation
from .channel import Channel
from .hold import fork
from .recorder import Recorder, is_first_process
from .replay import Replay

_MOST_FOR_ONE_LOOP = 4
# An inner loop gets a snapshot too if this much work came before the first update.
_WORTH_SKIPPING = 0.2


class Snapshots:
    def __init__(self, recorder: Recorder, channels: list[int]) -> None:
        self.recorder, self.channels = recorder, channels
        self.processes: dict[int, int] = {}  # channel: process, oldest first
        self._taken: Counter[int] = Counter()
        self._calls = 0
        self._time = 0.0
        self._inner_tries = 0

    def before_loop(self, site: int, outermost: bool) -> None:
        if outermost:
            self._inner_tries = 4
        elif self._inner_tries:
            self._inner_tries -= 1
            if time.process_time() - self._time < _WORTH_SKIPPING or self._updated():
                return
        else:
            return
        self._taken[site] += 1
        if self._taken[site] <= _MOST_FOR_ONE_LOOP:
            self.take()

    def _updates(self) -> int:
        return sum(track.calls for track in self.recorder.tracks.values())

    def _updated(self) -> bool:
        return self._updates() != self._calls

    def take(self) -> None:
        """Returns at once in the program, and in each replay when gdtui asks for one."""
        if not is_first_process() or threading.current_thread() is not threading.main_thread():
            return
        held = list(self.processes)
        if len(held) > 1 and not self._updated():
            self._drop(held[-1])
        elif len(held) == len(self.channels):
            self._drop(held[len(held) // 2])
        index = next(i for i in range(len(self.channels)) if i not in self.processes)
        self._calls, self._time = self._updates(), time.process_time()
        self.recorder.tick += 1
        positions = isolation.open_files()
        try:
            child = fork()
        except OSError:
            return
        if child:
            self.processes[index] = child
            self.recorder.run.snapshots[index] = self.recorder.tick
        else:
            self._serve(Channel(self.channels[index]), positions)

    def _drop(self, index: int) -> None:
        child = self.processes.pop(index)
        del self.recorder.run.snapshots[index]
        try:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        except OSError:
            pass  # The program has collected it.

    def _serve(self, channel: Channel, positions: isolation.Positions) -> None:
        """Answers each plan with what its replay sends, and then with None."""
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            isolation.detach(positions, keep=channel.descriptor)
            self.recorder.snapshots = None
            while plan := channel.receive():
                child = fork()
                if not child:
                    signal.alarm(plan.wall_seconds)
                    isolation.isolate(positions)
                    if "numpy" in sys.modules:
                        sys.modules["numpy"].seterr(all="ignore")
                    self.recorder.replay = Replay(self.recorder, plan, channel)
                    return
                os.waitpid(child, 0)
                channel.send(None)
        except BaseException:
            os._exit(1)
        os._exit(0)
