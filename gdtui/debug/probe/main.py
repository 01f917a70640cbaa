"""Runs the learner's program as `python FILE` would, and leaves snapshots along the way."""

from __future__ import annotations

import ast
import atexit
import builtins
import faulthandler
import linecache
import os
import resource
import signal
import sys
import time
import warnings
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from . import notebook, originals, parts
from .channel import Channel
from .forks import is_first_process
from .records import Ending, ProbeJob, Report, Started
from .snapshots import Snapshots, end_with_gdtui

_PROBE = os.path.dirname(__file__)
_INSTALLED = tuple(os.path.join(folder, "") for folder in sys.path if folder)


class RealRun:
    def __init__(self, channel: Channel, job: ProbeJob, preloaded: set[str]) -> None:
        self.channel, self.job, self.preloaded = channel, job, preloaded
        self.folder = os.path.dirname(os.path.realpath(job.path))
        self.answers: list[str] = []
        self.snapshots = Snapshots(job, self.answers)
        self.ending = Ending()
        self._began = time.monotonic()

    def run(self) -> None:
        main = self._as_main()
        atexit.register(self._report)  # The first to be registered is the last to run.
        try:
            tree = self._parsed(main)
            flags = parts.future_flags(tree)
            self.snapshots.take(0)
            for node in parts.parts(tree):
                self.ending.position = parts.first_line(node)
                self.snapshots.before(node)
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # They were given for the whole file.
                    code = parts.compiled([node], self.job.path, flags)
                parts.run(code)
        except BaseException as error:
            self.ending = parts.ended_by(error, self.ending.position)
            if isinstance(error, SystemExit):
                raise
            if not isinstance(error, KeyboardInterrupt):  # That is how gdtui stops it.
                _show(error)
            sys.exit(1)

    def _as_main(self) -> ModuleType:
        job = self.job
        main = sys.modules["__main__"] = ModuleType("__main__")
        vars(main).update(__builtins__=builtins, __annotations__={})
        if job.cells is None:
            loader = SourceFileLoader("__main__", job.path)
            vars(main).update(__file__=job.path, __cached__=None, __loader__=loader)
        sys.argv = job.arguments
        sys.path.insert(0, self.folder)
        # Plain Python would not have loaded the probe's imports, and would find the learner's.
        for name in set(sys.modules) - self.preloaded - set(sys.builtin_module_names):
            if os.path.isfile(os.path.join(self.folder, f"{name}.py")):
                del sys.modules[name]
        ask = builtins.input

        def input(prompt: object = "", /) -> str:
            self.answers.append(ask(prompt))
            return self.answers[-1]

        builtins.input = input
        return main

    def _parsed(self, main: ModuleType) -> ast.Module:
        path = self.job.path
        if self.job.cells is not None:
            lines, started = notebook.as_python(self.job.cells, main)
            self.channel.send(started)
            linecache.cache[path] = (0, None, [f"{line}\n" for line in lines], path)
            return ast.parse("\n".join(lines), path)
        self.channel.send(Started(None, [], True))
        with open(path, "rb") as file:
            tree = ast.parse(file.read(), path)
        compile(tree, path, "exec", dont_inherit=True)  # Some errors show only in the whole.
        main.__doc__ = ast.get_docstring(tree, clean=sys.version_info >= (3, 13))
        return tree

    def _is_theirs(self, path: str) -> bool:
        if "site-packages" in path or "dist-packages" in path or path.startswith(_PROBE):
            return False
        is_near = path.startswith(self.folder) and not path.startswith(os.path.dirname(os.__file__))
        return is_near or not path.startswith(_INSTALLED)

    def _report(self) -> None:
        if not is_first_process():
            return
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        files: dict[str, Any] = {
            name: getattr(module, "__dict__", {}).get("__file__")
            for name, module in list(sys.modules.items())
        }
        own = {
            name: path
            for name, path in files.items()
            if isinstance(path, str) and path.endswith(".py") and self._is_theirs(path)
        }
        modules = [path for path in own.values() if path != self.job.path and os.path.isfile(path)]
        libraries = [name for name in files if name not in own and files[name]]
        self.ending.seconds = time.monotonic() - self._began
        self.channel.send(Report(self.ending, modules, libraries, self.answers))


def _show(error: BaseException) -> None:
    """As Python would, without the probe's own frames."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((_PROBE, ast.__file__)):
        frames = frames.tb_next
    is_notebook = "__file__" not in vars(sys.modules["__main__"])
    frames = None if is_notebook else frames  # Its lines are not those of its file.
    hook = sys.__excepthook__ if is_notebook else sys.excepthook
    hook(type(error), error.with_traceback(frames), frames)


def _limit_memory() -> None:
    """A program that grows for ever must not take a shared machine with it."""
    with suppress(ValueError, OSError):
        half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
        resource.setrlimit(
            resource.RLIMIT_DATA, (half, resource.getrlimit(resource.RLIMIT_DATA)[1])
        )


def main(descriptor: int, preloaded: set[str]) -> None:
    channel = Channel(descriptor)
    job = channel.receive()
    for each in (descriptor, job.snapshots, job.tracebacks):
        os.set_inheritable(each, False)
    end_with_gdtui(job)
    faulthandler.enable(job.tracebacks, all_threads=False)
    faulthandler.register(signal.SIGXCPU, job.tracebacks, all_threads=False)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _limit_memory()
    originals.keep(os.path.realpath(job.scratch))
    RealRun(channel, job, preloaded).run()
