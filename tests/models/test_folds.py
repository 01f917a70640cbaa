"""Cross-validation and the learning curve, against scikit-learn and closed forms."""

import numpy as np
import pytest
from commands import gdtui
from models.fits import fit_of, noisy
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gdtui.engine.verdict.experiments.folds import first_rows, folds_of


def saved(tmp_path, data):
    path = tmp_path / "table.csv"
    y = [data.labels[int(code)] for code in data.target] if data.labels else data.target
    np.savetxt(path, np.c_[data.features, y], "%s", ",", header="p,q,r,y", comments="")
    return path


def left_out_error(model, data):
    scores = cross_val_score(
        model, data.features, data.target, cv=LeaveOneOut(), scoring="neg_mean_squared_error"
    )
    return -scores.mean()


def test_the_shared_case(shared):
    file = shared / "data/small/target-first.csv"
    scores = gdtui("run", file, "--method", "lstsq", "--folds", 24, "--json").json["scores"]
    assert scores["folds"]["loss"] == approx(0.249994682754)


@pytest.mark.parametrize("method", ["lstsq", "gd"])
def test_leaving_one_out_matches_scikit_learn(tmp_path, method):
    data = noisy(0, rows=25)
    result = gdtui("run", saved(tmp_path, data), "--method", method, "--folds", 25, "--json").json
    error = left_out_error(LinearRegression(), data)
    expected = {"loss": error, "rmse": error**0.5, "r2": 1 - error / data.target.var()}
    assert result["scores"]["folds"] == approx(expected, rel=1e-4)
    assert result["rows"] == 25


def test_each_fold_is_scaled_by_its_own_training_rows(tmp_path):
    data = noisy(0, rows=12)
    result = gdtui("run", saved(tmp_path, data), "--l2", 0.5, "--folds", 12, "--json").json
    model = make_pipeline(StandardScaler(), Ridge(0.5 * 11))
    assert result["scores"]["folds"]["loss"] == approx(left_out_error(model, data), rel=1e-4)


def test_a_classifier_counts_every_row_once(tmp_path):
    data = noisy(3, rows=30)
    result = gdtui("run", saved(tmp_path, data), "--l2", 0.1, "--folds", 30, "--json").json
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / (2 * 0.1 * 29), tol=1e-9))
    predicted = cross_val_predict(model, data.features, data.target, cv=LeaveOneOut())
    assert result["scores"]["folds"]["accuracy"] == approx(np.mean(predicted == data.target))
    assert np.sum(result["scores"]["folds"]["confusion"]) == 30


@pytest.mark.parametrize("folds", [2, 5, 7])
def test_the_folds_share_out_the_rows_and_each_class(folds):
    data = noisy(3, rows=61)
    parts = list(folds_of(fit_of(data, folds=folds)))
    held = np.concatenate([part.held_out.features[:, 0] for part in parts])
    assert sorted(held) == sorted(data.features[:, 0])
    for part in parts:
        assert not set(part.data.features[:, 0]) & set(part.held_out.features[:, 0])
        assert part.rows + len(part.held_out.target) == 61
    counts = [np.bincount(part.held_out.target.astype(int), minlength=3) for part in parts]
    assert np.ptp(counts, axis=0).max() <= 1


def test_the_seed_draws_the_folds(tmp_path):
    file = saved(tmp_path, noisy(0))
    runs = [gdtui("run", file, "--folds", 3, "--seed", seed, "--json").json for seed in (1, 1, 2)]
    first, again, other = (each["scores"]["folds"] for each in runs)
    assert first == again != other


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("wave --folds 16", "15 rows"),
        ("wave --folds 1", "from 2 up"),
        ("bowl --folds 3", "formula"),
    ],
)
def test_folds_that_cannot_be_made_are_refused(words, said):
    result = gdtui("run", *words.split())
    assert result.status == 2 and said in result.err


@pytest.mark.parametrize(("against", "own"), [("degree", 2), ("penalty", 0.1), ("steps", 30)])
def test_the_holdout_view_uses_the_folds(against, own):
    length = ["--steps", 30] if against == "steps" else []
    flags = ["--degree", 2, "--l2", 0.1, "--folds", 5, "--against", against, *length]
    result = gdtui("run", "wave", *flags, "--json").json
    nearest = min(result["holdout"], key=lambda point: abs(point[against] - own))
    assert nearest["test"] == approx(result["scores"]["folds"]["loss"], rel=1e-2)
    assert nearest["test"] != approx(result["scores"]["test"]["loss"], rel=1e-2)


def test_the_learning_curve_fits_more_and_more_rows(tmp_path):
    data, test = noisy(0, rows=80), noisy(0, rows=40, seed=5)
    (other := tmp_path / "other").mkdir()
    files = saved(tmp_path, data), "--test", saved(other, test)
    curve = gdtui("run", *files, "--against", "rows", "--json").json["holdout"]
    counts = [point["rows"] for point in curve]
    assert counts == sorted(set(counts)) and counts[0] < 5 and counts[-1] == 80
    for point in (point for point in curve if point["rows"] > 4):
        few = first_rows(fit_of(data, test), point["rows"]).data
        model = LinearRegression().fit(few.features, few.target)
        assert len(few.target) == point["rows"]
        assert point["train"] == approx(np.mean((model.predict(few.features) - few.target) ** 2))
        assert point["test"] == approx(np.mean((model.predict(test.features) - test.target) ** 2))


def test_a_learning_curve_has_points_where_few_rows_separate(tmp_path):
    file = saved(tmp_path, noisy(3, rows=90))
    flags = "--holdout 0.3 --against rows --json"
    curve = gdtui("run", file, *flags.split()).json["holdout"]
    assert curve[0]["rows"] == 6 and curve[0]["train"] < 0.1 < curve[0]["test"]


def test_the_learning_curve_takes_the_steps_that_were_asked_for():
    flags = "cars --holdout 0.2 --against rows --steps 3 --alpha 0.01 --scale --json"
    result = gdtui("run", *flags.split()).json
    assert result["holdout"][-1]["test"] == approx(result["scores"]["test"]["loss"])


def test_the_learning_curve_of_a_sum_is_for_each_row():
    flags = ["cars", "--folds", 5, "--against", "rows", "--method", "lstsq", "--json"]
    mean, summed = (gdtui("run", *flags, "--loss", loss).json["holdout"] for loss in ("mse", "sse"))
    assert summed[-1] == approx(mean[-1])
