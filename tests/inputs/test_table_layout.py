import gzip
import io
import zipfile

import pytest

from gdtui.common.errors import InputError

ROWS = [[1.5, 3], [2.5, 5], [4, 6]]
PLAIN = "x,y\n1.5,3\n2.5,5\n4,6\n"

WITH_HEADER = {
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": "  x    y\n 1.5   3\n 2.5 \t 5\n   4   6\n ",
    "markdown": "```\n| x | y |\n|---|--:|\n| 1.5 | 3 |\n| 2.5 | 5 |\n| 4 | 6 |\n```\n",
    "windows line ends": PLAIN.replace("\n", "\r\n"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "quotes": '"x","y"\n"1.5","3"\n"2.5","5"\n"4","6"\n',
    "spaces after commas": 'x, "y"\n1.5, 3\n2.5, "5"\n4 , 6 \n',
    "decimal commas": "x;y\n1,5;3\n2,5;5\n4;6\n",
    "quoted decimal commas": 'x,y\n"1,5",3\n"2,5",5\n4,6\n',
    "decimal commas and spaces": "x y\n1,5 3\n2,5 5\n4 6\n",
    "decimal commas and tabs": "x\ty\n1,5\t3\n2,5\t5\n4\t6\n",
    "title": "Results of 2024\n\n" + PLAIN,
    "title with a comma": "My results, second try\n" + PLAIN,
    "title with a semicolon": "Run 3; 2024\n" + PLAIN,
    "padded title": "Results,\n,\n" + PLAIN,
    "export details": "Exported,2024-01-01\nRows,3\n\n" + PLAIN,
    "export details without a gap": "Rows,3\nVersion,2\n" + PLAIN,
    "separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "comments": "# a note, 1, 2\nx,y\n1.5,3\n# 7,8\n#9,10\n2.5,5\n% more\n4,6\n",
    "long preamble": "# note 1\n" * 500 + PLAIN,
    "numpy header": "# x y\n1.5 3\n2.5 5\n4 6\n",
    "numpy header with commas": "# x,y\n1.5,3\n2.5,5\n4,6\n",
    "units row": "x,y\n(m),(kg)\n1.5,3\n2.5,5\n4,6\n",
    "numbered columns": "x,y\n(1),(2)\n1.5,3\n2.5,5\n4,6\n",
    "bare units row": "x,y\n-,kg\n1.5,3\n2.5,5\n4,6\n",
    "group names": "size,\n" + PLAIN,
    "footer": PLAIN + "\nSource: a survey of 2024\n",
    "footer under spaces": "x y\n1.5 3\n2.5 5\n4 6\nEnd of the file\n",
    "total": "name,x,y\na,1.5,3\nb,2.5,5\nc,4,6\nTotal,8,14\n",
    "total under numbers": PLAIN + "Total,14\n",
    "repeated header": "x,y\n1.5,3\nx,y\n2.5,5\n4,6\n",
    "empty rows": "\n\nx,y\n\n1.5,3\n,\n  \n2.5,5\n4,6\n,\n,\n",
    "empty columns": ",x,,y,\n,1.5,,3,\n,2.5,,5,\n,4,,6,\n",
    "separator after rows only": "x,y\n1.5,3,\n2.5,5,\n4,6,\n",
    "separator after header only": "x,y,\n1.5,3\n2.5,5\n4,6\n",
    "optional last column": "x,y,note\n1.5,3\n2.5,5,odd\n4,6\n",
    "gaps": "x,y\nNA,1\n1.5,3\n?,2\n2.5,5\n7,\n4,6\n#N/A,2\n-,1\nnull,NaN\n",
    "first row all gaps": "x,y\nNA,NA\n1.5,3\n2.5,5\n4,6\n",
    "short row": PLAIN + "7\n",
    "text column": "x,name,y\n1.5,Model 3,3\n2.5,Model 5,5\n4,Model 7,6\n",
    "text with tabs": "x\tname\ty\n1.5\tModel 3\t3\n2.5\tModel 5\t5\n4\tModel 7\t6\n",
    "text with other separators": "x,tags,y\n1.5,a;1;b,3\n2.5,c;2;d,5\n4,e;3;f,6\n",
    "text with a line break": 'x,note,y\n1.5,"two\nlines, here",3\n2.5,b,5\n4,c,6\n',
    "inches": 'x,size,y\n1.5,5" disk,3\n2.5,b,5\n4,c,6\n',
    "colours": "colour,x,y\n#ff0000,1.5,3\n#00ff00,2.5,5\n#0000ff,4,6\n",
    "dates": "day,x,y\n2024-01-01 10:00,1.5,3\n02.01.2024,2.5,5\n3/1/2024,4,6\n",
    "pandas index": ",x,y\n0,1.5,3\n1,2.5,5\n2,4,6\n",
    "saved twice": "Unnamed: 0,x,y\n0,1.5,3\n1,2.5,5\n2,4,6\n",
    "id": "ID,x,y\n7,1.5,3\n8,2.5,5\n9,4,6\n",
    "id last": "x,y,id\n1.5,3,1\n2.5,5,2\n4,6,3\n",
    "hash": "#,x,y\n1,1.5,3\n2,2.5,5\n3,4,6\n",
    "R row names": '"x" "y"\n"1" 1.5 3\n"2" 2.5 5\n"3" 4 6\n',
    "constant": "one,x,y\n1,1.5,3\n1,2.5,5\n1,4,6\n",
}


@pytest.mark.parametrize("text", WITH_HEADER.values(), ids=WITH_HEADER)
def test_one_table_saved_many_ways(read, numbers, text):
    data = read(text).problem.data
    assert (data.feature_names, data.target_name) == (("x",), "y")
    assert numbers(text) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "1.5,3\n2.5,5\n4,6\n",
        "1,5;3\n2,5;5\n4;6\n",
        "1,5 3\n2,5 5\n4 6\n",
        "1,5 3,0\n2,5 5,0\n4,0 6,0\n",
        "A title\n1.5,3\n2.5,5\n4,6\n",
        "NA,1\n1.5,3\n2.5,5\n4,6\n",
        "a,1.5,3\nb,2.5,5\nc,4,6\n",
        '1.5   3\t"a b"\n2.5   5\t"c"\n4   6\t"d e f"\n',
        "1.5,3,\n2.5,5\n4,6\n",
    ],
)
def test_without_a_header_no_row_is_lost(read, numbers, text):
    assert numbers(text) == ROWS
    assert "no header" in " ".join(read(text).notes)


