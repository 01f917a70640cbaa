"""A lesson's file as text, and the outline of a shipped lesson."""

import re
from pathlib import Path
from typing import NamedTuple

import webencodings

from gdtui.common.errors import InputError
from gdtui.common.files import read_start
from gdtui.course.exercises.catalogue import EXERCISES

MAX_BYTES = 1_000_000

_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(?:.+\n)*?---\n")
_SHIPPED_ITEM = re.compile(r'\n```(question|task|exercise)\n(?:id|name) = "([\w-]+)"')


class Outline(NamedTuple):
    id: str
    title: str
    item_ids: tuple[str, ...]


def lesson_id(path: Path) -> str:
    """The file's name less its number, so that reordering lessons keeps their progress."""
    return re.sub(r"^\d+[-_. ]+(?=.)", "", path.stem)


def item_id(fence: str, name: object) -> str:
    """The id in progress of a block with this id or name; empty if it has none."""
    if fence == "exercise":
        return EXERCISES[str(name).lower()].item if str(name).lower() in EXERCISES else ""
    return name.strip() if isinstance(name, str) else ""


def skim(path: Path) -> Outline:
    """The outline without the Markdown parser or the engine, for listing the shipped course.

    Its lessons open with their title and each block with its id; a test holds them to that.
    """
    text = read_text(path)
    ids = (item_id(fence, name) for fence, name in _SHIPPED_ITEM.findall(text))
    return Outline(lesson_id(path), text.partition("\n")[0].removeprefix("# "), tuple(ids))


def read_text(path: Path) -> str:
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
    return _FRONT_MATTER.sub(lambda matter: "\n" * matter[0].count("\n"), text)
