"""Reads a Markdown file as a lesson. A fault is noted on the lesson, and the rest is kept."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gdtui.common.errors import InputError
from gdtui.course.items import Item, read_item
from gdtui.course.lessons.blocks import FencedBlock
from gdtui.course.lessons.fields import BadKey, map_text
from gdtui.course.lessons.model import Lesson, LessonFault, Page
from gdtui.course.lessons.quoted import Claim, claims_in
from gdtui.course.lessons.source import lesson_id
from gdtui.course.lessons.splitting import LessonSource, PageSource, split_file
from gdtui.course.lessons.variation import filled, read_draws, values_of
from gdtui.lab.setup import Setup
from gdtui.settings.readers import as_switch

_PAGE_ID = re.compile(r"<!--\s*id:\s*(\S+)\s*-->")


def read_lesson(path: Path) -> Lesson:
    return assemble(path, split_file(path), {})


def assemble(path: Path, source: LessonSource, drawn: Mapping[str, str]) -> Lesson:
    """`drawn` holds a draw for items that vary, by id. Any other has its first draw."""
    assembler = _Assembler(path, source, drawn)
    pages = [assembler.page(page) for page in source.pages]
    if len(pages) > 1 and not pages[0].parts:
        opening, first, *rest = pages
        pages = [replace(first, lab_line=first.lab_line or opening.lab_line), *rest]
    uses: Counter[str] = Counter()
    for index, page in enumerate(pages):
        uses[page.id] += 1
        pages[index] = (
            page if uses[page.id] == 1 else replace(page, id=f"{page.id}~{uses[page.id]}")
        )
    faults = tuple(LessonFault(path, *fault) for fault in sorted(assembler.faults))
    title, draws = assembler.title, assembler.draws
    return Lesson(lesson_id(path), title, path, tuple(pages), faults, draws, source)


class _Assembler:
    """Goes through the pages in order, carrying the panel and the drawn values forward."""

    def __init__(self, path: Path, source: LessonSource, drawn: Mapping[str, str]) -> None:
        self.title = source.title or lesson_id(path)
        self.faults = list(source.faults)
        self.draws: dict[str, tuple[str, ...]] = {}
        self._drawn = drawn
        self._values: dict[str, float | str] = {}
        self._setup, self._is_sound = Setup(base=path.parent), True
        self._item_lines: dict[str, int] = {}

    def page(self, source: PageSource) -> Page:
        blocks = [part for part in source.parts if isinstance(part, FencedBlock)]
        for block in blocks:
            with self._faults_of(block):
                self._draw(block.values or {})
            self.faults += filter(None, [block.fault])
        labs = [block for block in blocks if block.fence == "lab"]
        for block in labs[:1]:
            self._read_lab(block)
        for block in labs[1:]:
            self.faults.append((block.line, "A page has one lab block. Start a new page with ##."))
        parts: list[str | Item] = []
        for part in source.parts:
            if isinstance(part, str):
                parts.append(self._filled(part, source.line))
            elif part.fence != "lab" and (item := self._read_item(part)):
                parts.append(item)
        title = _PAGE_ID.sub("", source.heading).strip() or self.title
        named = _PAGE_ID.search(source.heading)
        page_id = named[1] if named else re.sub(r"\W+", "-", title.casefold()).strip("-")
        panel = self._setup, labs[0].line if labs else None, self._is_sound
        return Page(page_id, title, source.line, tuple(parts), *panel, tuple(self._claims(source)))

    @contextmanager
    def _faults_of(self, block: FencedBlock) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            key = error.key if isinstance(error, BadKey) else None
            keys = [line.partition("=")[0].strip(" []\t\"'") for line in block.body]
            self.faults.append(
                (block.line + (keys.index(key) + 1 if key in keys else 0), str(error))
            )

    def _draw(self, values: Mapping[str, Any]) -> None:
        if "vary" in values and isinstance(item_id := values.get("id"), str):
            draws = self.draws[item_id.strip()] = read_draws(values["vary"])
            drawn = self._drawn.get(item_id.strip())
            self._values |= values_of(drawn if drawn in draws else draws[0])

    def _filled(self, text: str, line: int) -> str:
        try:
            return filled(text, self._values)
        except InputError as error:
            self.faults.append((line, str(error)))
            return text

    def _block_values(self, values: dict[str, Any]) -> dict[str, Any]:
        return map_text(values, partial(filled, values=self._values)) if self._values else values

    def _read_lab(self, block: FencedBlock) -> None:
        was_sound, self._is_sound = self._is_sound, False
        if block.values is not None:
            with self._faults_of(block):
                self._setup = _changed_setup(self._block_values(block.values), self._setup)
                self._is_sound = was_sound or "problem" in block.values

    def _read_item(self, block: FencedBlock) -> Item | None:
        if block.values is None:
            return None
        with self._faults_of(block):
            values = {key: value for key, value in block.values.items() if key != "vary"}
            item = read_item(block.fence, self._block_values(values), block.line, self._setup)
            if (first := self._item_lines.setdefault(item.id, item.line)) != item.line:
                raise InputError(f"The id '{item.id}' is already used on line {first}.")
            return item
        return None

    def _claims(self, source: PageSource) -> Iterator[Claim]:
        for line, text in source.quoting:
            for claim in claims_in(text, line):
                yield claim._replace(reading=self._filled(claim.reading, line))


def _changed_setup(values: Mapping[str, Any], before: Setup) -> Setup:
    """A block that names a problem starts afresh; any other changes the block before it."""
    values = dict(values)
    for name in ("intercept", "scale"):  # as the flags spell them
        if f"no-{name}" in values:
            values[name] = not as_switch(values.pop(f"no-{name}"))
    start = Setup(base=before.base) if "problem" in values else before
    try:
        return start.changed(values)
    except InputError as error:
        raise BadKey(
            next((k for k in values if _is_refused(start, k, values[k])), ""), str(error)
        ) from None


def _is_refused(setup: Setup, key: str, value: object) -> bool:
    try:
        setup.changed({key: value})
    except InputError:
        return True
    return False
