"""One sheet of a workbook as CSV, row for row, made by a process of its own.

The reader holds a sheet as a full grid, and aborts if that does not fit: one stray cell in the far
corner is enough. Another process can have its memory capped, can be cancelled, and gives all of
its memory back.
"""

import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TextIO

from gdtui.common.errors import InputError, suggest
from gdtui.common.progress import ProgressCallback
from gdtui.inputs.tables.cells import quoted
from gdtui.inputs.tables.names import listed
from gdtui.inputs.tables.table import Table
from gdtui.inputs.tables.workbook_process import UNSAVED

MAX_UNPACKED_BYTES = 200_000_000
_READER = Path(__file__).with_name("workbook_process.py")
_UNREADABLE = (
    "This is an archive, or a workbook that is damaged or has a password. "
    "Unpack it, or save the data as CSV."
)


@contextmanager
def sheet_as_csv(
    file: IO[bytes], wanted: str | None, on_progress: ProgressCallback
) -> Iterator[tuple[TextIO, str, list[str]]]:
    """The sheet's text, its name, and the names of all the sheets."""
    if _unpacked_size(file) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, it is past the limit of {MAX_UNPACKED_BYTES // 10**6} MB for a workbook. "
            "Save the sheet as CSV."
        )
    with TemporaryFile("w+", encoding="utf-8", newline="\n") as text:
        status, said = _convert(file, wanted, text, on_progress)
        tried = [line for line in said.splitlines() if line.startswith(('["', "[null"))]
        if not tried:
            raise InputError(_UNREADABLE)
        name, names = json.loads(tried[-1])
        if name is None:
            advice = suggest(wanted or "", names) or f" The sheets are {listed(names or [''], 12)}."
            raise InputError(f"There is no sheet {quoted(wanted or '')}.{advice}")
        if status:
            raise InputError(
                f"Sheet {quoted(name)} is damaged, or spans too many cells. "
                "Delete any stray cells far from the table, or save the sheet as CSV."
            )
        text.seek(0)
        yield text, name, names


def mark_unsaved(table: Table) -> None:
    """A column with a formula that was never calculated stops a run only if it is used."""
    for column in table.columns:
        if column.numbers and (unsaved := column.values == UNSAVED).any():
            column.fault = (
                int(unsaved.argmax()),
                f"a formula with no saved value in column {quoted(column.name)}. "
                "Open the workbook in a spreadsheet program, and save it again.",
            )


def _unpacked_size(file: IO[bytes]) -> int:
    try:
        with zipfile.ZipFile(file) as archive:
            return sum(part.file_size for part in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return file.seek(0, 2)  # an .xls file is not packed


def _convert(
    file: IO[bytes], wanted: str | None, out: TextIO, on_progress: ProgressCallback
) -> tuple[int, str]:
    command = [sys.executable, "-P", str(_READER), json.dumps(wanted)]
    with subprocess.Popen(command, stdin=file, stdout=out, stderr=subprocess.PIPE) as process:
        try:
            while True:
                on_progress("Opening the workbook", 0.0)
                with suppress(subprocess.TimeoutExpired):
                    said = process.communicate(timeout=0.05)[1]
                    return process.returncode, said.decode(errors="replace")
        finally:
            process.kill()
