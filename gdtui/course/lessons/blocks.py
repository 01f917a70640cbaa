"""A lesson's fenced blocks, in TOML as authors write it: with LaTeX, Windows paths and slips."""

import re
import tomllib
from functools import cached_property
from typing import Any

from gdtui.course.lessons.source import item_id

_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"''' r"""|'''.*?'''|'[^'\n]*'|#[^\n]*""", re.DOTALL
)
_MATHS = re.compile(r"\$[^$]+\$|\\\\?\(.{1,999}?\\\)|\\\\?\[.{1,999}?\\\]", re.DOTALL)
_BACKSLASHES = re.compile(r"\\\\|\\(?=[a-zA-Z]{2}|[,;:!{}| %_()\[\]])")
_WINDOWS_PATH = re.compile(r"""^[ \t]*problem\s*=\s*["'].*\.[a-zA-Z]{2,4}["']""", re.MULTILINE)
_SLIPS = {
    r"=\s*(True|False|TRUE|FALSE|[yY]es|[nN]o)\s*$": "Write true or false, in small letters.",
    r"^\s*\[\w+\]\s*$": "Each choice starts with [[choice]], in double brackets.",
    r"^\s*(```|#)": "A block above may lack its closing ```.",
    r"^\s*[\w-]+\s*:": "Write name = value, with = and not a colon.",
    r"[＝，［］｛｝]": "Outside text in quotes, write = , [ ] and { } in their narrow forms.",
    r"\\": "Outside maths, write a backslash twice.",
    "": "Text goes in straight quotes, and a number is written like 0.5.",
}


class FencedBlock:
    """Its TOML is read when it is first wanted, because a list of lessons needs only the ids."""

    def __init__(self, fence: str, line: int, body: list[str]) -> None:
        self.fence, self.line, self.body = fence, line, body
        self.fault: tuple[int, str] | None = None

    @cached_property
    def values(self) -> dict[str, Any] | None:
        """None if it cannot be read, and then `fault` says why."""
        try:
            return None if self.fault else _read_toml(self.body)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            offset, advice = _explained(error, self.body)
            self.fault = self.line + offset, advice
            return None

    @property
    def item_id(self) -> str:
        key = "name" if self.fence == "exercise" else "id"
        is_first = self.body and self.body[0].startswith(f"{key} ")
        head = FencedBlock(self.fence, self.line, self.body[:1]).values if is_first else None
        return item_id(self.fence, (head or self.values or {}).get(key))


def _read_toml(lines: list[str]) -> dict[str, Any]:
    """TOML would take the \\t of \\theta for a tab, so maths keeps its backslashes."""

    def in_string(string: re.Match[str]) -> str:
        return _MATHS.sub(in_maths, string[0]) if string[0][0] == '"' else string[0]

    def in_maths(maths: re.Match[str]) -> str:
        return _BACKSLASHES.sub(r"\\\\", maths[0])

    text = "\n".join(lines)
    if "\\" in text:
        text = _WINDOWS_PATH.sub(lambda line: re.sub(r"\\+", "/", line[0]), text)
        text = _STRING_OR_COMMENT.sub(in_string, text)
    return tomllib.loads(text)


def _explained(error: Exception, lines: list[str]) -> tuple[int, str]:
    """The line at fault, counted from 1, and what to do about it."""
    reason, _, where = str(error).partition(" (at ")
    number = int(at[1]) if (at := re.match(r"line (\d+)", where)) else len(lines)
    advice = next(said for slip, said in _SLIPS.items() if re.search(slip, lines[number - 1]))
    return number, f"Not valid TOML: {reason}. {advice}"
