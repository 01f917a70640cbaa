"""TOML as authors of lessons write it: with LaTeX, Windows paths and the usual slips."""

import re
import tomllib
from typing import Any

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


def read_toml(lines: list[str]) -> dict[str, Any]:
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


def explained(error: Exception, lines: list[str]) -> tuple[int, str]:
    """The line at fault, counted from 1, and what to do about it."""
    reason, _, where = str(error).partition(" (at ")
    number = int(at[1]) if (at := re.match(r"line (\d+)", where)) else len(lines)
    advice = next(said for slip, said in _SLIPS.items() if re.search(slip, lines[number - 1]))
    return number, f"Not valid TOML: {reason}. {advice}"
