"""Loads and calls a learner's code, and puts whatever stops it into words."""

import inspect
import io
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from gdtui.common.errors import suggest
from gdtui.common.learner_code import LONGEST_QUOTE, ExplainedError, explain_error
from gdtui.course.exercises.grader import MEMORY_MB, OUTSIDE_FUNCTIONS, THEIR_FILE

Array = NDArray[np.float64]


@dataclass(eq=False)
class SubmissionFault(Exception):
    message: str
    diagnosis: str = "error"
    error: BaseException | None = None  # what their code raised
    advice: str = ""  # about that error, unless the exercise has better

    def __str__(self) -> str:
        return f"{self.message}\n{self.advice}".strip()


def their_line(frames: Iterable[tuple[types.FrameType, int]]) -> int | None:
    return next((line for frame, line in frames if frame.f_code.co_filename == THEIR_FILE), None)


def running_line() -> int | None:
    return their_line(traceback.walk_stack(inspect.currentframe()))


class _DiscardedOutput(io.TextIOWrapper):
    """Standard output, which remembers only the first line of theirs that printed."""

    line: int | None = None

    def write(self, text: str) -> int:
        self.line = self.line or running_line()
        return len(text)


class Submission:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: list[bytes] = []
        self._module = types.ModuleType("submission")
        self._output = _DiscardedOutput(io.BytesIO(), encoding="utf-8")
        # Freed when their code fills the memory, to leave room to say so.
        self._reserve: bytes | None = bytes(8 * 2**20)

    @property
    def printing_line(self) -> int | None:
        return self._output.line

    def load(self) -> None:
        source = self._path.read_bytes()
        self._lines = source.splitlines()
        if b"\0" in source:
            raise SubmissionFault("Python cannot read this file. Save it as plain text, in UTF-8.")
        try:
            code = compile(source, THEIR_FILE, "exec", dont_inherit=True)
        except SyntaxError as error:
            where = f"Line {error.lineno}" if error.lineno else "The file"
            message = f"{where} is not valid Python: {error.msg}."
            raise SubmissionFault(message + self._quote(error.lineno)) from None
        except (RecursionError, MemoryError):
            raise SubmissionFault("The file is too deeply nested for Python to read.") from None
        self._module.__file__ = str(self._path)
        sys.modules[self._module.__name__] = self._module
        try:
            with self._running():
                exec(code, vars(self._module))
        except SubmissionFault as fault:
            raise SubmissionFault(f"{fault}\n{OUTSIDE_FUNCTIONS}") from None

    def call(self, name: str, arguments: Mapping[str, Any]) -> Array:
        """Their result as a new array of floats, in the shape that they gave it."""
        function = self._function(name, list(arguments))
        with self._running(_located(name, function)):
            result = function(*arguments.values())
        if result is None:
            advice = "Printing a value does not return it. " if self.printing_line else ""
            raise SubmissionFault(
                f"{_located(name, function)} returns nothing. {advice}End it with return."
            )
        try:
            with self._running():
                return _numbers(result)
        except SubmissionFault:
            what = f"a value of type {type(result).__name__}"
            if isinstance(result, tuple):
                what = f"{len(result)} things"
            raise SubmissionFault(
                f"{_located(name, function)} returns {what}. "
                "Return just the answer, as a number or one array of numbers.",
                "other",
            ) from None

    def _function(self, name: str, parameters: list[str]) -> Callable[..., object]:
        wanted = f"{name}({', '.join(parameters)})"
        defined = {key: value for key, value in vars(self._module).items() if callable(value)}
        if name not in defined:
            if name in vars(self._module):
                raise SubmissionFault(f"{name} must be a function, but a variable has its name.")
            near = next((key for key in defined if suggest(name, [key])), None)
            advice = (
                f"Rename {near}." if near else "Define it with def, and do not indent that line."
            )
            if not near and (own := [key for key in defined if _is_theirs(defined[key])]):
                advice = f"It has {', '.join(own[:8])}: rename one, or add it."
            advice += " The starter file from 'gdtui exercise' shows all that the grader calls."
            raise SubmissionFault(f"The file has no function {wanted}. {advice}")
        function: Callable[..., object] = defined[name]
        if inspect.isfunction(function) and not _accepts(function, parameters):
            theirs = ", ".join(inspect.signature(function).parameters)
            raise SubmissionFault(
                f"{_located(name, function)} takes ({theirs}), but the grader calls {wanted}."
            )
        return function

    @contextmanager
    def _running(self, who: str = "Your code") -> Iterator[None]:
        """`who` is blamed when there is no line: a full memory has no room for a traceback."""
        try:
            with redirect_stdout(self._output), np.errstate(all="ignore"):
                yield
        except BaseException as error:
            if isinstance(error, MemoryError):
                self._reserve = None
            line = their_line(reversed(list(traceback.walk_tb(error.__traceback__))))
            happened, advice, diagnosis = _explain(f"Line {line}" if line else who, error)
            raise SubmissionFault(happened + self._quote(line), diagnosis, error, advice) from None

    def _quote(self, line: int | None) -> str:
        if not line or line > len(self._lines):
            return ""
        return "\n    " + self._lines[line - 1].decode(errors="replace").strip()[:LONGEST_QUOTE]


def _numbers(result: object) -> Array:
    if isinstance(result, tuple) and any(np.size(part) > 1 for part in result):
        raise TypeError
    values = np.array(result)
    if values.dtype.kind in "SUc":
        raise TypeError
    return values.astype(float)


def _accepts(function: Callable[..., object], parameters: list[str]) -> bool:
    signature = inspect.signature(function, follow_wrapped=False)
    try:
        signature.bind(*parameters)
    except TypeError:
        return False
    pairs = zip(signature.parameters, parameters, strict=False)
    return all(theirs == ours or theirs not in parameters for theirs, ours in pairs)


def _is_theirs(function: object) -> TypeGuard[types.FunctionType]:
    return inspect.isfunction(function) and function.__code__.co_filename == THEIR_FILE


def _located(name: str, function: object) -> str:
    return f"{name}, at line {function.__code__.co_firstlineno}," if _is_theirs(function) else name


def _explain(who: str, error: BaseException) -> ExplainedError:
    """Some errors mean more here than in a program of their own."""
    kind = next(each.__name__ for each in type(error).__mro__ if each.__name__[0] != "_")
    # Unlike str(error), this survives an exception whose __str__ raises.
    text = traceback.format_exception_only(error)[0].partition(": ")[2]
    usual = explain_error(who, kind, text)
    match error:
        case NotImplementedError():
            return ExplainedError(
                f"{who} is still to be written:", "Replace it with your own code."
            )
        case SystemExit():
            return ExplainedError(f"{who} ends the program:", "Return the answer instead.")
        case EOFError():
            advice = "The grader cannot answer. Use the arguments instead."
            return ExplainedError(f"{who} asks for input:", advice)
        case MemoryError():
            happened = f"{who} needs more than the {MEMORY_MB} MB of memory allowed:"
            return ExplainedError(happened, usual.advice)
        case ModuleNotFoundError():
            advice = (
                "Your code is graded in gdtui's own Python, which has numpy but not that module."
            )
            return ExplainedError(
                f"{who} imports {error.name}, which is not installed here:", advice
            )
    return usual
