"""Weka's ARFF as CSV, line for line, so that messages give the file's own line numbers."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import NamedTuple, TextIO

from gdtui.common.errors import InputError
from gdtui.common.progress import ProgressCallback

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_PIECE = re.compile(rf"{_QUOTED}|,|%.*|[^\s,%{{}}]+")
_PLAIN_ROW = re.compile(r"[-+.\w?,]+")
_WEIGHT = re.compile(r",\s*\{[^{}]*\}\s*(%.*)?$")


class Attribute(NamedTuple):
    name: str
    numeric: bool
    values: tuple[str, ...] = ()  # of a nominal one

    @property
    def default(self) -> str:
        """What a sparse row means by leaving it out."""
        return "0" if self.numeric else (*self.values, "?")[0]


@contextmanager
def arff_as_csv(
    text: TextIO, on_progress: ProgressCallback
) -> Iterator[tuple[TextIO, list[Attribute]]]:
    lines = enumerate((line.lstrip("\ufeff").strip() for line in text), 1)
    with TemporaryFile("w+", encoding="utf-8", newline="\n") as out:
        writer = csv.writer(out, lineterminator="\n")
        attributes = []
        for number, line in lines:
            if line.lower().startswith("@data"):
                break
            if line.lower().startswith("@attribute"):
                attributes.append(_attribute(line, number))
            out.write("\n")
        else:
            raise InputError("This ARFF file has no @data line. Add it above the rows.")
        writer.writerow(attribute.name for attribute in attributes)
        for number, line in lines:
            if number % 10_000 == 0:
                on_progress("Reading the rows", 0.0)
            cells = (
                line.split(",") if _PLAIN_ROW.fullmatch(line) else _row(line, attributes, number)
            )
            if cells and len(cells) != len(attributes):
                raise InputError(
                    f"Line {number} has {len(cells)} values, but there are {len(attributes)} "
                    "attributes. Write ? for a missing value, and put quotes round text."
                )
            writer.writerow(cells)
        out.seek(0)
        yield out, attributes


def _attribute(line: str, number: int) -> Attribute:
    found = _ATTRIBUTE.fullmatch(line)
    kind = found[2].lower() if found else ""
    if found and kind.startswith("{"):
        return Attribute(_unquoted(found[1]), False, tuple(_values(found[2])))
    if not found or not kind.startswith(("numeric", "real", "integer", "string", "date")):
        raise InputError(
            f"Line {number} is not an attribute that can be read. Give it a name and a type: "
            "numeric, string, date, or a list such as {yes, no}."
        )
    return Attribute(_unquoted(found[1]), not kind.startswith(("string", "date")))


def _row(line: str, attributes: list[Attribute], number: int) -> list[str]:
    if _WEIGHT.search(line) and not line.startswith("%"):
        raise InputError(f"Line {number} gives its row a weight. Remove the weights.")
    if not line.startswith("{"):
        return _values(line)
    cells, pieces = [attribute.default for attribute in attributes], _values(line)
    try:
        for place, value in zip(pieces[::2], pieces[1::2], strict=True):
            cells[range(len(cells)).index(int(place))] = value
    except ValueError:
        raise InputError(
            f"Line {number} is not a sparse row. Write it as pairs of a position and a value, "
            "such as {0 1.5, 2 yes}."
        ) from None
    return cells


def _values(text: str) -> list[str]:
    """Commas or spaces part the values, braces are passed over, and % starts a comment."""
    return [_unquoted(piece) for piece in _PIECE.findall(text) if piece[0] not in ",%"]


def _unquoted(piece: str) -> str:
    is_quoted = len(piece) > 1 and piece[0] == piece[-1] and piece[0] in "'\""
    return re.sub(r"\\(.)", r"\1", piece[1:-1]) if is_quoted else piece
