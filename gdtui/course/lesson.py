"""Reads a Markdown file as a lesson."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gdtui.course.blocks import ITEM_READERS, read_lab
from gdtui.course.model import Claim, Fault, Item, Lesson, Page
from gdtui.course.source import BLOCKS, FENCE, chunks, closes, lesson_id, read_lines
from gdtui.course.toml_text import explained, read_toml
from gdtui.errors import InputError, suggest
from gdtui.lab.setup import Setup

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PAGE_ID = re.compile(r"<!--\s*id:\s*(\S+)\s*-->")
_CLAIM = re.compile(r"<!--=([^<>]*)-->")
_NUMBER_BEFORE = re.compile(r"([-−]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-−+]?\d+)?)[*`$%°]*$")


@dataclass
class _Draft:
    title: str
    line: int
    setup: Setup
    is_sound: bool = True
    lab_line: int | None = None
    parts: list[str | Item] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    def end_prose(self) -> None:
        text = "\n".join(self.prose)
        if _COMMENT.sub("", text).strip():
            self.parts.append(text)
        self.prose = []


def read_lesson(path: Path) -> Lesson:
    lesson, faults = parse_lesson(path)
    if faults:
        more = f" ({len(faults) - 1} more: run gdtui check.)" if faults[1:] else ""
        raise InputError(f"{faults[0]}{more}")
    return lesson


def parse_lesson(path: Path) -> tuple[Lesson, list[Fault]]:
    """As much of the lesson as can be read, and what is wrong with the rest."""
    title = ""
    faults: list[Fault] = []
    drafts = [_Draft("", 1, Setup(base=path.parent))]
    for line, kind, lines in chunks(read_lines(path)):
        draft = drafts[-1]
        if kind == "#" and not title:
            title = lines[0]
        elif kind in ("#", "##"):
            drafts.append(_Draft(lines[0], line, draft.setup, draft.is_sound))
        elif kind in BLOCKS:
            if fault := _add_block(draft, kind, line, lines):
                faults.append(Fault(path, *fault))
                draft.is_sound &= kind != "lab"
        elif kind == "code" and (meant := _block_meant(lines)):
            faults.append(Fault(path, line, f"This block would show as code.{meant}"))
        else:
            draft.prose += lines
        if kind != "code":
            draft.claims += _claims(line, lines)
    title = title or lesson_id(path)
    lesson = Lesson(lesson_id(path), title, path, _pages(drafts, title))
    seen: dict[str, int] = {}
    for item in lesson.items:
        if (first := seen.setdefault(item.id, item.line)) != item.line:
            message = f"The id '{item.id}' is already used on line {first}."
            faults.append(Fault(path, item.line, message))
    return lesson, faults


def _block_meant(lines: list[str]) -> str:
    """A misnamed question would show its answer."""
    fence = FENCE.match(lines[0])
    is_ours = fence and any(re.match(r"\s*(ask|do|problem|alpha)\s*=", line) for line in lines)
    return suggest(fence[2], BLOCKS) if fence and is_ours else ""


def _add_block(draft: _Draft, kind: str, line: int, lines: list[str]) -> tuple[int, str] | None:
    """Adds the block to the page, or returns the line at fault and why."""
    if len(lines) < 2 or not closes(lines[0].strip()[:3], lines[-1]):
        return line, f"This {kind} block is never closed. End it with ```."
    body = lines[1:-1]
    try:
        values = read_toml(body)
        if kind != "lab":
            draft.end_prose()
            draft.parts.append(ITEM_READERS[kind](values, line, draft.setup))
        elif draft.lab_line:
            return line, "A page has one lab block. Start a new page with ##."
        else:
            draft.setup, draft.lab_line = read_lab(values, draft.setup), line
            draft.is_sound |= "problem" in values
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        offset, advice = explained(error, body)
        return line + offset, advice
    except InputError as error:
        return line + _line_named(str(error), body), str(error)
    return None


def _line_named(message: str, body: list[str]) -> int:
    """The line, counted from the fence, of the first key that `message` names."""
    for name in re.findall(r"^\w+(?=[:.])|(?<=')[\w-]+(?=')", message):
        for offset, line in enumerate(body, 1):
            if line.partition("=")[0].strip(" []") == name:
                return offset
    return 0


def _claims(first: int, lines: list[str]) -> Iterator[Claim]:
    for line, text in enumerate(lines, first):
        for mark in _CLAIM.finditer(text):
            number = _NUMBER_BEFORE.search(text[max(0, mark.start() - 40) : mark.start()])
            yield Claim(line, number[1] if number else "", mark[1].strip())


def _pages(drafts: list[_Draft], lesson_title: str) -> tuple[Page, ...]:
    for draft in drafts:
        draft.end_prose()
    if len(drafts) > 1 and not drafts[0].parts:
        opening, *drafts = drafts
        drafts[0].lab_line = drafts[0].lab_line or opening.lab_line
    pages = []
    uses: Counter[str] = Counter()
    for draft in drafts:
        title = _PAGE_ID.sub("", draft.title).strip() or lesson_title
        named = _PAGE_ID.search(draft.title)
        slug = named[1] if named else re.sub(r"\W+", "-", title.casefold()).strip("-")
        uses[slug] += 1
        page_id = slug if uses[slug] == 1 else f"{slug}~{uses[slug]}"
        parts, claims = tuple(draft.parts), tuple(draft.claims)
        panel = draft.setup, draft.lab_line, draft.is_sound
        pages.append(Page(page_id, title, draft.line, parts, *panel, claims))
    return tuple(pages)
