import csv
import io
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import gdtui

from gdtui.export.command import fix_arguments
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.setup import END, Setup

HOUSES = "size,town,price\n" + "".join(
    f"{size},{town},{10 + 2 * size + 5 * (town == 'york')}\n"
    for size, town in zip(range(1, 7), ["ayr", "york", "york"] * 2, strict=True)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "houses.csv").write_text(HOUSES)
    return tmp_path


def table(words):
    status, out, error = gdtui("run", *words.split(), "--csv")
    assert status == 0, error
    return list(csv.DictReader(io.StringIO(out)))


def test_every_typed_example_gets_a_prediction():
    words = [
        "run",
        "houses.csv",
        "--method",
        "lstsq",
        "--predict",
        "10,York",
        "--predict",
        "1,5;ayr",
    ]
    assert gdtui(*words, "--json").json["predictions"] == pytest.approx([35, 13])
    assert "= 35" in gdtui(*words).out and "= 13" in gdtui(*words).out
    assert gdtui(*words[:4], "--predict", "10,1", "--json").json["prediction"] == pytest.approx(35)


def test_a_files_rows_come_back_with_their_predictions(folder):
    (folder / "new.csv").write_text("id;town;size\n007;york;-1,5\n=1+1;ayr;\n9;Ayr;4\n")
    rows = table("houses.csv --method lstsq --predict new.csv")
    assert [row["id"] for row in rows] == ["007", "'=1+1", "9"]
    assert [row["size"] for row in rows] == ["-1.5", "", "4"]
    found = [float(row["predicted price"] or "nan") for row in rows]
    assert found == pytest.approx([12, np.nan, 18], nan_ok=True)


@pytest.mark.parametrize("text", ["x\n2\n10\n", "2\n10\n", "y,x\n,2\n,10\n"])
def test_a_file_of_one_feature(folder, text):
    (folder / "new.csv").write_text(text)
    rows = table("line --method lstsq --predict new.csv")
    assert [float(row["predicted y"]) for row in rows] == pytest.approx([4.8, 20])


def test_a_class_is_predicted_with_its_chances():
    (row,) = table("penguin-species --method newton --predict 48,222")
    chances = {key: float(value) for key, value in row.items() if key.startswith("prob")}
    assert row["predicted species"] == "Gentoo" and chances["probability of Gentoo"] > 0.99
    assert sum(chances.values()) == pytest.approx(1)


def test_extra_columns_hold_what_they_name():
    rows = table("bowl --alpha 0.01 --decay 1 --steps 3 --columns gradient,alpha")
    for row in rows:
        assert float(row["gradient norm"]) == pytest.approx(abs(20 * float(row["w"]) - 15.9))
    assert [float(row["alpha"]) for row in rows[:3]] == pytest.approx([0.01, 0.005, 0.01 / 3])
    assert rows[3]["alpha"] == ""

    last = table("wave --columns held-out,scaled")[-1]
    result = gdtui("run", "wave", "--json", "--columns", "held-out").json
    assert float(last["held-out loss"]) == pytest.approx(result["scores"]["test"]["loss"])
    assert result["history"]["held-out loss"][-1] == float(last["held-out loss"])
    assert float(last["w[x] (scaled)"]) == result["scaled_params"][1] != result["params"][1]


def test_the_csv_of_a_race_holds_every_run():
    rows = table("bowl --race gd:0.01,momentum:0.02 --steps 2")
    assert len({row["run"] for row in rows}) == 2
    assert [float(row["w"]) for row in rows[1::3]] == pytest.approx([-3.041, -2.082])


def test_a_lessons_fix_runs_from_any_folder(folder, monkeypatch):
    asked = {"problem": "houses.csv", "test": "houses.csv", "x": "size", "alpha": 5}
    scene = SceneBuilder().build(Setup(base=folder, step=END).changed(asked))
    monkeypatch.chdir("/")
    result = gdtui("run", *fix_arguments(scene), "--json").json
    assert (result["outcome"], result["names"]) == ("converged", ["b", "size"])
    assert "test" in result["scores"]


@pytest.mark.parametrize(
    ("words", "name", "start"),
    [
        ("bowl --alpha 5", "a.png", b"\x89PNG"),
        ("line --gap", "a.PDF", b"%PDF"),
        ("moons --steps 20", "a.svg", b"<?xml"),
        ("cars --race gd,adam --steps 9", "a.svg", b"<?xml"),
        ("bowl --view sweep", "a.svg", b"<?xml"),
        ("penguin-species --x 3 --x 4 --x 5 --steps 0", "a.svg", b"<?xml"),
    ],
)
def test_a_figure_is_saved_in_its_format(folder, words, name, start):
    assert gdtui("run", *words.split(), "--figure", name)[0] == 0
    assert (folder / name).read_bytes().startswith(start)


def test_a_figure_shows_names_as_they_are(folder):
    (folder / "odd.csv").write_text("$\\frac{a$,<b>&\n1,3\n2,5\n3,6\n")
    assert gdtui("run", "odd.csv", "--figure", "a.svg")[0] == 0
    ElementTree.parse(folder / "a.svg")
    assert "<!-- $\\frac{a$ -->" in (folder / "a.svg").read_text()


@pytest.mark.parametrize(
    ("given", "ending"),
    [
        ({"steps": 5}, ": after 5 steps"),
        ({"steps": 10_000}, ": after 10,000 steps"),
        ({}, ": unfinished at step 10,000"),
        ({"steps": 2, "alpha": 1}, ": diverged at step 2"),
    ],
)
def test_a_run_that_took_the_steps_asked_for_is_not_headed_unfinished(given, ending):
    from gdtui.export.panels import title

    scene = SceneBuilder().build(Setup("bowl", step=END).changed({"alpha": 1e-6} | given))
    assert title(scene, 200).endswith(ending)


def test_a_figure_never_replaces_a_file(folder):
    (folder / "a.svg").write_text("mine")
    assert gdtui("run", "bowl", "--figure", "a.svg")[:2] == (2, "")
    assert (folder / "a.svg").read_text() == "mine"


def test_without_matplotlib_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, error = gdtui("run", "bowl", "--figure", "a.svg")
    assert status == 2 and "pip install matplotlib" in error


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("houses.csv --predict 3,bath", "'bath'"),
        ("houses.csv --predict 3", "size, town"),
        ("houses.csv --predict 3,7", "'ayr' and 'york'"),
        ("houses.csv --predict gone.csv", "gone.csv"),
        ("houses.csv --predict houses.csv --predict 3,ayr", "not both"),
        ("bowl --columns alpha", "--csv"),
        ("bowl --csv --columns held-out", "--holdout"),
        ("bowl --csv --columns gradeint", "'gradient'"),
        ("bowl --figure a.jpg", ".svg"),
        ("bowl --figure nowhere/a.svg", "nowhere"),
        ("bowl --code --json", "one of"),
        ("bowl --code --race gd,adam", "one run"),
        ("bowl --rates 0.1 --view table", "rates view"),
    ],
)
def test_what_cannot_be_exported_says_why(words, cause):
    status, out, error = gdtui("run", *words.split())
    assert (status, out) == (2, "") and cause in error
