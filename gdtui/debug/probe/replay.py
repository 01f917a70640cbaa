"""Runs the rest of the program from a snapshot, with a plan's edits and under its watcher."""

from __future__ import annotations

import ast
import builtins
import gc
import importlib
import os
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any, NoReturn

from . import guards, parts
from .channel import Channel
from .follow import Follower
from .forks import share_entropy
from .hold import Holder
from .instrument import Instrumenter
from .records import Ending, Follow, Hold, Parse, ProbeJob, ReplayPlan, Text
from .survey import Surveyor
from .watcher import Watcher


def exported(node: Any) -> Any:
    """A syntax tree as plain data, since gdtui's own Python may be too old to parse it."""
    if isinstance(node, list):
        return [*map(exported, node)]
    if isinstance(node, ast.AST):
        return type(node).__name__, {name: exported(part) for name, part in vars(node).items()}
    return node if isinstance(node, (str, int, float, bytes)) else None


def _codes(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _codes(each)


class Replayer:
    """Made once in a snapshot. `run` is called in a fork of it."""

    def __init__(self, job: ProbeJob, position: int, plan: ReplayPlan, answered: int) -> None:
        self.path, self.position, self.answered = job.path, position, answered
        guards.prepare(job.scratch)
        self._import_ahead(plan)
        self.functions = [
            each
            for each in gc.get_objects()
            if type(each) is FunctionType and each.__code__.co_filename in plan.texts
        ]
        gc.freeze()  # A collection in a fork would copy every page.

    @staticmethod
    def _import_ahead(plan: ReplayPlan) -> None:
        """The libraries that the program will import, so that each replay need not."""
        words = set(
            re.findall(r"\w+", "\n".join(map("\n".join, (t.lines for t in plan.texts.values()))))
        )
        is_lazy = "optim" in words  # PyTorch's optimisers load this at their first use.
        for name in plan.report.libraries:
            if words.issuperset(name.split(".")) or (is_lazy and name == "torch._dynamo"):
                with suppress(Exception):
                    importlib.import_module(name)

    def run(self, plan: ReplayPlan, channel: Channel, files: guards.OpenFiles) -> NoReturn:
        os.setpgid(0, 0)
        channel.send(os.getpid())
        task = plan.task
        if isinstance(task, Parse):
            trees = {file: ast.parse("\n".join(text.lines)) for file, text in plan.texts.items()}
            channel.send((Ending(), {file: exported(tree) for file, tree in trees.items()}))
            os._exit(0)
        self.plan = plan
        self.watcher: Watcher
        if isinstance(task, Follow):
            self.watcher = Follower(channel, task)
        elif isinstance(task, Hold):
            self.watcher = Holder(channel, task)
        else:
            self.watcher = Surveyor(channel, plan.texts)
        try:
            guards.enter(files)
            self._stand_in()
            self._resume()
            ending = Ending(self.watcher.position)
        except BaseException as error:
            ending = parts.ended_by(error, self.watcher.position)
        self._finish(ending)

    def _finish(self, ending: Ending) -> NoReturn:
        signal.setitimer(signal.ITIMER_PROF, 0)
        ending.refusals, ending.seconds = guards.refusals, time.process_time()
        self.watcher.finish(ending)

    def _stand_in(self) -> None:
        """For the user, the clock and the loader of the learner's modules."""
        answers, plan, watcher = (
            iter(self.plan.report.answers[self.answered :]),
            self.plan,
            self.watcher,
        )
        vars(builtins).update(_gd=watcher, _gd_open=watcher.open, input=lambda *_: next(answers))
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        # Processor time, so that a busy machine changes no diagnosis.
        signal.signal(signal.SIGPROF, lambda *_: self._finish(Ending(watcher.position, None, True)))
        signal.setitimer(signal.ITIMER_PROF, plan.seconds)
        get_code, leave = SourceFileLoader.get_code, os._exit

        def edited_code(loader: Any, name: str) -> Any:
            if loader.path not in plan.texts:
                return get_code(loader, name)
            tree, instrumenter = self._parsed(loader.path)
            tree.body = [*map(instrumenter.statement, tree.body)]
            return compile(ast.fix_missing_locations(tree), loader.path, "exec", dont_inherit=True)

        def exit_now(status: int) -> NoReturn:
            if sys._getframe(1).f_code.co_filename in plan.texts:
                self._finish(Ending(watcher.position))
            leave(status)

        SourceFileLoader.get_code, os._exit = edited_code, exit_now  # type: ignore[method-assign, assignment]

    def _parsed(self, file: str) -> tuple[ast.Module, Instrumenter]:
        text = self.plan.texts[file]
        tree = ast.parse("\n".join(text.lines), file)
        return tree, Instrumenter(self.watcher, file, text.origins)

    def _resume(self) -> None:
        for file in {function.__code__.co_filename for function in self.functions} - {self.path}:
            wanted = self.watcher.wanted
            if (
                wanted is None
                or self.plan.texts[file].edited
                or any(s.file == file for s in wanted)
            ):
                tree, instrumenter = self._parsed(file)
                self._replace_functions(file, tree.body, instrumenter, parts.future_flags(tree))
        text = self.plan.texts[self.path]
        tree, instrumenter = self._parsed(self.path)
        flags = parts.future_flags(tree)
        nodes = [(abs(text.origins[parts.first_line(n) - 1]), n) for n in parts.parts(tree)]
        done = next((i for i, (at, _) in enumerate(nodes) if at >= self.position), len(nodes))
        self._replace_functions(self.path, [node for _, node in nodes[:done]], instrumenter, flags)
        for position, node in nodes[done:]:
            self.watcher.begin(position)
            share_entropy()
            code = parts.compiled([instrumenter.statement(node)], self.path, flags)
            parts.run(code)

    def _replace_functions(
        self, file: str, nodes: list[ast.stmt], instrumenter: Instrumenter, flags: int
    ) -> None:
        """Gives the functions that these statements have already made their new code."""
        text: Text = self.plan.texts[file]
        made = [each for each in self.functions if each.__code__.co_filename == file]
        starts = {function.__code__.co_firstlineno for function in made}
        new: dict[tuple[int, str], CodeType] = {}
        for node in nodes:
            first, last = parts.first_line(node), node.end_lineno or 0
            is_changed = text.edited or instrumenter.is_wanted(first, last)
            if is_changed and not starts.isdisjoint(text.origins[first - 1 : last]):
                for code in _codes(parts.compiled([instrumenter.statement(node)], file, flags)):
                    new.setdefault((text.origins[code.co_firstlineno - 1], code.co_name), code)
        for function in made:
            old = function.__code__
            code = new.get((old.co_firstlineno, old.co_name), old)
            if (code.co_freevars, code.co_varnames[: old.co_argcount]) == (
                old.co_freevars,
                old.co_varnames[: old.co_argcount],
            ):
                function.__code__ = code
