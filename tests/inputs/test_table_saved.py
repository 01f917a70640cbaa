"""Tables as pandas, Excel, R, Octave and Weka write them."""

import io
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

from gdtui.common.errors import InputError
from gdtui.inputs.tables import workbook

LINE = [[1, 3], [2, 5], [3, 6], [4, 9]]
SAVED = {
    "shuffled index": ",x,y\n17,1,3\n4,2,5\n29,3,6\n11,4,9\n",
    "shuffled id": "x,PassengerId,y\n1,17,3\n2,4,5\n3,29,6\n4,11,9\n",
    "编号": "编号,x,y\n17,1,3\n4,2,5\n29,3,6\n11,4,9\n",
    "R with commas": '"x","y"\n"1",1,3\n"2",2,5\n"3",3,6\n"4",4,9\n',
    "R filtered": '"x" "y"\n"1" 1 3\n"2" 2 5\n"4" 3 6\n"7" 4 9\n',
    "R named rows": '"x","y"\n"a b",1,3\n"c",2,5\n"d",3,6\n"e",4,9\n',
    "pandas printed": "    x  y\n17  1  3\n4   2  5\n29  3  6\n11  4  9\n",
    "line break": 'address,x,y\na,1,3\n"Flat 2\n14, High St, Town",2,5\nc,3,6\nd,4,9\n',
    "Octave": "# Created by Octave 8.4.0\n# name: A\n# type: matrix\n# rows: 4\n# columns: 2\n"
    " 1 3\n 2 5\n 3 6\n 4 9\n\n\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_one_line_saved_by_other_programs(read, numbers, text):
    assert numbers(text) == LINE
    assert read(text).features in (("x",), ("col1",))


@pytest.mark.parametrize(
    "cells",
    [
        ["($100.00)", " $-   ", "$50.00 ", '"$1,070.00 "'],
        [" $(100.00)", " $ -   ", " $50.00 ", '" $1,070.00 "'],
        [" (100)", " - ", " 50 ", '" 1,070 "'],
        ["-100.00 ", " -   ", " 50.00 ", '" 1,070.00 "'],
        ['"-100,00 €"', " -   € ", '"50,00 €"', '"1.070,00 €"'],
    ],
)
def test_accounting_formats(numbers, cells):
    text = "x,profit\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells, 1))
    assert numbers(text) == [[1, -100], [2, 0], [3, 50], [4, 1070]]


def test_a_heading_may_begin_with_a_hash(read):
    rows = "1,3\n2,5\n3,6\n"
    assert read("# of rooms,price\n" + rows).features == ("# of rooms",)
    assert read("# rooms,price\n" + rows, x="# rooms").features == ("rooms",)


@pytest.mark.parametrize("seed", range(30))
def test_pandas_numbering_is_never_fitted_as_a_row(read, seed):
    random = np.random.default_rng(seed)
    shape = random.integers(5, 40), random.integers(2, 5)
    values = random.normal(random.choice([0, 3, 200]), random.choice([1, 20]), shape)
    frame = pd.DataFrame(values.round(2) if seed % 3 else (100 * values).astype(int))
    text = frame.to_csv(index=False)
    assert read(text, header=True).problem.rows == len(frame)
    assert read(text, header=False).problem.rows == len(frame) + 1
    try:
        rows = read(text).problem.rows
    except InputError as error:
        assert "--header" in str(error) and "--no-header" in str(error)
    else:
        assert rows == len(frame)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0,1\n150.5,50.25\n160.25,58.5\n171.75,66.0\n", 3),
        ("0,1,2\n2104,3,399900\n1600,3,329900\n2400,3,369000\n1416,2,232000\n3000,4,539900\n", 5),
        ("0,1,target\n1,4,2\n2,3,5\n5,1,3\n", 3),
        ("0,1,2\n1,4,a\n2,3,b\n5,1,a\n3,3,b\n", 4),
        ("0,1\n1,3\n2,5\n3,7\n", 4),
        ("0,1\n0.5,1.65\n1,2.72\n1.5,4.48\n", 4),
        ("0,1\n10,21\n20,41\n30,61\n", 4),
        ("0,1,a\n1,4,a\n2,3,b\n5,1,b\n", 4),
        ("x,y\n0,1\n3,7\n1,2\n5,4\n", 4),
    ],
)
def test_a_first_row_that_counts_from_zero(read, text, rows):
    assert read(text).problem.rows == rows


def test_the_header_can_be_stated(read):
    unclear = "0,1\n3,7\n1,2\n5,4\n2,5\n"
    with pytest.raises(InputError, match="--header or --no-header"):
        read(unclear)
    assert read(unclear, header=True).features == ("0",)
    assert read("7,9\n1,3\n2,5\n", header=True).features == ("7",)
    with pytest.raises(InputError, match="Line 1 has 'x'"):
        read("x,y\n1,3\n2,5\n", header=False)


def book(**sheets):
    made, content = openpyxl.Workbook(), io.BytesIO()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    made.save(content)
    return content.getvalue()


