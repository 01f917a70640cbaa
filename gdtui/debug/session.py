"""Runs a program under the probe, in the learner's interpreter, and then asks for replays."""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gdtui.common.errors import InputError
from gdtui.common.learner_code import ENVIRONMENT, end_with_children
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.debug.probe.channel import Channel
from gdtui.debug.probe.records import ProbeJob, Query, Reading, Recording, ReplayPlan
from gdtui.debug.program import LearnerProgram

_SNAPSHOTS = 8
_OUTPUT_KEPT = 100_000  # bytes from the start, and as many from the end
_GRACE_SECONDS = 3.0
_TOO_OLD = 97
# Loads the probe as a package of its own, so that nothing of gdtui's is on the import path.
_START = f"""
import sys
if sys.version_info < (3, 9): sys.exit({_TOO_OLD})
sys.path[:] = filter(None, sys.path)
probe = sys.modules["_gdtui_probe"] = type(sys)("_gdtui_probe")
probe.__path__ = [sys.argv[1]]
from _gdtui_probe.main import main
main(int(sys.argv[2]))
"""

# Gives a reading for each offset. It is empty where the program gave none.
Ask = Callable[[Query], list[Reading]]


@dataclass(frozen=True)
class Launch:
    python: str
    arguments: Sequence[str] = ()
    timeout: float = 60.0
    reads_input: bool = False  # whether the program gets gdtui's standard input


def find_python(named: str | None) -> str:
    if named is None:
        return shutil.which("python") or shutil.which("python3") or sys.executable
    if found := shutil.which(str(Path(named).expanduser())):
        return str(Path(found).absolute())
    raise InputError(f"There is no interpreter {named}. Give --python the path of a python.")


