"""What a course is made of."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from gdtui.course.source import Outline
from gdtui.lab.setup import Setup


@dataclass(frozen=True)
class Choice:
    text: str
    why: str
    right: bool = False


@dataclass(frozen=True)
class Slip:
    """A wrong number that the author saw coming."""

    value: float
    why: str


@dataclass(frozen=True)
class Question:
    """Answered by choosing, or by a number when there are no choices."""

    kind: ClassVar[str] = "question"
    id: str
    line: int
    prompt: str
    predict: bool = False
    choices: tuple[Choice, ...] = ()
    answer: float | None = None
    within: float | None = None
    reading: str | None = None
    why: str = ""
    slips: tuple[Slip, ...] = ()
    otherwise: str = ""
    hints: tuple[str, ...] = ()


@dataclass(frozen=True)
class Condition:
    reading: str
    comparison: str
    value: str


@dataclass(frozen=True)
class Task:
    kind: ClassVar[str] = "task"
    id: str
    line: int
    prompt: str
    goal: tuple[Condition, ...]
    free: tuple[str, ...]
    solution: dict[str, object]
    why: str = ""
    hints: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exercise:
    kind: ClassVar[str] = "exercise"
    id: str
    line: int
    prompt: str
    name: str


Item = Question | Task | Exercise


@dataclass(frozen=True)
class Claim:
    """A number that the text quotes, and the reading that should give it."""

    line: int
    quoted: str
    reading: str


@dataclass(frozen=True)
class Page:
    id: str
    title: str
    line: int
    parts: tuple[str | Item, ...]
    setup: Setup
    # The line of the page's own lab block; None when it carries on with the one before.
    lab_line: int | None
    # False if the setup rests on a lab block that could not be read.
    is_sound: bool
    claims: tuple[Claim, ...]

    @property
    def items(self) -> tuple[Item, ...]:
        return tuple(part for part in self.parts if not isinstance(part, str))


@dataclass(frozen=True)
class Lesson:
    id: str
    title: str
    path: Path
    pages: tuple[Page, ...]

    @property
    def items(self) -> tuple[Item, ...]:
        return tuple(item for page in self.pages for item in page.items)

    @property
    def outline(self) -> Outline:
        return Outline(self.id, self.title, tuple(item.id for item in self.items))


@dataclass(frozen=True)
class Fault:
    path: Path
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"
