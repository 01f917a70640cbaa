"""What is fitted when no flag says: the target, its model, the features and the rows."""

import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

import gdtui
from gdtui.common.errors import InputError
from gdtui.inputs.load import load
from gdtui.settings import Settings
from tests import commands
from tests.conftest import SHARED
from tests.engine.test_reference import assert_agrees

OPEN = SHARED / "expected-open.json"
CASES = json.loads(OPEN.read_text("utf-8"))["tables"] if OPEN.is_file() else []
RANDOM = np.random.default_rng(0)
A, B, C = RANDOM.normal(50, 9, (3, 120)).round(2)
CODES = np.arange(120) % 4
LINE = [[1, 3.1], [2, 4.9], [3, 7.1], [4, 8.9], [5, 11]]


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def notes(loaded):
    return " ".join(loaded.notes)


@pytest.mark.parametrize(
    "case", [pytest.param(c, id=c["why"]) for c in CASES if "--folds" not in c["args"]]
)
def test_reference_table(case, shared, monkeypatch):
    monkeypatch.chdir(shared)
    result = commands.gdtui("run", *case["args"], "--json")
    if "refused" in case:
        assert result.status == 2 and case["refused"] in result.err
        return
    expected = dict(case["expect"])
    assert_agrees(result.json, expected, expected.pop("within", 1e-7))
    assert case.get("notes", "") in " ".join(result.json["notes"])


@pytest.mark.parametrize(
    ("columns", "settings", "target", "model"),
    [
        ({"x": A, "y": B, "z": C}, {}, "y", "linear"),
        ({"x": A, "y": B, "z": C}, {"x": ["x", "y"]}, "z", "linear"),
        ({"OUTCOME": CODES % 2, "a": A}, {}, "OUTCOME", "logistic"),
        ({"y": A, "target": B, "c": C}, {}, "c", "linear"),
        ({"y": 7, "a": A, "b": B, "last": 0}, {}, "b", "linear"),
        ({"label": [f"p{at}" for at in range(120)], "a": A, "b": B}, {}, "b", "linear"),
        ({"label": list("abcdefghijklmnopqrst") * 6, "a": A}, {}, "label", "softmax"),
        ({"a": A, "b": B, "remark": np.where(CODES, np.nan, C)}, {}, "b", "linear"),
        ({"a": A, "b": B, "c": C}, {"drop": "c"}, "b", "linear"),
        ({"label": CODES, "a": A, "pixel": 0}, {}, "label", "softmax"),
        ({"class": CODES % 2 * 2 - 1, "a": A}, {}, "class", "logistic"),
        ({"target": CODES + 1, "a": A}, {}, "target", "softmax"),
        ({"label": CODES, "a": A}, {"method": "lstsq"}, "label", "linear"),
        ({"label": CODES, "a": A}, {"model": "linear"}, "label", "linear"),
        ({"class": A.round(), "b": B}, {}, "class", "linear"),
        ({"target": RANDOM.poisson(1, 120), "a": A}, {}, "target", "linear"),
        ({"target": [1, 2, 3, 4, 5], "a": A[:5]}, {}, "target", "linear"),
        ({"a": A, "y": CODES}, {}, "y", "linear"),
    ],
)
def test_the_default_target_and_model(read, columns, settings, target, model):
    fit = read(table(**columns), **settings).problem
    assert (fit.data.target_name, fit.settings.model) == (target, model)


def test_the_emptiest_features_go_until_half_of_the_rows_are_left(read):
    row = np.arange(120)
    gappy = {"p": row < 50, "q": row >= 80, "r": row % 12 == 0}
    text = table(**{name: np.where(gaps, np.nan, A) for name, gaps in gappy.items()}, y=B)
    loaded = read(text)
    assert (loaded.features, loaded.problem.rows) == (("q", "r"), 73)
    assert "Left out 'p', because" in notes(loaded)
    assert read(text, x=["p", "q"]).problem.rows == 30
    assert read(table(a=np.where(row < 20, np.nan, A), y=np.where(row < 70, np.nan, B))).features


@pytest.mark.parametrize(
    ("columns", "told"),
    [
        ({"a": A, "b": B, "c": C, "y": 2 * A - C + 1}, "'a' and 'c' together"),
        ({"a": A, "kind": list("pqrs") * 30, "b": B, "y": A + CODES**2}, "'a' and 'kind' together"),
        ({f"n{at}": RANDOM.normal(size=120) for at in range(200)} | {"a": A, "y": A}, "'a' rep"),
        ({f"n{at}": RANDOM.normal(size=9) for at in range(9)}, None),
        ({"a": A, "c": C, "y": A + C + (np.arange(120) == 77)}, None),
        ({"a": A, "y": 2 * A + 1}, None),
        ({"a": A, "b": B, "y": (A / 3 + B / 7).round(6)}, "'a' and 'b' together"),
    ],
)
def test_a_perfect_fit_is_explained(read, columns, told):
    found = [note for note in read(table(**columns)).notes if "exactly" in note]
    assert [note[: len(told)] for note in found] == [told] if told else not found


