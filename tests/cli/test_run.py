import csv
import io
import shlex
import subprocess
import sys

import pytest
from commands import gdtui
from learner import in_lab

from gdtui.common.errors import InputError
from gdtui.export.command import command_line
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.fit_readings import prediction
from gdtui.lab.setup import Setup


def test_text_has_the_curve_the_steps_and_the_verdict():
    out = gdtui("run", "bowl", "--alpha", "0.11", "--steps", "3").out
    assert any("⠁" <= character <= "⣿" for character in out)
    assert ["3", "686.718", "9.08076", "165.715"] in [line.split() for line in out.splitlines()]
    verdict = gdtui("run", "bowl", "--alpha", "0.11", "--steps", "3", "--json").json["verdict"]
    assert verdict in " ".join(out.split())


@pytest.mark.parametrize("words", [["--ascii", "run", "cars"], ["run", "two-wells", "--ascii"]])
def test_ascii_is_pure(words):
    out = gdtui(*words).out
    assert out.isascii()
    assert "alpha" in out


def test_csv_has_every_step_in_the_datas_units():
    out = gdtui("run", "line", "--alpha", "0.05", "--steps", "2", "--csv").out
    header, *rows = csv.reader(io.StringIO(out))
    assert header == ["step", "loss", "b", "w"]
    assert [float(cell) for cell in rows[0]] == [0, 37.75, 0, 0]
    assert [float(cell) for cell in rows[2][2:]] == pytest.approx([0.67375, 1.95])
    last = gdtui("run", "penguins", "--csv").out.splitlines()[-1].split(",")
    assert float(last[2]) == pytest.approx(-5780.831, rel=1e-5)


def test_column_names_stay_text(tmp_path):
    file = tmp_path / "odd.csv"
    file.write_text(
        "=1+1,[red],面积,a\x1b[2Jb,y\n"
        + "".join(f"{k},{k * k},{k**3},{k % 3},{k + 1}\n" for k in (3, 1, 4, 9, 5, 7)),
        "utf-8",
    )
    header = gdtui("run", file, "--csv", "--steps", "1").out.splitlines()[0]
    assert header.startswith("step,loss,b,'=1+1,[red],面积,a")
    text = gdtui("run", file, "--steps", "1").out
    assert "[red]" in text
    assert "\x1b" not in header + text
    for view in ("paths", "table", "predicted"):
        assert "\x1b" not in in_lab(str(file), view=view).press("nni")


def test_a_formula_or_a_value_may_begin_with_a_minus():
    result = gdtui("run", "--start", "-1,-2", "-x + x^2 + y^2", "--steps", "0", "--json").json
    assert (result["params"], result["loss"]) == ([-1, -2], 6)


def test_a_prediction_is_in_the_datas_units():
    result = gdtui("run", "penguins", "--predict", "200", "--json").json
    assert result["prediction"] == pytest.approx(-5780.831358 + 200 * 49.685566, rel=1e-5)


def test_a_race_and_a_sweep():
    race = gdtui("run", "bowl", "--alpha", "0.01", "--view", "race", "--json").json["runs"]
    assert [(run["method"], run["steps"] > 1) for run in race] == [
        ("gd", True),
        ("newton", False),
        ("lstsq", False),
    ]
    sweep = gdtui("run", "bowl", "--view", "sweep", "--json").json["sweep"]
    assert min(sweep, key=lambda point: point["steps"]) == {
        "alpha": pytest.approx(0.05),
        "steps": 1,
    }
    rates = gdtui("run", "bowl", "--rates", "0.05,0.1,0.2", "--json").json["runs"]
    assert [run["outcome"] for run in rates] == ["converged", "oscillating", "diverged"]


