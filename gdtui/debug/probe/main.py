"""Runs the learner's program as `python FILE` would, and reports what the recorder saw."""

from __future__ import annotations

import ast
import atexit
import builtins
import faulthandler
import fcntl
import os
import resource
import signal
import sys
import traceback
import types
from contextlib import suppress
from importlib.machinery import PathFinder, SourceFileLoader
from typing import Any

from .channel import Channel
from .pytorch import TorchHooks
from .recorder import Recorder, is_first_process
from .records import Crash, ProbeJob, Site
from .rewrite import rewritten
from .snapshots import Snapshots

_exit = os._exit


class Probe:
    def __init__(self, channel: Channel, job: ProbeJob) -> None:
        self.channel, self.job = channel, job
        self.folder = os.path.dirname(os.path.realpath(job.path))
        self.recorder = Recorder()
        self.snapshots = Snapshots(self.recorder, job.channels)
        self.recorder.snapshots = self.snapshots
        self.torch = TorchHooks(self.recorder)
        self.recorder.install_hooks = self.torch.install
        self._reported = False

    def compiled(self, source: str | bytes, path: str, is_main: bool = False) -> types.CodeType:
        def new_site(kind: str, node: Any) -> int:
            span = (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
            return self.recorder.new_site(Site(kind, path, span))

        self.recorder.files.add(path)
        tree = ast.parse(source, path)
        try:
            return compile(rewritten(tree, new_site, is_main), path, "exec", dont_inherit=True)
        except (SyntaxError, RecursionError):
            # Either Python refuses the program itself, or it is nested too deeply to be watched.
            return compile(source, path, "exec", dont_inherit=True)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """As a finder on sys.meta_path: the learner's own modules are watched too."""
        spec = PathFinder.find_spec(name, path) if self._may_be_theirs(name, path) else None
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return None
        probe = self

        class Loader(SourceFileLoader):
            def get_code(self, fullname: str) -> types.CodeType:
                super().get_code(fullname)  # It leaves the same __pycache__ as a plain run.
                return probe.compiled(self.get_data(self.path), self.path)

        if not self._is_theirs(spec.loader.path):
            return None
        spec.loader = Loader(name, spec.loader.path)
        return spec

    def _may_be_theirs(self, name: str, path: Any) -> bool:
        return name not in sys.builtin_module_names and (
            path is None or any(map(self._is_theirs, path))
        )

    def _is_theirs(self, path: str) -> bool:
        installed = "site-packages" in path or "dist-packages" in path
        return (
            not installed
            and not path.startswith(os.path.dirname(os.__file__) + os.sep)
            and (path.startswith(self.folder) or not any(map(path.startswith, _INSTALLED)))
        )

    def run(self) -> None:
        job, recorder = self.job, self.recorder
        vars(builtins).update(_gd=recorder, _gd_due=recorder.gates.due)
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = job.path
        if job.source is not None:
            vars(main).update(display=print)
        sys.argv = [job.path, *job.arguments]
        sys.path.insert(0, self.folder)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        atexit.register(self.report)  # The first to be registered is the last to run.
        os._exit = self._exit_now  # type: ignore[assignment]
        signal.signal(signal.SIGTERM, self._time_is_up)
        self._end_with_gdtui()
        try:
            with open(job.path, "rb") as file:
                source = file.read() if job.source is None else job.source
            exec(self.compiled(source, job.path, is_main=True), vars(main))
        except SystemExit:
            raise
        except BaseException as error:
            if not recorder.run.timed_out:
                self._crashed(error)
            sys.exit(1)
        finally:
            if recorder.replay:
                recorder.replay.finish()

    def _end_with_gdtui(self) -> None:
        """If gdtui is killed, nobody is left to stop an endless loop. Its channel closes then."""

        def closed(number: int, frame: Any) -> None:
            if is_first_process() and not self._reported:
                os.killpg(0, signal.SIGKILL)

        signal.signal(signal.SIGIO, closed)
        descriptor = self.channel.descriptor
        fcntl.fcntl(descriptor, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(descriptor, fcntl.F_SETFL, fcntl.fcntl(descriptor, fcntl.F_GETFL) | os.O_ASYNC)

    def _crashed(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        frames[:] = [each for each in frames if not each.filename.startswith(_PROBE)]
        places = [(each.filename, each.lineno) for each in frames]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno))
        theirs: list[tuple[Any, Any]] = [
            place for place in places if place[0] in self.recorder.files
        ]
        kind = next(each.__name__ for each in type(error).__mro__ if each.__name__[0] != "_")
        text = error.msg if isinstance(error, SyntaxError) else str(error)
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        self.recorder.run.crash = Crash(kind, text, *(theirs or [(None, None)])[-1], missing)
        if self.job.source is None:  # A notebook's lines are not those of its file.
            sys.stderr.write("Traceback (most recent call last):\n" + "".join(frames.format()))
        sys.stderr.write("".join(traceback.format_exception_only(type(error), error)))

    def _time_is_up(self, number: int, frame: Any) -> None:
        while frame and frame.f_code.co_filename not in self.recorder.files:
            frame = frame.f_back
        run = self.recorder.run
        run.timed_out = True
        run.stopped_at = frame and (frame.f_code.co_filename, frame.f_lineno)
        self.report()
        raise KeyboardInterrupt  # Their files are closed as Ctrl+C would close them.

    def _exit_now(self, status: int) -> None:
        if is_first_process():
            self.report()
        elif self.recorder.replay and sys._getframe(1).f_code.co_filename in self.recorder.files:
            self.recorder.replay.finish()
        _exit(status)

    def report(self) -> None:
        if is_first_process() and not self._reported:
            self._reported = True
            self.recorder.snapshots = None
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):
                    stream.flush()
            self.channel.send(self.recorder.report())


_PROBE = os.path.dirname(__file__)
_INSTALLED = [folder for folder in sys.path if folder]


def _limit_memory() -> None:
    """A program that grows for ever must not take a shared machine with it."""
    with suppress(ValueError, OSError):
        half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
        resource.setrlimit(
            resource.RLIMIT_DATA, (half, resource.getrlimit(resource.RLIMIT_DATA)[1])
        )


def main(descriptor: int) -> None:
    channel = Channel(descriptor)
    job = channel.receive()
    for each in (descriptor, *job.channels):
        os.set_inheritable(each, False)
    faulthandler.enable(all_threads=False)
    _limit_memory()
    Probe(channel, job).run()
