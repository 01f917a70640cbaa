"""A table with no tuning flags ends at a good fit, and the report stays short."""

import re
import shlex
import signal

import numpy as np
import pytest
from commands import gdtui
from pytest import approx
from sklearn.datasets import load_diabetes, load_digits, load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale

from gdtui import fit
from gdtui.engine.numerics.runs.iterates import Iterates
from gdtui.export.command import command_line
from gdtui.lab.builder import SceneBuilder
from gdtui.lab.finishing import StopRequested
from gdtui.lab.setup import END, Setup


def saved(tmp_path, x, y, heading="y"):
    header = ",".join([*(f"x{index}" for index in range(x.shape[1])), heading])
    np.savetxt(
        path := tmp_path / "table.csv", np.c_[x, y], "%.17g", ",", header=header, comments=""
    )
    return path


def valley(narrowness):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 1)) + random.normal(size=(200, 3)) / narrowness
    return x, x @ [3, -2, 1] + random.normal(size=200) / 10


@pytest.mark.parametrize(("narrowness", "method"), [(1, "gd"), (28, "gd"), (1_000, "lstsq")])
def test_a_line_is_fitted_however_narrow_its_valley(tmp_path, narrowness, method):
    x, y = valley(narrowness)
    result = gdtui("run", saved(tmp_path, x, y), "--json").json
    assert (result["outcome"], result["method"]) == ("converged", method)
    assert result["params"][1:] == approx(LinearRegression().fit(x, y).coef_, rel=1e-5)
    assert (result["steps"] > 10_000) == (narrowness == 28)
    assert any("--method gd" in note for note in result["notes"]) == (method != "gd")


@pytest.mark.parametrize("flags", ["--method gd", "--steps 50", "--alpha 0.1", "--view paths"])
def test_gradient_descent_stays_when_it_is_asked_for_or_tuned(tmp_path, flags):
    result = gdtui("run", saved(tmp_path, *valley(1_000)), *flags.split(), "--json").json
    assert (result["method"], result["outcome"]) == ("gd", "unfinished")


def test_a_huber_loss_with_errors_far_above_delta_converges():
    x, y = valley(100)
    assert fit(np.tile(x, (20, 1)), np.tile(1e5 * y, 20), loss="huber").outcome == "converged"


def test_python_chooses_as_the_command_line_does():
    assert fit(*valley(1_000)).method == "lstsq"
    assert fit(*valley(1_000), method="gd").method == "gd"


def test_the_command_that_the_app_copies_gives_the_run_on_screen(tmp_path):
    scene = SceneBuilder().build(Setup(str(saved(tmp_path, *valley(1_000))), step=END))
    result = gdtui(*shlex.split(command_line(scene, "run"))[1:], "--json").json
    assert (result["method"], result["loss"]) == ("gd", scene.run.loss)


def test_softmax_on_the_digits_reaches_its_minimum(tmp_path):
    x, y = load_digits(return_X_y=True)
    file = saved(tmp_path, x, y, "label")
    result = gdtui("run", file, "--l2", 0.001, "--json").json
    other = LogisticRegression(C=1 / (2 * 0.001 * len(y)), tol=1e-9, max_iter=1_000)
    chances = other.fit(scale(x), y).predict_proba(scale(x))[np.arange(len(y)), y]
    assert result["outcome"] == "converged"
    assert result["loss"] == approx(-np.log(chances).mean() + 0.001 * np.sum(other.coef_**2))
    text = gdtui("run", file, "--l2", 0.001).out
    assert "Of the 620 parameters, these 20" in text and len(text.splitlines()) < 90


