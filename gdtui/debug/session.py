"""Runs a program under the probe, in the learner's interpreter, and then asks for replays."""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from gdtui.common.errors import InputError
from gdtui.common.learner_code import ENVIRONMENT, end_with_children, traced_calls
from gdtui.common.progress import ProgressCallback, ignore_progress
from gdtui.debug.probe.channel import POSITION, Channel
from gdtui.debug.probe.records import Ending, ProbeJob, ReplayPlan, Report, Started
from gdtui.debug.program import LearnerProgram

_OUTPUT_KEPT = 100_000  # bytes from the start, and as many from the end
_GRACE_SECONDS = 1.5
_EXTRA_SECONDS = 3.0  # that replays may take, beyond twice the timeout
_WORKERS = 2
_TOO_OLD = 97
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
# Loads the probe as a package of its own, so that nothing of gdtui's is on the import path.
_START = f"""
import sys
if sys.version_info < (3, 9): sys.exit({_TOO_OLD})
sys.path[:] = filter(None, sys.path)
preloaded = set(sys.modules)
probe = sys.modules["_gdtui_probe"] = type(sys)("_gdtui_probe")
probe.__path__ = [sys.argv[1]]
from _gdtui_probe.main import main
main(int(sys.argv[2]), preloaded)
"""


@dataclass(frozen=True)
class Launch:
    python: str
    arguments: Sequence[str] = ()
    timeout: float = 60.0
    reads_input: bool = False  # whether the program gets gdtui's standard input
    typed_name: str = ""  # of the program, since a Path leaves out a leading ./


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
        self.doing, self.fraction = "Running your program", 0.0
        self.started = Started(None, [])
        self.report = Report(Ending(), [], [], [])
        self.has_stalled = False  # whether a replay was given up
        self.killed_by: int | None = None  # the signal, if Python itself died
        self.snapshots: dict[int, socket.socket] = {}  # by position
        self._head, self._tail, self._dropped = bytearray(), bytearray(), False
        self._owner = threading.current_thread()
        self._workers = ThreadPoolExecutor(_WORKERS)
        self._scratch = tempfile.TemporaryDirectory(prefix="gdtui-", ignore_cleanup_errors=True)
        pairs = [socket.socketpair() for _ in range(3)]
        self._main, self._handover, self._tracebacks = (ours for ours, _ in pairs)
        main, handover, tracebacks = (theirs.fileno() for _, theirs in pairs)
        try:
            self._process = subprocess.Popen(
                [launch.python, "-c", _START, str(Path(__file__).with_name("probe")), str(main)],
                stdin=None if launch.reads_input else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                # A notebook runs in its own folder. A script runs where it was started.
                cwd=program.path.parent if program.cells is not None else None,
                env=os.environ | ENVIRONMENT,
                pass_fds=(main, handover, tracebacks),
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"Cannot run {launch.python}: {error.strerror}.") from None
        finally:
            for _, theirs in pairs:
                theirs.close()
        self._began = time.monotonic()
        self._deadline = self._began + 2 * launch.timeout + _EXTRA_SECONDS
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()
        arguments = [launch.typed_name or str(program.path), *launch.arguments]
        job = ProbeJob(
            program.file, arguments, program.cells, handover, tracebacks, self._scratch.name
        )
        with suppress(OSError):
            Channel(self._main.fileno()).send(job)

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

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _tell_progress(self) -> None:
        """The callback raises to stop the work, which only the owner's thread can do."""
        if threading.current_thread() is self._owner:
            self.on_progress(self.doing, self.fraction)

    def _receive(self, connection: socket.socket, deadline: float) -> Any:
        """The next message. Raises TimeoutError if none comes in time."""
        while (left := min(deadline, self._deadline) - time.monotonic()) > 0:
            self._tell_progress()
            if select.select([connection], [], [], min(0.05, left))[0]:
                return Channel(connection.fileno()).receive()
        raise TimeoutError

    # The real run

    def wait(self) -> None:
        """Until the program ends or is stopped. Its report and its snapshots are then ready."""
        try:
            report = self._read_report(self._began + self.launch.timeout)
        except TimeoutError:
            report = self._interrupt()
        if report is None:
            report = self._without_report()
        self.report, self.doing = report, "Trying changes"
        while select.select([self._handover], [], [], 0)[0]:
            position, descriptors, _, _ = socket.recv_fds(self._handover, POSITION.size, 1)
            if not descriptors:
                break
            self.snapshots[POSITION.unpack(position)[0]] = socket.socket(fileno=descriptors[0])

    def _read_report(self, deadline: float) -> Report | None:
        while isinstance(message := self._receive(self._main, deadline), Started):
            self.started = message
        return message if isinstance(message, Report) else None

    def _interrupt(self) -> Report:
        """As Ctrl+C would, so that the program closes its files."""
        strays, report = self._strays(), None
        self.doing = "Stopping your program"
        self._process.send_signal(signal.SIGXCPU)  # faulthandler then says where it is.
        select.select([self._tracebacks], [], [], _GRACE_SECONDS)
        self._process.send_signal(signal.SIGINT)
        with suppress(TimeoutError):
            report = self._read_report(time.monotonic() + _GRACE_SECONDS)
        self._stop(strays)
        report = report or self.report
        stack = self._traced()
        ours = [line for file, line in stack if file == self.program.file]
        position = ours[0] if ours else report.ending.position
        report.ending = Ending(position, None, True, stack, seconds=self.launch.timeout)
        return report

    def _without_report(self) -> Report:
        """The program left through os._exit, or Python died."""
        self._stop([])
        status = self._process.returncode
        self._reader.join(0.2)
        if status == _TOO_OLD:
            raise InputError(f"{self.launch.python} is older than Python 3.9. Use --python.")
        if status >= 0 and not self.started.is_real:
            raise InputError(f"{self.launch.python} did not start as Python does. Use --python.")
        self.killed_by = -status if status < 0 else None
        ending = Ending(sys.maxsize, stack=self._traced(), seconds=time.monotonic() - self._began)
        return Report(ending, [], [], [])

    def _traced(self) -> list[tuple[str, int]]:
        is_ready = select.select([self._tracebacks], [], [], 0)[0]
        text = self._tracebacks.recv(2**16).decode(errors="replace") if is_ready else ""
        return [(file, line) for file, line, _ in reversed(traced_calls(text))]

    def _strays(self) -> list[int]:
        """The descendants that left its session, which a signal to its group would miss."""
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
        return strays

    def _stop(self, strays: list[int]) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.3)
        end_with_children(self._process)
        for pid in strays:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)

    def close(self) -> None:
        if self.snapshots:  # It has reported, but may still be saving its files.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(self.seconds_left, _GRACE_SECONDS))
        if self._process.poll() is None:
            strays = self._strays()
            self._process.send_signal(signal.SIGINT)
            self._stop(strays)
        self._deadline = 0  # Threads that still wait for a replay give up, and end it.
        self._workers.shutdown(cancel_futures=True)
        with suppress(OSError):
            self._handover.send(b".")  # What the program left running on purpose may stay.
        for each in (*self.snapshots.values(), self._main, self._handover, self._tracebacks):
            each.close()
        self._reader.join(0.2)
        self._scratch.cleanup()

    # Replays

    def each(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        """As `map`, with a few replays side by side. It begins little that is not yet asked for."""
        if threading.current_thread() is not self._owner:
            yield from map(work, items)
            return
        started = (self._workers.submit(copy_context().run, work, item) for item in items)
        waiting = deque(islice(started, _WORKERS))
        while waiting:
            self._tell_progress()
            if wait([waiting[0]], 0.05).done:
                yield waiting.popleft().result()
                waiting.extend(islice(started, 1))

    @contextmanager
    def replay(self, position: int, plan: ReplayPlan) -> Iterator["Replay"]:
        """Starts from the last snapshot at or before a position."""
        ours, theirs = socket.socketpair()
        replay, process = Replay(self, ours, plan.seconds), None
        with ours:
            with theirs, suppress(OSError, ValueError):
                snapshot = self.snapshots[max(at for at in self.snapshots if at <= position)]
                if self.seconds_left > 0:
                    socket.send_fds(snapshot, [b"."], [theirs.fileno()])
            try:
                replay.send(plan)
                process = replay.receive(self.launch.timeout)  # It may first import libraries.
                yield replay
            finally:
                if process:
                    with suppress(OSError):
                        os.killpg(process, signal.SIGKILL)


class Replay:
    """The connection to a replay. Once that has ended or stalled, every answer is None."""

    def __init__(self, session: ProbeSession, connection: socket.socket, seconds: float) -> None:
        self._session, self._connection = session, connection
        self._patience = 4 * seconds + 2  # `seconds` is processor time, which waiting does not use.
        self._is_lost = False

    def send(self, message: object) -> None:
        try:
            if not self._is_lost:
                Channel(self._connection.fileno()).send(message)
        except OSError:
            self._is_lost = True

    def receive(self, patience: float | None = None) -> Any:
        message = None
        wait = min(patience or self._patience, self._session.seconds_left)
        try:
            if not self._is_lost:
                message = self._session._receive(self._connection, time.monotonic() + wait)
        except TimeoutError:
            self._session.has_stalled = True
        self._is_lost = message is None
        return message
