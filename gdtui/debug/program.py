"""A learner's script or notebook, and the names of its lines."""

import json
import tokenize
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gdtui.common.errors import InputError
from gdtui.common.files import read_start

_LARGEST_SCRIPT = 2**20
_LARGEST_NOTEBOOK = 100 * 2**20  # Pictures in its outputs make a notebook large.


class Place(NamedTuple):
    file: str
    line: int


@dataclass
class LearnerProgram:
    path: Path
    cells: list[str] | None = None  # a notebook's code
    # The cell and the line that each of a notebook's lines comes from.
    origins: list[tuple[int, int]] = field(default_factory=list)
    _shown: dict[str, list[str]] = field(default_factory=dict)

    @property
    def file(self) -> str:
        return str(self.path.absolute())

    def lines(self, file: str) -> list[str]:
        """The lines as the learner wrote them, read once so that a later save moves nothing."""
        if file not in self._shown:
            try:
                with tokenize.open(file) as text:
                    self._shown[file] = text.read().rstrip("\n").split("\n")
            except (OSError, SyntaxError, ValueError):
                self._shown[file] = []
        return self._shown[file]

    def _in_cell(self, place: Place) -> tuple[int, int] | None:
        is_notebook = place.file == self.file and self.origins
        return self.origins[min(place.line, len(self.origins)) - 1] if is_notebook else None

    def label(self, place: Place) -> int | str:
        """A line number, or "CELL:LINE" in a notebook."""
        return "{}:{}".format(*cell) if (cell := self._in_cell(place)) else place.line

    def words(self, place: Place) -> str:
        if cell := self._in_cell(place):
            return "cell {}, line {}".format(*cell)
        if place.file != self.file:
            return f"line {place.line} of {Path(place.file).name}"
        return f"line {place.line}"


def is_program(path: Path) -> bool:
    """Whether to run the file. Anything else is read as a log of losses."""
    if path.suffix:
        return path.suffix.lower() in (".py", ".pyw", ".ipynb")
    return b"python" in read_start(path, 200).partition(b"\n")[0]


def open_program(path: Path) -> LearnerProgram:
    is_notebook = path.suffix.lower() == ".ipynb"
    limit = _LARGEST_NOTEBOOK if is_notebook else _LARGEST_SCRIPT
    content = read_start(path, limit + 1)
    if len(content) > limit:
        raise InputError(f"{path} is over the limit of {limit // 2**20} MB.")
    program = LearnerProgram(path)
    if not is_notebook:
        if b"\0" in content:
            raise InputError(f"Python cannot read {path}. Save it as plain text, in UTF-8.")
        program.lines(program.file)
        return program
    program.cells = [cell.rstrip("\n") for cell in _code_cells(path, content)]
    written = program._shown[program.file] = []
    for number, cell in enumerate(program.cells, 1):
        lines = cell.split("\n")
        written += lines
        program.origins += [(number, line) for line in range(1, len(lines) + 1)]
    return program


def _code_cells(path: Path, content: bytes) -> list[str]:
    try:
        notebook = json.loads(content)
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not a Jupyter notebook. Open it and save it again.") from None
    if not str(language).lower().startswith("python"):
        raise InputError(f"{path} is a notebook in {language}. gdtui can debug only Python.")
    return [cell.replace("\r\n", "\n") for cell in cells]
