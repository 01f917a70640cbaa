"""Run by workbook.py: a workbook on standard input, and one sheet as CSV on standard output.

Before it reads a sheet, it writes a line of JSON on standard error: the sheet's name, or null if
there is no such sheet, and all the names.
"""

import csv
import json
import resource
import sys
from contextlib import suppress
from typing import Any

MOST_MEMORY = 1_500_000_000
_ROWS_LOOKED_AT, _ROWS_OF_A_COVER = 200, 12


def _chosen(wanted: str, names: list[str]) -> str | None:
    positions = {str(position): name for position, name in enumerate(names, 1)}
    return (positions | {name.strip().casefold(): name for name in names}).get(wanted.casefold())


def _spelled(cell: object) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).split())
    text = repr(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text  # 1.234 could be read as a thousand


def _is_a_table(rows: list[list[Any]]) -> bool:
    """A cover sheet is not: it has a single column, or words and hardly any numbers."""
    wide = [row for row in rows[:_ROWS_LOOKED_AT] if sum(cell != "" for cell in row) > 1]
    with_numbers = sum(any(type(cell) is float for cell in row) for row in wide)
    return len(wide) > _ROWS_OF_A_COVER or with_numbers > 1


def main() -> None:
    for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, MOST_MEMORY)):
        with suppress(ValueError, OSError):  # the limit is lower already, or cannot be set here
            resource.setrlimit(kind, (limit, limit))
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with open(0, "rb", buffering=0) as file:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    wanted = json.loads(sys.argv[1])
    rows: list[list[Any]] = []
    for name in (visible or names) if wanted is None else [_chosen(wanted.strip(), names)]:
        print(json.dumps([name, names]), file=sys.stderr, flush=True)
        if name is None:
            return
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        if _is_a_table(rows):
            break
    with open(1, "w", encoding="utf-8", errors="replace", newline="") as out:
        csv.writer(out, lineterminator="\n").writerows(map(_spelled, row) for row in rows)


if __name__ == "__main__":
    main()
