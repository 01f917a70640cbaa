"""Turns a notebook's cells into one Python text, line for line."""

from __future__ import annotations

import ast
import importlib.util
import re
from types import ModuleType
from typing import Any

from .records import Started

# These run the rest of their cell as Python, so a replay can watch it.
_AROUND_PYTHON = ("%%time", "%%capture", "%%prun")


def as_python(cells: list[str], main: ModuleType) -> tuple[list[str], Started]:
    """The lines for the real run, and those for replays."""
    shell = _shell(main) if importlib.util.find_spec("IPython") else None
    real: list[str] = []
    watched: list[str] = []
    skipped: list[int] = []
    for cell in cells:
        lines = cell.split("\n")
        first = next((n for n, line in enumerate(lines) if line.strip()), 0)
        magic = (lines[first].split() or [""])[0]
        bare = [*lines[:first], "", *lines[first + 1 :]] if magic in _AROUND_PYTHON else lines
        if shell:
            real += _transformed(shell, lines, watched)
            watched += real[-len(lines) :] if bare is lines else _transformed(shell, bare, watched)
        else:
            kept = _without_magics(bare)
            skipped += [len(real) + n for n, line in enumerate(lines, 1) if line != kept[n - 1]][
                : 1 if magic.startswith("%%") else None
            ]
            real += kept
            watched += kept
    vars(main).setdefault("display", print)
    return real, Started(watched, skipped, True)


def _shell(main: ModuleType) -> Any:
    shells: Any = importlib.import_module("IPython.core.interactiveshell")
    config = importlib.import_module("traitlets.config").Config()
    config.HistoryManager.enabled = False

    class Shell(shells.InteractiveShell):  # type: ignore[misc]
        def enable_matplotlib(self, gui: Any = None) -> tuple[Any, str]:
            return gui, "agg"

        def enable_gui(self, gui: Any = None) -> None:
            pass

    return Shell.instance(user_module=main, config=config, colors="nocolor")


def _transformed(shell: Any, lines: list[str], earlier: list[str]) -> list[str]:
    blank = next((n for n, line in enumerate(lines) if line.strip()), len(lines))
    text = "\n".join(lines[blank:])
    # A cell such as `history` is a magic only if the notebook has no variable of that name.
    word = re.match(r"\w*", text)[0]  # type: ignore[index]
    is_variable = word and re.search(rf"\b{word}\b[\w, ]*(=|\(|:)", "\n".join(earlier))
    transform = shell.input_transformer_manager.transform_cell if is_variable else None
    python: str = (transform or shell.transform_cell)(text)
    new = [""] * blank + python.rstrip("\n").split("\n")
    return (new + [""] * len(lines))[: len(lines)]


def _without_magics(lines: list[str]) -> list[str]:
    if "".join(lines).lstrip().startswith("%%"):
        return [""] * len(lines)
    lines = list(lines)
    # Only lines that Python refuses are changed: a line of a long formula may begin with % too.
    while True:
        try:
            ast.parse("\n".join(lines))
            return lines
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            magic = re.match(r"(\s*)([\w, ]+=\s*)?[%!?]", lines[index])
            if not magic:
                return lines
            lines[index] = f"{magic[1]}pass"