@pytest.mark.parametrize("rows", [5, 3000])
def test_a_text_feature_that_would_memorise_the_rows_is_refused(read, rows):
    with pytest.raises(InputError, match="every row"):
        read(table(day=[f"d{at}" for at in range(rows)], y=range(rows)), x="day")


def test_a_last_column_that_is_passed_over_or_skipped_is_explained(read):
    few = np.where(np.arange(120) < 30, C, np.nan)
    assert "The last column, 'score', is mostly empty" in notes(read(table(a=A, b=B, score=few)))
    with pytest.raises(InputError, match="past the empty column"):
        read(table(**{"a": A, "b": B, "": np.nan, "score": few}), y="score")


def test_a_column_of_moving_averages_with_no_saved_values_is_refused(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["x", "z", "recent"])
    for line, row in enumerate(LINE * 2, 2):
        book.active.append([*row, f"=AVERAGE(B{line - 3}:B{line - 1})" if line > 4 else None])
    book.save(content)
    with pytest.raises(InputError, match="formula"):
        read(content.getvalue())


def test_drop_leaves_out_a_default_feature(read, tmp_path):
    text = table(a=A, b=B, c=C, y=A * B)
    assert read(text, drop=["B", 1]).features == ("c",)
    assert load("cars", Settings(drop=("weight", "horsepower"))).features == (
        "displacement",
        "acceleration",
        "model_year",
    )
    assert list(gdtui.fit({"p": A, "q": B}, C, drop="p").names) == ["b", "q"]
    for bad, message in [
        ({"x": "a"}, "Leave out --drop"),
        ({"y": "b"}, "both --drop and --y"),
        ({"model": "k a"}, "formula"),
        ({"drop": "d"}, "no column 'd'"),
    ]:
        with pytest.raises(InputError, match=message):
            read(text, **{"drop": "b"} | bad)
    with pytest.raises(InputError, match="no feature"):
        load("penguins", Settings(drop=("flipper_length_mm",)))
    with pytest.raises(InputError, match="--drop"):
        read(text + "1,oops,2,3\n")
    (path := tmp_path / "t.csv").write_text(text)
    code = commands.gdtui("run", path, "--drop", "b", "--drop", "a", "--code").out
    assert "usecols=(2, 3)" in code


@pytest.mark.parametrize(
    "beside",
    [
        [["slope", 1.98], ["intercept", 1.06]],
        [[], ["slope", 1.98], ["R2", 0.99]],
        [["Results"], ["n", 5], ["slope", 2], ["b", 1], ["R2", 0.99], ["error", 0.1]],
        [["what", "value"], ["slope", 1.98], ["b", 1.06]],
        [[]] * 7 + [["checked", 2024]],
    ],
)
def test_cells_beside_the_table_are_not_data(read, numbers, beside):
    own = [["p", "q"], *LINE, *[["", ""]] * 2]
    rows = [[*row, "", *notes] for row, notes in zip(own, [*beside, *[[]] * 8], strict=False)]
    ragged = "".join(",".join(map(str, row)) + "\n" for row in rows)
    for content in (ragged, sheet(rows)):
        assert numbers(content) == LINE
        assert "beside the table" in notes(read(content))


@pytest.mark.parametrize("last", ["y", "2020"])
def test_a_spacer_column_hides_no_real_column(read, last):
    text = table(a=A, b=B, **{"": "", "c": C, last: A * B})
    assert read(text).features == ("a", "b", "c")


def sheet(rows, merged=()):
    made, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        made.active.append([None if cell == "" else cell for cell in row])
    for cells in merged:
        made.active.merge_cells(cells)
    made.save(content)
    return content.getvalue()


