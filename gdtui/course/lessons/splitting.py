"""Splits a lesson's Markdown into pages, prose and blocks, by the parser that will show it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markdown_it.token import Token

from gdtui.common.errors import InputError, suggest
from gdtui.course.lessons.blocks import FencedBlock
from gdtui.course.lessons.source import read_text
from gdtui.text.dialect import parser

FENCES = ("lab", "question", "task", "exercise")

_OUR_FENCE = rf"(?:`{{3,}}|~{{3,}})[ \t]*(?i:{'|'.join(FENCES)})\b"
_STRAY_FENCE = re.compile(rf"[\s>]*(?:(?:[-+*]|\d+[.)])\s+)?{_OUR_FENCE}[^`]*")
# After a list, such a fence would end at once and leave its answer in the prose.
_INDENTED_ALONE = re.compile(rf"^ {{1,3}}(?={_OUR_FENCE}.*\n\S)", re.MULTILINE)
_WIDE_SPACE_HEADING = re.compile(r"^( {0,3}#{1,2})[\u00a0\u3000]", re.MULTILINE)
# A comment that meets another opening or the end of the file before it closes.
_UNCLOSED_COMMENT = re.compile(r"<!--(?=(?:(?!-->|<!--)[\s\S])*+(?:<!--|\Z))(?!.{0,999}-->)")
_ESCAPED_COMMENT = "<\x01--"
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_OUR_KEYS = re.compile(r"^\s*(ask|do|problem|alpha)\s*=", re.MULTILINE)


@dataclass
class PageSource:
    heading: str
    line: int
    parts: list[str | FencedBlock] = field(default_factory=list)
    # The numbered lines that may quote a number, which is all of them but code.
    quoting: list[tuple[int, str]] = field(default_factory=list)


@dataclass
class LessonSource:
    title: str = ""
    pages: list[PageSource] = field(default_factory=lambda: [PageSource("", 1)])
    faults: list[tuple[int, str]] = field(default_factory=list)
    # The definition of each reference link, by its label in capitals.
    links: dict[str, str] = field(default_factory=dict)

    @property
    def item_ids(self) -> tuple[str, ...]:
        """Without reading the rest of each block, which may need the engine."""
        blocks = (
            part for page in self.pages for part in page.parts if isinstance(part, FencedBlock)
        )
        named = (block.item_id for block in blocks if block.fence != "lab")
        return tuple(dict.fromkeys(filter(None, named)))

    def linked(self, markdown: str) -> str:
        """`markdown` with the definitions that it uses, on whatever page they were written."""
        if not self.links:
            return markdown
        labels = (" ".join(each.upper().split()) for each in re.findall(r"\[([^][]+)]", markdown))
        return "\n\n".join([markdown, *(self.links[each] for each in labels if each in self.links)])


def split_file(path: Path) -> LessonSource:
    try:
        return _Splitter(read_text(path)).source
    except InputError as error:
        return LessonSource(faults=[(0, str(error))])


class _Splitter:
    def __init__(self, text: str) -> None:
        self.source = LessonSource()
        text = _INDENTED_ALONE.sub("", _WIDE_SPACE_HEADING.sub(r"\1 ", text))
        text = _UNCLOSED_COMMENT.sub(_ESCAPED_COMMENT, text)
        self._lines = text.replace(_ESCAPED_COMMENT, "<!--").split("\n")
        # The first line that no page holds yet, and whether anything since then would show.
        self._next, self._has_prose = 0, False
        self._code: set[int] = set()
        tokens: list[Token] = []
        environment: dict[str, Any] = {}
        markdown = parser()
        markdown.block.parse(text, markdown, environment, tokens)
        for label, link in environment.get("references", {}).items():
            self.source.links[label] = f"[{label}]: <{link['href']}>"
        self._item_end = self._dedented_to = 0
        for index, token in enumerate(tokens):
            if token.map and token.map[0] >= self._next:
                self._take(token, tokens[index + 1 : index + 2], *token.map)
        self._end_prose(len(self._lines), len(self._lines))

    def _take(self, token: Token, following: list[Token], first: int, stop: int) -> None:
        if token.type == "list_item_open" and stop > self._item_end:
            self._item_end = stop
        if token.type == "heading_open" and token.markup in ("#", "##") and not token.level:
            self._heading(token.markup, following[0].content, first)
        elif token.type == "fence":
            self._fence(token, first, stop)
        elif token.type in ("inline", "code_block"):
            self._text(token, first, stop)
        elif not token.nesting:
            self._has_prose = True

    def _end_prose(self, stop: int, resume: int) -> None:
        page = self.source.pages[-1]
        if self._has_prose:
            page.parts.append("\n".join(self._lines[self._next : stop]))
        rows = (row for row in range(self._next, resume) if row not in self._code)
        page.quoting += [(row + 1, self._lines[row]) for row in rows if "<!--=" in self._lines[row]]
        self._next, self._has_prose = resume, False

    def _heading(self, marks: str, title: str, row: int) -> None:
        if not title:
            return
        title = self._closed_comments(title, row)
        self._end_prose(row, row + 1)
        if marks == "#" and not self.source.title:
            self.source.title = title
        else:
            self.source.pages.append(PageSource(title, row + 1))

    def _closed_comments(self, text: str, first: int) -> str:
        """Reports a comment that is left open in `text`, and returns the text as it was typed."""
        blanked = _CODE_SPAN.sub(lambda code: "\n" * code[0].count("\n"), text)
        blanked = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), blanked)
        if opening := re.search(rf"(?<!\\)(<!--|{_ESCAPED_COMMENT})", blanked):
            row = first + blanked.count("\n", 0, opening.start())
            self.source.faults.append((row + 1, "This comment is never closed. End it with -->."))
            # Shown as text, it cannot hide what comes before the end of a later comment.
            self._lines[row] = _UNCLOSED_COMMENT.sub(r"\\<!--", self._lines[row])
        return text.replace(_ESCAPED_COMMENT, "<!--")

    def _text(self, token: Token, first: int, stop: int) -> None:
        if token.type == "code_block":
            self._code.update(range(first, stop))
        elif "--" in token.content:
            self._closed_comments(token.content, first)
        stray = next(
            (r for r in range(first, stop) if _STRAY_FENCE.fullmatch(self._lines[r])), None
        )
        self._has_prose |= stray != first and bool(_COMMENT.sub("", token.content).strip())
        if stray is not None:
            message = "This block is indented too far to be read. Move it to the left margin."
            self.source.faults.append((stray + 1, message))
            rest = range(stray + 1, len(self._lines))
            last = next((row for row in rest if re.search("```|~~~", self._lines[row])), stop - 1)
            self._end_prose(stray, last + 1)

    def _fence(self, token: Token, first: int, stop: int) -> None:
        name = re.split(r"\W", token.info.strip().lower())[0]
        content = token.content.replace(_ESCAPED_COMMENT, "<!--")
        body = content.removesuffix("\n").split("\n") if content else []
        is_closed = stop - first == len(body) + 2
        meant = suggest(name, FENCES) if name not in FENCES and _OUR_KEYS.search(content) else ""
        swallows = not is_closed and re.search(rf"^(## |{_OUR_FENCE})", content, re.MULTILINE)
        if name not in FENCES and not meant and not swallows:
            self._has_prose = True
            self._code.update(range(first, stop))
            return
        self._end_prose(first, stop)
        self._dedent_rest_of_item(first, stop)
        block = FencedBlock(name, first + 1, body)
        if not is_closed:
            block.fault = (
                first + 1,
                f"This {name or 'code'} block is never closed. End it with ```.",
            )
        elif meant:  # A misnamed question would show its answer.
            block.fault = first + 1, f"This block would show as code.{meant}"
        if name in FENCES:
            self.source.pages[-1].parts.append(block)
        elif block.fault:
            self.source.faults.append(block.fault)

    def _dedent_rest_of_item(self, first: int, stop: int) -> None:
        """What follows a block in a list item is shown apart from the list, and not as code."""
        indent = len(re.split("[`~]", self._lines[first])[0])
        for row in range(max(stop, self._dedented_to), self._item_end):
            self._lines[row] = re.sub(rf"^[ \t]{{0,{indent}}}", "", self._lines[row])
        self._dedented_to = self._item_end