def test_a_workbooks_numbers_are_exact_and_its_sheets_can_be_chosen(read, numbers):
    rows = [[1.234, "1,5", 0.1], [2.345, "2,5", 1e-20], [3.0, "4", 123456789.125]]
    content = book(First=[["A title"], [], ["a", "typed", "y"], *rows], Two=[["x", "y"], *LINE])
    assert numbers(content) == [[1.234, 1.5, 0.1], [2.345, 2.5, 1e-20], [3, 4, 123456789.125]]
    assert numbers(content, sheet="two") == numbers(content, sheet=2) == LINE
    with pytest.raises(InputError, match="'First' and 'Two'"):
        read(content, sheet="sales")
    with pytest.raises(InputError, match="--sheet applies"):
        read("x,y\n1,2\n2,3\n", sheet=1)


def as_xls(sheets):
    made, content = xlwt.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = made.add_sheet(name)
        for down, row in enumerate(rows):
            for across, cell in enumerate(row):
                sheet.write(down, across, cell)
    made.save(content)
    return content.getvalue()


def as_ods(sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine="odf") as writer:
        for name, rows in sheets.items():
            frame = pd.DataFrame([dict(enumerate(row)) for row in rows])
            frame.to_excel(writer, sheet_name=name, header=False, index=False)
    return content.getvalue()


@pytest.mark.parametrize("save", [as_xls, as_ods])
def test_other_workbooks_read_as_a_clean_table_does(read, numbers, save):
    rows = [["größe", "town", "y"], [1.234, "Ayr", 0.1], [None, "Ayr", 9], [3, "Ely", 1e-20]]
    rows += [[2.5, "Ely", -123456789.125], [7, "Ayr", 2]]
    content = save({"Cover": [["Read me"]], "Data": [["A title"], [], *rows], "Two": LINE})
    text = "\n".join(",".join("" if c is None else str(c) for c in row) for row in rows)
    assert numbers(content) == numbers(text) and len(numbers(text)) == 4
    assert read(content).features == read(text).features
    assert numbers(content, sheet="two") == LINE
    with pytest.raises(InputError, match="Line 3 has 'oops'"):
        read(save({"Data": [["x", "y"], [1, 2], [2, "oops"], [3, 4], [4, 7]]}))
    with pytest.raises(InputError, match="damaged"):
        read(content[: len(content) // 3])


def test_a_cover_sheet_is_passed_over(numbers):
    cover = [["Read me"], ["Year", 2024]]
    assert numbers(book(Cover=cover, Empty=[], Data=[["x", "y"], *LINE])) == LINE


def test_a_sheet_with_nothing_to_fit_is_named(read):
    about = [["note", "size"], ["rows", 5], ["columns", 2], ["sheets", 7]]
    with pytest.raises(InputError, match=r"Sheet 'About': There is no feature.*--sheet"):
        read(book(About=about, Data=[["x", "y"], *LINE]))


def test_a_workbooks_fault_gives_the_sheets_own_row(read):
    with pytest.raises(InputError, match="Line 5 has 'oops'"):
        read(book(Only=[[], [None, "x", "y\n(kg)"], [None, 1, 3], [None, 2, 5], [None, "oops", 6]]))


def test_a_workbook_past_the_limit_is_not_opened(read, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1_000_000)
    content = io.BytesIO(book(Only=LINE))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(1_000_001))
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(content.getvalue())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_stray_cell_in_the_far_corner_is_refused(read):
    made, content = openpyxl.Workbook(), io.BytesIO()
    made.active["A1"] = made.active["XFD1048576"] = 1
    made.save(content)
    with pytest.raises(InputError, match="stray cells"):
        read(content.getvalue())


ARFF = """% a comment, 1, 2
@RELATION test
@attribute 'floor area' REAL
@attribute kind {1, 2, 3}
@attribute note string
@attribute class{'no way',yes}

@DATA
1.5,1,'it\\'s, here','no way'
% between rows
2.5, 3, b, yes % after a row
{0 3.5, 1 3}
?,2,d,yes
{1 2, 3 yes}
"""


def test_arff_keeps_its_names_and_types(read, numbers):
    data = read(ARFF).problem.data
    assert (data.feature_names, data.labels) == (
        ("floor area", "kind=2", "kind=3"),
        ("no way", "yes"),
    )
    assert numbers(ARFF) == [[1.5, 0, 0, 0], [2.5, 0, 1, 1], [3.5, 0, 1, 0], [0, 1, 0, 1]]
    assert "(line 13)" in " ".join(read(ARFF).notes)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("@DATA", "", "no @data"),
        ("string", "relational", "Line 5"),
        ("?,2,d", "?,2", "Line 13 has 3 values"),
        ("{1 2,", "{9 2,", "Line 14"),
        ("d,yes", "d,yes,{2}", "weight"),
    ],
)
def test_a_faulty_arff_file_says_where(read, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(ARFF.replace(old, new))