class ProbeSession:
    """One run of the program, and the snapshots that it left. Close it to let them go."""

    def __init__(
        self,
        program: LearnerProgram,
        launch: Launch,
        on_progress: ProgressCallback = ignore_progress,
    ) -> None:
        self.program, self.launch, self.on_progress = program, launch, on_progress
        self.status: int | None = None  # of a program that ended without a report
        self.timed_out = False
        self._head, self._tail, self._dropped = bytearray(), bytearray(), False
        self._run: Recording | None = None
        self._lost: set[Channel] = set()
        pairs = [socket.socketpair() for _ in range(_SNAPSHOTS + 1)]
        self._sockets = [ours for ours, _ in pairs]
        self._main, *self._channels = (Channel(each.fileno()) for each in self._sockets)
        theirs = [each.fileno() for _, each in pairs]
        # A notebook runs in its own folder. A script runs where it was started.
        folder = program.path.parent if program.cells is not None else None
        probe = str(Path(__file__).with_name("probe"))
        try:
            self._process = subprocess.Popen(
                [launch.python, "-c", _START, probe, str(theirs[0])],
                stdin=None if launch.reads_input else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=folder,
                env=os.environ | ENVIRONMENT,
                pass_fds=theirs,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"Cannot run {launch.python}: {error.strerror}.") from None
        finally:
            for _, each in pairs:
                each.close()
        self._deadline = time.monotonic() + launch.timeout
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()
        with suppress(OSError):
            self._main.send(
                ProbeJob(program.file, program.cells, list(launch.arguments), theirs[1:])
            )

    def _read_output(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while data := os.read(pipe.fileno(), 2**16):
                room = _OUTPUT_KEPT - len(self._head)
                self._head += data[:room]
                self._tail += data[room:]
                self._dropped |= len(self._tail) > _OUTPUT_KEPT
                del self._tail[:-_OUTPUT_KEPT]

    @property
    def output(self) -> str:
        gap = b"\n[The middle of the output is left out.]\n" if self._dropped else b""
        return bytes(self._head + gap + self._tail).decode(errors="replace")

    def wait(self) -> Recording | None:
        """The record of the run. None if the program died, or would not stop, before giving it."""
        run: Recording | None = None
        if not self._await(self._main, self._deadline, "Running your program"):
            self.timed_out = self._process.poll() is None
            strays = self._ask_to_stop()
            if self._await(self._main, time.monotonic() + _GRACE_SECONDS, "Stopping your program"):
                run = self._main.receive()
            self._stop(strays)
        else:
            run = self._main.receive()
        self._run = run
        if run is None and not self.timed_out:
            self._stop([])
            self.status = self._process.returncode
            self._reader.join(1)
            self._check_interpreter()
        return run

    def _check_interpreter(self) -> None:
        if self.status == _TOO_OLD:
            raise InputError(f"{self.launch.python} is older than Python 3.9. Use --python.")
        if self.status is not None and self.status >= 0:
            raise InputError(f"{self.launch.python} did not start as Python does. Use --python.")

    def _await(self, channel: Channel, deadline: float, doing: str) -> bool:
        began = time.monotonic()
        while (now := time.monotonic()) < deadline:
            if select.select([channel], [], [], min(0.05, deadline - now))[0]:
                return True
            self.on_progress(doing, (now - began) / (deadline - began))
        return False

    def _ask_to_stop(self) -> list[int]:
        """Returns the descendants that left its session, which a signal to its group would miss."""
        strays, family = [], [self._process.pid]
        with suppress(OSError):
            table = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True)
            parents = {
                int(row[0]): int(row[1]) for row in map(bytes.split, table.stdout.splitlines())
            }
            for member in family:
                family += [pid for pid, parent in parents.items() if parent == member]
        for pid in family:
            with suppress(OSError):
                if os.getsid(pid) != self._process.pid:
                    strays.append(pid)
        self._process.send_signal(signal.SIGTERM)
        return strays

    def _stop(self, strays: list[int]) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.5)
        end_with_children(self._process)
        for pid in strays:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)

    def close(self) -> None:
        for each in self._sockets[1:]:
            each.close()
        if self._run:  # It may still be saving its files.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(self._deadline - time.monotonic(), _GRACE_SECONDS))
        if self._process.poll() is None:
            self._stop(self._ask_to_stop())
        self._sockets[0].close()
        self._reader.join(0.2)

    # Replays

    def _snapshot_before(self, tick: float) -> Channel | None:
        snapshots = self._run.snapshots if self._run else {}
        earlier = {taken: index for index, taken in snapshots.items() if taken <= tick}
        return self._channels[earlier[max(earlier)]] if earlier else None

    def _send(self, snapshot: Channel, message: object) -> None:
        try:
            snapshot.send(message)
        except OSError:
            self._lost.add(snapshot)

    def _receive(self, snapshot: Channel, plan: ReplayPlan) -> Any:
        deadline = time.monotonic() + plan.wall_seconds + _GRACE_SECONDS
        if snapshot in self._lost or not self._await(snapshot, deadline, "Trying changes"):
            self._lost.add(snapshot)
            return None
        return snapshot.receive()

    def replay(self, before: float, plan: ReplayPlan) -> Recording | None:
        """Replays from the last snapshot that was taken `before` this tick."""
        if not (snapshot := self._snapshot_before(before)):
            return None
        self.on_progress("Trying changes", 0)
        self._send(snapshot, plan)
        run: Recording | None = self._receive(snapshot, plan)
        if run is not None:
            self._receive(snapshot, plan)
        return run

    @contextmanager
    def held(self, before: float, plan: ReplayPlan) -> Iterator[Ask]:
        """A replay that pauses at an update, and answers queries."""
        snapshot = self._snapshot_before(before)  # None once the replay has ended

        def receive() -> Any:
            nonlocal snapshot
            message = snapshot and self._receive(snapshot, plan)
            snapshot = snapshot if message else None
            return message

        def send(message: object, answers: int) -> list[Any]:
            if snapshot:
                self._send(snapshot, message)
            return [receive() for _ in range(answers)]

        send(plan, 1)
        yield lambda query: [each or Reading([], {}) for each in send(query, len(query.offsets))]
        send(None, 1)