def test_one_value_that_separates_leaves_the_other_weights_right(tmp_path):
    random = np.random.default_rng(0)
    x = np.c_[random.normal(size=(6_000, 5)), np.arange(6_000) < 4]
    y = (x[:, :5].sum(axis=1) + random.logistic(size=6_000) > 0) & (x[:, 5] == 0)
    result = gdtui("run", saved(tmp_path, x, y), "--json").json
    others = LogisticRegression(C=np.inf, tol=1e-10).fit(x[4:, :5], y[4:])
    assert result["params"][1:6] == approx(others.coef_[0], rel=1e-4)
    assert result["finding"] == "separable" and result["steps"] < 30
    advised = gdtui("run", *result["fix"], "--json").json
    assert (advised["outcome"], advised["method"]) == ("converged", result["method"])


@pytest.mark.parametrize("method", [None, "sgd"])
@pytest.mark.parametrize("table", ["diabetes", "wine"])
def test_a_network_ends_lower_than_a_line(table, method):
    x, y = load_diabetes(return_X_y=True)
    if table == "wine":
        y, x = load_wine().data[:, 0], load_wine().data[:, 1:]
    line = np.mean((LinearRegression().fit(x, y).predict(x) - y) ** 2)
    assert fit(x, y, model="network", method=method).loss < line


def test_a_short_run_prints_every_step_with_its_gradient():
    text = gdtui("run", "x^2 + 2y^2", "--start", "1,1", "--alpha", 0.1, "--steps", 12).out
    rows = np.array(
        [line.split() for line in text.splitlines() if re.match(r" +\d+  ", line)], float
    )
    x, y = 0.8 ** np.arange(13), 0.6 ** np.arange(13)
    assert rows == approx(np.c_[np.arange(13), x**2 + 2 * y**2, x, y, 2 * x, 4 * y], rel=1e-5)


def test_with_batches_the_printed_gradient_is_the_one_that_was_used():
    text = gdtui("run", "two-weights", "--method", "sgd", "--alpha", 0.01, "--steps", 5).out
    rows = np.array(
        [line.split() for line in text.splitlines() if re.match(r" +\d+  ", line)], float
    )
    assert "(batch)" in text
    assert rows[1:, 2:4] == approx(rows[:-1, 2:4] - 0.01 * rows[:-1, 4:6], rel=1e-4)


def test_a_single_point_gets_no_curve():
    assert "Loss" not in gdtui("run", "bowl", "--steps", 0).out
    assert "Loss" in gdtui("run", "bowl", "--steps", 1).out


def test_ctrl_c_gives_the_result_so_far(monkeypatch):
    advance, flags = Iterates.advance, ["moons", "--alpha", 0.5, "--folds", 3, "--json"]

    def interrupted(self, *limits):
        advance(self, *limits)
        if self.steps > 100:
            signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with monkeypatch.context() as patch:
        patch.setattr(Iterates, "advance", interrupted)
        stopped = gdtui("run", *flags)
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler
    result = stopped._replace(status=0).json
    assert stopped.status == 130 and "Ctrl+C" in result["notes"][-1]
    assert 100 < result["steps"] < 10_000 and "folds" not in result["scores"]
    assert result["params"] == gdtui("run", *flags, "--steps", result["steps"]).json["params"]


def test_ctrl_c_after_the_run_keeps_its_verdict(monkeypatch):
    def interrupted(fit, settings, on_progress):
        raise StopRequested

    monkeypatch.setattr("gdtui.lab.builder.fold_scores", interrupted)
    stopped = gdtui("run", "cars", "--method", "newton", "--folds", 5, "--json")
    result = stopped._replace(status=0).json
    assert (stopped.status, result["outcome"]) == (130, "converged")
    assert any("results are missing" in note for note in result["notes"])


def test_advice_never_asks_to_remove_a_flag_that_was_not_given(tmp_path):
    x = np.random.default_rng(0).normal(size=(2_000, 20))
    text = gdtui("run", saved(tmp_path, x, x.sum(axis=1) > 0)).out
    assert "Chose Adam" in text and "Run it again with" in text and "without" not in text


def test_a_short_run_on_batches_keeps_its_whole_rate():
    flags = "moons --method momentum --batch 16 --steps 300 --columns alpha --json"
    assert len(set(gdtui("run", *flags.split()).json["history"]["alpha"][:-1])) == 1
