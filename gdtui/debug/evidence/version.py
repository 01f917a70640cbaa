"""The learner's program, or an edited copy of it, and what a survey of it shows."""

import ast
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gdtui.debug.evidence.source import FUNCTIONS, LOOPS, Edits, Source, applied, span
from gdtui.debug.probe import parts
from gdtui.debug.probe.records import (
    Edit,
    Ending,
    Follow,
    Hold,
    Parse,
    ReplayPlan,
    Site,
    Survey,
    Surveyed,
    Text,
)
from gdtui.debug.session import ProbeSession, Replay

_SLOWDOWN = 3  # A replay may take this many times as long as the real run,
_LEAST_SECONDS = 3.0  # and this long in any case,
_SHARE_OF_TIME_LEFT = 1 / 6  # but never so long that no others could follow.
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.ClassDef, *FUNCTIONS)


@dataclass
class Version:
    session: ProbeSession
    texts: dict[str, Text]
    earliest: int = sys.maxsize  # Replays start no later than here, so that its edits take effect.
    may_run_longer: bool = False  # than the real run, as a loop that stopped too soon will

    @classmethod
    def of(cls, session: ProbeSession) -> "Version":
        program = session.program
        lines = {file: program.lines(file) for file in (program.file, *session.report.modules)}
        lines[program.file] = session.started.python or lines[program.file]
        texts = {file: Text((*each,), (*range(1, len(each) + 1),)) for file, each in lines.items()}
        return cls(session, texts)

    @property
    def seconds(self) -> float:
        """The processor time that one replay may take."""
        ending = self.session.report.ending
        wanted = _LEAST_SECONDS + (0 if ending.timed_out else _SLOWDOWN * ending.seconds)
        wanted = self.session.launch.timeout if self.may_run_longer else wanted
        return max(min(wanted, _SHARE_OF_TIME_LEFT * self.session.seconds_left), 0.01)

    def replay(
        self, task: Parse | Survey | Follow | Hold, position: int, seconds: float | None = None
    ) -> AbstractContextManager[Replay]:
        plan = ReplayPlan(
            task, self.texts, min(seconds or self.seconds, self.seconds), self.session.report
        )
        return self.session.replay(min(position, self.earliest), plan)

    def ask(
        self, task: Parse | Survey | Follow, position: int, seconds: float | None = None
    ) -> tuple[Ending, Any]:
        with self.replay(task, position, seconds) as replay:
            return replay.receive() or (Ending(position, timed_out=True), None)

    @cached_property
    def source(self) -> Source:
        return Source(self.texts, self.ask(Parse(), self._first_position)[1] or {})

    @property
    def _first_position(self) -> int:
        """Where a snapshot has loaded the libraries but has done little else."""
        return min((at for at in self.session.snapshots if at), default=0)

    def statement_at(self, line: int) -> int:
        """The position of the top-level statement that holds a line of the main file."""
        main = self.source.trees[self.session.program.file]
        return max((at for at in map(parts.first_line, parts.parts(main)) if at <= line), default=1)

    def node(self, site: Site) -> Any:
        return self.source.nodes.get((site.file, self.survey.spans[site]))

    # The survey

    @property
    def survey(self) -> Surveyed:
        return self._surveyed[0]

    @property
    def failures(self) -> list[Ending]:
        """Where the survey failed though the real run did not, or still fails after an edit."""
        return self._surveyed[1]

    @cached_property
    def _surveyed(self) -> tuple[Surveyed, list[Ending]]:
        whole, failures, real = Surveyed(), [], self.session.report.ending
        position: int | None = real.position if real.timed_out else self._survey_start()
        is_edited = self.earliest < sys.maxsize
        while position is not None:
            ending, found = self.ask(Survey(), position)
            if found:
                whole.executions += found.executions
                whole.spans |= found.spans
                whole.ran, whole.summaries = (
                    found.ran | whole.ran,
                    found.summaries | whole.summaries,
                )
            has_given_up = ending.refusals and ending.failure != real.failure
            if not (ending.crash or ending.timed_out or has_given_up):
                break
            if (ending.crash, ending.timed_out) == (
                real.crash,
                real.timed_out,
            ) and not has_given_up:
                failures += [ending] if is_edited and ending.crash else []
                break
            failures.append(ending)
            passed = max(ending.position, position)
            position = min(
                (e for e in self.session.snapshots if passed < e <= self.earliest), default=None
            )
        return whole, failures

    def _survey_start(self) -> int:
        trees = dict(self.source.trees)
        main = trees.pop(self.session.program.file, ast.Module([], []))
        if any(isinstance(node, LOOPS) for tree in trees.values() for node in tree.body):
            return 0  # A module may train as it is imported.
        working = (node for node in parts.parts(main) if not _only_defines(node))
        return next((node.lineno for node in working), 0)

    # Edits

    def edited(self, edits: Edits, not_before: int = 0) -> "Version":
        """An edit inside a function need not take effect `not_before` a position."""
        texts = dict(self.texts)
        for file in {edit.file for edit in edits}:
            texts[file] = applied(texts[file], [edit for edit in edits if edit.file == file])
        needed = (self._first_use(edit, not_before) for edit in edits)
        return Version(self.session, texts, min([self.earliest, *needed]))

    def _first_use(self, edit: Edit, not_before: int) -> int:
        holders = list(self._holders(self.source.trees[edit.file], edit))
        function = next((node for node in holders if isinstance(node, FUNCTIONS)), None)
        if function and edit.first >= function.body[0].lineno:
            return max(self._first_calls.get(function, not_before), not_before)
        if edit.file != self.session.program.file:
            return 0
        line = self.statement_at(min(edit.first, edit.last + 1))
        return abs(self.texts[edit.file].origins[line - 1]) - (edit.last < edit.first == line)

    def _holders(self, node: ast.AST, edit: Edit) -> Iterator[ast.AST]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt) and child.lineno <= edit.last <= span(child)[2]:
                yield child
                yield from self._holders(child, edit)

    @cached_property
    def _first_calls(self) -> dict[ast.AST, int]:
        """The position at which each function first ran."""
        found: dict[ast.AST, int] = {}
        for site, (_, position) in self.survey.ran.items():
            for around in self.source.ancestors(self.node(site)) if site.role != "part" else ():
                found[around] = min(found.get(around, position), position)
        return found


def _only_defines(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, _DEFINITIONS)