@pytest.mark.parametrize(
    ("header", "names"),
    [("country,2019,2020", ("2019", "2020")), (",0,1", ("0", "1")), ("n,x,2020", ("x", "2020"))],
)
def test_names_may_be_numbers(read, numbers, header, names):
    text = f"{header}\na,1.5,3\nb,2.5,5\nc,4,6\n"
    assert read(text).columns == names
    assert numbers(text) == ROWS


def test_a_first_row_that_counts_up_is_data(numbers):
    assert numbers("0,1\n1,2.5\n2,4\n") == [[0, 1], [1, 2.5], [2, 4]]
    assert len(numbers("2000,2001\n2010,2500\n2020,2700\n")) == 3
    assert len(numbers("2000,2001\n1200,2500\n700,2700\n")) == 3


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "面积"),
        ("utf-8-sig", "größe"),
        ("utf-16", "面积"),
        ("utf-16-le", "größe"),
        ("utf-16-be", "x"),
        ("cp1252", "größe"),
        ("cp1252", "température °C"),
        ("cp1252", "año"),
        ("cp1252", "µm"),
        ("cp1252", "área"),
        ("gbk", "面积"),
        ("gbk", "房屋面积"),
        ("cp1251", "площадь"),
        ("utf-8", "\x1b[31mred\x1b[0m"),
        ("utf-8", "[red]"),
        ("utf-8", "=1+1"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 100])
def test_names_survive_their_encoding(read, encoding, name, repeats):
    text = f"{name},y\n" + "1.5,3\n2.5,5\n4,6\n" * repeats
    assert read(text.encode(encoding)).columns == (name, "y")


def test_the_encoding_can_be_given(read):
    content = "面積,家賃\n1,2\n3,5\n".encode("shift_jis")
    assert read(content, encoding="shift_jis").columns == ("面積", "家賃")
    assert read(PLAIN.encode("utf-8-sig"), encoding="utf-8").columns == ("x", "y")
    with pytest.raises(InputError, match="--encoding"):
        read(PLAIN, encoding="utf-16")


def workbook():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), "<workbook/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n", "one row"),
        ("y\n1\n2\n3\n", "one column"),
        ("a,b\nc,d\ne,f\n", "no rows of numbers"),
        ("x,y\n1,2\n1,3\n", "'x' is constant"),
        ("x,y\n1,NA\n2,NA\nNA,3\nNA,4\n", "Every row lacks"),
        ('[{"x": 1, "y": 2},\n{"x": 2, "y": 3}]', "JSON"),
        (workbook(), "workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "workbook"),
        (gzip.compress(PLAIN.encode(), mtime=0), "archive"),
        (bytes(range(256)) * 4, "binary"),
        (PLAIN + "1,2,3\n", "Line 5 has 3 values, not 2"),
        ("x,y\n1,2,3\n1.5,3\n2.5,5\n", "Line 2 has 3 values, not 2"),
        ("1,2,3\n1.5,3\n2.5,5\n", "Line 1 has 3 values, not 2"),
        ("x,y\n1,200,3\n2,500,5\n4,000,7\n", "Line 1 names 2 columns"),
        ("x,y\n1,200,3\n2,500,5\n3,100,7\n", "Line 1 names 2 columns"),
        ("x z y\n1 2 3\n4 5\n6 7 8\n", "Line 3 has 2 values, not 3"),
        ('x,y,note\n1,2,a\n2,3,b\n3,4,"c\n4,5,d\n5,7,e\n', "Line 4 opens a quotation"),
        ('x,y,note\n1,2,"a\n2,3,b\n3,4,c\n', "Line 2 opens a quotation"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_says_why(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_one_row_and_wide_tables_can_be_fitted(numbers):
    assert numbers("x,y\n1,2\n", x="x") == [[1, 2]]
    assert numbers("a,b,c,y\n1,2,3,4\n5,7,6,9\n") == [[1, 2, 3, 4], [5, 7, 6, 9]]
