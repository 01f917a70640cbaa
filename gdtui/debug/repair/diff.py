"""A fix as a unified diff. Nothing here writes to the learner's files."""

import difflib
import io
import os
import re
import tokenize
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from gdtui.debug.probe.records import Edit
from gdtui.debug.program import LearnerProgram

_Row = TypeVar("_Row")
_NO_NEWLINE = "\n\\ No newline at end of file\n"
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f]')


@dataclass(frozen=True)
class DiffPart:
    """The changes to one file, or to one cell of a notebook."""

    header: str
    hunks: str
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Diff:
    parts: tuple[DiffPart, ...]
    command: str | None  # that applies it; None if it changes a notebook's cells

    @property
    def text(self) -> str:
        return "".join(part.header + part.hunks for part in self.parts)

    @property
    def as_bytes(self) -> bytes:
        """`patch` compares bytes, so each file's lines are in that file's own encoding."""
        return b"".join(
            os.fsencode(part.header) + part.hunks.encode(part.encoding, "backslashreplace")
            for part in self.parts
        )


def diff_of(program: LearnerProgram | None, fix: Sequence[Edit]) -> Diff | None:
    if program is None or not fix:
        return None
    paths, here = {edit.file: Path(edit.file).resolve() for edit in fix}, Path.cwd()
    # `patch` refuses links and `..`, and takes an absolute path only when it works from the root.
    is_below = all(path.is_relative_to(here) for path in paths.values())
    command: str | None = "patch -p0" if is_below else "patch -p0 -d /"
    parts: list[DiffPart] = []
    for file, path in paths.items():
        name = str(path.relative_to(here) if is_below else path)
        edits = sorted((e for e in fix if e.file == file), key=lambda e: (e.first, e.last))
        if file == program.file and program.origins:
            parts += _cell_parts(name, program, edits)
            command = None
        else:
            parts.append(_file_part(name, path, program.lines(file), edits))
    changed = tuple(part for part in parts if part.hunks)
    return Diff(changed, command) if changed else None


def _file_part(name: str, path: Path, lines: list[str], edits: list[Edit]) -> DiffPart:
    stored, encoding = _stored(path)
    ending = next((end for line in stored if (end := _ending(line))), "\n")
    texts = [line.removesuffix(_ending(line)) for line in stored]
    if _as_text(texts) != _as_text(lines):  # It was saved since, and the fix is for what was run.
        stored = [line + ending for line in lines]
    before = "".join(stored)
    stored = [line if _ending(line) else line + ending for line in stored]
    changes = [(edit, [line + ending for line in edit.lines]) for edit in edits]
    after = "".join(_edited(stored, changes))
    if not _ending(before):
        after = after.removesuffix(_ending(after))
    if encoding == "utf-8-sig":
        before, after, encoding = "\ufeff" + before, "\ufeff" + after, "utf-8"
    return DiffPart(_header(_for_patch(name)), _hunks(before, after), encoding)


def _stored(path: Path) -> tuple[list[str], str]:
    """The lines with their own endings, and the encoding."""
    try:
        content = path.read_bytes()
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        return io.StringIO(content.decode(encoding), newline="").readlines(), encoding
    except (OSError, SyntaxError, ValueError):
        return [], "utf-8"


def _cell_parts(name: str, program: LearnerProgram, edits: list[Edit]) -> Iterator[DiffPart]:
    lines, cells = program.lines(program.file), [cell for cell, _ in program.origins]
    old = list(zip(cells, lines, strict=True))
    changes = [(e, [(cells[_owner(e, lines) - 1], line) for line in e.lines]) for e in edits]
    new = _edited(old, changes)
    for cell in dict.fromkeys(cells):
        before, after = (_as_text([t for c, t in rows if c == cell]) for rows in (old, new))
        yield DiffPart(_header(f"{name}, cell {cell}"), _hunks(before, after))


def _owner(edit: Edit, lines: list[str]) -> int:
    """The line whose cell takes the new lines. An indented insertion ends the block before it."""
    if edit.last >= edit.first or edit.first == 1:
        return edit.first
    if edit.first > len(lines):
        return len(lines)
    inserted = next((line for line in edit.lines if line.strip()), "")
    return edit.first - (_indent(inserted) > _indent(lines[edit.first - 1]))


def _edited(rows: list[_Row], changes: list[tuple[Edit, list[_Row]]]) -> list[_Row]:
    rows = list(rows)
    for edit, new in reversed(changes):
        rows[edit.first - 1 : edit.last] = new
    return rows


def _hunks(before: str, after: str) -> str:
    old, new = (io.StringIO(text, newline="\n").readlines() for text in (before, after))
    lines = list(difflib.unified_diff(old, new))[2:]
    return "".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)


def _header(name: str) -> str:
    return f"--- {name}\n+++ {name}\n"


def _for_patch(name: str) -> str:
    if _NEEDS_ESCAPE.search(name) or name != name.strip():
        return '"' + _NEEDS_ESCAPE.sub(lambda found: f"\\{ord(found[0]):03o}", name) + '"'
    return name + "\t" if " " in name else name  # Without the tab, a name ends at a space.


def _as_text(lines: list[str]) -> str:
    return "\n".join(lines).rstrip("\n") + "\n"


def _ending(text: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if text.endswith(end)), "")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
