"""Run by workbook.py: a workbook on standard input, and one sheet as CSV on standard output.

Before it reads a sheet, it writes a line of JSON on standard error: the sheet's name, or null if
there is no such sheet, and all the names.
"""

import csv
import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

MOST_MEMORY = 1_500_000_000
# Stands for a formula with no saved value. As a number, it keeps its row and column in the table.
UNSAVED = 9.87654321e99
_ROWS_LOOKED_AT, _ROWS_OF_A_COVER = 200, 12
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_FORMULA_CELL = re.compile(
    r'<c r="([A-Z]+)(\d+)"([^>]*)>\s*<f\b[^>]*?(?:/>|>([^<]*)</f>)\s*(?:<v>([^<]*))?'
)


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
    with_numbers = sum(any(type(cell) in (int, float) for cell in row) for row in wide)
    return len(wide) > _ROWS_OF_A_COVER or with_numbers > 1


def _fill_merged(rows: list[list[Any]], ranges: Any) -> None:
    """Downwards only: across, a merged cell is a title, or the heading of a group of columns."""
    for (top, left), (bottom, _) in ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _merged_in_ods(content: io.BytesIO, name: str) -> Iterator[tuple[tuple[int, int], ...]]:
    """Their first and last cells, which the reader gives only for Excel's formats."""
    text = zipfile.ZipFile(content).read("content.xml")
    if b"number-rows-spanned" not in text:
        return
    sheets = ElementTree.fromstring(text).iter(f"{_ODS}table")
    sheet, top = next(each for each in sheets if each.get(f"{_ODS}name") == name), 0
    for row in sheet.iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            if span := cell.get(f"{_ODS}number-rows-spanned"):
                yield (top, left), (top + int(span) - 1, left)
            left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def _is_amount(cell: object) -> bool:
    return isinstance(cell, int | float) and cell != 0  # 0 may stand for a value that was not saved


def _unsaved(content: io.BytesIO, name: str, rows: list[list[Any]]) -> Iterator[tuple[int, int]]:
    """The row and column of each formula in an .xlsx sheet that was never calculated."""
    try:
        archive = zipfile.ZipFile(content)
        book = archive.read("xl/workbook.xml")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
        own = next(sheet.attrib.values() for sheet in sheets if sheet.get("name") == name)
        link = next(link for link in links if link.get("Id") in own).attrib["Target"]
        text = archive.read(link[1:] if link.startswith("/") else f"xl/{link}")
    except (zipfile.BadZipFile, KeyError, StopIteration):
        return  # the other formats always hold values
    # XlsxWriter saves 0 for every formula, and asks for them to be calculated on opening.
    no_value = ("", "0") if b'fullCalcOnLoad="1"' in book else ("",)
    cells = _FORMULA_CELL.findall(text.decode(errors="replace")) if b"<f" in text else []
    cells = [cell for cell in cells if cell[4] in no_value and 't="str"' not in cell[2]]
    if not cells:
        return
    with_numbers = {at for row in rows for at, cell in enumerate(row) if _is_amount(cell)}
    for letters, row, _, formula, _ in cells:
        used = [int(number) for number in re.findall(r"[A-Z]\$?(\d+)", formula)]
        places = (26**at * (ord(letter) - 64) for at, letter in enumerate(reversed(letters)))
        column = sum(places) - 1
        # Among typed numbers, a range of earlier rows is a total, which is not fitted anyway.
        is_summary = ":" in formula and max(used, default=0) < int(row) and column in with_numbers
        if not is_summary:
            yield int(row) - 1, column


def _rows(book: Any, content: io.BytesIO, name: str) -> list[list[Any]]:
    is_ods = b"opendocument.spreadsheet" in content.getvalue()[:100]
    sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for row, column in list(_unsaved(content, name, rows)):
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = UNSAVED
    width = max(map(len, rows), default=0)
    for cells in rows:
        cells += [""] * (width - len(cells))
    _fill_merged(rows, _merged_in_ods(content, name) if is_ods else sheet.merged_cell_ranges)
    return rows


def main() -> None:
    import resource

    for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, MOST_MEMORY)):
        with suppress(ValueError, OSError):  # the limit is lower already, or cannot be set here
            resource.setrlimit(kind, (limit, limit))
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with open(0, "rb", buffering=0) as file:
        file.seek(0)
        content = io.BytesIO(file.readall())
    book = CalamineWorkbook.from_filelike(content)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    wanted = json.loads(sys.argv[1])
    rows: list[list[Any]] = []
    for name in (visible or names) if wanted is None else [_chosen(wanted.strip(), names)]:
        print(json.dumps([name, names]), file=sys.stderr, flush=True)
        if name is None:
            return
        rows = _rows(book, content, name)
        if _is_a_table(rows):
            break
    with open(1, "w", encoding="utf-8", errors="replace", newline="") as out:
        csv.writer(out, lineterminator="\n").writerows(map(_spelled, row) for row in rows)


if __name__ == "__main__":
    main()
