"""Finds courses, and lessons within them."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gdtui.common.errors import InputError, suggest
from gdtui.common.files import LESSONS
from gdtui.course.lessons.manifest import Manifest, read_manifest
from gdtui.course.lessons.source import Outline, lesson_id, read_text, skim
from gdtui.course.progress import Progress

if TYPE_CHECKING:
    from gdtui.course.lessons.model import Lesson

SHIPPED = "gdtui"
DEMOS = LESSONS / "demos"
# The lessons that stand alone as a 40-minute class.
SHORT_CLASS = ("slope", "learning-rate", "fit-a-line", "least-squares", "newton")
_SUFFIXES = (".md", ".markdown")
_OTHER_COMMANDS = {".py": "grade", ".csv": "lab", ".tsv": "lab", ".json": "report"}


@dataclass
class Course:
    """Reads each lesson when it is first wanted, so that the app starts on one file."""

    # What progress is kept by: the id in course.toml, or else the folder's path.
    key: str
    title: str
    paths: list[Path]
    # The id of a file that is opened alone. Its progress is a part of its folder's.
    alone: str | None = None
    folder: Path | None = None
    manifest: Manifest = field(default_factory=Manifest)
    _read: dict[int, "Lesson"] = field(default_factory=dict)

    @property
    def is_shipped(self) -> bool:
        return self.folder == LESSONS.resolve() and not self.alone

    @property
    def path_key(self) -> str:
        """What progress was kept by before the course had an id."""
        return self.key if self.is_shipped or not self.folder else str(self.folder)

    @cached_property
    def ids(self) -> list[str]:
        """A file whose id is taken goes by its whole name, and reports that as a fault."""
        ids: dict[str, None] = {}
        for path in self.paths:
            ids[path.name if lesson_id(path) in ids else lesson_id(path)] = None
        return list(ids)

    @property
    def parts(self) -> dict[int, str]:
        """The title of each part, by the index of its first lesson."""
        parts = () if self.alone else self.manifest.parts
        return {self.ids.index(first): title for first, title in parts if first in self.ids}

    @property
    def lessons(self) -> list["Lesson"]:
        return [self.lesson(index) for index in range(len(self.paths))]

    @cached_property
    def outlines(self) -> list[Outline]:
        if self.is_shipped:
            return [skim(path) for path in self.paths]
        from gdtui.course.lessons.splitting import split_file

        outlines = []
        for name, path in zip(self.ids, self.paths, strict=True):
            source = split_file(path)
            outlines.append(Outline(name, source.title or lesson_id(path), source.item_ids))
        return outlines

    def progress(self, profile: str | None) -> Progress:
        return Progress(self.key, profile, self.alone, former_key=self.path_key)

    def lesson(self, index: int) -> "Lesson":
        """It never raises: what could not be read is in the lesson's faults."""
        from gdtui.course.lessons.lesson import read_lesson
        from gdtui.course.lessons.model import LessonFault

        if index not in self._read:
            lesson = read_lesson(self.paths[index])
            if lesson.id != self.ids[index]:
                other = self.paths[self.ids.index(lesson.id)].name
                fault = LessonFault(
                    lesson.path, 1, f"The id '{lesson.id}' is already that of {other}."
                )
                lesson = replace(lesson, id=self.ids[index], faults=(fault, *lesson.faults))
            self._read[index] = lesson
        return self._read[index]

    def forget(self, index: int) -> None:
        """So that the lesson is read from its file again."""
        self._read.pop(index, None)
        vars(self).pop("outlines", None)

    def find(self, name: str) -> int:
        """The index of the lesson with this id or number."""
        folded = [known.casefold() for known in self.ids]
        if name.casefold() in folded:
            return folded.index(name.casefold())
        if name.isdecimal() and 1 <= int(name[:9]) <= len(self.paths):
            return int(name[:9]) - 1
        if name.isdecimal():
            raise InputError(f"There is no lesson {name}: they run from 1 to {len(self.paths)}.")
        advice = suggest(name, self.ids) or " 'gdtui list' shows the lessons."
        raise InputError(f"There is no lesson, file or folder '{name}'.{advice}")


def lesson_files(path: Path) -> list[Path]:
    """A folder's lessons in natural order (2 before 10), or the one file."""
    if not path.is_dir():
        if command := _OTHER_COMMANDS.get(path.suffix.lower()):
            raise InputError(f"{path} is not a Markdown lesson. Give it to 'gdtui {command}'.")
        return [path]
    try:
        files = [file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    files = [file for file in files if file.is_file() and not file.name.startswith((".", "~$"))]
    lessons = [file for file in files if file.stem.lower() != "readme"] or files
    if not lessons:
        raise InputError(f"{path} has no .md files. 'gdtui new FILE' writes a lesson.")
    return sorted(lessons, key=lambda file: _natural(file.stem))


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())


def open_course(path: Path | None = None) -> Course:
    if path is None or path.resolve() == LESSONS.resolve():
        path = LESSONS
    paths, whole = lesson_files(path), path.resolve()
    folder, alone = (whole, None) if path.is_dir() else (path.parent.resolve(), lesson_id(path))
    manifest = read_manifest(folder)
    title = whole.stem if alone else manifest.title or whole.stem
    return Course(manifest.id or str(folder), title, paths, alone, folder, manifest)


def locate(target: str, folder: Path | None = None) -> tuple[Course, int | None, int | None]:
    """The course, lesson and page that `target` names; None for what it leaves open."""
    name, page = target, None
    if not _exists(target) and (paged := re.fullmatch(r"(.+):([\w~-]+)", target)):
        name, page = paged[1], paged[2]
    course = open_course(folder)
    # A stray file called `newton` must not hide the lesson.
    if name not in course.ids and not name.isdecimal() and _exists(name):
        course = open_course(Path(name))
        if course.alone:
            read_text(course.paths[0])  # With no other lesson to open, no text is bad input.
        index = None if Path(name).is_dir() and page is None else 0
    else:
        index = course.find(name)
    if index is None or page is None:
        return course, index, None
    return course, index, _find_page([each.id for each in course.lesson(index).pages], page)


def _find_page(ids: list[str], name: str) -> int:
    if name.isdecimal() and 1 <= int(name[:9]) <= len(ids):
        return int(name[:9]) - 1
    if name in ids:
        return ids.index(name)
    advice = "" if name.isdecimal() else suggest(name, ids)
    raise InputError(
        f"There is no page {name}: that lesson's pages run from 1 to {len(ids)}.{advice}"
    )


def _exists(name: str) -> bool:
    from os.path import exists  # Unlike Path.exists, it never raises.

    return exists(name)  # noqa: PTH110
