"""What a lesson is made of."""

from dataclasses import dataclass, field
from pathlib import Path

from gdtui.course.items import Item
from gdtui.course.lessons.quoted import Claim
from gdtui.course.lessons.source import Outline
from gdtui.course.lessons.splitting import LessonSource
from gdtui.lab.setup import Setup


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


@dataclass(frozen=True, order=True)
class LessonFault:
    path: Path
    line: int  # 0 if the message itself says where the fault is
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else self.message

    @property
    def briefly(self) -> str:
        """With the file's name for its path."""
        return str(self).replace(str(self.path), self.path.name)


@dataclass(frozen=True, eq=False)
class Lesson:
    """As much of a file as could be read. It always has a page."""

    id: str
    title: str
    path: Path
    pages: tuple[Page, ...]
    faults: tuple[LessonFault, ...]
    # For each item that varies, its draws. The pages use the first, except in a DrawnLesson.
    draws: dict[str, tuple[str, ...]]
    source: LessonSource = field(repr=False)

    @property
    def items(self) -> tuple[Item, ...]:
        return tuple(item for page in self.pages for item in page.items)

    @property
    def outline(self) -> Outline:
        return Outline(self.id, self.title, self.source.item_ids)
