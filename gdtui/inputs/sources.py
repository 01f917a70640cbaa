"""Telling a file's name from a formula, and either from a slip of the fingers."""

import os
import re
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gdtui.common.errors import InputError, suggest
from gdtui.inputs.catalogue import BUILT_IN

if TYPE_CHECKING:
    from gdtui.engine import Problem
    from gdtui.inputs.tables.table import Table

_LONGEST_NAME = 255
_NAMES_TO_COMPARE = 2000

# No formula has a dot before a letter, but for the exponent of `1.e3` and products like `2.x`.
_FILE_LIKE = re.compile(
    r"^(~|/|\.\.?/|[a-z]:[\\/])|[^/\s]/$|\.(csv|tsv|txt|data?|xlsx?|ods|arff)$"
    r"|[^\W\d]\d*\)?\.[a-z][a-z0-9]{1,6}$",
    re.IGNORECASE,
)
_WORDS_ALONE = re.compile(r"[^\W\d]\w*(?:[-/ .]\w+)*")
_FORMULA_WORDS = re.compile(
    "sigmoid|softplus|relu|"
    "sinh|cosh|tanh|sqrt|sin|cos|tan|exp|log|ln|abs|pi|alpha|beta|gamma|delta|epsilon|zeta|theta"
    "|eta|iota|kappa|lambda|mu|nu|xi|omicron|rho|sigma|tau|upsilon|phi|chi|psi|omega",
    re.IGNORECASE,
)
# Letters side by side are a product when they are few, or are the ones that people multiply.
_PRODUCT = re.compile(r"[a-zα-ω]{1,2}|[a-d]*[u-z]*|[α-ω]+", re.IGNORECASE)


class InMemory(str):
    """A name that carries its own function or table, from the Python program that holds it."""

    content: "Problem | Table"
    notes: tuple[str, ...]

    @classmethod
    def of(cls, name: str, content: "Problem | Table", *notes: str) -> Self:
        source = cls(name)
        source.content, source.notes = content, notes
        return source


def source_path(source: str, base: Path | None = None) -> Path | None:
    """The file that `source` names, if it is one. A built-in's name wins over a file's."""
    if source.strip().lower() in ("", "-", *BUILT_IN):
        return None
    path = path_from(source, base)
    return path if os.path.exists(path) and not os.path.isdir(path) else None  # noqa: PTH110, PTH112


def path_from(source: str, base: Path | None) -> Path:
    # os.path's functions shrug at text that cannot be a path, where Path's methods raise.
    return (base or Path()) / os.path.expanduser(source.replace("\0", " "))  # noqa: PTH111


def refuse_if_mistyped(source: str, base: Path | None) -> None:
    """Raise if `source`, which is neither a built-in nor a file, was not meant as a formula."""
    source = source.strip()
    ways = "Give a built-in problem (see `gdtui list`), a data file, or a formula such as x^2."
    if not source:
        raise InputError(f"The problem is empty. {ways}")
    if len(source) > 4 * _LONGEST_NAME:
        return
    path = path_from(source, base)
    is_word = bool(_WORDS_ALONE.fullmatch(source)) and not _is_product(source)
    if not (is_word or _FILE_LIKE.search(source) or source in (".", "..")):
        return
    try:
        beside = [entry.name for entry in islice(os.scandir(path.parent), _NAMES_TO_COMPARE)]
    except OSError:
        beside = []
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError(f"'{source}' is a folder. Name a data file in it.")
    try:
        path.stat()
    except PermissionError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    except (OSError, ValueError):
        pass
    folder = source.removesuffix(path.name) if source.endswith(path.name) else ""
    if folder or not is_word or path.suffix:
        nearest = _nearest_file(path, folder, beside) or suggest(path.stem, BUILT_IN)
        raise InputError(f"There is no file '{source}'.{nearest or ' Check its name and folder.'}")
    nearest = suggest(source, BUILT_IN) or _nearest_file(path, folder, beside)
    raise InputError(f"There is no problem or file named '{source}'.{nearest or f' {ways}'}")


def _is_product(source: str) -> bool:
    letters = re.findall(r"[^\W\d_]+", _FORMULA_WORDS.sub(" ", source))
    return all(_PRODUCT.fullmatch(run) for run in letters)


def _nearest_file(path: Path, folder: str, beside: list[str]) -> str:
    same_stem = [name for name in beside if Path(name).stem.casefold() == path.stem.casefold()]
    if same_stem and path.name not in same_stem:
        return f" Did you mean '{folder}{min(same_stem)}'?"
    others = (name for name in beside if name != path.name)
    return suggest(path.name, others, prefix=folder)
