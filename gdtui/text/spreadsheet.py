"""CSV that a spreadsheet shows rather than runs."""

import csv
import io
from collections.abc import Iterable
from typing import TextIO

from gdtui.text.safe import safe


def write_csv(out: TextIO, rows: Iterable[Iterable[str | float]]) -> None:
    """Numbers keep every digit. Text that could start a formula gets a leading apostrophe."""
    csv.writer(out, lineterminator="\n").writerows(
        [_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def write_for_excel(out: TextIO, rows: Iterable[Iterable[str | float]]) -> None:
    """In UTF-8 whatever the locale, after the byte-order mark by which Excel knows that."""
    if not out.isatty():
        if isinstance(out, io.TextIOWrapper):
            out.reconfigure(encoding="utf-8")
        out.write("\ufeff")
    write_csv(out, rows)


def _inert(text: str) -> str:
    text = safe(text).replace("\n", " ")
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
