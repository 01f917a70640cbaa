"""A course's own file, course.toml: its id, its title and its parts."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

import webencodings

from gdtui.common.errors import InputError, suggest
from gdtui.common.files import read_start

FILE_NAME = "course.toml"

_MAX_BYTES = 100_000
_KEYS = ("id", "title", "part")
_ID = re.compile(r"\w[^/\\\x00-\x1f]{0,99}")


class Manifest(NamedTuple):
    id: str | None = None
    title: str | None = None
    # The title of each part, by the id of the lesson that opens it.
    parts: tuple[tuple[str, str], ...] = ()


def read_manifest(folder: Path) -> Manifest:
    """A faulty file is bad input: without its id, progress would be kept in the wrong place."""
    path = folder / FILE_NAME
    if not path.is_file():
        return Manifest()
    try:
        values = tomllib.loads(
            webencodings.decode(read_start(path, _MAX_BYTES), "utf-8", "strict")[0]
        )
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    for key in values.keys() - _KEYS:
        raise InputError(f"{path}: '{key}' does not belong here.{suggest(key, _KEYS)}")
    course_id, title, parts = values.get("id"), values.get("title"), values.get("part", [])
    course_id = str(course_id) if type(course_id) is int else course_id
    if course_id is not None and not (isinstance(course_id, str) and _ID.fullmatch(course_id)):
        raise InputError(f'{path}: the id must be a short name with no slash, such as "ml-101".')
    if not isinstance(title, str | None):
        raise InputError(f"{path}: the title must be some text in quotes.")
    if not isinstance(parts, list) or not all(map(_is_part, parts)):
        raise InputError(f"{path}: each [[part]] needs a 'title', and a lesson's id as 'from'.")
    return Manifest(course_id, title, tuple((part["from"], part["title"]) for part in parts))


def _is_part(part: object) -> bool:
    if not isinstance(part, dict) or part.keys() != {"title", "from"}:
        return False
    return all(isinstance(value, str) for value in part.values())