@pytest.mark.parametrize(
    ("problem", "keys"),
    [
        ("bowl", "nnn+"),
        ("penguins", "nn+s"),
        ("cars", "Mjjjj<enter>nnnnn"),
        ("two-wells", "*nnm"),
        ("-x^2 + x^4", "LLe"),
        ("line", "d0.5<enter>nnnb-nn"),
    ],
)
def test_the_exported_command_reproduces_the_screen(problem, keys):
    learner = in_lab(problem)
    learner.press(keys)
    scene = learner.lab.scene
    result = gdtui(*shlex.split(command_line(scene, "run"))[1:], "--json").json
    assert (result["steps"], result["loss"]) == (scene.step, scene.run.loss)
    assert result["params"] == scene.run.params.tolist()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run bowl --alpha fast", "--alpha: 'fast' is not a number"),
        ("run bowl --alpha 0", "above 0"),
        ("run bowl --alpha nan", "not a number"),
        ("run bowl --alpha", "requires an argument"),
        ("run bowl --alpah 1", "--alpha"),
        ("run bowl --method newtn", "Did you mean 'newton'"),
        ("run bowl --steps 2000000", "limit of 1,000,000"),
        ("run bowl --start 1,2", "start"),
        ("run bowl --x size", "formula"),
        ("run bowl --method sgd", "formula"),
        ("run bowl --beta 0.5", "--method momentum"),
        ("run bowl --tol 1e-3", "--stop loss"),
        ("run bowl --json --csv", "one of"),
        ("run bowl --view contours", "does not apply"),
        ("run bowl --predict 3", "formula"),
        ("run cars --predict 3", "one number for each"),
        ("run two-wells --method lstsq", "quadratic"),
        ("run penguin-sex --model linear", "'sex' holds text"),
        ("run pengiuns", "penguins"),
        ("run missing.csv", "missing.csv"),
        ("run 'x^^2'", "^"),
        ("run", "PROBLEM"),
        ("rnu bowl", "Did you mean 'run'"),
        ("houses.csv", "after 'gdtui run'"),
        ("run bowl --lr 1", "Did you mean '--alpha'"),
        ("run bowl --iterations 5", "Did you mean '--steps'"),
        ("run cars --x weight year", "--x before each column"),
        ("read newtn", "Did you mean 'newton'"),
        ("read 99", "they run from 1 to"),
        ("read slope:99", "no page 99"),
        ("demo rase", "Did you mean 'race'"),
        ("lab bowl", "ssh -t"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(words, cause):
    status, out, err = gdtui(*shlex.split(words))
    assert (status, out) == (2, "")
    assert cause in err
    assert len(err.splitlines()) <= 3


def imported_by(*arguments, cwd=None):
    command = [sys.executable, "-X", "importtime", "-m", "gdtui", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=cwd)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_commands_import_only_what_they_need(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('the learner’s own file was imported')")
    assert not imported_by("list", cwd=tmp_path) & {"numpy", "textual", "plotext"}
    assert not imported_by("run", "penguins", "--json", cwd=tmp_path) & {"textual", "plotext"}


@pytest.mark.parametrize(
    ("words", "outcome", "advises"),
    [
        ("(x-100)^2 --start 0 --alpha .1 --stop none --steps 21", "converged", False),
        ("parabola", "converged", False),
        ("e^x+e^-x", "converged", False),
        ("x^2+y --method newton --start 1,1", "undefined", False),
        ("sqrt(x) --start 1", "undefined", False),
        ("abs(x)^1.5 --start 1 --alpha .1", "oscillating", True),
        ("cars --x weight --holdout 0.2 --alpha 1", "diverged", True),
    ],
)
def test_the_fix_is_a_whole_command_that_converges(words, outcome, advises):
    result = gdtui("run", *words.split(), "--json").json
    assert (result["outcome"], bool(result["fix"])) == (outcome, advises)
    if advises:
        fixed = gdtui("run", *result["fix"], "--json").json
        assert (fixed["outcome"], fixed["rows"]) == ("converged", result["rows"])


@pytest.mark.parametrize(
    ("rows", "params"),
    [("-1,-2 0,0 1,2", [0, 2]), ("1,5 2,5 4,5", [5, 0]), ("1,3 2,6 7,21", [0, 3])],
)
def test_a_best_value_of_zero_is_exactly_zero(tmp_path, rows, params):
    (tmp_path / "a.csv").write_text("\n".join(["x,y", *rows.split()]))
    found = gdtui("run", tmp_path / "a.csv", "--y", "y", "--method", "lstsq", "--json").json
    assert found["params"] == params


def test_csv_headings_differ_and_garbled_names_are_told(tmp_path):
    (tmp_path / "a.csv").write_text("loss,step,面积\n1,2,3\n2,1,5\n4,4,4\n", "gbk")
    _, out, err = gdtui("run", tmp_path / "a.csv", "--encoding", "utf-8", "--steps", 1, "--csv")
    assert len(set(out.splitlines()[0].split(","))) == 5 and "set --encoding" in err


@pytest.mark.parametrize("typed", ["Gentoo,210", ["Gentoo", 210], "0,1,210", [0, 1, 210]])
def test_the_lab_and_lessons_predict_for_labels_as_run_does(typed):
    columns = ["species", "flipper_length_mm"]
    setup = Setup("penguins").changed({"x": columns, "method": "lstsq", "step": 1})
    scene = SceneBuilder().build(setup.changed({"predict": typed}))
    flags = ["--x", columns[0], "--x", columns[1], "--method", "lstsq", "--predict", "Gentoo,210"]
    expected = gdtui("run", "penguins", *flags, "--json").json["prediction"]
    assert scene.asked == (0, 1, 210) and prediction(scene) == pytest.approx(expected)
    assert gdtui(*shlex.split(command_line(scene, "run"))[1:], "--json").json["prediction"] == (
        pytest.approx(expected)
    )
    with pytest.raises(InputError, match="Emperor"):
        SceneBuilder().build(setup.changed({"predict": "Emperor,210"}))


@pytest.mark.parametrize("labels", [("a, b", "c; d"), ("1", "2")])
def test_a_lone_label_is_predicted_for_whatever_its_spelling(labels, tmp_path):
    first, second = (f"'{label}'" for label in labels)
    head = f"@relation r\n@attribute kind {{{first},{second}}}\n@attribute y numeric\n@data\n"
    (table := tmp_path / "t.arff").write_text(head + f"{first},3\n{second},8\n" * 3)
    for label, expected in zip(labels, (3, 8), strict=True):
        typed = label if label.isdigit() else f'"{label}"'
        result = gdtui("run", str(table), "--method", "lstsq", "--predict", typed, "--json").json
        assert result["prediction"] == pytest.approx(expected)


def test_a_run_imports_only_its_own_method(tmp_path):
    code = "import sys, gdtui.cli.main as m; m.gdtui(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, "run", "penguins", "--alpha", "0.1", "--scale"]
    imported = subprocess.check_output(command, text=True, cwd=tmp_path)
    assert "methods.gradient_descent" in imported
    assert "methods.adam" not in imported
