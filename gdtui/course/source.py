"""A lesson's file as headings, fenced blocks and prose, before any block is read."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import webencodings

from gdtui.course.grading.catalogue import EXERCISES
from gdtui.errors import InputError
from gdtui.files import read_start

MAX_BYTES = 1_000_000
BLOCKS = ("lab", "question", "task", "exercise")

FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})\s*(\w*)")
_HEADING = re.compile(r" {0,3}(#{1,2})[ \t\u00a0\u3000]+(\S.*)")
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(?:.+\n)*?---\n")
_PLAIN_ID = re.compile(r'(?:id|name) = "([\w-]+)"')


class Outline(NamedTuple):
    id: str
    title: str
    item_ids: tuple[str, ...]


def lesson_id(path: Path) -> str:
    """The file's name less its number, so that reordering lessons keeps their progress."""
    return re.sub(r"^\d+[-_. ]+(?=.)", "", path.stem)


def skim(path: Path) -> Outline:
    """Several times quicker than reading a lesson, for one whose blocks open with a plain id."""
    titles, ids = [], []
    for _, kind, lines in chunks(read_lines(path)):
        if kind == "#":
            titles.append(lines[0])
        elif kind in BLOCKS and (named := _PLAIN_ID.match(lines[1])):
            ids.append(EXERCISES[named[1]].item if kind == "exercise" else named[1])
    return Outline(lesson_id(path), titles[0], tuple(ids))


def read_lines(path: Path) -> list[str]:
    raw = read_start(path, MAX_BYTES + 1)
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path} is past the limit of 1 MB for a lesson. Split it.")
    text, _ = webencodings.decode(raw, "utf-8", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not a text file. A lesson is Markdown.")
    # A guess at a code page would garble a lesson without a word, so the author is asked.
    if "\ufffd" in text:
        line = text.partition("\ufffd")[0].count("\n") + 1
        raise InputError(f"{path}:{line}: This is not UTF-8. Save the file again as UTF-8.")
    if not text.strip():
        raise InputError(f"{path} is empty. 'gdtui new FILE' writes a lesson to start from.")
    text = re.sub(r"\r\n?", "\n", text)
    return _FRONT_MATTER.sub(lambda matter: "\n" * matter[0].count("\n"), text).split("\n")


def chunks(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """(line number, kind, lines) for each heading, fenced block and line of prose."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if fence := FENCE.match(line):
            block = [line]
            for _, inside in numbered:
                block.append(inside)
                if closes(fence[1], inside):
                    break
            kind = fence[2].lower()
            yield number, kind if kind in BLOCKS else "code", block
        elif line.lstrip().startswith("<!--") and "-->" not in line:
            # A page or a block that is commented out stays out.
            for _, inside in numbered:
                if "-->" in inside:
                    break
        elif heading := _HEADING.match(line):
            yield number, heading[1], [re.sub(r"\s#+$", "", heading[2].rstrip())]
        else:
            yield number, "prose", [line]


def closes(fence: str, line: str) -> bool:
    marks = line.strip()
    return marks.startswith(fence) and not marks.strip(fence[0])