def test_merged_cells_hold_for_their_rows_and_spare_the_header(read, numbers):
    sites = ["north", "", "", "south", ""]
    rows = [["Survey"], [], ["site", "measured"], ["", "x", "y"]]
    rows += [[site, *row] for site, row in zip(sites, LINE, strict=True)]
    content = sheet(rows, ["A1:C2", "A3:A4", "B3:C3", "A5:A7", "A8:A9"])
    expected = [[at > 2, *row] for at, row in enumerate(LINE)]
    assert (read(content).features, numbers(content)) == (("site", "x"), expected)
    frame = pd.DataFrame(LINE, columns=["x", "y"]).assign(site=["north"] * 3 + ["south"] * 2)
    frame.set_index(["site", "x"]).to_excel(ods := io.BytesIO(), engine="odf")
    assert numbers(ods.getvalue()) == expected


def test_a_formula_with_no_value_is_refused_only_if_it_would_be_used(read, numbers):
    rows = [["x", "z", "twice"], *([*row, f"=2*B{at}"] for at, row in enumerate(LINE, 2))]
    for settings in ({}, {"y": "z"}):
        with pytest.raises(InputError, match="Line 2 has a formula"):
            read(sheet(rows), **settings)
    assert numbers(sheet(rows), x="x", y="z") == numbers(sheet(rows), drop="twice") == LINE
    assert numbers(sheet([["x", "y"], *LINE, ["=SUM(A2:A6)", "=SUM(B2:B6)"]])) == LINE
    with pytest.raises(InputError, match="Line 7 has a formula"):
        read(sheet([["x", "y"], *LINE, ["=A6+1", "=B6+2"]]))


@pytest.mark.parametrize(("value", "refused"), [("0", True), ("12.5", False)])
def test_zeros_that_await_calculation_are_no_saved_values(read, value, refused):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(sheet([["x", "y"], *LINE, [6, "=2*A7"]]))) as old,
        zipfile.ZipFile(content, "w") as new,
    ):
        for name in old.namelist():
            text = old.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
            new.writestr(name, text.replace("<v></v>", f"<v>{value}</v>"))
    if refused:
        with pytest.raises(InputError, match="formula"):
            read(content.getvalue())
    else:
        assert read(content.getvalue()).problem.rows == 6


@pytest.mark.parametrize("error", ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#WERT!"])
def test_a_spreadsheets_error_is_a_missing_value(numbers, error):
    assert numbers(f"x,y\n{error},1\n1,3\n2,{error}\n4,6\n") == [[1, 3], [4, 6]]


def test_values_that_a_file_or_a_frame_declares_are_never_missing(read):
    head = "@attribute r {1, NA, none} % three\n@attribute y real\n@data\n"
    loaded = read(head + "1,2\nNA,3\nnone,5\n?,4\n" * 40)
    assert (loaded.problem.names, loaded.problem.rows) == (("b", "r=NA", "r=none"), 120)
    regions = pd.Series(["EU", "NA"] * 60, dtype="category", name="r")
    assert list(gdtui.fit(regions, A).names) == ["b", "r=NA"]


@pytest.mark.parametrize("text", ['"x,y"\n"1,3"\n"2,5"\n', '"x;""a b"""\n"1;3,5"\n"2;5"\n'])
def test_lines_wrapped_in_quotes_are_named(read, text):
    with pytest.raises(InputError, match="wrapped in quotation marks"):
        read(text)


def save_hdf5(path, X, y):
    h5py = pytest.importorskip("h5py")
    with h5py.File(path, "w", userblock_size=512) as file:
        file["X"], file["y"] = X.T, y[None]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.mat", lambda path, X, y: scipy.io.savemat(path, {"X": X, "y": y[:, None]})),
        ("b.mat", save_hdf5),
        ("c.npy", lambda path, X, y: np.save(path, np.column_stack([X, y]))),
        ("d.npz", lambda path, X, y: np.savez(path, X=X, y=y)),
    ],
)
def test_a_file_of_arrays_gets_two_lines_that_work(tmp_path, capsys, name, save):
    save(path := tmp_path / name, np.column_stack([A, B]), C)
    result = commands.gdtui("run", path)
    first, *code = result.err.strip().splitlines()
    assert result.status == 2 and f"({path.suffix})" in first and len(code) == 2
    exec("\n".join(map(str.strip, code)), {})
    assert "Converged" in capsys.readouterr().out


def test_the_parts_of_a_total_are_named_among_features_that_move_together(read):
    random = np.random.default_rng(0)
    sites = random.integers(0, 9, (14, 16))
    values = sites[np.append(random.integers(0, 10, 3000), [10, 11, 12, 13])]
    lines = [",".join([*(f"c{at}" for at in range(16)), "total"])]
    lines += [",".join(map(str, [*row, row[2] + row[5]])) for row in values]
    notes = read("\n".join(lines)).notes
    assert any(note.startswith("'c2' and 'c5' together reproduce 'total'") for note in notes)
